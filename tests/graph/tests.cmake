raddle_test(graph_building building.c)
include(${CMAKE_CURRENT_LIST_DIR}/algorithms/tests.cmake OPTIONAL)
