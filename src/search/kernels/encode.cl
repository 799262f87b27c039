/* Rounds vectors to 8-bit codes, each with a scale of its own, and records how far rounding moved them. Keeping the
 * error beside the code is what turns an estimate into a bound, as in the VA-file (Weber, Schek and Blott, "A
 * quantitative analysis and performance study for similarity-search methods in high-dimensional spaces", 1998).
 * A team of threads takes each vector. */
#include "search/kernels/bound.cl"
#include "search/kernels/norms.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 64, 128)

enum { TEAMS = RD_THREADS(GROUP) / TEAM };

/* A vector, and how it is brought into the frame: (vector * norm - centre_share * centre) * unit. */
typedef struct {
    RD_GLOBAL const void *vector;
    RD_GLOBAL const float *centre;
    int type;
    rd_norm norm;
    float centre_share;
} subject;

RD_FUNCTION subject subject_of(rd_space space, RD_GLOBAL const void *vector, int type, RD_GLOBAL const float *centre,
                               RD_LOCAL float *lanes) {
    subject it = {vector, centre, type, {1, 1}, 1};
    if (space.metric == RD_COSINE) it.norm = norm_of(vector, type, space.depth, lanes);
    return it;
}

RD_FUNCTION void load_in_frame(rd_space space, subject it, int j, float *values) {
    float centre[SPAN];
    load_span(it.vector, it.type, j, values);
    load_span(it.centre, RD_F32, j, centre);
    FOR_SPAN(lane) {
        const float normalised = values[lane] * it.norm.power * it.norm.inverse_length;
        values[lane] = rd_fma(-it.centre_share, centre[lane], normalised) * space.unit;
    }
}

typedef struct {
    float along_centre, square, centre_square;
} products;

RD_FUNCTION products products_of(rd_space space, subject it, RD_LOCAL float *lanes) {
    float values[SPAN], centre[SPAN], along[SPAN] = {0}, squares[SPAN] = {0}, centre_squares[SPAN] = {0};
    FOR_MY_SPANS(j, space.depth) {
        load_in_frame(space, it, j, values);
        load_span(it.centre, RD_F32, j, centre);
        FOR_SPAN(lane) {
            const float c = centre[lane] * space.unit;
            along[lane] = rd_fma(values[lane], c, along[lane]);
            squares[lane] = rd_fma(values[lane], values[lane], squares[lane]);
            centre_squares[lane] = rd_fma(c, c, centre_squares[lane]);
        }
    }
    products sums;
    sums.along_centre = team_sum(along, lanes);
    sums.square = team_sum(squares, lanes);
    sums.centre_square = team_sum(centre_squares, lanes);
    return sums;
}

RD_FUNCTION int products_in_reach(rd_space space, products sums) {
    return sums.square <= space.reach * space.reach && sums.centre_square <= space.reach * space.reach;
}

RD_FUNCTION u32 slot_of(rd_code_layout layout, u32 row) {
    return layout.interleaved ? (row & ~127U) | (row & 30) << 2 | (row >> 4 & 6) | (row & 1) : row;
}

RD_FUNCTION void store_codes(rd_code_layout layout, RD_GLOBAL u8 *first_chunk, int j, const float *codes) {
    span8 bytes;
    FOR_SPAN(lane) bytes.at[lane] = (u8)((int)codes[lane] + layout.offset);
    RD_UNROLL
    for (int lane = 0; lane < SPAN; lane += 4) {
        const int within = (j + lane) & ((1 << layout.chunk_log2) - 1);
        const u8 *four = bytes.at + lane;
        *(RD_GLOBAL u32 *)(first_chunk + (i64)(j + lane - within) * layout.panel + within) =
            four[0] | (u32)four[1] << 8 | (u32)four[2] << 16 | (u32)four[3] << 24;
    }
}

/* A team with no vector of its own goes through the motions, with `stores` 0. */
RD_FUNCTION rounding round_vector(rd_space space, subject it, rd_code_layout layout, RD_GLOBAL u8 *all_codes, u32 slot,
                                  int stores, RD_LOCAL float *lanes) {
    const float to_whole = 0x1.8p23F, largest_code = (float)layout.largest;
    const u32 in_panel = slot % (u32)layout.panel;
    RD_GLOBAL u8 *first_chunk = all_codes + (i64)(slot - in_panel) * space.depth + (in_panel << layout.chunk_log2);
    float values[SPAN], largest[SPAN] = {0}, codes[SPAN], residuals[SPAN] = {0}, squares[SPAN] = {0}, sums[SPAN] = {0};
    FOR_MY_SPANS(j, space.depth) {
        load_in_frame(space, it, j, values);
        FOR_SPAN(lane) largest[lane] = larger_magnitude(largest[lane], values[lane]);
    }
    rounding result;
    result.scale = rd_larger(team_largest(largest, lanes) / largest_code, SMALLEST_SCALE);
    const float inverse_scale = 1 / result.scale;
    FOR_MY_SPANS(j, space.depth) {
        load_in_frame(space, it, j, values);
        FOR_SPAN(lane) {
            const float whole = rd_fma(values[lane], inverse_scale, to_whole) - to_whole;
            codes[lane] = rd_smaller(rd_larger(whole, -largest_code), largest_code);
            const float residual = rd_fma(-result.scale, codes[lane], values[lane]);
            residuals[lane] = rd_fma(residual, residual, residuals[lane]);
            squares[lane] = rd_fma(codes[lane], codes[lane], squares[lane]);
            sums[lane] += codes[lane];
        }
        if (stores) store_codes(layout, first_chunk, j, codes);
    }
    result.square = team_sum(squares, lanes) * result.scale * result.scale;
    result.error = rounding_error(space, team_sum(residuals, lanes), result.square);
    result.code_sum = team_sum(sums, lanes);
    result.in_reach = rd_sqrt(result.square) + result.error <= space.reach; /* false for NaN */
    return result;
}

/* The number of this team's vector in a turn of its group. */
#define FOR_TURNS(turn, count)                                                                                         \
    for (i64 turn = rd_group_id() * RD_ENCODE_ROWS; turn < (count) && turn < (rd_group_id() + 1) * RD_ENCODE_ROWS;     \
         turn += TEAMS)

/* Encodes `count` rows: those from `first` on or, if `listed`, those in `list`. */
RD_KERNEL(GROUP)
void encode_rows(rd_space space, rd_code_layout layout, u32 first, u32 count, u32 listed, RD_GLOBAL const u32 *list,
                 RD_GLOBAL const u8 *vectors, RD_GLOBAL const float *centre, RD_GLOBAL u8 *codes,
                 RD_GLOBAL float *terms, RD_GLOBAL rd_norm *norms) {
    RD_SHARED float all_lanes[TEAMS][LANE_PITCH];
    const int team = rd_local_id() / TEAM;
    RD_LOCAL float *lanes = all_lanes[team];
    FOR_TURNS(turn, count) {
        const int is_real = turn + team < count;
        const u32 number = (u32)turn + (is_real ? (u32)team : 0), row = listed ? list[number] : first + number;
        const u32 slot = slot_of(layout, row);
        const subject it =
            subject_of(space, vectors + (i64)row * space.depth * bytes_of(space.storage), space.storage, centre, lanes);
        products sums = {0, 0, 0};
        if (space.metric == RD_INNER_PRODUCT) sums = products_of(space, it, lanes);
        rounding rounded = round_vector(space, it, layout, codes, slot, is_real, lanes);
        rounded.in_reach &= products_in_reach(space, sums);
        if (is_real && rd_local_id() % TEAM == 0) {
            float mine[RD_ROW_TERMS];
            row_terms(space, rounded, sums.along_centre, mine);
            RD_GLOBAL float *tile = terms + (i64)(slot / RD_TILE_ROWS) * RD_ROW_TERMS * RD_TILE_ROWS;
            RD_UNROLL
            for (int term = 0; term < RD_ROW_TERMS; term++)
                tile[term * RD_TILE_ROWS + slot % RD_TILE_ROWS] = mine[term];
            if (space.metric == RD_COSINE) norms[row] = it.norm;
        }
    }
}

/* Encodes the queries from `first` on, and starts their searches with nothing found and the given cutoff. */
RD_KERNEL(GROUP)
void encode_queries(rd_space space, rd_code_layout layout, u32 first, u32 count, u32 cutoff_key,
                    RD_GLOBAL const float *queries, RD_GLOBAL const float *centre, RD_GLOBAL u8 *codes,
                    RD_GLOBAL rd_query_terms *terms, RD_GLOBAL rd_query_state *states) {
    RD_SHARED float all_lanes[TEAMS][LANE_PITCH];
    const int team = rd_local_id() / TEAM;
    RD_LOCAL float *lanes = all_lanes[team];
    FOR_TURNS(turn, count) {
        const int is_real = turn + team < count;
        const u32 query = (u32)turn + (is_real ? (u32)team : 0);
        subject it = subject_of(space, queries + ((i64)first + query) * space.depth, RD_F32, centre, lanes);
        products sums = {0, 0, 0};
        if (space.metric == RD_INNER_PRODUCT) { /* take out as much of the centre as this query has in it */
            it.centre_share = 0;
            sums = products_of(space, it, lanes);
            it.centre_share = sums.centre_square > 0x1p-20F ? sums.along_centre / sums.centre_square : 0;
        }
        const rounding rounded = round_vector(space, it, layout, codes, query, is_real, lanes);
        const float largest = largest_of(it.vector, RD_F32, space.depth, lanes);
        if (is_real && rd_local_id() % TEAM == 0) {
            const float length = rd_sqrt(sums.square) + SMALLEST_ERROR;
            rd_query_state state;
            state.cutoff_id = RD_LOWEST_ID;
            state.cutoff_key = cutoff_key;
            state.found = 0;
            state.measured = 0;
            state.kind = rd_is_nan(largest)                             ? RD_NAN_QUERY
                         : !rd_as_u32(largest) && space.metric != RD_L2 ? RD_ZERO_QUERY
                                                                        : RD_ORDINARY_QUERY;
            state.norm = it.norm;
            state.inverse_scale = rounded.in_reach && products_in_reach(space, sums) ? 1 / rounded.scale : 0;
            state.square = rounded.square;
            state.error = rounded.error + 5 * space.slack * length;
            state.along_centre = it.centre_share;
            state.at_centre = sums.along_centre;
            state.reach_product = length * (rd_sqrt(sums.centre_square) + SMALLEST_ERROR);
            states[query] = state;
            terms[query].code_sum = (i32)rounded.code_sum;
            set_query_terms(space, state, terms + query);
        }
    }
}
