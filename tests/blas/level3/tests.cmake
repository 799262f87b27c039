raddle_device_test(level3 EACH_ISA main.c products.c solutions.c ../reference.c)

raddle_test(level3_compile compile.c)
set_tests_properties(level3_compile PROPERTIES SKIP_RETURN_CODE 77)

# It runs under Oclgrind just as search's `races` does.
find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
raddle_test_program(level3_races races.c ../reference.c)
if(OCLGRIND_DRIVER AND NOT RADDLE_SANITIZE)
    add_test(NAME level3_races COMMAND test_level3_races)
    set_tests_properties(level3_races PROPERTIES FAIL_REGULAR_EXPRESSION "[Dd]ata race;Invalid;divergence;OCLGRIND" ENVIRONMENT
        "OCL_ICD_VENDORS=${OCLGRIND_DRIVER};OCLGRIND_DATA_RACES=1;RADDLE_DEVICE=opencl;RADDLE_CACHE=;RADDLE_TUNING=")
else()
    raddle_skipped_test(level3_races "this needs Oclgrind, and a build without sanitizers")
endif()

include(${CMAKE_CURRENT_LIST_DIR}/tensor.cmake)
