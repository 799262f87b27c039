/* The codebook grows by splitting (Linde, Buzo and Gray, "An algorithm for vector quantizer design", 1980), and always
 * the cells with the largest errors, because the best codebook shares the error evenly (Gersho, "Asymptotically optimal
 * block quantization", 1979). */
#include "search/product/lloyd.h"

#include <math.h>
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/product/codewords.h"

enum { ROWS_PER_GROWING_CELL = 64, MOST_FILLS = 32 };

#define PIECE_WORK (INT64_C(1) << 34) /* differences between two reports of progress */
#define SPLIT_REACH 0.2               /* of the way to a remote member */
#define POINT_SHARE 1e-6              /* a cell that keeps less of its error at its mean holds one value */

typedef struct rd_cell {
    double error;
    int64_t size;
    int64_t remote; /* a member far from the word */
    float remoteness;
} cell;

typedef struct rd_ranked_cell {
    double error;
    int64_t number;
} ranked_cell;

raddle_status rd_lloyd_init(rd_lloyd *job, rd_queue *queue, int64_t dim, int64_t fields, int64_t cells, int64_t rows,
                            uint64_t seed) {
    const int64_t pitch = rd_round_up(rows, RD_PANEL), blocked = rd_round_up(cells, RD_WORD_BLOCK) * dim,
                  panel_bytes = pitch * dim * (int64_t)sizeof(float);
    *job =
        (rd_lloyd){.queue = queue, .dim = dim, .fields = fields, .width = dim / fields, .cells = cells, .seed = seed};
    RD_TRY(rd_buffer_create(queue->device, blocked, sizeof(float), &job->device_blocks));
    RD_TRY(rd_buffer_create(queue->device, fields * pitch, sizeof(u16), &job->device_codes));
    job->panels = rd_allocate_aligned(panel_bytes);
    job->words = rd_allocate(cells * dim, sizeof(float));
    job->codes = rd_allocate_aligned(job->device_codes.bytes);
    job->tallies = rd_allocate(fields * cells, sizeof(cell));
    job->ranking = rd_allocate(fields * cells, sizeof(ranked_cell));
    job->shifts = rd_allocate(cells * dim, sizeof(double));
    job->blocks = rd_allocate(blocked, sizeof(float));
    if (!job->panels || !job->words || !job->codes || !job->tallies || !job->ranking || !job->shifts || !job->blocks)
        return RADDLE_NO_MEMORY;
    if (rd_device_can(queue->device, RD_CAN_BORROW))
        return rd_buffer_borrow(queue->device, job->panels, panel_bytes, &job->device_panels);
    return rd_buffer_create(queue->device, panel_bytes, 1, &job->device_panels);
}

raddle_status rd_lloyd_free(rd_lloyd *job, raddle_status status) {
    if (!job->queue) return status;
    rd_failure first;
    rd_keep_failure(&first, status);
    const raddle_status finished = rd_queue_finish(job->queue);
    rd_buffer *const buffers[] = {&job->device_panels, &job->device_blocks, &job->device_codes};
    for (int i = 0; i < RD_COUNT(buffers); i++) rd_buffer_free(job->queue->device, buffers[i]);
    void *const arrays[] = {job->panels, job->words, job->codes, job->tallies, job->ranking, job->shifts, job->blocks};
    for (int i = 0; i < RD_COUNT(arrays); i++) free(arrays[i]);
    *job = (rd_lloyd){0};
    return status != RADDLE_OK ? rd_restore_failure(&first) : finished;
}

typedef struct {
    const rd_lloyd *job;
    int64_t first, count, step;
    const float *rows;
} delivery;

static void put_panel(void *context, int64_t panel) {
    const delivery *given = context;
    for (int64_t start = panel * RD_PANEL; start < (panel + 1) * RD_PANEL; start += 8) {
        float *to = rd_lloyd_part(given->job, given->first + start, 0);
        const float *from[8];
        for (int r = 0; r < 8; r++) from[r] = given->rows + rd_min(start + r, given->count - 1) * given->step;
        for (int64_t j = 0; j < given->job->dim; j++)
            for (int r = 0; r < 8; r++) to[j * RD_PANEL + r] = from[r][j];
    }
}

void rd_lloyd_put(const rd_lloyd *job, int64_t first, const float *rows, int64_t count, int64_t step) {
    delivery given = {job, first, count, step, rows};
    rd_pool_run(rd_device_pool(job->queue->device), rd_divide_up(count, RD_PANEL), put_panel, &given);
}

raddle_status rd_lloyd_send(rd_lloyd *job, int64_t rows) {
    if (job->device_panels.is_borrowed) return RADDLE_OK;
    return rd_upload(job->queue, &job->device_panels, 0, job->panels,
                     rd_round_up(rows, RD_PANEL) * job->dim * (int64_t)sizeof(float));
}

static raddle_status assign(rd_lloyd *job, int64_t rows, const rd_progress *progress) {
    const int64_t blocked = rd_round_up(job->grown, RD_WORD_BLOCK);
    for (int64_t field = 0; field < job->fields; field++)
        rd_block_codewords(job->words + field * job->cells * job->width, job->grown, job->width, 1,
                           job->blocks + field * blocked * job->width);
    RD_TRY(rd_upload(job->queue, &job->device_blocks, 0, job->blocks, blocked * job->dim * (int64_t)sizeof(float)));
    job->coded_rows = rows;
    rd_coding coding = {.row_step = 1,
                        .field_step = rows,
                        .fields = (i32)job->fields,
                        .width = (i32)job->width,
                        .blocks = (i32)(blocked / RD_WORD_BLOCK)};
    const int64_t piece = rd_round_up(PIECE_WORK / (blocked * job->dim), (int64_t)RD_CODED_PANELS * RD_PANEL);
    for (; coding.first < rows; coding.first += piece) {
        if (coding.first) RD_TRY(rd_queue_finish(job->queue));
        RD_TRY(rd_progress_report(progress, (double)coding.first / (double)rows));
        coding.end = rd_min(coding.first + piece, rows);
        RD_TRY(rd_find_codewords(job->queue, coding, &job->device_panels, &job->device_blocks, &job->device_codes));
    }
    return rd_download(job->queue, job->codes, &job->device_codes, 0, job->fields * rows * (int64_t)sizeof(u16));
}

/* What a round does once rows have their cells. */
typedef struct {
    const rd_lloyd *job;
    int64_t rows, grown; /* cells in use afterwards */
    double stride;       /* 0 leaves the words of occupied cells alone */
} update;

/* One field's share of the job. */
typedef struct {
    const rd_lloyd *job;
    int64_t number, width;
    float *words;
    double *shifts; /* sums of members less their word */
    cell *cells;
} field_view;

static inline __attribute__((always_inline)) void tally_at_width(const field_view *field, int64_t rows, int64_t width) {
    const uint16_t *codes = rd_lloyd_codes(field->job, field->number);
    uint32_t luck = (uint32_t)(field->job->seed >> 32 ^ field->job->seed);
    for (int64_t start = 0; start < rows; start += RD_PANEL) {
        const float *part = rd_lloyd_part(field->job, start, field->number);
        for (int64_t row = start; row < rd_min(start + RD_PANEL, rows); row++, part++) {
            const float *word = field->words + codes[row] * width;
            double *shift = field->shifts + codes[row] * width;
            float error = 0;
            for (int64_t j = 0; j < width; j++) {
                const float difference = part[j * RD_PANEL] - word[j];
                shift[j] += difference;
                error += difference * difference;
            }
            cell *mine = &field->cells[codes[row]];
            mine->size++;
            mine->error += error;
            luck = luck * 1664525U + 1013904223U;
            const float remoteness = error * (float)(int32_t)(luck >> 24 | 256);
            if (remoteness >= mine->remoteness) mine->remoteness = remoteness, mine->remote = row;
        }
    }
}

static void tally(const field_view *field, int64_t rows, int64_t cells) {
    memset(field->cells, 0, (size_t)cells * sizeof(cell));
    memset(field->shifts, 0, (size_t)(cells * field->width) * sizeof(double));
    if (field->width == 2) tally_at_width(field, rows, 2);
    else if (field->width == 4) tally_at_width(field, rows, 4);
    else tally_at_width(field, rows, field->width);
}

static void put_on_remote_member(const field_view *field, int64_t word, int64_t of_cell) {
    const float *member = rd_lloyd_part(field->job, field->cells[of_cell].remote, field->number);
    for (int64_t j = 0; j < field->width; j++) field->words[word * field->width + j] = member[j * RD_PANEL];
}

/* Gives the error that the cell has about its mean. Its shift becomes the way from the new word to the mean. */
static double move_word(const field_view *field, int64_t number, double stride) {
    const cell *mine = &field->cells[number];
    float *word = field->words + number * field->width;
    double *shift = field->shifts + number * field->width, left = mine->error;
    for (int64_t j = 0; j < field->width; j++) {
        const double to_mean = shift[j] / (double)mine->size;
        left -= to_mean * shift[j];
        word[j] = (float)(word[j] + stride * to_mean);
        shift[j] = (1 - stride) * to_mean;
    }
    if (left > POINT_SHARE * mine->error) return left;
    put_on_remote_member(field, number, number);
    return 0;
}

/* The two words lie on either side of the mean, unless they would round to one. */
static void split(const field_view *field, int64_t donor, int64_t empty) {
    const float *member = rd_lloyd_part(field->job, field->cells[donor].remote, field->number);
    float *word = field->words + donor * field->width, *twin = field->words + empty * field->width;
    bool differ = false;
    for (int64_t j = 0; j < field->width; j++) {
        const double mean = word[j] + field->shifts[donor * field->width + j];
        const double reach = SPLIT_REACH * (member[j * RD_PANEL] - mean);
        word[j] = (float)(mean - reach);
        twin[j] = (float)(mean + reach);
        differ |= word[j] != twin[j];
    }
    if (!differ) put_on_remote_member(field, empty, donor);
}

static int worst_first(const void *left, const void *right) {
    const ranked_cell *a = left, *b = right;
    if (a->error != b->error) return a->error > b->error ? -1 : 1;
    return a->number < b->number ? -1 : 1;
}

static void update_field(void *context, int64_t number) {
    const update *step = context;
    const rd_lloyd *job = step->job;
    const int64_t first = number * job->cells;
    const field_view field = {job,
                              number,
                              job->width,
                              job->words + first * job->width,
                              job->shifts + first * job->width,
                              job->tallies + first};
    ranked_cell *ranking = job->ranking + first;
    tally(&field, step->rows, step->grown);
    int64_t donors = 0, empties = 0;
    for (int64_t i = 0; i < step->grown; i++) {
        empties += field.cells[i].size == 0;
        const double error =
            field.cells[i].size && step->stride != 0 ? move_word(&field, i, step->stride) : field.cells[i].error;
        if (error > 0) ranking[donors++] = (ranked_cell){error, i};
    }
    if (empties) qsort(ranking, (size_t)donors, sizeof *ranking, worst_first);
    for (int64_t i = 0, used = 0; i < step->grown && used < donors; i++) {
        if (field.cells[i].size) continue;
        if (step->stride != 0) split(&field, ranking[used++].number, i);
        else put_on_remote_member(&field, i, ranking[used++].number);
    }
}

/* `refilled` tells whether some field had both an empty cell and an error. */
static raddle_status run_round(rd_lloyd *job, update step, const rd_progress *progress, bool *refilled) {
    RD_TRY(assign(job, step.rows, progress));
    rd_pool_run(rd_device_pool(job->queue->device), job->fields, update_field, &step);
    job->grown = step.grown;
    job->error = 0;
    *refilled = false;
    for (int64_t field = 0; field < job->fields; field++) {
        const cell *cells = job->tallies + field * job->cells;
        double error = 0;
        bool has_empty = false;
        for (int64_t i = 0; i < job->grown; i++) error += cells[i].error, has_empty |= cells[i].size == 0;
        job->error += error;
        *refilled |= has_empty && error > 0;
    }
    return RADDLE_OK;
}

raddle_status rd_lloyd_grow(rd_lloyd *job, int64_t rows, const rd_progress *progress) {
    for (int64_t field = 0; field < job->fields; field++)
        for (int64_t i = 0; i < job->cells * job->width; i++)
            job->words[field * job->cells * job->width + i] = rd_lloyd_part(job, 0, field)[i % job->width * RD_PANEL];
    for (job->grown = 1; job->grown < job->cells;) {
        const int64_t grown = rd_min(job->grown + rd_divide_up(job->grown, 3), job->cells);
        const rd_progress part =
            rd_progress_part(progress, (double)job->grown / (double)job->cells, (double)grown / (double)job->cells);
        bool refilled;
        RD_TRY(run_round(job, (update){job, rd_min(rows, ROWS_PER_GROWING_CELL * grown), grown, 1}, &part, &refilled));
    }
    return RADDLE_OK;
}

raddle_status rd_lloyd_round(rd_lloyd *job, int64_t rows, double stride, const rd_progress *progress) {
    bool refilled;
    return run_round(job, (update){job, rows, job->cells, stride}, progress, &refilled);
}

raddle_status rd_lloyd_fill(rd_lloyd *job, int64_t rows, const rd_progress *progress) {
    bool refilled = true;
    for (int fill = 0; refilled && fill < MOST_FILLS; fill++) {
        const rd_progress part = rd_progress_part(progress, 1 - ldexp(1, -fill), 1 - ldexp(0.5, -fill));
        RD_TRY(run_round(job, (update){job, rows, job->cells, 0}, &part, &refilled));
    }
    return RADDLE_OK;
}
