/* Files of many pieces and several windows, and what is written and read again. */
#include "graph/formats/expect.h"
#include "io/output.h"
#include "support/random.h"

enum { VERTICES = 30000, ARCS = 130000 };

static raddle_graph *random_graph(raddle_graph_kind kind, bool is_weighted, double unit) {
    static int32_t from[ARCS], to[ARCS];
    static double weights[ARCS];
    uint64_t seed = 1;
    for (int i = 0; i < ARCS; i++) { /* a hub's line is longer than a piece, and the last vertices have no arcs */
        from[i] = i < VERTICES - 9 ? 7 : (int32_t)random_below(&seed, VERTICES - 9);
        to[i] = i < VERTICES - 9 ? i : (int32_t)random_below(&seed, VERTICES - 9);
        weights[i] = (double)random_below(&seed, 1000) * unit;
    }
    const raddle_array tails = raddle_host_array(from, RADDLE_I32, ARCS, 1),
                       heads = raddle_host_array(to, RADDLE_I32, ARCS, 1);
    const raddle_array values = raddle_host_array(weights, RADDLE_F64, ARCS, 1);
    raddle_graph *graph;
    OK(raddle_graph_from_arcs(device, VERTICES, &tails, &heads, is_weighted ? &values : NULL, WITH(.kind = kind),
                              &graph));
    return graph;
}

static void expect_same(const raddle_graph *graph, const char *name) {
    raddle_graph *again = opened(name, NULL);
    const rd_csr *a = &graph->forward, *b = &again->forward;
    if (a->vertices != b->vertices || a->arcs != b->arcs || a->weight_bytes != b->weight_bytes ||
        a->offset_bytes != b->offset_bytes || (graph->kind != again->kind && !strstr(name, ".csv")) ||
        memcmp(a->offsets, b->offsets, (size_t)((a->vertices + 1) * a->offset_bytes)) != 0 ||
        memcmp(a->neighbours, b->neighbours, (size_t)a->arcs * sizeof *a->neighbours) != 0 ||
        (a->weights && memcmp(a->weights, b->weights, (size_t)(a->arcs * a->weight_bytes)) != 0))
        fail_msg("%s came back changed", name);
    raddle_graph_free(again);
}

static void round_trip(raddle_graph *graph, const char *const *names) {
    for (; *names; names++) {
        OK(raddle_graph_save(graph, *names, NULL));
        expect_same(graph, *names);
    }
    raddle_graph_free(graph);
}
#define NAMES(...) ((const char *const[]){__VA_ARGS__, NULL})

TEST(every_format_gives_back_what_it_was_given) {
    round_trip(random_graph(RADDLE_UNDIRECTED, false, 0),
               NAMES("g.graph", "g.col", "g.mtx", "g.txt", "g.csv", "g.egr", "g.sg", "row_mmap.bin", "g.raddle"));
    round_trip(random_graph(RADDLE_UNDIRECTED, true, 1), NAMES("g.graph", "g.mtx", "g.egr"));
    round_trip(random_graph(RADDLE_DIRECTED, true, -3), NAMES("g.gr", "g.wsg", "g.tsv"));
    rd_most_narrow_arcs = 1000;
    round_trip(random_graph(RADDLE_DIRECTED, true, 0.1), NAMES("g.mtx", "g.txt", "g.raddle"));
    rd_most_narrow_arcs = INT32_MAX;
}

TEST(compressed_files_are_read_through_the_window) {
    if (!HAS_COMPRESSION) skip();
    round_trip(random_graph(RADDLE_UNDIRECTED, false, 0),
               NAMES("g.graph.zst", "g.txt.gz", "g.egr.zst", "col_mmap.bin.zst"));
    assert_int_equal(truncate("g.txt.gz", 400000), 0);
    REFUSED("g.txt.gz", "cut short or damaged");
}

enum { ROWS = 120000 };

/* Row i is made of i and i + 1, but for one. */
static const char *put_rows(const char *name, const char *first, const char *format, int odd_row, const char *odd) {
    rd_output *output;
    OK(rd_output_open(name, &output));
    OK(rd_output_write(output, first, (int64_t)strlen(first)));
    for (int i = 1; i <= ROWS; i++) {
        char line[96];
        OK(rd_output_write(output, line, snprintf(line, sizeof line, i == odd_row ? odd : format, i, i + 1)));
    }
    OK(rd_output_close(output, RADDLE_OK));
    return name;
}

TEST(a_late_fault_gets_its_line) {
    REFUSED(put_rows("g.gr", "c\np sp 120001 120000\n", "a %d %d 1\r\n", 119000, "a 0 1 1\r\n"),
            "g.gr:119002: there is no vertex 0");
    REFUSED(put_rows("g.gr", "p sp 120001 100000\n", "c\ra %d %d 1\r", 0, ""), "g.gr:200003: there are more edges");
    REFUSED(put_rows("g.graph", "120001 120000\n", "%d %d\n%%\n", 110000, "x\n"), "g.graph:220000: \"x\" is no vertex");
    REFUSED(put_rows("g.csv", "from,to,note\n", "%d,%d,\"a\n\"\"b\"\"\n1,2\"\n", 110000, "%d\n"),
            "g.csv:329999: a vertex is missing");
}

static void expect_path(const char *name, const char *label, int64_t extra) {
    raddle_graph *graph = opened(name, NULL);
    assert_true(graph->forward.vertices == ROWS + 1 + extra && graph->forward.arcs == ROWS + extra);
    for (int64_t i = 1; i <= ROWS; i += 7) {
        int64_t ends[2];
        for (int end = 0; end < 2; end++) {
            char text[64];
            (void)snprintf(text, sizeof text, label, i + end);
            OK(raddle_graph_find(graph, text, &ends[end]));
        }
        assert_true(rd_degree(&graph->forward, ends[0]) == 1 &&
                    graph->forward.neighbours[rd_first_arc(&graph->forward, ends[0])] == ends[1]);
    }
    round_trip(graph, NAMES("again.csv", "again.raddle"));
}

TEST(many_labels_keep_their_arcs) {
    expect_path(put_rows("g.txt", "", "%d0 %d0\n", 0, ""), "%" PRId64 "0", 0);
    expect_path(put_rows("g.txt", "", "%d0000 %d0000\n", 0, ""), "%" PRId64 "0000", 0);
    expect_path(put_rows("g.txt", "", "%d %d\n", 110000, "%d %d\n90000000000 5\n"), "%" PRId64, 1);
    expect_path(put_rows("g.tsv", "", "much alike %d\tmuch alike %d\n", 0, ""), "much alike %" PRId64, 0);
    expect_path(put_rows("g.csv", "", "\"all alike, %d\",\"all alike, %d\"\n", 0, ""), "all alike, %" PRId64, 0);
}

/* Of every length up to 40, from so few letters that many begin alike and some are the beginnings of others. */
static void random_name(uint64_t *seed, char *name) {
    const int64_t length = 1 + random_below(seed, 40);
    for (int64_t i = 0; i < length; i++) name[i] = "aaaaaab\xe9"[random_below(seed, 8)];
    name[length] = '\0';
}

static void random_id(uint64_t *seed, char *id) {
    const int64_t size = random_below(seed, INT64_C(1) << (1 + random_below(seed, 58)));
    (void)sprintf(id, "%" PRId64, random_below(seed, 2) ? size : -size);
}

static void expect_rising_labels(void (*make)(uint64_t *, char *)) {
    FILE *file = fopen("g.csv", "w");
    char label[48];
    assert_true(fputs("source,target\n", file) >= 0);
    for (uint64_t seed = 1, i = 0; i < ROWS; i++) {
        make(&seed, label);
        assert_true(fprintf(file, i % 2 ? "%s\n" : "%s,", label) > 0);
    }
    assert_int_equal(fclose(file), 0);
    raddle_graph *graph = opened("g.csv", NULL);
    for (int64_t v = 1, ids[2]; v < graph->forward.vertices; v++) {
        const char *names[2];
        for (int i = 0; i < 2; i++) OK(raddle_graph_label(graph, v - 1 + i, &ids[i], &names[i]));
        assert_true(make == random_name ? strcmp(names[0], names[1]) < 0 : ids[0] < ids[1]);
    }
    for (uint64_t seed = 1, i = 0; i < ROWS; i += 2) {
        int64_t ends[2];
        for (int end = 0; end < 2; end++) {
            make(&seed, label);
            OK(raddle_graph_find(graph, label, &ends[end]));
        }
        if (ends[0] != ends[1])
            assert_int_equal(graph->forward.neighbours[rd_csr_seek(&graph->forward, ends[0], ends[1])], ends[1]);
    }
    raddle_graph_free(graph);
}

TEST(vertices_are_numbered_in_the_order_of_their_labels) {
    expect_rising_labels(random_name);
    expect_rising_labels(random_id);
}

static int cancel_later(void *calls, double done) { return done > 0 && ++*(int *)calls > 0; }

TEST(reading_and_writing_can_be_cancelled) {
    int calls = 0;
    raddle_graph *graph = random_graph(RADDLE_UNDIRECTED, false, 0);
    const raddle_graph_save_options options = {
        .size = sizeof options, .progress = cancel_later, .progress_context = &calls};
    for (const char *const *name = NAMES("no.txt", "no.graph", "no.sg", "no.row_mmap.bin", "no.raddle"); *name; name++)
        assert_int_equal(raddle_graph_save(graph, *name, &options), RADDLE_CANCELLED);
    assert_int_equal(sweep_files("no.", false), 0);
    round_trip(graph, NAMES("g.txt"));
    assert_int_equal(try_open("g.txt", WITH(.progress = cancel_later, .progress_context = &calls)), RADDLE_CANCELLED);
    assert_int_equal(calls, 6);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_format_gives_back_what_it_was_given),
                                       cmocka_unit_test(compressed_files_are_read_through_the_window),
                                       cmocka_unit_test(a_late_fault_gets_its_line),
                                       cmocka_unit_test(many_labels_keep_their_arcs),
                                       cmocka_unit_test(vertices_are_numbered_in_the_order_of_their_labels),
                                       cmocka_unit_test(reading_and_writing_can_be_cancelled)};
    RUN_ON_THREADS(tests, 2);
}
