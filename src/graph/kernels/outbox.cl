/* Appends vertices to a queue. A group that works alone counts in shared memory. Otherwise it gathers them there, and
 * takes room in the queue for many at once. */
#ifndef RD_GRAPH_OUTBOX_CL
#define RD_GRAPH_OUTBOX_CL

#include "graph/kernels/arcs.cl"

enum { MOST_HELD = 2048 };

typedef struct {
    rd_atomic count; /* alone, the queue's tail */
    u32 base, held[MOST_HELD];
} outbox;

typedef struct {
    RD_LOCAL outbox *box;
    RD_GLOBAL u32 *queue;
    RD_GLOBAL rd_atomic *tail;
} channel;

RD_FUNCTION u32 count_of(channel to) { return rd_atomic_load(&to.box->count, RD_RELAXED, RD_GROUP); }

/* The whole group calls it, when no thread still reads the count. */
RD_FUNCTION void open_channel(channel to, u32 count) {
    if (rd_local_id() == 0) rd_atomic_store(&to.box->count, count, RD_RELAXED, RD_GROUP);
    rd_barrier();
}

/* The whole group calls it, unless it works alone. */
RD_FUNCTION void flush(channel to) {
    rd_barrier();
    const u32 count = count_of(to) < MOST_HELD ? count_of(to) : MOST_HELD;
    if (rd_local_id() == 0 && count) to.box->base = rd_atomic_add(to.tail, count, RD_RELAXED, RD_DEVICE);
    rd_barrier();
    RD_FOR_GROUP (at, (int)count) to.queue[to.box->base + (u32)at] = to.box->held[at];
    open_channel(to, 0);
}

/* `is_alone` is a constant. */
RD_FUNCTION void post(int is_alone, channel to, u32 vertex) {
    const u32 place = rd_atomic_add(&to.box->count, 1, RD_RELAXED, RD_GROUP);
    if (is_alone) to.queue[place] = vertex;
    else if (place < MOST_HELD) to.box->held[place] = vertex;
    else to.queue[rd_atomic_add(to.tail, 1, RD_RELAXED, RD_DEVICE)] = vertex;
#if IS_CPU
    if (!is_alone && place + 1 == MOST_HELD) flush(to);
#endif
}

#endif
