#include "search/pipeline/sample.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/memory.h"
#include "search/pipeline/entry.h"

#define PIECE_BYTES (8 * RD_MIB)

enum { TASK_ROWS = 512, FROM_SLOT = RD_FIRST_ENTRY_SLOT, TO_SLOT };

typedef struct {
    const raddle_array *vectors, *sample;
    uint64_t seed;
    int64_t first, end; /* rows of the sample that are being filled */
    int64_t drawn;      /* before those */
    bool *is_finite;
} drawing;

/* A random permutation of the numbers below `count`: a Feistel network over enough bits, repeated until it lands among
 * them (Black and Rogaway, "Ciphers with arbitrary finite domains", 2002). */
static int64_t permuted(int64_t number, int64_t count, uint64_t seed) {
    const int bits = (65 - __builtin_clzll((uint64_t)count)) / 2;
    const uint64_t mask = (UINT64_C(1) << bits) - 1;
    uint64_t value = (uint64_t)number;
    do {
        for (uint64_t round = 0; round < 4; round++)
            value = (value & mask) << bits | (((value >> bits) ^ rd_mix(seed + (value & mask) * 4 + round)) & mask);
    } while (value >= (uint64_t)count);
    return (int64_t)value;
}

static void draw_rows(void *context, int64_t task) {
    const drawing *job = context;
    const int64_t dim = job->sample->columns, first = job->first + task * TASK_ROWS;
    for (int64_t row = first; row < rd_min(first + TASK_ROWS, job->end); row++) {
        const int64_t source = permuted(job->drawn + row - job->first, job->vectors->rows, job->seed);
        const raddle_array from = rd_array_rows(job->vectors, source, 1), to = rd_array_rows(job->sample, row, 1);
        float *values = to.data;
        if (from.columns == dim) (void)rd_array_convert(&from, &to, source); /* every type converts to f32 */
        for (int64_t j = 0; j < dim && from.columns < dim; j++)
            values[j] = (float)(((const uint8_t *)from.data)[j / 8] >> j % 8 & 1);
        int is_finite = 1;
        for (int64_t j = 0; j < dim; j++) is_finite &= fabsf(values[j]) < INFINITY;
        job->is_finite[row] = is_finite;
    }
}

raddle_status rd_sample_take(rd_pool *pool, const raddle_array *vectors, int64_t dim, int64_t wanted, uint64_t seed,
                             raddle_array *out) {
    wanted = rd_min(wanted, vectors->rows);
    *out = rd_packed_array(rd_allocate_aligned(wanted * dim * (int64_t)sizeof(float)), RADDLE_F32, wanted, dim);
    drawing job = {vectors, out, rd_mix(seed + 1), 0, 0, 0, out->data ? rd_allocate(wanted, sizeof(bool)) : NULL};
    if (!job.is_finite) return RADDLE_NO_MEMORY;
    while (job.first < wanted && job.drawn < vectors->rows) {
        job.end = rd_min(wanted, job.first + vectors->rows - job.drawn);
        rd_pool_run(pool, rd_divide_up(job.end - job.first, TASK_ROWS), draw_rows, &job);
        job.drawn += job.end - job.first;
        for (int64_t row = job.first; row < job.end; row++) {
            if (job.is_finite[row] && row > job.first)
                memcpy((float *)out->data + job.first * dim, (float *)out->data + row * dim, (size_t)out->row_bytes);
            job.first += job.is_finite[row];
        }
    }
    out->rows = job.first;
    free(job.is_finite);
    return RADDLE_OK;
}

raddle_array rd_sample_front(const raddle_array *sample, int64_t count) {
    return rd_array_rows(sample, 0, rd_min(count, sample->rows));
}

static raddle_status transform_piece(rd_queue *queue, const rd_transform *transform, const raddle_array *from,
                                     float *room, const raddle_array *to) {
    raddle_array padded = rd_packed_array(room, RADDLE_F32, to->rows, to->columns);
    padded.row_bytes = rd_round_up(to->columns, RD_LANES) * (int64_t)sizeof(float);
    RD_TRY(rd_import_to_slot(queue, from, from->columns, FROM_SLOT));
    RD_TRY(rd_queue_reserve_slot(queue, TO_SLOT, to->rows * padded.row_bytes));
    RD_TRY(rd_transform_apply(transform, queue, &queue->scratch[FROM_SLOT], to->rows, &queue->scratch[TO_SLOT]));
    RD_TRY(rd_download(queue, room, &queue->scratch[TO_SLOT], 0, to->rows * padded.row_bytes));
    for (int64_t i = 0; i < to->rows * padded.row_bytes / (int64_t)sizeof(float); i++)
        if (!isfinite(room[i]))
            return rd_fail(RADDLE_INVALID,
                           "the vectors are too large to learn from: a transform of them overflows f32");
    return rd_array_convert(&padded, to, 0);
}

/* Rows that get no longer are replaced where they lie. */
raddle_status rd_sample_transform(raddle_array *sample, rd_queue *queue, const rd_transform *transform) {
    const int64_t dim = transform->spec.dim_out;
    const int64_t row_bytes = rd_round_up(rd_max(dim, sample->columns), RD_LANES) * (int64_t)sizeof(float);
    const int64_t piece = rd_min(PIECE_BYTES / row_bytes, sample->rows);
    raddle_array next = rd_packed_array(sample->data, RADDLE_F32, sample->rows, dim);
    if (dim > sample->columns) next.data = rd_allocate(next.rows, next.row_bytes);
    float *room = rd_allocate(piece, row_bytes);
    raddle_status status = room && (next.data || !next.rows) ? RADDLE_OK : RADDLE_NO_MEMORY;
    for (int64_t first = 0; first < sample->rows && status == RADDLE_OK; first += piece) {
        const raddle_array from = rd_array_rows(sample, first, rd_min(piece, sample->rows - first));
        const raddle_array to = rd_array_rows(&next, first, from.rows);
        status = transform_piece(queue, transform, &from, room, &to);
    }
    free(room);
    if (next.data != sample->data) free(sample->data);
    *sample = next;
    return status;
}
