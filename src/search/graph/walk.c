#include "search/graph/walk.h"

#include "search/graph/codes.h"
#include "search/graph/tree.h"

#define BEAM_BYTES (64 * RD_MIB)
#define QUERY_BYTES (32 * RD_MIB)

enum {
    BUCKETS_FOR_EACH_ENTRY = 8, /* in an interleaved walk's table */
    FEWEST_BUCKETS = 256,
    MOST_BUCKETS = 1 << 18,
    MEASURED_FOR_EACH_ENTRY = 8, /* rows, at least; a scan is quicker than a walk that would measure them all */
    SPARE_CANDIDATES = 2,
    DEEPEST_SHALLOW = 512
};

typedef struct {
    uint32_t needs;
    int64_t widest;
    const rd_source *source;
} walk_variant;

/* Fastest first. */
static const walk_variant variants[] = {{RD_ISA_AVX2, INT64_MAX, &rd_graph_walk_interleaved_source},
                                        {RD_ISA_NEON, INT64_MAX, &rd_graph_walk_interleaved_source},
                                        {0, RD_NARROW_BEAM, &rd_graph_walk_narrow_source},
                                        {0, INT64_MAX, &rd_graph_walk_wide_source}};

static int64_t bytes_for_a_group(const walk_variant *variant, rd_walk_plan plan) {
    const int64_t beam = plan.width * (int64_t)sizeof(u64);
    if (variant->source == &rd_graph_walk_interleaved_source)
        return RD_INTERLEAVED * RD_INTERLEAVED_WORDS(plan) * (int64_t)sizeof(u64);
    return variant->source == &rd_graph_walk_wide_source ? 2 * beam : 1;
}

raddle_status rd_walker_open(rd_walker *walker, const rd_graph *graph, rd_queue *queue, rd_walk_plan plan,
                             const rd_buffer *allowed, int64_t batch) {
    const walk_variant *variant = variants;
    while (!rd_device_can(graph->device, variant->needs) || plan.width > variant->widest) variant++;
    plan.has_filter = allowed != NULL;
    const int64_t buckets = rd_clamp(plan.width * (int64_t)BUCKETS_FOR_EACH_ENTRY, FEWEST_BUCKETS, MOST_BUCKETS);
    while (1 << plan.seen_log2 < rd_max(buckets, (graph->count >> RD_SEEN_TAG_BITS) + 1)) plan.seen_log2++;
    *walker = (rd_walker){.plan = plan, .allowed = allowed ? *allowed : (rd_buffer){0}};
    const rd_build build = {.size_class = graph->dim > DEEPEST_SHALLOW ? "deep" : "shallow"};
    RD_TRY(rd_kernel_get(graph->device, variant->source, "walk", &build, &walker->kernel));
    const int64_t bytes = bytes_for_a_group(variant, plan);
    walker->draws_tickets = variant->source == &rd_graph_walk_interleaved_source;
    const int64_t wanted = walker->draws_tickets ? raddle_device_describe(graph->device)->compute_units : batch;
    walker->most_groups = rd_clamp(BEAM_BYTES / bytes, 1, rd_min(wanted, batch));
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_STARTS, batch * (int64_t)sizeof(u32[RD_STARTS])));
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_NODES, batch * (int64_t)sizeof(u32)));
    return rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_BEAMS, RD_TICKET_BYTES + walker->most_groups * bytes);
}

raddle_status rd_walker_run(const rd_walker *walker, const rd_graph *graph, rd_queue *queue, rd_probes probes,
                            const rd_buffer *list, const rd_buffer *candidates, int64_t first) {
    const rd_graph_shape shape = rd_graph_shape_of(graph);
    const rd_buffer *records = &graph->arrays[RD_GRAPH_RECORDS], *scratch = queue->scratch;
    rd_walk_plan plan = walker->plan;
    plan.first_written = (u32)first;
    if (!plan.only_scans) RD_TRY(rd_tree_route(graph, queue, probes, list));
    plan.is_ordered = walker->draws_tickets && !probes.are_rows && !plan.only_scans && probes.count >= RD_FEWEST_SORTED;
    if (plan.is_ordered) {
        RD_TRY(rd_tree_order(graph, queue, probes.count));
        list = &scratch[RD_GRAPH_SLOT_ORDER];
    }
    if (walker->draws_tickets) RD_TRY(rd_fill(queue, &scratch[RD_GRAPH_SLOT_BEAMS], 0, 0, sizeof(u32)));
    return rd_launch(
        queue, walker->kernel, rd_min(walker->most_groups, probes.count), RD_VALUE(shape), RD_VALUE(probes),
        RD_VALUE(plan), RD_BUFFER(*(probes.are_rows ? records : &scratch[RD_GRAPH_SLOT_VECTORS])), RD_BUFFER(*list),
        RD_BUFFER(*records), RD_BUFFER(graph->arrays[RD_GRAPH_LINKS]), RD_BUFFER(scratch[RD_GRAPH_SLOT_STARTS]),
        RD_BUFFER(walker->allowed), RD_BUFFER(scratch[RD_GRAPH_SLOT_BEAMS]), RD_BUFFER(*candidates));
}

/* Rounding can put a true neighbour just outside the first k. The allowance for that grows with the breadth, so that
 * enough breadth gives the exact answer on any data. */
int64_t rd_graph_candidates(const rd_graph *graph, const rd_walk *walk) {
    const int64_t k = rd_min(walk->k, graph->count), breadth = rd_min(walk->breadth, graph->count);
    if (breadth == graph->count) return rd_max(breadth, 1);
    return rd_min(k + SPARE_CANDIDATES + rd_max(k, breadth) / 8, graph->count);
}

/* With a filter, the beam is widened until it holds about as many allowed rows as it would hold without. */
static rd_walk_plan plan_for(const rd_graph *graph, const rd_walk *walk) {
    const int64_t candidates = rd_graph_candidates(graph, walk), k = rd_min(walk->k, graph->count);
    const int64_t allowed = walk->allowed ? rd_max(walk->allowed_count, 1) : graph->count;
    const double widening = (double)graph->count / (double)rd_min(allowed, graph->count);
    const double width = (double)rd_max(walk->breadth, candidates) * widening;
    const bool only_scans = width * MEASURED_FOR_EACH_ENTRY >= (double)allowed;
    return (rd_walk_plan){.width = only_scans ? (u32)candidates : (u32)width,
                          .ties = only_scans ? 0 : (u32)((double)k * widening),
                          .candidates = (u32)candidates,
                          .least = (u32)rd_min(k, allowed),
                          .only_scans = only_scans};
}

raddle_status rd_graph_walk(const rd_graph *graph, rd_queue *queue, const rd_walk *walk, const rd_buffer *candidates) {
    if (walk->count == 0) return RADDLE_OK;
    const int64_t query_bytes = rd_graph_shape_of(graph).record_bytes + (int64_t)sizeof(u32[RD_STARTS + 1]);
    const int64_t batch = rd_min(QUERY_BYTES / query_bytes, walk->count);
    rd_walker walker;
    RD_TRY(rd_walker_open(&walker, graph, queue, plan_for(graph, walk), walk->allowed, batch));
    for (int64_t first = 0; first < walk->count; first += batch) {
        const rd_probes probes = {.count = (u32)rd_min(batch, walk->count - first)};
        RD_TRY(rd_graph_encode_queries(graph, queue, walk->queries, first, probes.count));
        RD_TRY(rd_walker_run(&walker, graph, queue, probes, &(rd_buffer){0}, candidates, first));
    }
    return RADDLE_OK;
}
