/* Operands for the tuner. Each element follows from its place, so a reference needs no copy of a large matrix. */
#ifndef RD_BLAS_PATTERN_H
#define RD_BLAS_PATTERN_H

#include <complex.h>
#include <stdbool.h>

#include <raddle/blas.h>

/* Values repeat after this many places: a prime, so that no tile or pitch meets the same ones again. */
enum { RD_PATTERN_PERIOD = 8191 };

typedef struct {
    raddle_matrix view; /* the owner may transpose it, or give it a structure */
    int64_t elements;
    uint64_t seed;
    double scale; /* a power of two; parts have eight bits, so that every type holds them, and lie within this */
} rd_pattern;

/* A matrix by columns, which are `pitch` apart. Free it even after a failure. */
raddle_status rd_pattern_create(raddle_queue *queue, raddle_type type, int64_t rows, int64_t columns, int64_t pitch,
                                uint64_t seed, double scale, rd_pattern *out);
void rd_pattern_free(rd_pattern *pattern);

/* Writes the first values again. */
raddle_status rd_pattern_reset(raddle_queue *queue, const rd_pattern *pattern);

/* The first value of an element of the view. */
double complex rd_pattern_at(const rd_pattern *pattern, int64_t i, int64_t j);

/* What the device now holds in `count` elements of its memory, from number `first`. */
raddle_status rd_pattern_read(raddle_queue *queue, const rd_pattern *pattern, int64_t first, int64_t count,
                              double complex *out);

#endif
