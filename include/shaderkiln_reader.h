// The C interface of shaderkiln's archive reader. Generated from src/pack/capi.rs: see cbindgen_reader.toml.

#ifndef SHADERKILN_READER_H
#define SHADERKILN_READER_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// How a call went. Failures are negative.
typedef enum {
    // It worked.
    SHADERKILN_READ_OK = 0,
    // The bytes do not start as an archive does.
    SHADERKILN_READ_NOT_AN_ARCHIVE = -1,
    // The archive needs a later release of the reader.
    SHADERKILN_READ_NEWER_VERSION = -2,
    // The archive is damaged or cut short.
    SHADERKILN_READ_DAMAGED = -3,
    // A patch came first, or is not the next for what came before it.
    SHADERKILN_READ_WRONG_PATCH = -4,
    // The buffer is shorter than the file.
    SHADERKILN_READ_SHORT_BUFFER = -5,
    // A pointer is null, or no entry has that position.
    SHADERKILN_READ_BAD_ARGUMENT = -6,
    // A fault of the reader.
    SHADERKILN_READ_INTERNAL = -7,
} ShaderkilnRead;

// An archive with its patches. Threads can share it.
typedef struct ShaderkilnArchive ShaderkilnArchive;

// Decodes the files of one archive, and holds the memory for that. One thread may use it at a time.
typedef struct ShaderkilnDecoder ShaderkilnDecoder;

// The bytes of an archive or a patch.
typedef struct {
    // The first.
    const uint8_t *data;
    // How many.
    size_t size;
} ShaderkilnArchiveBytes;

// A file, or an empty folder. Its pointers are good until the archive is closed.
typedef struct {
    // Its position among the entries, which is what a decoder takes.
    size_t position;
    // The size of the file in bytes.
    size_t size;
    // Its path, with "/" between the parts, and after the last for a folder. No zero follows it.
    const char *name;
    // The bytes in `name`.
    size_t name_size;
    // The 16 bytes of the digest in its header, or null if it is no DXIL or DXBC container.
    const uint8_t *digest;
} ShaderkilnEntry;

#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

// Opens an archive, which is `files[0]`, with its patches after it from the oldest to the newest. It checks their
// checksums and reads the names. On a failure `*archive` is null.
//
// # Safety
// `files` points to `count` items. Their bytes are not copied: they must stay as they are until the archive is closed.
ShaderkilnRead shaderkiln_archive_open(const ShaderkilnArchiveBytes *files, size_t count, ShaderkilnArchive **archive);

// Loads the tables that shaders share. Without this, the first shader that needs them does.
ShaderkilnRead shaderkiln_archive_preload(const ShaderkilnArchive *archive);

// Closes an archive. Null does nothing.
//
// # Safety
// Its decoders have been freed.
void shaderkiln_archive_close(ShaderkilnArchive *archive);

// How many entries an archive has.
size_t shaderkiln_archive_count(const ShaderkilnArchive *archive);

// Says whether there is an entry at `position`, and if so fills in `entry`.
//
// # Safety
// `entry` is null, or has room for one.
bool shaderkiln_archive_entry(const ShaderkilnArchive *archive, size_t position, ShaderkilnEntry *entry);

// Says whether there is an entry with this name, and if so fills in `entry`.
//
// # Safety
// `name` ends with a zero. `entry` is null, or has room for one.
bool shaderkiln_archive_find(const ShaderkilnArchive *archive, const char *name, ShaderkilnEntry *entry);

// Says whether a container has this digest in its header, and if so fills in `entry` for the first.
//
// # Safety
// `digest` points to 16 bytes. `entry` is null, or has room for one.
bool shaderkiln_archive_find_digest(const ShaderkilnArchive *archive, const uint8_t *digest, ShaderkilnEntry *entry);

// Makes a decoder. It is null if `archive` is.
//
// # Safety
// The archive stays open until the decoder is freed.
ShaderkilnDecoder *shaderkiln_decoder_new(const ShaderkilnArchive *archive);

// Frees a decoder. Null does nothing.
void shaderkiln_decoder_free(ShaderkilnDecoder *decoder);

// Decodes the entry at `position` into the start of `buffer`. No byte after the entry's size is touched.
//
// # Safety
// `buffer` has room for `size` bytes. It may be null if that is zero.
ShaderkilnRead shaderkiln_decode(ShaderkilnDecoder *decoder, size_t position, uint8_t *buffer, size_t size);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* SHADERKILN_READER_H */
