# These use the stand-ins as other programs do: through the loader, with Debian's headers and test programs.
set(system /usr/lib/${CMAKE_LIBRARY_ARCHITECTURE})
set(compat ${PROJECT_BINARY_DIR}/compat)
set(compat_environment COMPAT=${compat} SYSTEM=${system} RADDLE=$<TARGET_FILE:raddle_cli> RADDLE_TUNING=
                       RADDLE_CACHE=${CMAKE_BINARY_DIR}/kernel-cache
                       LSAN_OPTIONS=suppressions=${PROJECT_SOURCE_DIR}/tests/support/driver_leaks.txt)
if(RADDLE_SANITIZE MATCHES address)
    execute_process(COMMAND ${CMAKE_C_COMPILER} -print-file-name=libasan.so OUTPUT_VARIABLE asan
                    OUTPUT_STRIP_TRAILING_WHITESPACE)
    list(APPEND compat_environment PRELOAD=${asan})
endif()

# Runs the command with RADDLE_DEVICE set to `device`.
function(raddle_compat_test name device)
    add_test(NAME ${name} COMMAND ${ARGN})
    set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77 RESOURCE_LOCK "${device}_"
                         ENVIRONMENT "${compat_environment};RADDLE_DEVICE=${device}")
endfunction()

function(raddle_compat_program name)
    add_executable(test_${name} ${CMAKE_CURRENT_LIST_DIR}/${name}.c)
    target_include_directories(test_${name} PRIVATE . ${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/compat)
    target_include_directories(test_${name} SYSTEM PRIVATE ${CMOCKA_INCLUDE_DIR} ${CBLAS_HEADERS})
    target_compile_definitions(test_${name} PRIVATE REFERENCE_BLAS="${system}/blas/libblas.so.3")
    target_link_libraries(test_${name} PRIVATE ${ARGN} ${CMOCKA_LIBRARY} Threads::Threads m ${CMAKE_DL_LIBS})
endfunction()

set(here ${CMAKE_CURRENT_LIST_DIR})
raddle_compat_test(libblas.symbols "" ${here}/symbols.sh blas/libblas.so.3 libblas3)
raddle_compat_test(libclblast.symbols "" ${here}/symbols.sh libclblast.so.1 libclblast1)
raddle_compat_test(libblas.lapack "" ${here}/lapack.sh)
raddle_compat_test(libblas.numpy "" ${here}/numpy.sh)
foreach(device cpu opencl cuda)
    if(NOT RADDLE_SANITIZE OR device STREQUAL cpu) # sanitizers do not see into a driver's kernels
        raddle_compat_test(netlib.${device} ${device} ${here}/netlib.sh s d c z)
    endif()
endforeach()

find_path(CBLAS_HEADERS cblas-netlib.h)
if(CBLAS_HEADERS)
    raddle_compat_program(libblas raddle_blas raddle)
    foreach(device cpu opencl cuda)
        raddle_compat_test(libblas.${device} ${device} test_libblas)
    endforeach()
    raddle_compat_program(placement raddle_blas raddle)
    raddle_compat_test(libblas.placement "" test_placement)
else()
    raddle_skipped_test(libblas "cblas-netlib.h is not installed (package libblas-dev)")
endif()

find_path(CLBLAST_HEADERS clblast_c.h)
find_library(CLBLAST_LIBRARY clblast)
find_library(OPENCL_LIBRARY NAMES OpenCL libOpenCL.so.1)
if(CBLAS_HEADERS AND CLBLAST_HEADERS AND CLBLAST_LIBRARY AND OPENCL_LIBRARY)
    raddle_compat_program(clblast ${CLBLAST_LIBRARY} ${OPENCL_LIBRARY} ${system}/blas/libblas.so.3)
    # Our libblas.so.3 lies beside our libclblast.so.1, and must not be the judge.
    raddle_compat_test(libclblast.ours opencl env LD_LIBRARY_PATH=${system}/blas:${compat} $<TARGET_FILE:test_clblast> ours)
    raddle_compat_test(libclblast.theirs opencl test_clblast theirs)
else()
    raddle_skipped_test(libclblast "CLBlast is not installed (package libclblast-dev)")
endif()
