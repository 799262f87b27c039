raddle_device_test(graph_walks EACH_ISA walks.c fixture.c)
raddle_device_test(graph_changes changes.c fixture.c)
raddle_device_test(graph_files files.c fixture.c)

raddle_test(graph_cuda_compile cuda_compile.c)
set_tests_properties(graph_cuda_compile PROPERTIES SKIP_RETURN_CODE 77)

raddle_race_test(graph_races races.c fixture.c)
