raddle_test(graph_building building.c)
raddle_device_test(graph_from_buffers from_buffers.c algorithms/made.c algorithms/placed.c)
include(${CMAKE_CURRENT_LIST_DIR}/algorithms/tests.cmake OPTIONAL)
