raddle_device_test(threads together.c)

# What `make test-threads` runs under ThreadSanitizer. Drivers are not instrumented, so only the CPU is watched.
set_tests_properties(base changes.cpu.baseline graph_random.cpu index_sharing.cpu saved.cpu threads.cpu
                     PROPERTIES LABELS threads)
