raddle_sources(arcs.c arrays.c build.c columns.c compress.c csr.c graph.c labels.c transpose.c)
include(${CMAKE_CURRENT_LIST_DIR}/algorithms/sources.cmake OPTIONAL)
