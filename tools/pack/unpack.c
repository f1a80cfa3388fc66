// Decodes every file of an archive into a folder that exists, and names each by its position.
//
//     unpack ARCHIVE FOLDER
#include "files.h"

int main(int argc, char **argv) {
    if (argc != 3) fail("usage: unpack ARCHIVE FOLDER");
    ShaderkilnArchiveBytes file = read_file(argv[1]);
    ShaderkilnArchive *archive;
    if (shaderkiln_archive_open(&file, 1, &archive) != SHADERKILN_READ_OK) fail("cannot open the archive");
    ShaderkilnDecoder *decoder = shaderkiln_decoder_new(archive);
    for (ShaderkilnEntry entry = {0}; shaderkiln_archive_entry(archive, entry.position, &entry); entry.position++) {
        uint8_t *bytes = allocate(entry.size);
        if (shaderkiln_decode(decoder, entry.position, bytes, entry.size) != SHADERKILN_READ_OK) fail("cannot decode");
        char path[4096];
        int len = snprintf(path, sizeof path, "%s/%zu", argv[2], entry.position);
        FILE *out = len < (int)sizeof path ? fopen(path, "wb") : NULL;
        if (!out || fwrite(bytes, 1, entry.size, out) != entry.size || fclose(out) != 0) fail("cannot write");
        free(bytes);
    }
    shaderkiln_decoder_free(decoder);
    shaderkiln_archive_close(archive);
    free((void *)file.data);
    return 0;
}
