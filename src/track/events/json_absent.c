/* What a build without Jansson answers. */
#include "base/error.h"
#include "track/events/events.h"

raddle_status rd_read_json_event(raddle_track_reader *events) {
    return rd_fail(RADDLE_UNAVAILABLE,
                   "%s: this build of Raddle reads no JSON; install libjansson-dev, and build again", events->path);
}
