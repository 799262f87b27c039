/* Where an event's arrays lie. Their sizes follow from its input, so no kernel waits for the host. */
#include "base/sizes.h"
#include "track/batch.h"

rd_velo_spots rd_take_velo_spots(int64_t *used, int64_t hits) {
    rd_velo_spots spots;
    spots.x = rd_take_spot(used, hits, sizeof(float));
    spots.y = rd_take_spot(used, hits, sizeof(float));
    spots.z = rd_take_spot(used, hits, sizeof(float));
    spots.id = rd_take_spot(used, hits, sizeof(u32));
    spots.module = rd_take_spot(used, hits, sizeof(u8));
    return spots;
}

rd_ut_spots rd_take_ut_spots(int64_t *used, int64_t hits) {
    rd_ut_spots spots;
    spots.x = rd_take_spot(used, hits, sizeof(float));
    spots.z = rd_take_spot(used, hits, sizeof(float));
    spots.y_begin = rd_take_spot(used, hits, sizeof(float));
    spots.y_end = rd_take_spot(used, hits, sizeof(float));
    spots.weight = rd_take_spot(used, hits, sizeof(float));
    spots.id = rd_take_spot(used, hits, sizeof(u32));
    spots.layer = rd_take_spot(used, hits, sizeof(u8));
    return spots;
}

/* Gives the end of the largest stage's scratch. */
static int64_t plan_scratch(rd_event_plan *plan, int64_t start, int64_t ut_hits) {
    const int64_t hits = plan->hit_room, tracks = plan->track_room, parts = 2 * (int64_t)plan->velo_word_count;
    const int64_t sorted = rd_max(rd_max(hits, tracks), ut_hits) + 1;
    int64_t sorting = start, searching = start, matching = start;
    plan->tickets = rd_take_spot(&sorting, sorted, sizeof(u32));
    plan->sources = rd_take_spot(&sorting, sorted, sizeof(u32));
    plan->rivals = rd_take_spot(&sorting, sorted, sizeof(u32));

    int64_t clustering = sorting, vertexing = sorting;
    plan->parents = rd_take_spot(&clustering, parts, sizeof(u32));
    for (int sum = 0; sum < 3; sum++) plan->pixel_sums[sum] = rd_take_spot(&clustering, parts, sizeof(u32));
    plan->clusters = rd_take_velo_spots(&clustering, parts ? hits : 0);
    plan->beam_tracks = rd_take_spot(&vertexing, tracks + RD_MOST_LANES, 7 * sizeof(float));

    plan->seeds = rd_take_spot(&searching, hits, sizeof(rd_seed));
    plan->seeded = rd_take_spot(&searching, hits, sizeof(u16));
    const int64_t listed = hits + (int64_t)RD_MOST_LANES * (RD_VELO_LAYERS + 1);
    plan->free_x = rd_take_spot(&searching, listed, sizeof(float));
    plan->free_y = rd_take_spot(&searching, listed, sizeof(float));
    plan->free_z = rd_take_spot(&searching, listed, sizeof(float));
    plan->free_hits = rd_take_spot(&searching, listed, sizeof(u16));
    plan->free_before = rd_take_spot(&searching, listed, sizeof(u16));
    for (int list = 0; list < 2; list++) plan->live[list] = rd_take_spot(&searching, hits + 1, sizeof(rd_live_track));

    plan->matches = rd_take_spot(&matching, tracks, sizeof(rd_ut_match));
    plan->claims = rd_take_spot(&matching, ut_hits, sizeof(u32));
    for (int list = 0; list < 2; list++) plan->open[list] = rd_take_spot(&matching, tracks + 1, sizeof(u32));
    plan->pairs = rd_take_spot(&matching, ut_hits ? RD_MOST_PAIRS + 1 : 0, sizeof(u32));
    return rd_max(rd_max(clustering, vertexing), rd_max(searching, matching));
}

void rd_plan_work(rd_event_plan *plan, int64_t *used) {
    const int64_t ut_hits = (int64_t)plan->ut_word_count + plan->ut_given_count;
    const int64_t tracks = plan->track_room =
        (u32)rd_min(plan->hit_room, RD_NO_HIT) / 2 + 64; /* real events need a fifth of it */
    plan->velo = rd_take_velo_spots(used, plan->hit_room);
    plan->velo_bins = rd_take_spot(used, RD_VELO_BINS + 1, sizeof(u16));
    plan->chains = rd_take_spot(used, tracks, sizeof(rd_chain));
    plan->chain_of_track = rd_take_spot(used, tracks, sizeof(u16));
    plan->fits = rd_take_spot(used, tracks, sizeof(rd_velo_track));
    plan->vertices = rd_take_spot(used, RD_MOST_VERTICES, sizeof(rd_primary_vertex));
    plan->ut = rd_take_ut_spots(used, ut_hits);
    plan->ut_bins = rd_take_spot(used, RD_UT_BINS + 1, sizeof(u16));
    plan->ut_tracks = rd_take_spot(used, ut_hits ? tracks : 0, sizeof(rd_ut_track));
    *used = plan_scratch(plan, *used, ut_hits);
}
