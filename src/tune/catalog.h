/* What there is to tune: each operation, in each of its precisions and size classes. */
#ifndef RD_TUNE_CATALOG_H
#define RD_TUNE_CATALOG_H

#include "tune/operation.h"

enum { RD_MAX_TARGETS = 1024, RD_MAX_METHODS = 12 };

typedef struct {
    rd_problem problem; /* at the timed sizes, with no variant */
    const char *precision;
    double weight;
    int method_count;
    rd_method methods[RD_MAX_METHODS];
} rd_target;

typedef struct {
    int count;
    rd_target *targets;
} rd_catalog;

/* The targets that `device` can run, or all if it is NULL, of those that `names` select as in raddle_tune_options.
 * Fails for a name that fits nothing on any device. rd_catalog_free follows in any case. */
raddle_status rd_catalog_read(const rd_operation *const *operations, const raddle_device *device,
                              const char *const *names, rd_catalog *out);
void rd_catalog_free(rd_catalog *catalog);

/* The target's problem as a method is to do it: at the timed sizes if `ragged` is -1. False if there is no such. */
bool rd_target_problem(const rd_target *target, const rd_method *method, int ragged, rd_problem *out);

#endif
