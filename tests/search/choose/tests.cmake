# Choosing is the same on every device, and compiling every kind of index for OpenCL takes a minute.
raddle_test_program(choose choose.c)
add_test(NAME choose.cpu COMMAND test_choose)
add_test(NAME choose.cuda COMMAND test_choose)
add_test(NAME choose.opencl COMMAND test_choose auto_reaches_the_default_recall)
foreach(device cpu opencl cuda)
    set_tests_properties(choose.${device} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK ${device}_ ENVIRONMENT
                         "RADDLE_DEVICE=${device};RADDLE_TUNING=;RADDLE_CACHE=${CMAKE_BINARY_DIR}/kernel-cache")
endforeach()
