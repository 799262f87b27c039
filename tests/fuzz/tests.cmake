set(files container.c directives.c events.c geometry.c graphs.c indexes.c inputs.c listing.c tuning.c vectors.c)
list(TRANSFORM files PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
add_library(fuzz_targets OBJECT ${files})
target_include_directories(fuzz_targets PRIVATE . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src ${CMOCKA_INCLUDE_DIR})
target_compile_definitions(fuzz_targets PRIVATE HAS_COMPRESSION=$<BOOL:${RADDLE_HAS_COMPRESSION}>
                           HAS_JSON=$<BOOL:${RADDLE_HAS_JSON}>)

raddle_test(fuzz_seeds seeds.c)
target_link_libraries(test_fuzz_seeds PRIVATE fuzz_targets)

if(RADDLE_SANITIZE MATCHES fuzzer)
    raddle_test_program(fuzzer fuzzer.c)
    target_link_libraries(test_fuzzer PRIVATE fuzz_targets)
    target_link_options(test_fuzzer PRIVATE -fsanitize=fuzzer
                        LINKER:--wrap=rd_file_map,--wrap=rd_bytes_release,--wrap=rd_host_memory_bytes)
endif()
