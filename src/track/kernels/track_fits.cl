/* Each VELO track's chi2, and its state at its closest approach to the beam. The chord between its ends tells which way
 * the particle flew, and the Kalman filter runs against that, so that it ends nearest the collision (Aaij et al.,
 * "Allen: a high-level trigger on GPUs for LHCb", Comput. Softw. Big Sci. 4, 2020). */
RD_TUNE(GROUP, 256, 64, 128, 512)
#include "track/kernels/line_fits.cl"

#define FOIL 2.0F /* modules' worth of material between the beam and a track's first hit */

/* From a point of a line. One that is parallel to the beam stays where it is. */
RD_FUNCTION float way_to_beam(float x, float y, float tx, float ty) {
    return -(x * tx + y * ty) * inverse_of(length_squared(tx, ty) + 1e-12F);
}

RD_KERNEL(GROUP)
void track_fits(RD_GLOBAL const rd_track_constants *detector, RD_GLOBAL const rd_event_plan *plans, RD_GLOBAL u32 *work,
                RD_GLOBAL const rd_event_tally *tallies) {
    RD_GLOBAL const rd_event_plan *plan = plans + rd_group_id();
    RD_GLOBAL const rd_chain *chains = RD_AT(rd_chain, work, plan->chains);
    RD_GLOBAL const u16 *chain_of_track = RD_AT(u16, work, plan->chain_of_track);
    RD_GLOBAL rd_velo_track *fits = RD_AT(rd_velo_track, work, plan->fits);
    const velo_hits hits = velo_hits_at(work, plan->velo);
    const float beam_x = detector->beam_x, beam_y = detector->beam_y;
    const int count = (int)tallies[rd_group_id()].velo_tracks;
    bundle tracks = {0};
    for (int first = LANES * rd_local_id(); first < count; first += LANES * rd_local_size()) {
        const int size = rd_least(LANES, count - first);
        int is_backward[LANES];
        float chi2[LANES];
        states last;
        for (int lane = 0; lane < size; lane++) {
            RD_GLOBAL const rd_chain *chain = chains + chain_of_track[first + lane];
            const point highest = point_of(hits, chain->hits[0]);
            const bearing across = bearing_of(point_of(hits, chain->hits[chain->count - 1]), highest);
            is_backward[lane] = (highest.x - beam_x) * across.tx + (highest.y - beam_y) * across.ty < 0;
            fill_lane(&tracks, lane, hits, chain, is_backward[lane], across);
        }
        fit_lines(&tracks, chi2);
        filter(&tracks, &last);
        FOR_LANES (lane) {
            last.of_slope[lane] += FOIL * scattering_of(&tracks, lane);
            move_by(&last, lane,
                    way_to_beam(last.x[lane] - beam_x, last.y[lane] - beam_y, last.tx[lane], last.ty[lane]));
        }
        for (int lane = 0; lane < size; lane++) {
            const rd_velo_track made = {chains[chain_of_track[first + lane]].first_hit,
                                        (u16)tracks.counts[lane],
                                        (u16)is_backward[lane],
                                        chi2[lane],
                                        last.x[lane],
                                        last.y[lane],
                                        last.z[lane],
                                        last.tx[lane],
                                        last.ty[lane],
                                        {last.of_position[lane], last.of_both[lane], last.of_slope[lane]},
                                        -1};
            fits[first + lane] = made;
        }
    }
}
