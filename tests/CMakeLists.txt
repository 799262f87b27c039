find_path(CMOCKA_INCLUDE_DIR cmocka.h)
find_library(CMOCKA_LIBRARY cmocka)
if(NOT CMOCKA_INCLUDE_DIR OR NOT CMOCKA_LIBRARY)
    message(STATUS "The tests are not built: they need cmocka (package libcmocka-dev)")
    return()
endif()

# Builds test_NAME from files in the calling list's folder. It may use the library's hidden functions.
function(raddle_test_program name)
    list(TRANSFORM ARGN PREPEND ${CMAKE_CURRENT_LIST_DIR}/)
    add_executable(test_${name} ${ARGN})
    target_include_directories(test_${name} PRIVATE ${PROJECT_SOURCE_DIR}/tests ${CMOCKA_INCLUDE_DIR})
    target_link_libraries(test_${name} PRIVATE raddle_objects ${CMOCKA_LIBRARY})
endfunction()

# A test program that runs once.
function(raddle_test name)
    raddle_test_program(${name} ${ARGN})
    add_test(NAME ${name} COMMAND test_${name})
endfunction()

foreach(folder base io device parallel search search/formats cli)
    include(${folder}/tests.cmake OPTIONAL)
endforeach()
