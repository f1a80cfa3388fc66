// Optimizes a folder through the C interface, with one context for each thread.
//
//     cooker INPUT OUTPUT [STRIP] [--strip PARTS] [--passes LIST] [--emit bc|ll] [--verify] [--sign]
//            [--convert-dxbc] [-j N]

#include <shaderkiln.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <memory>
#include <string_view>
#include <thread>
#include <vector>

namespace fs = std::filesystem;
using Context = std::unique_ptr<ShaderkilnContext, decltype(&shaderkiln_context_free)>;

// The library is fastest with this many shaders at once.
constexpr size_t GROUP = 64;

static void complain(const fs::path &file, const char *cause) {
    std::fprintf(stderr, "%s: %s\n", file.string().c_str(), cause);
}

// Gives the number of failures.
static size_t cook(ShaderkilnContext *context, const std::vector<fs::path> &names, const fs::path &from,
                   const fs::path &to) {
    size_t failed = 0;
    std::vector<fs::path> read;
    std::vector<std::vector<char>> contents;
    std::vector<ShaderkilnBuffer> inputs;
    for (const auto &name : names) {
        std::error_code error;
        const auto size = fs::file_size(from / name, error);
        auto &bytes = contents.emplace_back(error ? 0 : size);
        if (error || !std::ifstream(from / name, std::ios::binary).read(bytes.data(), bytes.size())) {
            complain(from / name, "cannot read");
            ++failed;
            continue;
        }
        read.push_back(name);
        inputs.push_back({reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size()});
    }

    std::vector<ShaderkilnResult> results(inputs.size());
    shaderkiln_optimize_many(context, inputs.data(), inputs.size(), results.data());

    // After a failure the output is the input, unless that was to be stripped or to change its form.
    for (size_t index = 0; index < results.size(); ++index) {
        const auto &result = results[index];
        const auto *bytes = reinterpret_cast<const char *>(result.output.data);
        const bool has_output = result.output.size > 0 || inputs[index].size == 0;
        const bool written =
            !has_output || std::ofstream(to / read[index], std::ios::binary).write(bytes, result.output.size).flush();
        if (!written || result.status < 0) {
            complain(from / read[index], written ? result.message : "cannot write its output");
            ++failed;
        }
    }
    return failed;
}

// Takes the words after the two folders. Says whether it knew them all.
static bool parse(char **words, ShaderkilnOptions &options, int &threads) {
    while (const char *next = *words++) {
        const std::string_view word = next, value = *words ? *words : "";
        if (word == "--verify") {
            options.verify = true;
        } else if (word == "--sign") {
            options.sign = true;
        } else if (word == "--convert-dxbc") {
            options.convert_dxbc = true;
        } else if (word == "--passes" && *words) {
            options.passes = *words++;
        } else if (word == "--strip" && *words) {
            options.strip = *words++;
        } else if (word == "--emit" && (value == "bc" || value == "ll")) {
            options.emit = value == "bc" ? SHADERKILN_EMIT_BITCODE : SHADERKILN_EMIT_TEXT;
            ++words;
        } else if (word == "-j" && *words) {
            threads = std::atoi(*words++);
        } else if (next[0] != '-' && !options.strip) {
            options.strip = next;
        } else {
            return false;
        }
    }
    return true;
}

int main(int argc, char **argv) {
    ShaderkilnOptions options = {};
    int thread_count = std::thread::hardware_concurrency();
    if (argc < 3 || !fs::is_directory(argv[1]) || !parse(argv + 3, options, thread_count)) {
        std::fprintf(stderr, "usage: cooker INPUT OUTPUT [STRIP] [OPTION...], where INPUT is a folder\n");
        return 2;
    }
    const fs::path from = argv[1], to = argv[2];

    std::vector<Context> contexts;
    for (int count = 0; count < std::max(1, thread_count); ++count) {
        contexts.emplace_back(shaderkiln_context_new(), shaderkiln_context_free);
        if (const char *error = shaderkiln_set_options(contexts.back().get(), &options)) {
            std::fprintf(stderr, "%s\n", error);
            return 2;
        }
    }
    size_t file_count = 0;
    std::vector<std::vector<fs::path>> groups;
    // A folder that cannot be made shows when its files cannot be written.
    std::error_code ignored;
    fs::create_directories(to, ignored);
    for (const auto &entry : fs::recursive_directory_iterator(from)) {
        const auto name = entry.path().lexically_relative(from);
        if (entry.is_directory()) {
            fs::create_directory(to / name, ignored);
        } else if (entry.is_regular_file()) {
            (file_count++ % GROUP == 0 ? groups.emplace_back() : groups.back()).push_back(name);
        }
    }

    std::atomic<size_t> next = 0, failed = 0;
    std::vector<std::thread> threads;
    for (const auto &context : contexts) {
        threads.emplace_back([&, context = context.get()] {
            for (size_t index = next++; index < groups.size(); index = next++) {
                failed += cook(context, groups[index], from, to);
            }
        });
    }
    for (auto &thread : threads) {
        thread.join();
    }
    std::printf("shaderkiln %s: %zu files, %zu failed\n", shaderkiln_version(), file_count, failed.load());
    return failed == 0 ? 0 : 1;
}
