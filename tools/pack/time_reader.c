// Times the reader beside zstd on the files of one archive, in CPU time on one thread, and prints JSON.
//
//     time_reader ARCHIVE ZSTD_LEVEL ROUNDS
#define _POSIX_C_SOURCE 200809L
#include <time.h>
#include <zdict.h>
#include <zstd.h>

#include "files.h"

enum { GROUP_BYTES = 1 << 20, DICTIONARY_BYTES = 110 << 10 };

static double seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

// getrusage would give the peak of the process that started this one, if that is higher.
static long peak_kib(void) {
    FILE *status = fopen("/proc/self/status", "r");
    if (!status) fail("measuring memory needs Linux");
    long kib = 0;
    for (char line[256]; fgets(line, sizeof line, status);) sscanf(line, "VmHWM: %ld", &kib);
    fclose(status);
    return kib;
}

static size_t checked(size_t result) {
    if (ZSTD_isError(result)) fail(ZSTD_getErrorName(result));
    return result;
}

static void keep_least(double *least, double start) {
    double taken = seconds() - start;
    if (taken < *least) *least = taken;
}

// Frames of zstd, end to end.
typedef struct {
    uint8_t *bytes;
    size_t *ends, count, size;
} Frames;

// Compresses the files, a frame for each run of them that reaches `group_bytes`.
static Frames compress(const uint8_t *all, const size_t *sizes, size_t count, size_t total, size_t group_bytes,
                       const ZSTD_CDict *dictionary, int level) {
    size_t room = ZSTD_compressBound(total) + 128 * count, group = 0;
    Frames frames = {allocate(room), allocate(count * sizeof(size_t)), 0, 0};
    ZSTD_CCtx *context = ZSTD_createCCtx();
    checked(ZSTD_CCtx_setParameter(context, ZSTD_c_compressionLevel, level));
    checked(ZSTD_CCtx_refCDict(context, dictionary));
    for (size_t i = 0; i < count; i++) {
        group += sizes[i];
        if (group < group_bytes && i + 1 < count) continue;
        frames.size += checked(ZSTD_compress2(context, frames.bytes + frames.size, room - frames.size, all, group));
        frames.ends[frames.count++] = frames.size;
        all += group;
        group = 0;
    }
    ZSTD_freeCCtx(context);
    return frames;
}

static void decompress(ZSTD_DCtx *context, Frames frames, const ZSTD_DDict *dictionary, uint8_t *out, size_t room) {
    for (size_t i = 0, start = 0; i < frames.count; start = frames.ends[i++])
        checked(ZSTD_decompress_usingDDict(context, out, room, frames.bytes + start, frames.ends[i] - start, dictionary));
}

static void decode(ShaderkilnDecoder *decoder, size_t position, uint8_t *out, size_t room) {
    if (shaderkiln_decode(decoder, position, out, room) != SHADERKILN_READ_OK) fail("cannot decode");
}

int main(int argc, char **argv) {
    if (argc != 4) fail("usage: time_reader ARCHIVE ZSTD_LEVEL ROUNDS");
    ShaderkilnArchiveBytes file = read_file(argv[1]);
    int level = atoi(argv[2]), rounds = atoi(argv[3]);

    ShaderkilnArchive *archive;
    long kib_before = peak_kib();
    double start = seconds();
    if (shaderkiln_archive_open(&file, 1, &archive) != SHADERKILN_READ_OK) fail("cannot open the archive");
    double opened = seconds();
    if (shaderkiln_archive_preload(archive) != SHADERKILN_READ_OK) fail("cannot load the archive");
    printf("{\"open\": %g, \"load\": %g", opened - start, seconds() - opened);

    size_t count = shaderkiln_archive_count(archive), total = 0, largest = 0, *sizes = allocate(count * sizeof *sizes);
    for (ShaderkilnEntry entry = {0}; shaderkiln_archive_entry(archive, entry.position, &entry); entry.position++) {
        total += sizes[entry.position] = entry.size;
        if (entry.size > largest) largest = entry.size;
    }
    size_t room = largest + GROUP_BYTES;
    uint8_t *out = allocate(room);
    ShaderkilnDecoder *decoder = shaderkiln_decoder_new(archive);
    for (size_t i = 0; i < count; i++) decode(decoder, i, out, room);
    printf(", \"memory\": %ld", (peak_kib() - kib_before) * 1024);
    if (rounds == 0) return puts("}") < 0;

    uint8_t *all = allocate(total), *trained = allocate(DICTIONARY_BYTES);
    for (size_t i = 0, at = 0; i < count; at += sizes[i++]) decode(decoder, i, all + at, sizes[i]);
    size_t trained_size = checked(ZDICT_trainFromBuffer(trained, DICTIONARY_BYTES, all, sizes, (unsigned)count));
    Frames each = compress(all, sizes, count, total, 0, ZSTD_createCDict(trained, trained_size, level), level);
    Frames groups = compress(all, sizes, count, total, GROUP_BYTES, NULL, level);
    ZSTD_DDict *dictionary = ZSTD_createDDict(trained, trained_size);
    ZSTD_DCtx *context = ZSTD_createDCtx();

    // The order is random, so that a decoder seldom has a shader's ancestors at hand.
    size_t *order = allocate(count * sizeof *order);
    for (size_t i = 0; i < count; i++) {
        size_t other = (size_t)rand() % (i + 1);
        order[i] = i;
        order[i] = order[other];
        order[other] = i;
    }
    double ours = 1e9, zstd_each = 1e9, zstd_groups = 1e9;
    for (int round = 0; round < rounds; round++) {
        start = seconds();
        for (size_t i = 0; i < count; i++) decode(decoder, order[i], out, room);
        keep_least(&ours, start);
        start = seconds();
        decompress(context, each, dictionary, out, room);
        keep_least(&zstd_each, start);
        start = seconds();
        decompress(context, groups, NULL, out, room);
        keep_least(&zstd_groups, start);
    }
    printf(", \"decode\": %g, \"zstd_each\": %g, \"zstd_group\": %g, \"zstd_each_bytes\": %zu, \"zstd_groups_bytes\": %zu}\n",
           ours, zstd_each, zstd_groups / (double)total * GROUP_BYTES, each.size + trained_size, groups.size);
    return 0;
}
