#include "graph/build.h"

#include "base/memory.h"
#include "base/sizes.h"
#include "device/device.h"

void rd_listing_free(rd_listing *listing) {
    rd_arcs_free(&listing->arcs);
    rd_labels_free(&listing->labels);
}

raddle_status rd_check_vertices(int64_t vertices) {
    if (vertices < 0 || vertices > RD_MOST_VERTICES)
        return rd_fail(RADDLE_INVALID, "a graph has from 0 to %d vertices, not %" PRId64, RD_MOST_VERTICES, vertices);
    if (vertices * 12 > rd_host_memory_bytes()) /* symmetrising holds three sets of offsets */
        return rd_fail(RADDLE_NO_MEMORY, "%" PRId64 " vertices need more memory than this machine has", vertices);
    return RADDLE_OK;
}

/* Each entry becomes an edge between its column and its row. */
static raddle_status separate_rows(rd_listing *listing) {
    rd_arcs *arcs = &listing->arcs;
    if (listing->direction == RD_BOTH_WAYS || listing->direction == RD_BOTH_WAYS_UNLESS)
        RD_TRY(rd_arcs_mirror(arcs, 1));
    for (int64_t i = 0; i < arcs->count; i++) arcs->from[i] += (uint32_t)listing->columns;
    return RADDLE_OK;
}

static raddle_status add_reverses(rd_pool *pool, rd_csr *csr) {
    rd_csr both;
    RD_TRY(rd_csr_symmetrise(pool, csr, &both));
    rd_csr_free(csr);
    *csr = both;
    return RADDLE_OK;
}

raddle_status rd_build_graph(raddle_graph *graph, rd_listing *listing, const raddle_graph_options *options,
                             const rd_progress *progress) {
    const raddle_graph_kind kind = options->kind;
    rd_pool *pool = rd_device_pool(graph->device);
    const rd_direction direction = listing->direction;
    graph->columns = kind == RADDLE_MATRIX ? listing->columns : 0;
    RD_TRY(rd_check_vertices(graph->columns + listing->rows));
    RD_TRY(rd_progress_report(progress, 0));
    if (options->ignores_weights) rd_arcs_drop_weights(&listing->arcs);
    if (kind == RADDLE_MATRIX) RD_TRY(separate_rows(listing));
    rd_dropped dropped;
    RD_TRY(rd_arcs_compress(pool, &listing->arcs, graph->columns + listing->rows, &graph->forward, &dropped));
    graph->info.self_loops = dropped.self_loops;
    graph->info.repeats = dropped.repeats;
    RD_TRY(rd_progress_report(progress, 0.6));

    if (kind == RADDLE_AS_GIVEN && (direction == RD_ONE_WAY || direction == RD_BOTH_WAYS_IF_PAIRED)) {
        const bool is_paired = direction != RD_ONE_WAY && rd_csr_is_symmetric(pool, &graph->forward);
        graph->kind = is_paired ? RADDLE_UNDIRECTED : RADDLE_DIRECTED;
    } else {
        graph->kind = kind == RADDLE_AS_GIVEN ? RADDLE_UNDIRECTED : kind;
        if ((kind != RADDLE_DIRECTED || direction == RD_BOTH_WAYS) && !rd_csr_is_symmetric(pool, &graph->forward))
            RD_TRY(add_reverses(pool, &graph->forward));
    }
    graph->labels = listing->labels;
    listing->labels = (rd_labels){0};
    graph->is_checked = true;
    return rd_progress_report(progress, 1);
}
