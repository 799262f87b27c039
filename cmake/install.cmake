# What `make install` lays out. Its files refer to each other by relative paths, so the prefix can be chosen or moved
# after the build.
include(CMakePackageConfigHelpers)

file(RELATIVE_PATH bin_to_lib ${CMAKE_INSTALL_FULL_BINDIR} ${CMAKE_INSTALL_FULL_LIBDIR})
raddle_find_libraries_in(raddle_cli $ORIGIN $ORIGIN/${bin_to_lib})
install(TARGETS raddle_cli)
install(TARGETS raddle EXPORT raddle)
install(DIRECTORY include/raddle TYPE INCLUDE)

set(package_folder ${CMAKE_INSTALL_LIBDIR}/cmake/raddle)
install(EXPORT raddle NAMESPACE raddle:: FILE raddle-config.cmake DESTINATION ${package_folder})
write_basic_package_version_file(raddle-config-version.cmake COMPATIBILITY AnyNewerVersion)
install(FILES ${PROJECT_BINARY_DIR}/raddle-config-version.cmake DESTINATION ${package_folder})

file(RELATIVE_PATH lib_to_include ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(${CMAKE_CURRENT_LIST_DIR}/raddle.pc.in raddle.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/raddle.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
