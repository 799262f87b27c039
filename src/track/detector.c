/* The constants, with a copy on the host and one on the device. */
#include "track/detector.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"

static raddle_status load(raddle_detector *detector, const char *folder, const raddle_detector_options *given) {
    raddle_detector_options options;
    RD_TRY(rd_read_sized(&options, sizeof options, given, "raddle_detector_options"));
    if (!isfinite(options.beam_x) || !isfinite(options.beam_y))
        return rd_fail(RADDLE_INVALID, "the beam's place is not finite");
    if (folder) RD_TRY(rd_read_geometry(folder, &detector->constants));
    else rd_make_simple_detector(&detector->constants);
    if (options.moves_beam) detector->constants.beam_x = options.beam_x, detector->constants.beam_y = options.beam_y;
    RD_TRY(rd_buffer_create(detector->device, 1, sizeof detector->constants, &detector->on_device));
    rd_queue *queue;
    RD_TRY(rd_queue_take(detector->device, &queue));
    return rd_queue_return(queue,
                           rd_upload(queue, &detector->on_device, 0, &detector->constants, sizeof detector->constants));
}

raddle_status raddle_detector_open(raddle_device *device, const char *folder, const raddle_detector_options *options,
                                   raddle_detector **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    raddle_detector *detector = rd_allocate(1, sizeof *detector);
    if (!detector) return RADDLE_NO_MEMORY;
    detector->device = rd_device_retain(device);
    atomic_init(&detector->references, 1);
    const raddle_status status = load(detector, folder, options);
    if (status == RADDLE_OK) *out = detector;
    else raddle_detector_close(detector);
    return status;
}

void raddle_detector_close(raddle_detector *detector) {
    if (!detector || atomic_fetch_sub(&detector->references, 1) > 1) return;
    rd_buffer_free(detector->device, &detector->on_device);
    raddle_device_close(detector->device);
    free(detector);
}
