raddle_sources(arcs.c arrays.c build.c columns.c compress.c csr.c device_build.c graph.c labels.c transpose.c)
raddle_kernel(kernels/graph_build.cl LEVELS baseline)
include(${CMAKE_CURRENT_LIST_DIR}/algorithms/sources.cmake OPTIONAL)
