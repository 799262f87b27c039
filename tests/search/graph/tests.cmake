raddle_device_test(graph_walks EACH_ISA walks.c fixture.c)
raddle_device_test(graph_changes changes.c fixture.c)
raddle_device_test(graph_files files.c fixture.c)

raddle_test(graph_cuda_compile cuda_compile.c)
set_tests_properties(graph_cuda_compile PROPERTIES SKIP_RETURN_CODE 77)

# It runs under Oclgrind just as `races` does.
raddle_test_program(graph_races races.c fixture.c)
if(OCLGRIND_DRIVER AND NOT RADDLE_SANITIZE)
    add_test(NAME graph_races COMMAND test_graph_races)
    foreach(property FAIL_REGULAR_EXPRESSION ENVIRONMENT)
        get_test_property(races ${property} value)
        set_tests_properties(graph_races PROPERTIES ${property} "${value}")
    endforeach()
else()
    raddle_skipped_test(graph_races "this needs Oclgrind, and a build without sanitizers")
endif()
