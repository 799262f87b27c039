#include "search/exchange.h"

#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "device/handles.h"
#include "search/gather.h"
#include "search/ids.h"

#define PIECE_BYTES (8 * RD_MIB)

enum { ROWS_SLOT, DECODED_SLOT };

static raddle_status fill_store(raddle_index *index, const rd_contents *contents,
                                const raddle_change_options *options) {
    const rd_codec_spec *codec = &contents->recipe.codec;
    const raddle_array vectors = rd_packed_array(contents->body.codes, codec->storage, contents->count, codec->dim);
    const raddle_array ids = rd_packed_array(contents->ids, RADDLE_I64, contents->count, 1);
    if (contents->count == 0) return RADDLE_OK;
    return rd_index_add_flat(index, &vectors, contents->ids ? &ids : NULL, 0, options);
}

raddle_status rd_index_assemble(raddle_device *device, const rd_contents *contents, const char *variant,
                                raddle_index **out) {
    RD_TRY(rd_index_new(device, &contents->recipe, &(raddle_index_options){.variant = variant},
                        (rd_expected){.rows = contents->count}, out));
    raddle_index *index = *out;
    index->ever_added = contents->count;
    for (int64_t row = 0; row < contents->count && contents->ids; row++) rd_index_pass_id(index, contents->ids[row]);
    if (index->is_flat) return fill_store(index, contents, &(raddle_change_options){0});
    rd_queue *queue;
    RD_TRY(rd_queue_take(rd_index_home(index), &queue));
    return rd_queue_return(queue, rd_pipeline_assemble(&index->pipeline, queue, contents));
}

typedef struct {
    const rd_contents *contents;
    rd_progress progress;
} merging;

static raddle_status merge_into_pipeline(rd_pipeline *pipeline, rd_queue *queue, const void *context) {
    const merging *job = context;
    return rd_pipeline_merge(pipeline, queue, job->contents, &job->progress);
}

raddle_status rd_index_merge(raddle_index *index, const rd_contents *contents, const raddle_change_options *options) {
    if (!rd_recipes_store_alike(&index->recipe, &contents->recipe))
        return rd_fail(
            RADDLE_INVALID,
            "an index \"%s\" cannot be merged into an index \"%s\": they differ in kind, dimension, metric or storage",
            contents->recipe.name, index->recipe.name);
    if (contents->count == 0) return RADDLE_OK;
    const merging job = {contents, rd_progress_of(options->progress, options->progress_context)};
    const rd_pipeline_change change = {merge_into_pipeline, &job, .added_rows = contents->count};
    RD_TRY(index->is_flat ? fill_store(index, contents, options) : rd_index_change_pipeline(index, change));
    index->ever_added += contents->count;
    return RADDLE_OK;
}

/* Contents hold what follows the transforms, which for cosines is unit vectors. */
static raddle_status empty_store(const rd_store *store, rd_queue *queue, bool to_leave, rd_contents *out) {
    const rd_lists rows = rd_rows_of_store(store);
    out->is_trained = true;
    RD_TRY(rd_lists_copy_out(&rows, queue, &out->body, NULL));
    if (store->space.metric != RD_COSINE || !to_leave) return RADDLE_OK;
    float *units = rd_allocate(store->count, store->dim * (int64_t)sizeof(float));
    if (!units) return RADDLE_NO_MEMORY;
    const raddle_array held = rd_packed_array(out->body.codes, rows.spec.storage, store->count, store->dim);
    const raddle_array wide = rd_packed_array(units, RADDLE_F32, store->count, store->dim);
    const raddle_status status = rd_array_convert(&held, &wide, 0);
    for (int64_t row = 0; row < store->count; row++) rd_normalise(units + row * store->dim, store->dim);
    free(out->body.codes);
    out->body.codes = (uint8_t *)units;
    return status;
}

static raddle_status take_apart(const raddle_index *index, rd_queue *queue, bool to_leave, rd_contents *out) {
    out->recipe = index->recipe;
    out->count = rd_index_count(index);
    out->ids = rd_allocate(out->count, sizeof *out->ids);
    if (!out->ids) return RADDLE_NO_MEMORY;
    RD_TRY(rd_download(queue, out->ids, rd_index_ids(index), 0, out->count * (int64_t)sizeof *out->ids));
    return index->is_flat ? empty_store(&index->store, queue, to_leave, out)
                          : rd_pipeline_take_apart(&index->pipeline, queue, out);
}

raddle_status rd_index_take_apart(const raddle_index *index, bool to_leave, rd_contents *out) {
    rd_queue *queue;
    RD_TRY(rd_queue_take(rd_index_home(index), &queue));
    return rd_queue_return(queue, take_apart(index, queue, to_leave, out));
}

static void pack_bits(const float *values, int64_t bytes, uint8_t *to) {
    for (int64_t at = 0; at < bytes; at++, values += 8) {
        unsigned byte = 0;
        for (int bit = 0; bit < 8; bit++) byte |= (unsigned)(values[bit] > 0.5F) << bit;
        to[at] = (uint8_t)byte;
    }
}

/* Where an index has its best copy of each vector, and the transforms that came before that. */
typedef struct {
    rd_lists lists;
    const rd_transform *transforms;
    int transform_count;
} best_copy;

static best_copy best_copy_of(const raddle_index *index) {
    const rd_pipeline *pipeline = &index->pipeline;
    if (index->is_flat) return (best_copy){.lists = rd_rows_of_store(&index->store)};
    if (index->recipe.has_refiner) return (best_copy){.lists = pipeline->refiner};
    return (best_copy){pipeline->body, pipeline->transforms, index->recipe.transform_count};
}

/* `values` and `spare` each have room for the rows at any stage. */
static raddle_status reconstruct_piece(const best_copy *copy, rd_queue *queue, const uint32_t *rows, float *values,
                                       float *spare, const raddle_array *to) {
    const int64_t count = to->rows, dim = copy->lists.shape.dim, depth = copy->lists.shape.depth;
    const int64_t bytes = count * depth * (int64_t)sizeof(float);
    RD_TRY(rd_queue_reserve_slot(queue, ROWS_SLOT, count * (int64_t)sizeof *rows));
    RD_TRY(rd_queue_reserve_slot(queue, DECODED_SLOT, bytes));
    RD_TRY(rd_upload(queue, &queue->scratch[ROWS_SLOT], 0, rows, count * (int64_t)sizeof *rows));
    RD_TRY(rd_lists_decode(&copy->lists, queue, 0, count, &queue->scratch[ROWS_SLOT], &queue->scratch[DECODED_SLOT]));
    if (to->buffer && to->buffer->device == queue->device && to->type == RADDLE_F32 && !copy->transform_count)
        return rd_pack_rows(queue, &queue->scratch[DECODED_SLOT], bytes / count, to);
    RD_TRY(rd_download(queue, values, &queue->scratch[DECODED_SLOT], 0, bytes));
    for (int64_t row = 1; row < count; row++)
        memmove(values + row * dim, values + row * depth, (size_t)dim * sizeof(float));
    for (int i = copy->transform_count - 1; i >= 0; i--) {
        float *undone = spare;
        RD_TRY(rd_transform_undo(&copy->transforms[i], values, count, undone));
        spare = values, values = undone;
    }
    if (to->type == RADDLE_F32) return rd_write_result(values, to);
    pack_bits(values, count * to->columns, (uint8_t *)spare);
    return rd_write_result(spare, to);
}

raddle_status rd_index_reconstruct(const raddle_index *index, rd_queue *queue, const raddle_array *ids,
                                   const raddle_array *vectors, const rd_progress *progress) {
    const best_copy copy = best_copy_of(index);
    const int64_t depth = rd_widest_depth(&index->recipe);
    const int64_t piece = rd_piece_rows(queue->device, PIECE_BYTES, depth * (int64_t)sizeof(float), ids->rows);
    uint32_t *rows = rd_allocate(ids->rows, sizeof *rows);
    float *room = rd_allocate(2 * piece * depth, sizeof *room);
    raddle_status status =
        rows && room ? rd_find_rows(queue, rd_index_ids(index), rd_index_count(index), ids, rows) : RADDLE_NO_MEMORY;
    for (int64_t first = 0; first < ids->rows && status == RADDLE_OK; first += piece) {
        const raddle_array some = rd_array_rows(vectors, first, rd_min(piece, ids->rows - first));
        status = rd_progress_report(progress, (double)first / (double)ids->rows);
        if (status == RADDLE_OK)
            status = reconstruct_piece(&copy, queue, rows + first, room, room + piece * depth, &some);
    }
    free(rows);
    free(room);
    return status;
}
