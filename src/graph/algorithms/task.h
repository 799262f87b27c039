/* A task, checked against its graph and with its defaults filled in. */
#ifndef RD_GRAPH_TASK_H
#define RD_GRAPH_TASK_H

#include <raddle/graph_task.h>

#include "graph/graph.h"

typedef struct {
    raddle_graph_task is;
    int64_t rows, columns;             /* of its values */
    raddle_array values, predecessors; /* in host memory or in buffers, if they are wanted */
    bool is_single;                    /* the values are F32 */
    bool must_converge;
    double *teleports; /* which sum to 1; NULL if they are all alike */
    uint32_t *sources;
    int64_t source_count;
    double source_factor;
} rd_task;

static inline bool rd_is_wanted(const raddle_array *result) { return result->data || result->buffer; }

/* Free the task even if this fails. */
raddle_status rd_task_read(const raddle_graph *graph, const raddle_graph_task *given, const raddle_array *values,
                           const raddle_array *predecessors, rd_task *out);
void rd_task_free(rd_task *task);

#endif
