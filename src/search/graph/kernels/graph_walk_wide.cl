/* graph_walk.cl with a beam of any width, in global memory. */
RD_VERSION(1)
RD_TUNE(GROUP, 128, 32, 64, 256)
RD_TUNE(SEEN_LOG2, 11, 10, 12)
RD_SETTING(GROUPS_A_UNIT, 16, 8, 32)

#define BEAM_SPACE RD_GLOBAL
#include "search/graph/kernels/graph_walk.cl"

RD_KERNEL(GROUP)
void walk(rd_graph_shape shape, rd_probes probes, rd_walk_plan plan, RD_GLOBAL const u8 *probe_records,
          RD_GLOBAL const u32 *list, RD_GLOBAL const u8 *records, RD_GLOBAL const u32 *links,
          RD_GLOBAL const u32 *starts, RD_GLOBAL const u32 *allowed, RD_GLOBAL rd_atomic *tickets,
          RD_GLOBAL u64 *scratch, RD_GLOBAL i64 *candidates) {
    RD_SHARED walk_room room;
    RD_GLOBAL u64 *space = scratch + rd_group_id() * 2 * plan.width;
    walk_probes(shape, probes, plan, probe_records, list, records, links, starts, allowed, tickets, candidates, space,
                &room);
}
