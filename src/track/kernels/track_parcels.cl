/* Gathers each event's results, which lie far apart, so that one copy brings a batch's to the host. */
#define GROUP 128
#include "track/kernels/ut_hits.cl"
#include "track/kernels/velo_hits.cl"

RD_FUNCTION void copy_words(RD_GLOBAL u32 *to, RD_GLOBAL const u32 *from, u32 bytes) {
    RD_FOR_GROUP (word, (int)(bytes / 4)) to[word] = from[word];
}

RD_KERNEL(GROUP)
void track_parcels(u32 has_fits, u32 has_hits, RD_GLOBAL const rd_event_plan *plans, RD_GLOBAL u32 *work,
                   RD_GLOBAL const rd_event_tally *tallies, RD_GLOBAL const rd_event_parcel *parcels,
                   RD_GLOBAL u32 *results) {
    RD_GLOBAL const rd_event_plan *plan = plans + rd_group_id();
    RD_GLOBAL const rd_event_parcel *parcel = parcels + rd_group_id();
    const rd_event_tally tally = tallies[rd_group_id()];
    if (tally.fault) return;
    const velo_hits velo = velo_hits_at(work, plan->velo);
    RD_FOR_GROUP (track, (int)tally.velo_tracks) {
        RD_GLOBAL const rd_chain *chain =
            RD_AT(rd_chain, work, plan->chains) + RD_AT(u16, work, plan->chain_of_track)[track];
        RD_GLOBAL u32 *ids = RD_AT(u32, results, parcel->track_hits) + chain->first_hit;
        for (int at = 0; at < chain->count; at++) ids[at] = velo.id[chain->hits[at]];
        const rd_velo_track bare = {chain->first_hit, chain->count, 0, 0, 0, 0, 0, 0, 0, {0, 0, 0}, -1};
        if (!has_fits) RD_AT(rd_velo_track, results, parcel->velo_tracks)[track] = bare;
    }
    copy_words(RD_AT(u32, results, parcel->velo_tracks), RD_AT(u32, work, plan->fits),
               has_fits ? tally.velo_tracks * (u32)sizeof(rd_velo_track) : 0);
    copy_words(RD_AT(u32, results, parcel->vertices), RD_AT(u32, work, plan->vertices),
               tally.vertices * (u32)sizeof(rd_primary_vertex));
    copy_words(RD_AT(u32, results, parcel->ut_tracks), RD_AT(u32, work, plan->ut_tracks),
               tally.ut_tracks * (u32)sizeof(rd_ut_track));
    if (!has_hits) return;
    RD_FOR_GROUP (hit, (int)tally.velo_hits) copy_velo_hit(velo_hits_at(results, parcel->velo), (u32)hit, velo, hit);
    RD_FOR_GROUP (hit, (int)tally.ut_hits)
        copy_ut_hit(ut_hits_at(results, parcel->ut), (u32)hit, ut_hits_at(work, plan->ut), hit);
}
