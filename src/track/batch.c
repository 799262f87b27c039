/* A batch's life: filled, started, waited for, cleared. */
#include "track/batch.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/kernel.h"

#define MOST_BUFFER_BYTES ((int64_t)UINT32_MAX * RD_SPOT_BYTES)

extern const rd_source rd_track_clusters_source, rd_track_triplets_source, rd_track_fits_source,
    rd_track_vertices_source, rd_track_strips_source, rd_track_matches_source;

raddle_status raddle_track_batch_create(raddle_detector *detector, const raddle_track_options *options,
                                        raddle_track_batch **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(detector);
    raddle_track_batch made = {.detector = detector};
    RD_TRY(rd_read_track_options(options, &made));
    RD_TRY(rd_queue_take(detector->device, &made.queue));
    *out = rd_allocate(1, sizeof made);
    if (!*out) return rd_queue_return(made.queue, RADDLE_NO_MEMORY);
    **out = made;
    atomic_fetch_add(&detector->references, 1);
    return RADDLE_OK;
}

void raddle_track_batch_free(raddle_track_batch *batch) {
    if (!batch) return;
    raddle_device *device = batch->detector->device;
    (void)rd_queue_return(batch->queue, RADDLE_OK);
    rd_mirror *const mirrors[] = {&batch->input, &batch->plans, &batch->tallies, &batch->parcels, &batch->results};
    for (int at = 0; at < RD_COUNT(mirrors); at++) {
        rd_pinned_free(device, &mirrors[at]->host);
        rd_buffer_free(device, &mirrors[at]->device);
    }
    rd_buffer_free(device, &batch->work);
    raddle_detector_close(batch->detector);
    free(batch);
}

int64_t raddle_track_batch_good_size(const raddle_track_batch *batch) {
    if (!batch) return 0;
    const raddle_device_info *info = raddle_device_describe(batch->detector->device);
    return (int64_t)info->compute_units * (info->is_gpu ? 8 : 64);
}

raddle_status raddle_track_batch_add(raddle_track_batch *batch, const raddle_track_event *event, int64_t *number) {
    RD_REQUIRE_POINTER(batch);
    RD_REQUIRE_POINTER(event);
    if (batch->phase != RD_FILLING) return rd_fail(RADDLE_INVALID, "the batch has been started: clear it first");
    raddle_track_event whole;
    RD_TRY(rd_read_sized_reserved(&whole, sizeof whole, event, "raddle_track_event"));
    rd_event_plan plan = {0};
    int64_t input_bytes = batch->input_bytes, work_bytes = batch->work_bytes;
    RD_TRY(rd_take_in_event(batch, &whole, &input_bytes, &plan));
    rd_plan_work(&plan, &work_bytes);
    if (work_bytes > MOST_BUFFER_BYTES) return rd_fail(RADDLE_NO_MEMORY, "a batch cannot take more than 64 GiB");
    const int64_t planned = batch->events * (int64_t)sizeof plan;
    RD_TRY(rd_pinned_reserve(batch->detector->device, &batch->plans.host, planned + (int64_t)sizeof plan, planned));
    if (number) *number = batch->events;
    ((rd_event_plan *)batch->plans.host.data)[batch->events++] = plan;
    batch->input_bytes = input_bytes, batch->work_bytes = work_bytes;
    return RADDLE_OK;
}

raddle_status rd_batch_reserve(const raddle_track_batch *batch, rd_buffer *buffer, int64_t bytes) {
    if (buffer->handle && bytes <= buffer->bytes) return RADDLE_OK;
    rd_buffer_free(batch->detector->device, buffer);
    return rd_buffer_create(batch->detector->device, bytes + bytes / 8 + RD_SPOT_BYTES, 1, buffer);
}

static const struct {
    const rd_source *file;
    bool has_cuts, reads_input;
} stages[] = {[RADDLE_STAGE_VELO_HITS] = {&rd_track_clusters_source, false, true},
              [RADDLE_STAGE_VELO_TRACKS] = {&rd_track_triplets_source, true, false},
              [RADDLE_STAGE_VELO_FITS] = {&rd_track_fits_source, false, false},
              [RADDLE_STAGE_VERTICES] = {&rd_track_vertices_source, true, false},
              [RADDLE_STAGE_UT_HITS] = {&rd_track_strips_source, false, true},
              [RADDLE_STAGE_UT_TRACKS] = {&rd_track_matches_source, true, false}};

const rd_source *rd_stage_source(raddle_track_stage stage) { return stages[stage].file; }

raddle_status rd_launch_stage(raddle_track_batch *batch, raddle_track_stage stage) {
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(batch->detector->device, stages[stage].file, stages[stage].file->name, NULL, &kernel));
    rd_argument arguments[6];
    int count = 0;
    if (stages[stage].has_cuts) arguments[count++] = RD_VALUE(batch->cuts);
    arguments[count++] = RD_BUFFER(batch->detector->on_device);
    arguments[count++] = RD_BUFFER(batch->plans.device);
    if (stages[stage].reads_input) arguments[count++] = RD_BUFFER(batch->input.device);
    arguments[count++] = RD_BUFFER(batch->work);
    arguments[count++] = RD_BUFFER(batch->tallies.device);
    return rd_launch_array(batch->queue, kernel, batch->events, arguments, count);
}

static raddle_status queue_chain(raddle_track_batch *batch) {
    const int64_t plan_bytes = batch->events * (int64_t)sizeof(rd_event_plan);
    const int64_t tally_bytes = batch->events * (int64_t)sizeof(rd_event_tally);
    /* These grow only at the first start after an addition, when the queue is idle. */
    RD_TRY(rd_batch_reserve(batch, &batch->input.device, batch->input_bytes));
    RD_TRY(rd_batch_reserve(batch, &batch->plans.device, plan_bytes));
    RD_TRY(rd_batch_reserve(batch, &batch->tallies.device, tally_bytes));
    RD_TRY(rd_batch_reserve(batch, &batch->work, batch->work_bytes));
    RD_TRY(rd_pinned_reserve(batch->detector->device, &batch->tallies.host, tally_bytes, 0));

    RD_TRY(rd_send(batch->queue, &batch->plans.device, &batch->plans.host, plan_bytes));
    RD_TRY(rd_send(batch->queue, &batch->input.device, &batch->input.host, batch->input_bytes));
    for (raddle_track_stage stage = RADDLE_STAGE_VELO_HITS; stage <= batch->last_stage; stage++)
        RD_TRY(rd_launch_stage(batch, stage));
    return rd_receive(batch->queue, &batch->tallies.host, &batch->tallies.device, tally_bytes);
}

raddle_status raddle_track_batch_start(raddle_track_batch *batch) {
    RD_REQUIRE_POINTER(batch);
    const raddle_status status = batch->events ? queue_chain(batch) : RADDLE_OK;
    batch->phase = status == RADDLE_OK ? RD_RUNNING : RD_FILLING;
    return status == RADDLE_OK ? status : rd_queue_settle(batch->queue, status);
}

raddle_status raddle_track_batch_wait(raddle_track_batch *batch) {
    RD_REQUIRE_POINTER(batch);
    if (batch->phase == RD_FILLING) return rd_fail(RADDLE_INVALID, "the batch has not been started");
    if (batch->phase != RD_RUNNING) return RADDLE_OK;
    const raddle_status status = rd_queue_finish(batch->queue);
    batch->phase = status == RADDLE_OK ? RD_FINISHED : RD_FILLING;
    return status;
}

void raddle_track_batch_clear(raddle_track_batch *batch) {
    if (!batch) return;
    if (batch->phase == RD_RUNNING) (void)rd_queue_finish(batch->queue);
    batch->phase = RD_FILLING;
    batch->events = batch->input_bytes = batch->work_bytes = 0;
}
