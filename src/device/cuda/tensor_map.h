/* Describes arrays of 16-bit elements to the copy engine of a device with RD_CAN_WGMMA. */
#ifndef RD_DEVICE_CUDA_TENSOR_MAP_H
#define RD_DEVICE_CUDA_TENSOR_MAP_H

#include "device/device.h"
#include "device/dialect/tensor_map.h"

/* Planes of lines of neighbouring elements. Everything counts elements. */
typedef struct {
    rd_buffer memory;
    int64_t offset;
    int64_t width, lines, planes;
    int64_t line_step, plane_step; /* unused where there is only one */
} rd_planes;

/* The start and the steps must be multiples of 16 bytes, and the steps positive. */
bool rd_can_map(const rd_planes *planes);

/* A copy through the map takes 64 lines of 64 elements, swizzled by 128 bytes, with zeros for what lies outside. */
raddle_status rd_map_planes(raddle_device *device, const rd_planes *planes, rd_tensor_map *out);

#endif
