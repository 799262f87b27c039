#include "tune/turn.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "tune/finals.h"

/* Finds the method in use, and abandons each that has failed as a whole. */
static raddle_status read_variants(const rd_tune_run *run, const rd_target *target, rd_contest *contests,
                                   int *incumbent) {
    const rd_tuning_key key = {target->problem.operation->name, target->precision, target->problem.size_class->name,
                               NULL, NULL};
    char *user = rd_read_user_tuning();
    rd_tuning_results results;
    const raddle_status status = rd_tuning_results_read(user, rd_shipped_tuning, &key, &results);
    const rd_tuned_choice choice = rd_choose_from(&results, &run->event.section);
    for (int m = 0; m < target->method_count; m++) {
        const rd_configuration variant = rd_variant_configuration(target->methods[m].variant);
        if (rd_configurations_equal(&variant, &choice.configuration)) *incumbent = m;
        for (int s = 0; s < results.series_count; s++) {
            const rd_result *outcome = rd_outcome_in(&results, s, &variant);
            contests[m].is_abandoned |= outcome && outcome->kind == RD_FAILED && results.series[s].is_users &&
                                        outcome->line_number > run->event.position.ignored_lines &&
                                        rd_tuning_sections_equal(&results.series[s].section, &run->event.section);
        }
    }
    rd_tuning_results_free(&results);
    free(user);
    return status;
}

static bool is_open(const rd_contest *contest) { return !contest->is_abandoned && !contest->is_exhausted; }

/* Methods that have no time yet come first. Of the others, the further one is behind, the fewer tries it gets. */
static rd_contest *most_deserving(rd_contest *contests, int count, double patience) {
    const double best = rd_best_of_contests(contests, count);
    double least = INFINITY;
    rd_contest *chosen = NULL;
    for (rd_contest *contest = contests; contest < contests + count; contest++) {
        if (!is_open(contest)) continue;
        if (!isfinite(rd_contest_best(contest))) return contest;
        const double lag = rd_contest_best(contest) / best, claim = contest->strategy.count * pow(lag, 6);
        if (lag <= RD_PROMISING && claim < least && !rd_strategy_has_stalled(&contest->strategy, patience))
            least = claim, chosen = contest;
    }
    return chosen;
}

static raddle_status compete(rd_tune_run *run, const rd_target *target, rd_contest *contests, double patience) {
    const int count = target->method_count;
    int incumbent = 0;
    for (int m = 0; m < count; m++) RD_TRY(rd_contest_open(run, target, &target->methods[m], &contests[m]));
    if (count > 1) RD_TRY(read_variants(run, target, contests, &incumbent));
    /* However short the turn, it lasts until the method in use has a time or is given up. */
    for (rd_contest *next; (next = most_deserving(contests, count, patience));) {
        if (is_open(&contests[incumbent]) && !isfinite(rd_contest_best(&contests[incumbent])))
            next = &contests[incumbent];
        else if (rd_seconds() >= run->event.position.target_end && isfinite(rd_best_of_contests(contests, count)))
            break;
        RD_TRY(rd_contest_try_batch(next, rd_best_of_contests(contests, count)));
    }
    bool has_news = false;
    for (int m = 0; m < count; m++) has_news |= contests[m].has_news;
    return has_news ? rd_hold_finals(run, target, contests, incumbent) : RADDLE_OK;
}

raddle_status rd_take_turn(rd_tune_run *run, const rd_target *target, double patience, bool *is_finished) {
    rd_contest *contests = rd_allocate(target->method_count, sizeof *contests);
    if (!contests) return RADDLE_NO_MEMORY;
    (void)rd_run_require(run, compete(run, target, contests, patience));
    rd_run_name(run, target, NULL, NULL, NULL); /* so that the last candidate is not blamed for the tidying up */
    const raddle_status status = rd_run_step(run, RD_PREPARING, RD_PREPARING_SECONDS);
    *is_finished = status == RADDLE_OK && !most_deserving(contests, target->method_count, INFINITY);
    for (int m = 0; m < target->method_count; m++) {
        run->event.position.has_succeeded |= isfinite(rd_contest_best(&contests[m]));
        rd_contest_close(&contests[m]);
    }
    free(contests);
    return rd_run_require(run, status);
}
