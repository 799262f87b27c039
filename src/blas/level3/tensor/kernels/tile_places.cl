/* The tiles of C: in which order they are taken, what each sums, and how much of it is stored. */
#ifndef RD_BLAS_TILE_PLACES_CL
#define RD_BLAS_TILE_PLACES_CL

#include "blas/kernels/element.h"
#include "blas/level3/tensor/kernels/tiling.h"

/* A corner in C. Columns count reals. */
struct place {
    int item, row, column;
};

/* Tiles are taken column by column within bands of rows, so that those in flight share their inputs in the cache. */
template <int ROWS, int COLUMNS> RD_FUNCTION place tile_at(const rd_tiling &tiling, u32 number) {
    enum { BAND = 2048 / ROWS };
    const u32 in_item = tiling.tiles_down * tiling.tiles_across, in_band = BAND * tiling.tiles_across;
    const u32 tile = number % in_item, top = tile / in_band * BAND, height = rd_least(BAND, tiling.tiles_down - top);
    return {int(number / in_item), int(top + tile % in_band % height) * ROWS, int(tile % in_band / height) * COLUMNS};
}

/* What a tile sums: `count` steps of the depth, at least one, of one member's inputs. */
struct tile_work {
    int member, first, count;
};

template <int ROWS, int COLUMNS, int DEPTH> RD_FUNCTION tile_work work_of(const rd_tiling &tiling, place at) {
    const int column = at.column / RD_PARTS;
    const int from = max(at.row - tiling.a_reach.before, column - tiling.b_reach.before);
    const int to = min(at.row + ROWS + tiling.a_reach.after, column + COLUMNS / RD_PARTS + tiling.b_reach.after);
    const u32 first = min(max(from * RD_PARTS, 0), tiling.depth - 1) / DEPTH;
    const u32 count = max(min(to * RD_PARTS, tiling.depth) - 1, int(first * DEPTH)) / DEPTH + 1 - first;
    const u32 slice = at.item % tiling.slices, skipped = count * slice / tiling.slices;
    return {int(at.item / tiling.slices), int(first + skipped), int(count * (slice + 1) / tiling.slices - skipped)};
}

template <int ROWS, int COLUMNS> RD_FUNCTION bool has_any_stored(const rd_tiling &tiling, place at) {
    const int first = at.column / RD_PARTS, last = first + COLUMNS / RD_PARTS - 1;
    return at.row < tiling.rows && first < tiling.columns && at.row - last <= tiling.below &&
           first - (at.row + ROWS - 1) <= tiling.above;
}

/* All are stored, and none is on the diagonal of a triangle. */
template <int ROWS, int COLUMNS> RD_FUNCTION bool is_interior(const rd_tiling &tiling, place at) {
    const int first = at.column / RD_PARTS, last = first + COLUMNS / RD_PARTS - 1;
    return at.row + ROWS <= tiling.rows && last < tiling.columns && at.row + ROWS - 1 - first < tiling.below &&
           last - at.row < tiling.above;
}

#endif
