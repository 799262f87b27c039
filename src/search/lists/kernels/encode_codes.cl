/* Turns vectors into codes, a thread to a row. Scalar codes are Faiss's. RaBitQ (Gao and Long, 2024, and with more bits
 * Gao et al., 2025) keeps the point of a grid whose direction is nearest a rotated residual's, and scales it so that
 * its product with a query is an unbiased estimate of the residual's.
 *
 * Fields are u16, row by row. A staged row is the words of its future slot, side by side. */
#include "search/kernels/norms.cl"
#include "search/lists/kernels/packing.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 128, 32, 64, 256)

enum { GRID_TRIALS = 12, ROW_THREADS = RD_THREADS(32) };

/* NaN gives 0. */
RD_FUNCTION int clamped_code(float value, int bits) {
    return (int)rd_smaller(rd_larger(value, 0), (float)((1 << bits) - 1));
}

/* A row without a list goes to the first. */
RD_KERNEL(GROUP)
void subtract_centroids(rd_list_shape shape, u32 count, RD_GLOBAL const u32 *lists, RD_GLOBAL const float *centroids,
                        RD_GLOBAL const float *tables, RD_GLOBAL float *vectors) {
    RD_FOR_GRID (item, (i64)count * ROW_THREADS) {
        const i64 row = item / ROW_THREADS;
        RD_GLOBAL const float *base = tables + (i64)RD_CENTRE * shape.depth;
        if (shape.by_residual) base = centroids + (i64)(lists[row] < shape.lists ? lists[row] : 0) * shape.depth;
        for (int j = (int)(item % ROW_THREADS); j < shape.depth; j += ROW_THREADS)
            vectors[row * shape.depth + j] -= base[j];
    }
}

/* Clears the staged rows. One that is not finite has no code, and is marked by a bias of NaN. */
RD_KERNEL(GROUP)
void begin_rows(rd_list_shape shape, u32 first, u32 count, RD_GLOBAL const float *vectors, RD_GLOBAL u32 *staged) {
    RD_FOR_GRID (row, count) {
        RD_GLOBAL u32 *words = staged + (first + row) * shape.columns;
        float zeros[SPAN] = {0}, x[SPAN];
        for (int j = 0; j < shape.depth; j += SPAN) {
            load_span(vectors + row * shape.depth, RD_F32, j, x);
            FOR_SPAN(lane) zeros[lane] += x[lane] - x[lane];
        }
        for (int column = 0; column < shape.columns; column++) words[column] = 0;
        words[shape.words + RD_SLOT_BIAS] = rd_as_u32(total_of(zeros) == 0 ? 0 : RD_NAN);
    }
}

RD_KERNEL(GROUP)
void encode_scalars(rd_list_shape shape, u32 count, RD_GLOBAL const float *restrict tables,
                    RD_GLOBAL const float *restrict vectors, RD_GLOBAL u16 *restrict fields) {
    RD_GLOBAL const float *lowest = tables + (i64)RD_LOWEST * shape.depth;
    RD_GLOBAL const float *inverse_widths = tables + (i64)RD_INVERSE_WIDTHS * shape.depth;
    RD_FOR_GRID (item, (i64)count * ROW_THREADS) {
        const i64 row = item / ROW_THREADS;
        for (int j = (int)(item % ROW_THREADS); j < shape.dim; j += ROW_THREADS)
            fields[row * shape.dim + j] =
                (u16)clamped_code((vectors[row * shape.depth + j] - lowest[j]) * inverse_widths[j], shape.bits);
    }
}

typedef struct {
    float stretch; /* from the residual to the grid */
    float product, square;
} grid_fit;

/* With the same bits on every device, as are the sums below. */
RD_FUNCTION float inverse_of(float value) { return inverse_root(value) * inverse_root(value); }

RD_FUNCTION float add_own_lanes(float *lanes) {
    RD_UNROLL
    for (int lane = 0; lane < RD_LANES / 2; lane++) lanes[lane] += lanes[lane + RD_LANES / 2];
    return add_sixteen(lanes);
}

/* The grid's coordinates are the odd halves. */
RD_FUNCTION grid_fit fit_grid(rd_list_shape shape, RD_GLOBAL const float *residual, float stretch) {
    float products[RD_LANES] = {0}, squares[RD_LANES] = {0}, x[SPAN];
    for (int j = 0; j < shape.depth; j += RD_LANES) {
        RD_UNROLL
        for (int first = 0; first < RD_LANES; first += SPAN) {
            load_span(residual, RD_F32, j + first, x);
            FOR_SPAN(lane) {
                const float size = rd_abs(x[lane]) * stretch, level = (float)clamped_code(size, shape.bits - 1) + 0.5F;
                products[first + lane] += size * level;
                squares[first + lane] += level * level;
            }
        }
    }
    const float padding = 0.25F * (float)(shape.depth - shape.dim);
    const grid_fit fit = {stretch, add_own_lanes(products), add_own_lanes(squares) - padding};
    return fit;
}

RD_FUNCTION float cosine_of(grid_fit fit) { return fit.product * inverse_of(fit.stretch) * inverse_root(fit.square); }

RD_KERNEL(GROUP)
void encode_rabitq(rd_list_shape shape, u32 first, u32 count, RD_GLOBAL const float *restrict vectors,
                   RD_GLOBAL u16 *restrict fields, RD_GLOBAL u32 *restrict staged) {
    const int levels = 1 << (shape.bits - 1);
    const float clipping = 0.3F * inverse_of((float)(shape.bits * (shape.bits - 1))); /* few levels gain most by it */
    RD_FOR_GRID (row, count) {
        RD_GLOBAL const float *residual = vectors + row * shape.depth;
        float largest = 0x1p-100F, square = 0;
        for (int j = 0; j < shape.dim; j++) largest = rd_larger(rd_abs(residual[j]), largest);
        const float whole_grid = (float)levels * inverse_of(largest);
        grid_fit best = fit_grid(shape, residual, whole_grid);
        for (int trial = 1; trial < GRID_TRIALS && levels > 1; trial++) {
            const grid_fit fit = fit_grid(shape, residual, whole_grid * (1 + (float)trial * clipping));
            if (cosine_of(fit) > cosine_of(best)) best = fit;
        }
        for (int j = 0; j < shape.dim; j++) {
            const float size = rd_abs(residual[j]) * best.stretch;
            const int level = clamped_code(size, shape.bits - 1);
            fields[row * shape.dim + j] = (u16)(residual[j] < 0 ? levels - 1 - level : levels + level);
            square += size * size;
        }
        const float scale = square * inverse_of(best.product), unit = inverse_of(best.stretch);
        RD_GLOBAL u32 *terms = staged + (first + row) * shape.columns + shape.words;
        terms[RD_SLOT_SCALE] = rd_as_u32(scale * unit);
        if (shape.metric == RD_L2)
            terms[RD_SLOT_CORRECTION] = rd_as_u32((square - scale * scale * best.square) * unit * unit);
    }
}

RD_KERNEL(GROUP)
void pack_fields(rd_list_shape shape, u32 first, u32 count, RD_GLOBAL const u16 *restrict fields,
                 RD_GLOBAL u32 *restrict staged) {
    RD_FOR_GRID (row, count) {
        RD_GLOBAL u32 *words = staged + (first + row) * shape.columns;
        RD_GLOBAL const u16 *mine = fields + row * shape.fields;
        for (int field = 0; field < shape.fields && shape.kind == RD_KIND_PRODUCT; field++)
            words[word_of_field(shape.field_bits, field)] |= (u32)mine[field]
                                                             << shift_of_field(shape.field_bits, field);
        for (int j = 0; j < shape.fields && shape.kind != RD_KIND_PRODUCT; j += 4) {
            u32 codes = 0;
            for (int i = 0; i < 4; i++) codes |= j + i < shape.fields ? (u32)mine[j + i] << 8 * i : 0;
            put_quad(words + (i64)(j / RD_LANES) * shape.bits, shape.bits, j % RD_LANES / 4, codes);
        }
    }
}

RD_KERNEL(GROUP)
void put_factors(rd_list_shape shape, u32 first, u32 count, RD_GLOBAL const u32 *restrict factors,
                 RD_GLOBAL u32 *restrict staged) {
    RD_FOR_GRID (row, count)
        for (int i = 0; i < RD_RABITQ_FACTORS; i++)
            staged[(first + row) * shape.columns + shape.words + RD_SLOT_SCALE + i] =
                factors[row * RD_RABITQ_FACTORS + i];
}

/* To the nearest, and to even. Adding a half lets the adder round what will be denormal. */
RD_FUNCTION u16 f16_of(float value) {
    const u32 size = rd_as_u32(value) & 0x7fffffffU, sign = rd_as_u32(value) >> 16 & 0x8000;
    if (size >= 0x47800000U) return (u16)(sign | (size > 0x7f800000U ? 0x7e00 : 0x7c00));
    if (size < 0x38800000U) return (u16)(sign | (rd_as_u32(rd_as_float(size) + 0.5F) - 0x3f000000U));
    return (u16)(sign | (size - 0x38000000U + 0xfff + (size >> 13 & 1)) >> 13);
}

RD_FUNCTION u16 bf16_of(float value) {
    const u32 bits = rd_as_u32(value);
    return (u16)(rd_is_nan(value) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16);
}

/* Values for an 8-bit type were of that type. It notes whether a finite value became infinite. */
RD_KERNEL(GROUP)
void narrow_values(i32 type, i64 first, i64 count, RD_GLOBAL const float *restrict from, RD_GLOBAL u8 *restrict to,
                   RD_GLOBAL rd_atomic *overflowed) {
    const u32 too_large = type == RD_F16 ? 0x477ff000U : 0x7f7f8000U;
    int overflows = 0;
    RD_FOR_GRID (i, count) {
        if (bytes_of(type) == 1) to[first + i] = (u8)(int)from[i];
        else ((RD_GLOBAL u16 *)to)[first + i] = type == RD_F16 ? f16_of(from[i]) : bf16_of(from[i]);
        overflows |= (rd_as_u32(from[i]) & 0x7fffffffU) - too_large < 0x7f800000U - too_large;
    }
    if (overflows) rd_atomic_store(overflowed, 1, RD_RELAXED, RD_DEVICE);
}
