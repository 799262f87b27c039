/* Graphs from arrays, against a plain sort. */
#include <stdlib.h>

#include "base/sizes.h"
#include "device/device.h"
#include "graph/graph.h"
#include "support/harness.h"
#include "support/random.h"

#define COLUMN(type, ...)                                                                                              \
    (&(raddle_array){sizeof(raddle_array), RADDLE_##type, (type[]){__VA_ARGS__},                                       \
                     sizeof((type[]){__VA_ARGS__}) / sizeof(type), .columns = 1})
#define KIND(name) (&(raddle_graph_options){.size = sizeof(raddle_graph_options), .kind = RADDLE_##name})

typedef int32_t I32;
typedef int64_t I64;
typedef uint8_t U8;
typedef double F64;

typedef struct {
    int64_t from, to;
    double weight;
} arc;

static int by_ends_then_weight(const void *first, const void *second) {
    const arc *a = first, *b = second;
    if (a->from != b->from) return a->from < b->from ? -1 : 1;
    if (a->to != b->to) return a->to < b->to ? -1 : 1;
    return (a->weight > b->weight) - (a->weight < b->weight);
}

static void expect_arcs(const rd_csr *csr, arc *arcs, int64_t count) {
    OK(rd_csr_check(rd_device_pool(device), csr));
    assert_int_equal(csr->offset_bytes, csr->arcs > rd_most_narrow_arcs ? 8 : 4);
    qsort(arcs, (size_t)count, sizeof *arcs, by_ends_then_weight);
    int64_t at = 0;
    for (int64_t i = 0; i < count; i++) {
        const arc *a = &arcs[i];
        if (a->from == a->to || (i > 0 && a->from == a[-1].from && a->to == a[-1].to)) continue;
        assert_true(at >= rd_first_arc(csr, a->from) && at < rd_first_arc(csr, a->from + 1));
        assert_true(csr->neighbours[at] == a->to && (!csr->weight_bytes || rd_weight(csr, at) == a->weight));
        at++;
    }
    assert_int_equal(at, csr->arcs);
}

static raddle_graph *graph_of(const arc *arcs, int64_t count, int64_t vertices, bool is_weighted,
                              const raddle_graph_options *options) {
    const raddle_array from = {sizeof from, RADDLE_I64, (void *)&arcs->from, count, 1, .row_bytes = sizeof *arcs};
    const raddle_array to = {sizeof to, RADDLE_I64, (void *)&arcs->to, count, 1, .row_bytes = sizeof *arcs};
    const raddle_array weights = {sizeof weights, RADDLE_F64, (void *)&arcs->weight,
                                  count,          1,          .row_bytes = sizeof *arcs};
    raddle_graph *graph;
    OK(raddle_graph_from_arcs(device, vertices, &from, &to, is_weighted ? &weights : NULL, options, &graph));
    return graph;
}

static void check_random(int64_t vertices, int64_t count, int weight_bytes) {
    uint64_t seed = (uint64_t)count;
    arc *arcs = calloc((size_t)(2 * count + 1), sizeof *arcs), *reversed = arcs + count;
    for (int64_t i = 0; i < count; i++) {
        arcs[i] = (arc){random_below(&seed, 1 + random_below(&seed, vertices)), random_below(&seed, vertices),
                        (double)(random_below(&seed, 99) - 9) / (weight_bytes == 8 ? 7 : 4)};
        reversed[i] = (arc){arcs[i].to, arcs[i].from, arcs[i].weight};
    }
    raddle_graph *directed = graph_of(arcs, count, vertices, weight_bytes, NULL);
    raddle_graph *undirected = graph_of(arcs, count, vertices, weight_bytes, KIND(UNDIRECTED));
    const raddle_graph_info *info = raddle_graph_describe(directed);
    assert_int_equal(info->arcs + info->self_loops + info->repeats, count);
    assert_int_equal(directed->forward.weight_bytes, weight_bytes);
    rd_csr backward, both;
    OK(rd_csr_transpose(rd_device_pool(device), &directed->forward, &backward));
    OK(rd_csr_union(rd_device_pool(device), &directed->forward, &backward, &both));
    expect_arcs(&directed->forward, arcs, count);
    raddle_graph *from_sorted = graph_of(arcs, count, vertices, weight_bytes, NULL);
    expect_arcs(&from_sorted->forward, arcs, count);
    expect_arcs(&backward, reversed, count);
    expect_arcs(&undirected->forward, arcs, 2 * count);
    expect_arcs(&both, arcs, 2 * count);
    rd_csr_free(&backward);
    rd_csr_free(&both);
    raddle_graph_free(directed);
    raddle_graph_free(undirected);
    raddle_graph_free(from_sorted);
    free(arcs);
}

TEST(random_arcs_are_sorted_and_cleaned) {
    check_random(0, 0, 0);
    check_random(1, 5, 0);
    check_random(9, 0, 4);
    check_random(40, 70000, 8);
    check_random(30000, 140000, 0);
    check_random(300000, 40000, 4);
}

TEST(offsets_widen_when_the_arcs_need_it) {
    rd_most_narrow_arcs = 1000;
    check_random(500, 900, 4);
    check_random(500, 3000, 8);
    check_random(30, 5000, 0);
    rd_most_narrow_arcs = INT32_MAX;
}

TEST(csr_goes_in_and_comes_back_clean) {
    raddle_graph *graph;
    OK(raddle_graph_from_csr(device, COLUMN(I64, 0, 0, 5, 6), COLUMN(I32, 2, 0, 1, 0, 0, 0),
                             COLUMN(U8, 4, 7, 5, 3, 9, 0), NULL, &graph));
    const raddle_array *offsets = COLUMN(I32, 9, 9, 9, 9), *neighbours = COLUMN(I64, 9, 9, 9);
    const raddle_array *weights = COLUMN(F64, 9, 9, 9);
    OK(raddle_graph_to_csr(graph, offsets, neighbours, weights));
    assert_memory_equal(offsets->data, ((I32[]){0, 0, 2, 3}), 16);
    assert_memory_equal(neighbours->data, ((I64[]){0, 2, 0}), 24);
    assert_memory_equal(weights->data, ((F64[]){3, 4, 0}), 24);
    const raddle_graph_info *info = raddle_graph_describe(graph);
    assert_true(info->kind == RADDLE_DIRECTED && info->self_loops == 1 && info->repeats == 2);
    FAILS(raddle_graph_to_csr(graph, weights, NULL, NULL), RADDLE_INVALID, "they must be 4 by 1");
    raddle_graph_free(graph);
}

TEST(a_matrix_joins_its_columns_to_its_rows) {
    raddle_graph_options *options = KIND(MATRIX);
    for (; options->columns <= 4; options->columns += 4) {
        raddle_graph *graph;
        OK(raddle_graph_from_csr(device, COLUMN(I32, 0, 2, 3), COLUMN(I32, 0, 2, 1), NULL, options, &graph));
        const int64_t row = options->columns ? 4 : 3;
        assert_true(graph->columns == row && graph->forward.vertices == row + 2);
        expect_arcs(&graph->forward,
                    (arc[]){{0, row, 1}, {row, 0, 1}, {2, row, 1}, {row, 2, 1}, {1, row + 1, 1}, {row + 1, 1, 1}}, 6);
        raddle_graph_free(graph);
    }
}

static int cancel(void *context, double done) {
    (void)context;
    return done > 0;
}

TEST(bad_arrays_are_refused) {
    raddle_graph *graph;
    const raddle_array *offsets = COLUMN(I32, 0, 1, 2), *ends = COLUMN(I32, 1, 0);
#define REFUSED(offsets, neighbours, weights, words)                                                                   \
    FAILS(raddle_graph_from_csr(device, offsets, neighbours, weights, NULL, &graph), RADDLE_INVALID, words)
    REFUSED(COLUMN(I32, 1, 1, 2), ends, NULL, "entry 0 of the offsets is 1");
    REFUSED(COLUMN(I32, 0, 2, 1, 2), ends, NULL, "entry 2 of the offsets is 1");
    REFUSED(COLUMN(I32, 0, 3, 2), ends, NULL, "entry 1 of the offsets is 3");
    REFUSED(COLUMN(I32, 0, 1, 1), ends, NULL, "must rise from 0 to the 2 neighbours");
    REFUSED(offsets, COLUMN(I32, 1, 2), NULL, "entry 1 of the neighbours is 2");
    REFUSED(offsets, COLUMN(I64, -1, 0), NULL, "entry 0 of the neighbours is -1");
    REFUSED(offsets, COLUMN(F64, 0.5, 0), NULL, "whole number");
    REFUSED(offsets, NULL, NULL, "NULL");
    REFUSED(offsets, ends, COLUMN(F64, 1), "they must be 2 by 1");
    REFUSED(offsets, ends, COLUMN(F64, 1, NAN), "entry 1 of the weights is not finite");
    REFUSED(offsets, ends, COLUMN(F64, -INFINITY, 1), "not finite");
    REFUSED(offsets, ends, COLUMN(I64, INT64_C(1) << 60, (INT64_C(1) << 53) + 1), "entry 1 of the weights is an int");
    REFUSED(offsets, ends, COLUMN(I64, INT64_MAX, 1), "cannot hold exactly");
    FAILS(raddle_graph_from_arcs(device, INT64_C(1) << 31, ends, ends, NULL, NULL, &graph), RADDLE_INVALID, "vertices");
    const raddle_graph_options cancelling = {.size = sizeof cancelling, .progress = cancel};
    assert_int_equal(raddle_graph_from_arcs(device, 2, ends, ends, NULL, &cancelling, &graph), RADDLE_CANCELLED);
    assert_null(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_arcs_are_sorted_and_cleaned), cmocka_unit_test(offsets_widen_when_the_arcs_need_it),
        cmocka_unit_test(csr_goes_in_and_comes_back_clean), cmocka_unit_test(a_matrix_joins_its_columns_to_its_rows),
        cmocka_unit_test(bad_arrays_are_refused)};
    if (raddle_device_open("cpu", &(raddle_device_options){sizeof(raddle_device_options), .threads = 3}, &device))
        return 1;
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    raddle_device_close(device);
    return failures != 0;
}
