/* Memory on a device, and queues of work for it. Both can be the caller's own, from CUDA or OpenCL. */
#ifndef RADDLE_QUEUE_H
#define RADDLE_QUEUE_H

#include <raddle/device.h>

/* Work runs in the order in which it was queued. One thread at a time may use a queue. */
typedef struct raddle_queue raddle_queue;
typedef struct raddle_buffer raddle_buffer;

RADDLE_API raddle_status raddle_queue_create(raddle_device *device, raddle_queue **out);

/* Queues work on the caller's CUstream of the primary context (NULL is the default stream), or on an in-order
 * cl_command_queue of the device's context. A CUstream must outlive the queue; a cl_command_queue is retained. */
RADDLE_API raddle_status raddle_queue_adopt(raddle_device *device, void *native, raddle_queue **out);

/* Waits for the work. A fault in a kernel is reported here, or by any later call on the queue. */
RADDLE_API raddle_status raddle_queue_finish(raddle_queue *queue);

/* Waits for the work first. */
RADDLE_API void raddle_queue_free(raddle_queue *queue);

/* The content is undefined. */
RADDLE_API raddle_status raddle_buffer_create(raddle_device *device, int64_t bytes, raddle_buffer **out);

/* A buffer that is the caller's memory: a CUDA device pointer, a cl_mem of the device's context or, on the cpu, a host
 * pointer. The memory must outlive the work that uses it. */
RADDLE_API raddle_status raddle_buffer_adopt(raddle_device *device, void *native, int64_t bytes, raddle_buffer **out);

/* Work that uses a buffer made by raddle_buffer_create must have finished. */
RADDLE_API void raddle_buffer_free(raddle_buffer *buffer);

/* Both follow the queue's earlier work. `from` may be reused once write returns; read returns with the data. */
RADDLE_API raddle_status raddle_buffer_write(raddle_queue *queue, raddle_buffer *to, int64_t offset, const void *from,
                                             int64_t bytes);
RADDLE_API raddle_status raddle_buffer_read(raddle_queue *queue, void *to, const raddle_buffer *from, int64_t offset,
                                            int64_t bytes);

#endif
