foreach(name bound hard_inputs changes)
    raddle_device_test(${name} EACH_ISA ${name}.c)
endforeach()
raddle_device_test(failures failures.c)
raddle_device_test(large large.c)
raddle_device_test(cluster EACH_ISA cluster.c)
raddle_device_test(saved saved/main.c saved/round_trips.c saved/faults.c saved/lasting.c)
target_compile_definitions(test_saved PRIVATE FLAT_V1="${CMAKE_CURRENT_LIST_DIR}/saved/flat-v1.raddle")

# Oclgrind ends with status 0 whatever it finds, so its words decide.
find_library(OCLGRIND_DRIVER oclgrind-rt-icd PATH_SUFFIXES oclgrind)
raddle_test_program(races races.c)
if(OCLGRIND_DRIVER AND NOT RADDLE_SANITIZE)
    add_test(NAME races COMMAND test_races)
    set_tests_properties(races PROPERTIES FAIL_REGULAR_EXPRESSION "[Dd]ata race;Invalid;divergence;OCLGRIND" ENVIRONMENT
        "OCL_ICD_VENDORS=${OCLGRIND_DRIVER};OCLGRIND_DATA_RACES=1;RADDLE_DEVICE=opencl;RADDLE_CACHE=;RADDLE_TUNING=")
else()
    raddle_skipped_test(races "this needs Oclgrind, and a build without sanitizers")
endif()
