/* The one table of filters, which dispatch, tests and benchmarks all walk. */
#ifndef RD_SEARCH_VARIANTS_H
#define RD_SEARCH_VARIANTS_H

#include "device/kernel.h"
#include "search/kernels/shapes.h"

typedef struct {
    const char *name;
    uint32_t needs;          /* abilities of the device */
    const rd_source *filter; /* NULL for the plain scan */
    rd_code_layout rows, queries;
    bool needs_depth; /* it is compiled for each DEPTH */
    int few_queries;  /* up to this many, its kernel filter_few is the better one */
} rd_variant;

/* Fastest first; ends with a NULL name. */
extern const rd_variant rd_variants[];

/* The one that tuning chose for vectors of this padded length, or else the first that the device can run. */
const rd_variant *rd_variant_for(raddle_device *device, int64_t depth);

enum { RD_DEEPEST_SHALLOW_FILTER = 256 };

/* A NULL name gives the first that the device can run. */
raddle_status rd_variant_find(const raddle_device *device, const char *name, const rd_variant **out);

/* The files that have no variants. */
extern const rd_source rd_encode_source, rd_refine_source, rd_rows_source, rd_assign_source, rd_means_source,
    rd_leave_out_source;

/* Those files, and then NULL. */
extern const rd_source *const rd_search_sources[];

#endif
