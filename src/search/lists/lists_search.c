/* Queues the kernels that search lists, and sizes their scratch memory. */
#include <stdio.h>

#include "search/lists/lists.h"

#define MINIMA_BYTES (48 * RD_MIB)
#define TABLES_BYTES (48 * RD_MIB)

enum { ROUNDED_SLOT, TERMS_SLOT, PROBES_SLOT, TALLIES_SLOT, STARTS_SLOT, GROUPED_SLOT, MINIMA_SLOT, SLOTS };
_Static_assert((int)SLOTS == RD_LIST_SCAN_SLOTS, "slots");

static rd_buffer or_none(const rd_buffer *buffer) { return buffer ? *buffer : (rd_buffer){0}; }

static rd_list_task task_of(const rd_ranking *ranking) {
    return (rd_list_task){.queries = (u32)ranking->count,
                          .k = (u32)ranking->k,
                          .cutoff_key = ranking->cutoff_key,
                          .gives_rows = !ranking->row_ids,
                          .is_cosine = ranking->is_cosine,
                          .resumes = ranking->resumes,
                          .pauses = ranking->pauses};
}

raddle_status rd_lists_rank(const rd_lists *lists, rd_queue *queue, const rd_ranking *ranking,
                            const rd_buffer *candidates, int64_t count, int64_t pitch) {
    const rd_buffer row_ids = or_none(ranking->row_ids);
    rd_list_task task = task_of(ranking);
    task.candidates = (u32)count, task.pitch = (u32)pitch;
    const rd_kernel *rank;
    RD_TRY(rd_kernel_get(lists->device, &rd_rank_rows_source, "rank_rows", NULL, &rank));
    return rd_launch(queue, rank, ranking->count, RD_ROWS_VIEW(lists), RD_VALUE(task), RD_BUFFER(*ranking->queries),
                     RD_BUFFER(row_ids), RD_BUFFER(*ranking->distances), RD_BUFFER(*ranking->ids),
                     RD_BUFFER(*ranking->measured), RD_BUFFER(*candidates));
}

/* The best k blocks are read twice, so they must be a small part of all; a piece has the cutoffs of those before it.
 * Queries with tables gain only where they can share the work of taking codes apart. */
static bool may_use_minima(const rd_lists *lists, int64_t k, int64_t probes) {
    const rd_arena *arena = &lists->arena;
    const bool shares_codes =
        lists->spec.kind != RD_PRODUCT || (lists->shape.field_bits == 4 && rd_device_can(lists->device, RD_ISA_AVX2));
    return probes && shares_codes &&
           (lists->is_piece || rd_arena_most_blocks(arena, arena->list_count) * probes / arena->list_count >= 3 * k);
}

static raddle_status get_scan(const rd_lists *lists, const rd_kernel **out) {
    const rd_build build = {.size_class = lists->spec.kind == RD_PRODUCT ? "product" : "scalar"};
    return rd_kernel_get(lists->device, &rd_scan_lists_source, "scan_lists", &build, out);
}

raddle_status rd_lists_batch(const rd_lists *lists, int64_t k, int64_t probes, int64_t *out) {
    const rd_kernel *scan;
    RD_TRY(get_scan(lists, &scan));
    const int64_t blocks = may_use_minima(lists, k, probes) ? rd_arena_most_blocks(&lists->arena, probes) : 0;
    const int64_t bytes = blocks * (int64_t)sizeof(float) + (blocks ? rd_rounded_bytes(lists->shape) : 0) +
                          probes * (int64_t)(sizeof(rd_probe) + sizeof(u32));
    *out = rd_clamp(MINIMA_BYTES / rd_max(bytes, 1), 1, rd_kernel_parameter(scan, "BATCH", 1));
    return RADDLE_OK;
}

static int64_t groups_of(const rd_lists *lists, const rd_kernel *kernel) {
    return raddle_device_describe(lists->device)->compute_units * rd_kernel_parameter(kernel, "GROUPS_PER_UNIT", 1);
}

static raddle_status get_minima(const rd_lists *lists, const rd_kernel **out) {
    if (!rd_device_can(lists->device, RD_CAN_MMA))
        return rd_kernel_get(lists->device, &rd_minima_source, "find_minima", NULL, out);
    char bits[32];
    (void)snprintf(bits, sizeof bits, "#define BITS %d", lists->shape.bits);
    return rd_kernel_get(lists->device, &rd_minima_mma_source, "find_minima", &(rd_build){.constants = bits}, out);
}

static raddle_status find_minima(const rd_lists *lists, rd_queue *queue, const rd_list_task *task) {
    const rd_buffer *scratch = queue->scratch;
    const u32 list_count = (u32)lists->arena.list_count, probes = task->queries * task->probes;
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(lists->device, &rd_probes_source, "start_lists", NULL, &kernel));
    RD_TRY(rd_launch(queue, kernel, 1, RD_VALUE(list_count), RD_BUFFER(lists->arena.extents),
                     RD_BUFFER(scratch[TALLIES_SLOT]), RD_BUFFER(scratch[STARTS_SLOT])));
    RD_TRY(rd_kernel_get(lists->device, &rd_probes_source, "group_probes", NULL, &kernel));
    const bool is_gpu = raddle_device_describe(lists->device)->is_gpu;
    RD_TRY(rd_launch(queue, kernel, is_gpu ? rd_groups_for(kernel, probes) : 1, RD_VALUE(probes),
                     RD_BUFFER(scratch[PROBES_SLOT]), RD_BUFFER(scratch[TALLIES_SLOT]),
                     RD_BUFFER(scratch[GROUPED_SLOT])));
    RD_TRY(get_minima(lists, &kernel));
    const int64_t most_tiles = (int64_t)task->queries * (task->pitch / RD_TILE_BLOCKS + task->probes);
    return rd_launch(queue, kernel, rd_min(groups_of(lists, kernel), most_tiles), RD_VALUE(lists->shape),
                     RD_VALUE(*task), RD_BUFFER(lists->arena.blocks), RD_BUFFER(lists->arena.extents),
                     RD_BUFFER(scratch[STARTS_SLOT]), RD_BUFFER(scratch[GROUPED_SLOT]), RD_BUFFER(scratch[PROBES_SLOT]),
                     RD_BUFFER(scratch[TERMS_SLOT]), RD_BUFFER(scratch[ROUNDED_SLOT]), RD_BUFFER(scratch[MINIMA_SLOT]));
}

static raddle_status plan_probes(const rd_lists *lists, rd_queue *queue, const rd_list_task *task,
                                 const rd_ranking *ranking, const rd_probing *probing) {
    const rd_buffer *scratch = queue->scratch, nearest = or_none(probing->nearest);
    const rd_buffer distances = or_none(probing->distances);
    const rd_kernel *plan;
    RD_TRY(rd_kernel_get(lists->device, &rd_probes_source, "plan_probes", NULL, &plan));
    if (task->has_minima)
        RD_TRY(rd_fill(queue, &scratch[TALLIES_SLOT], 0, 0, lists->arena.list_count * (int64_t)sizeof(u32)));
    return rd_launch(queue, plan, rd_groups_for(plan, task->queries), RD_VALUE(lists->shape), RD_VALUE(*task),
                     RD_BUFFER(lists->tables), RD_BUFFER(lists->arena.extents), RD_BUFFER(*ranking->queries),
                     RD_BUFFER(nearest), RD_BUFFER(distances), RD_BUFFER(scratch[ROUNDED_SLOT]),
                     RD_BUFFER(scratch[TERMS_SLOT]), RD_BUFFER(scratch[PROBES_SLOT]), RD_BUFFER(scratch[TALLIES_SLOT]));
}

static raddle_status take_scratch(const rd_lists *lists, rd_queue *queue, const rd_list_task *task, int64_t groups) {
    const int64_t queries = task->queries, probes = queries * task->probes, list_count = lists->arena.list_count;
    const int64_t bytes[SLOTS] = {[ROUNDED_SLOT] =
                                      (lists->spec.kind == RD_PRODUCT && !task->has_minima ? groups : queries) *
                                      rd_rounded_bytes(lists->shape),
                                  [TERMS_SLOT] = queries * (int64_t)sizeof(rd_probe_terms),
                                  [PROBES_SLOT] = probes * (int64_t)sizeof(rd_probe),
                                  [TALLIES_SLOT] = list_count * (int64_t)sizeof(u32),
                                  [STARTS_SLOT] = (list_count + 1) * (int64_t)sizeof(rd_list_start),
                                  [GROUPED_SLOT] = probes * (int64_t)sizeof(u32),
                                  [MINIMA_SLOT] = queries * task->pitch * (int64_t)sizeof(float)};
    for (int slot = 0; slot < (task->has_minima ? SLOTS : TALLIES_SLOT); slot++)
        RD_TRY(rd_queue_reserve_slot(queue, slot, bytes[slot]));
    return RADDLE_OK;
}

static raddle_status scan_batch(const rd_lists *lists, rd_queue *queue, const rd_ranking *ranking,
                                const rd_probing *probing, int64_t first_query) {
    const rd_buffer *scratch = queue->scratch, row_ids = or_none(ranking->row_ids), allowed = or_none(probing->allowed);
    const raddle_device_info *device = raddle_device_describe(lists->device);
    /* On a CPU, minima pay when queries share lists, or when the queries are too few to keep the cores busy. */
    const bool shares = ranking->count * probing->probes >= 2 * lists->arena.list_count;
    const bool is_long =
        ranking->count < device->compute_units &&
        lists->shape.rows / lists->arena.list_count * probing->probes * lists->shape.depth > 4 * RD_MIB;
    rd_list_task task = task_of(ranking);
    task.first_query = (u32)first_query, task.probes = (u32)probing->probes;
    task.has_filter = probing->allowed != NULL;
    task.has_minima = may_use_minima(lists, ranking->k, probing->probes) && (device->is_gpu || shares || is_long);
    task.pitch = task.has_minima ? (u32)rd_arena_most_blocks(&lists->arena, probing->probes) : 0;
    task.largest_code =
        rd_device_can(lists->device, RD_ISA_AVX2) && !rd_device_can(lists->device, RD_ISA_AVX512_VNNI) ? 63 : 127;

    const rd_kernel *scan;
    RD_TRY(get_scan(lists, &scan));
    int64_t groups = rd_min(groups_of(lists, scan), ranking->count);
    if (lists->spec.kind == RD_PRODUCT) groups = rd_clamp(TABLES_BYTES / rd_table_bytes(lists->shape), 1, groups);
    RD_TRY(take_scratch(lists, queue, &task, groups));
    RD_TRY(plan_probes(lists, queue, &task, ranking, probing));
    if (task.has_minima) RD_TRY(find_minima(lists, queue, &task));
    return rd_launch(queue, scan, groups, RD_ROWS_VIEW(lists), RD_VALUE(task), RD_BUFFER(*ranking->queries),
                     RD_BUFFER(row_ids), RD_BUFFER(*ranking->distances), RD_BUFFER(*ranking->ids),
                     RD_BUFFER(*ranking->measured), RD_BUFFER(scratch[PROBES_SLOT]), RD_BUFFER(scratch[TERMS_SLOT]),
                     RD_BUFFER(scratch[ROUNDED_SLOT]), RD_BUFFER(scratch[MINIMA_SLOT]), RD_BUFFER(allowed));
}

raddle_status rd_lists_scan(const rd_lists *lists, rd_queue *queue, const rd_ranking *ranking,
                            const rd_probing *probing) {
    return scan_batch(lists, queue, ranking, probing, 0);
}

raddle_status rd_lists_scan_within(const rd_lists *lists, rd_queue *queue, const rd_ranking *ranking,
                                   const rd_probing *probing, int64_t budget) {
    int64_t most;
    RD_TRY(rd_lists_batch(lists, ranking->k, probing->probes, &most));
    most = rd_max(most * rd_min(budget, MINIMA_BYTES) / MINIMA_BYTES, 1);
    const int64_t batch = rd_divide_up(ranking->count, rd_divide_up(ranking->count, most));
    for (int64_t first = 0; first < ranking->count; first += batch) {
        rd_ranking some = *ranking;
        some.count = rd_min(batch, ranking->count - first);
        RD_TRY(scan_batch(lists, queue, &some, probing, first));
    }
    return RADDLE_OK;
}
