/* The named sets of cuts, and the options that replace them. */
#include <math.h>

#include "base/error.h"
#include "base/sizes.h"
#include "track/batch.h"

/* Allen's tight cuts are 1500 and 400, on 1.3 times the momentum that it measures. */
static const rd_track_cuts named[] = {
    [RADDLE_LOOSE_CUTS] = {.most_scatter = 0.08F, .least_search_p = 3000, .most_ut_chi2 = 50, .least_vertex_tracks = 4},
    [RADDLE_TIGHT_CUTS] = {.most_scatter = 0.08F,
                           .least_search_p = 1250,
                           .least_search_pt = 275,
                           .least_p = 1150,
                           .least_pt = 310,
                           .most_ut_chi2 = 50,
                           .least_vertex_tracks = 4}};

static raddle_status replace(float *cut, float given, const char *name) {
    if (!isfinite(given) || (given < 0 && *name == 'm'))
        return rd_fail(RADDLE_INVALID, "the cut %s cannot be %g", name, (double)given);
    if (given != 0) *cut = fmaxf(given, 0);
    return RADDLE_OK;
}

raddle_status rd_read_track_options(const raddle_track_options *given, raddle_track_batch *batch) {
    raddle_track_options options;
    RD_TRY(rd_read_sized(&options, sizeof options, given, "raddle_track_options"));
    if (options.reserved) return rd_fail(RADDLE_INVALID, "raddle_track_options: reserved must be 0");
    if ((uint32_t)options.last_stage > RADDLE_STAGE_UT_TRACKS)
        return rd_fail(RADDLE_INVALID, "tracking has no stage %d", (int)options.last_stage);
    if ((uint32_t)options.cuts >= RD_COUNT(named))
        return rd_fail(RADDLE_INVALID, "tracking has no set of cuts %d", (int)options.cuts);
    batch->last_stage = options.last_stage ? options.last_stage : RADDLE_STAGE_UT_TRACKS;
    batch->keeps_hits = options.keeps_hits || options.last_stage == RADDLE_STAGE_VELO_HITS ||
                        options.last_stage == RADDLE_STAGE_UT_HITS;
    batch->cuts = named[options.cuts];
#define REPLACE(name) RD_TRY(replace(&batch->cuts.name, options.name, #name))
    REPLACE(most_scatter);
    REPLACE(least_search_p);
    REPLACE(least_search_pt);
    REPLACE(least_p);
    REPLACE(least_pt);
    REPLACE(most_ut_chi2);
    REPLACE(least_vertex_tracks);
    return RADDLE_OK;
}
