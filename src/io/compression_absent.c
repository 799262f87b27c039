/* What a build without libarchive answers. */
#include "io/compression.h"

#include <stddef.h>

#include "base/error.h"

static raddle_status unavailable(const char *path, rd_compression compression) {
    return rd_fail(RADDLE_UNAVAILABLE,
                   "%s: this build of Raddle has no %s; install libarchive-dev and zlib1g-dev, and build again", path,
                   rd_compression_name(compression));
}

raddle_status rd_inflate(const char *path, const void *packed, int64_t packed_bytes, void *to, int64_t bytes) {
    (void)packed, (void)packed_bytes, (void)to, (void)bytes;
    return unavailable(path, RD_GZIP);
}

raddle_status rd_expander_start(const char *path, rd_compression compression, const rd_bytes *packed,
                                rd_expander **out) {
    (void)packed;
    *out = NULL;
    return unavailable(path, compression);
}

raddle_status rd_expander_read(rd_expander *expander, void *to, int64_t room, int64_t *got) {
    (void)expander, (void)to, (void)room;
    *got = 0;
    return rd_fail(RADDLE_UNAVAILABLE, "this build of Raddle cannot decompress");
}

int64_t rd_expander_position(const rd_expander *expander) {
    (void)expander;
    return 0;
}

void rd_expander_free(rd_expander *expander) { (void)expander; }

raddle_status rd_compressor_start(rd_new_file *file, rd_compression compression, rd_compressor **out) {
    *out = NULL;
    return unavailable(file->path, compression);
}

raddle_status rd_compressor_write(rd_compressor *compressor, const void *data, int64_t bytes) {
    (void)compressor, (void)data, (void)bytes;
    return rd_fail(RADDLE_UNAVAILABLE, "this build of Raddle cannot compress");
}

raddle_status rd_compressor_end(rd_compressor *compressor, raddle_status status) {
    (void)compressor;
    return status;
}
