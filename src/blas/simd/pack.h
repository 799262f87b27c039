/* kernels/pack.h for the CPU. A pack is a vector register, in which complex numbers lie as they do in memory. */
#ifndef RD_BLAS_SIMD_PACK_H
#define RD_BLAS_SIMD_PACK_H

#if defined(__AVX512F__)
#define RD_LANES (64 / RD_REAL_BYTES)
#elif defined(__AVX2__)
#define RD_LANES (32 / RD_REAL_BYTES)
#else
#define RD_LANES (16 / RD_REAL_BYTES)
#endif

enum { RD_PACK = RD_LANES / RD_PARTS, RD_LOOSE = 1, RD_IS_ALONE = 1 };

#define RD_UNROLLED _Pragma("GCC unroll 16")

#if RD_REAL_BYTES == 8
typedef i64 rd_lane_bits;
#else
typedef i32 rd_lane_bits;
#endif

typedef rd_real rd_pack __attribute__((vector_size(RD_LANES * RD_REAL_BYTES), aligned(RD_REAL_BYTES)));
typedef rd_lane_bits rd_pack_bits __attribute__((vector_size(RD_LANES * RD_REAL_BYTES)));

#if RD_ELEMENT_BYTES == 2
typedef u16 rd_stored __attribute__((vector_size(2 * RD_LANES), aligned(2)));

#if defined(RD_TYPE_BF16)
typedef u32 rd_pack_words __attribute__((vector_size(4 * RD_LANES)));

RD_FUNCTION rd_pack rd_pack_widen(rd_stored stored) {
    return (rd_pack)(__builtin_convertvector(stored, rd_pack_words) << 16);
}

/* As rd_to_bf16. */
RD_FUNCTION rd_stored rd_pack_narrow(rd_pack pack) {
    const rd_pack_words bits = (rd_pack_words)pack;
    const rd_pack_words is_nan = (rd_pack_words)((rd_pack_bits)(bits & 0x7fffffffU) > 0x7f800000);
    const rd_pack_words rounded = bits + (~is_nan & (0x7fffU + (bits >> 16 & 1)));
    return __builtin_convertvector((rounded | (is_nan & 0x400000U)) >> 16, rd_stored);
}
#elif defined(__F16C__) || defined(__aarch64__)
RD_FUNCTION rd_pack rd_pack_widen(rd_stored stored) {
    rd_pack pack;
#ifdef __F16C__
    __asm__("vcvtph2ps %1, %0" : "=v"(pack) : "v"(stored));
#else
    __asm__("fcvtl %0.4s, %1.4h" : "=w"(pack) : "w"(stored));
#endif
    return pack;
}

RD_FUNCTION rd_stored rd_pack_narrow(rd_pack pack) {
    rd_stored stored;
#ifdef __F16C__
    __asm__("vcvtps2ph $0, %1, %0" : "=v"(stored) : "v"(pack));
#else
    __asm__("fcvtn %0.4h, %1.4s" : "=w"(stored) : "w"(pack));
#endif
    return stored;
}
#else /* These two are long, and so are called. */
static __attribute__((noinline, unused)) rd_pack rd_pack_widen(rd_stored stored) {
    rd_pack pack;
    for (int lane = 0; lane < RD_LANES; lane++) pack[lane] = rd_widen(stored[lane]);
    return pack;
}

static __attribute__((noinline, unused)) rd_stored rd_pack_narrow(rd_pack pack) {
    rd_stored stored;
    for (int lane = 0; lane < RD_LANES; lane++) stored[lane] = rd_narrow(pack[lane]);
    return stored;
}
#endif

#else
typedef rd_pack rd_stored;
RD_FUNCTION rd_pack rd_pack_widen(rd_stored stored) { return stored; }
RD_FUNCTION rd_stored rd_pack_narrow(rd_pack pack) { return pack; }
#endif

RD_FUNCTION int rd_holds_packs(const rd_element *start) {
    (void)start;
    return 1;
}

RD_FUNCTION rd_stored rd_gather(const rd_element *first, i64 spacing, int count) {
    (void)spacing, (void)count;
#if RD_PARTS == 2
    return (rd_stored){first->real, first->imaginary};
#else
    return (rd_stored){*first};
#endif
}

RD_FUNCTION void rd_scatter(rd_element *first, i64 spacing, int count, rd_stored stored) {
    (void)spacing, (void)count;
#if RD_PARTS == 2
    *first = rd_number_of(stored[0], stored[1]);
#else
    *first = stored[0];
#endif
}

/* `pair` gives the lanes p and p + 1, for each even p. */
#if RD_LANES == 2
#define RD_EACH_PAIR(pair) pair(0)
#elif RD_LANES == 4
#define RD_EACH_PAIR(pair) pair(0), pair(2)
#elif RD_LANES == 8
#define RD_EACH_PAIR(pair) pair(0), pair(2), pair(4), pair(6)
#else
#define RD_EACH_PAIR(pair) pair(0), pair(2), pair(4), pair(6), pair(8), pair(10), pair(12), pair(14)
#endif

#ifdef __clang__
#define RD_SHUFFLE(pack, pair) __builtin_shufflevector(pack, pack, RD_EACH_PAIR(pair))
#else
#define RD_SHUFFLE(pack, pair) __builtin_shuffle(pack, (rd_pack_bits){RD_EACH_PAIR(pair)})
#endif

#define RD_SWAPPED(p) p + 1, p
#define RD_REALS(p) p, p
#define RD_IMAGINARIES(p) p + 1, p + 1
#define RD_MINUS_PLUS(p) -1, 1
#define RD_PLUS_MINUS(p) 1, -1

RD_FUNCTION rd_stored rd_stored_zero(void) { return (rd_stored){0}; }
RD_FUNCTION rd_pack rd_pack_zero(void) { return (rd_pack){0}; }
RD_FUNCTION rd_pack rd_pack_plus(rd_pack a, rd_pack b) { return a + b; }
RD_FUNCTION rd_pack rd_pack_squares_plus(rd_pack a, rd_pack sum) { return a * a + sum; }
RD_FUNCTION rd_pack rd_pack_abs(rd_pack a) { return (rd_pack)((rd_pack_bits)a & ~(rd_pack_bits)(-rd_pack_zero())); }

RD_FUNCTION rd_pack rd_pack_conjugate_if(rd_pack a, u64 wanted) {
    return RD_PARTS == 2 && wanted ? a * (rd_pack){RD_EACH_PAIR(RD_PLUS_MINUS)} : a;
}

/* The signs go with the factor, which a loop then prepares only once. */
RD_FUNCTION rd_pack rd_pack_times_plus(rd_number factor, rd_pack a, rd_pack sum) {
    sum += rd_real_part(factor) * a;
    if (RD_PARTS == 1) return sum;
    return rd_imaginary_part(factor) * (rd_pack){RD_EACH_PAIR(RD_MINUS_PLUS)} * RD_SHUFFLE(a, RD_SWAPPED) + sum;
}

RD_FUNCTION rd_pack rd_pack_scaled_plus(rd_number factor, rd_pack a, rd_pack sum) {
    return rd_imaginary_part(factor) == 0 ? rd_real_part(factor) * a + sum : rd_pack_times_plus(factor, a, sum);
}

/* factor * a + sum. Where the sum is itself a product, a compiler left to choose fuses one in a loop and the other in
 * its tail. LAPACK needs an element to be rounded alike wherever it lies, so the instruction is named. */
RD_FUNCTION rd_pack rd_pack_fused(rd_pack factor, rd_pack a, rd_pack sum) {
#if defined(__FMA__) && RD_REAL_BYTES == 8
    __asm__("vfmadd231pd %2, %1, %0" : "+v"(sum) : "v"(factor), "v"(a));
#elif defined(__FMA__)
    __asm__("vfmadd231ps %2, %1, %0" : "+v"(sum) : "v"(factor), "v"(a));
#elif defined(__aarch64__)
    for (int lane = 0; lane < RD_LANES; lane++) sum[lane] = rd_real_fused(factor[lane], a[lane], sum[lane]);
#else
    sum += factor * a;
#endif
    return sum;
}

RD_FUNCTION rd_pack rd_pack_scaled(rd_number factor, rd_pack a) {
    const rd_pack straight = rd_real_part(factor) * a, signs = {RD_EACH_PAIR(RD_MINUS_PLUS)};
    if (rd_imaginary_part(factor) == 0) return straight;
    return rd_pack_fused(rd_imaginary_part(factor) * signs, RD_SHUFFLE(a, RD_SWAPPED), straight);
}

RD_FUNCTION rd_pack rd_pack_products_plus(rd_pack a, rd_pack b, rd_pack sum) {
    if (RD_PARTS == 1) return a * b + sum;
    sum += RD_SHUFFLE(a, RD_REALS) * b;
    return RD_SHUFFLE(a, RD_IMAGINARIES) * (rd_pack){RD_EACH_PAIR(RD_MINUS_PLUS)} * RD_SHUFFLE(b, RD_SWAPPED) + sum;
}

RD_FUNCTION rd_number rd_pack_sum(rd_pack a) {
    typedef rd_real quarter __attribute__((vector_size(16)));
    const union {
        rd_pack whole;
        quarter quarters[sizeof a / 16];
    } split = {a};
    quarter sum = split.quarters[0];
    for (int at = 1; at < (int)(sizeof a / 16); at++) sum += split.quarters[at];
#if RD_REAL_BYTES == 4
    const rd_real even = sum[0] + sum[2], odd = sum[1] + sum[3];
#else
    const rd_real even = sum[0], odd = sum[1];
#endif
    return rd_number_of(RD_PARTS == 2 ? even : even + odd, odd);
}

/* Whether sign * (real + imaginary) is above `bar` for any number of these packs. */
RD_FUNCTION int rd_any_above(const rd_pack *packs, int count, rd_real sign, rd_real bar) {
    rd_pack_bits is_above = {0};
    RD_UNROLLED
    for (int at = 0; at < count; at++)
        is_above |= sign * (RD_PARTS == 2 ? packs[at] + RD_SHUFFLE(packs[at], RD_SWAPPED) : packs[at]) > bar;
    return !rd_is_zero(rd_pack_sum((rd_pack)is_above)); /* a true lane is a NaN */
}

#endif
