/* Upkeep of the slots of inverted lists: filling, moving and reading them. A filled slot gets the terms of the lower
 * bound that docs/inverted-lists.md proves, which splits a distance as in Jégou et al., "Searching in one billion
 * vectors: re-rank with source coding" (2011), so that one table or rounded query serves all of a query's lists. */
#include "search/lists/kernels/decode.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 32, 64, 256)

/* With x the vector and c its anchor: r = x - c. */
typedef struct {
    float residual, cross, anchor, offsets, vector; /* r.r, (c - centre).r, and the squares of c - centre, o and x */
    float codes, error;                             /* the squares of the centred codes, and of what they miss */
} row_sums;

RD_FUNCTION float length_of(float square) { return rd_sqrt(square + 0x1p-110F); }

/* Gives a whole vector's residual 8-bit codes, and returns their scale. */
RD_FUNCTION float round_residual(rows_view view, stored_row stored, RD_GLOBAL const float *anchor,
                                 RD_GLOBAL u32 *words) {
    float tops[SPAN] = {0}, x[SPAN], c[SPAN], largest = 0x1p-100F;
    for (int j = 0; j < view.shape.depth; j += SPAN) {
        decode_span(view, RD_KIND_WHOLE, stored, j, x);
        load_span(anchor, RD_F32, j, c);
        FOR_SPAN(lane) tops[lane] = rd_larger(rd_abs(x[lane] - c[lane]), tops[lane]);
    }
    FOR_SPAN(lane) largest = rd_larger(tops[lane], largest);
    const float inverse = 128 / largest;
    for (int j = 0; j < view.shape.depth; j += SPAN) {
        u32 codes[SPAN];
        decode_span(view, RD_KIND_WHOLE, stored, j, x);
        load_span(anchor, RD_F32, j, c);
        FOR_SPAN(lane) codes[lane] = (u32)(int)rd_smaller(rd_larger((x[lane] - c[lane]) * inverse + 128, 0), 255);
        RD_UNROLL
        for (int lane = 0; lane < SPAN; lane += 4)
            words[(i64)(j + lane) / 4 * RD_BLOCK_SLOTS] =
                codes[lane] | codes[lane + 1] << 8 | codes[lane + 2] << 16 | codes[lane + 3] << 24;
    }
    return largest / 128;
}

RD_FUNCTION row_sums sum_row(rows_view view, stored_row stored, RD_GLOBAL const float *anchor,
                             RD_GLOBAL const u32 *words, float scale) {
    const rd_list_shape shape = view.shape;
    const float middle = 0.5F * (float)((1 << shape.bits) - 1);
    float residual[SPAN] = {0}, cross[SPAN] = {0}, apart[SPAN] = {0}, offsets[SPAN] = {0}, vector[SPAN] = {0};
    float codes[SPAN] = {0}, error[SPAN] = {0};
    for (int j = 0; j < shape.depth; j += SPAN) {
        float x[SPAN], c[SPAN], centre[SPAN], o[SPAN], widths[SPAN], u[SPAN];
        decode_span(view, shape.kind, stored, j, x);
        load_span(anchor, RD_F32, j, c);
        load_span(table_row(view, shape.metric == RD_L2 ? RD_CENTRE : RD_ZEROS), RD_F32, j, centre);
        load_span(table_row(view, RD_OFFSETS), RD_F32, j, o);
        FOR_SPAN(lane) {
            const float r = x[lane] - c[lane], away = c[lane] - centre[lane];
            residual[lane] += r * r, cross[lane] += away * r, apart[lane] += away * away;
            offsets[lane] += o[lane] * o[lane], vector[lane] += x[lane] * x[lane];
        }
        if (shape.kind == RD_KIND_PRODUCT) continue;
        load_span(table_row(view, RD_WIDTHS), RD_F32, j, widths);
        load_codes(words, shape.bits, j, u);
        FOR_SPAN(lane) {
            const float centred = j + lane < shape.dim ? u[lane] - middle : 0;
            const float missed = x[lane] - c[lane] - o[lane] - scale * widths[lane] * centred;
            codes[lane] += centred * centred, error[lane] += missed * missed;
        }
    }
    const row_sums sums = {total_of(residual), total_of(cross), total_of(apart), total_of(offsets),
                           total_of(vector),   total_of(codes), total_of(error)};
    return sums;
}

RD_FUNCTION float bias_of(rd_list_shape shape, row_sums sums, float correction) {
    const float size = sums.residual + sums.anchor + sums.offsets + sums.error + rd_abs(correction);
    if (!(size < 0x1p100F)) return -RD_INFINITY;
    if (shape.metric != RD_L2) return -shape.slack * 2 * length_of(size);
    /* A product quantiser has no error term, so its bias covers the rounding of centroid + codeword. */
    const float rounding =
        shape.kind == RD_KIND_PRODUCT && shape.by_residual ? 0x1p-46F * sums.vector / shape.slack : 0;
    return sums.residual + 2 * sums.cross + correction - shape.slack * size - rounding;
}

/* Puts rows `first` on into their `targets`: from `staged`, or from `whole`. */
RD_KERNEL(GROUP)
void fill_slots(rd_list_shape shape, RD_GLOBAL const u8 *whole, RD_GLOBAL u32 *blocks, RD_GLOBAL u32 *places,
                RD_GLOBAL const u32 *owners, RD_GLOBAL const float *centroids, RD_GLOBAL const float *tables, u32 first,
                u32 count, RD_GLOBAL const u32 *targets, RD_GLOBAL const u32 *sources, RD_GLOBAL const u32 *staged) {
    const rows_view view = {shape, whole, blocks, places, owners, centroids, tables};
    RD_FOR_GRID (item, count) {
        const u32 slot = targets[item], row = first + sources[item];
        if (slot >= shape.slots) continue; /* a damaged file's */
        RD_GLOBAL u32 *words = blocks + first_word_of(shape, slot), *terms = words + (i64)shape.words * RD_BLOCK_SLOTS;
        for (i64 column = 0; column < shape.columns && shape.kind != RD_KIND_WHOLE; column++)
            words[column * RD_BLOCK_SLOTS] = staged[(i64)sources[item] * shape.columns + column];
        terms[(i64)RD_SLOT_ROW * RD_BLOCK_SLOTS] = row;
        places[row] = slot;
        if (shape.kind != RD_KIND_WHOLE && rd_is_nan(term_of(shape, words, RD_SLOT_BIAS))) continue;

        const stored_row stored = locate(view, shape.kind, row, slot);
        RD_GLOBAL const float *anchor = shape.is_anchored ? centroid_of(view, slot) : table_row(view, RD_CENTRE);
        const float scale = shape.kind == RD_KIND_WHOLE ? round_residual(view, stored, anchor, words) : stored.scale;
        const row_sums sums = sum_row(view, stored, anchor, words, scale);
        const float correction = shape.kind == RD_KIND_RABITQ ? term_of(shape, words, RD_SLOT_CORRECTION) : 0;
        const float missed = length_of(sums.error) / shape.weight;
        terms[(i64)RD_SLOT_BIAS * RD_BLOCK_SLOTS] = rd_as_u32(bias_of(shape, sums, correction));
        if (shape.kind != RD_KIND_PRODUCT)
            terms[(i64)RD_SLOT_ERROR * RD_BLOCK_SLOTS] =
                rd_as_u32(length_of(scale * scale * sums.codes + missed * missed));
        if (shape.kind == RD_KIND_WHOLE) terms[(i64)RD_SLOT_SCALE * RD_BLOCK_SLOTS] = rd_as_u32(scale);
    }
}

/* Copies runs of `run` slots, which are numbered in runs. A source of RD_NO_ROW leaves its target vacant. No slot is
 * both a source and a target. */
RD_KERNEL(GROUP)
void move_slots(rd_list_shape shape, u32 count, u32 run, RD_GLOBAL const u32 *sources, RD_GLOBAL const u32 *targets,
                RD_GLOBAL const u32 *from, RD_GLOBAL u32 *to, RD_GLOBAL u32 *places) {
    RD_FOR_GRID (item, (i64)count * run) {
        const u32 source = sources[item / run], within = (u32)(item % run), slot = targets[item / run] * run + within;
        RD_GLOBAL u32 *words = to + first_word_of(shape, slot), *terms = words + (i64)shape.words * RD_BLOCK_SLOTS;
        if (source == RD_NO_ROW) {
            for (i64 column = 0; column < shape.columns; column++) words[column * RD_BLOCK_SLOTS] = 0;
            terms[(i64)RD_SLOT_ROW * RD_BLOCK_SLOTS] = RD_NO_ROW;
            terms[(i64)RD_SLOT_BIAS * RD_BLOCK_SLOTS] = rd_as_u32(RD_INFINITY);
            continue;
        }
        RD_GLOBAL const u32 *old = from + first_word_of(shape, source * run + within);
        for (i64 column = 0; column < shape.columns; column++)
            words[column * RD_BLOCK_SLOTS] = old[column * RD_BLOCK_SLOTS];
        const u32 row = terms[(i64)RD_SLOT_ROW * RD_BLOCK_SLOTS];
        if (row < shape.rows) places[row] = slot;
    }
}

/* Row sources[i] takes the number targets[i]. */
RD_KERNEL(GROUP)
void renumber_slots(rd_list_shape shape, u32 count, RD_GLOBAL const u32 *sources, RD_GLOBAL const u32 *targets,
                    RD_GLOBAL u32 *blocks, RD_GLOBAL u32 *places) {
    RD_FOR_GRID (item, count) {
        const u32 slot = places[targets[item]] = places[sources[item]];
        if (slot < shape.slots)
            blocks[first_word_of(shape, slot) + (i64)(shape.words + RD_SLOT_ROW) * RD_BLOCK_SLOTS] = targets[item];
    }
}

/* Writes as f32 the rows from `first` on, or those listed. A row that has no code is NaN. */
RD_KERNEL(GROUP)
void decode_rows(rd_list_shape shape, RD_GLOBAL const u8 *whole, RD_GLOBAL const u32 *blocks,
                 RD_GLOBAL const u32 *places, RD_GLOBAL const u32 *owners, RD_GLOBAL const float *centroids,
                 RD_GLOBAL const float *tables, u32 first, u32 count, i32 is_listed, RD_GLOBAL const u32 *listed,
                 RD_GLOBAL float *to) {
    const rows_view view = {shape, whole, blocks, places, owners, centroids, tables};
    RD_FOR_GRID (item, (i64)count * TEAM) {
        const u32 row = is_listed ? listed[item / TEAM] : first + (u32)(item / TEAM);
        const stored_row stored = locate(view, shape.kind, row, slot_of(view, row));
        const int is_void = shape.kind != RD_KIND_WHOLE && rd_is_nan(term_of(shape, stored.words, RD_SLOT_BIAS));
        for (int j = (int)(item % TEAM) * SPAN; j < shape.depth; j += RD_LANES) {
            float x[SPAN];
            decode_span(view, shape.kind, stored, j, x);
            FOR_SPAN(lane)
            to[item / TEAM * shape.depth + j + lane] = is_void && j + lane < shape.dim ? RD_NAN : x[lane];
        }
    }
}

/* Writes the fields of the rows from `first` on. A row that has no code gets RD_NO_ROW in `owned`, others their list.
 */
RD_KERNEL(GROUP)
void read_slots(rd_list_shape shape, RD_GLOBAL const u8 *whole, RD_GLOBAL const u32 *blocks,
                RD_GLOBAL const u32 *places, RD_GLOBAL const u32 *owners, RD_GLOBAL const float *centroids,
                RD_GLOBAL const float *tables, u32 first, u32 count, RD_GLOBAL u16 *fields, RD_GLOBAL u32 *owned,
                RD_GLOBAL float *factors) {
    (void)whole, (void)centroids, (void)tables;
    RD_FOR_GRID (item, count) {
        const u32 slot = places[first + item] < shape.slots ? places[first + item] : 0;
        RD_GLOBAL const u32 *words = blocks + first_word_of(shape, slot);
        const u32 list = owners[slot / RD_BLOCK_SLOTS];
        owned[item] = rd_is_nan(term_of(shape, words, RD_SLOT_BIAS)) ? RD_NO_ROW : list < shape.lists ? list : 0;
        for (int i = 0; i < RD_RABITQ_FACTORS && shape.kind == RD_KIND_RABITQ; i++)
            factors[item * RD_RABITQ_FACTORS + i] = term_of(shape, words, RD_SLOT_SCALE + i);
        for (int j = 0; j < shape.fields && shape.kind != RD_KIND_WHOLE; j++)
            fields[item * shape.fields + j] =
                shape.kind == RD_KIND_PRODUCT ? (u16)field_of(shape, words, j)
                                              : (u8)(quad_of(words + (i64)(j / RD_LANES) * shape.bits * RD_BLOCK_SLOTS,
                                                             shape.bits, j % RD_LANES / 4) >>
                                                     8 * (j % 4));
    }
}
