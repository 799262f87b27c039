# Builds against an installed Raddle: cmake -S . -B build [-DCMAKE_PREFIX_PATH=PREFIX] && cmake --build build
cmake_minimum_required(VERSION 3.18)
project(raddle_examples LANGUAGES C)

find_package(raddle 0.1 REQUIRED)

add_executable(nearest nearest.c)
target_link_libraries(nearest PRIVATE raddle::raddle)

add_executable(approximate approximate.c)
target_link_libraries(approximate PRIVATE raddle::raddle)

add_executable(own_kernel own_kernel.c)
target_link_libraries(own_kernel PRIVATE raddle::raddle)

add_executable(duplicates duplicates.c)
target_link_libraries(duplicates PRIVATE raddle::raddle)

add_executable(least_squares least_squares.c)
target_link_libraries(least_squares PRIVATE raddle::raddle)

add_executable(tracks tracks.c)
target_link_libraries(tracks PRIVATE raddle::raddle)
