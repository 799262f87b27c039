/* Seeded random numbers. */
#ifndef TESTS_RANDOM_H
#define TESTS_RANDOM_H

#include <math.h>

#include "base/hash.h"

static inline uint64_t random_bits(uint64_t *seed) { return rd_mix(*seed += UINT64_C(0x9e3779b97f4a7c15)); }
static inline int64_t random_below(uint64_t *seed, int64_t end) { return (int64_t)(random_bits(seed) % (uint64_t)end); }

/* The sum of four uniform numbers: near enough to a standard normal, and quick under a sanitizer. */
static inline float random_normal(uint64_t *seed) {
    const uint64_t bits = random_bits(seed);
    const int64_t sum = (int64_t)((bits & 0xffff) + (bits >> 16 & 0xffff) + (bits >> 32 & 0xffff) + (bits >> 48));
    return (float)(sum - 131070) / 37837.2F;
}

static inline float *fill_normal(uint64_t *seed, float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) values[i] = random_normal(seed);
    return values;
}

#endif
