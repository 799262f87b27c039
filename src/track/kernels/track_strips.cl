/* UT decoding. Only each word's bin is worked out at first; once that is sorted, the word is decoded straight into its
 * place (Fernandez Declara et al., "A parallel-computing algorithm for high-energy physics particle tracking and
 * decoding using GPU architectures", IEEE Access 7, 2019). */
RD_TUNE(GROUP, 256, 128, 512, 1024)
#include "track/kernels/ut_hits.cl"

RD_FUNCTION u32 sector_of(RD_GLOBAL const rd_track_constants *detector, u32 word) {
    return detector->sector_of_slot[(word >> 16) * RD_UT_SLOTS + (word >> 11 & 7)];
}

RD_FUNCTION float strips_along(u32 word) { return 0.25F * (float)(word & 0x7ff); }

RD_KERNEL(GROUP)
void track_strips(RD_GLOBAL const rd_track_constants *detector, RD_GLOBAL const rd_event_plan *plans,
                  RD_GLOBAL u32 *input, RD_GLOBAL u32 *work, RD_GLOBAL rd_event_tally *tallies) {
    RD_SHARED rd_atomic counts[RD_UT_BINS + 1];
    RD_SHARED u32 sums[GROUP];
    RD_GLOBAL const rd_event_plan *plan = plans + rd_group_id();
    RD_GLOBAL rd_event_tally *tally = tallies + rd_group_id();
    if (tally->fault) return;
    const sorter sort = sorter_of(plan, work, counts, sums);
    RD_GLOBAL const u32 *words = RD_AT(u32, input, plan->ut_words);
    const ut_hits given = ut_hits_at(input, plan->ut_given), sorted = ut_hits_at(work, plan->ut);
    const int word_count = (int)plan->ut_word_count, given_count = (int)plan->ut_given_count;
    clear_counters(counts, RD_UT_BINS + 1);
    rd_barrier();
    RD_FOR_GROUP (hit, given_count) sort.sources[hit] = (u32)hit;
    RD_FOR_GROUP (hit, given_count) enter_item(sort, hit, (u32)strip_bin(given.layer[hit], given.x[hit]));
    RD_FOR_GROUP (hit, word_count) {
        const u32 number = sector_of(detector, words[hit]);
        RD_GLOBAL const rd_ut_sector *sector = detector->sectors + number;
        sort.sources[hit] = (u32)hit << 16 | number;
        enter_item(sort, hit,
                   (u32)strip_bin((int)sector->layer, sector->x + strips_along(words[hit]) * sector->x_step));
    }
    rd_barrier();
    if (!sort_items(sort, word_count + given_count, RD_UT_BINS, RD_MOST_IN_BIN)) {
        if (rd_local_id() == 0) tally->fault = RD_CROWDED_UT;
        return;
    }
    RD_FOR_GROUP (hit, given_count) copy_ut_hit(sorted, place_of(sort, hit), given, hit);
    RD_FOR_GROUP (hit, word_count) {
        const u32 word = words[hit], place = place_of(sort, hit);
        RD_GLOBAL const rd_ut_sector *sector = detector->sectors + (u16)sort.sources[hit];
        const float along = strips_along(word), y = sector->y + along * sector->y_step;
        sorted.x[place] = sector->x + along * sector->x_step;
        sorted.z[place] = sector->z + along * sector->z_step;
        sorted.y_begin[place] = y;
        sorted.y_end[place] = y + sector->length;
        sorted.weight[place] = sector->weight;
        sorted.id[place] = sector->first_id + (word >> 2 & (RD_UT_STRIPS - 1));
        sorted.layer[place] = (u8)sector->layer;
    }
    keep_starts(sort, RD_UT_BINS, RD_AT(u16, work, plan->ut_bins));
    if (rd_local_id() == 0) tally->ut_hits = (u32)(word_count + given_count);
}
