if(NOT EXISTS ${PROJECT_SOURCE_DIR}/src/graph/algorithms/sources.cmake) # which has rd_views_create
    return()
endif()
raddle_test(graph_building building.c)
include(${CMAKE_CURRENT_LIST_DIR}/algorithms/tests.cmake OPTIONAL)
