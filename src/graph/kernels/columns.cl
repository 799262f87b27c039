/* Reads and writes a caller's numbers, of any type and alignment. They pass as the bits of a double, and all the
 * arithmetic is on integers, so a device without f64 or without denormals gets just what the host does. */
#ifndef RD_GRAPH_COLUMNS_CL
#define RD_GRAPH_COLUMNS_CL

#include "graph/kernels/graph_terms.h"

#define SIGN_BIT 0x8000000000000000UL
#define INFINITE_BITS 0x7ff0000000000000UL
#define HIDDEN_BIT 0x0010000000000000UL
#define NOT_WHOLE 0xffffffffffffffffUL

RD_FUNCTION u64 load_bits(rd_column column, RD_GLOBAL const u8 *data, i64 index) {
    RD_GLOBAL const u8 *at = data + column.offset + index * column.bytes;
    if (column.bytes == 8 && (u64)at % 8 == 0) return *(RD_GLOBAL const u64 *)at;
    if (column.bytes == 4 && (u64)at % 4 == 0) return *(RD_GLOBAL const u32 *)at;
    u64 bits = 0;
    for (int i = 0; i < column.bytes; i++) bits |= (u64)at[i] << 8 * i;
    return bits;
}

RD_FUNCTION void store_bits(rd_column column, RD_GLOBAL u8 *data, i64 index, u64 bits) {
    RD_GLOBAL u8 *at = data + column.offset + index * column.bytes;
    if (column.bytes == 8 && (u64)at % 8 == 0) *(RD_GLOBAL u64 *)at = bits;
    else if (column.bytes == 4 && (u64)at % 4 == 0) *(RD_GLOBAL u32 *)at = (u32)bits;
    else
        for (int i = 0; i < column.bytes; i++) at[i] = (u8)(bits >> 8 * i);
}

RD_FUNCTION u64 sign_bit_of(rd_column column) { return column.is_signed ? 1UL << (8 * column.bytes - 1) : 0; }
RD_FUNCTION int bias_of(rd_column column) { return (1 << (8 * column.bytes - column.fraction_bits - 2)) - 1; }
RD_FUNCTION u64 extend_sign(rd_column column, u64 bits) { return (bits ^ sign_bit_of(column)) - sign_bit_of(column); }

/* `size` times 2 to the `exponent`, or NaN if a double would round it. */
RD_FUNCTION u64 compose(u64 size, int exponent) {
    if (size == 0) return 0;
    int top = 63;
    for (int step = 32; step > 0; step /= 2)
        if (size >> (64 - step) == 0) size <<= step, top -= step;
    return size & 0x7ff ? ~SIGN_BIT : ((u64)(top + exponent + 1022) << 52) + (size >> 11);
}

RD_FUNCTION u64 widen(rd_column column, u64 bits) {
    const u64 sign = bits & sign_bit_of(column) ? SIGN_BIT : 0;
    const int fraction_bits = column.fraction_bits;
    if (fraction_bits == 52) return bits;
    if (fraction_bits == 0) return sign | compose(sign ? 0 - extend_sign(column, bits) : bits, 0);
    const int bias = bias_of(column), exponent = (int)(bits >> fraction_bits) & (2 * bias + 1);
    const u64 one = 1UL << fraction_bits, fraction = bits & (one - 1);
    if (exponent > 2 * bias) return sign | INFINITE_BITS | fraction << (52 - fraction_bits);
    return sign | compose(exponent ? one | fraction : fraction, (exponent ? exponent : 1) - bias - fraction_bits);
}

/* To the nearest value of a floating-point column, with ties to even. */
RD_FUNCTION u64 narrow(rd_column column, u64 value) {
    const int fraction_bits = column.fraction_bits, bias = bias_of(column);
    if (fraction_bits == 52) return value;
    const u64 sign = value & SIGN_BIT ? sign_bit_of(column) : 0, size = value & ~SIGN_BIT;
    const u64 infinity = (u64)(2 * bias + 1) << fraction_bits, digits = HIDDEN_BIT | size % HIDDEN_BIT;
    if (size > INFINITE_BITS) return sign | infinity | 1UL << (fraction_bits - 1);
    const int exponent = (int)(size >> 52) - 1023, kept = exponent > 1 - bias ? exponent : 1 - bias;
    const int shift = rd_least(52 - fraction_bits + kept - exponent, 63);
    const u64 steps = (digits + (1UL << (shift - 1)) - 1 + (digits >> shift & 1)) >> shift;
    const u64 bits = ((u64)(kept + bias - 1) << fraction_bits) + steps; /* a carry moves into the exponent */
    return sign | (bits < infinity ? bits : infinity);
}

/* The magnitude of a whole number below 2^64, or else NOT_WHOLE. */
RD_FUNCTION u64 whole_size(u64 value) {
    const int exponent = (int)((value & ~SIGN_BIT) >> 52) - 1023;
    const u64 digits = value << 11 | SIGN_BIT;
    if (value << 1 == 0) return 0;
    return exponent < 0 || exponent > 63 || digits << exponent << 1 ? NOT_WHOLE : digits >> (63 - exponent);
}

RD_FUNCTION u64 load_value(rd_column column, RD_GLOBAL const u8 *data, i64 index) {
    return widen(column, load_bits(column, data, index));
}

/* A number that is negative or not whole gives 2^63 or more. */
RD_FUNCTION u64 load_index(rd_column column, RD_GLOBAL const u8 *data, i64 index) {
    if (column.fraction_bits == 0) return extend_sign(column, load_bits(column, data, index));
    const u64 value = load_value(column, data, index);
    return value > SIGN_BIT ? NOT_WHOLE : whole_size(value);
}

/* False if the column is of integers, and cannot hold it exactly. */
RD_FUNCTION int store_value(rd_column column, RD_GLOBAL u8 *data, i64 index, u64 value) {
    if (column.fraction_bits) {
        store_bits(column, data, index, narrow(column, value));
        return 1;
    }
    const u64 size = whole_size(value);
    store_bits(column, data, index, value & SIGN_BIT ? 0 - size : size);
    return value & SIGN_BIT ? size <= sign_bit_of(column) : size >> (8 * column.bytes - column.is_signed) == 0;
}

#endif
