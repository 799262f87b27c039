/* Pruning, by one group: of a row's candidates, nearest first, each one that is kept rules out those that are clearly
 * nearer to it than to the row, since a walk can reach them by a detour (Subramanya et al., "DiskANN", 2019). */
#ifndef RD_GRAPH_PRUNE_CL
#define RD_GRAPH_PRUNE_CL

#include "search/graph/kernels/graph_measure.cl"

enum { POOL = RD_MOST_KEPT + 2 * RD_PIECE };
enum { UNDECIDED, KEPT, RULED_OUT };

/* A candidate is its key, then its row under a mask of the owner's, so that rows prefer different ones of many copies.
 */
typedef struct {
    u64 pool[POOL], sorted[POOL];
    u32 undecided[2][RD_MOST_KEPT + 1]; /* places in `sorted` */
    u32 rows[RD_MOST_KEPT + 1];
    i32 products[PRODUCT_WORDS];
    u8 fates[RD_MOST_KEPT];
    rd_atomic counts[2];
} prune_room;

typedef struct {
    rd_graph_shape shape;
    RD_GLOBAL const u8 *records;
    u32 owner, mask;
    probe from;
    int pooled;
} pruner;

/* These functions start and end at a barrier, with both of the room's counts at 0. */
RD_FUNCTION pruner pruner_for(rd_graph_shape shape, RD_GLOBAL const u8 *records, u32 owner) {
    pruner it;
    it.shape = shape, it.records = records, it.owner = owner, it.mask = owner * 0x9e3779b1U;
    it.from = probe_at(shape, records, owner, 1);
    it.pooled = 0;
    return it;
}

/* Leaves the nearest RD_MOST_KEPT, in order, in both arrays. */
RD_FUNCTION pruner sort_pool(pruner it, RD_LOCAL prune_room *room) {
    RD_FOR_GROUP (own, it.pooled) {
        const i64 candidate = (i64)room->pool[own];
        int rank = 0;
        for (int i = 0; i < own; i++) rank += (i64)room->pool[i] <= candidate;
        for (int i = own + 1; i < it.pooled; i++) rank += (i64)room->pool[i] < candidate;
        room->sorted[rank] = (u64)candidate;
    }
    rd_barrier();
    it.pooled = rd_least(it.pooled, RD_MOST_KEPT);
    RD_FOR_GROUP (i, it.pooled) room->pool[i] = room->sorted[i];
    rd_barrier();
    return it;
}

RD_FUNCTION int holds(RD_GLOBAL const u32 *list, int length, u32 row) {
    int found = 0;
    for (int i = 0; i < length; i++) found |= list[i] == row;
    return found;
}

/* For at most RD_PIECE rows, and then pool_offered. */
RD_FUNCTION void offer(pruner it, int is_wanted, u32 row, RD_LOCAL prune_room *room) {
    is_wanted &= (row < it.shape.rows) & (row != it.owner);
    if (is_wanted) rd_prefetch(record_of(it.shape, it.records, row), it.shape.record_bytes + 48);
    append_if(is_wanted, room->rows, room->counts, row);
}

RD_FUNCTION pruner pool_offered(pruner it, RD_LOCAL prune_room *room) {
    rd_barrier();
    const int count = count_in(room->counts);
    measure(it.shape, it.records, it.from, room->rows, count, room->products);
    reset(room->counts);
    RD_FOR_GROUP (i, count) {
        const u32 key = key_measured(it.shape, it.records, it.from, room->rows, i, room->products);
        room->pool[it.pooled + i] = (u64)key << 32 | (room->rows[i] ^ it.mask);
    }
    it.pooled += count;
    rd_barrier();
    return it.pooled > POOL - RD_PIECE ? sort_pool(it, room) : it;
}

RD_FUNCTION float distance_at(int place, RD_LOCAL const prune_room *room) {
    return distance_of((u32)(room->sorted[place] >> 32));
}

RD_FUNCTION u32 row_at(pruner it, int place, RD_LOCAL const prune_room *room) {
    return (u32)room->sorted[place] ^ it.mask;
}

/* Moves the candidates that `keeper` leaves undecided from one side's list to the other's. */
RD_FUNCTION void rule_out(pruner it, int keeper, int side, float margin, RD_LOCAL prune_room *room) {
    const probe from = probe_at(it.shape, it.records, row_at(it, keeper, room), 1);
    const int count = count_in(room->counts + side);
    RD_FOR_GROUP (i, count) room->rows[i] = row_at(it, (int)room->undecided[side][i], room);
    for (int first = 0; first < count; first += RD_PIECE) {
        const int piece = rd_least(count - first, RD_PIECE);
        rd_barrier();
        measure(it.shape, it.records, from, room->rows + first, piece, room->products);
        RD_FOR_GROUP (i, piece) {
            const int place = (int)room->undecided[side][first + i];
            const u32 key = key_measured(it.shape, it.records, from, room->rows + first, i, room->products);
            const int stays = (place != keeper) & (margin * distance_of(key) > distance_at(place, room));
            room->fates[place] = place == keeper ? KEPT : stays ? UNDECIDED : RULED_OUT;
            append_if(stays, room->undecided[!side], room->counts + !side, (u32)place);
        }
    }
    reset(room->counts + side);
    rd_barrier();
}

/* Writes `length` links: those kept, and padding. Copies of the owner
 * rule nothing out and get a quarter of the links at most, so that the rest lead away from them. */
RD_FUNCTION void prune(pruner it, rd_pruning rule, RD_GLOBAL u32 *links, int length, RD_LOCAL prune_room *room) {
    it = sort_pool(it, room);
    while (it.pooled > 0 && !(distance_at(it.pooled - 1, room) < RD_INFINITY)) it.pooled--;
    int copies = 0;
    while (copies < it.pooled && distance_at(copies, room) == 0) copies++;
    int kept = rd_least(copies, (rule.most + 3) / 4), side = 0;
    RD_FOR_GROUP (place, it.pooled) {
        room->fates[place] = place < kept ? KEPT : place < copies ? RULED_OUT : UNDECIDED;
        append_if(place >= copies, room->undecided[0], room->counts, (u32)place);
    }
    rd_barrier();
    for (int keeper = copies; kept < rule.most; kept++, side = !side) {
        while (keeper < it.pooled && room->fates[keeper] != UNDECIDED) keeper++;
        if (keeper == it.pooled) break;
        rule_out(it, keeper, side, rule.margin, room);
    }
    reset(room->counts + side);
    if (rd_local_id() == 0) {
        int written = 0;
        for (int place = 0; place < it.pooled; place++)
            if (room->fates[place] == KEPT) links[written++] = row_at(it, place, room);
        while (written < length) links[written++] = RD_NO_ROW;
    }
    rd_barrier();
}

#endif
