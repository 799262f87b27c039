# The program sees the public headers only. Its objects are a target of their own so that a test can link them too.
set(cli_files answers.c check.c collection.c command.c convert.c devices.c dispatch.c files.c id_rows.c info.c
              outcome.c problem.c progress.c recall.c report.c result_file.c search.c)
list(APPEND cli_files kmeans.c knn_graph.c)
list(APPEND cli_files graph/graph.c graph/graph_file.c graph/neighbours.c graph/results.c graph/vertices.c)
list(APPEND cli_files text_file.c track/display.c track/flow.c track/page.c track/plot.c track/records.c track/score.c
                      track/source.c track/table.c track/track.c bench/tracking.c)
list(APPEND cli_files build.c kind.c saved.c settings.c)
list(APPEND cli_files bench/bench.c bench/chart.c bench/curves.c bench/generate.c bench/indexes.c bench/scans.c bench/timing.c
                      bench/workload.c)
list(APPEND cli_files tune/import.c tune/tune.c)
list(APPEND cli_files ordering/audit.c ordering/explain.c ordering/litmus.c ordering/ordering.c)
list(APPEND cli_files bench/blas.c bench/blas_case.c)
list(TRANSFORM cli_files PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_library(raddle_cli_objects OBJECT ${cli_files})
target_include_directories(raddle_cli_objects PRIVATE ${CMAKE_CURRENT_LIST_DIR})
target_link_libraries(raddle_cli_objects PUBLIC raddle Threads::Threads m)

if(RADDLE_HAS_JSON)
    target_sources(raddle_cli_objects PRIVATE ${CMAKE_CURRENT_LIST_DIR}/json.c ${CMAKE_CURRENT_LIST_DIR}/tune/clblast.c)
    target_include_directories(raddle_cli_objects SYSTEM PRIVATE ${JANSSON_INCLUDE_DIR})
    target_link_libraries(raddle_cli_objects PUBLIC ${JANSSON_LIBRARY})
else()
    target_sources(raddle_cli_objects PRIVATE ${CMAKE_CURRENT_LIST_DIR}/json_absent.c
                   ${CMAKE_CURRENT_LIST_DIR}/tune/clblast_absent.c)
endif()

add_library(raddle_cli_main OBJECT ${CMAKE_CURRENT_LIST_DIR}/alone.c ${CMAKE_CURRENT_LIST_DIR}/main.c)
target_link_libraries(raddle_cli_main PUBLIC raddle)
add_executable(raddle_cli)
target_link_libraries(raddle_cli PRIVATE raddle_cli_main raddle_cli_objects)
set_target_properties(raddle_cli PROPERTIES OUTPUT_NAME raddle)
