#include "graph/algorithms/results.h"

enum { STATES_SLOT = RD_FIRST_OWN_SLOT, UNFINISHED_SLOT };

raddle_status rd_find_independent_set(rd_graph_run *run) {
    const rd_view *view;
    const rd_buffer *states, *unfinished;
    const rd_kernel *start, *sweep;
    RD_TRY(rd_run_view(run, RD_EITHER_WAY, &view));
    RD_TRY(rd_run_scratch(run, STATES_SLOT, run->vertices, sizeof(u32), &states));
    RD_TRY(rd_run_scratch(run, UNFINISHED_SLOT, 1, sizeof(u32), &unfinished));
    RD_TRY(rd_kernel_get(run->device, &rd_independent_set_source, "start", NULL, &start));
    RD_TRY(rd_kernel_get(run->device, &rd_independent_set_source, "sweep", NULL, &sweep));
    RD_TRY(rd_launch(run->queue, start, rd_groups_for_vertices(run, start), RD_VALUE(view->shape),
                     RD_BUFFER(view->offsets), RD_BUFFER(*states), RD_BUFFER(*unfinished)));
    RD_TRY(rd_run_sweeps(run, sweep, view, states, unfinished, NULL));
    RD_TRY(rd_run_tally(run, states, run->vertices, RD_NONZERO, &run->count, NULL));
    return rd_give_values(run, states, RADDLE_I32);
}
