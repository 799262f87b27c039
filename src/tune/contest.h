/* The search for the best values of one method of one target. */
#ifndef RD_TUNE_CONTEST_H
#define RD_TUNE_CONTEST_H

#include "tune/trial.h"

/* Times the best variant's time: tuning is not likely to make up for more. */
#define RD_PROMISING 1.5

typedef struct {
    rd_space space;
    rd_strategy strategy;
    rd_trial trial;
    rd_configuration incumbent; /* what look-up gave at the start */
    bool has_news;              /* candidates were timed since a choice was last made */
    bool is_exhausted, is_abandoned;
} rd_contest;

/* Carries on from the journal. It must not move, and rd_contest_close follows in any case. */
raddle_status rd_contest_open(rd_tune_run *run, const rd_target *target, const rd_method *method, rd_contest *out);
void rd_contest_close(rd_contest *contest);

/* The least time so far; infinity if there is none, or the contest was abandoned. */
double rd_contest_best(const rd_contest *contest);

double rd_best_of_contests(const rd_contest *contests, int count);

/* The rest fail only if the run has ended. `rival` is the best time of any of the target's methods. */
raddle_status rd_contest_try_batch(rd_contest *contest, double rival);

/* The first checks batch[0]; the second gives the time of one run, or infinity. Both save a failure. */
raddle_status rd_contest_verify(rd_contest *contest, const rd_configuration *batch, int count, bool *passed);
raddle_status rd_contest_sample(rd_contest *contest, const rd_configuration *candidate, int64_t runs, double *seconds);

/* Saves a candidate's time. */
raddle_status rd_contest_record(rd_contest *contest, const rd_configuration *candidate, double seconds);

#endif
