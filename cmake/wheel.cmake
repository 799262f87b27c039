# What the Python package holds beside its source. A wheel cannot hold links, so the library's file has its soname.
set_target_properties(raddle PROPERTIES VERSION 0)
raddle_find_libraries_in(raddle_cli $ORIGIN)
install(TARGETS raddle raddle_cli LIBRARY DESTINATION raddle NAMELINK_SKIP RUNTIME DESTINATION raddle)
