# Stand-ins for other libraries, in a folder of their own both here and when installed: a program gets one only by
# asking. They see the public headers only.
add_library(raddle_compat_objects OBJECT compat/givens.c compat/plan.c)
target_include_directories(raddle_compat_objects PUBLIC compat)
target_link_libraries(raddle_compat_objects PUBLIC raddle Threads::Threads m ${CMAKE_DL_LIBS})

# Builds libNAME.so.VERSION from files in compat/FOLDER. Threads hold its state, so it is never unloaded.
function(raddle_stand_in name version folder)
    list(TRANSFORM ARGN PREPEND compat/${folder}/)
    add_library(raddle_${name} SHARED ${ARGN})
    target_link_libraries(raddle_${name} PRIVATE raddle_compat_objects)
    target_link_options(raddle_${name} PRIVATE LINKER:-z,nodelete)
    set_target_properties(raddle_${name} PROPERTIES OUTPUT_NAME ${name} SOVERSION ${version}
                          LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/compat)
    raddle_find_libraries_in(raddle_${name} $ORIGIN/..)
    install(TARGETS raddle_${name} DESTINATION ${CMAKE_INSTALL_LIBDIR}/raddle)
endfunction()

raddle_stand_in(blas 3 netlib cblas.c devices.c fortran.c handlers.c overlaps.c run.c)
raddle_stand_in(clblast 1 clblast clblast.c housekeeping.c lanes.c opencl.c rotations.c run.c)
