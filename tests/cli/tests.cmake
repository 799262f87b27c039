add_executable(faulty_raddle ${CMAKE_CURRENT_LIST_DIR}/faulty_search.c ${CMAKE_CURRENT_LIST_DIR}/faulty_blas.c)
target_link_libraries(faulty_raddle PRIVATE raddle_cli_main raddle_cli_objects)
target_link_options(faulty_raddle PRIVATE LINKER:--wrap=raddle_index_search,--wrap=raddle_blas_multiply)

set(environment RADDLE=$<TARGET_FILE:raddle_cli> FAULTY_RADDLE=$<TARGET_FILE:faulty_raddle>
                HAS_COMPRESSION=${RADDLE_HAS_COMPRESSION} HAS_HDF5=${RADDLE_HAS_HDF5} HAS_JSON=${RADDLE_HAS_JSON}
                MAKE_HDF5=${CMAKE_CURRENT_BINARY_DIR}/test_hdf5_files SAMPLES=${RADDLE_SAMPLES}/vectors/faiss-indexes
                TRACKING_SAMPLES=${RADDLE_SAMPLES}/tracking
                CLBLAST_SAMPLE=${RADDLE_SAMPLES}/tuning/clblast_xger_32.json
                BUILD=${PROJECT_BINARY_DIR} CC=${CMAKE_C_COMPILER} RADDLE_CACHE=${CMAKE_BINARY_DIR}/kernel-cache CFLAGS=)
if(RADDLE_SANITIZE)
    list(APPEND environment CFLAGS=-fsanitize=${RADDLE_SANITIZE})
endif()
foreach(name usage blas search saved approximate curves cluster graph track track_samples pieces terminal compressed hdf5 json samples install tune
        tune_faults tune_clblast ordering ordering_audit limits text memory)
    add_test(NAME cli.${name} COMMAND ${CMAKE_CURRENT_LIST_DIR}/${name}.sh)
    set_tests_properties(cli.${name} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}")
endforeach()
