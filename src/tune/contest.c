#include "tune/contest.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "tune/seeds.h"

enum { SAMPLES = 3, FAILURES_TO_GIVE_UP = 12, BUILDS_KEPT = 512 };

#define HOPELESS 1.25 /* times the best: one sample is enough to tell */

static raddle_status resume(rd_contest *contest, const rd_tuning_results *results) {
    const rd_tune_event *event = &contest->trial.run->event;
    for (int64_t i = 0; i < results->count; i++) {
        const rd_result *result = &results->list[i];
        const rd_series *series = &results->series[result->series];
        if (!series->is_users || series->fit != RD_EXACT_FIT || result->line_number <= event->position.ignored_lines ||
            !rd_tuning_sections_equal(&series->section, &event->section))
            continue;
        contest->has_news = result->kind != RD_CHOSEN;
        const double seconds = result->kind == RD_TIMED ? result->seconds : INFINITY;
        if (contest->has_news) RD_TRY(rd_strategy_record(&contest->strategy, &result->configuration, seconds));
    }
    return RADDLE_OK;
}

raddle_status rd_contest_open(rd_tune_run *run, const rd_target *target, const rd_method *method, rd_contest *out) {
    out->strategy = (rd_strategy){.space = &out->space};
    out->trial = (rd_trial){.run = run, .target = target, .method = method, .declared = &out->space.declared};
    RD_TRY(rd_space_read(method->file, rd_device_compiles(run->device), &out->space));
    const rd_tuning_key key = {method->file->name, target->precision, target->problem.size_class->name,
                               &out->space.declared, &out->space.requirements};
    char *user = rd_read_user_tuning();
    rd_tuning_results results;
    raddle_status status = rd_tuning_results_read(user, rd_shipped_tuning, &key, &results);
    if (status == RADDLE_OK) {
        const rd_tuned_choice choice = rd_choose_from(&results, &run->event.section);
        const rd_configuration defaults = rd_configuration_of(&out->space.declared);
        out->incumbent = choice.reach == RD_UNRELATED ? defaults : rd_space_project(&out->space, &choice.configuration);
        rd_strategy_seed(&out->strategy, &out->incumbent);
        rd_strategy_seed(&out->strategy, &defaults);
        rd_sow_seeds(&results, user, key.kernel, &run->event.section, &out->strategy);
        status = resume(out, &results);
    }
    rd_tuning_results_free(&results);
    free(user);
    return status;
}

void rd_contest_close(rd_contest *contest) {
    if (contest->trial.run) rd_trial_tear_down(&contest->trial);
    rd_strategy_free(&contest->strategy);
}

double rd_contest_best(const rd_contest *contest) {
    const rd_sample *best = rd_strategy_ranked(&contest->strategy, 0);
    return best && !contest->is_abandoned ? best->seconds : INFINITY;
}

double rd_best_of_contests(const rd_contest *contests, int count) {
    double best = INFINITY;
    for (int m = 0; m < count; m++) best = fmin(best, rd_contest_best(&contests[m]));
    return best;
}

static raddle_status abandon(rd_contest *contest, const char *why) {
    rd_trial *trial = &contest->trial;
    contest->is_abandoned = true;
    rd_run_name(trial->run, trial->target, trial->method->file, trial->declared, NULL);
    RD_TRY(rd_run_note(trial->run, "is skipped", why));
    rd_trial_tear_down(trial);
    return RADDLE_OK;
}

/* A compiler's first error says most, and its log may be long. */
static void word_failure(const rd_trial *trial, char reason[RD_TUNING_NAME_BYTES]) {
    const char *message = raddle_last_error(), *error = trial->is_uncompilable ? strstr(message, "error:") : NULL;
    if (error)
        (void)snprintf(reason, RD_TUNING_NAME_BYTES, "it does not compile:%.*s", (int)strcspn(error + 6, "\n"),
                       error + 6);
    else (void)snprintf(reason, RD_TUNING_NAME_BYTES, "%.*s", (int)strcspn(message, "\n"), message);
}

/* Lack of memory may be another program's doing, so it is not held against the candidate for good. */
static raddle_status handle_failure(rd_contest *contest, raddle_status status) {
    rd_trial *trial = &contest->trial;
    rd_tune_run *run = trial->run;
    char reason[RD_TUNING_NAME_BYTES];
    word_failure(trial, reason);
    if (status == RADDLE_UNAVAILABLE) return abandon(contest, reason);
    if (status != RADDLE_NO_MEMORY) RD_TRY(rd_run_save_failure(run, reason));
    RD_TRY(rd_run_require(run, rd_strategy_record(&contest->strategy, trial->batch, INFINITY)));
    if (!trial->is_uncompilable) {
        RD_TRY(rd_run_note(run, "failed", reason));
        RD_TRY(rd_run_check_device(run));
        rd_trial_tear_down(trial); /* it may have written over its inputs */
    }
    const bool is_hopeless = contest->strategy.count >= fmin(FAILURES_TO_GIVE_UP, contest->space.size);
    return is_hopeless && !rd_strategy_ranked(&contest->strategy, 0) ? abandon(contest, reason) : RADDLE_OK;
}

static raddle_status prepare(rd_contest *contest) {
    if (contest->is_abandoned || rd_trial_prepare(&contest->trial) == RADDLE_OK) return RADDLE_OK;
    char reason[RD_MESSAGE_BYTES];
    (void)snprintf(reason, sizeof reason, "%s", raddle_last_error());
    RD_TRY(abandon(contest, reason));
    return rd_run_check_device(contest->trial.run);
}

raddle_status rd_contest_verify(rd_contest *contest, const rd_configuration *batch, int count, bool *passed) {
    *passed = false;
    RD_TRY(prepare(contest));
    if (contest->is_abandoned) return RADDLE_OK;
    rd_trial_select(&contest->trial, batch, count);
    const raddle_status status = rd_trial_check(&contest->trial);
    *passed = status == RADDLE_OK;
    return *passed ? RADDLE_OK : handle_failure(contest, status);
}

raddle_status rd_contest_sample(rd_contest *contest, const rd_configuration *candidate, int64_t runs, double *seconds) {
    *seconds = INFINITY;
    RD_TRY(prepare(contest));
    if (contest->is_abandoned) return RADDLE_OK;
    rd_trial_select(&contest->trial, candidate, 1);
    const raddle_status status = rd_trial_time(&contest->trial, runs, seconds);
    return status == RADDLE_OK ? status : handle_failure(contest, status);
}

raddle_status rd_contest_record(rd_contest *contest, const rd_configuration *candidate, double seconds) {
    rd_tune_run *run = contest->trial.run;
    contest->has_news = true;
    rd_trial_select(&contest->trial, candidate, 1);
    if (contest->space.declared.count) RD_TRY(rd_run_save_time(run, seconds));
    return rd_run_require(run, rd_strategy_record(&contest->strategy, candidate, seconds));
}

/* Noise only adds time, so the least sample counts. The first is of one run, which tells how many the others need. */
static raddle_status try_first(rd_contest *contest, const rd_configuration *batch, int count, double rival) {
    bool passed;
    RD_TRY(rd_contest_verify(contest, batch, count, &passed));
    double least = INFINITY;
    for (int64_t samples = 0, runs = 1; samples < SAMPLES && passed; runs = rd_runs_in_a_sample(least)) {
        double seconds;
        RD_TRY(rd_contest_sample(contest, batch, runs, &seconds));
        passed = isfinite(seconds);
        least = fmin(least, seconds);
        samples += passed && (runs > 1 || rd_runs_in_a_sample(least) == 1);
        if (samples && least > HOPELESS * fmin(rival, rd_contest_best(contest))) break;
    }
    return passed ? rd_contest_record(contest, batch, least) : RADDLE_OK;
}

raddle_status rd_contest_try_batch(rd_contest *contest, double rival) {
    rd_tune_run *run = contest->trial.run;
    rd_configuration batch[RD_MAX_BATCH];
    int proposed = 0;
    RD_TRY(rd_run_require(run, rd_strategy_propose(&contest->strategy, RD_MAX_BATCH, batch, &proposed)));
    /* Most variants that come after the first are out of the running, which one compilation shows. */
    const int most = isfinite(rival) && !contest->strategy.count && proposed ? 1 : proposed;
    const int count = rd_builds_worth_taking(&run->builds, &contest->space.declared, batch, most);
    rd_builds_trim(&run->builds, BUILDS_KEPT);
    int tried = 0;
    while (tried < count && !contest->is_abandoned) {
        RD_TRY(try_first(contest, batch + tried, count - tried, rival));
        tried++;
        if (rd_seconds() >= run->event.position.end) break;
    }
    contest->is_exhausted = tried == proposed && proposed < RD_MAX_BATCH;
    if (tried) run->event.position.compiles_alone = false;
    return RADDLE_OK;
}
