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

# It runs under Oclgrind just as `races` does.
raddle_test_program(packs_races races.c)
if(OCLGRIND_DRIVER AND NOT RADDLE_SANITIZE)
    add_test(NAME packs_races COMMAND test_packs_races)
    foreach(property FAIL_REGULAR_EXPRESSION ENVIRONMENT)
        get_test_property(races ${property} value)
        set_tests_properties(packs_races PROPERTIES ${property} "${value}")
    endforeach()
else()
    raddle_skipped_test(packs_races "this needs Oclgrind, and a build without sanitizers")
endif()
