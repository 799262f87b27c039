/* .fvecs, .ivecs and .bvecs: each row is its length, as an i32, and then its values. */
#include <string.h>

#include "base/sizes.h"
#include "search/formats/stored.h"

raddle_status rd_vecs_read(const rd_reading *reading) {
    const rd_bytes *bytes = &reading->file->bytes;
    int32_t columns;
    const int64_t prefix = sizeof columns;
    if (bytes->size < prefix) return rd_bad_file(reading, "%s", "it is cut short within its first row");
    memcpy(&columns, bytes->data, sizeof columns);
    if (columns <= 0) return rd_bad_file(reading, "its first row claims %" PRId32 " dimensions", columns);

    const int64_t row_bytes = prefix + columns * raddle_type_bytes(reading->type), rows = bytes->size / row_bytes;
    const int64_t share = reading->options.share, shares = rd_max(reading->options.shares, 1);
    const int64_t first = (int64_t)((__int128_t)rows * share / shares),
                  last = (int64_t)((__int128_t)rows * (share + 1) / shares);
    for (int64_t row = first; row <= last && row * row_bytes + prefix <= bytes->size; row++) {
        int32_t own;
        memcpy(&own, bytes->data + row * row_bytes, sizeof own);
        if (own != columns)
            return rd_bad_file(reading,
                               "row %" PRId64 " (from 0) claims %" PRId32 " dimensions, but the first has %" PRId32,
                               row, own, columns);
    }
    if (bytes->size % row_bytes)
        return rd_bad_file(reading,
                           "it is cut short: row %" PRId64 " (from 0) has %" PRId64 " of the %" PRId64
                           " bytes that %" PRId32 " dimensions take",
                           rows, bytes->size % row_bytes, row_bytes, columns);
    reading->file->vectors = raddle_host_array(bytes->data + prefix, reading->type, rows, columns);
    reading->file->vectors.row_bytes = row_bytes;
    return RADDLE_OK;
}

static raddle_status write_row(const rd_writing *writing, int64_t row, void *values, void *context) {
    (void)row, (void)context;
    const int32_t columns = (int32_t)writing->vectors.columns;
    RD_TRY(rd_output_write(writing->output, &columns, sizeof columns));
    return rd_output_write(writing->output, values, columns * raddle_type_bytes(writing->type));
}

raddle_status rd_vecs_write(const rd_writing *writing) {
    RD_TRY(rd_check_counts(writing, INT64_MAX, INT32_MAX));
    return rd_write_each_row(writing, writing->type, write_row, NULL);
}
