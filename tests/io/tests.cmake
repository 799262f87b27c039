# A test that needs an optional library: without that, it is listed and reported as skipped.
function(raddle_optional_test available name)
    if(${available})
        raddle_test(${name} ${ARGN})
    else()
        add_test(NAME ${name} COMMAND sh -c "echo 'skipped: this build lacks the library'; exit 77")
        set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
    endif()
endfunction()

raddle_test(container container.c)
raddle_test(file file.c)
raddle_test(table table.c)
raddle_optional_test(RADDLE_HAS_COMPRESSION compression compression.c)

# With a locale that has a decimal comma. Few machines have one ready, so it is compiled here.
raddle_test(number number.c)
set(locales ${CMAKE_CURRENT_BINARY_DIR}/locales)
if(NOT EXISTS ${locales}/de_DE/LC_NUMERIC)
    file(MAKE_DIRECTORY ${locales})
    execute_process(COMMAND localedef -i de_DE -f ISO-8859-1 ${locales}/de_DE OUTPUT_QUIET ERROR_QUIET)
endif()
set_tests_properties(number PROPERTIES ENVIRONMENT TEST_LOCALES=${locales})
