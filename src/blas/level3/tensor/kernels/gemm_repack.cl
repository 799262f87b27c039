/* Copies both inputs of a product into panels, in the order in which its kernel reads them (Goto and van de Geijn,
 * "Anatomy of high-performance matrix multiplication", 2008). Structure, transposition, alignment and ragged edges all
 * end here. A group reads a block in the order of its memory, and writes it from shared memory in chunks of 16 bytes.
 */
#include "blas/kernels/matrix.h"
#include "blas/level3/tensor/kernels/tiling.h"

enum { THREADS = 256, ELEMENTS_DEEP = RD_BLOCK_DEPTH / RD_PARTS, BLOCK_REALS = RD_PANEL_LINES * RD_BLOCK_DEPTH };

typedef rd_real block[RD_BLOCK_DEPTH][RD_PANEL_LINES + 1];

RD_FUNCTION void put(block &to, int line, int depth, rd_number value, bool is_b) {
    if (RD_PARTS == 2 && is_b)
        value = line % 2 ? rd_number_of(rd_imaginary_part(value), rd_real_part(value)) : rd_conjugate(value);
    to[RD_PARTS * depth][line] = rd_real_part(value);
    if (RD_PARTS == 2) to[2 * depth + 1][line] = rd_imaginary_part(value);
}

template <bool IS_ALONG>
RD_FUNCTION void read_block(block &to, const rd_element *data, const rd_packing &input, i64 panel, i64 first_depth,
                            bool is_b) {
    enum { WIDTH = IS_ALONG ? ELEMENTS_DEEP : RD_PANEL_LINES, COUNT = RD_PANEL_LINES * ELEMENTS_DEEP / THREADS };
    enum { LINE_STEP = IS_ALONG ? THREADS / WIDTH : 0, DEPTH_STEP = IS_ALONG ? 0 : THREADS / WIDTH };
    const rd_layout &matrix = input.matrix;
    const int inner = rd_local_id() % WIDTH, outer = rd_local_id() / WIDTH;
    const int line = IS_ALONG ? outer : inner, depth = IS_ALONG ? inner : outer;
    const int halving = RD_PARTS == 2 && is_b, row_step = LINE_STEP >> halving;
    const i64 row = input.first_line + ((panel * RD_PANEL_LINES + line) >> halving), column = first_depth + depth;
    const auto is_inside = [&](int i) {
        return row + i * row_step < input.end_line && column + i * DEPTH_STEP < matrix.columns;
    };
    if (rd_is_general(matrix)) { /* every load starts before the first is used */
        const i64 step = row_step * matrix.row_step + DEPTH_STEP * matrix.column_step;
        data += matrix.offset + row * matrix.row_step + column * matrix.column_step;
        rd_element values[COUNT];
        RD_UNROLL
        for (int i = 0; i < COUNT; i++) values[i] = is_inside(i) ? data[i * step] : rd_element{};
        RD_UNROLL
        for (int i = 0; i < COUNT; i++)
            put(to, line + i * LINE_STEP, depth + i * DEPTH_STEP, rd_conjugate_if(rd_widen(values[i]), matrix.flags),
                is_b);
        return;
    }
    RD_UNROLL_BY(4)
    for (int i = 0; i < COUNT; i++)
        put(to, line + i * LINE_STEP, depth + i * DEPTH_STEP,
            is_inside(i) ? rd_entry(data, matrix, row + i * row_step, column + i * DEPTH_STEP) : rd_zero(), is_b);
}

/* Calls write(block, panels, number) for each block of A and then of B. */
template <class Write>
RD_FUNCTION void for_each_block(const rd_packing &a, const rd_packing &b, const rd_element *a_data,
                                const rd_element *b_data, rd_u32x4 *a_panels, rd_u32x4 *b_panels, Write write) {
    RD_SHARED block values;
    const u32 deep = (a.matrix.columns + ELEMENTS_DEEP - 1) / ELEMENTS_DEEP;
    const u32 in_a = a.members * a.panels * deep, in_b = b.members * b.panels * deep;
    for (u32 turn = rd_group_id(); turn < in_a + in_b; turn += rd_group_count()) {
        const bool is_b = turn >= in_a;
        const rd_packing input = is_b ? b : a;
        const u32 number = is_b ? turn - in_a : turn, panels = input.panels, panel = number / deep % panels;
        const rd_element *data = (is_b ? b_data : a_data) + number / deep / panels * input.matrix.batch_step;
        const i64 first_depth = number % deep * ELEMENTS_DEEP;
        if (input.matrix.column_step == 1) read_block<true>(values, data, input, panel, first_depth, is_b);
        else read_block<false>(values, data, input, panel, first_depth, is_b);
        rd_barrier();
        write(values, is_b ? b_panels : a_panels, (i64)number);
        rd_barrier();
    }
}

#if RD_ELEMENT_BYTES == 2

/* [line / 8][depth / 8][line % 8][depth % 8]: the matrices of ldmatrix and of wgmma without swizzling. */
RD_FUNCTION rd_u32x4 chunk_of(const block &values, int chunk) {
    const int line = chunk / 64 * 8 + chunk % 8, depth = chunk / 8 % 8 * 8;
    rd_u32x4 out;
    RD_UNROLL
    for (int i = 0; i < 4; i++)
        out.at[i] = rd_narrow(values[depth + 2 * i][line]) | (u32)rd_narrow(values[depth + 2 * i + 1][line]) << 16;
    return out;
}

#elif RD_REAL_BYTES == 8

/* [depth / 4][line / 16][line % 8][depth % 4][line / 8 % 2]: the fragments of an mma, in the order of its lanes. */
RD_FUNCTION double2 chunk_of(const block &values, int chunk) {
    const double *pair = &values[chunk / 128 * 4 + chunk % 4][chunk / 32 % 4 * 16 + chunk / 4 % 8];
    return {pair[0], pair[8]};
}

#else

/* [depth][line] */
RD_FUNCTION float4 chunk_of(const block &values, int chunk) {
    const float *four = &values[chunk / 16][chunk % 16 * 4];
    return {four[0], four[1], four[2], four[3]};
}

/* Outside this range the parts or their products could overflow or lose bits; an infinity's would give NaN. */
RD_FUNCTION bool can_split(float value) {
    return value == 0 || (rd_abs(value) >= 0x1p-50F && rd_abs(value) <= 0x1p50F);
}

/* Takes the nearest bf16 out of each, exactly, and gives those. */
RD_FUNCTION u32 take_part(float &first, float &second) {
    u32 both;
    asm("cvt.rn.bf16x2.f32 %0, %1, %2;" : "=r"(both) : "f"(second), "f"(first));
    first -= rd_as_float(both << 16);
    second -= rd_as_float(both & 0xffff0000U);
    return both;
}

/* Each float as three bf16 that add up to it: [depth / 32][line / 8][part][depth / 8 % 4][line % 8][depth % 8].
 * Sets *unfit if a value cannot be split. */
RD_KERNEL(THREADS)
void pack_parts(rd_packing a, rd_packing b, const rd_element *a_data, const rd_element *b_data, rd_u32x4 *a_panels,
                rd_u32x4 *b_panels, u32 *unfit) {
    for_each_block(a, b, a_data, b_data, a_panels, b_panels, [=](const block &values, rd_u32x4 *to, i64 number) {
        enum { CHUNKS = BLOCK_REALS / 8 };
        RD_UNROLL
        for (int chunk = rd_local_id(); chunk < CHUNKS; chunk += THREADS) {
            const int line = chunk / 32 % 8 * 8 + chunk % 8, depth = chunk / 256 * RD_SPLIT_DEPTH + chunk / 8 % 4 * 8;
            float rest[8];
            bool fits = true;
            RD_UNROLL
            for (int i = 0; i < 8; i++) fits &= can_split(rest[i] = values[depth + i][line]);
            if (!fits) *unfit = 1;
            RD_UNROLL
            for (int part = 0; part < RD_SPLIT_PARTS; part++) {
                rd_u32x4 out;
                RD_UNROLL
                for (int i = 0; i < 4; i++) out.at[i] = take_part(rest[2 * i], rest[2 * i + 1]);
                to[(number * CHUNKS + chunk / 32 * 32) * RD_SPLIT_PARTS + part * 32 + chunk % 32] = out;
            }
        }
    });
}

#endif

/* Does nothing if `wanted` points at 0. */
RD_KERNEL(THREADS)
void pack(rd_packing a, rd_packing b, const rd_element *a_data, const rd_element *b_data, rd_u32x4 *a_panels,
          rd_u32x4 *b_panels, const u32 *wanted) {
    if (wanted && !*wanted) return;
    for_each_block(a, b, a_data, b_data, a_panels, b_panels, [](const block &values, rd_u32x4 *to, i64 number) {
        enum { CHUNKS = BLOCK_REALS * RD_ELEMENT_BYTES / RD_PARTS / 16 };
        RD_UNROLL
        for (int start = 0; start < CHUNKS; start += THREADS) {
            const auto chunk = chunk_of(values, start + rd_local_id());
            to[number * CHUNKS + start + rd_local_id()] = *(const rd_u32x4 *)&chunk;
        }
    });
}
