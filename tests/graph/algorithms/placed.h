/* Arrays in buffers, and a count of what crosses between the host and the device. */
#ifndef TESTS_GRAPH_PLACED_H
#define TESTS_GRAPH_PLACED_H

#include "support/harness.h"

/* A copy of packed rows, `offset` bytes into a new buffer, with guard bytes on both sides. */
raddle_array placed(raddle_device *on, raddle_array host, int64_t offset);

/* Checks that the buffer holds these rows, unless they are NULL, and its guards. Then frees it. */
void expect_and_free(const raddle_array *array, const void *rows);

typedef struct {
    int64_t uploaded, downloaded;
} traffic;

/* Bytes, since the last call. A device is watched from its first call on. */
traffic traffic_of(raddle_device *on);

#endif
