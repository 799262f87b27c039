/* Lower bounds of the distances from a query to the rows of a block, from their integer products. */
#ifndef RD_SEARCH_LISTS_LOWS_CL
#define RD_SEARCH_LISTS_LOWS_CL

#include "search/lists/kernels/packing.cl"

typedef struct {
    float bias, error, scale;
} slot_terms;

RD_FUNCTION int has_term(rd_list_shape shape, int term) { return shape.words + term < shape.columns; }

RD_FUNCTION slot_terms terms_of_slot(rd_list_shape shape, RD_GLOBAL const u32 *words) {
    RD_GLOBAL const float *terms = (RD_GLOBAL const float *)words + (i64)shape.words * RD_BLOCK_SLOTS;
    const slot_terms found = {terms[(i64)RD_SLOT_BIAS * RD_BLOCK_SLOTS],
                              has_term(shape, RD_SLOT_ERROR) ? terms[(i64)RD_SLOT_ERROR * RD_BLOCK_SLOTS] : 0,
                              has_term(shape, RD_SLOT_SCALE) ? terms[(i64)RD_SLOT_SCALE * RD_BLOCK_SLOTS] : 1};
    return found;
}

/* It leaves out the probe's start, and is never NaN. */
RD_FUNCTION float low_of(i32 product, slot_terms slot, rd_probe_terms query) {
    const float rest = rd_fma(-query.error_factor, slot.error, query.bias_factor * slot.bias);
    return rd_larger(rd_fma((float)product * slot.scale, -query.product_factor, rest), -RD_INFINITY);
}

RD_FUNCTION float with_start(float low, float start) { return rd_larger(low + start, -RD_INFINITY); }

/* rd_dot4 is signed, so it takes codes less 128. */
#define SIGNED_CODES 0x80808080U

RD_FUNCTION i32 first_signed_sum(rd_probe_terms query) { return query.first_sum + 128 * query.code_sum; }

#endif
