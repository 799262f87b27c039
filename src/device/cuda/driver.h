/* What the files of the cuda back end share. */
#ifndef RD_DEVICE_CUDA_DRIVER_H
#define RD_DEVICE_CUDA_DRIVER_H

#include "device/backend.h"
#include "device/cuda/api.h"
#include "device/cuda/compiler.h"
#include "device/driver_table.h"

enum { RD_CUDA_CONSTANTS(RD_AS_ENUMERATOR) };

typedef struct {
    RD_CUDA_FUNCTIONS(RD_AS_MEMBER)
} rd_cuda_table;

extern rd_cuda_table rd_cuda;

typedef struct {
    CUdevice device;
    CUcontext context; /* the primary one, which other libraries in the process share */
    rd_cuda_target target;
} rd_cuda_device;

raddle_status rd_cuda_check(CUresult result, const char *action);

/* Makes the device's context current; leave puts the caller's back, and gives `result` as a status. */
raddle_status rd_cuda_enter(const raddle_device *device);
raddle_status rd_cuda_leave(CUresult result, const char *action);

/* Evaluates `call`, which gives a CUresult, in the device's context. `action` names it if it fails. */
#define RD_CUDA_IN(device, action, call)                                                                               \
    (rd_cuda_enter(device) != RADDLE_OK ? RADDLE_DEVICE_FAILED : rd_cuda_leave(call, action))

static inline CUdeviceptr rd_cuda_address(const void *handle, int64_t offset) {
    return (CUdeviceptr)(uintptr_t)handle + (CUdeviceptr)offset;
}

CUstream rd_cuda_stream(const rd_queue *queue);
raddle_status rd_cuda_create_queue(rd_queue *queue);
raddle_status rd_cuda_adopt_queue(rd_queue *queue, void *native);
void rd_cuda_destroy_queue(rd_queue *queue);
raddle_status rd_cuda_finish(rd_queue *queue);
raddle_status rd_cuda_time(rd_queue *queue, rd_work_fn *work, void *context, double *seconds);
raddle_status rd_cuda_upload(rd_queue *queue, void *to, int64_t offset, const void *from, int64_t bytes);
raddle_status rd_cuda_download(rd_queue *queue, void *to, void *from, int64_t offset, int64_t bytes);
raddle_status rd_cuda_copy(rd_queue *queue, void *to, int64_t to_offset, void *from, int64_t from_offset,
                           int64_t bytes);
raddle_status rd_cuda_fill(rd_queue *queue, void *to, int64_t offset, uint8_t value, int64_t bytes);
raddle_status rd_cuda_pin(raddle_device *device, rd_pinned *pinned);
void rd_cuda_unpin(raddle_device *device, const rd_pinned *pinned);
raddle_status rd_cuda_send(rd_queue *queue, void *to, const void *from, int64_t bytes);
raddle_status rd_cuda_receive(rd_queue *queue, void *to, void *from, int64_t bytes);

#endif
