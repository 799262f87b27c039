/* Solves a triangular system that fits the cache, a panel of B at a time. A tile of the panel first takes its product
 * with the unknowns already found, and then is solved by substitution while it is in registers (Goto and van de Geijn,
 * "High-performance implementation of the level-3 BLAS", 2008). Nothing is inverted, not even the diagonal. */
#ifndef RD_BLAS_LEVEL3_SOLVE_PANELS_H
#define RD_BLAS_LEVEL3_SOLVE_PANELS_H

#include "blas/level3/simd/gemm_blocks.h"
#include "blas/level3/simd/gemm_packing.h"

/* As rd_over. */
RD_FUNCTION vector divided(vector v, rd_number divisor) {
    if (RD_PARTS == 1) return v / rd_real_part(divisor);
    const rd_real real = rd_real_part(divisor), imaginary = rd_imaginary_part(divisor);
    const int is_mostly_real = rd_real_abs(real) >= rd_real_abs(imaginary);
    const rd_real large = is_mostly_real ? real : imaginary, small = is_mostly_real ? imaginary : real;
    const rd_real ratio = small / large;
    return ((is_mostly_real ? 1 : ratio) * v - (is_mostly_real ? ratio : 1) * turned(v)) / (large + small * ratio);
}

/* `diagonal` and `x` point at the first unknown to find, and `way` is 1 or -1. */
RD_FUNCTION void substitute(const rd_number *diagonal, int rows, i64 way, int is_unit, vector *x) {
    vector found[TILE_ROWS][VECTORS];
    UNROLLED for (int i = 0; i < TILE_ROWS; i++) {
        if (i >= rows) break;
        UNROLLED for (int v = 0; v < VECTORS; v++) {
            vector sum = x[way * i * VECTORS + v];
            UNROLLED for (int k = 0; k < i; k++) {
                const rd_number factor = diagonal[way * (k * TILE_ROWS + i)];
                sum -= rd_real_part(factor) * found[k][v];
                if (RD_PARTS == 2) sum -= rd_imaginary_part(factor) * turned(found[k][v]);
            }
            if (!is_unit) sum = divided(sum, diagonal[way * i * (TILE_ROWS + 1)]);
            x[way * i * VECTORS + v] = found[i][v] = sum;
        }
    }
}

RD_FUNCTION void solve_panel(const panels *triangle, u64 flags, rd_number alpha, int vectors, rd_number *x) {
    const i64 order = triangle->lines.end, way = flags & RD_LOWER ? 1 : -1;
    for (i64 i = way > 0 ? 0 : (order - 1) / TILE_ROWS * TILE_ROWS; i >= 0 && i < order; i += way * TILE_ROWS) {
        const int rows = (int)rd_lesser(TILE_ROWS, order - i);
        const rd_span known = way > 0 ? rd_span_of(0, i) : rd_span_of(i + rows, order);
        const tile_factors tile = {
            panel_at(triangle, i, known.first), x + known.first * TILE_COLUMNS, 1, TILE_ROWS, rd_length(known), rows};
        multiply_tile(&tile, vectors, rd_negated(rd_one()), alpha, x + i * TILE_COLUMNS, TILE_COLUMNS);
        const i64 start = way > 0 ? 0 : rows - 1;
        substitute(panel_at(triangle, i, i + start) + start, rows, way, (flags & RD_UNIT_DIAGONAL) != 0,
                   (vector *)(x + (i + start) * TILE_COLUMNS));
    }
}

RD_FUNCTION void unpack(const panels *x, const rd_layout *b, rd_number *data) {
    const i64 columns = rd_length(x->lines);
    rd_number *to = data + b->offset + x->lines.first * b->column_step;
    if (b->column_step != 1) transpose(x->data, TILE_COLUMNS, b->rows, columns, to, b->column_step);
    else
        for (i64 i = 0; i < b->rows; i++)
            memcpy(to + i * b->row_step, x->data + i * TILE_COLUMNS, (size_t)columns * sizeof *to);
}

RD_KERNEL(1)
void solve_panels(rd_layout a, rd_layout b, rd_factor alpha, rd_gemm_blocks blocks, const rd_element *a_data,
                  rd_element *b_data, void *memory) {
    u8 *scratch = (u8 *)memory + rd_group_id() * (blocks.a_bytes + blocks.b_bytes);
    const panels triangle = {(rd_number *)scratch, {0, a.rows}, {0, a.rows}, TILE_ROWS};
    const rd_layout sides = rd_transposed(b);
    pack(a_data, &a, &triangle);
    RD_FOR_GRID (number, (b.columns + TILE_COLUMNS - 1) / TILE_COLUMNS) {
        const rd_span columns = {number * TILE_COLUMNS, rd_lesser((number + 1) * TILE_COLUMNS, b.columns)};
        const panels x = {(rd_number *)(scratch + blocks.a_bytes), columns, {0, a.rows}, TILE_COLUMNS};
        pack(b_data, &sides, &x);
        solve_panel(&triangle, a.flags, rd_from_factor(alpha), (int)(rd_length(columns) + LANES - 1) / LANES, x.data);
        unpack(&x, &b, b_data);
    }
}

#endif
