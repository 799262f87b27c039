#include "tune/finals.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"

enum { FINALISTS = 4, FEWEST_ROUNDS = 5 };

#define WITHIN_REACH 1.15 /* times the best: a slower candidate is no finalist */
#define CLEAR_GAIN 0.995
#define ROUNDS_SECONDS 0.25 /* to spend on more than the fewest rounds */

typedef struct {
    rd_configuration configuration;
    int64_t runs;
    double samples[RD_MOST_ROUNDS];
    double seconds; /* their median, in the end; infinity once it has failed */
} finalist;

/* The first is the incumbent. */
typedef struct {
    int count;
    bool is_walkover; /* its variant is far behind, so its times are not taken again */
    finalist list[FINALISTS];
    const finalist *winner;
} heat;

static int by_value(const void *a, const void *b) {
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static double median(const double *values, int count) {
    double sorted[RD_MOST_ROUNDS];
    memcpy(sorted, values, (size_t)count * sizeof *values);
    qsort(sorted, (size_t)count, sizeof *sorted, by_value);
    return sorted[count / 2];
}

/* Comparing within each round cancels whatever drifts, such as a clock that slows with heat. */
bool rd_clearly_faster(const double *challenger, const double *incumbent, int rounds) {
    int wins = 0;
    for (int i = 0; i < rounds; i++) wins += challenger[i] < CLEAR_GAIN * incumbent[i];
    return 4 * wins >= 3 * rounds;
}

static const finalist *better(const finalist *incumbent, const finalist *challenger, int rounds) {
    if (!incumbent || !isfinite(incumbent->seconds)) return challenger;
    return challenger && challenger->seconds < incumbent->seconds &&
                   rd_clearly_faster(challenger->samples, incumbent->samples, rounds)
               ? challenger
               : incumbent;
}

static void walk_over(const rd_contest *contest, heat *out) {
    const rd_sample *best = rd_strategy_ranked(&contest->strategy, 0);
    const rd_sample *incumbent = rd_strategy_find(&contest->strategy, &contest->incumbent);
    const rd_sample *winner = incumbent && incumbent->seconds <= WITHIN_REACH * best->seconds ? incumbent : best;
    *out = (heat){.count = 1, .list = {{winner->configuration, .seconds = winner->seconds}}, .is_walkover = true};
    for (int round = 0; round < RD_MOST_ROUNDS; round++) out->list[0].samples[round] = winner->seconds;
}

static raddle_status enter(rd_contest *contest, heat *out) {
    const double best = rd_contest_best(contest);
    if (!isfinite(best)) return RADDLE_OK;
    rd_configuration batch[FINALISTS] = {contest->incumbent};
    out->count = 1;
    for (int rank = 0; out->count < FINALISTS && contest->has_news; rank++) {
        const rd_sample *sample = rd_strategy_ranked(&contest->strategy, rank);
        if (!sample || sample->seconds > WITHIN_REACH * best) break;
        if (!rd_configurations_equal(&sample->configuration, batch)) batch[out->count++] = sample->configuration;
    }
    for (int i = 0; i < out->count; i++) {
        const rd_sample *known = rd_strategy_find(&contest->strategy, &batch[i]);
        bool passed = false;
        if (!known || isfinite(known->seconds)) RD_TRY(rd_contest_verify(contest, batch + i, out->count - i, &passed));
        out->list[i] = (finalist){batch[i], rd_runs_in_a_sample(best), .seconds = passed ? best : INFINITY};
    }
    return RADDLE_OK;
}

static raddle_status run_round(rd_contest *contests, heat *heats, int count, int round, double *spent) {
    for (int m = 0; m < count; m++)
        for (int turn = 0; turn < heats[m].count && !heats[m].is_walkover;
             turn++) { /* nobody always follows the same one */
            finalist *entrant = &heats[m].list[(turn + round) % heats[m].count];
            if (!isfinite(entrant->seconds)) continue;
            RD_TRY(rd_contest_sample(&contests[m], &entrant->configuration, entrant->runs, &entrant->samples[round]));
            if (isfinite(entrant->samples[round])) *spent += entrant->samples[round] * (double)entrant->runs;
            else entrant->seconds = INFINITY;
        }
    return RADDLE_OK;
}

static int failures_of(const rd_strategy *strategy) {
    int failures = 0;
    for (int i = 0; i < strategy->count; i++) failures += !isfinite(strategy->samples[i].seconds);
    return failures;
}

static raddle_status choose_values(rd_contest *contest, heat *h, int rounds) {
    const bool has_news = contest->has_news;
    const finalist *challenger = NULL;
    for (int i = 0; i < h->count && !contest->is_abandoned; i++) {
        finalist *entrant = &h->list[i];
        if (!isfinite(entrant->seconds)) continue;
        entrant->seconds = median(entrant->samples, rounds);
        if (has_news && !h->is_walkover) RD_TRY(rd_contest_record(contest, &entrant->configuration, entrant->seconds));
        if (i && better(h->list, entrant, rounds) == entrant && (!challenger || entrant->seconds < challenger->seconds))
            challenger = entrant;
        h->winner = challenger ? challenger : better(h->list, NULL, rounds);
    }
    if (!h->winner || !has_news || !contest->space.dimensions) return RADDLE_OK;
    const rd_sample *before = rd_strategy_find(&contest->strategy, &contest->incumbent);
    rd_trial_select(&contest->trial, &h->winner->configuration, 1);
    return rd_run_choose(contest->trial.run, h->winner->seconds, before ? before->seconds : INFINITY,
                         contest->strategy.count, failures_of(&contest->strategy));
}

static void name_variant(rd_tune_run *run, const rd_target *target, int method) {
    const rd_configuration variant = rd_variant_configuration(target->methods[method].variant);
    rd_run_name(run, target, NULL, NULL, &variant);
}

static raddle_status choose_variant(rd_tune_run *run, const rd_target *target, const rd_contest *contests,
                                    const heat *heats, int incumbent, int rounds) {
    int fastest = -1, tried = 0, failed = 0;
    for (int m = 0; m < target->method_count; m++) {
        failed += contests[m].is_abandoned;
        tried += contests[m].is_abandoned || heats[m].winner;
        if (!heats[m].winner) continue;
        name_variant(run, target, m);
        RD_TRY(rd_run_save_time(run, heats[m].winner->seconds));
        if (fastest < 0 || heats[m].winner->seconds < heats[fastest].winner->seconds) fastest = m;
    }
    if (fastest < 0 || tried < 2) return RADDLE_OK; /* the turn may have ended before a second had its chance */
    const finalist *before = heats[incumbent].winner, *winner = better(before, heats[fastest].winner, rounds);
    name_variant(run, target, winner == before ? incumbent : fastest);
    return rd_run_choose(run, winner->seconds, before ? heats[incumbent].list[0].seconds : INFINITY, tried, failed);
}

raddle_status rd_hold_finals(rd_tune_run *run, const rd_target *target, rd_contest *contests, int incumbent) {
    heat heats[RD_MAX_METHODS] = {0};
    const double best = rd_best_of_contests(contests, target->method_count);
    for (int m = 0; m < target->method_count; m++) {
        const double own = rd_contest_best(&contests[m]);
        if (isfinite(own) && own > RD_PROMISING * best) walk_over(&contests[m], &heats[m]);
        else RD_TRY(enter(&contests[m], &heats[m]));
    }
    int rounds = 0;
    for (double spent = 0; rounds < FEWEST_ROUNDS || (rounds < RD_MOST_ROUNDS && spent < ROUNDS_SECONDS); rounds++)
        RD_TRY(run_round(contests, heats, target->method_count, rounds, &spent));
    for (int m = 0; m < target->method_count; m++) RD_TRY(choose_values(&contests[m], &heats[m], rounds));
    return target->method_count > 1 ? choose_variant(run, target, contests, heats, incumbent, rounds) : RADDLE_OK;
}
