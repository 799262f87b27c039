/* Queues and transfers of the cuda back end.
 *
 * The driver moves pageable memory with one thread, at a fraction of the bus's rate. Here large transfers pass through
 * two pinned stages: the thread pool fills or empties one while the other is on the bus. */
#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/cuda/driver.h"

#define SMALLEST_STAGED (512 * RD_KIB)
#define SMALLEST_BULK (24 * RD_MIB)

/* A small stage reaches the bus sooner, and must be written past the caches, where the bus would have to look for it.
 * A large one leaves them by itself, and is filled faster by a plain copy. */
typedef enum { USUAL, BULK, RINGS } ring_kind;
static const int64_t stage_bytes[RINGS] = {4 * RD_MIB, 16 * RD_MIB};

enum { STAGES = 2 };

typedef struct {
    char *memory;
    CUevent moved[STAGES]; /* the stage's latest trip over the bus has ended */
    int next;              /* to fill */
} stage_ring;

typedef struct {
    CUstream stream;
    stage_ring rings[RINGS];
} cuda_queue;

CUstream rd_cuda_stream(const rd_queue *queue) { return ((const cuda_queue *)queue->handle)->stream; }

static CUresult create(const rd_queue *queue, CUstream adopted) {
    cuda_queue *own = queue->handle;
    own->stream = adopted;
    CUresult result = queue->is_adopted ? 0 : rd_cuda.cuStreamCreate(&own->stream, CU_STREAM_NON_BLOCKING);
    for (stage_ring *ring = own->rings; ring < own->rings + RINGS; ring++)
        for (int i = 0; i < STAGES && !result; i++)
            result = rd_cuda.cuEventCreate(&ring->moved[i], CU_EVENT_DISABLE_TIMING);
    return result;
}

raddle_status rd_cuda_adopt_queue(rd_queue *queue, void *native) {
    queue->handle = rd_allocate(1, sizeof(cuda_queue));
    return queue->handle ? RD_CUDA_IN(queue->device, "create a stream", create(queue, native)) : RADDLE_NO_MEMORY;
}

raddle_status rd_cuda_create_queue(rd_queue *queue) { return rd_cuda_adopt_queue(queue, NULL); }

static CUresult destroy(const rd_queue *queue) {
    const cuda_queue *own = queue->handle;
    for (const stage_ring *ring = own->rings; ring < own->rings + RINGS; ring++) {
        for (int i = 0; i < STAGES; i++)
            if (ring->moved[i]) (void)rd_cuda.cuEventDestroy_v2(ring->moved[i]);
        if (ring->memory) (void)rd_cuda.cuMemFreeHost(ring->memory);
    }
    return own->stream && !queue->is_adopted ? rd_cuda.cuStreamDestroy_v2(own->stream) : 0;
}

void rd_cuda_destroy_queue(rd_queue *queue) {
    if (queue->handle) (void)RD_CUDA_IN(queue->device, "destroy a stream", destroy(queue));
    free(queue->handle);
}

raddle_status rd_cuda_finish(rd_queue *queue) {
    return RD_CUDA_IN(queue->device, "finish its work", rd_cuda.cuStreamSynchronize(rd_cuda_stream(queue)));
}

static CUresult start_clock(CUstream stream, CUevent marks[2]) {
    CUresult result = rd_cuda.cuEventCreate(&marks[0], 0);
    if (!result) result = rd_cuda.cuEventCreate(&marks[1], 0);
    return result ? result : rd_cuda.cuEventRecord(marks[0], stream);
}

static CUresult stop_clock(CUstream stream, CUevent marks[2], float *milliseconds) {
    CUresult result = rd_cuda.cuEventRecord(marks[1], stream);
    if (!result) result = rd_cuda.cuEventSynchronize(marks[1]);
    return result ? result : rd_cuda.cuEventElapsedTime(milliseconds, marks[0], marks[1]);
}

raddle_status rd_cuda_time(rd_queue *queue, rd_work_fn *work, void *context, double *seconds) {
    CUevent marks[2] = {NULL, NULL};
    CUstream stream = rd_cuda_stream(queue);
    float milliseconds = 0;
    raddle_status status = RD_CUDA_IN(queue->device, "start its clock", start_clock(stream, marks));
    if (status == RADDLE_OK) status = work(context);
    if (status == RADDLE_OK)
        status = RD_CUDA_IN(queue->device, "finish its work", stop_clock(stream, marks, &milliseconds));
    *seconds = 1e-3 * milliseconds;
    rd_failure first;
    rd_keep_failure(&first, status);
    for (int i = 0; i < 2; i++)
        if (marks[i]) (void)RD_CUDA_IN(queue->device, "destroy an event", rd_cuda.cuEventDestroy_v2(marks[i]));
    return rd_restore_failure(&first);
}

/* Pinning takes milliseconds, so it waits for a transfer that gains from it. Without stages the driver does the job,
 * and is waited for: between bulk transfers, that would leave the bus idle. */
static stage_ring *ring_for(cuda_queue *own, ring_kind kind, int64_t bytes) {
    stage_ring *ring = &own->rings[kind];
    void *pinned;
    if (!ring->memory && (bytes >= SMALLEST_STAGED || own->rings[BULK].memory) &&
        !rd_cuda.cuMemHostAlloc(&pinned, (size_t)(STAGES * stage_bytes[kind]), 0))
        ring->memory = pinned;
    return ring->memory ? ring : NULL;
}

static CUresult upload(rd_queue *queue, CUdeviceptr to, const char *from, int64_t bytes) {
    cuda_queue *own = queue->handle;
    const ring_kind kind = bytes >= SMALLEST_BULK ? BULK : USUAL;
    stage_ring *ring = ring_for(own, kind, bytes);
    CUresult result = 0;
    if (!ring) { /* wait, since the caller's memory may itself be pinned and so be read later */
        result = rd_cuda.cuMemcpyHtoDAsync_v2(to, from, (size_t)bytes, own->stream);
        return result ? result : rd_cuda.cuStreamSynchronize(own->stream);
    }
    for (int64_t at = 0; at < bytes && !result; at += stage_bytes[kind], ring->next = (ring->next + 1) % STAGES) {
        const int64_t piece = rd_min(stage_bytes[kind], bytes - at);
        char *pinned = ring->memory + ring->next * stage_bytes[kind];
        result = rd_cuda.cuEventSynchronize(ring->moved[ring->next]);
        if (result) break;
        (kind == BULK ? rd_pool_copy : rd_pool_stream)(queue->device->pool, pinned, from + at, piece);
        result = rd_cuda.cuMemcpyHtoDAsync_v2(to + (CUdeviceptr)at, pinned, (size_t)piece, own->stream);
        if (!result) result = rd_cuda.cuEventRecord(ring->moved[ring->next], own->stream);
    }
    return result;
}

static CUresult download(rd_queue *queue, char *to, CUdeviceptr from, int64_t bytes) {
    cuda_queue *own = queue->handle;
    const stage_ring *ring = ring_for(own, USUAL, bytes);
    CUresult result = 0;
    if (!ring) {
        result = rd_cuda.cuMemcpyDtoHAsync_v2(to, from, (size_t)bytes, own->stream);
        return result ? result : rd_cuda.cuStreamSynchronize(own->stream);
    }
    const int64_t whole = stage_bytes[USUAL], pieces = rd_divide_up(bytes, whole);
    for (int64_t asked = 0, taken = 0; taken < pieces && !result;) {
        const bool ask = asked < pieces && asked < taken + STAGES;
        const int64_t number = ask ? asked++ : taken++, at = number * whole, stage = number % STAGES;
        const int64_t piece = rd_min(whole, bytes - at);
        char *pinned = ring->memory + stage * whole;
        if (ask) {
            result = rd_cuda.cuMemcpyDtoHAsync_v2(pinned, from + (CUdeviceptr)at, (size_t)piece, own->stream);
            if (!result) result = rd_cuda.cuEventRecord(ring->moved[stage], own->stream);
        } else {
            result = rd_cuda.cuEventSynchronize(ring->moved[stage]);
            if (!result) rd_pool_copy(queue->device->pool, to + at, pinned, piece);
        }
    }
    return result;
}

raddle_status rd_cuda_upload(rd_queue *queue, void *to, int64_t offset, const void *from, int64_t bytes) {
    return RD_CUDA_IN(queue->device, "upload", upload(queue, rd_cuda_address(to, offset), from, bytes));
}

raddle_status rd_cuda_download(rd_queue *queue, void *to, void *from, int64_t offset, int64_t bytes) {
    return RD_CUDA_IN(queue->device, "download", download(queue, to, rd_cuda_address(from, offset), bytes));
}

raddle_status rd_cuda_copy(rd_queue *queue, void *to, int64_t to_offset, void *from, int64_t from_offset,
                           int64_t bytes) {
    return RD_CUDA_IN(queue->device, "copy",
                      rd_cuda.cuMemcpyDtoDAsync_v2(rd_cuda_address(to, to_offset), rd_cuda_address(from, from_offset),
                                                   (size_t)bytes, rd_cuda_stream(queue)));
}

raddle_status rd_cuda_fill(rd_queue *queue, void *to, int64_t offset, uint8_t value, int64_t bytes) {
    return RD_CUDA_IN(
        queue->device, "fill",
        rd_cuda.cuMemsetD8Async(rd_cuda_address(to, offset), value, (size_t)bytes, rd_cuda_stream(queue)));
}

raddle_status rd_cuda_pin(raddle_device *device, rd_pinned *pinned) {
    RD_TRY(RD_CUDA_IN(device, "pin host memory", rd_cuda.cuMemHostAlloc(&pinned->handle, (size_t)pinned->bytes, 0)));
    pinned->data = pinned->handle;
    return RADDLE_OK;
}

void rd_cuda_unpin(raddle_device *device, const rd_pinned *pinned) {
    (void)RD_CUDA_IN(device, "free host memory", rd_cuda.cuMemFreeHost(pinned->handle));
}

raddle_status rd_cuda_send(rd_queue *queue, void *to, const void *from, int64_t bytes) {
    return RD_CUDA_IN(queue->device, "upload",
                      rd_cuda.cuMemcpyHtoDAsync_v2(rd_cuda_address(to, 0), from, (size_t)bytes, rd_cuda_stream(queue)));
}

raddle_status rd_cuda_receive(rd_queue *queue, void *to, void *from, int64_t bytes) {
    return RD_CUDA_IN(queue->device, "download",
                      rd_cuda.cuMemcpyDtoHAsync_v2(to, rd_cuda_address(from, 0), (size_t)bytes, rd_cuda_stream(queue)));
}
