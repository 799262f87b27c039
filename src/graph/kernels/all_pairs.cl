/* Floyd and Warshall's algorithm in tiles (Venkataraman, Sahni and Mukhopadhyaya, "A blocked all-pairs shortest-paths
 * algorithm", 2003). For each tile on the diagonal: close it; then its row and column, and then all the others, are
 * (min, +) matrix products, in registers. Distances are floats, which have an infinity and hold whole numbers exactly.
 * A product with a tile that is all infinite is skipped. With the vertices in the order of a nested dissection, that is
 * most of a sparse graph's (Sao et al., "A supernodal all-pairs shortest path algorithm", 2020). */
#include "device/dialect/intricate.h"
#include "graph/kernels/arcs.cl"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 128)

#ifdef RD_TYPE_F64
typedef double real;
#else
typedef float real;
#endif

enum { TILE = RD_APSP_TILE, SLICE = IS_CPU ? TILE : 128 / sizeof(real), ROWS = 4 };

/* A strip is the part of a row that a thread holds. NaN, from a negative cycle's -infinity, is never the lesser. */
#if IS_CPU
#include "graph/simd/strips.h"
#else
enum { STRIP = 4 };

typedef struct RD_ALIGNED(16) {
    real at[STRIP];
} strip;

RD_FUNCTION void load_strip(strip *to, RD_GLOBAL const real *from) { *to = *(RD_GLOBAL const strip *)from; }
RD_FUNCTION void store_strip(RD_GLOBAL real *to, const strip *from) { *(RD_GLOBAL strip *)to = *from; }

RD_FUNCTION void shorten_strip(strip *best, real to_middle, RD_LOCAL const real *from_middle) {
    const strip rest = *(RD_LOCAL const strip *)from_middle;
    RD_UNROLL
    for (int i = 0; i < STRIP; i++) best->at[i] = fmin(to_middle + rest.at[i], best->at[i]);
}
#endif

typedef struct RD_ALIGNED(64) {
    real left[SLICE][TILE + 4 * !IS_CPU]; /* transposed */
    real right[SLICE][TILE];
} workspace;

RD_FUNCTION RD_GLOBAL real *tile_at(RD_GLOBAL real *matrix, u32 tiles, i64 row, i64 column) {
    return matrix + (row * tiles * TILE + column) * TILE;
}

/* `best` may be either factor. It then reads some distances that are already shorter, which does no harm. */
RD_FUNCTION void shorten_tile(RD_GLOBAL real *best, RD_GLOBAL const real *left, RD_GLOBAL const real *right, i64 pitch,
                              RD_LOCAL workspace *work) {
    for (int first = 0; first < TILE; first += SLICE) {
        RD_FOR_GROUP (at, SLICE * TILE)
            work->right[at / TILE][at % TILE] = right[(first + at / TILE) * pitch + at % TILE];
#if IS_CPU
        for (int row = 0; row < TILE; row++)
            for (int k = 0; k < SLICE; k++) work->left[row][k] = left[row * pitch + k];
#define LEFT(row, k) work->left[row][k]
#else
        RD_FOR_GROUP (at, SLICE * TILE)
            work->left[at % SLICE][at / SLICE] = left[at / SLICE * pitch + first + at % SLICE];
#define LEFT(row, k) work->left[k][row]
#endif
        rd_barrier();
        RD_FOR_GROUP (item, TILE / ROWS * (TILE / STRIP)) {
            const int row = item / (TILE / STRIP) * ROWS, column = item % (TILE / STRIP) * STRIP;
            strip strips[ROWS];
            RD_UNROLL
            for (int i = 0; i < ROWS; i++) load_strip(strips + i, best + (row + i) * pitch + column);
            RD_UNROLL_BY(8)
            for (int k = 0; k < SLICE; k++) {
                RD_UNROLL
                for (int i = 0; i < ROWS; i++) shorten_strip(strips + i, LEFT(row + i, k), work->right[k] + column);
            }
            RD_UNROLL
            for (int i = 0; i < ROWS; i++) store_strip(best + (row + i) * pitch + column, strips + i);
        }
        rd_barrier();
    }
}

/* A group takes a row. `is_reached` says which tiles have a finite distance, and starts as zeros. */
RD_KERNEL(GROUP)
void start(rd_arcs_shape shape, RD_GLOBAL const u32 *offsets, RD_GLOBAL const u32 *neighbours,
           RD_GLOBAL const u32 *weights, RD_GLOBAL const u32 *heavy, RD_GLOBAL const u32 *places, u32 tiles,
           RD_GLOBAL real *matrix, RD_GLOBAL rd_atomic *is_reached) {
    const arcs graph = {shape, offsets, neighbours, weights, heavy};
    const i64 vertex = rd_group_id(), place = vertex < shape.vertices ? places[vertex] : vertex;
    RD_GLOBAL real *distances = matrix + place * tiles * TILE;
    RD_FOR_GROUP (column, (int)tiles * TILE) distances[column] = column == place ? 0 : RD_INFINITY;
    rd_barrier();
    if (vertex >= shape.vertices) return;
    const adjacent row = adjacent_to(graph, (u32)vertex);
    RD_FOR_GROUP (i, (int)row.degree) {
        distances[places[row.at[i]]] = (real)weight_of(graph, row.first + i);
        POKE(is_reached + place / TILE * tiles + places[row.at[i]] / TILE, 1);
    }
}

/* A middle vertex's own row and column are left alone: only a negative cycle could shorten them. */
RD_KERNEL(GROUP) void close_pivot(u32 tiles, u32 pivot, RD_GLOBAL real *matrix) {
    RD_SHARED real tile[TILE][TILE];
    RD_GLOBAL real *stored = tile_at(matrix, tiles, pivot, pivot);
    const i64 pitch = (i64)tiles * TILE;
    RD_FOR_GROUP (at, TILE * TILE) tile[at / TILE][at % TILE] = stored[at / TILE * pitch + at % TILE];
    rd_barrier();
    for (int k = 0; k < TILE; k++) {
        RD_UNROLL_BY(16)
        RD_FOR_GROUP (at, TILE * TILE) {
            const int row = at / TILE, column = at % TILE;
            const real through = tile[row][k] + tile[k][column];
            if (through < tile[row][column] && row != k && column != k) tile[row][column] = through;
        }
        rd_barrier();
    }
    RD_FOR_GROUP (at, TILE * TILE) stored[at / TILE * pitch + at % TILE] = tile[at / TILE][at % TILE];
}

RD_KERNEL(GROUP) void shorten_cross(u32 tiles, u32 pivot, RD_GLOBAL real *matrix, RD_GLOBAL const u32 *is_reached) {
    RD_SHARED workspace work;
    const i64 other = rd_group_id() / 2, is_in_row = rd_group_id() % 2;
    const i64 row = is_in_row ? pivot : other, column = is_in_row ? other : pivot;
    if (other == pivot || !is_reached[row * tiles + column]) return;
    shorten_tile(tile_at(matrix, tiles, row, column), tile_at(matrix, tiles, row, pivot),
                 tile_at(matrix, tiles, pivot, column), (i64)tiles * TILE, &work);
}

RD_KERNEL(GROUP) void shorten_rest(u32 tiles, u32 pivot, RD_GLOBAL real *matrix, RD_GLOBAL rd_atomic *is_reached) {
    RD_SHARED workspace work;
    const i64 row = (u32)rd_group_id() / tiles, column = (u32)rd_group_id() % tiles, pitch = (i64)tiles * TILE;
    if (row == pivot || column == pivot) return;
    if (!PEEK(is_reached + row * tiles + pivot) || !PEEK(is_reached + (i64)pivot * tiles + column)) return;
    RD_GLOBAL real *best = tile_at(matrix, tiles, row, column);
    int has_finite = 0;
    const u32 was_reached = PEEK(is_reached + row * tiles + column);
    shorten_tile(best, tile_at(matrix, tiles, row, pivot), tile_at(matrix, tiles, pivot, column), pitch, &work);
    if (was_reached) return;
    RD_FOR_GROUP (at, TILE * TILE) has_finite |= best[at / TILE * pitch + at % TILE] < RD_INFINITY;
    if (has_finite) POKE(is_reached + row * tiles + column, 1);
}
