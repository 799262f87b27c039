/* What the files of the opencl back end share. */
#ifndef RD_DEVICE_OPENCL_DRIVER_H
#define RD_DEVICE_OPENCL_DRIVER_H

#include "device/backend.h"
#include "device/driver_table.h"
#include "device/opencl/api.h"

enum { RD_OPENCL_CONSTANTS(RD_AS_ENUMERATOR) };

typedef struct {
    RD_OPENCL_FUNCTIONS(RD_AS_MEMBER)
} rd_opencl_table;

extern rd_opencl_table rd_cl;

typedef struct {
    cl_device_id device;
    cl_context context;
    cl_command_queue service; /* for touching new buffers */
    cl_ulong memory_flags, shared_bytes, largest_group;
    char options[64]; /* for the compiler */
} rd_opencl_device;

raddle_status rd_opencl_check(cl_int result, const char *action);

raddle_status rd_opencl_count(int *devices);
raddle_status rd_opencl_describe(raddle_device *device);
raddle_status rd_opencl_open(raddle_device *device);
void rd_opencl_close(raddle_device *device);

#endif
