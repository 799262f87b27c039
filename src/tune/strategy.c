/* After the seeds, a model picks from a pool: all that is untried or, in a large space, mutants of the fastest. */
#include "tune/strategy.h"

#include <math.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "tune/model.h"

enum { SMALL_SPACE = 64, POOL = 768, MOST_MODELLED = 256, PARENTS = 8, MOST_DRAWS = 32 * POOL };

#define REAL_GAIN 0.99

void rd_strategy_free(rd_strategy *strategy) { free(strategy->samples); }

rd_sample *rd_strategy_find(const rd_strategy *strategy, const rd_configuration *configuration) {
    for (int i = 0; i < strategy->count; i++)
        if (rd_configurations_equal(&strategy->samples[i].configuration, configuration)) return &strategy->samples[i];
    return NULL;
}

static bool is_among(const rd_configuration *list, int count, const rd_configuration *configuration) {
    while (count > 0 && !rd_configurations_equal(&list[count - 1], configuration)) count--;
    return count > 0;
}

void rd_strategy_seed(rd_strategy *strategy, const rd_configuration *seed) {
    const rd_configuration own = rd_space_project(strategy->space, seed);
    if (strategy->seed_count < RD_MAX_SEEDS && !is_among(strategy->seeds, strategy->seed_count, &own) &&
        rd_space_allows(strategy->space, &own))
        strategy->seeds[strategy->seed_count++] = own;
}

raddle_status rd_strategy_record(rd_strategy *strategy, const rd_configuration *configuration, double seconds) {
    rd_sample *sample = rd_strategy_find(strategy, configuration);
    if (!sample) {
        rd_sample *longer = rd_reallocate(strategy->samples, strategy->count + 1, sizeof *longer);
        if (!longer) return RADDLE_NO_MEMORY;
        strategy->samples = longer;
        sample = &longer[strategy->count++];
    }
    *sample = (rd_sample){*configuration, seconds};
    return RADDLE_OK;
}

static bool precedes(const rd_sample *a, const rd_sample *b) {
    return a->seconds < b->seconds || (a->seconds == b->seconds && a < b);
}

/* The next in order of time; the first after NULL. */
static const rd_sample *after(const rd_strategy *strategy, const rd_sample *last) {
    const rd_sample *next = NULL;
    for (int i = 0; i < strategy->count; i++) {
        const rd_sample *sample = &strategy->samples[i];
        if ((!last || precedes(last, sample)) && (!next || precedes(sample, next))) next = sample;
    }
    return next;
}

const rd_sample *rd_strategy_ranked(const rd_strategy *strategy, int rank) {
    const rd_sample *sample = after(strategy, NULL);
    while (sample && rank-- > 0) sample = after(strategy, sample);
    return sample && isfinite(sample->seconds) ? sample : NULL;
}

bool rd_strategy_has_stalled(const rd_strategy *strategy, double patience) {
    int barren = 0;
    double best = INFINITY;
    for (int i = 0; i < strategy->count; i++, barren++)
        if (strategy->samples[i].seconds < REAL_GAIN * best) best = strategy->samples[i].seconds, barren = -1;
    return strategy->space->size > SMALL_SPACE && barren >= patience * (12 + 4 * strategy->space->dimensions);
}

typedef struct {
    const rd_strategy *strategy;
    uint64_t random;
    int count;
    rd_configuration list[POOL];
} pool;

static uint64_t draw(pool *p, int64_t below) {
    return rd_mix(p->random += UINT64_C(0x9e3779b97f4a7c15)) % (uint64_t)below;
}

static void offer(pool *p, const rd_configuration *configuration) {
    if (p->count < POOL && rd_space_allows(p->strategy->space, configuration) &&
        !rd_strategy_find(p->strategy, configuration) && !is_among(p->list, p->count, configuration))
        p->list[p->count++] = *configuration;
}

static void offer_neighbours(pool *p, const rd_configuration *centre) {
    const rd_space *space = p->strategy->space;
    for (int d = 0; d < space->dimensions; d++)
        for (int choice = 0; choice < rd_space_choices(space, d); choice++) {
            rd_configuration neighbour = *centre;
            rd_space_choose(space, d, choice, &neighbour);
            offer(p, &neighbour);
        }
}

/* Requirements tie parameters together, so a mutant may change several. */
static void offer_mutant(pool *p, const rd_configuration *parent, const rd_configuration *mate) {
    const rd_space *space = p->strategy->space;
    rd_configuration child = *parent;
    const bool is_cross = draw(p, 3) == 0;
    for (int d = 0; d < space->dimensions && is_cross; d++)
        if (draw(p, 2)) child.values[space->varied[d]] = mate->values[space->varied[d]];
    for (int changes = (int)draw(p, 3) + !is_cross; changes > 0; changes--) {
        const int d = (int)draw(p, space->dimensions);
        rd_space_choose(space, d, (int)draw(p, rd_space_choices(space, d)), &child);
    }
    offer(p, &child);
}

static void fill_pool(pool *p, const rd_configuration *anchor) {
    const rd_space *space = p->strategy->space;
    if (space->size > POOL) {
        const rd_configuration *parents[PARENTS];
        for (int i = 0; i < PARENTS; i++) {
            const rd_sample *sample = rd_strategy_ranked(p->strategy, i);
            parents[i] = sample ? &sample->configuration : anchor;
        }
        offer_neighbours(p, anchor);
        for (int i = 0; i < MOST_DRAWS && p->count < POOL * 3 / 4; i++)
            offer_mutant(p, parents[draw(p, (int64_t)draw(p, PARENTS) + 1)], parents[draw(p, PARENTS)]);
    }
    const int64_t size = (int64_t)fmin(space->size, 0x1p62), start = (int64_t)draw(p, size);
    enum { PRIME = 1000003 }; /* divides no size, so that the walk meets every point */
    for (int64_t i = 0; i < rd_min(size, MOST_DRAWS) && p->count < POOL; i++) {
        const uint64_t number = size > MOST_DRAWS ? draw(p, size) : (uint64_t)((start + i * PRIME) % size);
        const rd_configuration point = rd_space_point(space, number);
        offer(p, &point);
    }
}

/* Ranks need no scale, and differences near the best matter most. */
static double cost_of(int rank) { return log(8 + rank); }

static raddle_status pick(const pool *p, const rd_configuration *anchor, int first, int wanted, rd_configuration *out) {
    const rd_strategy *strategy = p->strategy;
    const rd_sample *sample = NULL;
    const int measured = (int)rd_min(strategy->count, MOST_MODELLED), count = measured + p->count - first;
    rd_model_point *points = rd_allocate(count + 1, sizeof *points);
    if (!points) return RADDLE_NO_MEMORY;
    for (int i = 0; i < measured; i++) {
        sample = after(strategy, sample);
        rd_space_locate(strategy->space, &sample->configuration, points[i].place);
        points[i].cost = cost_of(isfinite(sample->seconds) ? i : measured);
    }
    for (int i = measured; i < count; i++)
        rd_space_locate(strategy->space, &p->list[first + i - measured], points[i].place);
    rd_space_locate(strategy->space, anchor, points[count].place);
    int picked[RD_MAX_BATCH];
    const raddle_status status =
        rd_model_pick(points, count, measured, strategy->space->dimensions, count, wanted, picked);
    for (int i = 0; i < wanted && status == RADDLE_OK; i++) out[i] = p->list[first + picked[i] - measured];
    free(points);
    return status;
}

raddle_status rd_strategy_propose(const rd_strategy *strategy, int wanted, rd_configuration *batch, int *count) {
    pool *p = rd_allocate(1, sizeof *p);
    if (!p) return RADDLE_NO_MEMORY;
    p->strategy = strategy;
    p->random = rd_mix((uint64_t)strategy->count);
    for (int i = 0; i < strategy->seed_count; i++) offer(p, &strategy->seeds[i]);
    const int seeds = p->count;
    const rd_sample *best = rd_strategy_ranked(strategy, 0);
    rd_configuration anchor = strategy->seed_count ? strategy->seeds[0] : rd_space_point(strategy->space, 0);
    if (best) anchor = best->configuration;
    if (seeds < wanted) fill_pool(p, &anchor);
    *count = (int)rd_min(wanted, p->count);
    const bool has_choice = seeds < *count;
    for (int i = 0; i < *count; i++) batch[i] = p->list[i];
    const raddle_status status = has_choice ? pick(p, &anchor, seeds, *count - seeds, batch + seeds) : RADDLE_OK;
    free(p);
    return status;
}
