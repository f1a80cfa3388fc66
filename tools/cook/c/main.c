// Optimizes one shader through the C interface.
//
//     cooker INPUT OUTPUT [OPTION VALUE]...

#include <shaderkiln.h>

#include <stdio.h>
#include <stdlib.h>

static void require(bool holds, const char *subject, const char *cause) {
    if (!holds) {
        fprintf(stderr, "%s: %s\n", subject, cause);
        exit(1);
    }
}

int main(int argc, char **argv) {
    require(argc >= 3 && argc % 2 == 1, "usage", "cooker INPUT OUTPUT [OPTION VALUE]...");
    ShaderkilnContext *context = shaderkiln_context_new();
    for (int index = 3; index < argc; index += 2) {
        const char *error = shaderkiln_set_option(context, argv[index], argv[index + 1]);
        require(!error, argv[index], error);
    }

    FILE *input = fopen(argv[1], "rb");
    require(input && fseek(input, 0, SEEK_END) == 0, argv[1], "cannot read");
    size_t size = (size_t)ftell(input);
    uint8_t *bytes = malloc(size + 1);
    rewind(input);
    require(bytes && fread(bytes, 1, size, input) == size, argv[1], "cannot read");
    fclose(input);

    ShaderkilnResult result = shaderkiln_optimize(context, bytes, size);
    require(result.status >= 0, argv[1], result.message);
    if (result.status != SHADERKILN_STATUS_LEFT_OUT) {
        FILE *output = fopen(argv[2], "wb");
        bool is_written = output && fwrite(result.output.data, 1, result.output.size, output) == result.output.size;
        require(is_written && fclose(output) == 0, argv[2], "cannot write");
    }
    shaderkiln_context_free(context);
    free(bytes);
    return 0;
}
