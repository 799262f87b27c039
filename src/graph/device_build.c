#include "graph/device_build.h"

#include "base/sizes.h"
#include "device/kernel.h"
#include "graph/columns.h"

extern const rd_source rd_graph_build_source;

/* Keys and weights have two slots each, which take turns. */
enum { KEYS_SLOT, RANKS_SLOT = KEYS_SLOT + 2, COUNTS_SLOT = RANKS_SLOT + 2, TOTALS_SLOT, FLAG_SLOT };

enum { LEAST_SHARE = 2048, GROUPS_PER_UNIT = 8 };

typedef struct {
    raddle_graph *graph;
    rd_queue *queue;
    rd_progress *progress;
    raddle_array starts, ends, weights;
    bool has_offsets, is_undirected;
    rd_arc_keys list;
    int turn, steps_left;
} builder;

/* The first totals of a pass by fate. */
typedef struct {
    u32 kept, repeats, self_loops;
} fates;

#define KEYS(job) RD_BUFFER((job)->queue->scratch[KEYS_SLOT + (job)->turn])
#define RANKS(job) RD_BUFFER((job)->queue->scratch[RANKS_SLOT + (job)->turn])

static raddle_status get_kernel(const builder *job, const char *name, const rd_kernel **out) {
    return rd_kernel_get(job->graph->device, &rd_graph_build_source, name, NULL, out);
}

static raddle_status report_step(builder *job) {
    if (job->progress->callback) RD_TRY(rd_queue_finish(job->queue));
    *job->progress = rd_progress_part(job->progress, 1.0 / job->steps_left--, 1);
    return rd_progress_report(job->progress, 0);
}

static i32 groups_to_sort(const builder *job, int64_t count) {
    const int64_t most = (int64_t)GROUPS_PER_UNIT * raddle_device_describe(job->graph->device)->compute_units;
    return (i32)rd_clamp(count / LEAST_SHARE, 1, most);
}

static raddle_status make_keys(const builder *job, u32 *has_fault) {
    const rd_buffer *flag = &job->queue->scratch[FLAG_SLOT];
    const rd_buffer weights = job->weights.buffer ? job->weights.buffer->inner : (rd_buffer){0};
    const rd_column columns[] = {
        rd_column_of(job->starts.type, job->starts.offset), rd_column_of(job->ends.type, job->ends.offset),
        weights.handle ? rd_column_of(job->weights.type, job->weights.offset) : (rd_column){0}};
    const u32 has_offsets = job->has_offsets;
    const rd_kernel *kernel;
    RD_TRY(get_kernel(job, "make_keys", &kernel));
    RD_TRY(rd_fill(job->queue, flag, 0, 0, sizeof(u32)));
    RD_TRY(rd_launch(job->queue, kernel, rd_groups_for(kernel, rd_max(job->starts.rows, job->list.count)),
                     RD_VALUE(job->list), KEYS(job), RANKS(job), RD_VALUE(has_offsets), RD_VALUE(columns[0]),
                     RD_BUFFER(job->starts.buffer->inner), RD_VALUE(columns[1]), RD_BUFFER(job->ends.buffer->inner),
                     RD_VALUE(columns[2]), RD_BUFFER(weights), RD_BUFFER(*flag)));
    return rd_download(job->queue, has_fault, flag, 0, sizeof *has_fault);
}

static raddle_status sort_by_digit(builder *job, i32 shift) {
    const rd_buffer *scratch = job->queue->scratch;
    const i32 groups = groups_to_sort(job, job->list.count);
    const rd_kernel *count, *sum, *move;
    RD_TRY(get_kernel(job, "count_digits", &count));
    RD_TRY(get_kernel(job, "sum_counts", &sum));
    RD_TRY(get_kernel(job, "move_keys", &move));
    RD_TRY(rd_launch(job->queue, count, groups, RD_VALUE(job->list), KEYS(job), RD_VALUE(shift),
                     RD_BUFFER(scratch[COUNTS_SLOT])));
    RD_TRY(rd_launch(job->queue, sum, RD_DIGITS, RD_VALUE(groups), RD_BUFFER(scratch[COUNTS_SLOT]),
                     RD_BUFFER(scratch[TOTALS_SLOT])));
    RD_TRY(rd_launch(job->queue, move, groups, RD_VALUE(job->list), KEYS(job), RANKS(job), RD_VALUE(shift),
                     RD_BUFFER(scratch[COUNTS_SLOT]), RD_BUFFER(scratch[TOTALS_SLOT]),
                     RD_BUFFER(scratch[KEYS_SLOT + !job->turn]), RD_BUFFER(scratch[RANKS_SLOT + !job->turn])));
    job->turn = !job->turn;
    return report_step(job);
}

/* Sorts the list, and cuts it down to its different arcs that are no self-loops. */
static raddle_status clean(builder *job, fates *out) {
    for (i32 shift = 0; shift < 2 * job->list.vertex_bits; shift += RD_DIGIT_BITS) RD_TRY(sort_by_digit(job, shift));
    RD_TRY(sort_by_digit(job, RD_BY_FATE));
    RD_TRY(rd_download(job->queue, out, &job->queue->scratch[TOTALS_SLOT], 0, sizeof *out));
    job->list.count = out->kept;
    const i64 repeats = job->list.is_weighted ? out->repeats : 0;
    const rd_kernel *kernel;
    RD_TRY(get_kernel(job, "take_least", &kernel));
    for (u32 is_high = 2; is_high--;)
        RD_TRY(rd_launch(job->queue, kernel, rd_groups_for(kernel, repeats), RD_VALUE(job->list), KEYS(job), RANKS(job),
                         RD_VALUE(repeats), RD_VALUE(is_high)));
    return RADDLE_OK;
}

/* The flag is still 0, since there was no fault. */
static raddle_status find_wide_weight(const builder *job, u32 *has_wide) {
    const rd_buffer *flag = &job->queue->scratch[FLAG_SLOT];
    const rd_column single = rd_column_of(RADDLE_F32, 0);
    const rd_kernel *kernel;
    RD_TRY(get_kernel(job, "find_wide_weight", &kernel));
    RD_TRY(rd_launch(job->queue, kernel, rd_groups_for(kernel, job->list.count), RD_VALUE(job->list), RANKS(job),
                     RD_VALUE(single), RD_BUFFER(*flag)));
    return rd_download(job->queue, has_wide, flag, 0, sizeof *has_wide);
}

/* An edge that is listed both ways is no repeat, so this follows the cleaning that counts them. */
static raddle_status add_reverses(builder *job) {
    const rd_kernel *kernel;
    RD_TRY(get_kernel(job, "add_reverses", &kernel));
    RD_TRY(rd_launch(job->queue, kernel, rd_groups_for(kernel, job->list.count), RD_VALUE(job->list), KEYS(job),
                     RANKS(job)));
    job->list.count *= 2;
    return clean(job, &(fates){0});
}

static raddle_status write_rows(const builder *job, raddle_type weight_type) {
    raddle_graph *graph = job->graph;
    rd_csr *csr = &graph->forward;
    rd_placed_rows *placed = &graph->placed;
    RD_TRY(rd_csr_allocate_offsets(job->list.vertices, job->list.count, csr));
    RD_TRY(rd_csr_allocate_arcs(csr, job->list.count, job->list.is_weighted ? (int)raddle_type_bytes(weight_type) : 0));
    RD_TRY(rd_buffer_create(graph->device, csr->vertices + 1, csr->offset_bytes, &placed->offsets));
    RD_TRY(rd_buffer_create(graph->device, csr->arcs, sizeof *csr->neighbours, &placed->neighbours));
    RD_TRY(rd_buffer_create(graph->device, csr->arcs, csr->weight_bytes, &placed->weights));
    const rd_column offsets = rd_column_of(csr->offset_bytes == 8 ? RADDLE_I64 : RADDLE_I32, 0),
                    weights = rd_column_of(weight_type, 0);
    const rd_kernel *kernel;
    RD_TRY(get_kernel(job, "write_rows", &kernel));
    RD_TRY(rd_launch(job->queue, kernel, rd_groups_for(kernel, rd_max(csr->vertices + 1, csr->arcs)),
                     RD_VALUE(job->list), KEYS(job), RANKS(job), RD_VALUE(offsets), RD_BUFFER(placed->offsets),
                     RD_BUFFER(placed->neighbours), RD_VALUE(weights), RD_BUFFER(placed->weights)));
    RD_TRY(rd_download(job->queue, (void *)csr->offsets, &placed->offsets, 0, placed->offsets.bytes));
    RD_TRY(rd_download(job->queue, (void *)csr->neighbours, &placed->neighbours, 0, placed->neighbours.bytes));
    return rd_download(job->queue, (void *)csr->weights, &placed->weights, 0, placed->weights.bytes);
}

static raddle_status build(builder *job) {
    const int64_t most = job->list.count << job->is_undirected, key_bytes = most * (int64_t)sizeof(u64);
    const int64_t rank_bytes = job->list.is_weighted ? key_bytes : 0, row_bytes = RD_DIGITS * (int64_t)sizeof(u32);
    const int64_t scratch[RD_SCRATCH_SLOTS] = {
        key_bytes, key_bytes, rank_bytes, rank_bytes, groups_to_sort(job, most) * row_bytes, row_bytes, sizeof(u32)};
    const double rows = (double)(8 * job->list.vertices + 4 * most + rank_bytes);
    const rd_demand demand = {rows, (double)key_bytes, rows + 2 * (double)(key_bytes + rank_bytes)};
    if (most > UINT32_MAX || !rd_device_can_hold(job->graph->device, demand)) return RADDLE_OK;
    RD_TRY(rd_progress_report(job->progress, 0));
    RD_TRY(rd_queue_take(job->graph->device, &job->queue));
    RD_TRY(rd_queue_reserve(job->queue, scratch, 0));
    u32 has_fault, has_wide = false;
    RD_TRY(make_keys(job, &has_fault));
    if (has_fault) return RADDLE_OK;
    fates listed;
    RD_TRY(clean(job, &listed));
    if (job->list.is_weighted) RD_TRY(find_wide_weight(job, &has_wide));
    if (job->is_undirected) RD_TRY(add_reverses(job));
    RD_TRY(write_rows(job, has_wide ? RADDLE_F64 : RADDLE_F32));
    job->graph->kind = job->is_undirected ? RADDLE_UNDIRECTED : RADDLE_DIRECTED;
    job->graph->info.self_loops = listed.self_loops, job->graph->info.repeats = listed.repeats;
    job->graph->is_checked = true;
    return rd_progress_report(job->progress, 1);
}

static bool is_column_on(const raddle_device *device, const raddle_array *given, raddle_array *out) {
    return rd_array_read_on(device, given, "arcs", out) == RADDLE_OK && out->buffer && out->columns == 1;
}

static bool read_columns(const rd_given_arcs *given, builder *job) {
    const raddle_device *device = job->graph->device;
    if (!is_column_on(device, given->starts, &job->starts) || !is_column_on(device, given->ends, &job->ends))
        return false;
    const int64_t count = job->list.count = job->ends.rows;
    if (given->weights && !(is_column_on(device, given->weights, &job->weights) && job->weights.rows == count))
        return false;
    return count > 0 && (given->has_offsets || job->starts.rows == count);
}

raddle_status rd_build_on_device(raddle_graph *graph, const rd_given_arcs *given, const raddle_graph_options *options,
                                 rd_progress *progress) {
    const i32 vertex_bits = 64 - __builtin_clzll((uint64_t)rd_max(given->rows - 1, 1));
    builder job = {graph, .progress = progress, .has_offsets = given->has_offsets,
                   .is_undirected = options->kind == RADDLE_UNDIRECTED,
                   .list = {0, given->rows, vertex_bits, given->weights && !options->ignores_weights}};
    if (rd_device_can(graph->device, RD_CAN_BORROW) || options->kind == RADDLE_MATRIX || !read_columns(given, &job))
        return RADDLE_OK;
    job.steps_left = 1 + ((int)(rd_divide_up(2 * (int64_t)vertex_bits, RD_DIGIT_BITS) + 1) << job.is_undirected);
    raddle_status status = build(&job);
    status = rd_queue_return(job.queue, status);
    if (status != RADDLE_NO_MEMORY) return status;
    rd_free_rows(graph); /* other programs may hold much of the device's memory */
    return RADDLE_OK;
}
