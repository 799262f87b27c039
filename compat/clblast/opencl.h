/* The few OpenCL calls that this front makes itself, loaded at run time so that building needs no SDK. */
#ifndef COMPAT_CLBLAST_OPENCL_H
#define COMPAT_CLBLAST_OPENCL_H

#include <stddef.h>
#include <stdint.h>

typedef void *cl_device_id, *cl_context, *cl_command_queue, *cl_mem, *cl_event;

enum {
    CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE = 1,
    CL_QUEUE_CONTEXT = 0x1090,
    CL_QUEUE_DEVICE = 0x1091,
    CL_QUEUE_PROPERTIES = 0x1093,
    CL_MEM_SIZE = 0x1102
};

typedef struct {
    cl_context (*clCreateContext)(const intptr_t *, uint32_t, const cl_device_id *, void (*)(void), void *, int *);
    int (*clReleaseContext)(cl_context);
    cl_command_queue (*clCreateCommandQueue)(cl_context, cl_device_id, uint64_t, int *);
    int (*clReleaseCommandQueue)(cl_command_queue);
    int (*clGetCommandQueueInfo)(cl_command_queue, uint32_t, size_t, void *, size_t *);
    int (*clFlush)(cl_command_queue);
    cl_mem (*clCreateBuffer)(cl_context, uint64_t, size_t, void *, int *);
    int (*clReleaseMemObject)(cl_mem);
    int (*clGetMemObjectInfo)(cl_mem, uint32_t, size_t, void *, size_t *);
    int (*clEnqueueMarkerWithWaitList)(cl_command_queue, uint32_t, const cl_event *, cl_event *);
    int (*clReleaseEvent)(cl_event);
} opencl_functions;

/* NULL if there is no OpenCL loader. */
const opencl_functions *opencl(void);

#endif
