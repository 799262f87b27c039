/* The integer products of a scan may drop no row that its decoded vector would have kept, whatever the data, and must
 * drop most rows of ordinary data. RADDLE_TEST_SEEDS sets how many cases of each kind are made. */
#include <inttypes.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "support/attacks.h"
#include "support/harness.h"
#include "support/oracle.h"
#include "support/random.h"

static const char *const kinds[] = {"IVF3,Flat", "SQfp16",  "IVF2,SQbf16",  "SQ8",          "IVF3,SQ8",    "SQ4",
                                    "IVF2,SQ6",  "PQ4x4fs", "IVF3,PQ4x4fs", "IVF2,PQ4x3",   "PQ2",         "IVF2,PQ4x6",
                                    "PQ4x9",     "RaBitQ",  "IVF3,RaBitQ",  "IVF2,RaBitQ4", "IVF2,RaBitQ7"};
static const raddle_search_settings every_list = {.size = sizeof every_list, .probes = 1000};

/* Data that cannot be learnt from is refused, and the codec then learns from ordinary data. */
static raddle_index *index_for(const char *kind, const collection *base, uint64_t *seed) {
    const raddle_index_options options = {
        .size = sizeof options, .dim = (uint32_t)base->dim, .metric = base->metric, .factory = kind};
    const raddle_array early = raddle_host_array(base->vectors, RADDLE_F32, base->count * 7 / 10, base->dim);
    const raddle_array late =
        raddle_host_array(base->vectors + early.rows * base->dim, RADDLE_F32, base->count - early.rows, base->dim);
    raddle_index *index;
    OK(raddle_index_create(device, &options, &index));
    OK(raddle_index_configure(index, &every_list));
    const raddle_status learnt = raddle_index_train(index, &early, NULL);
    if (learnt != RADDLE_OK) {
        assert_int_equal(learnt, RADDLE_INVALID);
        raddle_array ordinary = early;
        ordinary.data = attack_rows(0, base->dim, 0, false, early.rows, seed);
        OK(raddle_index_train(index, &ordinary, NULL));
        free(ordinary.data);
    }
    OK(raddle_index_add(index, &early, NULL, NULL));
    OK(raddle_index_add(index, &late, NULL, NULL));
    return index;
}

typedef struct {
    int64_t *ids;
    float *distances;
} answer;

static answer ask(const raddle_index *index, const raddle_array *queries, int64_t k) {
    const answer found = {zeroed(queries->rows * k, sizeof(int64_t)), zeroed(queries->rows * k, sizeof(float))};
    const raddle_array ids = raddle_host_array(found.ids, RADDLE_I64, queries->rows, k);
    const raddle_array distances = raddle_host_array(found.distances, RADDLE_F32, queries->rows, k);
    OK(raddle_index_search(index, queries, k, &ids, &distances, NULL));
    return found;
}

/* A search for every row never has a cutoff, and so measures each. */
static bool begins_the_full_ranking(const raddle_index *index, const raddle_array *queries, int64_t k, int64_t rows) {
    const answer all = ask(index, queries, rows), some = ask(index, queries, k);
    bool agree = true;
    for (int64_t at = 0; at < queries->rows * k; at++)
        agree &= some.ids[at] == all.ids[at / k * rows + at % k] &&
                 some.distances[at] == all.distances[at / k * rows + at % k];
    free(all.ids), free(all.distances), free(some.ids), free(some.distances);
    return agree;
}

static void attack_once(const char *kind, int attack, uint64_t first_seed) {
    static const int dims[] = {4, 8, 28, 32, 52, 132}, ks[] = {1, 2, 5, 33}, batches[] = {1, 3, 12, 37};
    uint64_t seed = rd_hash(first_seed * 100 + (uint64_t)attack, kind, (int64_t)strlen(kind));
    const int dim = dims[random_below(&seed, RD_COUNT(dims))];
    const uint64_t flavour = random_bits(&seed);
    const int64_t rows = 760 + random_below(&seed, 400), k = ks[random_below(&seed, RD_COUNT(ks))];
    const int64_t count = batches[random_below(&seed, RD_COUNT(batches))];
    const collection base = {(raddle_metric)random_below(&seed, 2), dim, rows,
                             attack_rows(attack, dim, flavour, false, rows, &seed), NULL};
    const raddle_array queries =
        raddle_host_array(attack_rows(attack, dim, flavour, true, count, &seed), RADDLE_F32, count, dim);
    for (int64_t i = 0; i < rows * dim && strstr(kind, "16"); i++)
        if (fabsf(base.vectors[i]) > (strstr(kind, "fp16") ? 65504 : 3e38F))
            base.vectors[i] *= INFINITY; /* or it is refused */
    if (count > 1) memcpy(queries.data, base.vectors + random_below(&seed, rows) * dim, (size_t)dim * sizeof(float));
    raddle_index *index = index_for(kind, &base, &seed);
    if (!begins_the_full_ranking(index, &queries, k, rows))
        fail_msg("%s, attack \"%s\", seed %" PRIu64 ", metric %d: %" PRId64 " x %d, k = %" PRId64 ", %" PRId64
                 " queries",
                 kind, attack_name(attack), first_seed, (int)base.metric, rows, dim, k, count);
    raddle_index_free(index);
    free(queries.data);
    free(base.vectors);
}

TEST(every_codec_withstands_every_attack) {
    const char *asked = getenv("RADDLE_TEST_SEEDS"), *isa = getenv("RADDLE_ISA");
    const int step = !asked && isa && !strcmp(isa, "baseline") ? 5 : 1; /* where each fma is a call */
    for (uint64_t seed = 0; seed < (asked ? strtoull(asked, NULL, 10) : 1); seed++)
        for (int kind = 0; kind < RD_COUNT(kinds); kind++)
            for (int attack = kind % step; attack_name(attack); attack += step) attack_once(kinds[kind], attack, seed);
}

static void decode_all(const raddle_index *index, const collection *base) {
    int64_t *numbers = zeroed(base->count, sizeof *numbers);
    for (int64_t row = 0; row < base->count; row++) numbers[row] = row;
    const raddle_array ids = raddle_host_array(numbers, RADDLE_I64, base->count, 1);
    const raddle_array vectors = raddle_host_array(base->vectors, RADDLE_F32, base->count, base->dim);
    OK(raddle_index_reconstruct(index, &ids, &vectors, NULL));
    free(numbers);
}

TEST(results_are_those_of_the_decoded_vectors_and_few_are_measured) {
    enum { ROWS = 4000, DIM = 44, QUERIES = 40, K = 10 };
    for (int kind = 0; kind < RD_COUNT(kinds); kind++)
        for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_INNER_PRODUCT; metric++) {
            uint64_t seed = 5;
            const collection base = {metric, DIM, ROWS, attack_rows(0, DIM, 0, false, ROWS + QUERIES, &seed), NULL};
            const raddle_array queries =
                raddle_host_array(base.vectors + (int64_t)ROWS * DIM, RADDLE_F32, QUERIES, DIM);
            raddle_index *index = index_for(kinds[kind], &base, &seed);
            int64_t measured = 0;
            OK(raddle_index_search(
                index, &queries, K, NULL, NULL,
                &(raddle_search_options){.size = sizeof(raddle_search_options), .distances_computed = &measured}));
            assert_in_range(measured, QUERIES * K, QUERIES * ROWS / 10);
            decode_all(index, &base);
            if (!strstr(kinds[kind], "RaBitQ")) { /* whose distances are estimates, made after a rotation */
                assert_true(nearest_agree(index, &base, queries.data, QUERIES, K, NULL));
                assert_true(nearest_agree(index, &base, queries.data, 1, 300, NULL));
                assert_true(range_agrees(index, &base, queries.data, 3, metric == RADDLE_L2 ? 50 : 8, NULL));
            }
            raddle_index_free(index);
            free(base.vectors);
        }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(results_are_those_of_the_decoded_vectors_and_few_are_measured),
                                       cmocka_unit_test(every_codec_withstands_every_attack)};
    RUN_ON_DEVICE(tests);
}
