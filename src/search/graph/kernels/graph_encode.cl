/* Rounds centred vectors to records, each with a scale of its own, as in locally adaptive vector quantisation
 * (Aguerrebere et al., "Similarity search in the blink of an eye with compressed indices", 2023).
 *
 * For inner products a row's weight is its inverse squared length. Weighted distances are then those of the rows after
 * inversion in the unit sphere, whose neighbours are the ones that a greedy search for the largest product needs (Zhou
 * et al., "Moebius transformation for fast inner product search on graph", 2019).
 *
 * A team takes each vector. Nothing is divided, so that every device writes the same bytes. */
#include "search/graph/kernels/graph_shapes.h"
#include "search/kernels/norms.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 64, 256)

enum { TEAMS = RD_THREADS(GROUP) / TEAM, LARGEST_CODE = 127 };

/* Components are held within these, so that no estimate overflows. */
#define LARGEST_VALUE 0x1p40F
#define SMALLEST_SCALE 0x1p-40F
#define SMALLEST_INVERTED 0x1p-20F

/* Newton's method, for a positive number far from the ends of the range. */
RD_FUNCTION float inverse_of(float x) {
    float inverse = rd_as_float(0x7ef311c7U - rd_as_u32(x));
    for (int step = 0; step < 3; step++) inverse *= 2 - x * inverse;
    return inverse;
}

RD_FUNCTION float held_within(float value, float limit) { return rd_smaller(rd_larger(value, -limit), limit); }

/* What is rounded is vector * factor - centre * centre_share. */
typedef struct {
    RD_GLOBAL const float *vector, *centre;
    float factor, centre_share;
} subject;

RD_FUNCTION void load_in_frame(subject it, int j, float *values, float *centre) {
    load_span(it.vector, RD_F32, j, values);
    load_span(it.centre, RD_F32, j, centre);
    FOR_SPAN(lane) values[lane] = held_within(values[lane] * it.factor - centre[lane] * it.centre_share, LARGEST_VALUE);
}

/* A query for inner products may have any length, and loses as much of the centre as it has in it. */
RD_FUNCTION subject along_centre(subject it, int depth, float largest, RD_LOCAL float *lanes) {
    float values[SPAN], centre[SPAN], products[SPAN] = {0}, squares[SPAN] = {0};
    it.factor = rd_as_float((u32)(254 - rd_least((int)(rd_as_u32(largest) >> 23), 253)) << 23);
    it.centre_share = 0;
    FOR_MY_SPANS(j, depth) {
        load_in_frame(it, j, values, centre);
        FOR_SPAN(lane) products[lane] += values[lane] * centre[lane], squares[lane] += centre[lane] * centre[lane];
    }
    const float product = team_sum(products, lanes), square = team_sum(squares, lanes);
    if (square > 0x1p-20F && square < 0x1p80F) it.centre_share = product * inverse_of(square);
    return it;
}

/* The scale has few digits, so that vectors which round alike have the same one. */
RD_FUNCTION float scale_for(subject it, int depth, RD_LOCAL float *lanes) {
    float values[SPAN], centre[SPAN], largest[SPAN] = {0};
    FOR_MY_SPANS(j, depth) {
        load_in_frame(it, j, values, centre);
        FOR_SPAN(lane) largest[lane] = larger_magnitude(largest[lane], values[lane]);
    }
    const float scale = rd_larger(team_largest(largest, lanes) * (1.0F / LARGEST_CODE), SMALLEST_SCALE);
    return rd_as_float((rd_as_u32(scale) + 0x3fffU) & ~0x3fffU);
}

/* The bias that it gives is the product with the centre. A team with no vector of its own has `stores` 0. */
RD_FUNCTION rd_record_terms round_vector(subject it, int depth, RD_GLOBAL u8 *record, int stores,
                                         RD_LOCAL float *lanes) {
    const float to_whole = 0x1.8p23F;
    float values[SPAN], centre[SPAN], products[SPAN] = {0}, squares[SPAN] = {0};
    rd_record_terms terms;
    terms.scale = scale_for(it, depth, lanes);
    const float inverse_scale = inverse_of(terms.scale);
    FOR_MY_SPANS(j, depth) {
        load_in_frame(it, j, values, centre);
        span8 bytes;
        FOR_SPAN(lane) {
            const float code = (values[lane] * inverse_scale + to_whole) - to_whole;
            squares[lane] += code * code;
            products[lane] += values[lane] * centre[lane];
            bytes.at[lane] = (u8)(int)code;
        }
        if (stores) *(RD_GLOBAL span8 *)(record + j) = bytes;
    }
    share_lanes(squares, lanes);
    i32 code_square = 0;
    for (int lane = 0; lane < RD_LANES; lane++) code_square += (i32)lanes[lane];
    terms.square = terms.scale * terms.scale * (float)code_square;
    terms.bias = team_sum(products, lanes);
    terms.weight = 1;
    return terms;
}

RD_FUNCTION rd_record_terms row_terms(int metric, rd_record_terms terms, float largest) {
    if (metric == RD_L2) terms.bias = 0.5F * terms.square;
    else terms.weight = inverse_of(rd_larger(terms.square, SMALLEST_INVERTED));
    terms.bias = held_within(terms.bias, 0x1p100F);
    if (!(largest < RD_INFINITY)) terms.square = rd_is_nan(largest) ? RD_NAN : RD_INFINITY;
    return terms;
}

RD_FUNCTION rd_record_terms query_terms(int metric, rd_record_terms terms, float largest, float centre_share) {
    terms.bias = metric == RD_L2 ? 1 : -centre_share;
    if (rd_is_nan(largest)) terms.square = RD_NAN;
    return terms;
}

/* Encodes `count` vectors from number `first` on, into the records from `first_record` on. */
RD_KERNEL(GROUP)
void encode(rd_graph_shape shape, i32 are_rows, i64 first, i64 first_record, i64 count, RD_GLOBAL const float *vectors,
            RD_GLOBAL const float *centre, RD_GLOBAL u8 *records) {
    RD_SHARED float all_lanes[TEAMS][LANE_PITCH];
    const int team = rd_local_id() / TEAM;
    RD_LOCAL float *lanes = all_lanes[team];
    const i64 start = rd_group_id() * RD_ENCODE_ROWS;
    for (i64 turn = start; turn < count && turn < start + RD_ENCODE_ROWS; turn += TEAMS) {
        const int is_real = turn + team < count;
        const i64 number = turn + (is_real ? team : 0);
        subject it = {vectors + (first + number) * shape.depth, centre, shape.unit, 1};
        const float largest = largest_of(it.vector, RD_F32, shape.depth, lanes);
        if (!are_rows && shape.metric != RD_L2) it = along_centre(it, shape.depth, largest, lanes);
        RD_GLOBAL u8 *record = records + (first_record + number) * shape.record_bytes;
        const rd_record_terms terms = round_vector(it, shape.depth, record, is_real, lanes);
        if (is_real && rd_local_id() % TEAM == 0)
            *(RD_GLOBAL rd_record_terms *)(record + shape.code_bytes) =
                are_rows ? row_terms(shape.metric, terms, largest)
                         : query_terms(shape.metric, terms, largest, it.centre_share);
    }
}
