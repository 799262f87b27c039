/* A matrix product whose right side is packed in panels and whose results are held in register tiles (Goto and van de
 * Geijn, "Anatomy of high-performance matrix multiplication", 2008). The cache does the sharing, so there are no
 * barriers. Each result is one chain of fma from 0 along the inner dimension, in both kernels and on every device. */
#include "search/kernels/float_packs.cl"

RD_VERSION(1)

enum {
    HELD = RD_THREADS(2) == 1 ? 6 : 8,              /* rows of a thread's tile; AVX2 has registers for six */
    AHEAD = RD_THREADS(2) == 1 ? 1 : RD_DEPTH_STEP, /* components of a row that one load brings */
    GROUP = RD_MULTIPLY_ROWS / 8 * RD_PANEL / 8,
    MINE = RD_PANEL / RD_THREADS(RD_PANEL)
};

typedef struct RD_ALIGNED(4 * AHEAD) {
    float at[AHEAD];
} components;

RD_FUNCTION int panels_of(rd_multiplication shape) { return (shape.columns + RD_PANEL - 1) / RD_PANEL; }

RD_FUNCTION RD_GLOBAL const float *bias_of(rd_multiplication shape, RD_GLOBAL const float *right) {
    return right + (i64)panels_of(shape) * shape.depth * RD_PANEL;
}

/* Padding is written as 0, since a row's NaN or infinity would reach it. */
RD_FUNCTION void store_sums(rd_multiplication shape, RD_GLOBAL const float *right, int column, pack sums,
                            RD_GLOBAL float *row) {
    if (column >= shape.out_pitch) return;
    if (shape.addend == RD_ADD_BIAS) sums = pack_add(sums, pack_load(bias_of(shape, right) + column));
    if (shape.addend == RD_ADD_OLD) sums = pack_add(sums, pack_load(row + column));
    pack_store(row + column, sums);
    for (int j = column > shape.columns ? column : shape.columns; j < column + PACK; j++) row[j] = 0;
}

RD_KERNEL(GROUP)
void multiply(rd_multiplication shape, RD_GLOBAL const float *restrict left, RD_GLOBAL const float *restrict right,
              RD_GLOBAL float *restrict out) {
    const int panels = panels_of(shape);
    RD_FOR_GROUPS (tile, (shape.rows + RD_MULTIPLY_ROWS - 1) / RD_MULTIPLY_ROWS * panels) {
        const int first_column = (int)(tile % panels) * RD_PANEL;
        RD_FOR_GROUP (item, RD_MULTIPLY_ROWS / HELD * SHARERS) {
            const int sharer = item % SHARERS;
            const i64 first = tile / panels * RD_MULTIPLY_ROWS + item / SHARERS * HELD;
            if (first >= shape.rows || (shape.is_upper && first >= first_column + RD_PANEL)) break;
            if (first_column + pack_place(sharer, 0) >= shape.out_pitch) continue;
            const int rows = shape.rows - first < HELD ? (int)(shape.rows - first) : HELD;
            RD_GLOBAL const float *lines = right + (i64)first_column * shape.depth, *x[HELD];
            pack sums[HELD][2];
            FOR_TILE(r, HELD) {
                x[r] = left + (first + rd_least(r, rows - 1)) * shape.left_pitch;
                sums[r][0] = sums[r][1] = pack_of(0);
            }
            for (i64 j = 0; j < shape.depth; j += AHEAD, lines += AHEAD * RD_PANEL) {
                pack line[AHEAD][2];
                FOR_TILE(k, AHEAD) FOR_TILE(h, 2) line[k][h] = pack_load(lines + k * RD_PANEL + pack_place(sharer, h));
                FOR_TILE(r, HELD) {
                    const components some = *(RD_GLOBAL const components *)(x[r] + j);
                    FOR_TILE(k, AHEAD)
                    FOR_TILE(h, 2) sums[r][h] = pack_fma(pack_of(some.at[k]), line[k][h], sums[r][h]);
                }
            }
            FOR_TILE(r, HELD) FOR_TILE(h, 2) {
                if (r < rows)
                    store_sums(shape, right, first_column + pack_place(sharer, h), sums[r][h],
                               out + (first + r) * shape.out_pitch);
            }
        }
    }
}

/* For a few rows, and with the bias: a group takes one row and one panel, which it reads straight through. */
RD_KERNEL(RD_PANEL)
void multiply_few(rd_multiplication shape, RD_GLOBAL const float *restrict left, RD_GLOBAL const float *restrict right,
                  RD_GLOBAL float *restrict out) {
    RD_FOR_GROUPS (tile, shape.rows * panels_of(shape)) {
        const i64 row = tile % shape.rows, first_column = tile / shape.rows * RD_PANEL;
        RD_GLOBAL const float *x = left + row * shape.left_pitch;
        RD_GLOBAL const float *lines = right + first_column * shape.depth + rd_local_id();
        float sums[MINE] = {0};
        RD_UNROLL_BY(32)
        for (i64 j = 0; j < shape.depth; j++)
            for (int l = 0; l < MINE; l++) sums[l] = rd_fma(x[j], lines[j * RD_PANEL + l], sums[l]);
        for (int l = 0; l < MINE; l++) {
            const i64 column = first_column + rd_local_id() + l;
            if (column < shape.out_pitch)
                out[row * shape.out_pitch + column] =
                    column < shape.columns ? sums[l] + bias_of(shape, right)[column] : 0;
        }
    }
}
