/* The algorithms on a graph. Whole-number results are the same on every device and thread count.
 * Any array here may be in a buffer. Results then stay on the device; the other arrays are read by the host. */
#ifndef RADDLE_GRAPH_TASK_H
#define RADDLE_GRAPH_TASK_H

#include <raddle/graph.h>

/* With each, a vertex's value and the summary's count. The first three ignore direction. */
typedef enum {
    RADDLE_COLORING = 1,        /* its colour, from 0; colours. Of a matrix, only columns: no two in a row are alike. */
    RADDLE_INDEPENDENT_SET = 2, /* 1 if it is in the maximal set, else 0; members */
    RADDLE_COMPONENTS = 3,      /* the lowest vertex of its component; components */
    RADDLE_BFS = 4,             /* arcs from the source, or -1; vertices reached */
    RADDLE_SHORTEST_PATHS = 5,  /* its distance from the source, or infinity; vertices reached */
    RADDLE_PAGERANK = 6,        /* its rank, and these sum to 1; rounds. For F32 values it computes in F32. */
    RADDLE_BETWEENNESS = 7,     /* unweighted, summed over ordered pairs; sources */
    RADDLE_ALL_PAIRS = 8, /* a row of its distances to all; ordered pairs of different vertices that have a path */
    RADDLE_GRAPH_ALGORITHM_MAX_ENUM = 0x7fffffff
} raddle_graph_algorithm;

typedef enum {
    RADDLE_COLOR_LARGEST_FIRST = 0, /* first fit, by falling degree and then by a fixed hash */
    RADDLE_COLOR_MAX = 1,           /* each round's local maxima of that hash take a new colour */
    RADDLE_COLOR_MAX_MIN = 2,       /* and its local minima another */
    RADDLE_COLORING_METHOD_MAX_ENUM = 0x7fffffff
} raddle_coloring_method;

/* An algorithm passes over the fields of the others. */
typedef struct {
    uint32_t size;
    raddle_graph_algorithm algorithm;
    raddle_progress_fn progress;
    void *progress_context;

    raddle_coloring_method method;
    uint32_t distance; /* within which colours differ: 1, the default, or 2 */
    uint32_t improves; /* non-zero spends more time for fewer colours */

    uint32_t is_weighted;          /* PageRank follows arcs in proportion to their weights */
    double damping;                /* default 0.85 */
    double tolerance;              /* of the sum of one round's changes; default 1e-9, or 1e-6 in F32 */
    int64_t most_rounds;           /* it stops there, converged or not; by default that is a failure, at 10,000 */
    const raddle_array *teleports; /* a column of each vertex's share of the jumps; default: all alike */

    int64_t source;              /* of BFS and shortest paths */
    const raddle_array *sources; /* of betweenness, as a column; default: all, or */
    int64_t samples;             /* this many at random, and scores are scaled up to all */
    uint64_t seed;
} raddle_graph_task;

typedef struct {
    uint32_t size;
    uint32_t reserved;
    int64_t count;
    double seconds; /* of the algorithm, without preparing the graph on first use or copying the values out */
} raddle_graph_summary;

/* `values` has a row for each vertex, of any type that holds them. `predecessors` is for BFS and shortest paths: the
 * vertex before each on its path, or -1. Any of the three results may be NULL. A cycle of negative weight that a path
 * can reach is RADDLE_INVALID. */
RADDLE_API raddle_status raddle_graph_run(raddle_graph *graph, const raddle_graph_task *task,
                                          const raddle_array *values, const raddle_array *predecessors,
                                          raddle_graph_summary *summary);

/* Checks results with a plain serial routine. Wrong ones are RADDLE_INVALID, with the first fault in the message. */
RADDLE_API raddle_status raddle_graph_verify(raddle_graph *graph, const raddle_graph_task *task,
                                             const raddle_array *values, const raddle_array *predecessors);

#endif
