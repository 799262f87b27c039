cmake_minimum_required(VERSION 3.18)

file(READ include/raddle/base.h base_header)
string(REGEX MATCH "MAJOR ([0-9]+)\n[^\n]*MINOR ([0-9]+)\n[^\n]*PATCH ([0-9]+)" _ "${base_header}")
project(raddle VERSION ${CMAKE_MATCH_1}.${CMAKE_MATCH_2}.${CMAKE_MATCH_3} LANGUAGES C
        DESCRIPTION "Self-tuning compute kernels for any CPU or GPU")

option(RADDLE_TESTS "Build the tests, if cmocka is found" ON)
option(RADDLE_WERROR "Treat compiler warnings as errors" OFF)
set(RADDLE_SANITIZE "" CACHE STRING "Sanitizers to build with, such as address,undefined")

if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "Build type" FORCE)
endif()
set(CMAKE_C_STANDARD 11)
set(CMAKE_C_EXTENSIONS OFF)
set(CMAKE_C_VISIBILITY_PRESET hidden)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)

# Results are defined bit for bit, so the compiler may fuse no multiply with an add.
add_compile_options(-ffp-contract=off -fno-math-errno -Wall -Wextra -Wshadow -Wstrict-prototypes -Wvla
                    $<$<BOOL:${RADDLE_WERROR}>:-Werror>)
add_compile_definitions(_GNU_SOURCE)
if(RADDLE_SANITIZE)
    # Instrumented kernels take seven times as long to compile at -O3, and are not vectorised either way.
    add_compile_options(-fsanitize=${RADDLE_SANITIZE} -fno-sanitize-recover=all -fno-omit-frame-pointer -O1 -g1)
    # Without this GCC leaves out vzeroupper, and on Intel CPUs the SSE code after a kernel runs several times slower.
    add_compile_options($<$<C_COMPILER_ID:GNU>:-fexpensive-optimizations>)
    # ThreadSanitizer cannot follow a fence, and only the kernels that test memory ordering have any.
    if(RADDLE_SANITIZE STREQUAL thread)
        add_compile_options($<$<C_COMPILER_ID:GNU>:-Wno-tsan>)
    endif()
    add_compile_definitions(RD_SANITIZED)
    add_link_options(-fsanitize=${RADDLE_SANITIZE})
endif()

include(GNUInstallDirs)

# Gives a target that is installed one search path for both places. CMake would pad the first with empty entries, which
# make the loader look in the current folder.
function(raddle_find_libraries_in target)
    set_target_properties(${target} PROPERTIES INSTALL_RPATH "${ARGN}" BUILD_WITH_INSTALL_RPATH ON
                          INSTALL_RPATH_USE_LINK_PATH ON)
endfunction()

find_package(Threads REQUIRED)

# Every folder under src/ adds to these objects. Tests link them directly, to reach hidden functions.
add_library(raddle_objects OBJECT)
target_include_directories(raddle_objects PUBLIC include src)
target_compile_definitions(raddle_objects PRIVATE RD_VERSION_TEXT="${PROJECT_VERSION}")
target_link_libraries(raddle_objects PUBLIC Threads::Threads m ${CMAKE_DL_LIBS})
include(cmake/kernels.cmake)
foreach(folder base io device tune graph graph/formats blas blas/level3 search search/formats search/product search/transform search/graph search/lists
        search/pipeline search/faiss search/choose search/tuning
        track track/events ordering ordering/litmus)
    include(src/${folder}/sources.cmake OPTIONAL)
endforeach()

add_library(raddle SHARED)
add_library(raddle::raddle ALIAS raddle)
target_link_libraries(raddle PRIVATE raddle_objects)
target_include_directories(raddle PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
                           $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
# Programs keep working with every later release, so the soname never changes.
set_target_properties(raddle PROPERTIES VERSION ${PROJECT_VERSION} SOVERSION 0)
raddle_find_libraries_in(raddle)

include(cli/sources.cmake OPTIONAL)
if(SKBUILD)
    include(cmake/wheel.cmake)
else()
    include(compat/sources.cmake OPTIONAL)
    include(cmake/install.cmake OPTIONAL)
    include(mpi/sources.cmake)
endif()

if(RADDLE_TESTS)
    enable_testing()
    add_subdirectory(tests)
endif()
