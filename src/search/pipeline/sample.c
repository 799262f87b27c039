#include "search/pipeline/sample.h"

#include <math.h>

#include "base/array.h"
#include "base/hash.h"
#include "base/memory.h"
#include "device/handles.h"
#include "search/gather.h"
#include "search/pipeline/entry.h"

#define PIECE_BYTES (8 * RD_MIB)

enum { TASK_ROWS = 512, ROWS_A_LAUNCH = 1 << 24, FROM_SLOT = RD_FIRST_ENTRY_SLOT, TO_SLOT };

typedef struct {
    int64_t *rows;
    int64_t count, among;
    uint64_t seed;
} listing;

typedef struct {
    const raddle_array *vectors, *sample;
    const int64_t *rows; /* of the vectors; NULL for their first */
} drawing;

typedef struct {
    const raddle_array *vectors;
    int64_t *bad_rows; /* for each task, its first that is not finite, plus 1 */
} checking;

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

static void list_rows(void *context, int64_t task) {
    const listing *job = context;
    for (int64_t row = task * TASK_ROWS; row < rd_min((task + 1) * TASK_ROWS, job->count); row++)
        job->rows[row] = permuted(row, job->among, job->seed);
}

static void draw_rows(void *context, int64_t task) {
    const drawing *job = context;
    const int64_t dim = job->sample->columns;
    for (int64_t row = task * TASK_ROWS; row < rd_min((task + 1) * TASK_ROWS, job->sample->rows); row++) {
        const raddle_array from = rd_array_rows(job->vectors, job->rows ? job->rows[row] : row, 1);
        const raddle_array to = rd_array_rows(job->sample, row, 1);
        if (from.columns == dim) (void)rd_array_convert(&from, &to, 0); /* every type converts to f32 */
        for (int64_t j = 0; j < dim && from.columns < dim; j++)
            ((float *)to.data)[j] = (float)(((const uint8_t *)from.data)[j / 8] >> j % 8 & 1);
    }
}

static bool is_finite(raddle_array row) {
    float values[1024];
    int finite = 1;
    for (int64_t left = row.columns; left > 0; left -= row.columns) {
        row.columns = rd_min(left, RD_COUNT(values));
        const raddle_array wide = rd_packed_array(values, RADDLE_F32, 1, row.columns);
        (void)rd_array_convert(&row, &wide, 0);
        for (int64_t j = 0; j < row.columns; j++) finite &= fabsf(values[j]) < INFINITY;
        row.data = (char *)row.data + row.columns * raddle_type_bytes(row.type);
    }
    return finite;
}

static void check_rows(void *context, int64_t task) {
    const checking *job = context;
    for (int64_t row = task * TASK_ROWS; row < rd_min((task + 1) * TASK_ROWS, job->vectors->rows); row++)
        if (!job->bad_rows[task] && !is_finite(rd_array_rows(job->vectors, row, 1))) job->bad_rows[task] = row + 1;
}

static raddle_status refuse(int64_t row) {
    return rd_fail(RADDLE_INVALID, "vector %" PRId64 " (from 0) holds NaN or infinity, which cannot be trained on",
                   row);
}

static raddle_status check_buffer(rd_queue *queue, const raddle_array *vectors) {
    const i32 size = (i32)raddle_type_bytes(vectors->type), dim = (i32)vectors->columns;
    const u32 exponent = vectors->type == RADDLE_F16 ? 0x7c00 : 0x7f80;
    const rd_buffer *answer = &queue->scratch[0];
    const rd_kernel *find;
    RD_TRY(rd_kernel_get(queue->device, &rd_rows_source, "find_not_finite", NULL, &find));
    RD_TRY(rd_queue_reserve_slot(queue, 0, sizeof(u32)));
    for (int64_t first = 0; first < vectors->rows && size > 1; first += ROWS_A_LAUNCH) {
        const raddle_array some = rd_array_rows(vectors, first, rd_min(ROWS_A_LAUNCH, vectors->rows - first));
        u32 count = (u32)some.rows, bad;
        RD_TRY(rd_fill(queue, answer, 0, 0xff, sizeof bad));
        RD_TRY(rd_launch(queue, find, rd_groups_for(find, some.rows * RD_LANES), RD_VALUE(size), RD_VALUE(dim),
                         RD_VALUE(exponent), RD_VALUE(count), RD_VALUE(some.offset), RD_BUFFER(some.buffer->inner),
                         RD_BUFFER(*answer)));
        RD_TRY(rd_download(queue, &bad, answer, 0, sizeof bad));
        if (bad < count) return refuse(first + bad);
    }
    return RADDLE_OK;
}

raddle_status rd_sample_check(rd_pool *pool, const raddle_array *vectors) {
    if (vectors->buffer) {
        rd_queue *queue;
        RD_TRY(rd_queue_take(vectors->buffer->device, &queue));
        return rd_queue_return(queue, check_buffer(queue, vectors));
    }
    const int64_t tasks = rd_divide_up(vectors->rows, TASK_ROWS);
    checking job = {vectors, rd_allocate(tasks, sizeof(int64_t))};
    if (!job.bad_rows) return RADDLE_NO_MEMORY;
    rd_pool_run(pool, tasks, check_rows, &job);
    int64_t bad = 0;
    for (int64_t task = 0; task < tasks && !bad; task++) bad = job.bad_rows[task];
    free(job.bad_rows);
    return bad ? refuse(bad - 1) : RADDLE_OK;
}

static raddle_status draw(rd_pool *pool, const raddle_array *vectors, const int64_t *rows, raddle_array *out) {
    raddle_array fetched = {0};
    raddle_status status = vectors->buffer ? rd_gather_to_host(vectors, rows, out->rows, &fetched) : RADDLE_OK;
    if (fetched.data && fetched.type == RADDLE_F32) {
        *out = fetched;
        return status;
    }
    if (status == RADDLE_OK) out->data = rd_allocate_aligned(out->rows * out->row_bytes);
    if (status == RADDLE_OK && !out->data) status = RADDLE_NO_MEMORY;
    drawing job = vectors->buffer ? (drawing){&fetched, out, NULL} : (drawing){vectors, out, rows};
    if (status == RADDLE_OK) rd_pool_run(pool, rd_divide_up(out->rows, TASK_ROWS), draw_rows, &job);
    rd_gathered_free(&fetched);
    return status;
}

/* Every row is checked, so that the outcome does not depend on the seed. */
raddle_status rd_sample_take(rd_pool *pool, const raddle_array *vectors, int64_t dim, int64_t wanted, uint64_t seed,
                             raddle_array *out) {
    *out = rd_packed_array(NULL, RADDLE_F32, rd_min(wanted, vectors->rows), dim);
    RD_TRY(rd_sample_check(pool, vectors));
    int64_t *rows = rd_allocate(out->rows, sizeof *rows);
    if (!rows) return RADDLE_NO_MEMORY;
    rd_pool_run(pool, rd_divide_up(out->rows, TASK_ROWS), list_rows,
                &(listing){rows, out->rows, vectors->rows, rd_mix(seed + 1)});
    const raddle_status status = draw(pool, vectors, rows, out);
    free(rows);
    return status;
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
    const int64_t piece = rd_piece_rows(queue->device, PIECE_BYTES, row_bytes, sample->rows);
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
