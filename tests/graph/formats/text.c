/* METIS, DIMACS and Matrix Market. */
#include "graph/formats/expect.h"

#define METIS(text) PUT("g.graph", text)
#define GR(text) PUT("g.gr", text)
#define COL(text) PUT("g.col", text)
#define MTX(words, text) PUT("g.mtx", "%%MatrixMarket matrix coordinate " words "\n" text)

TEST(an_empty_metis_line_is_a_vertex) {
    GIVES(METIS("3 1\n3\n\n1\n"), "1-3|2-|3-1");
    GIVES(METIS("% about\n\n 3 1 0\r\n3 \r\n% between\r\n\r\n1\r\n\r\n\r\n% after"), "1-3|2-|3-1");
    GIVES(METIS("\xef\xbb\xbf"
                "3 1\r3\r\r1"),
          "1-3|2-|3-1");
    GIVES(METIS("3 1\n2\n1\n\n"), "1-2|2-1|3-");
    GIVES(METIS("3 1\n2\n1\n"), "1-2|2-1|3-");
    GIVES(METIS("2 0\n\n\n"), "1-|2-");
    GIVES(METIS("0 0\n"), "");
}

TEST(metis_flags_say_what_is_no_neighbour) {
    GIVES(METIS("2 1 1\n2 7\n1 7\n"), "1-2=7|2-1=7");
    GIVES(METIS("2 1 001\n2 7\n1 7\n"), "1-2=7|2-1=7");
    GIVES(METIS("2 1 10\n9 2\n8 1\n"), "1-2|2-1");
    GIVES(METIS("3 1 111 2\n5 6 7 2 0\n5 6 7 1 0\n1 1 1\n"), "1-2=0|2-1=0|3-");
    GIVES(METIS("2 2\n1 2\n1\n"), "1-2|2-1");
    REFUSED(METIS("2 1 2\n2\n1\n"), "g.graph:1: the header's third field");
    REFUSED(METIS("2 1 1\n2 7\n1\n"), "g.graph:3: the line ends where a weight should be");
}

TEST(bad_metis_files_get_their_line) {
    REFUSED(METIS("2 1\n1\n0\n"), "g.graph:3: there is no vertex 0: they count from 1 to 2");
    REFUSED(METIS("2 1\n%\n3\n1\n"), "g.graph:3: there is no vertex 3");
    REFUSED(METIS("2 1\n2x\n1\n"), "g.graph:2: \"2x\" is no vertex");
    REFUSED(METIS("4 2\n2\n1\n"), "g.graph:3: the file is cut short: it has 2 of the 4 vertices");
    REFUSED(METIS("3 2\n2 3\n1\n"), "cut short");
    REFUSED(METIS("3 2\n2 3\n1\n\n"), "g.graph:1: the header promises 2 edges, which make 4 neighbours, but 3 follow");
    REFUSED(METIS("2 1\n2\n1\n\n1\n"), "g.graph:5: the header promises 2 vertices, and this is one more");
    REFUSED(METIS("4 2\n4\n%\n\n%\n1 2\n1\n"), "g.graph:6: vertex 3 lists 1, which does not list it");
    GIVES_WITH("g.graph", WITH(.kind = RADDLE_DIRECTED), "1>4|2>|3>1,2|4>1");
    GIVES_WITH("g.graph", WITH(.kind = RADDLE_UNDIRECTED), "1-3,4|2-3|3-1,2|4-1");
    REFUSED(METIS("2 1 1\n2 7\n1 8\n"), "g.graph:2: vertex 1 lists 2, which gives their edge another weight");
    REFUSED(METIS("% only this\n"), "the header lacks the number of vertices");
    REFUSED(METIS(""), "it is empty");
}

TEST(dimacs_arcs_are_cleaned) {
    GIVES(GR("c x\np sp 2 3\na 1 2 7\nc y\n\na 1 2 3\na 1 2 9"), "1>2=3|2>");
    raddle_graph *graph = opened(GR("p sp 3 4\na 1 2 2\na 2 2 5\na 2 3 -3\na 1 2 2\n"), NULL);
    assert_true(raddle_graph_describe(graph)->self_loops == 1 && raddle_graph_describe(graph)->repeats == 1);
    assert_string_equal(show(graph), "1>2=2|2>3=-3|3>");
    GIVES_WITH("g.gr", WITH(.kind = RADDLE_UNDIRECTED, .ignores_weights = true), "1-2|2-1,3|3-2");
    GIVES(GR("P SP 4 3\nA 2 1 0\nA 3 1 2000000000\nA\t4\t1\t9007199254740992\n"),
          "1>|2>1=0|3>1=2000000000|4>1=9007199254740992");
    GIVES(GR("c PACE\np tw 3 2\n1 2\nc\n3 2\n"), "1-2|2-1,3|3-2");
    GIVES(COL("p edge 4 1\ne 1 2\n"), "1-2|2-1|3-|4-");
    GIVES(COL("p col 2 3\nn 1 5\ne 1 2\ne 2 1\ne 2 2\n"), "1-2|2-1");
    GIVES(COL("p edge 2 1\ne 1 2\ne 2 1\n"), "1-2|2-1");
    GIVES_WITH(COL("p edge 2 1\ne 1 2\n"), WITH(.kind = RADDLE_DIRECTED), "1>2|2>1");
}

TEST(bad_dimacs_files_get_their_line) {
    REFUSED(GR("p sp 2 2\na 1 2 1\na 0 1 1\n"), "g.gr:3: there is no vertex 0");
    REFUSED(COL("p edge 2 1\ne 1 3\n"), "g.col:2: there is no vertex 3");
    REFUSED(GR("p sp 2 3\na 1 2 1\na 2 1 1\n"), "g.gr:3: the file is cut short: it has 2 of the 3 arcs");
    REFUSED(GR("p sp 2 2\na 1 2 1\na 2"), "g.gr:3: the file is cut short");
    REFUSED(GR("p sp 2 1\na 1 2 1\na 2 1 1\n"), "g.gr:3: there are more edges than the 1");
    REFUSED(COL("p edge 3 2\ne 1 2\ne 1 3\ne 2 3\n"), "there are 3 edges, and the header promises 2");
    REFUSED(GR("p sp 2 1\na 1 2\n"), "g.gr:2: the line ends where a weight should be");
    REFUSED(GR("p sp 2 1\na 1 2 3 4\n"), "g.gr:2: the line should end before \"4\"");
    REFUSED(GR("p sp 2 1\na 1 2 nan\n"), "g.gr:2: weight nan is not finite");
    REFUSED(GR("p sp 2 1\na 1 2 1e999\n"), "not finite");
    REFUSED(GR("p sp 2 1\na 1 2 1,000\n"), "\"1,000\" is no weight");
    REFUSED(GR("p sp 2 1\na 1 2 9007199254740993\n"), "too large to be held exactly");
    REFUSED(GR("p sp 2 1\na 1 2 -99999999999999999999\n"), "too large to be held exactly");
    REFUSED(GR("p sp 2 1\na 1 2 1\np sp 2 1\n"), "g.gr:3: this is a second header");
    REFUSED(GR("p sp 2 2\na 1 2 1\ne 1 2\n"), "g.gr:3: the line should begin with a");
    REFUSED(PUT("g.txt", "c\na 1 2 1\n"), "g.txt:2: a line such as \"p sp");
    REFUSED(GR("\1\0\0\0\0\0\0\0\4\0\0\0"), "Galois");
}

TEST(matrices_are_mirrored_off_the_diagonal) {
    raddle_graph *graph =
        opened(MTX("pattern symmetric", "4 4 10\n1 1\n2 1\n2 2\n3 1\n3 2\n3 3\n4 1\n4 2\n4 3\n4 4\n"), NULL);
    assert_int_equal(raddle_graph_describe(graph)->self_loops, 4);
    assert_string_equal(show(graph), "1-2,3,4|2-1,3,4|3-1,2,4|4-1,2,3");
    graph = opened("g.mtx", WITH(.kind = RADDLE_MATRIX));
    assert_true(graph->info.arcs == 2 * INT64_C(16) && graph->info.repeats == 0 && graph->info.self_loops == 0);
    raddle_graph_free(graph);
    GIVES(MTX("real general", "%\n\n3 3 4\n1 2 .5\n\n1 3 12.\n2 1 -2.8E2\n3 1 -0\n"), "1>2=0.5,3=12|2>1=-280|3>1=0");
    GIVES(MTX("integer skew-symmetric", "2 2 1\n2 1 3\n"), "1>2=-3|2>1=3");
    GIVES(MTX("complex hermitian", "2 2 1\n2 1 0.5 -1\n"), "1-2|2-1");
    GIVES(MTX("real general", "2 2 1\n1 2 100000000000000000000001\n"), "1>2=1e+23|2>");
    GIVES(PUT("g.mtx", "%MatrixMarket MATRIX Coordinate Pattern SYMMETRIC\n2 2 1\n2 1\n"), "1-2|2-1");
    GIVES_WITH(MTX("pattern general", "2 3 2\n1 3\n2 2\n"), WITH(.kind = RADDLE_MATRIX), "1-|2-2|3-1|1-3|2-2");
    FAILS(try_open("g.mtx", NULL), RADDLE_INVALID, "g.mtx:2: a graph's matrix is square, and this is 2 by 3");
}

TEST(bad_matrices_get_their_line) {
    REFUSED(MTX("pattern general", "2 2 1\n0 1\n"), "g.mtx:3: there is no vertex 0");
    REFUSED(MTX("pattern general", "2 2 2\n2 1\n"), "g.mtx:3: the file is cut short: it has 1 of the 2 entries");
    REFUSED(MTX("pattern general", "2 2 1\n2 1\n1 2\n"), "g.mtx:4: there are more entries than the 1");
    REFUSED(MTX("pattern general", "2 2 1\n2 1 5\n"), "g.mtx:3: the line should end before \"5\"");
    REFUSED(MTX("real symetric", "2 2 0\n"), "g.mtx:1: the banner has \"symetric\"");
    REFUSED(MTX("real symmetric", "2 3 0\n"), "can have no symmetry");
    REFUSED(PUT("g.mtx", "%%MatrixMarket matrix array real general\n1 1\n1\n"), "dense");
    REFUSED(PUT("g.mtx", "% no banner\n2 2 1\n1 2\n"), "g.mtx:2: a banner such as \"%%MatrixMarket");
}

TEST(a_header_is_not_believed) {
    REFUSED(METIS("2000000000 900000000000\n2\n1\n"), "cut short");
    REFUSED(GR("p sp 2000000000 900000000000\na 1 2 1\n"), "cut short");
    REFUSED(GR("p sp 2000000000 1\na 1 2 1\n"), "g.gr:1: 2000000000 vertices are too many for 1 edges");
    REFUSED(COL("p edge 2147483648 999999999999\n"), "more than the limit");
    REFUSED(COL("p edge 99999999999999999999 1\n"), "should give the number of vertices");
    REFUSED(MTX("pattern general", "-2 2 1\n"), "should give the number of rows, not \"-2\"");
}

TEST(content_decides_before_the_name) {
    GIVES(PUT("g.txt", "c\np edge 2 1\ne 1 2\n"), "1-2|2-1");
    GIVES(PUT("g", "%%MatrixMarket matrix coordinate pattern general\n2 2 1\n1 2\n"), "1>2|2>");
    GIVES(PUT("g.txt", "c 2\np 1\n"), "1>|2>|c>2|p>1");
    GIVES_WITH(PUT("g.txt", "3 1\n3\n\n1\n"), WITH(.format = "graph"), "1-3|2-|3-1");
    GIVES_WITH(METIS("3 1\n"), WITH(.format = "txt"), "1>|3>1");
    FAILS(try_open("g.graph", WITH(.format = "gml")), RADDLE_INVALID, "\"gml\" is no format");
    FAILS(try_open("g.graph", WITH(.has_names = true)), RADDLE_INVALID, "for edge lists");
    FAILS(try_open("absent.graph", NULL), RADDLE_IO_FAILED, "absent.graph");
    assert_true(raddle_is_graph_file("absent.MTX.gz") && raddle_is_graph_file(PUT("g.txt", "p sp 1 0\n")));
    assert_true(raddle_is_graph_file(PUT("g.txt", "# Nodes: 2 Edges: 1\n1 2\n")));
    assert_true(raddle_is_graph_file(PUT("g.csv", "Title\nSource;Target\na;b\n")));
    assert_false(raddle_is_graph_file(PUT("g.csv", "x,y\n1,2\n")) || raddle_is_graph_file("absent.raddle"));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_empty_metis_line_is_a_vertex), cmocka_unit_test(metis_flags_say_what_is_no_neighbour),
        cmocka_unit_test(bad_metis_files_get_their_line),  cmocka_unit_test(dimacs_arcs_are_cleaned),
        cmocka_unit_test(bad_dimacs_files_get_their_line), cmocka_unit_test(matrices_are_mirrored_off_the_diagonal),
        cmocka_unit_test(bad_matrices_get_their_line),     cmocka_unit_test(a_header_is_not_believed),
        cmocka_unit_test(content_decides_before_the_name)};
    RUN_ON_THREADS(tests, 2);
}
