/* A batch of events, from the caller's data to their results. */
#ifndef RD_TRACK_BATCH_H
#define RD_TRACK_BATCH_H

#include "device/source.h"
#include "track/detector.h"
#include "track/kernels/layout.h"

enum { RD_SPOT_BYTES = 16 };

/* The same bytes on the host and on the device. */
typedef struct {
    rd_pinned host;
    rd_buffer device;
} rd_mirror;

typedef enum { RD_FILLING, RD_RUNNING, RD_FINISHED, RD_FETCHED } rd_batch_phase;

struct raddle_track_batch {
    raddle_detector *detector;
    rd_queue *queue;
    raddle_track_stage last_stage;
    bool keeps_hits;
    rd_track_cuts cuts;

    rd_batch_phase phase;
    int64_t events, input_bytes, work_bytes;
    rd_mirror input, plans, tallies, parcels, results;
    rd_buffer work;
};

/* Takes the next `count` items of `size` bytes from a buffer of which `used` bytes are taken. */
static inline rd_spot rd_take_spot(int64_t *used, int64_t count, int64_t size) {
    const int64_t spot = *used / RD_SPOT_BYTES;
    *used += (count * size + RD_SPOT_BYTES - 1) / RD_SPOT_BYTES * RD_SPOT_BYTES;
    return (rd_spot)spot;
}

static inline void *rd_at_spot(const rd_pinned *memory, rd_spot spot) {
    return memory->data + (int64_t)spot * RD_SPOT_BYTES;
}

rd_velo_spots rd_take_velo_spots(int64_t *used, int64_t hits);
rd_ut_spots rd_take_ut_spots(int64_t *used, int64_t hits);

/* Checks the event and copies it to the input at `*used`, which moves on. Fills the plan up to its hit_room. */
raddle_status rd_take_in_event(raddle_track_batch *batch, const raddle_track_event *event, int64_t *used,
                               rd_event_plan *plan);

/* Fills the rest of the plan, with work memory from `*used` on. */
void rd_plan_work(rd_event_plan *plan, int64_t *used);

/* Makes the buffer, which no queued work uses, hold at least `bytes`. Its content is lost. */
raddle_status rd_batch_reserve(const raddle_track_batch *batch, rd_buffer *buffer, int64_t bytes);

const rd_source *rd_stage_source(raddle_track_stage stage);

/* Queues one stage's kernel over all events. */
raddle_status rd_launch_stage(raddle_track_batch *batch, raddle_track_stage stage);

raddle_status rd_read_track_options(const raddle_track_options *given, raddle_track_batch *batch);

#endif
