/* One run of `raddle graph`. */
#ifndef CLI_GRAPH_JOB_H
#define CLI_GRAPH_JOB_H

#include "command.h"

/* Release the arrays' data with free. */
typedef struct {
    raddle_graph *graph;
    raddle_graph_task task;
    raddle_array chosen; /* what the task's sources or teleports point to */
    raddle_array values, predecessors;
    raddle_graph_summary summary;
} cli_graph_job;

/* Sets the task's source, sources and teleports from the options that name vertices. */
cli_outcome cli_choose_vertices(const cli_call *call, cli_graph_job *job);

/* Fails unless results can go to `path`, which may be NULL. */
cli_outcome cli_check_graph_results(const char *path, const char *input);

/* To `path`, or to standard output if that is NULL. */
cli_outcome cli_write_graph_results(const cli_graph_job *job, const char *path);

/* A value of the results, which are I32, F32 or F64. An unreached vertex's is infinity. */
double cli_graph_value(const cli_graph_job *job, int64_t at);

#endif
