/* The files of the big-ann benchmarks. Each begins with two u32 counts, and only its size tells the layouts apart:
 *
 *   vectors      rows, columns; the values
 *   k-NN truth   queries, k; every i32 id; every f32 distance
 *   range truth  queries, matches in all; each query's i32 count; every i32 id; every f32 distance */
#include <math.h>
#include <string.h>

#include "base/sizes.h"
#include "search/formats/stored.h"

enum { WORD = 4, HEADER_BYTES = 2 * WORD };

static int64_t word_at(const rd_bytes *bytes, int64_t number) {
    uint32_t word;
    memcpy(&word, bytes->data + number * WORD, sizeof word);
    return word;
}

static bool is_filled_by(const rd_bytes *bytes, int64_t bytes_a_value) {
    int64_t size;
    return rd_multiply(word_at(bytes, 0) * bytes_a_value, word_at(bytes, 1), &size) &&
           size == bytes->size - HEADER_BYTES;
}

static bool is_nearest_truth(const rd_bytes *bytes) {
    return bytes->size > HEADER_BYTES && is_filled_by(bytes, INT64_C(2) * WORD);
}

/* The most matches of one query, or -1 if this is no range truth. */
static int64_t longest_range(const rd_bytes *bytes) {
    if (bytes->size <= HEADER_BYTES) return -1;
    const int64_t queries = word_at(bytes, 0);
    int64_t left = word_at(bytes, 1), longest = 0;
    if (bytes->size != HEADER_BYTES + (queries + 2 * left) * WORD) return -1;
    for (int64_t query = 0; query < queries && left >= 0; query++) {
        left -= word_at(bytes, 2 + query);
        longest = rd_max(longest, word_at(bytes, 2 + query));
    }
    return left == 0 ? longest : -1;
}

bool rd_truth_recognise(const rd_bytes *bytes) { return is_nearest_truth(bytes) || longest_range(bytes) >= 0; }

/* Rows of differing lengths become an array, padded as search results are. */
static raddle_status pad_ranges(const rd_reading *reading, const char *values) {
    RD_TRY(rd_values_allocate(reading));
    const raddle_array *to = &reading->file->vectors;
    const int32_t no_id = -1;
    const float no_distance = INFINITY;
    for (int64_t query = 0; query < to->rows; query++) {
        const int64_t count = word_at(&reading->file->bytes, 2 + query);
        char *row = (char *)to->data + query * to->row_bytes;
        memcpy(row, values, (size_t)(count * WORD));
        values += count * WORD;
        for (int64_t j = count; j < to->columns; j++)
            memcpy(row + j * WORD, to->type == RADDLE_I32 ? (const void *)&no_id : &no_distance, WORD);
    }
    return RADDLE_OK;
}

raddle_status rd_truth_read(const rd_reading *reading) {
    raddle_vector_file *file = reading->file;
    const raddle_file_part part = reading->options.part;
    if (part == RADDLE_PART_BASE || part == RADDLE_PART_QUERIES)
        return rd_bad_file(reading, "%s", "it is a truth file, with neighbours and distances but no vectors");
    const bool distances = part == RADDLE_PART_DISTANCES, nearest = is_nearest_truth(&file->bytes);
    file->info.format = nearest ? "big-ann truth" : "big-ann range truth";
    file->info.parts = 1U << RADDLE_PART_NEIGHBOURS | 1U << RADDLE_PART_DISTANCES;

    const int64_t queries = word_at(&file->bytes, 0), second = word_at(&file->bytes, 1);
    const rd_stored stored = {.element = rd_element_of(distances ? RADDLE_F32 : RADDLE_I32),
                              .axes = 2,
                              .shape = {queries, nearest ? second : rd_max(longest_range(&file->bytes), 1)}};
    int64_t bytes;
    RD_TRY(rd_stored_measure(reading, &stored, &bytes));
    const char *body = file->bytes.data + HEADER_BYTES;
    if (nearest) return rd_stored_take(reading, &stored, body + (distances ? bytes : 0));
    return pad_ranges(reading, body + (queries + (distances ? second : 0)) * WORD);
}

raddle_status rd_bin_read(const rd_reading *reading) {
    const rd_bytes *bytes = &reading->file->bytes;
    if (bytes->size < HEADER_BYTES) return rd_bad_file(reading, "%s", "it is cut short within its header");
    if (reading->type == RADDLE_I32 && !is_filled_by(bytes, WORD) && rd_truth_recognise(bytes))
        return rd_truth_read(reading);
    const rd_stored stored = {
        .element = rd_element_of(reading->type), .axes = 2, .shape = {word_at(bytes, 0), word_at(bytes, 1)}};
    return rd_stored_read(reading, &stored, HEADER_BYTES);
}

raddle_status rd_bin_write(const rd_writing *writing) {
    RD_TRY(rd_check_counts(writing, UINT32_MAX, UINT32_MAX));
    const uint32_t header[] = {(uint32_t)writing->vectors.rows, (uint32_t)writing->vectors.columns};
    RD_TRY(rd_output_write(writing->output, header, sizeof header));
    return rd_write_packed(writing);
}
