/* A matrix product for CPUs, blocked for each cache: a block of A is packed for the last one, a block of B for the
 * second, and one panel of A stays in the first while B's go by (Goto and van de Geijn, "Anatomy of high-performance
 * matrix multiplication", 2008). Each thread takes whole pieces of C and packs for itself, so none waits for another.
 */
#include "blas/level3/simd/gemm_tiny.h"
#include "blas/level3/simd/solve_panels.h"

RD_VERSION(1)
RD_SETTING(DEPTH, 256, 128, 192, 384)                     /* of a block, in elements of 8 bytes */
RD_SETTING(B_KIB, 256, 96, 128, 192, 384, 512, 768, 1024) /* a block of B */

RD_REQUIRE(RD_TILE_ROW_UNIT % TILE_ROWS == 0 && RD_TILE_BYTE_UNIT % (VECTORS * VECTOR_BYTES) == 0)

/* A tile that the edge of C or of its triangle cuts. */
OUT_OF_LINE void multiply_cut_tile(const tile_factors *tile, const gemm_item *item, rd_number beta, i64 first_row,
                                   rd_span columns, rd_number *c) {
    _Alignas(VECTOR_BYTES) rd_number sums[TILE_ROWS][TILE_COLUMNS];
    multiply_tile(tile, (int)(rd_length(columns) + LANES - 1) / LANES, item->alpha, rd_zero(), sums[0], TILE_COLUMNS);
    for (i64 i = first_row; i < first_row + tile->rows; i++) {
        const rd_span stored = rd_overlap(columns, rd_stored_columns(item->c, rd_span_of(i, i + 1)));
        rd_number *row = c + i * item->c.row_step;
        if (rd_length(stored) <= 0) continue;
        const int has_real_element = item->c.flags & RD_HERMITIAN && i >= stored.first && i < stored.end;
        if (has_real_element && !rd_is_zero(beta)) row[i] = rd_without_imaginary(row[i]);
        add_to_row(&sums[i - first_row][stored.first - columns.first], rd_length(stored), beta, row + stored.first);
        if (has_real_element) row[i] = rd_without_imaginary(row[i]);
    }
}

/* `a` is the caller's matrix, which is read if `left` has no data. `sides` is the transpose of B. */
RD_FUNCTION void multiply_blocks(const gemm_item *item, const rd_layout *sides, const rd_number *a, const panels *left,
                                 const panels *right, rd_number *c) {
    const i64 pitch = item->c.row_step;
    tile_factors tile = {.a_row_step = left->data ? 1 : item->a.row_step,
                         .a_depth_step = left->data ? TILE_ROWS : item->a.column_step};
    for (i64 i = left->lines.first; i < left->lines.end; i += TILE_ROWS) {
        const rd_span rows = {i, rd_lesser(i + TILE_ROWS, left->lines.end)};
        const rd_span wanted = rd_stored_columns(item->c, rows);
        const rd_span row_reach = rd_overlap(item->depth, reach_of(&item->a, rows));
        if (rd_length(rd_overlap(row_reach, left->depth)) <= 0) continue;
        tile.rows = (int)rd_length(rows);
        for (i64 j = right->lines.first; j < rd_lesser(right->lines.end, wanted.end); j += TILE_COLUMNS) {
            const rd_span columns = {j, rd_lesser(j + TILE_COLUMNS, right->lines.end)};
            const rd_span reach = rd_overlap(row_reach, reach_of(sides, columns));
            const rd_span depth = rd_overlap(reach, left->depth);
            if (columns.end <= wanted.first || rd_length(depth) <= 0) continue;
            const rd_number beta = depth.first == reach.first ? item->beta : rd_one();
            tile.a = left->data ? panel_at(left, i, depth.first)
                                : a + item->a.offset + i * tile.a_row_step + depth.first * tile.a_depth_step;
            tile.b = panel_at(right, j, depth.first);
            tile.depth = rd_length(depth);
            if (rd_length(columns) % LANES == 0 && rows.end - j <= item->c.below && columns.end - i <= item->c.above)
                multiply_tile(&tile, (int)rd_length(columns) / LANES, item->alpha, beta, c + i * pitch + j, pitch);
            else multiply_cut_tile(&tile, item, beta, i, columns, c);
        }
    }
}

RD_FUNCTION void multiply_piece(const gemm_item *item, const rd_gemm_blocks *blocks, rd_span rows, rd_span columns,
                                const rd_number *a, const rd_number *b, rd_number *c, void *scratch) {
    const rd_layout sides = rd_transposed(item->b);
    const rd_span reach = rd_overlap(item->depth, rd_overlap(reach_of(&item->a, rows), reach_of(&sides, columns)));
    panels left = {blocks->a_bytes ? scratch : NULL, rows, reach, TILE_ROWS};
    panels right = {(rd_number *)((u8 *)scratch + blocks->a_bytes), columns, reach, TILE_COLUMNS};
    for (i64 k = reach.first; k < reach.end; k += blocks->depth) {
        left.depth = right.depth = rd_span_of(k, rd_lesser(k + blocks->depth, reach.end));
        if (left.data) pack(a, &item->a, &left);
        for (i64 j = columns.first; j < columns.end; j += blocks->columns) {
            right.lines = rd_span_of(j, rd_lesser(j + blocks->columns, columns.end));
            if (rd_length(rd_overlap(reach_of(&sides, right.lines), right.depth)) <= 0) continue;
            pack(b, &sides, &right);
            multiply_blocks(item, &sides, a, &left, &right, c + item->c.offset);
        }
    }
    if (rd_is_zero(item->alpha))
        for (i64 i = rows.first; i < rows.end; i++)
            for (i64 j = columns.first; j < columns.end; j++) rd_update(c, 0, item->c, i, j, rd_zero(), item->beta);
}

RD_KERNEL(1)
void gemm_panels(rd_gemm_shape shape, const rd_element *a, const rd_element *b, rd_element *c, const rd_member *members,
                 rd_gemm_blocks blocks, u8 *scratch) {
    const u32 pieces = shape.pieces_down * shape.pieces_across, groups = (u32)rd_group_count();
    rd_atomic *taken = (rd_atomic *)scratch;
    scratch += RD_COUNTER_BYTES + rd_group_id() * (blocks.a_bytes + blocks.b_bytes);
    for (u32 number = (u32)rd_group_id(); number < shape.items * pieces;
         number = groups + (groups > 1 ? rd_atomic_add(taken, 1, RD_RELAXED, RD_DEVICE) : number)) {
        const gemm_item item = item_of(shape, members, number / pieces);
        const i64 i = number % pieces / shape.pieces_across * shape.piece_rows;
        const i64 j = number % pieces % shape.pieces_across * shape.piece_columns;
        rd_span rows = {i, rd_lesser(i + shape.piece_rows, item.c.rows)};
        rd_span columns = {j, rd_lesser(j + shape.piece_columns, item.c.columns)};
        columns = rd_overlap(columns, rd_stored_columns(item.c, rows));
        rows = rd_overlap(rows, rd_stored_rows(item.c, columns));
        if (rd_length(rows) > 0 && rd_length(columns) > 0)
            multiply_piece(&item, &blocks, rows, columns, a, b, c, scratch);
    }
}
