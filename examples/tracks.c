/* Reconstructs simulated events, and prints each one's fastest track. Given folders of events and of their geometry,
 * it reconstructs those: tracks [EVENTS GEOMETRY] */
#include <stdio.h>
#include <stdlib.h>

#include <raddle/raddle.h>

static void check(raddle_status status) {
    if (status == RADDLE_OK) return;
    (void)fprintf(stderr, "%s\n", raddle_last_error());
    exit(1);
}

/* Gives the number of events that it added. */
static int64_t fill(raddle_track_batch *batch, raddle_track_reader *events) {
    int64_t count = 0;
    while (count < raddle_track_batch_good_size(batch)) {
        raddle_track_record record = {.size = sizeof record};
        check(raddle_track_reader_next(events, &record));
        if (!record.name) break;
        const raddle_status status = raddle_track_batch_add(batch, record.event, NULL);
        if (status == RADDLE_BAD_FILE || status == RADDLE_TOO_BUSY)
            (void)fprintf(stderr, "%s: %s\n", record.name, raddle_last_error());
        else check(status), count++;
    }
    return count;
}

static void print_event(const raddle_track_result *result) {
    float least = 1; /* of |q/p| */
    for (int64_t at = 0; at < result->ut_track_count; at++) {
        const float qop = result->ut_tracks[at].qop, size = qop < 0 ? -qop : qop;
        if (size < least) least = size;
    }
    printf("%d vertices, %d tracks, %d with momentum, up to %.0f GeV\n", (int)result->vertex_count,
           (int)result->velo_track_count, (int)result->ut_track_count, 0.001 / least);
}

int main(int count, char **arguments) {
    raddle_device *device;
    raddle_detector *detector;
    raddle_track_reader *events;
    raddle_track_batch *batch;
    check(raddle_device_open(NULL, NULL, &device));
    check(raddle_detector_open(device, count == 3 ? arguments[2] : NULL, NULL, &detector));
    check(count == 3 ? raddle_track_reader_open(arguments[1], NULL, &events)
                     : raddle_track_reader_simulate(5, 0, &events));
    check(raddle_track_batch_create(detector, NULL, &batch));
    for (int64_t added; (added = fill(batch, events)) > 0; raddle_track_batch_clear(batch)) {
        check(raddle_track_batch_start(batch));
        for (int64_t event = 0; event < added; event++) {
            raddle_track_result result = {.size = sizeof result};
            check(raddle_track_batch_result(batch, event, &result));
            print_event(&result);
        }
    }
    raddle_track_batch_free(batch);
    raddle_track_reader_close(events);
    raddle_detector_close(detector);
    raddle_device_close(device);
    return 0;
}
