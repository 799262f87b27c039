#include "support/attacks.h"

#include <float.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "support/oracle.h"
#include "support/random.h"

/* One component to be made. `noise` is normal; `flavour` is drawn for the case, and `fate` for the vector. */
typedef struct {
    float noise;
    int j, dim;
    double position; /* of the vector among its kind, from 0 to 1 */
    bool is_query;
    uint64_t flavour, fate;
} cell;

#define PICK(choices, number) (choices)[(number) % (uint64_t)RD_COUNT(choices)]

static const float magnitudes[] = {1e-44F, 1e-38F, 1e-30F, 1e-23F, 1e-20F, 1e-12F, 1e-6F,
                                   1e6F,   1e12F,  1e17F,  1e19F,  1e30F,  5e37F};
static const float offsets[] = {1e2F, 1e4F, 1e5F, 1e6F, 1e7F};

static float ordinary(cell c) { return c.noise; }
static float scaled(cell c) { return c.noise * PICK(magnitudes, c.flavour); }
static float scaled_apart(cell c) { return c.noise * PICK(magnitudes, c.is_query ? c.flavour >> 20 : c.flavour); }
static float mixed_scales(cell c) { return c.noise * (c.fate % 4 ? 1 : PICK(magnitudes, c.fate >> 8)); }
static float offset(cell c) { return c.noise + PICK(offsets, c.flavour); }
static float offset_queries(cell c) { return c.is_query ? offset(c) : c.noise; }
static float offset_base(cell c) { return c.is_query ? c.noise : offset(c); }
static float far_clusters(cell c) {
    return c.noise + (rd_mix(c.fate % 3 * 99991 + (uint64_t)c.j) % 2 ? 1.0F : -1.0F) * PICK(offsets, c.flavour);
}
static float loud_dimensions(cell c) { return c.noise * (c.j % 41 ? 1 : PICK(offsets, c.flavour)); }
static float ties(cell c) { return c.j < 6 ? roundf(c.noise) : 0; }
static float near_copies(cell c) {
    return (float)(rd_mix(c.fate % 5 * 99991 + (uint64_t)c.j) % 1000) * (1 + c.noise * FLT_EPSILON);
}
static float sorted(cell c) {
    return c.noise + (c.is_query ? 0 : (float)(300 * (c.flavour % 2 ? c.position : 1 - c.position)));
}
static float sparse(cell c) { return fabsf(c.noise) > 2 && c.fate % 8 ? c.noise : 0; }

/* The last rows arrive after the frame was fitted, and are nothing like the first. */
static float late_change(cell c) {
    if (c.position < 0.7) return c.noise;
    return c.flavour % 2 ? c.noise * PICK(magnitudes, c.flavour >> 8) : c.noise + PICK(offsets, c.flavour >> 8);
}

static float not_finite(cell c) {
    static const float specials[] = {NAN, INFINITY, -INFINITY, FLT_MAX, -FLT_MAX};
    return c.fate % 8 == 0 && (c.fate >> 8) % (uint64_t)c.dim == (uint64_t)c.j ? PICK(specials, c.fate >> 40) : c.noise;
}

/* Most components are 0, so the centre is too, and the largest is a multiple of both 63 and 127. Codes are then exact
 * and no rounding error pads the margin: only its small terms are left. */
static float on_the_grid(cell c) {
    const bool is_set = (c.fate + (uint64_t)c.j) % 3 == 0;
    return is_set ? copysignf(8001 * (1 + (float)(c.fate >> 50) / 4096), c.noise) : 0;
}

/* Every component is rounded the same way, by almost half a step, and the query lies along that error. */
static float aligned_errors(cell c) {
    const float step = (float)(c.fate >> 20 & 15) + (c.fate % 2 ? 0.499F : 0.501F);
    if (!c.is_query && c.fate % 16 > 6) return 0;
    return c.j == 0 ? 127 : c.fate % 4 < 2 ? step : -step;
}

static const struct {
    const char *name;
    float (*component)(cell c);
} attacks[] = {{"ordinary", ordinary},
               {"scaled", scaled},
               {"scaled apart", scaled_apart},
               {"mixed scales", mixed_scales},
               {"offset", offset},
               {"offset queries", offset_queries},
               {"offset base", offset_base},
               {"far clusters", far_clusters},
               {"loud dimensions", loud_dimensions},
               {"ties", ties},
               {"near copies", near_copies},
               {"sorted", sorted},
               {"sparse", sparse},
               {"late change", late_change},
               {"not finite", not_finite},
               {"on the grid", on_the_grid},
               {"aligned errors", aligned_errors}};

const char *attack_name(int number) { return number < RD_COUNT(attacks) ? attacks[number].name : NULL; }

static float *make(int number, cell c, int64_t rows, uint64_t *seed) {
    float *vectors = zeroed(rows * c.dim, sizeof *vectors);
    for (int64_t row = 0; row < rows; row++) {
        c.fate = random_bits(seed);
        c.position = (double)row / (double)rows;
        for (c.j = 0; c.j < c.dim; c.j++) {
            c.noise = random_normal(seed);
            vectors[row * c.dim + c.j] = attacks[number].component(c);
        }
    }
    return vectors;
}

static bool tightest_radii_agree(const raddle_index *index, const collection *base, const float *queries, int64_t count,
                                 uint64_t *seed) {
    bool agree = true;
    for (int trial = 0; trial < 4 && agree; trial++) {
        const float *query = queries + random_below(seed, count) * base->dim;
        agree = pair_is_found_at_its_distance(index, base, query, random_below(seed, base->count));
    }
    return agree;
}

float *attack_rows(int number, int dim, uint64_t flavour, bool are_queries, int64_t rows, uint64_t *seed) {
    return make(number, (cell){.dim = dim, .flavour = flavour, .is_query = are_queries}, rows, seed);
}

bool withstands_attack(raddle_device *device, const char *variant, int number, raddle_metric metric,
                       uint64_t first_seed) {
    static const int dims[] = {1, 2, 3, 7, 31, 32, 50, 128, 150}, ks[] = {1, 2, 10, 33, 100},
                     batches[] = {1, 3, 19, 20};
    uint64_t seed = rd_mix(first_seed * 1000 + (uint64_t)number * 3 + metric);
    cell c = {.dim = PICK(dims, random_bits(&seed))};
    c.flavour = random_bits(&seed);
    const int64_t rows = 300 + random_below(&seed, 1200), early = rows * 7 / 10;
    const int64_t k = PICK(ks, random_bits(&seed)), count = PICK(batches, random_bits(&seed));
    collection base = {metric, c.dim, early, make(number, c, rows, &seed), NULL};
    c.is_query = true;
    float *queries = make(number, c, count, &seed);
    if (count > 1) memcpy(queries, base.vectors + random_below(&seed, rows) * c.dim, (size_t)c.dim * sizeof *queries);

    raddle_index *index = index_of(device, variant, &base);
    const raddle_array late = raddle_host_array(base.vectors + early * c.dim, RADDLE_F32, rows - early, c.dim);
    base.count = rows;
    const bool agree = index && raddle_index_add(index, &late, NULL, NULL) == RADDLE_OK &&
                       nearest_agree(index, &base, queries, count, k, NULL) &&
                       tightest_radii_agree(index, &base, queries, count, &seed);
    if (!agree)
        (void)fprintf(stderr,
                      "attack \"%s\", seed %" PRIu64 ", variant %s, metric %d: %" PRId64 " x %d, k = %" PRId64 "\n",
                      attacks[number].name, first_seed, variant, (int)metric, rows, c.dim, k);
    raddle_index_free(index);
    free(queries);
    free(base.vectors);
    return agree;
}
