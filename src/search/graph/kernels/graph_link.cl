/* Turns lists of near neighbours into links, as CAGRA does (Ootomo et al., 2023): each row picks some of its
 * neighbours by pruning, and every pick is then offered back to the row that was picked. No result depends on the order
 * in which threads arrive. */
#include "device/dialect/intricate.h"
#include "search/graph/kernels/graph_prune.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 64, 32, 128)

RD_FUNCTION void clear_counts(RD_LOCAL prune_room *room) {
    reset(room->counts);
    reset(room->counts + 1);
    rd_barrier();
}

/* A group for each listed row, which picks rule.most at most from its candidates and its present links. */
RD_KERNEL(GROUP)
void pick(rd_graph_shape shape, rd_probes probes, rd_walk_plan plan, rd_pruning rule, RD_GLOBAL const u32 *list,
          RD_GLOBAL const u8 *records, RD_GLOBAL const u32 *links, RD_GLOBAL const u32 *allowed,
          RD_GLOBAL const i64 *candidates, RD_GLOBAL u32 *picks) {
    RD_SHARED prune_room room;
    const i64 number = probes.first + rd_group_id();
    pruner it = pruner_for(shape, records, list[number]);
    RD_GLOBAL const u32 *present = links + (i64)it.owner * shape.degree;
    RD_GLOBAL const i64 *found = candidates + rd_group_id() * plan.candidates;
    const int offers = is_finite(it.from) ? (int)plan.candidates + shape.degree : 0;
    clear_counts(&room);
    for (int first = 0; first < offers; first += RD_PIECE) {
        RD_FOR_GROUP (i, rd_least(offers - first, RD_PIECE)) {
            const int link = first + i - (int)plan.candidates;
            const u32 row = link < 0 ? (u32)found[first + i] : present[link];
            if (row < shape.rows)
                offer(it, link < 0 ? !holds(present, shape.degree, row) : !plan.has_filter || is_allowed(allowed, row),
                      row, &room);
        }
        it = pool_offered(it, &room);
    }
    prune(it, rule, picks + number * rule.most, rule.most, &room);
}

/* Adds distinct rows to the owner's links, which are pruned if they have no room. */
RD_FUNCTION void accept(rd_graph_shape shape, rd_pruning rule, RD_GLOBAL const u8 *records, RD_GLOBAL u32 *links,
                        u32 owner, RD_GLOBAL const u32 *offers, int count, RD_LOCAL prune_room *room) {
    RD_GLOBAL u32 *present = links + (i64)owner * shape.degree;
    int held = 0;
    for (int i = 0; i < shape.degree; i++) held += present[i] != RD_NO_ROW;
    RD_FOR_GROUP (i, count)
        if (offers[i] != RD_NO_ROW && !holds(present, shape.degree, offers[i])) {
            const u32 at = rd_atomic_add(room->counts, 1, RD_RELAXED, RD_GROUP);
            if (at < RD_MOST_KEPT) room->rows[at] = offers[i];
        }
    rd_barrier();
    const int fresh = count_in(room->counts), fits = fresh <= rd_least(shape.degree - held, RD_MOST_KEPT);
    RD_FOR_GROUP (own, fits ? fresh : 0) {
        int rank = 0;
        for (int i = 0; i < fresh; i++) rank += room->rows[i] < room->rows[own];
        present[held + rank] = room->rows[own];
    }
    rd_barrier();
    clear_counts(room);
    if (fits) return;
    pruner it = pruner_for(shape, records, owner);
    for (int first = -held; first < count; first += RD_PIECE) {
        RD_FOR_GROUP (i, rd_least(count - first, RD_PIECE)) {
            const int at = first + i;
            offer(it, at < 0 || !holds(present, shape.degree, offers[at]), at < 0 ? present[held + at] : offers[at],
                  room);
        }
        it = pool_offered(it, room);
    }
    prune(it, rule, present, shape.degree, room);
}

/* A group for each listed row, which takes its own picks: beside its links, or in their place. */
RD_KERNEL(GROUP)
void accept_picks(rd_graph_shape shape, rd_probes probes, rd_pruning rule, i32 width, i32 replaces,
                  RD_GLOBAL const u32 *list, RD_GLOBAL const u8 *records, RD_GLOBAL const u32 *picks,
                  RD_GLOBAL u32 *links) {
    RD_SHARED prune_room room;
    const i64 number = probes.first + rd_group_id();
    RD_FOR_GROUP (i, replaces ? shape.degree : 0)
        links[(i64)list[number] * shape.degree + i] = i < width ? picks[number * width + i] : RD_NO_ROW;
    clear_counts(&room);
    if (!replaces) accept(shape, rule, records, links, list[number], picks + number * width, width, &room);
}

/* The next three kernels group a batch's picks by the row that was picked. `tallies` has a 0 for each row. */
RD_KERNEL(GROUP)
void count_offers(i64 first_pick, i64 count, RD_GLOBAL const u32 *picks, RD_GLOBAL rd_atomic *tallies,
                  RD_GLOBAL u32 *turns) {
    RD_FOR_GRID (i, count) {
        const u32 target = picks[first_pick + i];
        turns[i] = target == RD_NO_ROW ? RD_NO_ROW : rd_atomic_add(tallies + target, 1, RD_RELAXED, RD_DEVICE);
    }
}

/* The first pick of each row speaks for all, and turns its tally into the place of its offers. */
RD_KERNEL(GROUP)
void place_offers(i64 first_pick, i64 count, RD_GLOBAL const u32 *picks, RD_GLOBAL const u32 *turns,
                  RD_GLOBAL rd_atomic *placed, RD_GLOBAL u32 *tallies, RD_GLOBAL u32 *lengths) {
    RD_SHARED rd_atomic wanted;
    RD_SHARED u32 start;
    reset(&wanted);
    rd_barrier();
    RD_FOR_GRID (i, count) {
        lengths[i] = turns[i] == 0 ? tallies[picks[first_pick + i]] : 0;
        if (lengths[i]) tallies[picks[first_pick + i]] = rd_atomic_add(&wanted, lengths[i], RD_RELAXED, RD_GROUP);
    }
    rd_barrier();
    if (rd_local_id() == 0) start = rd_atomic_add(placed, count_in(&wanted), RD_RELAXED, RD_DEVICE);
    rd_barrier();
    RD_FOR_GRID (i, count)
        if (lengths[i]) tallies[picks[first_pick + i]] += start;
}

RD_KERNEL(GROUP)
void write_offers(i64 first_pick, i64 count, i32 width, RD_GLOBAL const u32 *list, RD_GLOBAL const u32 *picks,
                  RD_GLOBAL const u32 *turns, RD_GLOBAL const u32 *tallies, RD_GLOBAL u32 *offers) {
    RD_FOR_GRID (i, count)
        if (turns[i] != RD_NO_ROW)
            offers[tallies[picks[first_pick + i]] + turns[i]] = list[first_pick / width + (u32)i / (u32)width];
}

/* A group for each row of the batch, which serves the rows that its picks speak for and leaves their tallies at 0. */
RD_KERNEL(GROUP)
void accept_offers(rd_graph_shape shape, rd_pruning rule, i64 first_pick, i32 width, RD_GLOBAL const u8 *records,
                   RD_GLOBAL const u32 *picks, RD_GLOBAL const u32 *lengths, RD_GLOBAL const u32 *offers,
                   RD_GLOBAL u32 *tallies, RD_GLOBAL u32 *links) {
    RD_SHARED prune_room room;
    const i64 first = rd_group_id() * width;
    for (i64 i = first; i < first + width; i++)
        if (lengths[i]) rd_prefetch(links + (i64)picks[first_pick + i] * shape.degree, shape.degree * 4);
    clear_counts(&room);
    for (i64 i = first; i < first + width; i++) {
        if (!lengths[i]) continue;
        const u32 target = picks[first_pick + i];
        accept(shape, rule, records, links, target, offers + tallies[target], (int)lengths[i], &room);
        if (rd_local_id() == 0) tallies[target] = 0;
    }
}
