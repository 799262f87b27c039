/* Every format of graph but the container. */
#include "fuzz/target.h"

static const char *const names[] = {"g.graph", "g.gr",  "g.col", "g.mtx", "g.egr",       "g.sg",
                                    "g.wsg",   "g.txt", "g.csv", "g",     "row_mmap.bin"};
enum { METIS, MTX = 3, CSV = 8, UNNAMED, PAIR, MOST_VERTICES = 64 };

static void make_seeds(void) {
    const int32_t from[] = {0, 1, 2, 2, 4}, to[] = {1, 2, 0, 3, 5}, weights[] = {3, 1, 4, 1, 5};
    const raddle_array tails = raddle_host_array(from, RADDLE_I32, 5, 1),
                       heads = raddle_host_array(to, RADDLE_I32, 5, 1),
                       values = raddle_host_array(weights, RADDLE_I32, 5, 1);
    const raddle_graph_options options = {sizeof options, .kind = RADDLE_UNDIRECTED};
    for (int is_weighted = 0; is_weighted < 2; is_weighted++) {
        raddle_graph *graph;
        OK(raddle_graph_from_arcs(fuzz_device, 7, &tails, &heads, is_weighted ? &values : NULL, &options, &graph));
        for (int i = 0; i < UNNAMED; i++)
            if (succeeds(raddle_graph_save(graph, names[i], NULL))) seed_file(i, names[i]);
        raddle_graph_free(graph);
    }
    const int32_t pair[] = {2, 0, 1, 2, 2, 1, 0};
    seed(PAIR, pair, sizeof pair);
    seed_text(METIS, "% sizes and weights\n3 2 111 2\n1 5 6 2 7\n1 5 6 1 7 3 8\n1 5 6 2 8\n");
    seed_text(MTX, "%%MatrixMarket matrix coordinate real skew-symmetric\n3 3 2\n2 1 -1.5e0\n3 2 4\n");
    seed_text(CSV, "Roads\r\n\r\nSource;Target;Type;Weight\r\n\"a;b\";a long name, longer than "
                   "that;Undirected;1,5\r\nc;d;Directed;2\r\n");
    seed_text(UNNAMED, "% sym unweighted\n100000000000 -5\n-5 7\n");
    seed_text(UNNAMED, "a b {'weight': 2.5}\nb c {'weight': 1}\n");
}

static void run_and_verify(raddle_graph *graph, raddle_graph_task task) {
    static double values[MOST_VERTICES * MOST_VERTICES];
    const raddle_graph_info *info = raddle_graph_describe(graph);
    const int64_t rows =
        info->kind == RADDLE_MATRIX && task.algorithm == RADDLE_COLORING ? info->columns : info->vertices;
    const raddle_array result =
        raddle_host_array(values, RADDLE_F64, rows, task.algorithm == RADDLE_ALL_PAIRS ? rows : 1);
    task.size = sizeof task;
    if (succeeds(raddle_graph_run(graph, &task, &result, NULL, NULL)))
        OK(raddle_graph_verify(graph, &task, &result, NULL));
}

void exercise_graph(raddle_graph *graph) {
    const int64_t vertices = raddle_graph_describe(graph)->vertices;
    for (int64_t v = 0, id, found; v < rd_min(vertices, MOST_VERTICES); v++) {
        const char *name;
        if (succeeds(raddle_graph_label(graph, v, &id, &name)))
            (void)succeeds(raddle_graph_find(graph, name ? name : "7", &found));
    }
    if (vertices <= MOST_VERTICES) {
        for (raddle_graph_algorithm algorithm = RADDLE_COLORING; algorithm <= RADDLE_ALL_PAIRS; algorithm++)
            run_and_verify(graph, (raddle_graph_task){.algorithm = algorithm, .damping = 0.1});
        run_and_verify(graph, (raddle_graph_task){.algorithm = RADDLE_COLORING, .distance = 2});
    } else if (vertices < 1 << 14) {
        (void)succeeds(raddle_graph_run(graph, &(raddle_graph_task){sizeof(raddle_graph_task), .algorithm = RADDLE_BFS},
                                        NULL, NULL, NULL));
    }
    raddle_graph_free(graph);
}

static bool run(uint8_t choice, const char *data, int64_t bytes) {
    const int format = choice % RD_COUNT(names), variety = choice / RD_COUNT(names);
    const raddle_graph_options options = {sizeof options, .kind = variety % 4, .header = variety / 4 % 3,
                                          .has_names = variety / 12, .fields = variety % 7 == 6 ? "2,1" : NULL};
    const int64_t columns = format == PAIR ? bytes / 8 * 4 : 0;
    if (format == PAIR) written("col_mmap.bin", data + bytes - columns, columns);
    raddle_graph *graph;
    if (!succeeds(raddle_graph_open(fuzz_device, written(names[format], data, bytes - columns), &options, &graph)))
        return false;
    exercise_graph(graph);
    return true;
}

const fuzz_target fuzz_graphs = {"graphs", make_seeds, run};
