/* The margin: the terms with which a filter proves that a pair cannot beat a query's cutoff.
 * docs/exact-search.md derives each line. */
#ifndef RD_SEARCH_BOUND_CL
#define RD_SEARCH_BOUND_CL

#include "search/kernels/keys.h"

#define SMALLEST_SCALE 0x1p-30F
#define SMALLEST_ERROR 0x1p-30F
#define CANONICAL_UNDERFLOW 0x1p-100F
#define FRAME_UNDERFLOW 0x1p-60F
#define LARGEST_CUTOFF 0x1p88F

/* A vector after rounding, in the frame. */
typedef struct {
    float scale;  /* of its codes */
    float square; /* its squared length */
    float error;  /* at least its distance from the true vector */
    float code_sum;
    int in_reach;
} rounding;

RD_FUNCTION float hypotenuse(float a, float b) { return rd_sqrt(rd_fma(a, a, b * b)); }

RD_FUNCTION float rounding_error(rd_space space, float residual_square, float square) {
    const float from_normalising = space.metric == RD_COSINE ? space.slack * space.unit : 0;
    return rd_sqrt(residual_square) * (1 + space.slack) + space.slack * rd_sqrt(square) + from_normalising +
           SMALLEST_ERROR;
}

/* `along_centre` is the product of the centred row with the centre. */
RD_FUNCTION void row_terms(rd_space space, rounding row, float along_centre, float terms[RD_ROW_TERMS]) {
    const float more = 1 + space.slack, less = 1 - space.slack;
    const int by_product = space.metric == RD_INNER_PRODUCT;
    const float bias = by_product ? along_centre : 0.5F * (row.error * row.error * more - row.square * less);
    const float error =
        by_product ? hypotenuse(row.error, space.weight * (rd_sqrt(row.square) + row.error)) * more : row.error;
    terms[RD_TERM_SCALE] = row.in_reach ? row.scale : 0;
    terms[RD_TERM_BIAS] = row.in_reach ? bias : 0;
    terms[RD_TERM_ERROR] = row.in_reach ? error : RD_INFINITY;
}

/* Sets all but the code sum. */
RD_FUNCTION void set_query_terms(rd_space space, rd_query_state query, RD_GLOBAL rd_query_terms *terms) {
    const float more = 1 + space.slack, less = 1 - space.slack;
    float cutoff = rd_as_float(rd_distance_bits_of(query.cutoff_key, space.metric));
    float bias_factor = 1, error_factor, allowance;
    if (space.metric == RD_INNER_PRODUCT) {
        cutoff = rd_smaller(LARGEST_CUTOFF, (cutoff - CANONICAL_UNDERFLOW) * space.unit * space.unit);
        bias_factor = query.along_centre;
        error_factor = hypotenuse(rd_sqrt(query.square), query.error / space.weight) * more;
        allowance =
            query.at_centre - cutoff + (space.slack * (3 * query.reach_product + rd_abs(cutoff)) + FRAME_UNDERFLOW);
    } else {
        cutoff = space.metric == RD_COSINE ? 2 * (1 - cutoff) + 6 * space.slack : cutoff + CANONICAL_UNDERFLOW;
        cutoff = rd_larger(cutoff, 0) * space.unit * space.unit;
        const float radius = (rd_sqrt(cutoff) + query.error) * more;
        error_factor = radius * more;
        allowance = 0.5F * (radius * radius * more - query.square * less);
    }
    const int can_prune =
        query.inverse_scale > 0 && query.cutoff_key < RD_WORST_KEY && rd_abs(cutoff) <= LARGEST_CUTOFF;
    terms->bias_factor = can_prune ? bias_factor * query.inverse_scale : 0;
    terms->error_factor = can_prune ? error_factor * query.inverse_scale : 1;
    terms->allowance = can_prune ? allowance * query.inverse_scale : RD_INFINITY;
}

#endif
