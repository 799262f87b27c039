/* How a warp writes its sums to C. For the 16-bit types the host defines WIDE_RESULT, which is 1 if C holds floats. */
#ifndef RD_BLAS_RESULT_TILES_CL
#define RD_BLAS_RESULT_TILES_CL

#include "blas/level3/tensor/kernels/tile_places.cl"

#if RD_ELEMENT_BYTES == 2 && !WIDE_RESULT
typedef u16 result_real;
RD_FUNCTION rd_real from_result(u16 stored) { return rd_widen(stored); }
RD_FUNCTION u16 to_result(rd_real value) { return rd_narrow(value); }
#else
typedef rd_real result_real;
RD_FUNCTION rd_real from_result(rd_real stored) { return stored; }
RD_FUNCTION rd_real to_result(rd_real value) { return value; }
#endif

#ifdef RD_TYPE_F16
#define PTX_HALF "f16"
#else
#define PTX_HALF "bf16"
#endif

/* Along one side, a thread's sums come in runs of neighbours, and LANES lanes have their runs side by side. */
template <int RUN_, int LANES> struct spread {
    enum { RUN = RUN_ };
    static __device__ constexpr int offset(int i) { return i / RUN * RUN * LANES + i % RUN; }
};

template <int COUNT> struct alignas(COUNT * sizeof(result_real) < 16 ? COUNT * sizeof(result_real) : 16) result_run {
    result_real at[COUNT];
};

/* Four lanes hold four runs of two 16-bit results each. They transpose those, so that each writes 16 bytes. */
RD_FUNCTION void store_transposed(result_real *mine, const rd_real *values) {
    const int lane = rd_local_id() % 4;
    rd_u32x4 words;
    RD_UNROLL
    for (int i = 0; i < 4; i++)
        asm("cvt.rn." PTX_HALF "x2.f32 %0, %1, %2;"
            : "=r"(words.at[i])
            : "f"((float)values[2 * i + 1]), "f"((float)values[2 * i]));
    RD_UNROLL
    for (int bit = 1; bit <= 2; bit++) {
        RD_UNROLL
        for (int pair = 0; pair < 2; pair++) {
            u32 &low = words.at[pair * (3 - bit)], &high = words.at[pair * (3 - bit) + bit];
            const u32 taken = __shfl_xor_sync(~0U, lane & bit ? low : high, bit);
            low = lane & bit ? taken : low;
            high = lane & bit ? high : taken;
        }
    }
    *(rd_u32x4 *)(mine - 2 * lane + 8 * lane) = words;
}

/* COUNT sums of one row, the first of which belongs at `to`. C is read before any write, so that the reads overlap. */
template <bool IS_INTERIOR, class Across, int COUNT>
RD_FUNCTION void update_row(const rd_tiling &tiling, result_real *to, int row, int column, const rd_real *sums) {
    typedef result_run<Across::RUN> run;
    const rd_number alpha = rd_from_factor(tiling.alpha), beta = rd_from_factor(tiling.beta);
    const int first = max(row - tiling.below, 0) * RD_PARTS - column;
    const int end = (row < tiling.rows ? rd_least(row + tiling.above + 1, tiling.columns) * RD_PARTS : 0) - column;
    const auto is_stored = [&](int i) { return Across::offset(i) >= first && Across::offset(i) < end; };
    /* The imaginary part of a Hermitian diagonal. */
    const auto is_void = [&](int i) {
        return RD_PARTS == 2 && i % 2 && (column + Across::offset(i)) / 2 - row == tiling.real_diagonal;
    };
    rd_real values[COUNT];
    const auto set = [&](int i, rd_number value) {
        values[i + RD_PARTS - 1] = rd_imaginary_part(value);
        values[i] = rd_real_part(value);
    };
    const auto number = [](const rd_real *parts) { return rd_number_of(parts[0], parts[RD_PARTS - 1]); };

    RD_UNROLL
    for (int i = 0; i < COUNT; i += RD_PARTS) set(i, rd_scaled(alpha, number(sums + i)));
    if (!rd_is_zero(beta)) {
        rd_real old[COUNT];
        RD_UNROLL
        for (int i = 0; i < COUNT; i += Across::RUN) {
            run stored;
            if (IS_INTERIOR) stored = *(const run *)(to + Across::offset(i));
            RD_UNROLL
            for (int j = 0; j < Across::RUN; j++) {
                if (!IS_INTERIOR) stored.at[j] = is_stored(i + j) && !is_void(i + j) ? to[Across::offset(i + j)] : 0;
                old[i + j] = from_result(stored.at[j]);
            }
        }
        RD_UNROLL
        for (int i = 0; i < COUNT; i += RD_PARTS) set(i, rd_plus(number(values + i), rd_scaled(beta, number(old + i))));
    }

    if constexpr (!IS_INTERIOR) {
        RD_UNROLL
        for (int i = 0; i < COUNT; i++)
            if (is_stored(i)) to[Across::offset(i)] = to_result(is_void(i) ? 0 : values[i]);
    } else if constexpr (sizeof(run) == 4) {
        RD_UNROLL
        for (int i = 0; i < COUNT; i += 8) store_transposed(to + Across::offset(i), values + i);
    } else {
        RD_UNROLL
        for (int i = 0; i < COUNT; i += Across::RUN) {
            run out;
            RD_UNROLL
            for (int j = 0; j < Across::RUN; j++) out.at[j] = to_result(values[i + j]);
            *(run *)(to + Across::offset(i)) = out;
        }
    }
}

/* Edges take a real loop, which halves the time to compile. Registers have no index, so the sums shift down instead. */
template <bool IS_INTERIOR, class Down, class Across, int ROWS, int COLUMNS>
RD_FUNCTION void update_rows(const rd_tiling &tiling, result_real *c, place corner,
                             const rd_real (&sums)[ROWS][COLUMNS]) {
    enum { COUNT = ROWS * COLUMNS, AT_ONCE = COLUMNS < 32 ? COLUMNS : 32, UNROLLED = IS_INTERIOR ? COUNT : 1 };
    const u32 lane = rd_local_id() % 32U;
    const int row = corner.row + lane / 4 * Down::RUN, column = corner.column + lane % 4 * Across::RUN;
    const i64 row_step = tiling.row_step * RD_PARTS;
    result_real *mine = c + row * row_step + column;
    rd_real left[COUNT];
    RD_UNROLL
    for (int i = 0; i < COUNT; i++) left[i] = sums[i / COLUMNS][i % COLUMNS];
    RD_UNROLL_BY(UNROLLED)
    for (u32 done = 0; done < COUNT; done += AT_ONCE) {
        const int down = Down::offset(done / COLUMNS), across = Across::offset(done % COLUMNS);
        update_row<IS_INTERIOR, Across, AT_ONCE>(tiling, mine + down * row_step + across, row + down, column + across,
                                                 left);
        RD_UNROLL
        for (int i = AT_ONCE; i < COUNT; i++) left[i - AT_ONCE] = left[i];
    }
}

/* Starts fetching a warp's part of C into the cache, if it will be read. Shallow products would wait long for it. */
template <int ROWS, int COLUMNS>
RD_FUNCTION void prefetch_result(const rd_tiling &tiling, const result_real *c, place corner) {
    enum { IN_LINE = 128 / sizeof *c, ACROSS = (COLUMNS + IN_LINE - 1) / IN_LINE };
    if (rd_is_zero(rd_from_factor(tiling.beta)) || !is_interior<ROWS, COLUMNS>(tiling, corner)) return;
    c += (tiling.offset + corner.item * tiling.item_step + corner.row * tiling.row_step) * RD_PARTS + corner.column;
    for (u32 line = rd_local_id() % 32U; line < ROWS * ACROSS; line += 32)
        asm volatile(
            "prefetch.global.L2 [%0];" ::"l"(c + line / ACROSS * tiling.row_step * RD_PARTS + line % ACROSS * IN_LINE));
}

/* C = alpha sums + beta C for the part that a warp holds, from `corner` on. Its lanes are 8 down by 4 across. */
template <int ROW_RUN, int COLUMN_RUN, int ROWS, int COLUMNS>
RD_FUNCTION void update_result(const rd_tiling &tiling, result_real *c, place corner,
                               const rd_real (&sums)[ROWS][COLUMNS]) {
    typedef spread<ROW_RUN, 8> down;
    typedef spread<COLUMN_RUN, 4> across;
    if (!has_any_stored<8 * ROWS, 4 * COLUMNS>(tiling, corner)) return;
    c += (tiling.offset + corner.item * tiling.item_step) * RD_PARTS;
    const bool is_aligned = ((u64)c | tiling.row_step * RD_PARTS * sizeof *c) % 16 == 0;
    if (is_aligned && is_interior<8 * ROWS, 4 * COLUMNS>(tiling, corner))
        update_rows<true, down, across>(tiling, c, corner, sums);
    else update_rows<false, down, across>(tiling, c, corner, sums);
}

#endif
