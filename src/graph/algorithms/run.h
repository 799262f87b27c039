/* One run of an algorithm on a graph that has vertices, and what the algorithms share. */
#ifndef RD_GRAPH_RUN_H
#define RD_GRAPH_RUN_H

#include "base/progress.h"
#include "graph/algorithms/task.h"
#include "graph/algorithms/view.h"

typedef struct {
    raddle_graph *graph;
    const rd_task *task;
    rd_queue *queue;
    raddle_device *device;
    rd_progress progress;
    u32 vertices;
    int64_t count;
    double seconds;
    double since; /* when the clock last started */
    bool is_paused;
} rd_graph_run;

/* The first three scratch slots belong to levels.c, the next to results.c, and the rest to the algorithm. */
enum { RD_LEVELS_SLOT, RD_RESULTS_SLOT = 3, RD_FIRST_OWN_SLOT };

/* The clock stands still while a view is made. */
raddle_status rd_run_view(rd_graph_run *run, rd_direction direction, const rd_view **out);

/* The scratch buffer, with room for `count` things of `size` bytes. */
raddle_status rd_run_scratch(rd_graph_run *run, int slot, int64_t count, int64_t size, const rd_buffer **out);

/* Waits for the queue and stops the clock, unless it stands still already. */
raddle_status rd_run_pause(rd_graph_run *run);
void rd_run_resume(rd_graph_run *run);

/* Groups for a loop over all the vertices, and for other work; at most GROUPS_PER_UNIT, if the kernel declares that. */
int64_t rd_groups_for_vertices(const rd_graph_run *run, const rd_kernel *kernel);
int64_t rd_groups_to_fill(const rd_graph_run *run, const rd_kernel *kernel);

/* Launches a kernel with sweeps.cl's arguments until it leaves nothing unsettled. `extra` may be NULL. */
raddle_status rd_run_sweeps(rd_graph_run *run, const rd_kernel *kernel, const rd_view *view, const rd_buffer *states,
                            const rd_buffer *unfinished, const u32 *extra);

raddle_status rd_require_f64(const rd_graph_run *run, const char *what);

raddle_status rd_color(rd_graph_run *run);
raddle_status rd_find_independent_set(rd_graph_run *run);
raddle_status rd_find_components(rd_graph_run *run);
raddle_status rd_search_breadth_first(rd_graph_run *run);
raddle_status rd_find_shortest_paths(rd_graph_run *run);
raddle_status rd_rank_pages(rd_graph_run *run);
raddle_status rd_find_betweenness(rd_graph_run *run);
raddle_status rd_find_all_pairs(rd_graph_run *run);

extern const rd_source rd_betweenness_source, rd_color_heavy_source, rd_color_light_source, rd_components_source,
    rd_graph_build_source, rd_graph_results_source, rd_independent_set_source, rd_levels_source, rd_paths_source;
extern const rd_source rd_pagerank_sources[RD_TYPE_COUNT], rd_all_pairs_sources[RD_TYPE_COUNT];

/* All of those, and then NULL. */
extern const rd_source *const rd_algorithm_sources[];

#endif
