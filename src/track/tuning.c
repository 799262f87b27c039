/* The tuner's descriptors. Each stage is timed alone on simulated events, whose number is the one size. Results may not
 * depend on a group's size, so a candidate must give exactly those from before tuning. */
#include <raddle/track_reader.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "track/batch.h"
#include "tune/operation.h"

enum { DISTINCT_EVENTS = 24 };

typedef struct {
    raddle_detector *detector;
    raddle_track_batch *batch;
    raddle_track_stage stage;
    uint64_t expected;
} trial;

static raddle_track_stage stage_of(const rd_problem *problem) {
    return *(const raddle_track_stage *)problem->operation->detail;
}

static raddle_status hash_results(const trial *it, uint64_t *hash) {
    RD_TRY(raddle_track_batch_start(it->batch));
    for (int64_t event = 0; event < it->batch->events; event++) {
        raddle_track_result got = {.size = sizeof got};
        RD_TRY(raddle_track_batch_result(it->batch, event, &got));
        *hash = rd_hash(*hash, got.velo_tracks, got.velo_track_count * (int64_t)sizeof *got.velo_tracks);
        *hash = rd_hash(*hash, got.ut_tracks, got.ut_track_count * (int64_t)sizeof *got.ut_tracks);
        *hash = rd_hash(*hash, got.vertices, got.vertex_count * (int64_t)sizeof *got.vertices);
    }
    return RADDLE_OK;
}

static raddle_status fill(raddle_track_batch *batch, raddle_track_reader *events, int64_t count) {
    for (int64_t number = 0; number < DISTINCT_EVENTS && number < count; number++) {
        raddle_track_record record = {.size = sizeof record};
        RD_TRY(raddle_track_reader_next(events, &record));
        for (int64_t copy = number; copy < count; copy += DISTINCT_EVENTS)
            RD_TRY(raddle_track_batch_add(batch, record.event, NULL));
    }
    return RADDLE_OK;
}

static raddle_status set_up(raddle_device *device, raddle_queue *queue, const rd_problem *problem, void **state) {
    (void)queue;
    trial *it = *state = rd_allocate(1, sizeof *it);
    if (!it) return RADDLE_NO_MEMORY;
    it->stage = stage_of(problem);
    RD_TRY(raddle_detector_open(device, NULL, NULL, &it->detector));
    RD_TRY(raddle_track_batch_create(it->detector, NULL, &it->batch));
    raddle_track_reader *events;
    RD_TRY(raddle_track_reader_simulate(DISTINCT_EVENTS, 0, &events));
    const raddle_status status = fill(it->batch, events, problem->sizes[0]);
    raddle_track_reader_close(events);
    RD_TRY(status);
    return hash_results(it, &it->expected);
}

static raddle_status run(void *state) {
    const trial *it = state;
    return rd_queue_settle(it->batch->queue, rd_launch_stage(it->batch, it->stage));
}

static raddle_status check(void *state) {
    const trial *it = state;
    uint64_t hash = 0;
    RD_TRY(rd_fill(it->batch->queue, &it->batch->work, 0, 0, it->batch->work_bytes));
    RD_TRY(hash_results(it, &hash));
    return hash == it->expected
               ? RADDLE_OK
               : rd_fail(RADDLE_DEVICE_FAILED, "its tracks or vertices are not those from before tuning");
}

static void tear_down(void *state) {
    trial *it = state;
    raddle_track_batch_free(it->batch);
    raddle_detector_close(it->detector);
    free(it);
}

static bool method(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    (void)device;
    *out = (rd_method){NULL, rd_stage_source(stage_of(problem))};
    return number == 0;
}

static const rd_size_class events[] = {{"any", 1, {4000}, {24}}, {0}};

#define DESCRIPTOR(NAME, STAGE)                                                                                        \
    const rd_operation rd_##NAME##_operation = {                                                                       \
        #NAME,  "track", 0.25, 0,     events,   {{3}}, &(const raddle_track_stage){STAGE},                             \
        method, set_up,  run,  check, tear_down}

DESCRIPTOR(track_clusters, RADDLE_STAGE_VELO_HITS);
DESCRIPTOR(track_triplets, RADDLE_STAGE_VELO_TRACKS);
DESCRIPTOR(track_fits, RADDLE_STAGE_VELO_FITS);
DESCRIPTOR(track_vertices, RADDLE_STAGE_VERTICES);
DESCRIPTOR(track_strips, RADDLE_STAGE_UT_HITS);
DESCRIPTOR(track_matches, RADDLE_STAGE_UT_TRACKS);
