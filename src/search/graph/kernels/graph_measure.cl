/* The keys of a piece of rows from one probe, and lists that a group's threads fill together.
 *
 * Every thread of the group calls `measure`, after a barrier that follows the last write to `rows`. Thread i, as
 * RD_FOR_GROUP counts, may then ask `key_measured` for row i, until the next barrier. */
#ifndef RD_GRAPH_MEASURE_CL
#define RD_GRAPH_MEASURE_CL

#include "search/graph/kernels/graph_records.cl"

RD_TUNE(LOADS_AT_ONCE, 4, 1, 2, 6, 8)

/* A team reads 16 neighbouring bytes a thread, so that it fetches whole lines. */
enum { TEAM = RD_THREADS(8), PRODUCT_WORDS = RD_PIECE * TEAM };

RD_FUNCTION int count_in(RD_LOCAL rd_atomic *counter) { return (int)rd_atomic_load(counter, RD_RELAXED, RD_GROUP); }

RD_FUNCTION void reset(RD_LOCAL rd_atomic *counter) {
    if (rd_local_id() == 0) rd_atomic_store(counter, 0, RD_RELAXED, RD_GROUP);
}

#if RD_THREADS(2) == 1
#include "search/graph/simd/graph_products.h"

RD_FUNCTION void measure(rd_graph_shape shape, const u8 *records, probe from, const u32 *rows, int count,
                         i32 *products) {
    for (int i = 0; i < count; i += ROWS_AT_ONCE) {
        const u8 *codes[ROWS_AT_ONCE];
        for (int j = 0; j < ROWS_AT_ONCE; j++) codes[j] = record_of(shape, records, rows[rd_least(i + j, count - 1)]);
        multiply(shape, from, codes, products + i);
    }
}

/* It writes one place past the list's end rather than take a branch that cannot be predicted. */
RD_FUNCTION void append_if(int condition, u32 *list, rd_atomic *length, u32 value) {
    list[rd_atomic_add(length, condition, RD_RELAXED, RD_GROUP)] = value;
}

#else

RD_FUNCTION void measure(rd_graph_shape shape, RD_GLOBAL const u8 *records, probe from, RD_LOCAL const u32 *rows,
                         int count, RD_LOCAL i32 *products) {
    const int chunks = shape.code_bytes / 16;
    RD_GLOBAL const rd_u32x4 *mine = (RD_GLOBAL const rd_u32x4 *)from.codes;
    RD_FOR_GROUP (share, count * TEAM) {
        RD_GLOBAL const rd_u32x4 *theirs = (RD_GLOBAL const rd_u32x4 *)record_of(shape, records, rows[share / TEAM]);
        i32 sum = 0;
        for (int first = share % TEAM; first < chunks; first += LOADS_AT_ONCE * TEAM) {
            rd_u32x4 loaded[LOADS_AT_ONCE];
            RD_UNROLL
            for (int i = 0; i < LOADS_AT_ONCE; i++)
                if (first + i * TEAM < chunks) loaded[i] = theirs[first + i * TEAM];
            RD_UNROLL
            for (int i = 0; i < LOADS_AT_ONCE; i++)
                if (first + i * TEAM < chunks) {
                    const rd_u32x4 own = mine[first + i * TEAM];
                    RD_UNROLL
                    for (int word = 0; word < 4; word++) sum = rd_dot4(own.at[word], loaded[i].at[word], sum);
                }
        }
        products[share] = sum;
    }
    rd_barrier();
}

RD_FUNCTION void append_if(int condition, RD_LOCAL u32 *list, RD_LOCAL rd_atomic *length, u32 value) {
    if (condition) list[rd_atomic_add(length, 1, RD_RELAXED, RD_GROUP)] = value;
}

#endif

RD_FUNCTION u32 key_measured(rd_graph_shape shape, RD_GLOBAL const u8 *records, probe from, RD_LOCAL const u32 *rows,
                             int i, RD_LOCAL const i32 *products) {
    i32 product = 0;
    RD_UNROLL
    for (int lane = 0; lane < TEAM;
         lane++) /* NOLINTNEXTLINE(clang-analyzer-core.*): each measured row has its shares */
        product += products[i * TEAM + (lane + i / 4) % TEAM];
    return key_from(from, terms_at(record_of(shape, records, rows[i]) + shape.code_bytes), product);
}

#endif
