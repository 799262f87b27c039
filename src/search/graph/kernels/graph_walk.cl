/* A best-first walk for each probe, by one group, which keeps the nearest rows so far in a sorted beam and follows the
 * links of the first that it has not followed (Ootomo et al., "CAGRA: highly parallel graph construction and
 * approximate nearest neighbor search for GPUs", 2023). As there, the table of rows seen may forget: a row that is
 * measured again is either in the beam or still too far for it, so the table's size changes no result.
 *
 * The file that includes this one says where the beam lies, with BEAM_SPACE. */
#include "search/graph/kernels/graph_measure.cl"

typedef struct {
    u64 admitted[RD_PIECE];
    u32 places[RD_PIECE]; /* of those, in the beam as it was */
    u32 rows[RD_PIECE + 1];
    i32 products[PRODUCT_WORDS];
    rd_atomic seen[1 << SEEN_LOG2];
    rd_atomic row_count, admitted_count;
    u32 number;
} walk_room;

typedef struct {
    BEAM_SPACE u64 *entries, *spare;
    u32 width, length;
    u32 next; /* the entries before this one have been followed */
} beam;

RD_FUNCTION u32 place_of(beam kept, u64 entry) {
    u32 low = 0;
    for (u32 high = kept.length; low < high;) {
        const u32 middle = low + (high - low) / 2;
        if (kept.entries[middle] < entry) low = middle + 1;
        else high = middle;
    }
    return low;
}

RD_FUNCTION int has_ties(beam kept, u64 entry, u32 place, u32 ties) {
    if (!(place > 0 && keys_tie(kept.entries[place - 1], entry)) &&
        !(place < kept.length && keys_tie(kept.entries[place], entry)))
        return 0;
    const u64 last = (u64)place_of(kept, entry >> KEY_SHIFT << KEY_SHIFT) + ties - 1;
    return last < kept.length && keys_tie(kept.entries[last], entry);
}

/* Measures the room's rows and admits those that belong in the beam. */
RD_FUNCTION void admit(rd_graph_shape shape, RD_GLOBAL const u8 *records, probe from, beam kept, u32 ties,
                       RD_LOCAL walk_room *room) {
    const int count = count_in(&room->row_count);
    const u64 limit = kept.length == kept.width ? kept.entries[kept.width - 1] : NO_ENTRY;
    reset(&room->admitted_count);
    measure(shape, records, from, room->rows, count, room->products);
    reset(&room->row_count);
    RD_FOR_GROUP (i, count) {
        const u32 row = room->rows[i];
        const u64 entry = entry_of(key_measured(shape, records, from, room->rows, i, room->products), row);
        if (entry >= limit) continue;
        const u32 place = place_of(kept, entry);
        int is_refused = place < kept.length && kept.entries[place] >> 1 == entry >> 1;
        for (int earlier = 0; earlier < i; earlier++) is_refused |= room->rows[earlier] == row;
        if (is_refused || has_ties(kept, entry, place, ties)) continue;
        const u32 at = rd_atomic_add(&room->admitted_count, 1, RD_RELAXED, RD_GROUP);
        room->admitted[at] = entry, room->places[at] = place;
    }
    rd_barrier();
}

/* Every entry counts those that now precede it. `followed` is the place of an entry to mark, or none. */
RD_FUNCTION beam merge(beam kept, u32 followed, RD_LOCAL walk_room *room) {
    const int count = count_in(&room->admitted_count);
    for (u32 old = (u32)rd_local_id(); old < kept.length; old += (u32)rd_local_size()) {
        u32 place = old;
        for (int i = 0; i < count; i++) place += room->places[i] <= old;
        if (place < kept.width) kept.spare[place] = kept.entries[old] | (old == followed ? FOLLOWED : 0);
    }
    RD_FOR_GROUP (own, count) {
        u32 place = room->places[own];
        for (int i = 0; i < count; i++) place += room->admitted[i] < room->admitted[own];
        if (place < kept.width) kept.spare[place] = room->admitted[own];
    }
    for (int i = 0; i < count; i++) kept.next = room->places[i] < kept.next ? room->places[i] : kept.next;
    kept.length = kept.width - kept.length < (u32)count ? kept.width : kept.length + (u32)count;
    BEAM_SPACE u64 *merged = kept.spare;
    kept.spare = kept.entries, kept.entries = merged;
    rd_barrier();
    return kept;
}

RD_FUNCTION void offer_unless_seen(rd_graph_shape shape, u32 row, RD_LOCAL walk_room *room) {
    RD_LOCAL rd_atomic *slot = room->seen + slot_of(row, SEEN_LOG2);
    if (row >= shape.rows || rd_atomic_load(slot, RD_RELAXED, RD_GROUP) == row) return;
    rd_atomic_store(slot, row, RD_RELAXED, RD_GROUP);
    append_if(1, room->rows, &room->row_count, row);
}

RD_FUNCTION beam follow_links(rd_graph_shape shape, rd_walk_plan plan, RD_GLOBAL const u8 *records,
                              RD_GLOBAL const u32 *links, RD_GLOBAL const u32 *starts, probe from, beam kept,
                              RD_LOCAL walk_room *room) {
    RD_GLOBAL const u32 *offered = starts;
    u32 followed = RD_NO_ROW;
    for (int left = RD_STARTS; left > 0;) {
        RD_FOR_GROUP (i, rd_least(left, RD_PIECE)) offer_unless_seen(shape, offered[i], room);
        rd_barrier();
        admit(shape, records, from, kept, plan.ties, room);
        kept = merge(kept, followed, room);
        offered += RD_PIECE, left -= RD_PIECE, followed = RD_NO_ROW;
        while (left <= 0 && kept.next < kept.length) {
            const u64 entry = kept.entries[kept.next++];
            if (entry & FOLLOWED) continue;
            offered = links + (i64)row_of(entry) * shape.degree, left = shape.degree, followed = kept.next - 1;
        }
    }
    return kept;
}

RD_FUNCTION beam scan_rows(rd_graph_shape shape, rd_walk_plan plan, RD_GLOBAL const u8 *records,
                           RD_GLOBAL const u32 *allowed, probe from, beam kept, RD_LOCAL walk_room *room) {
    kept.length = 0, kept.width = plan.candidates;
    for (u32 first = 0; first < shape.rows; first += RD_PIECE) {
        RD_FOR_GROUP (i, RD_PIECE) {
            const u32 row = first + (u32)i;
            append_if(row < shape.rows && (!plan.has_filter || is_allowed(allowed, row)), room->rows, &room->row_count,
                      row);
        }
        rd_barrier();
        admit(shape, records, from, kept, RD_NO_ROW, room);
        kept = merge(kept, RD_NO_ROW, room);
    }
    return kept;
}

/* Writes the beam's first allowed rows, then padding, and gives the number of rows. */
RD_FUNCTION u32 propose(rd_walk_plan plan, RD_GLOBAL const u32 *allowed, beam kept, RD_GLOBAL i64 *candidates) {
    const u32 me = (u32)rd_local_id(), threads = (u32)rd_local_size();
    u32 found = 0;
    for (u32 i = me; i < kept.length; i += threads)
        kept.spare[i] = !plan.has_filter || is_allowed(allowed, row_of(kept.entries[i]));
    rd_barrier();
    for (u32 i = 0; i < kept.length && found < plan.candidates; i++) {
        if (kept.spare[i] && me == 0) candidates[found] = row_of(kept.entries[i]);
        found += (u32)kept.spare[i];
    }
    for (u32 i = found + me; i < plan.candidates; i += threads) candidates[i] = -1;
    rd_barrier();
    return found;
}

/* Groups take probes by drawing tickets. `space` has room for two beams. */
RD_FUNCTION void walk_probes(rd_graph_shape shape, rd_probes probes, rd_walk_plan plan,
                             RD_GLOBAL const u8 *probe_records, RD_GLOBAL const u32 *list, RD_GLOBAL const u8 *records,
                             RD_GLOBAL const u32 *links, RD_GLOBAL const u32 *starts, RD_GLOBAL const u32 *allowed,
                             RD_GLOBAL rd_atomic *tickets, RD_GLOBAL i64 *candidates, BEAM_SPACE u64 *space,
                             RD_LOCAL walk_room *room) {
    reset(&room->row_count);
    for (;;) {
        if (rd_local_id() == 0) room->number = rd_atomic_add(tickets, 1, RD_RELAXED, RD_DEVICE);
        RD_FOR_GROUP (i, 1 << SEEN_LOG2) rd_atomic_store(room->seen + i, RD_NO_ROW, RD_RELAXED, RD_GROUP);
        rd_barrier();
        const u32 number = room->number;
        if (number >= probes.count) break;
        const probe from = probe_of(shape, probes, probe_records, list, number);
        RD_GLOBAL i64 *mine = candidates + ((i64)plan.first_written + number) * plan.candidates;
        beam kept = {0, 0, plan.width, 0, 0};
        kept.entries = space, kept.spare = space + plan.width;
        if (is_finite(from) && !plan.only_scans)
            kept = follow_links(shape, plan, records, links, starts + (i64)number * RD_STARTS, from, kept, room);
        if (propose(plan, allowed, kept, mine) < plan.least && is_finite(from))
            propose(plan, allowed, scan_rows(shape, plan, records, allowed, from, kept, room), mine);
    }
}
