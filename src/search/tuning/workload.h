/* The functions of the descriptors that search or build an index. */
#ifndef RD_SEARCH_TUNING_WORKLOAD_H
#define RD_SEARCH_TUNING_WORKLOAD_H

#include "tune/operation.h"

/* A problem's sizes. Ragged ones with no dimension have nearly their class's, which needs no other constants.
 * The effort is the probes or the breadth. */
enum { RD_WORKLOAD_ROWS, RD_WORKLOAD_DIM, RD_WORKLOAD_QUERIES, RD_WORKLOAD_K, RD_WORKLOAD_LISTS, RD_WORKLOAD_EFFORT };

/* A descriptor's detail. */
typedef struct {
    const rd_source *file;
    const char *codec;         /* the factory string, after any IVF */
    const char *product_codec; /* in its place, for the size class "product" */
    bool is_graph;
    bool times_building; /* and not the search */
    bool times_removing; /* likewise: a few rows, which are then added again */
} rd_workload;

raddle_status rd_workload_set_up(raddle_device *device, raddle_queue *queue, const rd_problem *problem, void **state);
raddle_status rd_workload_run(void *state);
raddle_status rd_workload_check(void *state);
void rd_workload_tear_down(void *state);

/* The one method, with the detail's file. */
bool rd_workload_method(const raddle_device *device, const rd_problem *problem, int number, rd_method *out);

#define RD_WORKLOAD_FUNCTIONS                                                                                          \
    .family = "search", .set_up = rd_workload_set_up, .run = rd_workload_run, .check = rd_workload_check,              \
    .tear_down = rd_workload_tear_down

#endif
