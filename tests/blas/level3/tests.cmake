raddle_device_test(level3 EACH_ISA main.c products.c solutions.c ../reference.c)

raddle_test(level3_compile compile.c)
set_tests_properties(level3_compile PROPERTIES SKIP_RETURN_CODE 77)

raddle_race_test(level3_races races.c ../reference.c)

include(${CMAKE_CURRENT_LIST_DIR}/tensor.cmake)
