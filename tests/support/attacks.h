/* Seeded data that attacks the filter's bound. */
#ifndef TESTS_ATTACKS_H
#define TESTS_ATTACKS_H

#include <stdbool.h>

#include <raddle/raddle.h>

/* The name of kind `number`, from 0; NULL past the last. */
const char *attack_name(int number);

/* New rows of that kind. The flavour picks its magnitudes. */
float *attack_rows(int number, int dim, uint64_t flavour, bool are_queries, int64_t rows, uint64_t *seed);

/* Makes one case of that kind, with a shape drawn from the seed, and compares nearest and range searches of it with
 * the oracle. Prints what differs, and how to repeat it. */
bool withstands_attack(raddle_device *device, const char *variant, int number, raddle_metric metric, uint64_t seed);

/* The same for a few short vectors whose exponents and offsets lie at the edges of f32 and of the frame. */
bool withstands_extremes(raddle_device *device, uint64_t seed);

#endif
