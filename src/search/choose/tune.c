/* An index has at most one dial, its probes or its breadth, and perhaps a refiner. Recall rises with both. The least
 * dial is found with generous refining; a wider dial then needs less refining, and time decides between such pairs. */
#include "search/choose/tune.h"

#include <math.h>

#include "base/sizes.h"
#include "search/recipe.h"

enum {
    GENEROUS_FACTOR = 16,
    MOST_FACTOR = 256,
    MOST_BREADTH = 4096,
    DIAL_STEPS = 24,
    CANDIDATE_STEPS = 8,
    LEAST_DOUBLINGS = 3
};

/* Each is 0 where the index has no use for it. */
typedef struct {
    int64_t dial, candidates;
} effort;

typedef enum { DIAL, CANDIDATES } knob;

typedef struct {
    const rd_truth *truth;
    const raddle_index *index;
    rd_recipe recipe;
    double recall, most_seconds;
    effort least, most;
    const rd_progress *progress;
    int searches;
    rd_score highest;
} tuner;

static int64_t *value_of(effort *of, knob which) { return which == DIAL ? &of->dial : &of->candidates; }

static raddle_search_settings settings_for(const tuner *t, effort at) {
    raddle_search_settings settings = {.size = sizeof settings};
    settings.refine_factor = (double)at.candidates / (double)t->truth->k;
    if (t->recipe.lists) settings.probes = at.dial;
    else settings.breadth = at.dial;
    if (t->recipe.list_links) settings.breadth = 2 * at.dial + 16;
    return settings;
}

/* How many searches there will be is not known, so each takes a share of what is left. */
static rd_progress next_part(tuner *t) {
    const double from = 1 - pow(0.9, t->searches++);
    return rd_progress_part(t->progress, from, from);
}

static raddle_status measure(tuner *t, effort at, rd_score *out) {
    const raddle_search_settings settings = settings_for(t, at);
    const rd_progress progress = next_part(t);
    RD_TRY(rd_truth_score(t->truth, t->index, &settings, &progress, out));
    if (out->recall >= t->highest.recall) t->highest = *out;
    return RADDLE_OK;
}

static raddle_status time_again(tuner *t, effort at, rd_score *score) {
    const raddle_search_settings settings = settings_for(t, at);
    const rd_progress progress = next_part(t);
    double seconds;
    RD_TRY(rd_truth_time(t->truth, t->index, &settings, &progress, &seconds));
    score->seconds = fmin(score->seconds, seconds);
    return RADDLE_OK;
}

static bool is_enough(const tuner *t, rd_score score) { return score.sure_recall >= t->recall || score.recall == 1; }

/* Whole vectors in lists always get there. Other indexes have a ceiling, which shows as gains that dwindle. */
static bool has_stalled(const tuner *t, rd_score score, double gain, double gain_before) {
    const rd_recipe *recipe = &t->recipe;
    if (recipe->lists && (recipe->codec.kind == RD_WHOLE || recipe->metric == RADDLE_HAMMING)) return false;
    return 2 * gain <= gain_before && 4 * gain < t->recall - score.sure_recall;
}

/* Doubles one knob until that is enough. `too_little` receives its last value that was not. */
static raddle_status climb(tuner *t, knob which, effort *at, int64_t *too_little, rd_score *score,
                           rd_verdict *verdict) {
    int64_t *value = value_of(at, which);
    const int64_t most = *value_of(&t->most, which);
    double before = 0, gain_before = 0;
    for (int doublings = 0;; doublings++) {
        RD_TRY(measure(t, *at, score));
        *verdict = is_enough(t, *score) ? RD_REACHED : RD_OUT_OF_REACH;
        if (*verdict == RD_REACHED) return RADDLE_OK;
        if (score->seconds > t->most_seconds) RD_TRY(time_again(t, *at, score)); /* a kernel may have been compiled */
        if (score->seconds > t->most_seconds) *verdict = RD_TOO_SLOW;
        const double gain = score->recall - before;
        if (*verdict == RD_TOO_SLOW || *value >= most) return RADDLE_OK;
        if (doublings >= LEAST_DOUBLINGS && has_stalled(t, *score, gain, gain_before)) return RADDLE_OK;
        before = score->recall;
        gain_before = gain;
        *too_little = *value;
        *value = rd_min(2 * *value, most);
    }
}

/* Lowers one knob as far as is enough, by bisection, to within one of so many steps of its value. */
static raddle_status descend(tuner *t, knob which, int64_t too_little, effort *at, rd_score *score) {
    int64_t *enough = value_of(at, which);
    while (*enough - too_little > rd_max(*enough / (which == DIAL ? DIAL_STEPS : CANDIDATE_STEPS), 1)) {
        effort trial = *at;
        const int64_t middle = (int64_t)sqrt((double)too_little * (double)*enough);
        const int64_t value = *value_of(&trial, which) = rd_clamp(middle, too_little + 1, *enough - 1);
        rd_score tried;
        RD_TRY(measure(t, trial, &tried));
        if (is_enough(t, tried)) *enough = value, *score = tried;
        else too_little = value;
    }
    return RADDLE_OK;
}

static raddle_status find_least_dial(tuner *t, effort *at, rd_score *score, rd_verdict *verdict) {
    *at = (effort){t->least.dial, rd_min(GENEROUS_FACTOR * t->least.candidates, t->most.candidates)};
    int64_t too_little = at->dial - 1;
    RD_TRY(climb(t, DIAL, at, &too_little, score, verdict));
    if (*verdict == RD_OUT_OF_REACH && at->candidates < t->most.candidates) {
        at->candidates = t->most.candidates;
        too_little = t->least.dial - 1;
        RD_TRY(climb(t, DIAL, at, &too_little, score, verdict));
    }
    return *verdict == RD_REACHED ? descend(t, DIAL, too_little, at, score) : RADDLE_OK;
}

static raddle_status balance_refining(tuner *t, effort *best, rd_score *best_score) {
    effort at = *best;
    rd_score score = *best_score;
    for (bool is_first = true;; is_first = false) {
        RD_TRY(descend(t, CANDIDATES, t->least.candidates - 1, &at, &score));
        RD_TRY(time_again(t, at, &score));
        if (!is_first && (!is_enough(t, score) || score.seconds >= best_score->seconds)) return RADDLE_OK;
        *best = at;
        *best_score = score;
        if (at.dial == t->most.dial || at.candidates == t->least.candidates) return RADDLE_OK;
        at.dial = rd_min(at.dial + rd_divide_up(at.dial, 4), t->most.dial);
        RD_TRY(measure(t, at, &score));
    }
}

static raddle_status find_limits(tuner *t) {
    raddle_index_info info = {.size = sizeof info};
    RD_TRY(raddle_index_describe(t->index, &info));
    raddle_index_options options = t->truth->data->options;
    options.factory = info.factory;
    RD_TRY(rd_recipe_read(&options, &t->recipe));
    const int64_t k = t->truth->k;
    if (t->recipe.lists) t->least.dial = 1, t->most.dial = t->recipe.lists;
    if (t->recipe.links) t->least.dial = k, t->most.dial = rd_min(rd_max(MOST_BREADTH, 16 * k), 2 * info.count);
    if (t->recipe.has_refiner) t->least.candidates = k, t->most.candidates = rd_min(MOST_FACTOR * k, 2 * info.count);
    return RADDLE_OK;
}

raddle_status rd_tune(const rd_truth *truth, const raddle_index *index, double recall, double most_seconds,
                      const rd_progress *progress, rd_tuning *out) {
    *out = (rd_tuning){0};
    tuner t = {.truth = truth, .index = index, .recall = recall, .most_seconds = most_seconds, .progress = progress};
    RD_TRY(find_limits(&t));
    effort at;
    RD_TRY(find_least_dial(&t, &at, &out->score, &out->verdict));
    if (out->verdict != RD_REACHED) {
        out->score = t.highest;
        return RADDLE_OK;
    }
    if (t.recipe.has_refiner) RD_TRY(balance_refining(&t, &at, &out->score));
    if (out->score.sure_recall < recall) { /* nothing was missed, but on too few queries to show such a recall */
        at = (effort){rd_min(2 * at.dial, t.most.dial), rd_min(2 * at.candidates, t.most.candidates)};
        RD_TRY(measure(&t, at, &out->score));
    }
    RD_TRY(time_again(&t, at, &out->score));
    out->settings = settings_for(&t, at);
    if (out->score.seconds > most_seconds) out->verdict = RD_TOO_SLOW;
    return RADDLE_OK;
}
