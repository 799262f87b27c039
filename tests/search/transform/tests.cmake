raddle_device_test(transform EACH_ISA transform.c)

raddle_test(packs_compile packs_compile.c)
set_tests_properties(packs_compile PROPERTIES SKIP_RETURN_CODE 77)

find_library(LAPACK_LIBRARY lapack)
if(LAPACK_LIBRARY)
    raddle_test(eigen eigen.c)
    target_link_libraries(test_eigen PRIVATE ${LAPACK_LIBRARY})
else()
    raddle_skipped_test(eigen "this needs LAPACK (package liblapack-dev)")
endif()

raddle_race_test(packs_races races.c)
