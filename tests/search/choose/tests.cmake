# Choosing is the same on every device, so OpenCL, which takes minutes to compile these indexes, is left out.
raddle_test_program(choose choose.c)
foreach(device cpu cuda)
    add_test(NAME choose.${device} COMMAND test_choose)
    set_tests_properties(choose.${device} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK ${device}_ ENVIRONMENT
                         "RADDLE_DEVICE=${device};RADDLE_TUNING=;RADDLE_CACHE=${CMAKE_BINARY_DIR}/kernel-cache")
endforeach()
set_tests_properties(choose.cpu PROPERTIES COST 2000) # the longest under a sanitizer, so it starts first
