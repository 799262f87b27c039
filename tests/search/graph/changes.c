/* Rows that come and go. The measure is a graph of the same rows, built in one go. */
#include <stdlib.h>

#include "search/graph/fixture.h"

enum { ROWS = 2000, DIM = 24, DEGREE = 16, NARROW = 12 };

static void expect_as_good_as_new(const fixture *it) {
    fixture *fresh = fixture_new(device, it->graph.metric, DIM, DEGREE, it->graph.count);
    memcpy(fresh->rows, it->rows, (size_t)(it->graph.count * it->depth) * sizeof(float));
    memcpy(fresh->queries, it->queries, (size_t)(QUERIES * it->depth) * sizeof(float));
    OK(grow_to(fresh, it->graph.count, NULL));
    free(links_of(it));
    assert_at_least(recall_at(it, NARROW), recall_at(fresh, NARROW) - 0.02);
    assert_at_least(recall_at(it, 64), 0.985);
    fixture_free(fresh);
}

TEST(rows_added_in_steps_of_any_size_keep_recall) {
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_INNER_PRODUCT; metric++) {
        fixture *it = fixture_new(device, metric, DIM, DEGREE, ROWS);
        for (int64_t count = 1; count < ROWS; count += count < 100 || count > ROWS - 200 ? 1 : count / 20)
            OK(grow_to(it, count, NULL));
        expect_as_good_as_new(it);
        fixture_free(it);
    }
}

TEST(rows_added_far_from_the_first_are_found) {
    fixture *it = fixture_new(device, RADDLE_L2, DIM, DEGREE, ROWS);
    for (int row = ROWS - 200; row < ROWS; row++) row_at(it, row)[3] += 60;
    for (int query = 0; query < QUERIES; query++) query_at(it, query)[3] += 60;
    OK(grow_to(it, ROWS - 200, NULL));
    OK(grow_to(it, ROWS, NULL));
    expect_as_good_as_new(it);
    fixture_free(it);
}

/* In the first frame, all the later rows round to nearly the same codes. */
TEST(the_frame_follows_rows_that_move_far) {
    enum { FIRST = 1000, LATER = 600 };
    for (int steps = 0; steps <= 10; steps += steps ? 9 : 1) {
        fixture *it = fixture_new(device, RADDLE_L2, DIM, DEGREE, FIRST + LATER);
        const int64_t first = steps ? FIRST : FIRST / 50;
        for (int64_t row = 0; row < first; row++)
            for (int j = 0; j < DIM; j++) row_at(it, row)[j] += 1e5F;
        OK(grow_to(it, first, NULL));
        OK(grow_to(it, first + LATER, NULL));
        for (int64_t left = FIRST; steps && left > 0; left -= FIRST / steps)
            OK(remove_range(it, left - FIRST / steps, left, NULL));
        expect_as_good_as_new(it);
        fixture_free(it);
    }
}

TEST(removals_of_any_size_keep_recall) {
    fixture *it = fixture_new(device, RADDLE_L2, DIM, DEGREE, 2 * (int64_t)ROWS);
    OK(grow_to(it, 2 * (int64_t)ROWS, NULL));
    for (int row = 0; row < 10; row++) OK(remove_range(it, row, row + 1, NULL));
    OK(remove_at_random(it, 0.3, NULL));
    expect_as_good_as_new(it);
    OK(remove_at_random(it, 0.8, NULL));
    expect_as_good_as_new(it);
    OK(remove_range(it, 1, it->graph.count, NULL));
    assert_at_least(recall_at(it, 1), 1);
    OK(remove_range(it, 0, 1, NULL));
    int64_t bytes = 0, borrowed = 0;
    rd_graph_measure(&it->graph, &bytes, &borrowed);
    assert_int_equal(bytes, 0);
    for (int row = 0; row < ROWS / 2; row++) draw_vector(it, row_at(it, row));
    OK(grow_to(it, ROWS / 2, NULL));
    expect_as_good_as_new(it);
    fixture_free(it);
}

TEST(recall_lasts_while_the_rows_are_replaced_twice_over) {
    fixture *it = fixture_new(device, RADDLE_L2, DIM, DEGREE, ROWS);
    OK(grow_to(it, ROWS, NULL));
    for (int round = 0; round < 10; round++) {
        OK(remove_at_random(it, 0.2, NULL));
        for (int64_t row = it->graph.count; row < ROWS; row++) draw_vector(it, row_at(it, row));
        OK(grow_to(it, ROWS, NULL));
    }
    expect_as_good_as_new(it);
    fixture_free(it);
}

/* So few rows beside so many that the graph is changed in place. */
TEST(single_rows_come_and_go_in_a_large_graph) {
    enum { MANY = 16500, ADDED = 20 };
    fixture *it = fixture_new(device, RADDLE_L2, DIM, DEGREE, MANY + ADDED);
    OK(grow_to(it, MANY, NULL));
    for (int query = 0; query < ADDED; query++) {
        OK(remove_range(it, query, query + 1, NULL));
        memcpy(row_at(it, it->graph.count), query_at(it, query), sizeof(float[DIM]));
        OK(grow_to(it, it->graph.count + 1, NULL));
    }
    free(links_of(it));
    assert_at_least(recall_of(it, (request){.queries = ADDED, .k = 1, .breadth = 32}), 1);
    assert_at_least(recall_at(it, 64), 0.98);
    fixture_free(it);
}

static int stop_at(void *threshold, double done) { return done >= *(const double *)threshold; }

TEST(a_cancelled_change_leaves_the_graph_as_it_was) {
    enum { HELD = 600 };
    const request asked = {.queries = QUERIES, .k = K, .breadth = NARROW};
    fixture *it = fixture_new(device, RADDLE_L2, DIM, DEGREE, ROWS);
    OK(grow_to(it, HELD, NULL));
    uint32_t *links = links_of(it);
    int64_t width, *found = candidates_for(it, asked, &width);
    double threshold = 0.1;
    const rd_progress progress = rd_progress_of(stop_at, &threshold);
    FAILS(grow_to(it, HELD + 100, &progress), RADDLE_CANCELLED, "cancelled");
    FAILS(grow_to(it, ROWS, &progress), RADDLE_CANCELLED, "cancelled");
    FAILS(remove_at_random(it, 0.6, &progress), RADDLE_CANCELLED, "cancelled");
    threshold = 0;
    FAILS(remove_at_random(it, 0.1, &progress), RADDLE_CANCELLED, "cancelled");
    assert_int_equal(it->graph.count, HELD);
    uint32_t *links_after = links_of(it);
    int64_t *found_after = candidates_for(it, asked, &width);
    assert_memory_equal(links, links_after, sizeof(uint32_t[HELD][DEGREE]));
    assert_memory_equal(found, found_after, (size_t)(QUERIES * width) * sizeof *found);
    free(links), free(links_after), free(found), free(found_after);
    fixture_free(it);
}

TEST(given_links_are_kept_and_can_be_added_to) {
    fixture *first = fixture_new(device, RADDLE_L2, DIM, DEGREE, ROWS),
            *it = fixture_new(device, RADDLE_L2, DIM, DEGREE, ROWS);
    OK(grow_to(first, ROWS - 300, NULL));
    uint32_t *links = links_of(first);
    const rd_row_source source = source_of(it);
    OK(rd_graph_adopt(&it->graph, it->queue, &source, ROWS - 300, links));
    uint32_t *kept = links_of(it);
    assert_memory_equal(links, kept, sizeof(uint32_t[ROWS - 300][DEGREE]));
    OK(grow_to(it, ROWS, NULL));
    expect_as_good_as_new(it);
    free(links), free(kept);
    fixture_free(first);
    fixture_free(it);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_added_in_steps_of_any_size_keep_recall),
                                       cmocka_unit_test(rows_added_far_from_the_first_are_found),
                                       cmocka_unit_test(the_frame_follows_rows_that_move_far),
                                       cmocka_unit_test(removals_of_any_size_keep_recall),
                                       cmocka_unit_test(recall_lasts_while_the_rows_are_replaced_twice_over),
                                       cmocka_unit_test(single_rows_come_and_go_in_a_large_graph),
                                       cmocka_unit_test(a_cancelled_change_leaves_the_graph_as_it_was),
                                       cmocka_unit_test(given_links_are_kept_and_can_be_added_to)};
    RUN_ON_DEVICE(tests);
}
