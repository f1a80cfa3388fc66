// What the programs here need besides the reader.
#include <stdio.h>
#include <stdlib.h>
#ifdef _WIN32
#include <fcntl.h>
#include <io.h>
#endif

#include "shaderkiln_reader.h"

static void fail(const char *message) {
    fprintf(stderr, "%s\n", message);
    exit(1);
}

static void *allocate(size_t size) {
    void *memory = malloc(size + 1);
    if (!memory) fail("out of memory");
    return memory;
}

static ShaderkilnArchiveBytes read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    if (!file || fseek(file, 0, SEEK_END) != 0 || ftell(file) < 0) fail("cannot read a file");
    size_t size = (size_t)ftell(file);
    uint8_t *data = allocate(size);
    rewind(file);
    if (fread(data, 1, size, file) != size) fail("cannot read a file");
    fclose(file);
    return (ShaderkilnArchiveBytes){data, size};
}
