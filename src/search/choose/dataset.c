#include "search/choose/dataset.h"

#include "base/array.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/gather.h"
#include "search/import.h"
#include "search/index.h"
#include "search/pipeline/sample.h"
#include "search/recipe.h"

enum { PIECE_BYTES = 256 << 20, VECTORS_FOR_A_QUERY = 10, ROWS_TO_TRAIN_A_LIST = 40 };

static int64_t columns_of(const raddle_index_options *options) {
    return options->metric == RADDLE_HAMMING ? options->dim / 8 : options->dim;
}

static int64_t packed_bytes(const raddle_array *array) { return array->columns * raddle_type_bytes(array->type); }

raddle_status rd_dataset_read_like(const rd_dataset *data, const raddle_array *given, const char *what,
                                   raddle_array *out) {
    RD_TRY(rd_read_rows(data->device, given, what, out));
    const int64_t columns = columns_of(&data->options);
    if (out->columns == columns) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID,
                   "the dimensions differ: the %s have %" PRId64 " columns and the index takes %" PRId64, what,
                   out->columns, columns);
}

static raddle_status read_ids(rd_dataset *data, const raddle_array *given) {
    const int64_t rows = data->vectors.rows;
    raddle_array ids;
    RD_TRY(rd_array_read_shaped(given, "ids", rows, 1, &ids));
    if (ids.type != RADDLE_I64 && ids.type != RADDLE_I32)
        return rd_fail(RADDLE_INVALID, "the ids are %s; they must be i64 or i32", raddle_type_name(ids.type));
    data->ids = data->own_ids = rd_allocate(rows, sizeof *data->ids);
    if (!data->ids) return RADDLE_NO_MEMORY;
    const raddle_array copy = raddle_host_array(data->ids, RADDLE_I64, rows, 1);
    RD_TRY(raddle_array_convert(&ids, &copy));
    for (int64_t row = 0; row < rows; row++)
        if (data->ids[row] == RADDLE_NO_ID)
            return rd_fail(RADDLE_INVALID, "vector %" PRId64 " has id -1, which stands for no result", row);
    return RADDLE_OK;
}

raddle_status rd_dataset_read(raddle_device *device, const raddle_index_options *options, const raddle_array *vectors,
                              const raddle_array *ids, const raddle_array *training, rd_dataset *out) {
    *out = (rd_dataset){.device = device, .options = *options, .has_training = training != NULL};
    RD_TRY(rd_dataset_read_like(out, vectors, "vectors", &out->vectors));
    RD_TRY(rd_dataset_read_like(out, training ? training : vectors, "training vectors", &out->training));
    if (options->capacity >= 0) out->options.capacity = rd_max(options->capacity, out->vectors.rows);
    return ids ? read_ids(out, ids) : RADDLE_OK;
}

void rd_dataset_free(rd_dataset *data) {
    free(data->held_rows);
    rd_gathered_free(&data->own_vectors);
    free(data->own_ids);
    rd_gathered_free(&data->own_queries);
    *data = (rd_dataset){0};
}

raddle_status rd_dataset_check_training(const rd_dataset *data) {
    return rd_sample_check(rd_device_pool(data->device), &data->training);
}

/* One row at random from each of `count` equal runs, so that data in any order is sampled fairly. */
static int64_t *pick_rows(int64_t rows, int64_t count, uint64_t seed) {
    int64_t *picked = rd_allocate(count, sizeof *picked);
    for (int64_t i = 0; picked && i < count; i++) {
        const int64_t first = (int64_t)((__int128_t)i * rows / count);
        const int64_t end = (int64_t)((__int128_t)(i + 1) * rows / count);
        picked[i] = first + (int64_t)(rd_hash(seed, &first, sizeof first) % (uint64_t)(end - first));
    }
    return picked;
}

raddle_status rd_dataset_take_queries(rd_dataset *data, const raddle_array *given, int64_t most) {
    const raddle_array *from = given ? given : &data->vectors;
    const int64_t count = rd_min(most, given ? from->rows : rd_divide_up(from->rows, VECTORS_FOR_A_QUERY));
    int64_t *rows = pick_rows(from->rows, count, data->options.seed);
    if (!rows) return RADDLE_NO_MEMORY;
    const raddle_status status = rd_gather_to_host(from, rows, count, &data->own_queries);
    data->queries = data->own_queries;
    if (given) free(rows);
    else data->held_rows = rows, data->held_count = count;
    return status;
}

/* Turns ascending places among the vectors that are not held out into their rows. */
static void skip_held(const rd_dataset *data, int64_t *rows, int64_t count) {
    for (int64_t i = 0, skipped = 0; i < count; i++) {
        while (skipped < data->held_count && data->held_rows[skipped] <= rows[i] + skipped) skipped++;
        rows[i] += skipped;
    }
}

raddle_status rd_dataset_sample(const rd_dataset *data, int64_t rows, rd_dataset *out) {
    *out = (rd_dataset){.device = data->device, .options = data->options, .queries = data->queries};
    out->options.capacity = 0;
    int64_t *picked = pick_rows(data->vectors.rows - data->held_count, rows, ~data->options.seed);
    if (!picked) return RADDLE_NO_MEMORY;
    skip_held(data, picked, rows);
    const raddle_status status = rd_gather(&data->vectors, picked, rows, &out->own_vectors);
    out->vectors = out->own_vectors;
    out->training = data->has_training ? data->training : out->vectors;
    free(picked);
    return status;
}

int64_t rd_dataset_piece_rows(const rd_dataset *data) {
    return PIECE_BYTES / rd_max(packed_bytes(&data->vectors), 4 * data->vectors.columns);
}

static raddle_change_options changing(const rd_progress *progress) {
    return (raddle_change_options){
        .size = sizeof(raddle_change_options), .progress = rd_progress_forward, .progress_context = (void *)progress};
}

static raddle_status add(raddle_index *index, const raddle_array *vectors, const int64_t *ids, rd_progress progress) {
    const raddle_array id_array = raddle_host_array(ids, RADDLE_I64, vectors->rows, 1);
    const raddle_change_options options = changing(&progress);
    return raddle_index_add(index, vectors, ids ? &id_array : NULL, &options);
}

/* If the vectors that are not held out are refused, all of them may yet be enough. */
static raddle_status train(const rd_dataset *data, const rd_recipe *recipe, raddle_index *index, rd_progress progress) {
    const raddle_train_options options = {
        .size = sizeof options, .progress = rd_progress_forward, .progress_context = &progress};
    raddle_status status = RADDLE_INVALID;
    if (data->held_count && !data->has_training && !(recipe->links && recipe->codec.kind == RD_WHOLE)) {
        const int64_t ample = rd_max(rd_dataset_piece_rows(data), ROWS_TO_TRAIN_A_LIST * recipe->lists);
        rd_dataset sample;
        status = rd_dataset_sample(data, rd_min(ample, data->vectors.rows - data->held_count), &sample);
        if (status == RADDLE_OK) status = raddle_index_train(index, &sample.vectors, &options);
        rd_dataset_free(&sample);
    }
    return status == RADDLE_INVALID ? raddle_index_train(index, &data->training, &options) : status;
}

/* A graph is best built at once, so this copies them all. */
static raddle_status add_all_but_withheld(const rd_dataset *data, raddle_index *index, rd_progress progress) {
    const int64_t count = data->vectors.rows - data->held_count;
    int64_t *rows = rd_allocate(count, sizeof *rows);
    if (!rows) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < count; i++) rows[i] = i;
    skip_held(data, rows, count);
    raddle_array rest;
    raddle_status status = rd_gather(&data->vectors, rows, count, &rest);
    for (int64_t i = 0; status == RADDLE_OK && i < count; i++) rows[i] = rd_dataset_id(data, rows[i]);
    if (status == RADDLE_OK) status = add(index, &rest, rows, progress);
    rd_gathered_free(&rest);
    free(rows);
    return status;
}

raddle_status rd_dataset_index(const rd_dataset *data, const char *factory, const rd_progress *progress,
                               raddle_index **out, int64_t *empty_bytes) {
    raddle_index_options options = data->options;
    options.factory = factory;
    rd_recipe recipe;
    RD_TRY(rd_recipe_read(&options, &recipe));
    RD_TRY(raddle_index_create(data->device, &options, out));
    const double trained = recipe.lists || recipe.codec.kind == RD_PRODUCT ? 0.6 : 0;
    RD_TRY(train(data, &recipe, *out, rd_progress_part(progress, 0, trained)));
    raddle_index_info info = {.size = sizeof info};
    RD_TRY(raddle_index_describe(*out, &info));
    if (empty_bytes) *empty_bytes = info.memory_bytes;
    const rd_progress adding = rd_progress_part(progress, trained, 1);
    RD_TRY(rd_dataset_withheld(data) ? add_all_but_withheld(data, *out, adding)
                                     : add(*out, &data->vectors, data->ids, adding));
    return rd_index_return_to_device(*out, options.variant);
}

raddle_status rd_dataset_add_withheld(const rd_dataset *data, raddle_index *index, const rd_progress *progress) {
    if (!rd_dataset_withheld(data)) return RADDLE_OK;
    int64_t *ids = rd_allocate(data->held_count, sizeof *ids);
    if (!ids) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < data->held_count; i++) ids[i] = rd_dataset_id(data, data->held_rows[i]);
    const raddle_status status = add(index, &data->queries, ids, *progress);
    free(ids);
    RD_TRY(status);
    return rd_index_return_to_device(index, data->options.variant);
}
