/* The caller's arrays, which may be in buffers of the graph's device. */
#ifndef RD_GRAPH_COLUMNS_H
#define RD_GRAPH_COLUMNS_H

#include "device/handles.h"
#include "graph/kernels/graph_terms.h"

/* rd_array_read_on, for an array that must have this shape. */
raddle_status rd_array_read_shaped_on(const raddle_device *device, const raddle_array *given, const char *what,
                                      int64_t rows, int64_t columns, raddle_array *out);

/* Makes an array that rd_array_read_on gave one of host memory. Free `*copy`, even if this fails. */
raddle_status rd_bring_to_host(raddle_array *array, void **copy);

/* Numbers of this type from `offset` bytes into a buffer, for a kernel. */
rd_column rd_column_of(raddle_type type, int64_t offset);

#endif
