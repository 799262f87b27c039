/* A best-first walk for each probe, by one group, which keeps the nearest rows so far in a sorted beam and follows the
 * links of the first that it has not followed (Ootomo et al., "CAGRA: highly parallel graph construction and
 * approximate nearest neighbor search for GPUs", 2023). As there, the table of rows seen may forget: a row that is
 * measured again is either in the beam or still too far for it, so the table's size changes no result.
 *
 * The file that includes this one says where the beam lies, with BEAM_IS_SHARED. */
#include "search/graph/kernels/graph_measure.cl"

#if BEAM_IS_SHARED
#define BEAM_SPACE RD_LOCAL
#else
#define BEAM_SPACE RD_GLOBAL
#endif

typedef struct {
    u64 admitted[RD_PIECE];
    u32 places[RD_PIECE]; /* of those, in the beam as it was */
    u32 rows[RD_PIECE + 1];
    i32 products[PRODUCT_WORDS];
    rd_atomic seen[1 << SEEN_LOG2];
    rd_atomic row_count, admitted_count;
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
    if (row >= shape.rows || rd_atomic_exchange(slot, row, RD_RELAXED, RD_GROUP) == row) return;
    append_if(1, room->rows, &room->row_count, row);
}

/* What a group works with while it serves one probe. */
typedef struct {
    rd_graph_shape shape;
    rd_walk_plan plan;
    RD_GLOBAL const u8 *records;
    RD_GLOBAL const u32 *links, *allowed, *starts;
    probe from;
} walk_job;

/* Fills an empty beam by following links from the starts, or by a scan of the allowed rows. */
RD_FUNCTION beam explore(walk_job job, int scans, beam kept, RD_LOCAL walk_room *room) {
    RD_GLOBAL const u32 *offered = job.starts;
    u32 followed = RD_NO_ROW, first = 0, end = scans ? job.shape.rows : RD_STARTS;
    do {
        RD_FOR_GROUP (i, (int)(end - first < RD_PIECE ? end - first : RD_PIECE)) {
            const u32 at = first + (u32)i;
            if (!scans) offer_unless_seen(job.shape, offered[at], room);
            else append_if(!job.plan.has_filter || is_allowed(job.allowed, at), room->rows, &room->row_count, at);
        }
        rd_barrier();
        admit(job.shape, job.records, job.from, kept, scans ? RD_NO_ROW : job.plan.ties, room);
        kept = merge(kept, followed, room);
        first += RD_PIECE, followed = RD_NO_ROW;
        while (kept.next < kept.length && kept.entries[kept.next] & FOLLOWED) kept.next++;
        if (!scans && first >= end && kept.next < kept.length) {
            followed = kept.next, first = 0, end = (u32)job.shape.degree;
            offered = job.links + (i64)row_of(kept.entries[followed]) * job.shape.degree;
        }
        rd_barrier();
    } while (first < end);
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

/* `space` has room for two beams. */
RD_FUNCTION void walk_probe(walk_job job, RD_GLOBAL i64 *candidates, BEAM_SPACE u64 *space, RD_LOCAL walk_room *room) {
    RD_FOR_GROUP (i, 1 << SEEN_LOG2) rd_atomic_store(room->seen + i, RD_NO_ROW, RD_RELAXED, RD_GROUP);
    reset(&room->row_count);
    rd_barrier();
    if (!is_finite(job.from)) job.shape.rows = job.plan.least = 0;
    int scans = job.plan.only_scans, is_short;
    do {
        beam kept = {0, 0, scans ? job.plan.candidates : job.plan.width, 0, 0};
        kept.entries = space, kept.spare = space + job.plan.width;
        is_short = propose(job.plan, job.allowed, explore(job, scans, kept, room), candidates) < job.plan.least;
    } while (is_short && !scans++);
}

/* The groups take the probes in turn. NOLINTBEGIN(readability-non-const-parameter): a wide beam writes `scratch` */
RD_KERNEL(GROUP)
void walk(rd_graph_shape shape, rd_probes probes, rd_walk_plan plan, RD_GLOBAL const u8 *probe_records,
          RD_GLOBAL const u32 *list, RD_GLOBAL const u8 *records, RD_GLOBAL const u32 *links,
          RD_GLOBAL const u32 *starts, RD_GLOBAL const u32 *allowed, RD_GLOBAL u64 *scratch,
          RD_GLOBAL i64 *candidates) {
    RD_SHARED walk_room room;
#if BEAM_IS_SHARED
    RD_SHARED u64 space[2 * RD_NARROW_BEAM];
    (void)scratch;
#else
    RD_GLOBAL u64 *space = scratch + rd_group_id() * 2 * plan.width;
#endif
    RD_FOR_GROUPS (number, probes.count) {
        const walk_job job = {shape,
                              plan,
                              records,
                              links,
                              allowed,
                              starts + number * RD_STARTS,
                              probe_of(shape, probes, probe_records, list, (u32)number)};
        walk_probe(job, candidates + (plan.first_written + number) * plan.candidates, space, &room);
    }
}
/* NOLINTEND(readability-non-const-parameter) */
