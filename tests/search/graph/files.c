/* Graphs that have been through a file, whole or damaged. */
#include "io/scratch.h"
#include "search/graph/fixture.h"
#include "search/saved.h"
#include "support/oracle.h"
#include "support/random.h"

#define PATH "graph.raddle"

enum { ROWS = 1000, SAVED = 800, DIM = 20, DEGREE = 16 };

static const request usual = {.queries = QUERIES, .k = K, .breadth = 16};

static fixture *empty(void) { return fixture_new(device, RADDLE_L2, DIM, DEGREE, ROWS); }

static raddle_status save_graph(const void *graph, rd_saver *saver) { return rd_graph_save(graph, saver, "graph"); }

static void save(const rd_graph *graph) {
    rd_container_writer writer;
    OK(rd_container_finish(&writer, rd_save_sections(device, PATH, &(rd_progress){0}, save_graph, graph, &writer)));
}

static raddle_status load(fixture *it, rd_container *file, int64_t count) {
    OK(rd_container_open(PATH, RD_INDEX_FILE_KIND, file));
    rd_loader loader = {.file = file, .queue = it->queue, .in_place = rd_device_can(device, RD_CAN_BORROW)};
    return rd_graph_load(&it->graph, &loader, "graph", count);
}

static void expect_same(const fixture *one, const fixture *other) {
    int64_t width, *expected = candidates_for(one, usual, &width), *found = candidates_for(other, usual, &width);
    assert_memory_equal(found, expected, (size_t)(QUERIES * width) * sizeof *found);
    free(expected), free(found);
}

TEST(a_loaded_graph_walks_and_changes_as_the_saved_one_does) {
    fixture *saved = empty();
    OK(grow_to(saved, SAVED, NULL));
    save(&saved->graph);
    fixture_free(saved);
    for (int removes = 0; removes < 2; removes++) {
        fixture *both[] = {empty(), empty()};
        rd_container file;
        OK(grow_to(both[0], SAVED, NULL));
        OK(load(both[1], &file, SAVED));
        OK(rd_container_check_understood(&file));
        int64_t bytes = 0, borrowed = 0;
        rd_graph_measure(&both[1]->graph, &bytes, &borrowed);
        assert_int_equal(borrowed, rd_device_can(device, RD_CAN_BORROW) ? bytes : 0);
        expect_same(both[0], both[1]);
        for (int i = 0; i < 2; i++) OK(removes ? remove_range(both[i], 5, 9, NULL) : grow_to(both[i], ROWS, NULL));
        expect_same(both[0], both[1]);
        fixture_free(both[0]);
        fixture_free(both[1]);
        rd_container_close(&file);
    }
}

TEST(a_graph_of_a_few_rows_loads) {
    for (int count = 1; count < 4; count++) {
        fixture *saved = empty(), *it = empty();
        OK(grow_to(saved, 20, NULL));
        OK(remove_range(saved, count == 1 ? 0 : count, 20, NULL));
        OK(grow_to(saved, count, NULL));
        save(&saved->graph);
        rd_container file;
        OK(load(it, &file, count));
        expect_same(saved, it);
        fixture_free(saved);
        fixture_free(it);
        rd_container_close(&file);
    }
}

TEST(sections_that_disagree_are_refused) {
    fixture *saved = empty(), *it = empty();
    OK(grow_to(saved, 100, NULL));
    for (int fault = 0; fault < 3; fault++) {
        rd_graph changed = saved->graph;
        if (fault == 0) changed.framed = 101;
        if (fault == 1) changed.changes = -1;
        save(&changed);
        rd_container file;
        FAILS(load(it, &file, fault == 2 ? 101 : 100), RADDLE_BAD_FILE, fault == 2 ? "graph.records" : "out of range");
        assert_int_equal(it->graph.count, 0);
        rd_container_close(&file);
    }
    fixture_free(saved);
    fixture_free(it);
}

/* One word in four becomes a row, a number just past the rows, padding or any bits. */
static void damage(fixture *it, int array) {
    const rd_buffer *buffer = &it->graph.arrays[array];
    uint32_t *words = zeroed(buffer->bytes, 1);
    OK(rd_download(it->queue, words, buffer, 0, buffer->bytes));
    for (int64_t i = 0; i < buffer->bytes / 4; i++) {
        const uint32_t bits = (uint32_t)random_bits(&it->seed), choices[] = {bits % 4, SAVED + bits % 2, ~0U, bits};
        if (random_below(&it->seed, 4) == 0) words[i] = choices[random_below(&it->seed, 4)];
    }
    OK(rd_upload(it->queue, buffer, 0, words, buffer->bytes));
    free(words);
}

/* Opening does not read a large file's arrays, so anything may be in them. candidates_for checks what is proposed. */
TEST(damaged_arrays_give_only_rows_that_exist) {
    for (int array = 0; array < RD_GRAPH_ARRAYS; array++) {
        fixture *saved = empty(), *it = empty();
        OK(grow_to(saved, SAVED, NULL));
        damage(saved, array);
        save(&saved->graph);
        rd_container file;
        OK(load(it, &file, SAVED));
        const double floor = array == RD_GRAPH_LINKS || array == RD_GRAPH_TREE ? 0.5 : 0;
        assert_at_least(recall_at(it, 32), floor);
        OK(grow_to(it, ROWS, NULL));
        OK(remove_at_random(it, 0.1, NULL));
        assert_at_least(recall_at(it, 32), floor);
        fixture_free(saved);
        fixture_free(it);
        rd_container_close(&file);
    }
}

static int run_in_scratch(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_loaded_graph_walks_and_changes_as_the_saved_one_does),
                                       cmocka_unit_test(a_graph_of_a_few_rows_loads),
                                       cmocka_unit_test(sections_that_disagree_are_refused),
                                       cmocka_unit_test(damaged_arrays_give_only_rows_that_exist)};
    RUN_ON_DEVICE(tests);
}

int main(void) {
    if (enter_scratch(NULL)) return 1;
    const int status = run_in_scratch();
    return leave_scratch(NULL) ? 1 : status;
}
