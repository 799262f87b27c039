raddle_test(tuning tuning.c)
raddle_device_test(runtime EACH_ISA runtime.c)
raddle_kernel(probe.cl TARGET test_runtime)
raddle_device_test(queues queues.c)

raddle_test(cuda_compile cuda_compile.c)
set_tests_properties(cuda_compile PROPERTIES SKIP_RETURN_CODE 77)

# Our declarations of each driver, against the vendor's header.
find_path(CUDA_HEADERS nvrtc.h HINTS ENV CUDA_HOME /usr/local/cuda PATH_SUFFIXES include)
find_path(OPENCL_HEADERS CL/cl_ext.h)
foreach(driver cuda opencl)
    string(TOUPPER ${driver}_HEADERS headers)
    if(${headers})
        raddle_test(${driver}_declarations ${driver}_declarations.c)
        target_include_directories(test_${driver}_declarations SYSTEM PRIVATE ${${headers}})
    else()
        raddle_skipped_test(${driver}_declarations "the ${driver} headers are not installed")
    endif()
endforeach()

# PoCL accepts more than the standard does, and other drivers do not.
find_program(CLANG clang)
raddle_test_program(print_opencl print_opencl.c)
if(CLANG AND NOT CMAKE_CROSSCOMPILING)
    add_test(NAME strict_opencl COMMAND sh -ec [[
        "$0"
        for version in 1.2 2.0 3.0; do
            "$1" -cl-std=CL$version -pedantic-errors -fsyntax-only -target spir64 ./*.strict.cl
        done]] $<TARGET_FILE:test_print_opencl> ${CLANG})
else()
    raddle_skipped_test(strict_opencl "clang is not installed")
endif()
