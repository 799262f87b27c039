/* The device interface that families build on: what a device can do, its memory and its queues. */
#ifndef RD_DEVICE_DEVICE_H
#define RD_DEVICE_DEVICE_H

#include <stdbool.h>

#include <raddle/device.h>

#include "base/isa.h"
#include "base/pool.h"

/* A device's abilities are these and, for the CPU, its RD_ISA_ bits. */
enum {
    RD_CAN_F64 = 1 << 15,     /* kernels have RD_HAS_F64 */
    RD_CAN_MMA = 1 << 16,     /* inline PTX with 8-bit mma.sync, ldmatrix and cp.async */
    RD_CAN_WGMMA = 1 << 17,   /* and with Hopper's wgmma and bulk copies */
    RD_CAN_OVERLAP = 1 << 18, /* one queue's copies run while another computes */
    RD_CAN_BORROW = 1 << 19   /* kernels read host memory where it lies, as fast as the device's own */
};

bool rd_device_can(const raddle_device *device, uint32_t abilities);
rd_pool *rd_device_pool(const raddle_device *device);

/* If so, a child of fork could not use that driver. */
bool rd_has_started_a_driver(void);

/* False for a GPU that was opened before a fork: the child leaves its parent's driver objects alone. */
bool rd_device_is_ours(const raddle_device *device);

/* Takes a reference, which raddle_device_close gives back. */
raddle_device *rd_device_retain(raddle_device *device);

/* The host's CPU, with no cap, on the device's own threads. */
raddle_status rd_device_open_host(raddle_device *device, raddle_device **out);

/* False for the CPU without a cap, to which the host has nothing to add. */
bool rd_host_has_more_room(const raddle_device *device);

/* Its memory, less what Raddle holds there and cannot give up. It does not know what other programs hold. */
int64_t rd_device_room(raddle_device *device);

/* What it is about to be asked for, besides scratch memory. */
typedef struct {
    double lasting, largest; /* in all, and in one buffer */
    double briefly;          /* in all, if that is more for a moment */
} rd_demand;

/* Whether that would leave room to work in. The scratch memory of calls under way makes no difference. */
bool rd_device_can_hold(const raddle_device *device, rd_demand demand);

/* As much scratch memory as is wanted, unless the device is small. */
int64_t rd_scratch_allowance(const raddle_device *device, int64_t wanted);

/* How many of `rows` to take at a time within such an allowance; at least 1. */
int64_t rd_piece_rows(const raddle_device *device, int64_t wanted, int64_t row_bytes, int64_t rows);

/* Device memory. All zeros is an empty buffer, which a kernel receives as a null pointer. */
typedef struct {
    void *handle;
    int64_t bytes;
    bool is_borrowed;
} rd_buffer;

/* The content is undefined. The product is checked. */
raddle_status rd_buffer_create(raddle_device *device, int64_t count, int64_t size, rd_buffer *out);

/* For a device with RD_CAN_BORROW: a buffer that is the host's memory, on a boundary of 128 bytes. Nothing may write to
 * the buffer, and the memory must outlive it. */
raddle_status rd_buffer_borrow(raddle_device *device, const void *memory, int64_t bytes, rd_buffer *out);

/* Where a buffer of such a device lies. */
static inline void *rd_buffer_memory(const rd_buffer *buffer) { return buffer->handle; }

/* No queue may have unfinished work on it. */
void rd_buffer_free(raddle_device *device, rd_buffer *buffer);

enum { RD_SCRATCH_SLOTS = 32 };

/* Work runs in the order in which it was queued. A queue belongs to one thread from take to return, and brings
 * scratch buffers that are kept for its next user. */
typedef struct rd_queue {
    raddle_device *device;
    void *handle;
    bool is_adopted; /* the caller's own, so never kept for another user */
    bool is_timed;   /* which may slow it, so it is not kept either */
    int overwrites;  /* of RD_OVERWRITE, one within another */
    bool has_overwritten, has_torn;
    rd_buffer scratch[RD_SCRATCH_SLOTS];
    struct rd_queue *next_idle;
} rd_queue;

raddle_status rd_queue_take(raddle_device *device, rd_queue **out);

/* The same with its scratch even if that is past the allowance, for a caller that reserves every slot at once. */
raddle_status rd_queue_take_as_left(raddle_device *device, rd_queue **out);

/* The same on the caller's CUstream or cl_command_queue. */
raddle_status rd_queue_adopt(raddle_device *device, void *native, rd_queue **out);

/* Waits for the queue, which may be NULL, and gives it back. Returns `status`, or the queue's failure if that is OK. */
raddle_status rd_queue_return(rd_queue *queue, raddle_status status);

/* Makes each scratch slot of an idle queue hold at least bytes[slot], with undefined content. Spare room is given up
 * if the slots together would pass `budget`. */
raddle_status rd_queue_reserve(rd_queue *queue, const int64_t bytes[RD_SCRATCH_SLOTS], int64_t budget);

/* The same for one slot of a queue that may be busy: it waits only if the slot must grow. */
raddle_status rd_queue_reserve_slot(rd_queue *queue, int slot, int64_t bytes);

/* Gives a buffer that only this queue uses another size, and memory of its own. Its first `kept` bytes stay. */
raddle_status rd_buffer_resize(rd_queue *queue, rd_buffer *buffer, int64_t bytes, int64_t kept);

raddle_status rd_queue_finish(rd_queue *queue);

/* Waits for the queue, which may be NULL, so that buffers can be freed. Returns as rd_queue_return does. */
raddle_status rd_queue_settle(rd_queue *queue, raddle_status status);

/* Makes and waits for a call whose work changes an object in place, and so cannot be taken back. The call must have all
 * its memory and kernels before it queues anything. A launch or copy that the driver refuses is offered again, once the
 * queue has drained and idle memory has been freed. If the call still fails part of the way, `has_torn` is set. */
#define RD_OVERWRITE(queue, call) (rd_begin_overwrite(queue), rd_end_overwrite(queue, call))
void rd_begin_overwrite(rd_queue *queue);
raddle_status rd_end_overwrite(rd_queue *queue, raddle_status status);

/* Offsets and sizes are bytes, and are checked. The host's memory may be reused once upload returns; download returns
 * when the data has arrived. */
raddle_status rd_upload(rd_queue *queue, const rd_buffer *to, int64_t offset, const void *from, int64_t bytes);
raddle_status rd_download(rd_queue *queue, void *to, const rd_buffer *from, int64_t offset, int64_t bytes);
raddle_status rd_copy(rd_queue *queue, const rd_buffer *to, int64_t to_offset, const rd_buffer *from,
                      int64_t from_offset, int64_t bytes);
raddle_status rd_fill(rd_queue *queue, const rd_buffer *to, int64_t offset, uint8_t value, int64_t bytes);

/* Host memory that the device copies from and to by itself, while the host goes on. All zeros is an empty one. */
typedef struct {
    char *data;
    int64_t bytes;
    void *handle;
} rd_pinned;

/* Makes it hold at least `bytes`, of which the first `kept` stay. No copy may be under way, here or when it is freed.
 */
raddle_status rd_pinned_reserve(raddle_device *device, rd_pinned *pinned, int64_t bytes, int64_t kept);
void rd_pinned_free(raddle_device *device, rd_pinned *pinned);

/* These queue a copy between the starts of the two. The host leaves its memory alone until the queue has finished. */
raddle_status rd_send(rd_queue *queue, const rd_buffer *to, const rd_pinned *from, int64_t bytes);
raddle_status rd_receive(rd_queue *queue, const rd_pinned *to, const rd_buffer *from, int64_t bytes);

#endif
