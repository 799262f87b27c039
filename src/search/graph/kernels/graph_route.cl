/* Finds where walks start, by descending a tree of sampled rows in which each row hangs below the nearest of the level
 * above (Brin, "Near neighbor search in large metric spaces", 1995). A probe goes the way that its neighbours went, so
 * it reaches clusters that no link leads to. A group takes each probe. */
#include "search/graph/kernels/graph_measure.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 64, 32, 128)
RD_REQUIRE(RD_STARTS == 2 * RD_TREE_LEVELS)

/* The children of node n are the nodes from n * RD_FANOUT + 1 on, and `tree` has the row of each node but the root.
 * A probe's starts are the two nearest rows of each level. Its node is the last one reached, or RD_NO_ROW. */
RD_KERNEL(GROUP)
void route(rd_graph_shape shape, rd_probes probes, RD_GLOBAL const u8 *probe_records, RD_GLOBAL const u32 *list,
           RD_GLOBAL const u8 *records, RD_GLOBAL const u32 *tree, RD_GLOBAL u32 *starts, RD_GLOBAL u32 *nodes) {
    RD_SHARED u32 rows[RD_FANOUT], keys[RD_FANOUT];
    RD_SHARED i32 products[RD_FANOUT * TEAM];
    const u32 number = (u32)rd_group_id();
    const probe from = probe_of(shape, probes, probe_records, list, number);
    RD_GLOBAL u32 *mine = starts + (i64)number * RD_STARTS;
    if (rd_local_id() == 0)
        for (int i = 0; i < RD_STARTS; i++) mine[i] = RD_NO_ROW;
    u32 node = 0;
    for (int level = 0; level < shape.levels; level++) {
        RD_GLOBAL const u32 *children = tree + node * RD_FANOUT;
        RD_FOR_GROUP (i, RD_FANOUT) {
            rows[i] = children[i] < shape.rows ? children[i] : 0;
            rd_prefetch(record_of(shape, records, rows[i]), shape.record_bytes);
        }
        rd_barrier();
        measure(shape, records, from, rows, RD_FANOUT, products);
        RD_FOR_GROUP (i, RD_FANOUT)
            keys[i] = rows[i] == children[i] ? key_measured(shape, records, from, rows, i, products) : RD_INFINITE_KEY;
        rd_barrier();
        const u64 none = (u64)RD_INFINITE_KEY << 32;
        u64 best = none, second = none;
        for (int i = 0; i < RD_FANOUT; i++) {
            const u64 entry = (u64)keys[i] << 32 | (u32)i, worse = entry < best ? best : entry;
            best = entry < best ? entry : best;
            second = worse < second ? worse : second;
        }
        if (best == none) break;
        if (rd_local_id() == 0) {
            mine[2 * level] = children[(u32)best];
            if (second != none) mine[2 * level + 1] = children[(u32)second];
        }
        node = node * RD_FANOUT + 1 + (u32)best;
    }
    if (rd_local_id() == 0) nodes[number] = is_finite(from) ? node : RD_NO_ROW;
}
