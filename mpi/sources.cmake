# libraddle_mpi and raddle-mpi. They see the public headers only.
option(RADDLE_MPI "Build raddle-mpi and its library, if MPI is found" ON)
add_custom_target(raddle_mpi_if_found)
if(RADDLE_MPI AND NOT CMAKE_CROSSCOMPILING)
    find_package(MPI 3 QUIET COMPONENTS C)
endif()
if(NOT RADDLE_MPI OR NOT MPI_C_FOUND)
    message(STATUS "raddle-mpi is left out: it needs MPI, such as packages libopenmpi-dev and openmpi-bin")
    return()
endif()

add_library(raddle_mpi SHARED mpi/device.c mpi/folder.c mpi/hits.c mpi/index.c mpi/kmeans.c mpi/nearest.c mpi/range.c
                              mpi/team.c)
target_include_directories(raddle_mpi PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/mpi/include>)
# Users link their own MPI, so the installed package does not look for one.
target_link_libraries(raddle_mpi PUBLIC raddle $<BUILD_INTERFACE:MPI::MPI_C>)
set_target_properties(raddle_mpi PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0 EXPORT_NAME mpi)
raddle_find_libraries_in(raddle_mpi $ORIGIN)

add_executable(raddle_mpi_cli mpi/program/main.c mpi/program/shares.c)
target_include_directories(raddle_mpi_cli PRIVATE cli)
target_link_libraries(raddle_mpi_cli PRIVATE raddle_cli_objects raddle_mpi)
set_target_properties(raddle_mpi_cli PROPERTIES OUTPUT_NAME raddle-mpi)
raddle_find_libraries_in(raddle_mpi_cli $ORIGIN $ORIGIN/${bin_to_lib})
add_dependencies(raddle_mpi_if_found raddle_mpi_cli)

install(TARGETS raddle_mpi_cli)
install(TARGETS raddle_mpi EXPORT raddle)
install(DIRECTORY mpi/include/raddle TYPE INCLUDE)
