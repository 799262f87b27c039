raddle_test(tensor_compile tensor_compile.c)
raddle_test(tensor_exact tensor_exact.c)
raddle_test(tensor_split tensor_split.c)
set_tests_properties(tensor_compile tensor_exact tensor_split PROPERTIES SKIP_RETURN_CODE 77)
set_tests_properties(tensor_exact tensor_split PROPERTIES RESOURCE_LOCK cuda_
                     ENVIRONMENT "RADDLE_DEVICE=cuda;RADDLE_TUNING=;RADDLE_CACHE=${CMAKE_BINARY_DIR}/kernel-cache")
