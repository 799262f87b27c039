/* Edge lists, as programs write them and people save them. */
#include "graph/formats/expect.h"

#define LIST(text) PUT("g.csv", text)
#define PATH "1>2|2>3|3>"
#define WEIGHTED "1>2=0.5|2>3=4|3>"
#define NAMED "Ann>Bob|Bob>Cy D|Cy D>"
#define ROADS "Ayr>Oban=0.5|Oban>Wick=4|Wick>"

TEST(ids_are_labels) {
    GIVES(LIST("7 400000000\n400000000 90000000000\n"), "7>400000000|400000000>90000000000|90000000000>");
    GIVES(LIST("4294967295 0\n"), "0>|4294967295>0");
    GIVES(LIST("30\t3\r\n3\t8297\r\n"), "3>8297|30>3|8297>");
    GIVES(LIST("9223372036854775807 -9223372036854775808\n-1 5\n"),
          "-9223372036854775808>|-1>5|5>|9223372036854775807>-9223372036854775808");
    GIVES(LIST("5 5\n6 7\n"), "5>|6>7|7>");
    GIVES(LIST("1.0,2.0\n2.000000000000000000e+00,3\n"), PATH);
    GIVES(LIST("1e+05 7\n"), "7>|100000>7");
    GIVES(LIST("02134,2134\n"), "02134>2134|2134>");
    GIVES(LIST("18446744073709551615,1\n"), "1>|18446744073709551615>1");
    raddle_graph *graph = opened(LIST("10,9\n"), WITH(.has_names = true));
    OK(raddle_graph_save(graph, "again.csv", NULL));
    assert_string_equal(show(graph), "10>9|9>");
    GIVES("again.csv", "10>9|9>");
}

TEST(comments_may_give_the_direction) {
    GIVES(LIST("# Directed graph (each unordered pair of nodes is saved once)\n# Nodes: 9 Edges: 9\n1\t2\n#2 1\n2\t3 # "
               "why\n"),
          PATH);
    GIVES(LIST("# Undirected graph: g\n1 2\n2 1\n2 3\n"), "1-2|2-1,3|3-2");
    GIVES_WITH("g.csv", WITH(.kind = RADDLE_DIRECTED), "1>2|2>1,3|3>");
    GIVES(LIST("% sym positive\n% 1 2 2\n1 2 5 1700000000\n"), "1-2=5|2-1=5");
    GIVES(LIST("Source,Target,Type,Weight\n1,2,Undirected,5\n"), "1-2=5|2-1=5");
    GIVES(LIST("Source,Target,Type\n1,2,Undirected\n2,3,Directed\n"), "1>2|2>1,3|3>");
    GIVES(LIST("# Nodes: 0 Edges: 0\n"), "");
    GIVES(LIST("source,target,weight\n"), "");
}

TEST(numbered_tables_read_as_clean_ones) {
    GIVES(LIST("1,2\n2,3"), PATH);
    GIVES(LIST("1, 2\r\r2 , 3\r"), PATH);
    GIVES(LIST("  1   2 \n2\t3\n\x1a"), PATH);
    GIVES(LIST("\xef\xbb\xbf\"1\"|\"2\"\n2|3\n"), PATH);
    GIVES(LIST("\xff\xfe"
               "1\0\t\0"
               "2\0\n\0"
               "2\0\t\0"
               "3\0"),
          PATH);
    GIVES(LIST("sep=;\nMy network, saved on Monday;;\n;;\nu;v;\n1;2;\n;;\n2;3;\n"), PATH);
    GIVES(LIST("Links of the year\n\nTO_ID,From Node\n2,1\n3,2\n"), PATH);
    GIVES(LIST(",0,1\n0,1,2\n1,2,3\n"), PATH);
    GIVES(LIST(",a,b\n0,1,2\n7,2,3\n"), PATH);
    GIVES(LIST("\"a\" \"b\"\n\"1\" 1 2\n\"2\" 2 3\n"), PATH);
    GIVES(LIST(",,\n,a,b\n,1,2\n,2,3\n"), PATH);
    GIVES(LIST("1 2 {}\n2 3 {}\n"), PATH);
    GIVES(LIST("a,b,note\n1,2,\"two\nlines, and \"\"more\"\"\"\n2,3,\n"), PATH);
    GIVES(LIST("1 2 0,5\n2 3 4\n"), WEIGHTED);
    GIVES(LIST("a;b;km\n1;2;0,5\n2;3;4\n"), WEIGHTED);
    GIVES(LIST("id,a,b,km\n1,1,2,.5\n2,2,3,4e0\n"), WEIGHTED);
    GIVES(LIST("year,Cost (EUR),dst,src\n2020,0.5,2,1\n2021,4,3,2\n"), WEIGHTED);
    GIVES(LIST("1 2 {'color': 'red', 'weight': 0.5}\n2 3 {'weight': np.int64(4), 'a': 1}\n"), WEIGHTED);
    GIVES(LIST("vector\trank\tneighbour\tdistance\tlabel\tneighbour_label\n1\t1\t2\t0.5\ta\tb\n2\t1\t3\t4\tb\tc\n"),
          WEIGHTED);
}

TEST(vertices_may_be_names) {
    GIVES(LIST("Bob,Cy D\nAnn,Bob\n"), NAMED);
    GIVES(LIST("Friends\n\nSOURCE;TARGET\n Ann ;Bob\nBob;\"Cy D\"\n"), NAMED);
    GIVES(LIST("Friends, as of today\nto,from\nBob,Ann\nCy D,Bob\n"), NAMED);
    GIVES(LIST("person1\tperson2\nAnn\tBob\nBob\tCy D\n"), NAMED);
    GIVES(LIST("# who likes whom\nAnn Bob\nBob \"Cy D\"\n"), NAMED);
    GIVES(LIST("Person,friend_id\nAnn,Bob\nBob,Cy D\n"), NAMED);
    GIVES(LIST("parent,child\nchild,x\n"), "child>x|parent>child|x>");
    GIVES(LIST("fifteen letters,sixteen letters.\nsixteen letters.!,\"fifteen letters\"\nsixteen letters.,8 bytes.\n"),
          "8 bytes.>|fifteen letters>sixteen letters.|sixteen letters.>8 bytes.|sixteen letters.!>fifteen letters");
    GIVES_WITH(LIST("who,whom\nAnn,Bob\nBob,Cy D\n"), WITH(.header = RADDLE_HEADER_YES), NAMED);
    GIVES_WITH(LIST("from,to\n"), WITH(.header = RADDLE_HEADER_NO), "from>to|to>");
    GIVES(LIST("Roads of the north\nthis,that,km\nAyr,Oban,0.5\nOban,Wick,4\n"), ROADS);
    GIVES(LIST("Ayr Oban 0.5\nOban Wick 4\n"), ROADS);
    GIVES_WITH(LIST("a,b,toll,km\nOban,Ayr,1,0.5\nWick,Oban,1,4\n"), WITH(.fields = "B, 1,km"), ROADS);
    GIVES(LIST("node1,node2\nnode3,node4\n"), "node1>node2|node2>|node3>node4|node4>");
    GIVES(LIST("source,target\nsource,a\na,target\n"), "a>target|source>a|target>");
    GIVES(LIST("from,to\na;b,c\n"), "a;b>c|c>");
    GIVES(LIST("from\tto\n7\t10 Downing St\n"), "10 Downing St>|7>10 Downing St");
    GIVES(LIST("start,end\nend,a\n"), "a>|end>a|start>end");
    GIVES(LIST("#c,#go\n#go,x\n"), "#c>#go|#go>x|x>");
    GIVES(LIST("\"a,b\",\"say \"\"hi\"\"\"\n\xc3\xa9,Z\n"), "Z>|a,b>say \"hi\"|say \"hi\">|\xc3\xa9>Z");
    GIVES(LIST("1,2\n2,a\na,b\n"), "1>2|2>a|a>b|b>");
    GIVES(LIST("ann,1\nbob,2\n"), "1>|2>|ann>1|bob>2");
}

TEST(doubtful_lines_are_named) {
    REFUSED(LIST("1 2\n3 x\n"), "g.csv:2: \"x\" is no id");
    REFUSED(LIST("a,b\n1,2\n2,3\nTotal,5\n"), "g.csv:4: \"Total\" is no id");
    REFUSED(LIST("x,2\n1,2\n2,3\n3,4\n"), "g.csv:1: \"x\" is no id");
    REFUSED(LIST("1,2\n#N/A,3\n3,4\n"), "g.csv:2: \"#N/A\" is no id");
    REFUSED(LIST("1,2\n1.23457E+11,3\n"), "g.csv:2: \"1.23457E+11\" is no id");
    REFUSED(LIST("1;2\n1.000;3\n"), "g.csv:2: \"1.000\" is no id");
    REFUSED(LIST("0.5,0.25\n"), "g.csv:1: \"0.5\" is no id");
    REFUSED(LIST("1 2\n3\n4 5\n"), "g.csv:2: a vertex is missing");
    REFUSED(LIST("1 2\n2,3\n3,4\n"), "g.csv:1: ");
    REFUSED(LIST("a,b\n,c\nc,d\n"), "g.csv:2: a vertex is missing");
    REFUSED(LIST("1 2\n2 3 4\n4 5\n"), "g.csv:2: the line has 3 columns, and others have 2");
    REFUSED(LIST("3 2\n1 2 7\n2 3 7\n"), "g.csv:1: the weight is missing");
    REFUSED(LIST("a,b,oops\nb,c,1\nc,d,2\n"), "g.csv:1: \"oops\" is no weight");
    REFUSED(LIST("from,to,weight\na,b,3 km\n"), "g.csv:2: \"3 km\" is no weight");
    REFUSED(LIST("1,2,1\n2,3,inf\n"), "g.csv:2: weight inf is not finite");
    REFUSED(LIST("1,2,9007199254740993\n"), "g.csv:1: weight 9007199254740993 is too large");
    REFUSED(LIST("1\t2\t5\n2\t3\t1,250\n"), "g.csv:2: \"1,250\" may have a decimal mark or a separator");
    REFUSED(LIST("1;2;5\n2;3;1.250\n"), "g.csv:2: \"1.250\" may have a decimal mark or a separator");
    REFUSED(LIST("1;2;0.5\n2;3;1,5\n"), "g.csv:2: \"1,5\" has a comma, and other weights have a point");
    REFUSED(LIST("0,1,0,0,1\n1,0,1,0,0\n"), "g.csv:1: the line has 5 columns and no header");
    GIVES_WITH("g.csv", WITH(.fields = "5,1"), "0>1|1>0");
    FAILS(try_open("g.csv", WITH(.fields = "1,6")), RADDLE_INVALID, "it has no column \"6\" among its 5");
    FAILS(try_open("g.csv", WITH(.fields = "1")), RADDLE_INVALID, "they must be FROM,TO");
    REFUSED(LIST(",a,b,c\na,0,1,0\nb,1,0,1\nc,0,1,0\n"), "g.csv:1: the rows and columns have the same names");
    REFUSED(LIST("\"a\" \"b\" \"c\"\n\"a\" 0 1 0\n\"b\" 1 0 1\n\"c\" 0 1 0\n"), "as in an adjacency matrix");
    REFUSED(LIST(",0,1,2,3\n0,0,1,0,0\n1,1,0,1,0\n2,0,1,0,1\n3,0,0,1,0\n"), "as in an adjacency matrix");
    REFUSED(LIST("just\nwords\n"), "g.csv:1: no line here has two vertices");
}

/* With enough copies of `row` between to fill the sample, and several pieces. */
static const char *far_apart(const char *first, const char *row, const char *last) {
    FILE *file = fopen("g.csv", "w");
    assert_non_null(file);
    assert_true(fputs(first, file) >= 0);
    for (int i = 0; i < 100000; i++) assert_true(fputs(row, file) >= 0);
    assert_true(fputs(last, file) >= 0);
    assert_int_equal(fclose(file), 0);
    return "g.csv";
}

TEST(late_rows_count_as_early_ones_do) {
    GIVES(far_apart("", "2134,7\n", "02134,7\n"), "02134>7|2134>7|7>");
    GIVES(far_apart("", "7 2134\n", "7 02134\n"), "02134>|2134>|7>02134,2134");
    GIVES(far_apart("90000000000,0\n", "1,0\n", "01,0\n"), "0>|01>0|1>0|90000000000>0");
    GIVES(far_apart("", "1,2\n", "18446744073709551615,1\n"), "1>2|18446744073709551615>1|2>");
    GIVES(far_apart("", "10,9\n", "0,9\n"), "0>9|9>|10>9");
    GIVES(far_apart("Source,Target,Type\n", "1,2,\n", "2,3,Undirected\n"), "1>2|2>3|3>2");
    GIVES(LIST("Source,Target,Type\n2,3,Undirected\n1,2,\n"), "1>2|2>3|3>2");
    GIVES(LIST("a,b,Type\n2,3,Undirected\n1,2,\n"), "1>2|2>3|3>2");
    GIVES(LIST("Source,Target,Type\n1,2,Directed\n2,1,Directed\n"), "1>2|2>1");
    GIVES(LIST("source,target,type\n1,2,7\n2,3,7\n"), PATH);
    GIVES(LIST("user,type,count\nann,b,2\n"), "ann>b=2|b>");
}

TEST(joined_files_repeat_their_header) {
    GIVES(LIST("source,target\n1,2\nsource,target\n2,3\n"), PATH);
    GIVES(LIST("from,to\nAnn,Bob\nfrom,to\nBob,Cy D\n"), NAMED);
    GIVES(far_apart("from,to\n", "Ann,Bob\n",
                    "\xef\xbb\xbf"
                    "from,to\nBob,Cy D\n"),
          NAMED);
    GIVES(LIST("\"from\",\"to\"\nAnn,Bob\n\xef\xbb\xbf\"from\",\"to\"\nBob,Cy D\n"), NAMED);
    GIVES(far_apart("this;that;km\n", "Ayr;Oban;0.5\n", "this;that;km\nOban;Wick;4\n"), ROADS);
    GIVES(LIST("source,target,weight\nsource,target,2\n"), "source>target=2|target>");
    GIVES_WITH(LIST("0,1\n0,1\n1,2\n"), WITH(.header = RADDLE_HEADER_YES), "0>1|1>2|2>");
    REFUSED(LIST("source,target\nsource,a\nsource,target\n"), "g.csv:3: the line repeats the header");
    REFUSED(LIST("ann,bob,\nann,bob,\ncy,dee,2\ncy,x,2\ncy,y,2\n"), "g.csv:1: the weight is missing");
    GIVES(LIST("this;that;km\nAyr;Oban;0.5\nthis;that;km\nOban;Wick;4\n"), ROADS);

    raddle_graph *graph = opened(LIST("from,to\nsource,target\n"), NULL);
    OK(raddle_graph_save(graph, "again.csv", NULL));
    assert_string_equal(show(graph), "source>target|target>");
    GIVES("again.csv", "source>target|target>");
}

TEST(vertices_are_found_by_their_labels) {
    int64_t vertex;
    raddle_graph *graph = opened(LIST("b,a\n10,c\nc,a\n"), NULL);
    assert_string_equal(graph->info.layout, "commas, no header, names in columns 1 and 2, no weights");
    OK(raddle_graph_find(graph, "b", &vertex));
    assert_int_equal(vertex, 2);
    FAILS(raddle_graph_find(graph, "B", &vertex), RADDLE_INVALID, "the first is \"10\" and the last is \"c\"");
    FAILS(raddle_graph_label(graph, 4, NULL, NULL), RADDLE_INVALID, "no vertex 4");
    raddle_graph_free(graph);
    graph = opened(LIST("who,whom\nAnn,Bob\n"), NULL);
    assert_non_null(strstr(graph->info.layout, "line 1 is taken for an arc"));
    raddle_graph_free(graph);
    graph = opened(LIST("30 3\n3 8297\n"), NULL);
    OK(raddle_graph_find(graph, "8297", &vertex));
    assert_int_equal(vertex, 2);
    FAILS(raddle_graph_find(graph, "4", &vertex), RADDLE_INVALID, "no vertex \"4\"");
    FAILS(raddle_graph_find(graph, "3.5", &vertex), RADDLE_INVALID, "no vertex \"3.5\"");
    raddle_graph_free(graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ids_are_labels),
                                       cmocka_unit_test(comments_may_give_the_direction),
                                       cmocka_unit_test(numbered_tables_read_as_clean_ones),
                                       cmocka_unit_test(vertices_may_be_names),
                                       cmocka_unit_test(doubtful_lines_are_named),
                                       cmocka_unit_test(late_rows_count_as_early_ones_do),
                                       cmocka_unit_test(joined_files_repeat_their_header),
                                       cmocka_unit_test(vertices_are_found_by_their_labels)};
    RUN_ON_THREADS(tests, 2);
}
