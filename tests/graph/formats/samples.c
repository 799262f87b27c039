/* The sample graphs, against answers from SciPy, igraph and NetworkX.
 * A task that would take long is passed over, and counted, unless RADDLE_TEST_ALL_SAMPLES is set. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/sizes.h"
#include "io/table.h"
#include "support/harness.h"

enum { MOST_COLUMNS = 32, CELL_BYTES = 64 };

typedef struct {
    char names[MOST_COLUMNS][CELL_BYTES], cells[MOST_COLUMNS][CELL_BYTES];
    rd_bytes bytes;
    rd_table table;
} sheet;

static sheet expected;
static raddle_graph *graph;
static double *values;
static int passed_over;

static bool next_row(sheet *own) {
    OK(rd_table_next(&own->table));
    for (int64_t i = 0; i < own->table.count; i++) {
        assert_true(i < MOST_COLUMNS && own->table.fields[i].length < CELL_BYTES);
        own->cells[i][rd_field_copy(&own->table.fields[i], own->cells[i])] = '\0';
    }
    return own->table.count > 0;
}

static void open_sheet(sheet *own, const char *path) {
    OK(rd_file_map(path, &own->bytes));
    OK(rd_table_open(path, &own->bytes, '\t', &own->table));
    assert_true(next_row(own));
    memcpy(own->names, own->cells, sizeof own->names);
}

static void close_sheet(sheet *own) {
    rd_table_close(&own->table);
    rd_bytes_release(&own->bytes);
}

static const char *cell(const sheet *own, const char *name) {
    for (int i = 0; i < MOST_COLUMNS; i++)
        if (strcmp(own->names[i], name) == 0) return own->cells[i];
    fail_msg("no column is called %s", name);
    return "";
}

static bool says(const char *name, const char *text) { return strcmp(cell(&expected, name), text) == 0; }
static double wanted(const char *name) { return strtod(cell(&expected, name), NULL); }

static void expect_between(const char *what, double found, double least, double most) {
    if (!(found >= least && found <= most))
        fail_msg("%s: %s is %.12g, not %.12g to %.12g", cell(&expected, "file"), what, found, least, most);
}

/* The sheet rounds fractions to nine digits or so. */
static void expect(const char *name, double found) {
    const double value = wanted(name), slack = found == trunc(found) && value == trunc(value) ? 0 : 1e-7 * fabs(value);
    expect_between(name, found, value - slack, value + slack);
}

/* `steps` is a rough count of the work. */
static bool can_afford(double steps) {
    const char *name = raddle_device_describe(device)->name;
    const bool is_quick = raddle_device_describe(device)->is_gpu || (strcmp(name, "cpu") == 0 && !IS_SANITIZED);
    const bool can = getenv("RADDLE_TEST_ALL_SAMPLES") || steps <= (is_quick ? 2e8 : 1e7);
    passed_over += !can;
    return can;
}

static int64_t vertices(void) { return raddle_graph_describe(graph)->vertices; }
static double size(void) { return wanted("vertices") + wanted("arcs"); }

static double run(raddle_graph_task task, bool verifies) {
    task.size = sizeof task;
    const int64_t columns = task.algorithm == RADDLE_ALL_PAIRS ? vertices() : 1;
    free(values);
    values = malloc((size_t)(vertices() * (columns + 1)) * sizeof *values);
    const raddle_array results = raddle_host_array(values, RADDLE_F64, vertices(), columns);
    const raddle_array before = raddle_host_array(values + vertices() * columns, RADDLE_F64, vertices(), 1);
    const bool has_paths = task.algorithm == RADDLE_BFS || task.algorithm == RADDLE_SHORTEST_PATHS;
    raddle_graph_summary summary = {.size = sizeof summary};
    if (raddle_graph_run(graph, &task, &results, has_paths ? &before : NULL, &summary) != RADDLE_OK ||
        (verifies && raddle_graph_verify(graph, &task, &results, has_paths ? &before : NULL) != RADDLE_OK))
        fail_msg("%s: %s", cell(&expected, "file"), raddle_last_error());
    return (double)summary.count;
}

static void check_reading(void) {
    const raddle_graph_info *info = raddle_graph_describe(graph);
    assert_int_equal(info->kind, says("directed", "yes") ? RADDLE_DIRECTED : RADDLE_UNDIRECTED);
    expect("vertices", (double)info->vertices);
    expect("arcs", (double)info->arcs);
    expect("self_loops", (double)info->self_loops);
    if (info->kind == RADDLE_DIRECTED) expect("records", (double)(info->arcs + info->self_loops + info->repeats));
    int64_t *offsets = malloc((size_t)(vertices() + 1) * sizeof *offsets), dangling = 0;
    const raddle_array column = raddle_host_array(offsets, RADDLE_I64, vertices() + 1, 1);
    OK(raddle_graph_to_csr(graph, &column, NULL, NULL));
    for (int64_t v = 0; v < vertices(); v++) dangling += offsets[v] == offsets[v + 1];
    free(offsets);
    expect("dangling", (double)dangling);
}

static void check_components(void) {
    expect("components", run((raddle_graph_task){.algorithm = RADDLE_COMPONENTS}, true));
    int64_t *sizes = calloc((size_t)vertices(), sizeof *sizes), largest = 0;
    for (int64_t v = 0; v < vertices(); v++) largest = rd_max(largest, ++sizes[(int64_t)values[v]]);
    free(sizes);
    expect("largest_component", (double)largest);
    run((raddle_graph_task){.algorithm = RADDLE_INDEPENDENT_SET}, true); /* its size depends on how ties fall */
}

static void check_colours(void) {
    const double simple = wanted("colours_largest_first");
    expect_between("the colours", run((raddle_graph_task){.algorithm = RADDLE_COLORING}, true), 1,
                   fmax(1.1 * simple, simple + 2));
    if (!can_afford(200 * size())) return;
    const double best = says("colours_smallest_last", "-") ? simple : fmin(simple, wanted("colours_smallest_last") + 1);
    expect_between("the improved colours",
                   run((raddle_graph_task){.algorithm = RADDLE_COLORING, .improves = true}, true), 1, best);
}

static void expect_distances(int64_t count, const char *sum_name, const char *most_name) {
    double sum = 0, most = 0;
    for (int64_t i = 0; i < count; i++)
        if (isfinite(values[i]) && values[i] > 0) sum += values[i], most = fmax(most, values[i]);
    expect(sum_name, sum);
    expect(most_name, most);
}

static void check_paths(void) {
    raddle_graph_task task = {.algorithm = RADDLE_SHORTEST_PATHS};
    OK(raddle_graph_find(graph, cell(&expected, "sssp_source"), &task.source));
    expect("sssp_reached", run(task, true));
    expect_distances(vertices(), "sssp_sum", "sssp_max");
    task.algorithm = RADDLE_BFS;
    expect("sssp_reached", run(task, true));
    if (says("sssp_weights", "unit")) expect_distances(vertices(), "sssp_sum", "sssp_max");
    if (says("apsp_pairs", "-") || !can_afford(pow(wanted("vertices"), 3) / 16)) return;
    expect("apsp_pairs", run((raddle_graph_task){.algorithm = RADDLE_ALL_PAIRS}, false));
    expect_distances(vertices() * vertices(), "apsp_sum", "apsp_max");
}

/* The ten have their values, and no other vertex is above the last of them. */
static void expect_top_ten(const char *measure) {
    static sheet top;
    open_sheet(&top, "expected_top10.tsv");
    int listed = 0, higher = 0;
    double last = INFINITY;
    while (next_row(&top)) {
        if (!says("file", cell(&top, "file")) || strcmp(cell(&top, "measure"), measure) != 0) continue;
        int64_t vertex;
        OK(raddle_graph_find(graph, cell(&top, "vertex"), &vertex));
        last = strtod(cell(&top, "value"), NULL);
        expect_between(measure, values[vertex], last * (1 - 1e-6), last * (1 + 1e-6));
        listed++;
    }
    close_sheet(&top);
    for (int64_t v = 0; v < vertices(); v++) higher += values[v] > last * (1 + 1e-6);
    assert_true(listed == 10 && higher < 10);
}

static void check_scores(void) {
    if (can_afford(150 * size())) {
        run((raddle_graph_task){.algorithm = RADDLE_PAGERANK}, false);
        expect_top_ten("pagerank");
    }
    const bool uses_all = says("bc_sources", "all");
    if (says("bc_sum", "-") || !can_afford(4 * size() * (uses_all ? wanted("vertices") : 8))) return;
    const raddle_array first = raddle_host_array((int32_t[]){0, 1, 2, 3, 4, 5, 6, 7}, RADDLE_I32, 8, 1);
    run((raddle_graph_task){.algorithm = RADDLE_BETWEENNESS, .sources = uses_all ? NULL : &first}, false);
    expect_top_ten("betweenness");
    double sum = 0;
    for (int64_t v = 0; v < vertices(); v++) sum += values[v];
    expect_between("bc_sum", sum, wanted("bc_sum") * (1 - 1e-6), wanted("bc_sum") * (1 + 1e-6));
}

TEST(samples_give_the_expected_answers) {
    open_sheet(&expected, "expected.tsv");
    int files = 0;
    for (; next_row(&expected); files++) {
        if (!can_afford(20 * size())) continue;
        const raddle_graph_options options = {.size = sizeof options, .ignores_weights = says("sssp_weights", "unit")};
        const raddle_status status = raddle_graph_open(device, cell(&expected, "file"), &options, &graph);
        if (status == RADDLE_UNAVAILABLE) {
            printf("skipped: %s\n", raddle_last_error());
            continue;
        }
        OK(status);
        check_reading();
        check_components();
        check_colours();
        check_paths();
        check_scores();
        raddle_graph_free(graph);
    }
    close_sheet(&expected);
    free(values);
    assert_int_equal(files, 33);
    if (passed_over)
        printf("skipped: %d long tasks or large files; RADDLE_TEST_ALL_SAMPLES=1 runs them\n", passed_over);
}

int main(int count, char **arguments) {
    const char *folder = count > 1 ? arguments[1] : SAMPLES;
    if (chdir(folder) || access("expected.tsv", R_OK)) {
        printf("skipped: there are no sample graphs in %s\n", folder);
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(samples_give_the_expected_answers)};
    RUN_ON_DEVICE(tests);
}
