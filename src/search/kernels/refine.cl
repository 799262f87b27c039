/* Computes the canonical distance of each row that survived a filter, keeps the best, and tightens the query's cutoff
 * for the next round: the second half of filter-and-refine search (Seidl and Kriegel, "Optimal multi-step k-nearest
 * neighbor search", 1998). One group takes one query. With no bits to read it is the plain scan. */
#include "parallel/kernels/sorted.cl"
#include "search/kernels/bound.cl"
#include "search/kernels/lanes.cl"
#include "search/kernels/tiles.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 32, 64, 256, 512, 1024)
RD_TUNE(LISTED, 512, 256, 1024, 2048) /* survivors taken from the bits at a time */
RD_TUNE(MEASURED, 32, 16, 64, 128)    /* distances computed at a time */
RD_TUNE(FRESH, 256, 128, 512, 1024)   /* results gathered before a merge */
RD_TUNE(UNROLL, 4, 1, 2, 8)
RD_TUNE(THREADS_PER_UNIT, 1024, 1280, 1536, 2048) /* which limits the registers of each */
RD_REQUIRE(FRESH >= 2 * MEASURED && FRESH <= (int)RD_MOST_SORTED)

RD_SETTING(BATCH, 5120, 512, 1024, 2048, 2560, 3584, 10240) /* most queries in flight on one queue */
RD_SETTING(BATCH_MIB, 8, 2, 4, 16, 32)                      /* and the most that they may take to upload */
RD_SETTING(BITS_MIB, 96, 2, 4, 8, 16, 32, 64)
RD_SETTING(FIRST_ROWS, 32, 64, 128, 256, 512)
/* What one more round costs, as the bytes of vectors that could be measured instead. */
RD_SETTING(ROUND_KIB_PER_UNIT, 256, 0, 16, 32, 64, 128, 512, 1024)
RD_SETTING(ROUND_KIB_PER_QUERY, 8, 0, 1, 2, 4, 16, 32)

enum { QUAD_ROWS = 128, QUAD_LOADS = 4 };

typedef struct {
    float lanes[MEASURED][LANE_PITCH];
    i64 fresh_ids[FRESH];
    u32 fresh_keys[FRESH], ranks[FRESH];
    u32 rows[LISTED];
    rd_atomic listed, accepted; /* they only ever grow, which spares the barriers around a reset */
} workspace;

/* What a survivor must also pass. */
typedef struct {
    RD_GLOBAL const u32 *allowed;
    RD_GLOBAL const i64 *ids;
    i64 id_to_beat;
    int has_filter, all_tie;
} sieve;

/* Takes room in the list for a word's rows, and fills it if they fit. */
RD_FUNCTION void list_word(rd_round round, u32 place, u32 word, sieve also, u32 listed_before,
                           RD_LOCAL workspace *work) {
    if (!word || place < round.first || place >= round.end) return;
    const u32 row = row_at(round, place);
    word = only_real_rows(round, row, word);
    if (word && also.has_filter) word &= also.allowed[row / 32];
    for (u32 left = also.all_tie ? word : 0; left; left &= left - 1)
        word &= ~((u32)(also.ids[row + (u32)rd_lowest_bit(left)] >= also.id_to_beat) << rd_lowest_bit(left));
    const u32 count = (u32)rd_popcount(word);
    u32 at = rd_atomic_add(&work->listed, count, RD_RELAXED, RD_GROUP) - listed_before;
    if (at + count <= LISTED)
        for (; word; word &= word - 1) work->rows[at++] = row + (u32)rd_lowest_bit(word);
}

/* Lists the survivors in `quads` runs of 128 places. Nearly all words are 0, so it keeps several loads in flight. */
RD_FUNCTION void list_survivors(rd_round round, RD_GLOBAL const rd_u32x4 *bits, u32 first_quad, int quads, sieve also,
                                u32 listed_before, RD_LOCAL workspace *work) {
    const u32 skipped = first_quad - round.origin * (RD_TILE_ROWS / QUAD_ROWS);
    for (int start = rd_local_id(); start < quads; start += QUAD_LOADS * rd_local_size()) {
        u32 occupied = 0;
        RD_UNROLL
        for (int load = 0; load < QUAD_LOADS; load++) {
            const int quad = start + load * rd_local_size();
            rd_u32x4 words = {{1, 0, 0, 0}};
            if (round.words) words = bits[skipped + rd_least(quad, quads - 1)];
            occupied |= (u32)(!is_all_zero(words) && quad < quads) << load;
        }
        for (; occupied; occupied &= occupied - 1) {
            const u32 quad = (u32)(start + rd_lowest_bit(occupied) * rd_local_size());
            RD_UNROLL_BY(1)
            for (u32 word = 0; word < 4; word++)
                list_word(round, (first_quad + quad) * QUAD_ROWS + 32 * word,
                          round.words ? bits[skipped + quad].at[word] : ~0U, also, listed_before, work);
        }
    }
}

/* Fills the lanes of `count` listed rows. Metric and type are constants wherever this is inlined. */
RD_FUNCTION void accumulate(int metric, int type, int depth, RD_GLOBAL const float *query, float query_power,
                            RD_GLOBAL const u8 *vectors, RD_GLOBAL const rd_norm *norms, int first, int count,
                            RD_LOCAL workspace *work) {
    const int row_bytes = depth * bytes_of(type);
    RD_FOR_GROUP (item, count * TEAM) {
        const int member = item % TEAM, slot = item / TEAM;
        const u32 row = work->rows[first + slot];
        RD_GLOBAL const u8 *vector = vectors + (i64)row * row_bytes;
        if (slot + 2 < count)
            rd_prefetch(vectors + (i64)work->rows[first + slot + 2] * row_bytes, rd_least(row_bytes, 512));
        const float row_power = metric == RD_COSINE ? norms[row].power : 1;
        float sums[SPAN] = {0};
        RD_UNROLL_BY(UNROLL)
        for (int j = 0; j < depth; j += RD_LANES) {
            float q[SPAN], x[SPAN];
            load_span(query, RD_F32, j + member * SPAN, q);
            load_span(vector, type, j + member * SPAN, x);
            FOR_SPAN(lane) sums[lane] = take_in(metric, q[lane] * query_power, x[lane] * row_power, sums[lane]);
        }
        FOR_SPAN(lane) work->lanes[slot][member * SPAN + lane] = sums[lane];
    }
}

RD_FUNCTION void accumulate_any_metric(rd_space space, int type, RD_GLOBAL const float *query, float query_power,
                                       RD_GLOBAL const u8 *vectors, RD_GLOBAL const rd_norm *norms, int first,
                                       int count, RD_LOCAL workspace *work) {
    if (space.metric == RD_L2) accumulate(RD_L2, type, space.depth, query, 1, vectors, norms, first, count, work);
    else if (space.metric == RD_INNER_PRODUCT)
        accumulate(RD_INNER_PRODUCT, type, space.depth, query, 1, vectors, norms, first, count, work);
    else accumulate(RD_COSINE, type, space.depth, query, query_power, vectors, norms, first, count, work);
}

RD_FUNCTION void accumulate_any(rd_space space, RD_GLOBAL const float *query, float query_power,
                                RD_GLOBAL const u8 *vectors, RD_GLOBAL const rd_norm *norms, int first, int count,
                                RD_LOCAL workspace *work) {
    switch (space.storage) {
    case RD_F32: accumulate_any_metric(space, RD_F32, query, query_power, vectors, norms, first, count, work); break;
    case RD_F16: accumulate_any_metric(space, RD_F16, query, query_power, vectors, norms, first, count, work); break;
    case RD_BF16: accumulate_any_metric(space, RD_BF16, query, query_power, vectors, norms, first, count, work); break;
    case RD_U8: accumulate_any_metric(space, RD_U8, query, query_power, vectors, norms, first, count, work); break;
    default: accumulate_any_metric(space, RD_I8, query, query_power, vectors, norms, first, count, work); break;
    }
}

RD_FUNCTION u32 key_of_lanes(int metric, RD_LOCAL const float *lanes, rd_norm query, RD_GLOBAL const rd_norm *norms,
                             u32 row) {
    float distance = add_lanes(lanes);
    if (metric == RD_COSINE)
        distance = rd_smaller(1, rd_larger(-1, distance * query.inverse_length * norms[row].inverse_length));
    return key_of(distance, metric);
}

/* `keys` and `ids` are the queries' lists, or with `owners` and `pooled` the pool: see rd_sink. */
RD_KERNEL_PACKED(GROUP, THREADS_PER_UNIT / GROUP)
void refine(rd_space space, rd_round round, rd_sink sink, RD_GLOBAL const u8 *restrict vectors,
            RD_GLOBAL const rd_norm *restrict norms, RD_GLOBAL const i64 *restrict row_ids,
            RD_GLOBAL const u32 *restrict allowed, RD_GLOBAL const float *restrict queries,
            RD_GLOBAL const u32 *restrict bits, RD_GLOBAL rd_query_state *states, RD_GLOBAL rd_query_terms *terms,
            RD_GLOBAL u32 *keys, RD_GLOBAL i64 *ids, RD_GLOBAL u32 *owners, RD_GLOBAL rd_atomic *pooled) {
    RD_SHARED workspace work;
    const i64 query = rd_group_id();
    const rd_norm norm = states[query].norm;
    const int kind = states[query].kind;
    i64 cutoff_id = states[query].cutoff_id;
    u32 cutoff_key = states[query].cutoff_key, found = states[query].found, measured = 0;
    keys += query * sink.k;
    ids += query * sink.k;
    if (rd_local_id() == 0) {
        rd_atomic_store(&work.listed, 0, RD_RELAXED, RD_GROUP);
        rd_atomic_store(&work.accepted, 0, RD_RELAXED, RD_GROUP);
    }
    rd_barrier();

    /* One loop does whichever step is due, so that each step's code and barriers exist once. The window of bits is
     * narrowed when its survivors overflow the list, and widened when they are few. */
    const u32 end_quad = (round.end + QUAD_ROWS - 1) / QUAD_ROWS, narrowest = LISTED / QUAD_ROWS;
    u32 quad = kind == RD_NAN_QUERY ? end_quad : round.first / QUAD_ROWS;
    u32 window = round.words ? end_quad - quad : narrowest;
    u32 listed_before = 0, accepted_before = 0;
    int first = 0, listed = 0, fresh = 0;
    while (quad < end_quad || first < listed || fresh > 0) {
        if (fresh + MEASURED > FRESH || (first == listed && quad == end_quad)) {
            rd_group_sort(work.fresh_keys, work.fresh_ids, fresh);
            found = rd_group_merge(keys, ids, found, sink.k, work.fresh_keys, work.fresh_ids, fresh, work.ranks);
            if (found == sink.k) cutoff_key = keys[found - 1], cutoff_id = ids[found - 1];
            accepted_before += (u32)fresh;
            fresh = 0;
        } else if (first == listed) {
            const u32 quads = window < end_quad - quad ? window : end_quad - quad;
            const sieve also = {allowed, row_ids, cutoff_id, (int)sink.has_filter,
                                kind == RD_ZERO_QUERY && cutoff_key <= rd_key_of(0, space.metric)};
            list_survivors(round, (RD_GLOBAL const rd_u32x4 *)(round.words ? bits + query * round.words : bits), quad,
                           (int)quads, also, listed_before, &work);
            rd_barrier();
            const u32 count = rd_atomic_load(&work.listed, RD_RELAXED, RD_GROUP) - listed_before;
            rd_barrier();
            listed_before += count;
            first = 0;
            listed = count <= LISTED ? (int)count : 0;
            measured += (u32)listed;
            quad += count <= LISTED ? quads : 0;
            window = count > LISTED ? quads / (2 * count / LISTED) : count < LISTED / 4 ? 2 * quads : quads;
            window = window < narrowest ? narrowest : window;
        } else {
            const int count = rd_least(MEASURED, listed - first);
            accumulate_any(space, queries + query * space.depth, norm.power, vectors, norms, first, count, &work);
            rd_barrier();
            RD_FOR_GROUP (slot, count) {
                const u32 row = work.rows[first + slot];
                const u32 key = key_of_lanes(space.metric, work.lanes[slot], norm, norms, row);
                if (key > cutoff_key || !rd_precedes(key, row_ids[row], cutoff_key, cutoff_id)) continue;
                if (sink.k) {
                    const u32 at = rd_atomic_add(&work.accepted, 1, RD_RELAXED, RD_GROUP) - accepted_before;
                    work.fresh_keys[at] = key, work.fresh_ids[at] = row_ids[row];
                } else {
                    const u32 at = rd_atomic_add(pooled, 1, RD_RELAXED, RD_DEVICE);
                    if (at < sink.capacity) keys[at] = key, ids[at] = row_ids[row], owners[at] = (u32)query;
                }
            }
            rd_barrier();
            first += count;
            fresh = (int)(rd_atomic_load(&work.accepted, RD_RELAXED, RD_GROUP) - accepted_before);
        }
    }
    rd_barrier();

    if (rd_local_id() == 0) {
        rd_query_state state = states[query];
        state.cutoff_id = cutoff_id, state.cutoff_key = cutoff_key, state.found = found, state.measured += measured;
        states[query] = state;
        set_query_terms(space, state, terms + query);
    }
    for (i64 rank = rd_local_id(); sink.is_last && rank < sink.k; rank += rd_local_size()) {
        keys[rank] = rd_distance_bits_of(rank < found ? keys[rank] : RD_WORST_KEY, space.metric);
        if (rank >= found) ids[rank] = -1;
    }
}
