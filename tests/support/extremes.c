#include <inttypes.h>
#include <stdio.h>

#include "base/sizes.h"
#include "support/attacks.h"
#include "support/oracle.h"
#include "support/random.h"

enum { MOST_ROWS = 5, MOST_DIM = 4, QUERIES = 4 };

static int draw(uint64_t *seed, int end) { return (int)random_below(seed, end); }

static int edge_exponent(uint64_t *seed) {
    static const int edges[] = {0,  0,  0,  0,  -149, -130, -100, -75, -70, -64, -50, -40, -30, -20, -10,
                                10, 20, 24, 30, 40,   44,   50,   55,  60,  63,  64,  70,  100, 120};
    const int edge = edges[draw(seed, RD_COUNT(edges))];
    return edge + draw(seed, 7) - 3;
}

static int exponent_near(uint64_t *seed, int usual) {
    const int kind = draw(seed, 6);
    return kind < 4 ? usual : kind == 4 ? usual + draw(seed, 60) - 30 : edge_exponent(seed);
}

/* Most of the patterns round to codes exactly, so that no rounding error pads the margin. */
static void add_pattern(uint64_t *seed, float *vector, int dim, int exponent) {
    const float mantissa = draw(seed, 2) ? 1 : 1 + (float)draw(seed, 1 << 23) * 0x1p-23F;
    const int pattern = draw(seed, 6);
    for (int j = 0; j < dim; j++) {
        const int number = draw(seed, 255 * 2);
        const float values[] = {0,
                                1,
                                number % 2 ? 1 : -1,
                                (float)(number % 3 - 1),
                                (float)(j ? number % 255 - 127 : 127) / 128,
                                random_normal(seed)};
        vector[j] += ldexpf(values[pattern] * mantissa, exponent);
    }
}

bool withstands_extremes(raddle_device *device, uint64_t first_seed) {
    uint64_t seed = rd_mix(first_seed);
    float vectors[MOST_ROWS * MOST_DIM], offset[MOST_DIM] = {0};
    collection base = {.metric = (raddle_metric)(first_seed % 3), .dim = 1 + draw(&seed, MOST_DIM), .vectors = vectors};
    base.count = 1 + draw(&seed, MOST_ROWS);
    const int usual = edge_exponent(&seed);
    const size_t row_bytes = (size_t)base.dim * sizeof(float);
    if (draw(&seed, 2))
        add_pattern(&seed, offset, base.dim, draw(&seed, 2) ? usual + draw(&seed, 26) : edge_exponent(&seed));
    for (int64_t row = 0; row < base.count; row++)
        add_pattern(&seed, memcpy(vectors + row * base.dim, offset, row_bytes), base.dim, exponent_near(&seed, usual));
    raddle_index *index = index_of(device, NULL, &base);
    bool agree = index != NULL;
    for (int kind = 0; kind < QUERIES && agree; kind++) { /* free, near the offset, near a row, parallel to a row */
        float query[MOST_DIM] = {0};
        if (kind > 0)
            memcpy(query, kind == 1 ? offset : vectors + random_below(&seed, base.count) * base.dim, row_bytes);
        if (kind < 3) add_pattern(&seed, query, base.dim, exponent_near(&seed, usual));
        const float factor = kind < 3 ? 1 : ldexpf(1.37F, exponent_near(&seed, 0));
        for (int j = 0; j < base.dim; j++) query[j] *= factor;
        agree = each_pair_is_found_at_its_distance(index, &base, query);
    }
    if (!agree) (void)fprintf(stderr, "extremes, seed %" PRIu64 "\n", first_seed);
    raddle_index_free(index);
    return agree;
}
