/* A pack is as many numbers as a thread moves at once: 16 bytes of elements on a GPU, and a vector register on the CPU.
 * An rd_stored is a pack as memory holds it. Elements that are strided, misaligned or left over are gathered, RD_LOOSE
 * at a time, into a pack whose other numbers are 0, so arithmetic is written for packs alone. */
#ifndef RD_BLAS_PACK_H
#define RD_BLAS_PACK_H

#include "blas/kernels/matrix.h"

#ifdef RD_DIALECT_CPU_H
#include "blas/simd/pack.h"
#else

/* RD_IS_ALONE: a group is one thread. */
enum { RD_PACK = 16 / RD_ELEMENT_BYTES, RD_LOOSE = RD_PACK, RD_IS_ALONE = 0 };

#define RD_UNROLLED RD_UNROLL

#ifdef POCL_DEVICE_ADDRESS_BITS /* A CPU gains nothing from more loads in flight, and PoCL is slow to compile them. */
#undef RD_UNROLL_BY
#define RD_UNROLL_BY(times) RD_PRAGMA(nounroll)
#endif

typedef struct RD_ALIGNED(16) {
    rd_element at[RD_PACK];
} rd_stored;

typedef struct {
    rd_number at[RD_PACK];
} rd_pack;

/* The body of a function that gives a pack, whose number e is `value`. */
#define RD_RETURN_EACH(type, value)                                                                                    \
    type result;                                                                                                       \
    RD_UNROLL                                                                                                          \
    for (int e = 0; e < RD_PACK; e++) result.at[e] = value;                                                            \
    return result

RD_FUNCTION rd_pack rd_pack_widen(rd_stored stored) { RD_RETURN_EACH(rd_pack, rd_widen(stored.at[e])); }
RD_FUNCTION rd_stored rd_pack_narrow(rd_pack pack) { RD_RETURN_EACH(rd_stored, rd_narrow(pack.at[e])); }

/* Whether whole packs may be moved from here on. */
RD_FUNCTION int rd_holds_packs(RD_GLOBAL const rd_element *start) { return (u64)start % 16 == 0; }

RD_FUNCTION rd_stored rd_gather(RD_GLOBAL const rd_element *first, i64 spacing, int count) {
    RD_RETURN_EACH(rd_stored, e < count ? first[e * spacing] : rd_narrow(rd_zero()));
}

RD_FUNCTION void rd_scatter(RD_GLOBAL rd_element *first, i64 spacing, int count, rd_stored stored) {
    RD_UNROLL
    for (int e = 0; e < RD_PACK; e++)
        if (e < count) first[e * spacing] = stored.at[e];
}

RD_FUNCTION rd_stored rd_stored_zero(void) { RD_RETURN_EACH(rd_stored, rd_narrow(rd_zero())); }
RD_FUNCTION rd_pack rd_pack_zero(void) { RD_RETURN_EACH(rd_pack, rd_zero()); }
RD_FUNCTION rd_pack rd_pack_plus(rd_pack a, rd_pack b) { RD_RETURN_EACH(rd_pack, rd_plus(a.at[e], b.at[e])); }
RD_FUNCTION rd_pack rd_pack_abs(rd_pack a) { RD_RETURN_EACH(rd_pack, rd_partwise_abs(a.at[e])); }

/* Each part is squared on its own. */
RD_FUNCTION rd_pack rd_pack_squares_plus(rd_pack a, rd_pack sum) {
    RD_RETURN_EACH(rd_pack, rd_partwise_fma(a.at[e], a.at[e], sum.at[e]));
}

RD_FUNCTION rd_pack rd_pack_conjugate_if(rd_pack a, u64 wanted) {
    RD_RETURN_EACH(rd_pack, rd_conjugate_if(a.at[e], wanted));
}

RD_FUNCTION rd_pack rd_pack_times_plus(rd_number factor, rd_pack a, rd_pack sum) {
    RD_RETURN_EACH(rd_pack, rd_times_plus(factor, a.at[e], sum.at[e]));
}

/* These two treat a real factor as rd_scaled does. */
RD_FUNCTION rd_pack rd_pack_scaled(rd_number factor, rd_pack a) { RD_RETURN_EACH(rd_pack, rd_scaled(factor, a.at[e])); }

RD_FUNCTION rd_pack rd_pack_scaled_plus(rd_number factor, rd_pack a, rd_pack sum) {
    if (rd_imaginary_part(factor) != 0) return rd_pack_times_plus(factor, a, sum);
    const rd_number both = rd_number_of(rd_real_part(factor), rd_real_part(factor));
    RD_RETURN_EACH(rd_pack, rd_partwise_fma(both, a.at[e], sum.at[e]));
}

RD_FUNCTION rd_pack rd_pack_products_plus(rd_pack a, rd_pack b, rd_pack sum) {
    RD_RETURN_EACH(rd_pack, rd_times_plus(a.at[e], b.at[e], sum.at[e]));
}

RD_FUNCTION rd_number rd_pack_sum(rd_pack a) {
    rd_number sum = a.at[0];
    RD_UNROLL
    for (int e = 1; e < RD_PACK; e++) sum = rd_plus(sum, a.at[e]);
    return sum;
}

#endif

RD_FUNCTION rd_stored rd_load_stored(RD_GLOBAL const rd_element *first) { return *(RD_GLOBAL const rd_stored *)first; }
RD_FUNCTION rd_pack rd_load_pack(RD_GLOBAL const rd_element *first) { return rd_pack_widen(rd_load_stored(first)); }

#endif
