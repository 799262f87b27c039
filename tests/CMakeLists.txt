add_library(test_support STATIC support/attacks.c support/extremes.c support/oracle.c)
target_include_directories(test_support PUBLIC . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)

if(DEFINED RADDLE_FLAGS_neon)
    add_executable(test_neon search/neon.c)
    target_link_libraries(test_neon PRIVATE test_support raddle_objects)
    add_test(NAME neon COMMAND test_neon)
    add_executable(test_level3_neon blas/level3/neon.c)
    target_link_libraries(test_level3_neon PRIVATE raddle_objects)
    add_test(NAME level3_neon COMMAND test_level3_neon)
    set_tests_properties(neon level3_neon PROPERTIES LABELS arm)
endif()

find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    message(STATUS "The tests are not built: they need cmocka (package libcmocka-dev)")
    return()
endif()

set(RADDLE_SAMPLES ${PROJECT_SOURCE_DIR}/../shared/data CACHE PATH "Sample files; tests that need them skip without")

# Builds test_NAME from files in the calling list's folder. It may use the library's hidden functions.
function(raddle_test_program name)
    list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
    add_executable(test_${name} ${ARGN})
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${CMOCKA_INCLUDE_DIR})
    target_link_libraries(test_${name} PRIVATE test_support raddle_objects ${CMOCKA_LIBRARY})
endfunction()

# A test program that runs once.
function(raddle_test name)
    raddle_test_program(${name} ${ARGN})
    add_test(NAME ${name} COMMAND test_${name})
endfunction()

# A test that cannot run here, and says why.
function(raddle_skipped_test name reason)
    add_test(NAME ${name} COMMAND sh -c "echo 'skipped: ${reason}'; exit 77")
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endfunction()

# A test program that runs on each back end, and is skipped where that has no device. With EACH_ISA it runs on the CPU
# once for each instruction set. PoCL is told not to compile each kernel again for the size of group that it has.
function(raddle_device_test name)
    cmake_parse_arguments(arg "EACH_ISA" "" "" ${ARGN})
    raddle_test_program(${name} ${arg_UNPARSED_ARGUMENTS})
    if(NOT arg_EACH_ISA)
        set(runs cpu)
    elseif(DEFINED RADDLE_FLAGS_neon)
        set(runs cpu.baseline cpu.neon cpu.neon_dot)
    else()
        set(runs cpu.baseline cpu.avx2 cpu.avx512 cpu.avx512_vnni)
    endif()
    foreach(run ${runs} opencl cuda)
        string(REGEX MATCH "^([a-z]+)[.]?(.*)" _ ${run})
        set(environment RADDLE_DEVICE=${CMAKE_MATCH_1} RADDLE_ISA=${CMAKE_MATCH_2} RADDLE_TUNING=
                        RADDLE_CACHE=${CMAKE_BINARY_DIR}/kernel-cache POCL_WORK_GROUP_SPECIALIZATION=0
                        LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/driver_leaks.txt)
        if(run STREQUAL opencl) # LeakSanitizer may crash as it guesses where a loaded driver's thread-local data lies
            list(APPEND environment ASAN_OPTIONS=intercept_tls_get_addr=0)
        endif()
        add_test(NAME ${name}.${run} COMMAND test_${name})
        set_tests_properties(${name}.${run} PROPERTIES SKIP_RETURN_CODE 77 ENVIRONMENT "${environment}"
                             RESOURCE_LOCK ${CMAKE_MATCH_1}_${CMAKE_MATCH_2})
        if(run STREQUAL opencl) # these take turns and are the longest, so the others run beside them
            set_tests_properties(${name}.${run} PROPERTIES COST 1000)
        endif()
    endforeach()
endfunction()

# A small test program that runs under Oclgrind, which watches its kernels for races and stray accesses.
# It ends with status 0 whatever it finds, so its words decide. It also remarks on each harmless index into a
# flattened array, which must not use up the number of things that it will report.
find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
function(raddle_race_test name)
    raddle_test_program(${name} ${ARGN})
    if(OCLGRIND_DRIVER AND NOT RADDLE_SANITIZE)
        add_test(NAME ${name} COMMAND test_${name})
        set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "[Dd]ata race;Invalid;divergence;OCLGRIND;suppressing" ENVIRONMENT
            "OCL_ICD_VENDORS=${OCLGRIND_DRIVER};OCLGRIND_DATA_RACES=1;OCLGRIND_MAX_ERRORS=1000000;RADDLE_DEVICE=opencl;RADDLE_CACHE=;RADDLE_TUNING=")
    else()
        raddle_skipped_test(${name} "this needs Oclgrind, and a build without sanitizers")
    endif()
endfunction()

foreach(folder base io device parallel tune graph graph/formats blas blas/level3 compat search search/formats search/product search/transform search/graph
        search/lists search/indexes search/faiss search/choose track track/events ordering ordering/litmus faults threads fuzz cli mpi)
    include(${folder}/tests.cmake OPTIONAL)
endforeach()
