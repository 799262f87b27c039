foreach(name bound hard_inputs changes)
    raddle_device_test(${name} EACH_ISA ${name}.c)
endforeach()
raddle_test(recipe recipe.c)
raddle_device_test(failures failures.c)
raddle_device_test(large large.c)
raddle_device_test(streaming streaming.c)
raddle_device_test(streamed_lists streamed_lists.c)
raddle_device_test(cluster EACH_ISA cluster.c)
raddle_device_test(saved saved/main.c saved/round_trips.c saved/faults.c saved/lasting.c)
target_compile_definitions(test_saved PRIVATE FLAT_V1="${CMAKE_CURRENT_LIST_DIR}/saved/flat-v1.raddle")
set_tests_properties(failures.cuda PROPERTIES RUN_SERIAL ON) # it fills the card, which OpenCL's tests share

raddle_race_test(races races.c)
