/* Binary graphs: other programs', spelt out as their documents give them, and our own. */
#include "graph/formats/expect.h"
#include "io/container.h"

#define INTS(name, ...) put(name, (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}))
#define NAMED "Ayr>Oban=0.1,Wick=-4|Oban>|Wick>Oban=2"

static void expect_same_bytes(const char *first, const char *second) {
    rd_bytes a, b;
    OK(rd_file_read(first, &a));
    OK(rd_file_read(second, &b));
    assert_int_equal(a.size, b.size);
    assert_memory_equal(a.data, b.data, (size_t)a.size);
    rd_bytes_release(&a);
    rd_bytes_release(&b);
}

static const char *convert(const char *from, const raddle_graph_options *options, const char *to) {
    raddle_graph *graph = opened(from, options);
    OK(raddle_graph_save(graph, to, NULL));
    raddle_graph_free(graph);
    return to;
}

TEST(ecl_files_have_weights_if_they_are_long_enough) {
    GIVES(INTS("g.egr", 3, 2, 0, 1, 1, 2, 2, 0), "0-2|1-|2-0");
    expect_same_bytes(convert("g.egr", NULL, "again.egr"), "g.egr");
    GIVES(INTS("g.egr", 2, 1, 0, 0, 1, 0, -7), "0>|1>0=-7");
    expect_same_bytes(convert("g.egr", NULL, "again.egr"), "g.egr");
    GIVES(INTS("g.egr", 2, 3, 0, 3, 3, 1, 0, 1, 5, 1, 4), "0>1=4|1>");
    REFUSED(INTS("g.egr", 2, 2, 0, 1, 2, 1), "g.egr: it is cut short, or of another format: it has 24 bytes");
    REFUSED(INTS("g.egr", 2, 1, 0, 1, 1, 1, 1, 1), "too long");
    REFUSED(INTS("g.egr", INT32_MAX, INT32_MAX, 0), "cut short");
    REFUSED(INTS("g.egr", 1, -1, 0), "the count at byte 4 cannot be -1");
    REFUSED(INTS("g.egr", 1), "within its header");
    REFUSED(INTS("g.egr", 2, 1, 0, 1, 1, 2), "g.egr: entry 0 of the neighbours is 2");
    REFUSED(INTS("g.egr", 2, 1, 0, 2, 1, 1), "g.egr: entry 1 of the offsets is 2");
}

/* GAP's first byte, and then the rest as pairs of 32 bits where it has 64. */
static const char *put_gap(const char *name, char is_directed, const int32_t *rest, size_t bytes) {
    char all[256] = {is_directed};
    memcpy(all + 1, rest, bytes);
    return put(name, all, (int64_t)bytes + 1);
}
#define GAP(name, is_directed, ...)                                                                                    \
    put_gap(name, is_directed, (int32_t[]){__VA_ARGS__}, sizeof((int32_t[]){__VA_ARGS__}))

TEST(gap_files_hold_the_transpose_if_directed) {
    GIVES(GAP("g.sg", 0, 2, 0, 2, 0, 0, 0, 1, 0, 2, 0, 1, 0), "0-1|1-0");
    expect_same_bytes(convert("g.sg", NULL, "again.sg"), "g.sg");
    GIVES(GAP("g.wsg", 1, 1, 0, 2, 0, 0, 0, 1, 0, 1, 0, 1, 9, 0, 0, 0, 0, 1, 0, 0, 9), "0>1=9|1>");
    expect_same_bytes(convert("g.wsg", NULL, "again.wsg"), "g.wsg");
    assert_int_equal(rename("g.wsg", "g"), 0);
    GIVES_WITH("g", WITH(.format = "wsg"), "0>1=9|1>");
    REFUSED("g", "a binary graph's name must end with");
    REFUSED(GAP("g.sg", 1, 2, 0, 2, 0, 0, 0, 1, 0, 2, 0, 1, 0), "cut short");
    REFUSED(GAP("g.sg", 0, -1, INT32_MAX, 2, 0), "cannot be");
    REFUSED(GAP("g.sg", 7, 0, 0, 0, 0, 0, 0), "its first byte is 7");
}

TEST(either_of_pannotias_files_finds_the_other) {
    INTS("row_mmap.bin", 4, 0, 0, 1, 2, 3);
    FAILS(try_open("row_mmap.bin", NULL), RADDLE_IO_FAILED, "col_mmap.bin: cannot open");
    GIVES(INTS("col_mmap.bin", 3, 0, 0, 0), "0>|1>0|2>0|3>0");
    GIVES("row_mmap.bin", "0>|1>0|2>0|3>0");
    convert(PUT("g.gr", "p sp 4 3\na 2 1 1\na 3 1 1\na 4 1 1\n"), NULL, "star.col_mmap.bin");
    expect_same_bytes("star.row_mmap.bin", "row_mmap.bin");
    expect_same_bytes("star.col_mmap.bin", "col_mmap.bin");
    REFUSED(INTS("col_mmap.bin", 2, 0, 0), "they must rise from 0 to the 2 neighbours");
    REFUSED(INTS("col_mmap.bin", 3, 0, 0), "col_mmap.bin: it is cut short");
}

static const char *put_roads(void) { return PUT("g.csv", "Wick,Oban,2\nAyr,Oban,0.1\nAyr,Wick,-4\nAyr,Ayr,1\n"); }

static bool lies_in_file(const raddle_graph *graph, const void *array) {
    const uintptr_t at = (uintptr_t)array, first = (uintptr_t)graph->file.data;
    return graph->file.mapped && at >= first && at < first + (uintptr_t)graph->file.size && at % 128 == 0;
}

TEST(our_file_is_used_where_it_lies) {
    raddle_graph *graph = opened(convert(put_roads(), NULL, "g.raddle"), NULL);
    assert_true(lies_in_file(graph, graph->forward.offsets) && lies_in_file(graph, graph->forward.neighbours));
    assert_true(lies_in_file(graph, graph->forward.weights) && lies_in_file(graph, graph->labels.names));
    assert_true(lies_in_file(graph, graph->backward.neighbours) && rd_degree(&graph->backward, 1) == 2);
    OK(raddle_graph_save(graph, "g.raddle", NULL));
    assert_string_equal(show(graph), NAMED);
    OK(raddle_saved_file_verify("g.raddle", NULL));
    assert_int_equal(rename("g.raddle", "g.txt"), 0);
    assert_true(raddle_is_graph_file("g.txt"));
    GIVES("g.txt", NAMED);
    GIVES(convert(PUT("g.txt", "7 -3\n"), NULL, "g.raddle"), "-3>|7>-3");
    GIVES(convert(PUT("g.graph", "0 0\n"), NULL, "g.raddle"), "");
}

TEST(our_file_opens_as_another_kind) {
    convert(put_roads(), NULL, "g.raddle");
    GIVES_WITH("g.raddle", WITH(.kind = RADDLE_UNDIRECTED, .ignores_weights = true),
               "Ayr-Oban,Wick|Oban-Ayr,Wick|Wick-Ayr,Oban");
    FAILS(try_open("g.raddle", WITH(.kind = RADDLE_MATRIX)), RADDLE_INVALID, "lost its diagonal");
    convert(PUT("g.col", "p edge 2 1\ne 1 2\n"), NULL, "g.raddle");
    GIVES_WITH("g.raddle", WITH(.kind = RADDLE_DIRECTED), "1>2|2>1");
    GIVES_WITH("g.raddle", WITH(.kind = RADDLE_MATRIX), "1-2|2-1|1-2|2-1");
    PUT("g.mtx", "%%MatrixMarket matrix coordinate integer general\n1 2 2\n1 1 5\n1 2 6\n");
    GIVES(convert("g.mtx", WITH(.kind = RADDLE_MATRIX), "g.raddle"), "1-1=5|2-1=6|1-1=5,2=6");
    expect_same_bytes(convert("g.raddle", NULL, "again.mtx"), "g.mtx");
    FAILS(try_open("g.raddle", WITH(.kind = RADDLE_DIRECTED)), RADDLE_INVALID, "saved as a matrix");
}

/* Never write these again: they stand for what users have stored. */
TEST(files_of_version_1_still_open) {
    raddle_graph *graph = opened(STORED "/names.raddle", NULL);
    assert_true(graph->backward.offsets && graph->info.self_loops == 1);
    assert_string_equal(show(graph), NAMED);
    GIVES(STORED "/ids.raddle", "-3-7=0.5|7--3=0.5,90000000000=2|90000000000-7=2");
    GIVES(STORED "/matrix.raddle", "1-1|2-2|3-1|1-1,3|2-2");
}

/* A sound container of two vertices and one arc, with whatever shape and arrays. */
static const char *forge(const int64_t shape[7], const int32_t arrays[4], const char *extra, uint32_t flags) {
    rd_section sections[] = {{"shape", RADDLE_I64, .rows = 1, .columns = 7},
                             {"arcs.offsets", RADDLE_I32, .rows = 3, .columns = 1},
                             {"arcs.targets", RADDLE_I32, .rows = 1, .columns = 1},
                             {"", RADDLE_U8, flags, .rows = 0}};
    (void)snprintf(sections[3].name, sizeof sections[3].name, "%s", extra);
    rd_container_writer writer;
    OK(rd_container_start(&writer, "g.raddle", "graph", sections, RD_COUNT(sections)));
    OK(rd_container_write(&writer, shape, 56));
    OK(rd_container_finish(&writer, rd_container_write(&writer, arrays, 16)));
    return "g.raddle";
}

TEST(a_forged_file_is_refused) {
    const int64_t shape[7] = {RADDLE_DIRECTED, 2, 1};
    const int32_t sound[4] = {0, 1, 1, 1},
                  unsound[][4] = {{0, 1, 1, 2}, {0, 1, 1, 0}, {0, 9, 1, 1}, {1, 1, 1, 1}, {0, 1, 2, 1}};
    GIVES(forge(shape, sound, "later", RD_SECTION_OPTIONAL), "0>1|1>");
    FAILS(try_open(forge(shape, sound, "later", 0), NULL), RADDLE_UNAVAILABLE, "section \"later\"");
    REFUSED(forge((int64_t[7]){RADDLE_DIRECTED, 3, 1}, sound, "x", 1), "its arcs do not match its shape");
    REFUSED(forge((int64_t[7]){RADDLE_DIRECTED, 2, 1, 1}, sound, "x", 1), "its shape is no graph's");
    REFUSED(forge((int64_t[7]){RADDLE_DIRECTED, 2, 1, 0, INT64_MAX}, sound, "x", 1), "its shape is no graph's");
    for (int i = 0; i < RD_COUNT(unsound); i++) {
        raddle_graph *graph = opened(forge(shape, unsound[i], "x", 1), NULL);
        const raddle_graph_task task = {.size = sizeof task, .algorithm = RADDLE_COMPONENTS};
        FAILS(raddle_graph_run(graph, &task, NULL, NULL, NULL), RADDLE_BAD_FILE, "damaged");
        FAILS(raddle_graph_save(graph, "g.egr", NULL), RADDLE_BAD_FILE, "damaged");
        FAILS(try_open("g.raddle", WITH(.kind = RADDLE_UNDIRECTED)), RADDLE_BAD_FILE, "damaged");
        raddle_graph_free(graph);
    }
    FAILS(try_open(forge((int64_t[7]){RADDLE_UNDIRECTED, 2, 1}, sound, "x", 1), WITH(.kind = RADDLE_MATRIX)),
          RADDLE_BAD_FILE, "lost its reverse");
    assert_int_equal(truncate("g.raddle", 200), 0);
    REFUSED("g.raddle", "cut off");
}

TEST(a_dimacs_file_takes_arcs_or_edges) {
    const char *arcs = PUT("g.gr", "p sp 2 1\na 2 1 7\n"), *edges = PUT("g.col", "p edge 2 1\ne 1 2\n");
    expect_same_bytes(convert(arcs, NULL, "a.dimacs"), convert(arcs, NULL, "a.gr"));
    expect_same_bytes(convert(edges, NULL, "e.dimacs"), convert(edges, NULL, "e.col"));
}

TEST(what_a_format_cannot_hold_is_said) {
    raddle_graph *graph = opened(put_roads(), NULL);
    const char *left_out;
    const raddle_graph_save_options options = {.size = sizeof options, .left_out = &left_out};
    OK(raddle_graph_save(graph, "out.egr", &options));
    assert_string_equal(left_out, "the weights and the vertices' names");
    OK(raddle_graph_save(graph, "out.mtx", &options));
    assert_string_equal(left_out, "the vertices' names");
    OK(raddle_graph_save(graph, "out.tsv", &options));
    assert_null(left_out);
    FAILS(raddle_graph_save(graph, "no.graph", NULL), RADDLE_INVALID, "cannot hold a directed graph");
    FAILS(raddle_graph_save(graph, "no.col", NULL), RADDLE_INVALID, "cannot hold a directed graph");
    FAILS(raddle_graph_save(graph, "no.gr", NULL), RADDLE_INVALID, "must be integers");
    FAILS(raddle_graph_save(graph, "no.wsg", NULL), RADDLE_INVALID, "32-bit integers");
    FAILS(raddle_graph_save(graph, "no.npy", NULL), RADDLE_INVALID, "must say the format");
    FAILS(raddle_graph_save(graph, "no.raddle.gz", NULL), RADDLE_INVALID, "mapped");
    assert_int_equal(sweep_files("no.", false), 0);
    raddle_graph_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ecl_files_have_weights_if_they_are_long_enough),
                                       cmocka_unit_test(gap_files_hold_the_transpose_if_directed),
                                       cmocka_unit_test(either_of_pannotias_files_finds_the_other),
                                       cmocka_unit_test(our_file_is_used_where_it_lies),
                                       cmocka_unit_test(our_file_opens_as_another_kind),
                                       cmocka_unit_test(files_of_version_1_still_open),
                                       cmocka_unit_test(a_forged_file_is_refused),
                                       cmocka_unit_test(a_dimacs_file_takes_arcs_or_edges),
                                       cmocka_unit_test(what_a_format_cannot_hold_is_said)};
    RUN_ON_THREADS(tests, 2);
}
