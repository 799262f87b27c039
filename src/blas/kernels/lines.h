/* A team of threads walks a line of elements: in whole packs while it can, and then in gathered ones. */
#ifndef RD_BLAS_LINES_H
#define RD_BLAS_LINES_H

#include "blas/kernels/jobs.h"
#include "blas/kernels/pack.h"

typedef struct {
    RD_GLOBAL rd_element *start;
    i64 step;
    u64 is_conjugate;
} rd_line;

/* A thread's place in a team that shares `count` elements. */
typedef struct {
    i64 count;
    int lane, team;
} rd_walk;

RD_FUNCTION rd_line rd_line_from(RD_GLOBAL rd_element *data, rd_vector vector, i64 first) {
    RD_GLOBAL rd_element *start = data + vector.offset + first * vector.step;
    const rd_line line = {start, vector.step, vector.is_conjugate};
    return line;
}

RD_FUNCTION rd_number rd_number_at(rd_line line, i64 at) {
    return rd_conjugate_if(rd_widen(line.start[at * line.step]), line.is_conjugate);
}

RD_FUNCTION int rd_is_in_packs(rd_line line) { return line.step == 1 && rd_holds_packs(line.start); }

/* Gathered elements lie a team apart, so that the team's accesses are adjacent. */
RD_FUNCTION int rd_loose_count(rd_walk walk, i64 at) {
    int count = 1;
    RD_UNROLLED
    for (int e = 1; e < RD_LOOSE; e++) count += at + e * walk.team < walk.count;
    return count;
}

RD_FUNCTION rd_stored rd_take(int is_whole, rd_walk walk, rd_line line, i64 at) {
    if (is_whole) return rd_load_stored(line.start + at);
    return rd_gather(line.start + at * line.step, walk.team * line.step, rd_loose_count(walk, at));
}

RD_FUNCTION void rd_put(int is_whole, rd_walk walk, rd_line line, i64 at, rd_stored stored) {
    if (is_whole) *(RD_GLOBAL rd_stored *)(line.start + at) = stored;
    else rd_scatter(line.start + at * line.step, walk.team * line.step, rd_loose_count(walk, at), stored);
}

RD_FUNCTION rd_pack rd_value_of(rd_line line, rd_stored stored) {
    return rd_pack_conjugate_if(rd_pack_widen(stored), line.is_conjugate);
}

/* Calls visit(is_whole, packs, at) for this thread's part of the walk. Its packs start at `at`, and lie a team's packs
 * apart. Where there are `batch` of them, their loads can be in flight together. */
#define RD_WALK(walk, is_in_packs, batch, visit)                                                                       \
    do {                                                                                                               \
        const int round = (walk).team * RD_PACK;                                                                       \
        i64 done = 0;                                                                                                  \
        if (is_in_packs) {                                                                                             \
            for (; done + (batch)*round <= (walk).count; done += (batch)*round)                                        \
                visit(1, batch, done + (walk).lane * RD_PACK);                                                         \
            if (RD_IS_ALONE)                                                                                           \
                for (; done + round <= (walk).count; done += round) visit(1, 1, done);                                 \
        }                                                                                                              \
        RD_UNROLL_BY(1)                                                                                                \
        for (i64 at = done + (walk).lane; at < (walk).count; at += (walk).team * RD_LOOSE) visit(0, 1, at);            \
    } while (0)

#endif
