/* Telling the kinds of compression apart, and expanding a whole file. */
#include "io/compression.h"

#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"

static const struct {
    const char *name, *ending;
} kinds[] = {[RD_UNCOMPRESSED] = {"", ""},
             [RD_GZIP] = {"gzip", ".gz"},
             [RD_XZ] = {"xz", ".xz"},
             [RD_ZSTD] = {"zstd", ".zst"},
             [RD_BZIP2] = {"bzip2", ".bz2"}};

static const struct {
    rd_compression compression;
    const char *bytes;
} magics[] = {{RD_GZIP, "\x1f\x8b"},
              {RD_XZ, "\xfd\x37\x7a\x58\x5a"},
              {RD_ZSTD, "\x28\xb5\x2f\xfd"},
              {RD_ZSTD, "\x50\x2a\x4d\x18"}, /* a skippable frame, with which pzstd begins */
              {RD_BZIP2, "BZh"}};

const char *rd_compression_name(rd_compression compression) { return kinds[compression].name; }

const char *rd_compression_ending(rd_compression compression) { return kinds[compression].ending; }

static bool ends_with(const char *text, size_t length, const char *ending) {
    const size_t wanted = strlen(ending);
    return length >= wanted && strncasecmp(text + length - wanted, ending, wanted) == 0;
}

rd_compression rd_compression_of_name(const char *path) {
    for (int kind = RD_GZIP; kind < RD_COUNT(kinds); kind++)
        if (ends_with(path, strlen(path), kinds[kind].ending)) return (rd_compression)kind;
    return RD_UNCOMPRESSED;
}

bool rd_name_ends_with(const char *path, const char *ending) {
    return ends_with(path, strlen(path) - strlen(kinds[rd_compression_of_name(path)].ending), ending);
}

rd_compression rd_compression_of_content(const rd_bytes *bytes) {
    for (int i = 0; i < RD_COUNT(magics); i++) {
        const size_t length = strlen(magics[i].bytes);
        if (bytes->size >= (int64_t)length && memcmp(bytes->data, magics[i].bytes, length) == 0)
            return magics[i].compression;
    }
    return RD_UNCOMPRESSED;
}

static raddle_status expand_all(const char *path, rd_expander *expander, rd_bytes *out) {
    const int64_t limit = rd_host_memory_bytes() / 4 * 3;
    for (int64_t capacity = 0, got = 1; got > 0; out->size += got) {
        if (out->size == limit)
            return rd_fail(RADDLE_NO_MEMORY, "%s: it expands to more than memory can hold; decompress it first", path);
        if (out->size == capacity) {
            capacity = rd_clamp(2 * capacity, RD_MIB, limit);
            char *larger = rd_reallocate((void *)out->data, capacity, 1);
            if (!larger) return rd_fail(RADDLE_NO_MEMORY, "%s: %s", path, raddle_last_error());
            out->data = larger;
        }
        RD_TRY(rd_expander_read(expander, (char *)out->data + out->size, capacity - out->size, &got));
    }
    return RADDLE_OK;
}

raddle_status rd_decompress(const char *path, rd_compression compression, rd_bytes *bytes) {
    if (compression == RD_UNCOMPRESSED) return RADDLE_OK;
    rd_expander *expander;
    RD_TRY(rd_expander_start(path, compression, bytes, &expander));
    rd_bytes expanded = {0};
    const raddle_status status = expand_all(path, expander, &expanded);
    rd_expander_free(expander);
    rd_bytes_release(status == RADDLE_OK ? bytes : &expanded);
    if (status == RADDLE_OK) *bytes = expanded;
    return status;
}
