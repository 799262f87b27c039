/* Copies blocks of A and B into panels, which a tile reads straight through. A panel has `width` lines (rows of A, or
 * columns of B) side by side, for each step of the depth. Structure and conjugation end here. */
#ifndef RD_BLAS_LEVEL3_GEMM_PACKING_H
#define RD_BLAS_LEVEL3_GEMM_PACKING_H

#include "blas/level3/simd/gemm_registers.h"

enum { SQUARE = 16 / NUMBER_BYTES, STREAMS = 8 };

typedef rd_real quad __attribute__((vector_size(16), aligned(RD_REAL_BYTES)));

RD_FUNCTION void transpose_square(const rd_number *from, i64 from_pitch, rd_number *to, i64 to_pitch) {
    quad in[SQUARE];
    UNROLLED for (int i = 0; i < SQUARE; i++) in[i] = *(const quad *)(from + i * from_pitch);
#if NUMBER_BYTES == 4
    const quad low[2] = {{in[0][0], in[1][0], in[0][1], in[1][1]}, {in[2][0], in[3][0], in[2][1], in[3][1]}};
    const quad high[2] = {{in[0][2], in[1][2], in[0][3], in[1][3]}, {in[2][2], in[3][2], in[2][3], in[3][3]}};
    const quad out[4] = {{low[0][0], low[0][1], low[1][0], low[1][1]},
                         {low[0][2], low[0][3], low[1][2], low[1][3]},
                         {high[0][0], high[0][1], high[1][0], high[1][1]},
                         {high[0][2], high[0][3], high[1][2], high[1][3]}};
#elif NUMBER_BYTES == 16
    const quad out[1] = {in[0]};
#elif RD_PARTS == 2
    const quad out[2] = {{in[0][0], in[0][1], in[1][0], in[1][1]}, {in[0][2], in[0][3], in[1][2], in[1][3]}};
#else
    const quad out[2] = {{in[0][0], in[1][0]}, {in[0][1], in[1][1]}};
#endif
    UNROLLED for (int j = 0; j < SQUARE; j++) * (quad *)(to + j * to_pitch) = out[j];
}

/* Squares overlap at the edges, so that none is partial. */
RD_FUNCTION void transpose(const rd_number *from, i64 line_step, i64 lines, i64 length, rd_number *to, i64 to_pitch) {
    if (lines < SQUARE || length < SQUARE) {
        for (i64 i = 0; i < lines; i++)
            for (i64 k = 0; k < length; k++) to[k * to_pitch + i] = from[i * line_step + k];
        return;
    }
    for (i64 first = 0; first < lines; first += STREAMS)
        for (i64 step = 0; step < length; step += SQUARE) {
            const i64 k = rd_lesser(step, length - SQUARE);
            UNROLLED for (i64 line = first; line < first + STREAMS; line += SQUARE) {
                const i64 i = rd_lesser(line, lines - SQUARE);
                if (line < lines)
                    transpose_square(from + i * line_step + k, line_step, to + k * to_pitch + i, to_pitch);
            }
        }
}

/* Where a block's panels lie. */
typedef struct {
    rd_number *data;
    rd_span lines, depth;
    int width;
} panels;

RD_FUNCTION rd_number *panel_at(const panels *block, i64 first_line, i64 k) {
    return block->data + (first_line - block->lines.first) * rd_length(block->depth) +
           (k - block->depth.first) * block->width;
}

/* A part of a panel is filled up with zeros. */
OUT_OF_LINE void copy_narrow(const rd_number *from, i64 line_step, i64 depth_step, i64 lines, i64 depth, int width,
                             rd_number *to) {
    memset(to, 0, (size_t)(depth * width) * sizeof *to);
    if (line_step != 1) transpose(from, line_step, lines, depth, to, width);
    else if (lines < SQUARE)
        for (i64 i = 0; i < lines; i++)
            for (i64 k = 0; k < depth; k++) to[k * width + i] = from[k * depth_step + i];
    else
        for (i64 step = 0; step < lines; step += SQUARE) {
            const i64 i = rd_lesser(step, lines - SQUARE);
            for (i64 k = 0; k < depth; k++) *(quad *)(to + k * width + i) = *(const quad *)(from + k * depth_step + i);
        }
}

/* Memory is read along its step of 1, a few streams at a time. */
RD_FUNCTION void copy_wide(const rd_number *from, i64 line_step, i64 depth_step, i64 lines, i64 depth, int width,
                           rd_number *to, i64 panel_depth) {
    if (line_step != 1) {
        for (i64 i = 0; i < lines; i += width)
            transpose(from + i * line_step, line_step, width, depth, to + i * panel_depth, width);
        return;
    }
    for (i64 first = 0; first < depth; first += STREAMS) {
        const i64 end = rd_lesser(first + STREAMS, depth);
        for (i64 i = 0; i < lines; i += width)
            for (i64 k = first; k < end; k++) {
                __builtin_prefetch(from + (k + STREAMS) * depth_step + i);
                memcpy(to + i * panel_depth + k * width, from + k * depth_step + i, (size_t)width * sizeof *to);
            }
    }
}

/* These rows and columns of the matrix are all stored. */
OUT_OF_LINE void pack_stored(const rd_number *data, const rd_layout *matrix, rd_span lines, rd_span depth,
                             const panels *block) {
    const i64 line_step = matrix->row_step, depth_step = matrix->column_step;
    const i64 length = rd_length(depth), panel_depth = rd_length(block->depth), count = rd_length(lines);
    const i64 whole = count - (block->width == TILE_ROWS ? count % TILE_ROWS : count % TILE_COLUMNS);
    const rd_number *from = data + matrix->offset + lines.first * line_step + depth.first * depth_step;
    rd_number *to = panel_at(block, lines.first, depth.first);
    if (block->width == TILE_ROWS) copy_wide(from, line_step, depth_step, whole, length, TILE_ROWS, to, panel_depth);
    else copy_wide(from, line_step, depth_step, whole, length, TILE_COLUMNS, to, panel_depth);
    if (whole < count)
        copy_narrow(from + whole * line_step, line_step, depth_step, count - whole, length, block->width,
                    to + whole * panel_depth);
    if (RD_PARTS == 2 && matrix->flags & RD_CONJUGATE)
        for (i64 i = 0; i < count; i += block->width, to += block->width * panel_depth)
            for (i64 at = 0; at < length * block->width; at++) to[at] = rd_conjugate(to[at]);
}

/* One side of the diagonal. Zeros are not written, since no tile reaches them. */
RD_FUNCTION void pack_side(const rd_number *data, const rd_layout *matrix, u64 side, rd_span lines, rd_span depth,
                           const panels *block) {
    if (rd_length(depth) <= 0 || !(matrix->flags & (side | RD_MIRRORED))) return;
    rd_layout seen = *matrix;
    if (!(matrix->flags & side)) {
        seen = rd_transposed(seen);
        if (seen.flags & RD_HERMITIAN) seen.flags ^= RD_CONJUGATE;
    }
    pack_stored(data, &seen, lines, depth, block);
}

/* Where these rows of the matrix can differ from zero. It is never empty, so that every tile is visited. */
RD_FUNCTION rd_span reach_of(const rd_layout *matrix, rd_span lines) {
    if (matrix->flags & RD_MIRRORED) return rd_span_of(0, matrix->columns);
    const rd_span stored = rd_stored_columns(*matrix, lines);
    return rd_span_of(rd_lesser(stored.first, matrix->columns - 1), stored.end);
}

OUT_OF_LINE void pack_structured(const rd_number *data, const rd_layout *matrix, const panels *block) {
    const rd_span all = block->lines, depth = block->depth;
    const int is_full = !(matrix->flags & (RD_BANDED | RD_PACKED)) && matrix->rows == matrix->columns;
    for (rd_span lines = {all.first, all.first}; lines.end < all.end;) {
        /* One panel that crosses the diagonal, or all that lie together on one side of it. */
        lines = rd_span_of(lines.end, lines.end + block->width);
        if (is_full && lines.first >= depth.end) lines.end = all.end;
        while (is_full && lines.end + block->width <= depth.first) lines.end += block->width;
        lines.end = rd_lesser(lines.end, all.end);
        if (is_full) {
            pack_side(data, matrix, RD_LOWER, lines, rd_overlap(depth, rd_span_of(0, lines.first)), block);
            pack_side(data, matrix, RD_UPPER, lines, rd_overlap(depth, rd_span_of(lines.end, depth.end)), block);
        }
        const rd_span mixed = rd_overlap(depth, is_full ? lines : reach_of(matrix, lines));
        for (i64 k = mixed.first; k < mixed.end; k++) {
            rd_number *to = panel_at(block, lines.first, k);
            for (i64 i = 0; i < block->width; i++)
                to[i] = i < rd_length(lines) ? rd_entry(data, *matrix, lines.first + i, k) : rd_zero();
        }
    }
}

/* The lines are rows of `matrix`. */
RD_FUNCTION void pack(const rd_number *data, const rd_layout *matrix, const panels *block) {
    if (rd_is_general(*matrix)) pack_stored(data, matrix, block->lines, block->depth, block);
    else pack_structured(data, matrix, block);
}

#endif
