#include "tune/trial.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/process.h"
#include "device/clock.h"

#define SAMPLE_SECONDS 1e-3

void rd_trial_tear_down(rd_trial *trial) {
    (void)rd_queue_finish(trial->run->queue.inner);
    for (int i = 0; i <= RD_RAGGED_PROBLEMS; i++) {
        if (trial->states[i]) trial->target->problem.operation->tear_down(trial->states[i]);
        trial->states[i] = NULL;
    }
    trial->problem_count = 0;
}

raddle_status rd_trial_prepare(rd_trial *trial) {
    if (trial->problem_count) return RADDLE_OK;
    rd_tune_run *run = trial->run;
    rd_run_name(run, trial->target, trial->method->file, trial->declared, NULL);
    RD_TRY(rd_run_step(run, RD_PREPARING, RD_PREPARING_SECONDS));
    int count = 0;
    for (rd_problem problem; rd_target_problem(trial->target, trial->method, count - 1, &problem); count++) {
        trial->problems[count] = problem;
        const raddle_status status =
            problem.operation->set_up(run->device, &run->queue, &trial->problems[count], &trial->states[count]);
        RD_TRY(rd_queue_settle(run->queue.inner, status));
    }
    trial->problem_count = count;
    return RADDLE_OK;
}

void rd_trial_select(rd_trial *trial, const rd_configuration *batch, int count) {
    trial->batch = batch;
    trial->batch_count = count;
    trial->is_uncompilable = false;
    /* A file without parameters has no entries, so its variant answers for it. */
    const rd_configuration variant = rd_variant_configuration(trial->method->variant ? trial->method->variant : "");
    if (trial->declared->count) rd_run_name(trial->run, trial->target, trial->method->file, trial->declared, batch);
    else rd_run_name(trial->run, trial->target, NULL, NULL, &variant);
}

static raddle_status announce(rd_trial *trial) {
    const double by_others = trial->longest_trial > 0 ? 5 + 4 * trial->longest_trial : RD_PREPARING_SECONDS / 3;
    const double asked = trial->run->candidate_seconds;
    return rd_run_step(trial->run, RD_TRYING, asked > 0 ? asked : by_others);
}

/* Only the operation knows which kernel and constants it needs, so a batch is compiled when it first asks. */
static raddle_status get_candidate(void *context, const char *name, const rd_build *build, const rd_kernel **out) {
    rd_trial *trial = context;
    rd_tune_run *run = trial->run;
    const rd_request request = {trial->method->file, trial->declared, name, build};
    trial->was_asked_for = true;
    trial->was_asked_rightly |= !strcmp(build->precision, trial->target->precision) &&
                                !strcmp(build->size_class, trial->target->problem.size_class->name);
    if (!rd_builds_have(&run->builds, &request, trial->batch)) {
        const int count = run->event.position.compiles_alone ? 1 : trial->batch_count;
        RD_TRY(rd_run_step(run, count > 1 ? RD_COMPILING : RD_TRYING, RD_PREPARING_SECONDS));
        RD_TRY(rd_run_require(run, rd_builds_compile(&run->builds, &request, trial->batch, count)));
        RD_TRY(announce(trial));
    }
    const raddle_status status = rd_builds_kernel(&run->builds, &request, trial->batch, out);
    trial->is_uncompilable |= status != RADDLE_OK;
    return status;
}

static raddle_status with_candidate(rd_trial *trial, rd_work_fn *work, void *context) {
    RD_TRY(announce(trial));
    const double start = rd_seconds();
    const rd_stand_in stand_in = {trial->method->file, get_candidate, trial};
    rd_set_stand_in(&stand_in);
    const raddle_status status = rd_queue_settle(trial->run->queue.inner, work(context));
    rd_set_stand_in(NULL);
    trial->longest_trial = fmax(trial->longest_trial, rd_seconds() - start);
    return status;
}

/* The timed sizes come last, which warms the caches for them. */
static raddle_status check_all(void *context) {
    rd_trial *trial = context;
    const rd_operation *operation = trial->target->problem.operation;
    int tested = 0;
    for (int i = trial->problem_count - 1; i >= 0; i--) {
        trial->was_asked_for = trial->was_asked_rightly = false;
        const raddle_status status = operation->check(trial->states[i]);
        if (status != RADDLE_OK) return status == RADDLE_NO_MEMORY ? status : RADDLE_DEVICE_FAILED;
        tested += trial->was_asked_for;
    }
    if (!trial->was_asked_rightly)
        return rd_fail(RADDLE_UNAVAILABLE,
                       "at the timed sizes, %s does not ask for it in this precision and size class", operation->name);
    return tested > 1 ? RADDLE_OK : rd_fail(RADDLE_UNAVAILABLE, "%s does not use it at a ragged size", operation->name);
}

raddle_status rd_trial_check(rd_trial *trial) { return with_candidate(trial, check_all, trial); }

typedef struct {
    const rd_trial *trial;
    int64_t runs;
    double seconds;
} sample;

static raddle_status run_in_a_row(void *context) {
    const sample *job = context;
    for (int64_t i = 0; i < job->runs; i++) RD_TRY(job->trial->target->problem.operation->run(job->trial->states[0]));
    return RADDLE_OK;
}

static raddle_status take_sample(void *context) {
    sample *job = context;
    return rd_queue_time(job->trial->run->queue.inner, run_in_a_row, job, &job->seconds);
}

raddle_status rd_trial_time(rd_trial *trial, int64_t runs, double *seconds) {
    sample job = {trial, runs, 0};
    RD_TRY(with_candidate(trial, take_sample, &job));
    *seconds = fmax(job.seconds / (double)runs, 1e-9);
    return RADDLE_OK;
}

int64_t rd_runs_in_a_sample(double seconds) { return (int64_t)fmin(ceil(SAMPLE_SECONDS / seconds), 1000); }
