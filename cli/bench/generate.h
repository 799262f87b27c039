/* Generated vectors, for benchmarks. They depend on their numbers alone, not on the count or the threads. */
#ifndef CLI_GENERATE_H
#define CLI_GENERATE_H

#include "outcome.h"

typedef enum {
    CLI_CLUSTERED, /* overlapping clusters on a curved surface of 24 dimensions, with a little noise */
    CLI_GAUSSIAN   /* independent components: no structure at all */
} cli_data_kind;

/* By cli_data_kind, and then NULL. */
extern const char *const cli_data_names[];

/* Fills packed f32 rows with the vectors numbered from `first`, scaled to length 1 if `unit`. Rows of u8 receive the
 * signs of their components, as bits. */
cli_outcome cli_generate(cli_data_kind kind, bool unit, int64_t first, const raddle_array *out);

#endif
