/* Gets a batch of queries ready for their lists: rounds them, finds the terms of their bounds, and groups the probes by
 * list with a counting sort, so that a list is read once for many queries (André et al., "Quicker ADC", 2021). */
#include "search/kernels/lanes.cl"
#include "search/lists/kernels/lookup.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 64, 32, 128, 256)
RD_TUNE(WIDE_GROUP, 256, 64, 128, 512, 1024)

/* y is the query, less the centre under L2. */
typedef struct {
    RD_GLOBAL const float *query, *origin, *widths;
} query_view;

typedef struct {
    float square, at_offsets, at_centre; /* y.y, y.o and y.centre */
    float largest;                       /* of y times the widths */
    int has_nan;
} query_sums;

RD_FUNCTION query_sums sum_query(query_view view, int depth, RD_GLOBAL const float *tables) {
    float square[SPAN] = {0}, at_offsets[SPAN] = {0}, at_centre[SPAN] = {0}, tops[SPAN] = {0};
    for (int j = 0; j < depth; j += SPAN) {
        float q[SPAN], origin[SPAN], widths[SPAN], o[SPAN], centre[SPAN];
        load_span(view.query, RD_F32, j, q);
        load_span(view.origin, RD_F32, j, origin);
        load_span(view.widths, RD_F32, j, widths);
        load_span(tables + (i64)RD_OFFSETS * depth, RD_F32, j, o);
        load_span(tables + (i64)RD_CENTRE * depth, RD_F32, j, centre);
        FOR_SPAN(lane) {
            const float y = q[lane] - origin[lane];
            square[lane] += y * y, at_offsets[lane] += y * o[lane], at_centre[lane] += y * centre[lane];
            tops[lane] = rd_larger(rd_abs(y * widths[lane]), tops[lane]);
        }
    }
    query_sums sums = {total_of(square), total_of(at_offsets), total_of(at_centre), 0x1p-100F,
                       rd_is_nan(total_of(square))};
    FOR_SPAN(lane) sums.largest = rd_larger(tops[lane], sums.largest);
    return sums;
}

/* Sets the terms but for the metric's factor. */
RD_FUNCTION void round_query(rd_list_shape shape, int largest_code, query_view view, query_sums sums,
                             RD_GLOBAL u32 *codes, rd_probe_terms *terms) {
    const float top = (float)largest_code, inverse = top / sums.largest;
    float missed[SPAN] = {0}, total[SPAN] = {0};
    for (int j = 0; j < shape.depth; j += SPAN) {
        float q[SPAN], origin[SPAN], widths[SPAN];
        u32 rounded[SPAN];
        load_span(view.query, RD_F32, j, q);
        load_span(view.origin, RD_F32, j, origin);
        load_span(view.widths, RD_F32, j, widths);
        FOR_SPAN(lane) {
            const float value = rd_smaller(rd_larger((q[lane] - origin[lane]) * widths[lane] * inverse, -top), top);
            const int code = (int)(value + 128.5F) - 128;
            missed[lane] += (value - (float)code) * (value - (float)code), total[lane] += (float)code;
            rounded[lane] = (u32)code & 0xff;
        }
        RD_UNROLL
        for (int lane = 0; lane < SPAN; lane += 4)
            codes[(j + lane) / 4] =
                rounded[lane] | rounded[lane + 1] << 8 | rounded[lane + 2] << 16 | rounded[lane + 3] << 24;
    }
    terms->code_sum = (i32)total_of(total);
    terms->first_sum = -terms->code_sum * ((1 << shape.bits) - 1) / 2;
    terms->product_factor = 1 / inverse;
    const float own = rd_sqrt(total_of(missed)) + 1 / rd_sqrt((float)shape.dim); /* the halving above rounds too */
    const float theirs = shape.weight * rd_sqrt(sums.square + 0x1p-110F) * inverse;
    terms->error_factor = rd_sqrt(own * own + theirs * theirs) / inverse * (1 + shape.slack);
}

/* A CPU counts the bits in which a binary query differs, so its codes, which are odd but for the padding,
 * become a slot's words. */
RD_FUNCTION void pack_signs(int depth, int largest_code, RD_GLOBAL u32 *codes, rd_probe_terms *terms) {
    for (int word = 0; word < depth / RD_LANES; word++) {
        u32 bits = 0;
        for (int quad = 0; quad < 8; quad++)
            bits |= (~codes[8 * word + quad] >> 7 & codes[8 * word + quad] & 0x01010101U) << quad;
        codes[word] = bits;
        terms->first_sum += largest_code * rd_popcount(bits);
    }
    terms->code_sum = largest_code;
}

/* Fits a look-up table's steps to the most that any part of the query can make of the codewords' box. */
RD_FUNCTION void span_table(rd_list_shape shape, query_view view, rd_probe_terms *terms) {
    float reach = 0x1p-100F;
    for (int j = 0; j < shape.dim;) {
        float part = 0;
        for (const int end = j + shape.part; j < end; j++)
            part += rd_abs(view.query[j] - view.origin[j]) * view.widths[j];
        reach = rd_larger(part, reach);
    }
    terms->reach = reach * (1 + shape.slack);
    terms->inverse_step = (float)(top_entry_of(shape) - 1) / (2 * terms->reach);
    terms->product_factor = 1 / terms->inverse_step;
}

/* `nearest` and `distances` are the queries' lists and their distances from those centroids, if there are any. */
RD_KERNEL(GROUP)
void plan_probes(rd_list_shape shape, rd_list_task task, RD_GLOBAL const float *restrict tables,
                 RD_GLOBAL const rd_extent *restrict extents, RD_GLOBAL const float *restrict queries,
                 RD_GLOBAL const i64 *restrict nearest, RD_GLOBAL const float *restrict distances,
                 RD_GLOBAL u32 *restrict codes, RD_GLOBAL rd_probe_terms *restrict all_terms,
                 RD_GLOBAL rd_probe *restrict probes, RD_GLOBAL rd_atomic *restrict tallies) {
    const int is_l2 = shape.metric == RD_L2;
    const float factor = is_l2 ? 2 : 1;
    const i64 earlier = (i64)task.first_query * task.probes;
    RD_FOR_GRID (query, task.queries) {
        const query_view view = {queries + (task.first_query + query) * shape.depth,
                                 tables + (i64)(is_l2 ? RD_CENTRE : RD_ZEROS) * shape.depth,
                                 tables + (i64)RD_WIDTHS * shape.depth};
        const query_sums sums = sum_query(view, shape.depth, tables);
        rd_probe_terms terms = {is_l2 ? 1 : rd_sqrt(sums.square + 0x1p-110F), 0, 0, 0, 0, 0, 0};
        if (shape.kind == RD_KIND_PRODUCT) span_table(shape, view, &terms);
        else round_query(shape, task.largest_code, view, sums, codes + query * (shape.depth / 4), &terms);
        if (TEAM == 1 && shape.is_binary)
            pack_signs(shape.depth, task.largest_code, codes + query * (shape.depth / 4), &terms);
        if (TEAM == 1 && shape.kind == RD_KIND_PRODUCT && task.has_minima)
            fill_table(shape, terms, view.query, tables, (RD_GLOBAL u8 *)codes + query * rd_table_bytes(shape));
        terms.product_factor *= factor, terms.error_factor *= factor;
        all_terms[query] = terms;

        const float range = factor * terms.reach * (float)shape.fields;
        const float base = range * (1 - 2 * shape.slack) - factor * sums.at_offsets -
                           (is_l2 ? 2 * shape.slack * sums.square : 0) - 0x1p-100F;
        const int is_tame = sums.square < 0x1p100F && sums.largest < 0x1p100F;
        u32 end = 0;
        for (i64 at = query * task.probes; at < (query + 1) * task.probes; at++) {
            const i64 list = shape.lists ? nearest[earlier + at] : 0;
            rd_probe probe = {RD_NO_ROW, 0, end, -RD_INFINITY};
            const u32 blocks = list >= 0 && !sums.has_nan ? extents[list].blocks : 0;
            if (blocks && (!task.has_minima || blocks <= task.pitch - end)) { /* a damaged graph may repeat a list */
                const float apart = shape.is_anchored ? distances[earlier + at] : is_l2 ? sums.square : sums.at_centre;
                probe.list = (u32)list, probe.first_block = extents[list].first, probe.end = end += blocks;
                if (is_tame && rd_abs(apart) < 0x1p100F)
                    probe.start = base + (is_l2 ? apart * (1 - shape.slack) : -apart);
                if (task.has_minima) (void)rd_atomic_add(tallies + list, 1, RD_RELAXED, RD_DEVICE);
            }
            probes[at] = probe;
        }
    }
}

RD_FUNCTION u32 tiles_of(u32 probes, u32 blocks) {
    return (probes + RD_TILE_QUERIES - 1) / RD_TILE_QUERIES * ((blocks + RD_TILE_BLOCKS - 1) / RD_TILE_BLOCKS);
}

/* One group sums the tallies, and leaves in each the place of its list's first probe. */
RD_KERNEL(WIDE_GROUP)
void start_lists(u32 lists, RD_GLOBAL const rd_extent *extents, RD_GLOBAL u32 *tallies,
                 RD_GLOBAL rd_list_start *starts) {
    RD_SHARED rd_list_start totals[RD_THREADS(WIDE_GROUP)];
    const u32 share = (lists + (u32)rd_local_size() - 1) / (u32)rd_local_size(), first = share * (u32)rd_local_id();
    const u32 end = first + share < lists ? first + share : lists;
    rd_list_start sum = {0, 0};
    for (u32 list = first; list < end; list++)
        sum.probe += tallies[list], sum.tile += tiles_of(tallies[list], extents[list].blocks);
    totals[rd_local_id()] = sum;
    rd_barrier();
    sum.probe = sum.tile = 0;
    for (int other = 0; other < rd_local_id(); other++)
        sum.probe += totals[other].probe, sum.tile += totals[other].tile;
    for (u32 list = first; list < end; list++) {
        const u32 tally = tallies[list];
        starts[list] = sum, tallies[list] = sum.probe;
        sum.probe += tally, sum.tile += tiles_of(tally, extents[list].blocks);
    }
    if (rd_local_id() == rd_local_size() - 1) starts[lists] = sum;
}

RD_KERNEL(WIDE_GROUP)
void group_probes(u32 count, RD_GLOBAL const rd_probe *probes, RD_GLOBAL rd_atomic *next, RD_GLOBAL u32 *grouped) {
    RD_FOR_GRID (at, count)
        if (probes[at].list != RD_NO_ROW)
            grouped[rd_atomic_add(next + probes[at].list, 1, RD_RELAXED, RD_DEVICE)] = (u32)at;
}
