raddle_test(graph_text text.c)
raddle_test(graph_edge_lists edge_lists.c)
