/* What every target builds from its own words. docs/dialect.md describes the dialect. */
#ifndef RD_DIALECT_COMMON_H
#define RD_DIALECT_COMMON_H

#define RD_INFINITY rd_as_float(0x7f800000U)
#define RD_NAN rd_as_float(0x7fc00000U)

/* The threads of a group share the values 0 to count - 1. */
#define RD_FOR_GROUP(i, count) for (int i = rd_local_id(); i < (count); i += rd_local_size())

/* The groups of a launch share them; every thread of a group sees the same value. */
#define RD_FOR_GROUPS(i, count) for (i64 i = rd_group_id(); i < (count); i += rd_group_count())

/* All the threads of a launch share them. */
#ifndef RD_FOR_GRID
#define RD_FOR_GRID(i, count)                                                                                          \
    for (i64 i = rd_group_id() * rd_local_size() + rd_local_id(); i < (count); i += rd_group_count() * rd_local_size())
#endif

/* Sixteen bytes that move in one instruction. */
typedef struct RD_ALIGNED(16) {
    u32 at[4];
} rd_u32x4;

RD_FUNCTION int rd_least(int a, int b) { return a < b ? a : b; }

/* These two give `b` when either is NaN. */
RD_FUNCTION float rd_larger(float a, float b) { return a > b ? a : b; }
RD_FUNCTION float rd_smaller(float a, float b) { return a < b ? a : b; }

RD_FUNCTION float rd_abs(float x) { return rd_as_float(rd_as_u32(x) & 0x7fffffffU); }
RD_FUNCTION int rd_is_nan(float x) { return (rd_as_u32(x) & 0x7fffffffU) > 0x7f800000U; }
RD_FUNCTION float rd_from_bf16(u16 bits) { return rd_as_float((u32)bits << 16); }

/* To the nearest, ties to even. */
RD_FUNCTION u16 rd_to_bf16(float value) {
    const u32 bits = rd_as_u32(value);
    return (u16)((rd_is_nan(value) ? bits | 0x400000U : bits + 0x7fffU + (bits >> 16 & 1)) >> 16);
}

/* The number of the lowest set bit of a word that is not 0. */
RD_FUNCTION int rd_lowest_bit(u32 word) { return rd_popcount(~word & (word - 1)); }

#ifndef rd_dot4
/* sum plus the products of the four signed bytes of a and b. */
RD_FUNCTION i32 rd_dot4(u32 a, u32 b, i32 sum) {
    RD_UNROLL
    for (int shift = 0; shift < 32; shift += 8) sum += (i32)(i8)(a >> shift) * (i32)(i8)(b >> shift);
    return sum;
}
#endif

#endif
