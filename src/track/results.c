/* Brings a batch's results to the host, and hands out each event's. */
#include <stddef.h>

#include "base/error.h"
#include "device/kernel.h"
#include "track/batch.h"

extern const rd_source rd_track_parcels_source;

#define SAME_LAYOUT(name, last)                                                                                        \
    _Static_assert(sizeof(rd_##name) == sizeof(raddle_##name) &&                                                       \
                       offsetof(rd_##name, last) == offsetof(raddle_##name, last),                                     \
                   #name)
SAME_LAYOUT(velo_track, vertex);
SAME_LAYOUT(primary_vertex, tracks);
SAME_LAYOUT(ut_track, tx);

static rd_event_parcel plan_parcel(const rd_event_tally *tally, bool has_hits, int64_t *used) {
    rd_event_parcel parcel = {0};
    if (tally->fault) return parcel;
    parcel.velo_tracks = rd_take_spot(used, tally->velo_tracks, sizeof(rd_velo_track));
    parcel.track_hits = rd_take_spot(used, tally->track_hits, sizeof(u32));
    parcel.vertices = rd_take_spot(used, tally->vertices, sizeof(rd_primary_vertex));
    parcel.ut_tracks = rd_take_spot(used, tally->ut_tracks, sizeof(rd_ut_track));
    parcel.velo = rd_take_velo_spots(used, has_hits ? tally->velo_hits : 0);
    parcel.ut = rd_take_ut_spots(used, has_hits ? tally->ut_hits : 0);
    return parcel;
}

static raddle_status queue_fetch(raddle_track_batch *batch) {
    raddle_device *device = batch->detector->device;
    const int64_t parcel_bytes = batch->events * (int64_t)sizeof(rd_event_parcel);
    RD_TRY(rd_pinned_reserve(device, &batch->parcels.host, parcel_bytes, 0));
    const rd_event_tally *tallies = (const void *)batch->tallies.host.data;
    rd_event_parcel *parcels = (void *)batch->parcels.host.data;
    int64_t bytes = 0;
    for (int64_t event = 0; event < batch->events; event++)
        parcels[event] = plan_parcel(tallies + event, batch->keeps_hits, &bytes);
    RD_TRY(rd_pinned_reserve(device, &batch->results.host, bytes + RD_SPOT_BYTES, 0));
    RD_TRY(rd_batch_reserve(batch, &batch->parcels.device, parcel_bytes));
    RD_TRY(rd_batch_reserve(batch, &batch->results.device, bytes));

    const u32 has_fits = batch->last_stage >= RADDLE_STAGE_VELO_FITS, has_hits = batch->keeps_hits;
    const rd_kernel *kernel;
    RD_TRY(rd_kernel_get(device, &rd_track_parcels_source, "track_parcels", NULL, &kernel));
    RD_TRY(rd_send(batch->queue, &batch->parcels.device, &batch->parcels.host, parcel_bytes));
    RD_TRY(rd_launch(batch->queue, kernel, batch->events, RD_VALUE(has_fits), RD_VALUE(has_hits),
                     RD_BUFFER(batch->plans.device), RD_BUFFER(batch->work), RD_BUFFER(batch->tallies.device),
                     RD_BUFFER(batch->parcels.device), RD_BUFFER(batch->results.device)));
    return rd_receive(batch->queue, &batch->results.host, &batch->results.device, bytes);
}

static raddle_status too_busy(const rd_event_tally *tally, const rd_event_plan *plan) {
    const char *what = "VELO hits";
    u32 most = RD_NO_HIT - 1;
    if (tally->fault == RD_CROWDED_VELO) what = "hits at one angle of a VELO layer", most = RD_MOST_IN_BIN;
    if (tally->fault == RD_TOO_MANY_TRACKS) what = "VELO tracks, so most of them share hits", most = plan->track_room;
    if (tally->fault == RD_TOO_MANY_VERTICES) what = "vertices", most = RD_MOST_VERTICES;
    if (tally->fault == RD_CROWDED_UT) what = "hits within 4 mm in a UT layer", most = RD_MOST_IN_BIN;
    return rd_fail(RADDLE_TOO_BUSY, "it is too busy: it has more than %u %s", most, what);
}

raddle_status raddle_track_batch_result(raddle_track_batch *batch, int64_t event, raddle_track_result *result) {
    RD_REQUIRE_POINTER(result);
    RD_TRY(raddle_track_batch_wait(batch));
    if (event < 0 || event >= batch->events)
        return rd_fail(RADDLE_INVALID, "there is no event %" PRId64 " in a batch of %" PRId64, event, batch->events);
    if (batch->phase != RD_FETCHED) RD_TRY(rd_queue_settle(batch->queue, queue_fetch(batch)));
    batch->phase = RD_FETCHED;

    const rd_event_tally *tally = (const rd_event_tally *)batch->tallies.host.data + event;
    const rd_event_parcel *parcel = (const rd_event_parcel *)batch->parcels.host.data + event;
    if (tally->fault) return too_busy(tally, (const rd_event_plan *)batch->plans.host.data + event);
#define AT(spot) rd_at_spot(&batch->results.host, parcel->spot)
    raddle_track_result made = {sizeof made,
                                0,
                                tally->velo_tracks,
                                tally->ut_tracks,
                                tally->vertices,
                                AT(velo_tracks),
                                AT(track_hits),
                                AT(ut_tracks),
                                AT(vertices),
                                {.count = tally->velo_hits},
                                {.count = tally->ut_hits},
                                tally->narrowed_tracks};
    if (batch->keeps_hits) {
        made.velo_hits =
            (raddle_velo_hits){tally->velo_hits, AT(velo.x), AT(velo.y), AT(velo.z), AT(velo.id), AT(velo.module)};
        made.ut_hits = (raddle_ut_hits){tally->ut_hits, AT(ut.x),      AT(ut.z),  AT(ut.y_begin),
                                        AT(ut.y_end),   AT(ut.weight), AT(ut.id), AT(ut.layer)};
    }
    return rd_write_sized(result, &made, sizeof made, "raddle_track_result");
}
