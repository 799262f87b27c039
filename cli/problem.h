/* A base, its queries and a metric: what `search`, `build` and `bench` start from. */
#ifndef CLI_PROBLEM_H
#define CLI_PROBLEM_H

#include "collection.h"
#include "files.h"

/* By raddle_metric, and then NULL. */
extern const char *const cli_metric_names[];

#define CLI_METRIC_OPTION                                                                                              \
    { "metric", 0, "NAME", "l2 (squared), ip, cosine or hamming (default: the file's own, else l2)" }

/* Sets the metric that the file names, if it names one. */
cli_outcome cli_own_metric(const cli_file *file, raddle_metric *out);

typedef struct {
    cli_file base, queries;
    raddle_metric metric;
    const int64_t *ids;   /* the caller's, one for each row of the base; else NULL */
    cli_collection saved; /* the caller's, if the base is a saved index: its vectors then have a shape and no data */
} cli_problem;

/* Opens the files and checks that they belong together. The metric is --metric, else the base's own, else L2.
 * `queries` may be NULL. Close the problem even if this fails. */
cli_outcome cli_problem_open(const cli_call *call, const char *base, const char *queries, cli_problem *out);

/* Opens more vectors, and checks that they are like the base's. Close `out` even if this fails. */
cli_outcome cli_problem_open_like(const cli_call *call, const cli_problem *problem, const char *path,
                                  raddle_file_part part, cli_file *out);

/* The same as cli_problem_open, for an index that was opened from `base`. */
cli_outcome cli_problem_open_saved(const cli_call *call, const char *base, cli_collection index, const char *queries,
                                   cli_problem *out);
void cli_problem_close(cli_problem *problem);

/* Gives the base the ids that --ids names, if any. Release `ids` even if this fails. */
cli_outcome cli_problem_take_ids(const cli_call *call, cli_problem *problem, cli_ids *ids);

/* The device's variants that --variant asks for, as their numbers from `first` to before `end`. */
cli_outcome cli_choose_variants(const cli_call *call, const raddle_device *device, bool allow_all, int *first,
                                int *end);

/* The options of an index for the base, which keeps 8- and 16-bit vectors as they are. */
raddle_index_options cli_problem_options(const cli_problem *problem, const char *variant, const char *factory);

/* An exact index of the base; a saved one is opened again. Free it even if this fails. */
cli_outcome cli_problem_index(const cli_problem *problem, raddle_device *device, const char *variant,
                              raddle_index **out);

/* The lines of a summary that name the device and the vectors, and the same for JSON. */
void cli_problem_summarise(const cli_problem *problem, const raddle_device *device);

#endif
