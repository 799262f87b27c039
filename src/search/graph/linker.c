#include "search/graph/linker.h"

#include "base/memory.h"
#include "search/graph/tree.h"

enum {
    CANDIDATES_A_BATCH = 1 << 20,
    SECOND_PASS_SHARE = 4 /* an addition gets one if it is more than this part of the graph */
};

#define MARGIN 1.1F

static rd_pruning picking(const rd_linker *linker, rd_effort effort) {
    return (rd_pruning){.most = linker->width, .margin = effort == RD_ROUGH ? 1 : MARGIN};
}

static rd_pruning making_room(const rd_graph *graph) {
    return (rd_pruning){.most = (i32)rd_min(graph->degree, RD_MOST_KEPT), .margin = MARGIN};
}

static rd_walk_plan plan_for(const rd_graph *graph, rd_effort effort) {
    const u32 breadth = (u32)rd_clamp(graph->degree * INT64_C(3) / 2, 48, RD_MOST_KEPT);
    const u32 width = effort == RD_ROUGH ? breadth / 2 : breadth;
    return (rd_walk_plan){.width = width, .ties = width / 4, .candidates = width};
}

static raddle_status get_kernels(rd_linker *linker) {
    const struct {
        const char *name;
        const rd_kernel **kernel;
    } wanted[] = {{"pick", &linker->pick},
                  {"accept_picks", &linker->accept_picks},
                  {"count_offers", &linker->count_offers},
                  {"place_offers", &linker->place_offers},
                  {"write_offers", &linker->write_offers},
                  {"accept_offers", &linker->accept_offers}};
    for (int i = 0; i < RD_COUNT(wanted); i++)
        RD_TRY(rd_kernel_get(linker->graph->device, &rd_graph_link_source, wanted[i].name, NULL, wanted[i].kernel));
    return RADDLE_OK;
}

raddle_status rd_linker_open(rd_linker *linker, rd_graph *graph, rd_queue *queue, int64_t most_rows,
                             const rd_buffer *allowed, bool is_brief) {
    const int64_t candidates = plan_for(graph, RD_THOROUGH).candidates;
    *linker = (rd_linker){.graph = graph,
                          .queue = queue,
                          .is_brief = is_brief,
                          .width = (int32_t)rd_min(graph->degree - graph->degree / 4, RD_MOST_KEPT / 2),
                          .batch = rd_clamp(most_rows, 1, CANDIDATES_A_BATCH / candidates)};
    linker->rows = rd_allocate(most_rows, sizeof(u32));
    if (!linker->rows) return RADDLE_NO_MEMORY;
    RD_TRY(get_kernels(linker));
    for (rd_effort effort = 0; effort < RD_EFFORTS; effort++)
        RD_TRY(rd_walker_open(&linker->walkers[effort], graph, queue, plan_for(graph, effort), allowed, linker->batch));
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_CANDIDATES, linker->batch * candidates * (int64_t)sizeof(i64)));
    RD_TRY(rd_queue_reserve_slot(queue, RD_GRAPH_SLOT_COUNTER, sizeof(u32)));
    for (int slot = RD_GRAPH_SLOT_TURNS; slot <= RD_GRAPH_SLOT_OFFERS; slot++)
        RD_TRY(rd_queue_reserve_slot(queue, slot, linker->batch * linker->width * (int64_t)sizeof(u32)));
    RD_TRY(rd_buffer_create(graph->device, most_rows, sizeof(u32), &linker->list));
    RD_TRY(rd_buffer_create(graph->device, most_rows * linker->width, sizeof(u32), &linker->picks));
    RD_TRY(rd_buffer_create(graph->device, graph->count, sizeof(u32), &linker->tallies));
    return rd_fill(queue, &linker->tallies, 0, 0, linker->tallies.bytes);
}

void rd_linker_will_write(rd_linker *linker) {
    if (linker->is_brief && !linker->is_overwriting) rd_begin_overwrite(linker->queue);
    linker->is_overwriting = linker->is_brief;
}

raddle_status rd_linker_close(rd_linker *linker, raddle_status status) {
    status = linker->is_overwriting ? rd_end_overwrite(linker->queue, status) : rd_queue_settle(linker->queue, status);
    rd_buffer_free(linker->graph->device, &linker->list);
    rd_buffer_free(linker->graph->device, &linker->picks);
    rd_buffer_free(linker->graph->device, &linker->tallies);
    free(linker->rows);
    return status;
}

#define FOR_BATCHES(probes, linker)                                                                                    \
    for (rd_probes probes = {0, 0, true};                                                                              \
         ((probes).count = (u32)rd_min((linker)->batch, (linker)->count - (probes).first));                            \
         (probes).first += (probes).count)

raddle_status rd_linker_pick(rd_linker *linker, int64_t count, rd_effort effort, const rd_progress *progress) {
    const rd_graph *graph = linker->graph;
    const rd_graph_shape shape = rd_graph_shape_of(graph);
    const rd_walker *walker = &linker->walkers[effort];
    const rd_pruning rule = picking(linker, effort);
    rd_queue *queue = linker->queue;
    const rd_buffer *candidates = &queue->scratch[RD_GRAPH_SLOT_CANDIDATES];
    linker->count = count;
    RD_TRY(linker->is_brief || count < RD_FEWEST_SORTED
               ? rd_upload(queue, &linker->list, 0, linker->rows, count * (int64_t)sizeof(u32))
               : rd_tree_sort(graph, queue, linker->rows, count, &linker->list));
    FOR_BATCHES(probes, linker) {
        if (progress->callback && !linker->is_brief) {
            RD_TRY(rd_queue_finish(queue));
            RD_TRY(rd_progress_report(progress, (double)probes.first / (double)count));
        }
        RD_TRY(rd_walker_run(walker, graph, queue, probes, &linker->list, candidates, 0));
        RD_TRY(rd_launch(queue, linker->pick, probes.count, RD_VALUE(shape), RD_VALUE(probes), RD_VALUE(walker->plan),
                         RD_VALUE(rule), RD_BUFFER(linker->list), RD_BUFFER(graph->arrays[RD_GRAPH_RECORDS]),
                         RD_BUFFER(graph->arrays[RD_GRAPH_LINKS]), RD_BUFFER(walker->allowed), RD_BUFFER(*candidates),
                         RD_BUFFER(linker->picks)));
    }
    return RADDLE_OK;
}

static raddle_status offer_back(const rd_linker *linker, rd_probes probes) {
    const rd_graph *graph = linker->graph;
    const rd_graph_shape shape = rd_graph_shape_of(graph);
    const rd_pruning rule = making_room(graph);
    rd_queue *queue = linker->queue;
    const rd_buffer *turns = &queue->scratch[RD_GRAPH_SLOT_TURNS], *lengths = &queue->scratch[RD_GRAPH_SLOT_LENGTHS],
                    *offers = &queue->scratch[RD_GRAPH_SLOT_OFFERS], *placed = &queue->scratch[RD_GRAPH_SLOT_COUNTER];
    const int64_t first = (int64_t)probes.first * linker->width, count = (int64_t)probes.count * linker->width;
    const int64_t groups = rd_groups_for(linker->count_offers, count);
    RD_TRY(rd_fill(queue, placed, 0, 0, sizeof(u32)));
    RD_TRY(rd_launch(queue, linker->count_offers, groups, RD_VALUE(first), RD_VALUE(count), RD_BUFFER(linker->picks),
                     RD_BUFFER(linker->tallies), RD_BUFFER(*turns)));
    RD_TRY(rd_launch(queue, linker->place_offers, groups, RD_VALUE(first), RD_VALUE(count), RD_BUFFER(linker->picks),
                     RD_BUFFER(*turns), RD_BUFFER(*placed), RD_BUFFER(linker->tallies), RD_BUFFER(*lengths)));
    RD_TRY(rd_launch(queue, linker->write_offers, groups, RD_VALUE(first), RD_VALUE(count), RD_VALUE(linker->width),
                     RD_BUFFER(linker->list), RD_BUFFER(linker->picks), RD_BUFFER(*turns), RD_BUFFER(linker->tallies),
                     RD_BUFFER(*offers)));
    return rd_launch(queue, linker->accept_offers, probes.count, RD_VALUE(shape), RD_VALUE(rule), RD_VALUE(first),
                     RD_VALUE(linker->width), RD_BUFFER(graph->arrays[RD_GRAPH_RECORDS]), RD_BUFFER(linker->picks),
                     RD_BUFFER(*lengths), RD_BUFFER(*offers), RD_BUFFER(linker->tallies),
                     RD_BUFFER(graph->arrays[RD_GRAPH_LINKS]));
}

raddle_status rd_linker_connect(rd_linker *linker, bool replaces) {
    const rd_graph *graph = linker->graph;
    const rd_graph_shape shape = rd_graph_shape_of(graph);
    const rd_pruning rule = making_room(graph);
    const i32 replacing = replaces;
    rd_linker_will_write(linker);
    FOR_BATCHES(probes, linker)
    RD_TRY(rd_launch(linker->queue, linker->accept_picks, probes.count, RD_VALUE(shape), RD_VALUE(probes),
                     RD_VALUE(rule), RD_VALUE(linker->width), RD_VALUE(replacing), RD_BUFFER(linker->list),
                     RD_BUFFER(graph->arrays[RD_GRAPH_RECORDS]), RD_BUFFER(linker->picks),
                     RD_BUFFER(graph->arrays[RD_GRAPH_LINKS])));
    FOR_BATCHES(probes, linker) RD_TRY(offer_back(linker, probes));
    return RADDLE_OK;
}

static raddle_status link_turns(rd_linker *linker, const rd_shuffle *rows, int64_t first, int64_t count,
                                rd_effort effort, rd_progress progress) {
    for (int64_t i = 0; i < count; i++) linker->rows[i] = rd_shuffled(rows, first + i);
    RD_TRY(rd_linker_pick(linker, count, effort, &progress));
    return rd_linker_connect(linker, true);
}

/* Rows of one round cannot find each other, so each round is small beside those before it. A large addition is linked
 * roughly in that way, and then all at once from the neighbours that walks of the rough graph find. */
raddle_status rd_linker_add(rd_linker *linker, int64_t settled, const rd_shuffle *rows, const rd_progress *progress) {
    rd_graph *graph = linker->graph;
    const bool is_bulk = rows->count * SECOND_PASS_SHARE > settled + rows->count;
    const rd_progress rounds = rd_progress_part(progress, 0, is_bulk ? 0.3 : 1);
    for (int64_t done = 0, count; done < rows->count; done += count) {
        count = rd_clamp(done / 2, 1, rows->count - done);
        const rd_progress part =
            rd_progress_part(&rounds, (double)done / (double)rows->count, (double)(done + count) / (double)rows->count);
        RD_TRY(link_turns(linker, rows, done, count, is_bulk ? RD_ROUGH : RD_THOROUGH, part));
        graph->changes += count;
        if (!linker->is_brief && rd_tree_is_stale(graph, settled + done + count))
            RD_TRY(rd_tree_grow(graph, linker->queue, settled, rows, done + count));
    }
    return is_bulk ? link_turns(linker, rows, 0, rows->count, RD_THOROUGH, rd_progress_part(progress, 0.3, 1))
                   : RADDLE_OK;
}
