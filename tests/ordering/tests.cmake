add_library(atomics_probe OBJECT)
target_include_directories(atomics_probe PRIVATE ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/src)
raddle_kernel(atomics_probe.cl TARGET atomics_probe LEVELS baseline)
raddle_device_test(atomics atomics.c)
raddle_race_test(atomics_races atomics.c) # Oclgrind is also the one device with no more than OpenCL 1.2
raddle_test(ordering_cuda_compile cuda_compile.c)
set_tests_properties(ordering_cuda_compile PROPERTIES SKIP_RETURN_CODE 77)
foreach(name atomics atomics_races ordering_cuda_compile)
    target_link_libraries(test_${name} PRIVATE atomics_probe)
endforeach()

raddle_test(ordering_rules rules.c)
raddle_test(ordering_paths paths.c)

# These need several clangs, and run only under `make test-amdgpu`.
get_property(kernel_files GLOBAL PROPERTY raddle_kernel_files)
file(GENERATE OUTPUT generated/kernel_files.h CONTENT "${kernel_files}")
raddle_test_program(amdgpu_link amdgpu_link.c)
raddle_test_program(amdgpu_audit compilers.c)
target_include_directories(test_amdgpu_link PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
add_test(NAME amdgpu_link CONFIGURATIONS amdgpu COMMAND test_amdgpu_link clang-19)
add_test(NAME amdgpu_audit CONFIGURATIONS amdgpu COMMAND test_amdgpu_audit)
