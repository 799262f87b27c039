/* Arithmetic on sizes, which are signed 64-bit numbers throughout. */
#ifndef RD_BASE_SIZES_H
#define RD_BASE_SIZES_H

#include <stdbool.h>
#include <stdint.h>

#define RD_COUNT(array) ((int)(sizeof(array) / sizeof((array)[0])))
#define RD_KIB INT64_C(1024)
#define RD_MIB (1024 * RD_KIB)

static inline int64_t rd_min(int64_t a, int64_t b) { return a < b ? a : b; }
static inline int64_t rd_max(int64_t a, int64_t b) { return a > b ? a : b; }
static inline int64_t rd_clamp(int64_t n, int64_t low, int64_t high) { return rd_min(rd_max(n, low), high); }
static inline int64_t rd_divide_up(int64_t n, int64_t unit) { return n / unit + (n % unit != 0); }
static inline int64_t rd_round_up(int64_t n, int64_t unit) { return rd_divide_up(n, unit) * unit; }
static inline int64_t rd_round_down(int64_t n, int64_t unit) { return n / unit * unit; }

/* False if a factor is negative or the product overflows. */
static inline bool rd_multiply(int64_t a, int64_t b, int64_t *product) {
    return !__builtin_mul_overflow(a, b, product) && a >= 0 && b >= 0;
}

#endif
