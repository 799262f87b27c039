/* What is done with an algorithm's values where they lie: each group sums up a share of them for the host to add, and
 * they are converted into the caller's buffer. */
#include "graph/kernels/columns.cl"

#define GROUP 256

RD_FUNCTION rd_tally tally_one(i32 what, RD_GLOBAL const u32 *values, i64 index) {
    const u64 bits =
        what == RD_FINITE_F64 ? ((RD_GLOBAL const u64 *)values)[index] & ~SIGN_BIT : (u64)(values[index] & 0x7fffffffU);
    const int counts = what == RD_NONZERO      ? bits != 0
                       : what == RD_OWN_NUMBER ? bits == (u64)index
                                               : bits < (what == RD_FINITE_F64 ? INFINITE_BITS : 0x7f800000UL);
    const rd_tally one = {counts, counts ? bits : 0};
    return one;
}

RD_KERNEL(GROUP) void tally(i64 count, i32 what, RD_GLOBAL const u32 *values, RD_GLOBAL rd_tally *tallies) {
    RD_SHARED rd_tally parts[RD_THREADS(GROUP)];
    rd_tally sum = {0, 0};
    RD_FOR_GRID (index, count) sum = rd_add_tallies(sum, tally_one(what, values, index));
    parts[rd_local_id()] = sum;
    rd_barrier();
    if (rd_local_id() != 0) return;
    for (int other = 1; other < rd_local_size(); other++) sum = rd_add_tallies(sum, parts[other]);
    tallies[rd_group_id()] = sum;
}

/* With a `pitch` the values are a matrix, which has each vertex's row and column at its place. `first_fault` falls to
 * the first row of the source that does not fit or, in a matrix, has a negative diagonal. */
RD_KERNEL(GROUP)
void convert(i64 rows, i64 pitch, RD_GLOBAL const u32 *places, rd_column source, RD_GLOBAL const u8 *from,
             rd_column target, RD_GLOBAL u8 *to, RD_GLOBAL rd_atomic *first_fault) {
    const i64 count = pitch ? rows * rows : rows;
    u32 fault = RD_NO_VERTEX;
    RD_FOR_GRID (index, count) {
        const u32 row = pitch ? places[index / rows] : (u32)index, column = pitch ? places[index % rows] : 0;
        const u64 value = load_value(source, from, pitch ? row * pitch + column : index);
        const int is_cycle = pitch && row == column && value > SIGN_BIT && value <= (SIGN_BIT | INFINITE_BITS);
        if ((!store_value(target, to, index, value) || is_cycle) && row < fault) fault = row;
    }
    if (fault != RD_NO_VERTEX) rd_atomic_min(first_fault, fault, RD_RELAXED, RD_DEVICE);
}
