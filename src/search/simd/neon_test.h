/* The margin test that both NEON filters end with. */
#include <arm_neon.h>

#include "search/kernels/tiles.cl"

enum { QUERY_PANEL = 4 };

/* Bit i is set if row i of four survives. */
RD_FUNCTION u32 test_four(int32x4_t products, const float *terms, const rd_query_terms *query) {
    const uint32x4_t places = {1, 2, 4, 8};
    float32x4_t margin = vdupq_n_f32(query->allowance);
    margin = vfmaq_n_f32(margin, vld1q_f32(terms + (i64)RD_TERM_ERROR * RD_TILE_ROWS), query->error_factor);
    margin = vfmaq_n_f32(margin, vld1q_f32(terms + (i64)RD_TERM_BIAS * RD_TILE_ROWS), query->bias_factor);
    margin = vfmaq_f32(margin, vcvtq_f32_s32(products), vld1q_f32(terms + (i64)RD_TERM_SCALE * RD_TILE_ROWS));
    return vaddvq_u32(vbicq_u32(places, vcltzq_f32(margin)));
}

/* The query's four codes in every lane. */
RD_FUNCTION int8x16_t repeat_four(const i32 *four) { return vreinterpretq_s8_s32(vld1q_dup_s32(four)); }
