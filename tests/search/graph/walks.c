/* What walks find in a graph that was built in one go. */
#include <math.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "search/graph/fixture.h"
#include "search/kernels/shapes.h"
#include "support/oracle.h"
#include "support/random.h"

enum { ROWS = 2000, DIM = 40, DEGREE = 16 };

#define FOR_METRICS(metric) for (raddle_metric metric = RADDLE_L2; (metric) <= RADDLE_INNER_PRODUCT; (metric)++)

static fixture *built(raddle_metric metric) {
    fixture *it = fixture_new(device, metric, DIM, DEGREE, ROWS);
    OK(grow_to(it, ROWS, NULL));
    return it;
}

TEST(recall_rises_with_breadth) {
    FOR_METRICS(metric) {
        fixture *it = built(metric);
        free(links_of(it));
        assert_at_least(recall_at(it, 10), 0.85);
        assert_at_least(recall_at(it, 64), 0.985);
        assert_at_least(recall_at(it, ROWS), 1);
        fixture_free(it);
    }
}

TEST(k_may_be_far_above_the_breadth) {
    fixture *it = fixture_new(device, RADDLE_L2, 8, DEGREE, 3000);
    OK(grow_to(it, 3000, NULL));
    assert_at_least(recall_of(it, (request){.queries = 10, .k = 300, .breadth = 16}), 0.99);
    assert_at_least(recall_of(it, (request){.queries = 3, .k = 1000, .breadth = 32}), 0.999);
    assert_at_least(recall_of(it, (request){.queries = 2, .k = 5000, .breadth = 1}), 1);
    fixture_free(it);
}

TEST(a_query_finds_the_same_alone_as_in_a_batch) {
    fixture *it = built(RADDLE_L2);
    int64_t width, *all = candidates_for(it, (request){.queries = QUERIES, .k = K, .breadth = 20}, &width);
    for (int64_t query = 0; query < QUERIES; query += 7) {
        int64_t *alone = candidates_for(it, (request){query, 1, K, 20, NULL}, &width);
        assert_memory_equal(alone, all + query * width, (size_t)width * sizeof *all);
        free(alone);
    }
    free(all);
    fixture_free(it);
}

TEST(every_device_builds_the_same_graph_and_finds_the_same) {
    raddle_device *cpu;
    assert_int_equal(setenv("RADDLE_ISA", "baseline", 1), 0);
    OK(raddle_device_open("cpu", &(raddle_device_options){.size = sizeof(raddle_device_options), .threads = 1}, &cpu));
    FOR_METRICS(metric) {
        fixture *both[] = {fixture_new(device, metric, 300, 80, 1200), fixture_new(cpu, metric, 300, 80, 1200)};
        uint32_t *links[2];
        int64_t width, *found[2];
        for (int i = 0; i < 2; i++) {
            OK(grow_to(both[i], 1100, NULL));
            OK(grow_to(both[i], 1200, NULL));
            OK(remove_range(both[i], 40, 50, NULL));
            links[i] = links_of(both[i]);
            found[i] = candidates_for(both[i], (request){.queries = QUERIES, .k = K, .breadth = 12}, &width);
            fixture_free(both[i]);
        }
        assert_true(memcmp(links[0], links[1], sizeof(uint32_t[1190][80])) == 0);
        assert_true(memcmp(found[0], found[1], (size_t)(QUERIES * width) * sizeof(int64_t)) == 0);
        for (int i = 0; i < 2; i++) free(links[i]), free(found[i]);
    }
    raddle_device_close(cpu);
}

TEST(tiny_graphs_of_any_shape_give_every_row) {
    static const int counts[] = {1, 2, 3, 17, 70}, dims[] = {1, 33, 1000}, degrees[] = {1, 4, 600};
    for (int i = 0; i < RD_COUNT(counts); i++)
        for (int j = 0; j < RD_COUNT(dims); j++) {
            fixture *it = fixture_new(device, (raddle_metric)(i % 2), dims[j], degrees[(i + j) % 3], counts[i]);
            OK(grow_to(it, counts[i], NULL));
            free(links_of(it));
            assert_at_least(recall_of(it, (request){.queries = 3, .k = 100, .breadth = 1}), 1);
            fixture_free(it);
        }
}

TEST(a_filter_of_any_selectivity_keeps_recall) {
    static const int one_in[] = {2, 3, 10, 500};
    fixture *it = built(RADDLE_L2);
    for (int i = 0; i < RD_COUNT(one_in); i++) {
        uint32_t allowed[ROWS / 32 + 1] = {0};
        for (int row = 0; row < ROWS; row += one_in[i]) allowed[row / 32] |= 1U << row % 32;
        assert_at_least(recall_of(it, (request){0, QUERIES, K, 32, allowed}), 0.98);
    }
    fixture_free(it);
}

TEST(a_filter_that_allows_nothing_nearby_still_gives_k_rows) {
    fixture *it = fixture_new(device, RADDLE_L2, DIM, DEGREE, ROWS);
    uint32_t allowed[ROWS / 32 + 1] = {0};
    for (int row = 0; row < ROWS; row += 2) row_at(it, row)[0] += 100, allowed[row / 32] |= 1U << row % 32;
    OK(grow_to(it, ROWS, NULL));
    assert_at_least(recall_of(it, (request){0, 20, K, 32, allowed}), 0.97);
    fixture_free(it);
}

/* The copies are of the most central vector, which many walks pass. */
TEST(walks_get_out_of_thousands_of_copies) {
    FOR_METRICS(metric) {
        fixture *it = fixture_new(device, metric, DIM, DEGREE, 2 * (int64_t)ROWS);
        for (int row = 0; row < 2 * ROWS; row += 2)
            for (int j = 0; j < DIM; j++) row_at(it, row)[j] = 0.25F;
        memcpy(query_at(it, 0), row_at(it, 0), sizeof(float[DIM]));
        OK(grow_to(it, 2 * (int64_t)ROWS, NULL));
        free(links_of(it));
        assert_at_least(recall_at(it, 64), 0.97);
        if (metric == RADDLE_L2) assert_at_least(recall_of(it, (request){.queries = 1, .k = 100, .breadth = 16}), 1);
        fixture_free(it);
    }
}

TEST(walks_reach_clusters_that_lie_far_apart) {
    fixture *it = fixture_new(device, RADDLE_L2, DIM, DEGREE, ROWS);
    for (int row = 0; row < ROWS; row++) row_at(it, row)[row % DIM] += 150;
    for (int query = 0; query < QUERIES; query++) query_at(it, query)[query % DIM] += 150;
    OK(grow_to(it, ROWS, NULL));
    assert_at_least(recall_at(it, 64), 0.97);
    fixture_free(it);
}

TEST(nan_is_never_proposed_and_spoils_nothing_else) {
    FOR_METRICS(metric) {
        fixture *it = fixture_new(device, metric, DIM, DEGREE, ROWS);
        for (int row = 0; row < ROWS; row += 3) row_at(it, row)[row % DIM] = row % 2 ? NAN : -NAN;
        if (metric == RADDLE_L2) row_at(it, 1)[2] = INFINITY, row_at(it, 2)[0] = -3e38F;
        query_at(it, 1)[5] = NAN;
        OK(grow_to(it, ROWS, NULL));
        assert_at_least(recall_at(it, 64), 0.985);
        for (int64_t k = K; k < 2 * (int64_t)ROWS; k *= 300) {
            int64_t width, *found = candidates_for(it, (request){.queries = 3, .k = k, .breadth = 16}, &width);
            for (int64_t i = 0; i < 3 * width; i++) assert_true(i / width == 1 ? found[i] == -1 : found[i] % 3 != 0);
            free(found);
        }
        assert_at_least(recall_of(it, (request){.queries = 1, .k = ROWS, .breadth = 16}), 1);
        fixture_free(it);
    }
}

static void move_values(float *vector, float scale, float offset) {
    for (int j = 0; j < DIM; j++) vector[j] = vector[j] * scale + offset;
}

TEST(scale_and_offset_do_not_matter) {
    static const float scales[] = {1e-25F, 1e25F, 1}, offsets[] = {0, 0, 1e4F};
    FOR_METRICS(metric)
    for (int i = 0; i < RD_COUNT(scales); i++) {
        fixture *it = fixture_new(device, metric, DIM, DEGREE, ROWS / 2);
        for (int row = 0; row < ROWS / 2; row++) move_values(row_at(it, row), scales[i], offsets[i]);
        for (int query = 0; query < QUERIES; query++) move_values(query_at(it, query), scales[i], offsets[i]);
        OK(grow_to(it, ROWS / 2, NULL));
        assert_at_least(recall_at(it, 64), 0.98);
        fixture_free(it);
    }
}

TEST(inner_products_find_rows_of_unequal_lengths) {
    fixture *it = fixture_new(device, RADDLE_INNER_PRODUCT, DIM, 32, ROWS);
    for (int row = 0; row < ROWS; row++) move_values(row_at(it, row), expf(0.7F * random_normal(&it->seed)), 0);
    OK(grow_to(it, ROWS, NULL));
    assert_at_least(recall_at(it, 64), 0.98);
    fixture_free(it);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(recall_rises_with_breadth),
                                       cmocka_unit_test(k_may_be_far_above_the_breadth),
                                       cmocka_unit_test(a_query_finds_the_same_alone_as_in_a_batch),
                                       cmocka_unit_test(every_device_builds_the_same_graph_and_finds_the_same),
                                       cmocka_unit_test(tiny_graphs_of_any_shape_give_every_row),
                                       cmocka_unit_test(a_filter_of_any_selectivity_keeps_recall),
                                       cmocka_unit_test(a_filter_that_allows_nothing_nearby_still_gives_k_rows),
                                       cmocka_unit_test(walks_get_out_of_thousands_of_copies),
                                       cmocka_unit_test(walks_reach_clusters_that_lie_far_apart),
                                       cmocka_unit_test(nan_is_never_proposed_and_spoils_nothing_else),
                                       cmocka_unit_test(scale_and_offset_do_not_matter),
                                       cmocka_unit_test(inner_products_find_rows_of_unequal_lengths)};
    RUN_ON_DEVICE(tests);
}
