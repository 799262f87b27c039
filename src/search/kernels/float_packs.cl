/* A pack is as many floats as move in one instruction: a vector register on the CPU, and four on a GPU. Kernels that
 * hold tiles of packs in registers are written once for both. Every operation rounds as its scalar form does. */
#ifndef RD_SEARCH_FLOAT_PACKS_CL
#define RD_SEARCH_FLOAT_PACKS_CL

#include "search/kernels/panels.h"

#if RD_THREADS(2) == 1

#if defined(__AVX512F__)
#include <immintrin.h>
#define PACK 16
#define FUSED(a, b, c) _mm512_fmadd_ps(a, b, c)
#define SMALLER(a, b) _mm512_min_ps(a, b)
#define IF_LESS(a, b, then, otherwise) _mm512_mask_blend_ps(_mm512_cmp_ps_mask(a, b, _CMP_LT_OQ), otherwise, then)
#elif defined(__AVX2__)
#include <immintrin.h>
#define PACK 8
#define FUSED(a, b, c) _mm256_fmadd_ps(a, b, c)
#define SMALLER(a, b) _mm256_min_ps(a, b)
#define IF_LESS(a, b, then, otherwise) _mm256_blendv_ps(otherwise, then, _mm256_cmp_ps(a, b, _CMP_LT_OQ))
#elif defined(__aarch64__)
#include <arm_neon.h>
#define PACK 4
#define FUSED(a, b, c) vfmaq_f32(c, a, b)
#define SMALLER(a, b) IF_LESS(a, b, a, b)
#define IF_LESS(a, b, then, otherwise) vbslq_f32(vcltq_f32(a, b), then, otherwise)
#else
#define PACK 4
#endif

typedef struct {
    float at __attribute__((vector_size(4 * PACK)));
} pack;

/* Unlike the dialect's word, this unrolls on the CPU too, which is what keeps a tile in registers. */
#define FOR_TILE(i, count) _Pragma("GCC unroll 16") for (int i = 0; i < (count); i++)

#else

#define PACK 4

typedef struct RD_ALIGNED(16) {
    float at[PACK];
} pack;

#define FOR_TILE(i, count)                                                                                             \
    RD_UNROLL                                                                                                          \
    for (int i = 0; i < (count); i++)

#endif

/* Each of a panel's sharers takes two packs of a line. */
enum { SHARERS = RD_PANEL / (2 * PACK) };

/* Where they start: in one cache line on the CPU, and beside the next thread's on a GPU. */
RD_FUNCTION int pack_place(int sharer, int half_of) {
    return PACK * (RD_THREADS(2) == 1 ? 2 * sharer + half_of : half_of * SHARERS + sharer);
}

RD_FUNCTION pack pack_load(RD_GLOBAL const float *from) { return *(RD_GLOBAL const pack *)from; }
RD_FUNCTION void pack_store(RD_GLOBAL float *to, pack values) { *(RD_GLOBAL pack *)to = values; }

#ifdef FUSED

RD_FUNCTION pack pack_of(float value) { return (pack){value - (pack){{0}}.at}; }
RD_FUNCTION pack pack_add(pack a, pack b) { return (pack){a.at + b.at}; }
RD_FUNCTION pack pack_subtract(pack a, pack b) { return (pack){a.at - b.at}; }
RD_FUNCTION pack pack_multiply(pack a, pack b) { return (pack){a.at * b.at}; }
RD_FUNCTION pack pack_fma(pack a, pack b, pack c) { return (pack){FUSED(a.at, b.at, c.at)}; }
RD_FUNCTION pack pack_smaller(pack a, pack b) { return (pack){SMALLER(a.at, b.at)}; }

RD_FUNCTION pack pack_if_less(pack a, pack b, pack then, pack otherwise) {
    return (pack){IF_LESS(a.at, b.at, then.at, otherwise.at)};
}

#else

#define RETURN_EACH(expression)                                                                                        \
    pack result;                                                                                                       \
    FOR_TILE(l, PACK) result.at[l] = (expression);                                                                     \
    return result

RD_FUNCTION pack pack_of(float value) { RETURN_EACH(value); }
RD_FUNCTION pack pack_add(pack a, pack b) { RETURN_EACH(a.at[l] + b.at[l]); }
RD_FUNCTION pack pack_subtract(pack a, pack b) { RETURN_EACH(a.at[l] - b.at[l]); }
RD_FUNCTION pack pack_multiply(pack a, pack b) { RETURN_EACH(a.at[l] * b.at[l]); }
RD_FUNCTION pack pack_fma(pack a, pack b, pack c) { RETURN_EACH(rd_fma(a.at[l], b.at[l], c.at[l])); }
RD_FUNCTION pack pack_smaller(pack a, pack b) { RETURN_EACH(rd_smaller(a.at[l], b.at[l])); }

RD_FUNCTION pack pack_if_less(pack a, pack b, pack then, pack otherwise) {
    RETURN_EACH(a.at[l] < b.at[l] ? then.at[l] : otherwise.at[l]);
}

#endif

#endif
