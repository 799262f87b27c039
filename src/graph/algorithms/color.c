#include "base/memory.h"
#include "base/sizes.h"
#include "graph/algorithms/improve.h"
#include "graph/algorithms/order.h"
#include "graph/algorithms/results.h"

enum { STATES_SLOT = RD_FIRST_OWN_SLOT, UNFINISHED_SLOT, CONTROL_SLOT, ORDER_SLOT };

/* For each compute unit, between reports of progress. */
enum { TICKETS_A_LAUNCH = 1 << 14 };

/* `listed` is a view whose `heavy` has the `count` vertices. */
static raddle_status color_in_order(rd_graph_run *run, const rd_view *listed, u32 count, const rd_buffer *states) {
    const raddle_device_info *device = raddle_device_describe(run->device);
    const rd_buffer *control;
    const rd_kernel *kernel;
    if (count == 0) return RADDLE_OK;
    RD_TRY(rd_run_scratch(run, CONTROL_SLOT, 2, sizeof(u32), &control));
    RD_TRY(rd_kernel_get(run->device, &rd_color_heavy_source, "color_in_order", NULL, &kernel));
    const int64_t groups = device->is_gpu ? rd_groups_to_fill(run, kernel) : device->compute_units;
    for (u32 next = 0; next < count;) {
        const u32 end = (u32)rd_min(count, next + (int64_t)TICKETS_A_LAUNCH * device->compute_units);
        RD_TRY(rd_upload(run->queue, control, 0, (const u32[]){next, end}, 2 * sizeof(u32)));
        RD_TRY(rd_launch(run->queue, kernel, rd_min(groups, end - next), RD_ARCS(listed), RD_VALUE(end),
                         RD_VALUE(run->task->is.distance), RD_BUFFER(*states), RD_BUFFER(*control)));
        RD_TRY(rd_download(run->queue, &next, control, sizeof next, sizeof next));
        RD_TRY(rd_progress_report(&run->progress, (double)next / count));
    }
    return RADDLE_OK;
}

static raddle_status color_at_distance_2(rd_graph_run *run, const rd_view *view, const rd_buffer *states) {
    const int64_t count = run->task->rows;
    const rd_buffer *listed;
    uint32_t *order;
    RD_TRY(rd_run_scratch(run, ORDER_SLOT, count, sizeof *order, &listed));
    RD_TRY(rd_order_by_degree(&view->csr, count, 0, &order));
    const raddle_status status = rd_upload(run->queue, listed, 0, order, count * (int64_t)sizeof *order);
    free(order);
    RD_TRY(status);
    rd_view all = *view;
    all.heavy = *listed;
    return color_in_order(run, &all, (u32)count, states);
}

static raddle_status color_on_device(rd_graph_run *run, const rd_view *view, const rd_buffer *states) {
    const raddle_coloring_method method = run->task->is.method;
    const u32 colored = (u32)run->task->rows, colors_a_round = method == RADDLE_COLOR_MAX_MIN ? 2 : 1;
    const rd_buffer *unfinished;
    const rd_kernel *start, *sweep;
    RD_TRY(rd_run_scratch(run, UNFINISHED_SLOT, 1, sizeof(u32), &unfinished));
    RD_TRY(rd_kernel_get(run->device, &rd_color_light_source, "start", NULL, &start));
    RD_TRY(rd_kernel_get(run->device, &rd_color_light_source, method ? "take_extremes" : "sweep", NULL, &sweep));
    RD_TRY(rd_launch(run->queue, start, rd_groups_for_vertices(run, start), RD_VALUE(view->shape),
                     RD_BUFFER(view->offsets), RD_VALUE(colored), RD_BUFFER(*states), RD_BUFFER(*unfinished)));
    if (method) return rd_run_sweeps(run, sweep, view, states, unfinished, &colors_a_round);
    if (run->task->is.distance == 2) return color_at_distance_2(run, view, states);
    const rd_progress whole = run->progress;
    const double heavy_share = view->shape.heavy ? 0.8 : 0;
    run->progress = rd_progress_part(&whole, 0, heavy_share);
    RD_TRY(color_in_order(run, view, view->shape.heavy, states));
    run->progress = rd_progress_part(&whole, heavy_share, 1);
    return rd_run_sweeps(run, sweep, view, states, unfinished, NULL);
}

/* The host does this, and the colours then go back to where they were. */
static raddle_status improve(rd_graph_run *run, const rd_view *view, const rd_buffer *states,
                             const rd_progress *progress) {
    const int64_t rows = run->task->rows, bytes = rows * (int64_t)sizeof(int32_t);
    rd_coloring found = {&view->csr, rows, (int)run->task->is.distance, rd_allocate_aligned(bytes), run->count};
    raddle_status status = found.colors ? rd_download(run->queue, found.colors, states, 0, bytes) : RADDLE_NO_MEMORY;
    rd_run_resume(run);
    if (status == RADDLE_OK) status = rd_improve_coloring(&found, progress);
    if (status == RADDLE_OK) status = rd_run_pause(run);
    if (status == RADDLE_OK) status = rd_upload(run->queue, states, 0, found.colors, bytes);
    free(found.colors);
    run->count = found.count;
    return status;
}

raddle_status rd_color(rd_graph_run *run) {
    const rd_view *view;
    const rd_buffer *states;
    const rd_progress improving = rd_progress_part(&run->progress, 0.05, 1);
    if (run->task->is.improves) run->progress = rd_progress_part(&run->progress, 0, 0.05);
    RD_TRY(rd_run_view(run, RD_EITHER_WAY, &view));
    RD_TRY(rd_run_scratch(run, STATES_SLOT, run->vertices, sizeof(u32), &states));
    RD_TRY(color_on_device(run, view, states));
    double highest;
    RD_TRY(rd_run_tally(run, states, run->task->rows, RD_NONZERO, &run->count, &highest));
    run->count = (int64_t)highest + 1;
    if (run->task->is.improves) RD_TRY(improve(run, view, states, &improving));
    return rd_give_values(run, states, RADDLE_I32);
}
