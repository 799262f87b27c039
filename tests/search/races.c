/* A small run of every portable kernel, for Oclgrind to watch for races and stray accesses. */
#include "base/sizes.h"
#include "support/harness.h"
#include "support/oracle.h"
#include "support/random.h"

enum { ROWS = 270, DIM = 5 };

static float vectors[ROWS * DIM];

TEST(search_filter_and_remove) {
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++) {
        collection base = {metric, DIM, ROWS, vectors, NULL};
        raddle_index *index = index_of(device, NULL, &base);
        assert_true(nearest_agree(index, &base, vectors, metric == RADDLE_L2 ? 17 : 2,
                                  metric == RADDLE_COSINE ? 140 : 3, NULL));
        const raddle_id_set first = {.size = sizeof first, .kind = RADDLE_ID_RANGE, .count = 100};
        const raddle_search_options only_first = {.size = sizeof only_first, .filter = &first};
        base.count = first.count;
        assert_true(range_agrees(index, &base, vectors, 2, 0.9F, &only_first));
        int64_t removed;
        OK(raddle_index_remove(index, &first, &removed, NULL));
        assert_int_equal(removed, first.count);
        raddle_index_free(index);
    }
}

TEST(cluster) {
    const raddle_array few = raddle_host_array(vectors, RADDLE_F32, 40, DIM);
    OK(raddle_kmeans(device, &few, 34, NULL, NULL,
                     &(raddle_kmeans_options){.size = sizeof(raddle_kmeans_options), .rounds = 1}));
}

int main(void) {
    uint64_t seed = 1;
    fill_normal(&seed, vectors, RD_COUNT(vectors));
    const struct CMUnitTest tests[] = {cmocka_unit_test(search_filter_and_remove), cmocka_unit_test(cluster)};
    RUN_ON_DEVICE(tests);
}
