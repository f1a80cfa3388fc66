// What a game's loading screen does: prepares a shader once, and makes its permutations on several threads.
//
//     loader SHADER OUTPUT NAME=VALUE... [-- OUTPUT NAME=VALUE...]...

#include <shaderkiln.h>

#include <atomic>
#include <cstdio>
#include <cstring>
#include <fstream>
#include <iterator>
#include <memory>
#include <thread>
#include <vector>

using Context = std::unique_ptr<ShaderkilnContext, decltype(&shaderkiln_context_free)>;
using OpenShader = std::unique_ptr<ShaderkilnOpenShader, decltype(&shaderkiln_open_shader_free)>;

struct Permutation {
    const char *output;
    std::vector<ShaderkilnValue> values;
};

// Takes the words after the shader. Gives nothing if they make no sense.
static std::vector<Permutation> parse(char **words) {
    std::vector<Permutation> permutations;
    bool starts_one = true;
    while (char *word = *words++) {
        char *equals = std::strchr(word, '=');
        if (starts_one) {
            permutations.push_back({word, {}});
            starts_one = false;
        } else if (std::strcmp(word, "--") == 0) {
            starts_one = true;
        } else if (equals) {
            *equals = '\0';
            permutations.back().values.push_back({word, equals + 1});
        } else {
            return {};
        }
    }
    return permutations;
}

// A game would hand the bytes to CreateGraphicsPipelineState. They hold until the context's next call.
static bool make(ShaderkilnContext *context, const ShaderkilnOpenShader *shader, const Permutation &wanted) {
    const auto result = shaderkiln_specialize(context, shader, wanted.values.data(), wanted.values.size());
    const auto *bytes = reinterpret_cast<const char *>(result.output.data);
    if (result.status >= 0 && std::ofstream(wanted.output, std::ios::binary).write(bytes, result.output.size).flush()) {
        return true;
    }
    std::fprintf(stderr, "%s: %s\n", wanted.output, result.status < 0 ? result.message : "cannot write");
    return false;
}

int main(int argc, char **argv) {
    const auto permutations = argc > 2 ? parse(argv + 2) : std::vector<Permutation>();
    if (permutations.empty()) {
        std::fprintf(stderr, "usage: loader SHADER OUTPUT NAME=VALUE... [-- OUTPUT NAME=VALUE...]...\n");
        return 2;
    }
    std::ifstream file(argv[1], std::ios::binary);
    const std::vector<uint8_t> bytes{std::istreambuf_iterator<char>(file), {}};
    const Context context(shaderkiln_context_new(), shaderkiln_context_free);
    ShaderkilnOpenShader *prepared;
    if (const char *error = shaderkiln_prepare(context.get(), bytes.data(), bytes.size(), &prepared)) {
        std::fprintf(stderr, "%s: %s\n", argv[1], bytes.empty() ? "cannot read" : error);
        return 1;
    }
    const OpenShader shader(prepared, shaderkiln_open_shader_free);

    // The threads share the shader, and each has a context of its own.
    std::atomic<size_t> next = 0, failed = 0;
    std::vector<std::thread> threads;
    do {
        threads.emplace_back([&] {
            const Context own(shaderkiln_context_new(), shaderkiln_context_free);
            for (size_t index = next++; index < permutations.size(); index = next++) {
                failed += !make(own.get(), shader.get(), permutations[index]);
            }
        });
    } while (threads.size() < std::thread::hardware_concurrency());
    for (auto &thread : threads) {
        thread.join();
    }
    return failed == 0 ? 0 : 1;
}
