if(NOT TARGET raddle_mpi OR NOT MPIEXEC_EXECUTABLE)
    raddle_skipped_test(mpi "this needs MPI")
    return()
endif()

add_executable(test_mpi_calls ${CMAKE_CURRENT_LIST_DIR}/calls.c)
target_include_directories(test_mpi_calls PRIVATE ${PROJECT_SOURCE_DIR}/tests ${PROJECT_SOURCE_DIR}/src ${CMOCKA_INCLUDE_DIR})
target_link_libraries(test_mpi_calls PRIVATE raddle_mpi m ${CMOCKA_LIBRARY})

# Open MPI otherwise refuses root and more ranks than cores, looks for networks, and lingers after a failure. It also
# keeps memory to the end.
set(mpi_environment OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
    PRTE_MCA_rmaps_default_mapping_policy=:oversubscribe OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
    OMPI_MCA_odls_base_sigkill_timeout=0 HWLOC_COMPONENTS=-opencl,-gl ASAN_OPTIONS=detect_leaks=0 RADDLE_DEVICE=cpu)
foreach(ranks 1 2 3 4)
    add_test(NAME mpi.calls.${ranks} COMMAND ${MPIEXEC_EXECUTABLE} ${MPIEXEC_NUMPROC_FLAG} ${ranks} $<TARGET_FILE:test_mpi_calls>)
    set_tests_properties(mpi.calls.${ranks} PROPERTIES TIMEOUT 300 ENVIRONMENT "${mpi_environment};CMOCKA_TEST_ABORT=1")
endforeach()
add_test(NAME mpi.program COMMAND ${CMAKE_CURRENT_LIST_DIR}/program.sh)
set_tests_properties(mpi.program PROPERTIES TIMEOUT 600 ENVIRONMENT
    "${mpi_environment};MPIEXEC=${MPIEXEC_EXECUTABLE};RADDLE=$<TARGET_FILE:raddle_cli>;RADDLE_MPI=$<TARGET_FILE:raddle_mpi_cli>")
