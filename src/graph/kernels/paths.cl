/* Shortest paths by near and far piles (Davidson et al., "Work-efficient parallel GPU methods for single-source
 * shortest paths", 2014). Near vertices are relaxed round after round; when none is left the threshold rises by
 * `delta`, and the far pile is split. An infinite delta makes it Bellman and Ford's algorithm, for negative weights. As
 * in levels.cl, one group takes all the small steps. Rounding is monotone, so the distances do not depend on the order
 * of the work. */
#include "device/dialect/intricate.h"
#include "graph/kernels/outbox.cl"

#if !defined(RD_HAS_F64) || !defined(RD_HAS_ATOMIC_64)
#error shortest paths with weights need a device with f64 and 64-bit atomics
#endif

RD_VERSION(1)
RD_TUNE(GROUP, 256, 64, 128)
RD_TUNE(LONE_GROUP, 256, 512, 1024)
RD_SETTING(GROUPS_PER_UNIT, 8, 2, 4, 16)
RD_SETTING(ALONE_ARCS, 8192, 2048, 4096, 16384, 32768)
RD_SETTING(DELTA, 32, 2, 4, 8, 16, 64, 128) /* times the mean weight, over a typical degree */

enum { STEPS_A_LAUNCH = 1 << 12 };

#define INFINITE_KEY 0x7ff0000000000000

/* Its own inverse. */
RD_FUNCTION i64 reorder(i64 bits) { return bits < 0 ? bits ^ 0x7fffffffffffffff : bits; }
RD_FUNCTION i64 key_of(double distance) { return reorder((i64)rd_as_u64(distance)); }
RD_FUNCTION double distance_of(i64 key) { return rd_as_double((u64)reorder(key)); }

typedef struct {
    RD_GLOBAL rd_atomic_i64 *keys, *least_far;
    RD_GLOBAL rd_atomic *stamps; /* the round in which each vertex last joined the near queue */
    channel near, far;
    i64 threshold;
    u32 round;
} search;

#define LOWER(is_alone, pointer, key)                                                                                  \
    (is_alone ? rd_atomic_min(pointer, key, RD_RELAXED, RD_GROUP) : rd_atomic_min(pointer, key, RD_RELAXED, RD_DEVICE))

RD_FUNCTION void note_far(int is_alone, search job, i64 key) {
    if (key < rd_atomic_load(job.least_far, RD_RELAXED, RD_DEVICE)) (void)LOWER(is_alone, job.least_far, key);
}

/* A vertex joins the far pile when it is first reached, and so at most once. */
RD_FUNCTION void follow_arcs(int is_alone, arcs graph, search job, u32 vertex, adjacent row, u32 first, u32 step) {
    const double distance = distance_of(rd_atomic_load(job.keys + vertex, RD_RELAXED, RD_DEVICE));
    for (u32 i = first; i < row.degree; i += step) {
        const u32 other = row.at[i];
        const i64 key = key_of(distance + weight_of(graph, row.first + i));
        if (!is_alone && key >= rd_atomic_load(job.keys + other, RD_RELAXED, RD_DEVICE)) continue;
        const i64 old = LOWER(is_alone, job.keys + other, key);
        if (key >= old) continue;
        if (key > job.threshold) {
            note_far(is_alone, job, key);
            if (old == INFINITE_KEY) post(is_alone, job.far, other);
        } else if ((is_alone ? rd_atomic_exchange(job.stamps + other, job.round, RD_RELAXED, RD_GROUP)
                             : rd_atomic_exchange(job.stamps + other, job.round, RD_RELAXED, RD_DEVICE)) != job.round) {
            post(is_alone, job.near, other);
        }
    }
}

RD_FUNCTION void flush_search(search job) {
    flush(job.near);
    flush(job.far);
}

#include "graph/kernels/frontier.cl"

/* A vertex that has come within the old threshold has been through the near queue already. */
RD_FUNCTION void split_far(int is_alone, search job, i64 old_threshold, RD_GLOBAL const u32 *vertices, int count) {
    RD_FOR_GROUP (at, count) {
        const i64 key = rd_atomic_load(job.keys + vertices[at], RD_RELAXED, RD_DEVICE);
        if (key > job.threshold) note_far(is_alone, job, key), post(is_alone, job.far, vertices[at]);
        else if (key > old_threshold) post(is_alone, job.near, vertices[at]);
    }
}

/* `queues` has room for all vertices four times. */
RD_FUNCTION RD_GLOBAL u32 *near_queue(RD_GLOBAL u32 *queues, u32 vertices, u32 round) {
    return queues + (i64)vertices * (round % 2);
}
RD_FUNCTION RD_GLOBAL u32 *far_queue(RD_GLOBAL u32 *queues, u32 vertices, u32 refills) {
    return queues + (i64)vertices * (2 + refills % 2);
}

RD_FUNCTION search aimed(search job, RD_GLOBAL u32 *queues, u32 vertices, rd_paths_state now) {
    job.near.queue = near_queue(queues, vertices, now.round), job.far.queue = far_queue(queues, vertices, now.refills);
    job.threshold = now.threshold, job.round = now.round;
    return job;
}

RD_FUNCTION search search_of(RD_GLOBAL rd_paths_state *state, RD_GLOBAL rd_atomic_i64 *keys,
                             RD_GLOBAL rd_atomic *stamps, RD_LOCAL outbox *boxes) {
    const search job = {keys,
                        (RD_GLOBAL rd_atomic_i64 *)&state->least_far,
                        stamps,
                        {boxes, 0, (RD_GLOBAL rd_atomic *)&state->near_tail},
                        {boxes + 1, 0, (RD_GLOBAL rd_atomic *)&state->far_tail},
                        0,
                        0};
    return job;
}

RD_FUNCTION rd_paths_state next_step(rd_paths_state now, double delta, u32 vertices) {
    now.round++;
    if (now.near_tail) {
        now.step = delta < RD_INFINITY || now.round <= vertices ? RD_STEP_EXPAND : RD_STEP_NEGATIVE_CYCLE;
        now.count = now.near_tail, now.near_tail = 0;
        return now;
    }
    now.step = now.far_tail ? RD_STEP_REFILL : RD_STEP_DONE;
    now.old_threshold = now.threshold, now.threshold = key_of(distance_of(now.least_far) + delta);
    now.count = now.far_tail, now.far_tail = 0, now.least_far = INFINITE_KEY, now.refills++;
    return now;
}

RD_KERNEL(GROUP)
void start(u32 vertices, u32 source, double delta, RD_GLOBAL rd_paths_state *state, RD_GLOBAL i64 *keys,
           RD_GLOBAL u32 *stamps, RD_GLOBAL u32 *queues) {
    const rd_paths_state first = {key_of(delta), 0, INFINITE_KEY, RD_STEP_PAUSE, 0, 0, 0, 1, 0};
    RD_FOR_GRID (vertex, (i64)vertices) {
        keys[vertex] = vertex == source ? 0 : INFINITE_KEY, stamps[vertex] = 0;
        if (vertex == source) *state = first, queues[0] = source;
    }
}

RD_KERNEL(LONE_GROUP)
void steer(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
           RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, RD_GLOBAL rd_paths_state *state,
           RD_GLOBAL rd_atomic_i64 *keys, RD_GLOBAL rd_atomic *stamps, RD_GLOBAL u32 *queues, u32 most_alone,
           double delta) {
    RD_SHARED outbox boxes[2];
    RD_SHARED deferred later;
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    search job = search_of(state, keys, stamps, boxes);
    rd_paths_state now = *state;
    rd_barrier();
    for (int done = 0;; done++) {
        now.step = RD_STEP_PAUSE;
        if (done == STEPS_A_LAUNCH) break;
        now = next_step(now, delta, shape.vertices);
        if ((now.step != RD_STEP_EXPAND && now.step != RD_STEP_REFILL) || now.count > most_alone) break;
        job = aimed(job, queues, shape.vertices, now);
        if (rd_local_id() == 0) state->least_far = now.least_far;
        open_channel(job.near, 0);
        open_channel(job.far, now.far_tail);
        if (now.step == RD_STEP_EXPAND)
            expand_alone(graph, job, near_queue(queues, shape.vertices, now.round - 1), now.count, &later);
        else split_far(1, job, now.old_threshold, far_queue(queues, shape.vertices, now.refills - 1), (int)now.count);
        rd_barrier();
        now.near_tail = count_of(job.near), now.far_tail = count_of(job.far);
        now.least_far = rd_atomic_load(job.least_far, RD_RELAXED, RD_DEVICE);
        rd_barrier();
    }
    if (rd_local_id() == 0) *state = now;
}

/* `now` is the host's copy of the state. */
RD_KERNEL(GROUP)
void spread(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
            RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, RD_GLOBAL rd_paths_state *state,
            RD_GLOBAL rd_atomic_i64 *keys, RD_GLOBAL rd_atomic *stamps, RD_GLOBAL u32 *queues, rd_paths_state now) {
    RD_SHARED outbox boxes[2];
    RD_SHARED deferred later;
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    const search job = aimed(search_of(state, keys, stamps, boxes), queues, shape.vertices, now);
    open_channel(job.near, 0);
    open_channel(job.far, 0);
    if (now.step == RD_STEP_EXPAND) {
        expand_spread(graph, job, near_queue(queues, shape.vertices, now.round - 1), now.count, &later);
        return;
    }
    RD_FOR_GROUPS (piece, ((i64)now.count + MOST_HELD - 1) / MOST_HELD) {
        split_far(0, job, now.old_threshold, far_queue(queues, shape.vertices, now.refills - 1) + piece * MOST_HELD,
                  rd_least(MOST_HELD, (int)(now.count - piece * MOST_HELD)));
        flush_search(job);
    }
}

RD_KERNEL(GROUP) void to_distances(u32 vertices, RD_GLOBAL const i64 *keys, RD_GLOBAL double *distances) {
    RD_FOR_GRID (vertex, (i64)vertices) distances[vertex] = distance_of(keys[vertex]);
}
