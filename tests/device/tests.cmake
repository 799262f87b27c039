raddle_test(cuda_compile cuda_compile.c)
set_tests_properties(cuda_compile PROPERTIES SKIP_RETURN_CODE 77)
