/* Which configurations to try next. It knows no device, so a recorded run can be replayed. */
#ifndef RD_TUNE_STRATEGY_H
#define RD_TUNE_STRATEGY_H

#include "tune/space.h"

enum { RD_MAX_SEEDS = 16, RD_MAX_BATCH = 32 };

typedef struct {
    rd_configuration configuration;
    double seconds; /* infinity if it failed */
} rd_sample;

/* Start with {.space = space}. */
typedef struct {
    const rd_space *space;
    int count, seed_count;
    rd_sample *samples; /* the oldest first */
    rd_configuration seeds[RD_MAX_SEEDS];
} rd_strategy;

void rd_strategy_free(rd_strategy *strategy);

/* Seeds are tried first, in this order. One that is repeated, not allowed or one too many is dropped. */
void rd_strategy_seed(rd_strategy *strategy, const rd_configuration *seed);

/* NULL if it is untried. */
rd_sample *rd_strategy_find(const rd_strategy *strategy, const rd_configuration *configuration);

/* Adds a sample, or gives one a new time. */
raddle_status rd_strategy_record(rd_strategy *strategy, const rd_configuration *configuration, double seconds);

/* Gives from 1 to `wanted` untried configurations, or none if none is left. */
raddle_status rd_strategy_propose(const rd_strategy *strategy, int wanted, rd_configuration *batch, int *count);

/* The sample of this rank by time, from 0; NULL if fewer have succeeded. */
const rd_sample *rd_strategy_ranked(const rd_strategy *strategy, int rank);

/* True if the space is too large to try whole, and the latest candidates, of a number that grows with `patience`, have
 * gained nothing. */
bool rd_strategy_has_stalled(const rd_strategy *strategy, double patience);

#endif
