raddle_test(track_events files.c)
target_compile_definitions(test_track_events PRIVATE HAS_COMPRESSION=$<BOOL:${RADDLE_HAS_COMPRESSION}>)
