raddle_test(graph_text text.c)
raddle_test(graph_edge_lists edge_lists.c)
raddle_test(graph_binary binary.c)
target_compile_definitions(test_graph_binary PRIVATE STORED="${CMAKE_CURRENT_LIST_DIR}/v1")
raddle_test(graph_large large.c)
target_compile_definitions(test_graph_large PRIVATE HAS_COMPRESSION=$<BOOL:${RADDLE_HAS_COMPRESSION}>)
raddle_device_test(graph_samples samples.c)
target_compile_definitions(test_graph_samples PRIVATE SAMPLES="${RADDLE_SAMPLES}/graphs"
                           IS_SANITIZED=$<BOOL:${RADDLE_SANITIZE}>)
