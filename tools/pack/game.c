// What a game does with an archive: opens it from memory with its patches, finds a shader, and decodes it.
//
//     game NAME ARCHIVE [PATCH...] > shader
#include <stdio.h>
#include <stdlib.h>

#include "files.h"

int main(int argc, char **argv) {
    if (argc < 3) fail("usage: game NAME ARCHIVE [PATCH...]");
    size_t count = (size_t)argc - 2;
    ShaderkilnArchiveBytes *files = allocate(count * sizeof *files);
    for (size_t i = 0; i < count; i++) files[i] = read_file(argv[2 + i]);

    ShaderkilnArchive *archive;
    if (shaderkiln_archive_open(files, count, &archive) != SHADERKILN_READ_OK) fail("cannot open the archive");
    ShaderkilnEntry entry;
    if (!shaderkiln_archive_find(archive, argv[1], &entry)) fail("the archive has no such name");
    // A pipeline cache may know a shader by its digest instead.
    if (entry.digest && !shaderkiln_archive_find_digest(archive, entry.digest, NULL)) fail("no such digest");

    // Each thread that loads shaders has a decoder of its own.
    ShaderkilnDecoder *decoder = shaderkiln_decoder_new(archive);
    uint8_t *shader = allocate(entry.size);
    if (shaderkiln_decode(decoder, entry.position, shader, entry.size) != SHADERKILN_READ_OK) fail("cannot decode");
#ifdef _WIN32
    _setmode(_fileno(stdout), _O_BINARY);
#endif
    if (fwrite(shader, 1, entry.size, stdout) != entry.size) fail("cannot write");

    free(shader);
    shaderkiln_decoder_free(decoder);
    shaderkiln_archive_close(archive);
    for (size_t i = 0; i < count; i++) free((void *)files[i].data);
    free(files);
    return 0;
}
