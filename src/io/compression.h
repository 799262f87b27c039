/* gzip, xz, zstd and bzip2, through libarchive and zlib. */
#ifndef RD_IO_COMPRESSION_H
#define RD_IO_COMPRESSION_H

#include "io/file.h"

typedef enum { RD_UNCOMPRESSED, RD_GZIP, RD_XZ, RD_ZSTD, RD_BZIP2 } rd_compression;

/* "gzip" and ".gz", and so on; empty for RD_UNCOMPRESSED. */
const char *rd_compression_name(rd_compression compression);
const char *rd_compression_ending(rd_compression compression);

/* What the name's last ending says, in any letter case. */
rd_compression rd_compression_of_name(const char *path);

/* Whether the name has `ending`, in any letter case, before any compression's ending. */
bool rd_name_ends_with(const char *path, const char *ending);

/* What the first bytes suggest. A format with no magic number of its own can begin with the same bytes. */
rd_compression rd_compression_of_content(const rd_bytes *bytes);

/* Replaces `bytes` by what they expand to, unless they are RD_UNCOMPRESSED. A failure leaves them as they were. */
raddle_status rd_decompress(const char *path, rd_compression compression, rd_bytes *bytes);

/* Expands one zlib stream, which must give exactly `bytes`. */
raddle_status rd_inflate(const char *path, const void *packed, int64_t packed_bytes, void *to, int64_t bytes);

/* Expands `packed` a piece at a time. It and `path` must outlive the expander. */
typedef struct rd_expander rd_expander;
raddle_status rd_expander_start(const char *path, rd_compression compression, const rd_bytes *packed,
                                rd_expander **out);

/* Gives up to `room` bytes: none only at the end, by when the checksums have been compared. */
raddle_status rd_expander_read(rd_expander *expander, void *to, int64_t room, int64_t *got);

/* How many of the packed bytes it has used. */
int64_t rd_expander_position(const rd_expander *expander);
void rd_expander_free(rd_expander *expander);

/* Compresses into an open file, which must stay where it is until the compressor has ended. */
typedef struct rd_compressor rd_compressor;
raddle_status rd_compressor_start(rd_new_file *file, rd_compression compression, rd_compressor **out);
raddle_status rd_compressor_write(rd_compressor *compressor, const void *data, int64_t bytes);

/* Frees the compressor, which may be NULL, finishing its stream if `status` is RADDLE_OK. Gives the first failure. */
raddle_status rd_compressor_end(rd_compressor *compressor, raddle_status status);

#endif
