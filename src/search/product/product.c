#include "search/product/product.h"

#include <math.h>

#include "base/float_mode.h"
#include "base/half.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/kernels/shapes.h"
#include "search/product/codewords.h"
#include "search/product/lloyd.h"
#include "search/slots.h"

enum { ROWS_PER_CELL = 256, FEWEST_SAMPLED_CELLS = 64, MOST_ROWS = 1 << 20, PANEL_SLOT = RD_FIRST_PIPELINE_SLOT - 1 };

/* Rounds after growing. Going past the mean about halves their number, and the early ones need only part of
 * the sample. */
static const struct {
    int64_t rows_per_cell;
    double stride;
} schedule[] = {{64, 1},    {64, 1.6},  {128, 1.6}, {128, 1.8}, {256, 1.8},
                {256, 1.8}, {256, 1.8}, {256, 1.8}, {256, 1.5}, {256, 1}};

static int64_t cells_of(const rd_codec_spec *codec) { return INT64_C(1) << codec->bits; }

/* A small codebook gets more rows for each cell, since they cost it little. */
static int64_t rows_for(int64_t cells, int64_t rows_per_cell) {
    return rows_per_cell * rd_max(cells, FEWEST_SAMPLED_CELLS);
}

int64_t rd_product_sample_size(const rd_codec_spec *codec) {
    return rd_min(rows_for(cells_of(codec), ROWS_PER_CELL), MOST_ROWS);
}

/* Magnitudes order as their bits do, and comparing those vectorises. */
static float largest_magnitude(const float *values, int64_t count, float so_far) {
    int32_t largest = (int32_t)rd_float_to_bits(so_far);
    for (int64_t i = 0; i < count; i++) {
        const int32_t bits = (int32_t)(rd_float_to_bits(values[i]) & INT32_MAX);
        largest = bits > largest ? bits : largest;
    }
    return rd_bits_to_float((uint32_t)largest);
}

typedef struct {
    rd_lloyd lloyd;
    int64_t rows;
    float *largest; /* magnitude in each field */
} training;

static void scale_field(void *context, int64_t field) {
    const training *job = context;
    const int64_t values = job->lloyd.width * RD_PANEL;
    float largest = 0;
    for (int64_t row = 0; row < job->rows; row += RD_PANEL)
        largest = largest_magnitude(rd_lloyd_part(&job->lloyd, row, field), values, largest);
    job->largest[field] = largest;
    const float unit = rd_codeword_unit(largest);
    for (int64_t row = 0; row < job->rows; row += RD_PANEL) {
        float *part = rd_lloyd_part(&job->lloyd, row, field);
        for (int64_t i = 0; i < values; i++) part[i] *= unit;
    }
}

static raddle_status learn(training *job, const raddle_array *sample, const rd_progress *progress, float *codebook) {
    rd_lloyd *lloyd = &job->lloyd;
    const int64_t step = sample->row_bytes ? sample->row_bytes / (int64_t)sizeof(float) : sample->columns;
    rd_lloyd_put(lloyd, 0, sample->data, job->rows, step);
    rd_pool_run(rd_device_pool(lloyd->queue->device), lloyd->fields, scale_field, job);
    for (int64_t field = 0; field < lloyd->fields; field++)
        if (!isfinite(job->largest[field]))
            return rd_fail(RADDLE_INVALID, "a product quantiser cannot learn from NaN or infinity");
    RD_TRY(rd_lloyd_send(lloyd, job->rows));

    const int rounds = RD_COUNT(schedule);
    const double share = 1.0 / (rounds + 2);
    rd_progress part = rd_progress_part(progress, 0, share);
    RD_TRY(rd_lloyd_grow(lloyd, job->rows, &part));
    for (int round = 0; round < rounds; round++) {
        part = rd_progress_part(progress, (round + 1) * share, (round + 2) * share);
        RD_TRY(rd_lloyd_round(lloyd, rd_min(job->rows, rows_for(lloyd->cells, schedule[round].rows_per_cell)),
                              schedule[round].stride, &part));
    }
    part = rd_progress_part(progress, (rounds + 1) * share, 1);
    RD_TRY(rd_lloyd_fill(lloyd, job->rows, &part));

    const int64_t values = lloyd->cells * lloyd->width;
    for (int64_t field = 0; field < lloyd->fields; field++) {
        /* A split may have put a word past every row, and so past f32. */
        const float largest = job->largest[field], inverse = 1 / rd_codeword_unit(largest);
        for (int64_t i = field * values; i < (field + 1) * values; i++)
            codebook[i] = fmaxf(fminf(lloyd->words[i] * inverse, largest), -largest);
    }
    return RADDLE_OK;
}

raddle_status rd_product_train(rd_queue *queue, const rd_codec_spec *codec, const raddle_array *sample, uint64_t seed,
                               const rd_progress *progress, float *codebook) {
    if (sample->rows < cells_of(codec))
        return rd_fail(RADDLE_INVALID,
                       "a product quantiser of %d bits needs at least %" PRId64
                       " training vectors, and there are %" PRId64,
                       (int)codec->bits, cells_of(codec), sample->rows);
    training job = {.rows = rd_min(sample->rows, rd_product_sample_size(codec)),
                    .largest = rd_allocate(codec->fields, sizeof(float))};
    if (!job.largest) return RADDLE_NO_MEMORY;
    const uint64_t mode = rd_float_mode_enter();
    raddle_status status = rd_lloyd_init(&job.lloyd, queue, codec->dim, codec->fields, cells_of(codec), job.rows, seed);
    if (status == RADDLE_OK) status = learn(&job, sample, progress, codebook);
    rd_float_mode_leave(mode);
    free(job.largest);
    return rd_lloyd_free(&job.lloyd, status);
}

/* A prepared codebook is each field's blocks of words, times its unit, and then each column's unit. */
static int64_t blocked_values(const rd_codec_spec *codec) {
    return rd_round_up(cells_of(codec), RD_WORD_BLOCK) * codec->dim;
}

raddle_status rd_product_prepare(rd_queue *queue, const rd_codec_spec *codec, const float *codebook, rd_buffer *out) {
    const int64_t width = codec->dim / codec->fields, values = cells_of(codec) * width, blocked = blocked_values(codec);
    RD_TRY(rd_buffer_create(queue->device, blocked + codec->dim, sizeof(float), out));
    float *prepared = rd_allocate_aligned(out->bytes);
    if (!prepared) return RADDLE_NO_MEMORY;
    const uint64_t mode = rd_float_mode_enter();
    for (int64_t field = 0; field < codec->fields; field++) {
        const float *words = codebook + field * values, unit = rd_codeword_unit(largest_magnitude(words, values, 0));
        rd_block_codewords(words, cells_of(codec), width, unit, prepared + field * (blocked / codec->fields));
        for (int64_t j = 0; j < width; j++) prepared[blocked + field * width + j] = unit;
    }
    rd_float_mode_leave(mode);
    const raddle_status status = rd_upload(queue, out, 0, prepared, out->bytes);
    free(prepared);
    return status == RADDLE_OK ? rd_queue_finish(queue) : status; /* other queues will read it */
}

raddle_status rd_product_encode(rd_queue *queue, const rd_codec_spec *codec, const rd_buffer *prepared,
                                const rd_buffer *vectors, int64_t count, const rd_buffer *fields) {
    const rd_kernel *turn;
    RD_TRY(rd_kernel_get(queue->device, &rd_nearest_codewords_source, "turn_rows", NULL, &turn));
    const i32 pitch = (i32)rd_round_up(codec->dim, RD_LANES);
    const int64_t row_bytes = codec->dim * (int64_t)sizeof(float), units_at = blocked_values(codec);
    const int64_t fitting = rd_kernel_parameter(turn, "BATCH_KIB", 0) * RD_KIB / row_bytes;
    const int64_t batch = rd_round_up(rd_clamp(count, 1, fitting), RD_PANEL);
    RD_TRY(rd_queue_reserve_slot(queue, PANEL_SLOT, batch * row_bytes));
    const rd_buffer *panels = &queue->scratch[PANEL_SLOT];
    for (int64_t first = 0; first < count; first += batch) {
        const i32 rows = (i32)rd_min(batch, count - first);
        const rd_coding coding = {.end = rows,
                                  .origin = first * codec->fields,
                                  .row_step = codec->fields,
                                  .field_step = 1,
                                  .fields = codec->fields,
                                  .width = codec->dim / codec->fields,
                                  .blocks = (i32)rd_divide_up(cells_of(codec), RD_WORD_BLOCK)};
        RD_TRY(rd_launch(queue, turn, rd_divide_up(rows, RD_PANEL), RD_VALUE(first), RD_VALUE(rows),
                         RD_VALUE(codec->dim), RD_VALUE(pitch), RD_VALUE(units_at), RD_BUFFER(*prepared),
                         RD_BUFFER(*vectors), RD_BUFFER(*panels)));
        RD_TRY(rd_find_codewords(queue, coding, panels, prepared, fields));
    }
    return RADDLE_OK;
}
