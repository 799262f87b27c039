/* Charged-particle tracking in LHCb's VELO and UT, from raw banks to tracks with momentum. Units are mm and MeV. */
#ifndef RADDLE_TRACK_H
#define RADDLE_TRACK_H

#include <raddle/device.h>

/* The geometry and the magnet's tables, on a device. It never changes, so threads may share it. */
typedef struct raddle_detector raddle_detector;

typedef struct {
    uint32_t size;
    uint32_t moves_beam; /* non-zero puts the beam here, and not where the geometry has it */
    float beam_x, beam_y;
} raddle_detector_options;

/* `folder` holds Allen's geometry files. NULL gives the simple built-in detector, which suits LHCb's hits but would
 * decode its banks wrongly. */
RADDLE_API raddle_status raddle_detector_open(raddle_device *device, const char *folder,
                                              const raddle_detector_options *options, raddle_detector **out);

/* Batches keep their detector alive, so they may be freed before or after this call. */
RADDLE_API void raddle_detector_close(raddle_detector *detector);

/* Hits are arrays of `count` values each, in any order. Tracks name them by id. These two structs never grow. */
typedef struct {
    int64_t count;
    const float *x, *y, *z;
    const uint32_t *id;    /* NULL: their indices */
    const uint8_t *module; /* from 0 to 51, by rising z; NULL: the detector's at that z */
} raddle_velo_hits;

/* A UT hit is a piece of strip, which its layer tilts. */
typedef struct {
    int64_t count;
    const float *x_at_y0, *z, *y_begin, *y_end;
    const float *weight;  /* 1 / variance of x */
    const uint32_t *id;   /* NULL: their indices */
    const uint8_t *layer; /* from 0 to 3; NULL: the detector's at that z */
} raddle_ut_hits;

/* Each detector's data is either banks, in Allen's container of one event, or hits. With neither it has no hits. */
typedef struct {
    uint32_t size;
    uint32_t reserved;
    const void *velo_banks, *ut_banks;
    int64_t velo_bytes, ut_bytes;
    raddle_velo_hits velo_hits;
    raddle_ut_hits ut_hits;
} raddle_track_event;

/* These run in this order. One that a later release adds may run between them, or only if it is asked for. */
typedef enum {
    RADDLE_STAGE_WHOLE_CHAIN = 0,
    RADDLE_STAGE_VELO_HITS = 1,
    RADDLE_STAGE_VELO_TRACKS = 2, /* their hits alone */
    RADDLE_STAGE_VELO_FITS = 3,
    RADDLE_STAGE_VERTICES = 4,
    RADDLE_STAGE_UT_HITS = 5,
    RADDLE_STAGE_UT_TRACKS = 6,
    RADDLE_TRACK_STAGE_MAX_ENUM = 0x7fffffff
} raddle_track_stage;

typedef enum {
    RADDLE_LOOSE_CUTS = 0,
    RADDLE_TIGHT_CUTS = 1,
    RADDLE_TRACK_CUTS_MAX_ENUM = 0x7fffffff
} raddle_track_cuts;

typedef struct {
    uint32_t size;
    raddle_track_stage last_stage;
    uint32_t keeps_hits; /* non-zero adds the hits to the results, as stopping at a stage that makes them does */
    raddle_track_cuts cuts;
    /* Each of these replaces one of the named cuts, unless it is 0. A negative least_ value is no cut. */
    float most_scatter;                    /* of a VELO hit from its track's line */
    float least_search_p, least_search_pt; /* which set the widths of the UT's windows */
    float least_p, least_pt;               /* of a VELO-UT track */
    float most_ut_chi2;
    float least_vertex_tracks;
    uint32_t reserved;
} raddle_track_options;

/* The structs in a result's arrays never grow. */
typedef struct {
    uint32_t first_hit; /* in the result's track_hits, where they run from high z to low */
    uint16_t hit_count;
    uint16_t is_backward;
    float chi2;            /* of the line fit, with 2 * hit_count - 4 degrees of freedom */
    float x, y, z, tx, ty; /* the Kalman filter's state, at the closest approach to the beam */
    float covariance[3];   /* of position, position with slope, and slope; alike in x and y */
    int32_t vertex;        /* the one that it fits best, or -1 */
} raddle_velo_track;

typedef struct {
    uint32_t velo_track;
    uint32_t hit_count;
    uint32_t hits[4]; /* ids, by rising z */
    float qop;        /* charge over momentum */
    float chi2;
    float x, y, tx; /* from its UT hits, at z = 2484.6 */
} raddle_ut_track;

typedef struct {
    float x, y, z;
    float covariance[6]; /* xx, xy, yy, xz, yz, zz */
    float chi2;
    float tracks; /* the sum of their shares */
} raddle_primary_vertex;

/* Its arrays are the batch's, and last until that is cleared, started again or freed. */
typedef struct {
    uint32_t size;
    uint32_t reserved;
    int64_t velo_track_count, ut_track_count, vertex_count;
    const raddle_velo_track *velo_tracks;
    const uint32_t *track_hits; /* ids */
    const raddle_ut_track *ut_tracks;
    const raddle_primary_vertex *vertices; /* by rising z */
    raddle_velo_hits velo_hits;            /* only the counts, unless hits are kept */
    raddle_ut_hits ut_hits;
    int64_t narrowed_tracks; /* whose windows in the UT held too many hits, so that only higher momenta were sought */
} raddle_track_result;

/* Events that go through the chain together, on a queue of their own. Keep three or four batches going, so that one's
 * copies overlap with another's kernels. One thread at a time may use a batch. */
typedef struct raddle_track_batch raddle_track_batch;

RADDLE_API raddle_status raddle_track_batch_create(raddle_detector *detector, const raddle_track_options *options,
                                                   raddle_track_batch **out);
RADDLE_API void raddle_track_batch_free(raddle_track_batch *batch);

/* A number of events that keeps the batch's device busy. It may hold more or fewer. */
RADDLE_API int64_t raddle_track_batch_good_size(const raddle_track_batch *batch);

/* Copies the event in, and gives its `number`, from 0, unless that is NULL. One that is damaged (RADDLE_BAD_FILE) or
 * RADDLE_TOO_BUSY is left out, and the batch goes on. A batch that has been started must be cleared first. */
RADDLE_API raddle_status raddle_track_batch_add(raddle_track_batch *batch, const raddle_track_event *event,
                                                int64_t *number);

/* Queues the upload and the kernels. It may be called again, to run the same events again. */
RADDLE_API raddle_status raddle_track_batch_start(raddle_track_batch *batch);

/* Waits for the kernels, and leaves their results on the device. */
RADDLE_API raddle_status raddle_track_batch_wait(raddle_track_batch *batch);

/* Waits, and on first use copies all results back. An event that proves RADDLE_TOO_BUSY has none; the others have
 * theirs. */
RADDLE_API raddle_status raddle_track_batch_result(raddle_track_batch *batch, int64_t event,
                                                   raddle_track_result *result);

/* Waits, and forgets the events. The memory is kept for the next ones. */
RADDLE_API void raddle_track_batch_clear(raddle_track_batch *batch);

#endif
