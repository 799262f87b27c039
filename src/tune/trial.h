/* Checking and timing candidates, for one method of one target. */
#ifndef RD_TUNE_TRIAL_H
#define RD_TUNE_TRIAL_H

#include "tune/run.h"

/* The longest that setting up or compiling may take. */
#define RD_PREPARING_SECONDS 180.0

/* Start with the first four fields. */
typedef struct {
    rd_tune_run *run;
    const rd_target *target;
    const rd_method *method;
    const rd_tunables *declared;

    int problem_count; /* that are set up; the first is the timed one */
    rd_problem problems[1 + RD_RAGGED_PROBLEMS];
    void *states[1 + RD_RAGGED_PROBLEMS];
    double longest_trial; /* so far, by which the next counts as hung */

    const rd_configuration *batch; /* the candidate, and those that are worth compiling with it */
    int batch_count;
    bool was_asked_for, was_asked_rightly, is_uncompilable;
} rd_trial;

/* Sets the problems up, unless they are. Each failure means that the method cannot be tuned, or the run has ended. */
raddle_status rd_trial_prepare(rd_trial *trial);
void rd_trial_tear_down(rd_trial *trial);

/* Makes batch[0] the candidate. The array must last until the next call. */
void rd_trial_select(rd_trial *trial, const rd_configuration *batch, int count);

/* These two need the problems set up. They fail with RADDLE_UNAVAILABLE if the operation does not use its file as the
 * descriptor says, and otherwise for a fault of the candidate, unless the run has ended. */
raddle_status rd_trial_check(rd_trial *trial);

/* Gives the time of one run, from so many in a row. */
raddle_status rd_trial_time(rd_trial *trial, int64_t runs, double *seconds);

/* How many runs of about this length make a sample long enough for the clock. */
int64_t rd_runs_in_a_sample(double seconds);

#endif
