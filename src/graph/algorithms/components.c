#include "graph/algorithms/results.h"

enum { PARENTS_SLOT = RD_FIRST_OWN_SLOT, LABELS_SLOT };

/* Arcs for each vertex, from which finding the giant component saves more than it costs. */
enum { DENSE = 6 };

raddle_status rd_find_components(rd_graph_run *run) {
    const rd_view *view;
    const rd_buffer *parents, *labels;
    const rd_kernel *start, *join_sample, *join_rest, *label;
    RD_TRY(rd_run_view(run, RD_EITHER_WAY, &view));
    RD_TRY(rd_run_scratch(run, PARENTS_SLOT, run->vertices, sizeof(u32), &parents));
    RD_TRY(rd_run_scratch(run, LABELS_SLOT, run->vertices, sizeof(u32), &labels));
    RD_TRY(rd_kernel_get(run->device, &rd_components_source, "start", NULL, &start));
    RD_TRY(rd_kernel_get(run->device, &rd_components_source, "join_sample", NULL, &join_sample));
    RD_TRY(rd_kernel_get(run->device, &rd_components_source, "join_rest", NULL, &join_rest));
    RD_TRY(rd_kernel_get(run->device, &rd_components_source, "label", NULL, &label));
    const int64_t groups = rd_groups_for_vertices(run, start);
    const u32 hub = view->csr.arcs > DENSE * view->csr.vertices ? view->hub : RD_NO_VERTEX;
    RD_TRY(rd_launch(run->queue, start, groups, RD_ARCS(view), RD_BUFFER(*parents)));
    if (hub != RD_NO_VERTEX) {
        RD_TRY(rd_launch(run->queue, join_sample, groups, RD_ARCS(view), RD_BUFFER(*parents)));
        RD_TRY(rd_launch(run->queue, label, groups, RD_VALUE(run->vertices), RD_BUFFER(*parents), RD_BUFFER(*labels)));
    }
    RD_TRY(rd_launch(run->queue, join_rest, groups, RD_ARCS(view), RD_BUFFER(*parents), RD_VALUE(hub),
                     RD_BUFFER(*labels)));
    RD_TRY(rd_launch(run->queue, label, groups, RD_VALUE(run->vertices), RD_BUFFER(*parents), RD_BUFFER(*labels)));
    RD_TRY(rd_run_tally(run, labels, run->vertices, RD_OWN_NUMBER, &run->count, NULL));
    return rd_give_values(run, labels, RADDLE_I32);
}
