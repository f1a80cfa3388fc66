// Optimizes a folder through the C interface, with one context for each thread.
//
//     cooker INPUT OUTPUT [STRIP]

#include <shaderkiln.h>

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <filesystem>
#include <fstream>
#include <memory>
#include <thread>
#include <vector>

namespace fs = std::filesystem;
using Context = std::unique_ptr<ShaderkilnContext, decltype(&shaderkiln_context_free)>;

// Gives the cause of a failure, or null.
static const char *cook(ShaderkilnContext *context, const fs::path &input, const fs::path &output) {
    std::error_code error;
    const auto size = fs::file_size(input, error);
    std::vector<char> bytes(error ? 0 : size);
    if (error || !std::ifstream(input, std::ios::binary).read(bytes.data(), bytes.size())) {
        return "cannot read";
    }

    const auto result = shaderkiln_optimize(context, reinterpret_cast<const uint8_t *>(bytes.data()), bytes.size());

    // After a failure the output is the input, so there is always something to ship.
    fs::create_directories(output.parent_path(), error);
    std::ofstream file(output, std::ios::binary);
    if (!file.write(reinterpret_cast<const char *>(result.output.data), result.output.size).flush()) {
        return "cannot write its output";
    }
    return result.status < 0 ? result.message : nullptr;
}

int main(int argc, char **argv) {
    if (argc < 3 || argc > 4 || !fs::is_directory(argv[1])) {
        std::fprintf(stderr, "usage: cooker INPUT OUTPUT [STRIP], where INPUT is a folder\n");
        return 2;
    }
    const fs::path from = argv[1], to = argv[2];
    ShaderkilnOptions options = {};
    options.strip = argc == 4 ? argv[3] : nullptr;

    std::vector<Context> contexts;
    while (contexts.size() < std::max(1u, std::thread::hardware_concurrency())) {
        contexts.emplace_back(shaderkiln_context_new(), shaderkiln_context_free);
        if (const char *error = shaderkiln_set_options(contexts.back().get(), &options)) {
            std::fprintf(stderr, "%s\n", error);
            return 2;
        }
    }
    std::vector<fs::path> files;
    for (const auto &entry : fs::recursive_directory_iterator(from)) {
        if (entry.is_regular_file()) {
            files.push_back(entry.path());
        }
    }

    std::atomic<size_t> next = 0, failed = 0;
    std::vector<std::thread> threads;
    for (const auto &context : contexts) {
        threads.emplace_back([&, context = context.get()] {
            for (size_t index = next++; index < files.size(); index = next++) {
                if (const char *error = cook(context, files[index], to / files[index].lexically_relative(from))) {
                    std::fprintf(stderr, "%s: %s\n", files[index].string().c_str(), error);
                    ++failed;
                }
            }
        });
    }
    for (auto &thread : threads) {
        thread.join();
    }
    std::printf("shaderkiln %s: %zu files, %zu failed\n", shaderkiln_version(), files.size(), failed.load());
    return failed == 0 ? 0 : 1;
}
