/* A tile of a product, held in a CPU's vector registers: at each step of the depth, a line of B times a broadcast
 * number from each row of A (Van Zee and van de Geijn, "BLIS: a framework for rapidly instantiating BLAS
 * functionality", 2015). The compiler's vector types make it one source for every instruction set.
 *
 * To this loop a complex row of A is two real ones, and B is real. The parts are combined when the tile is stored. */
#ifndef RD_BLAS_LEVEL3_GEMM_REGISTERS_H
#define RD_BLAS_LEVEL3_GEMM_REGISTERS_H

#include "blas/level3/kernels/gemm_item.h"

#if defined(__AVX512F__)
enum { VECTOR_BYTES = 64, REAL_ROWS = 8, VECTORS = 3 };
#elif defined(__AVX2__)
enum { VECTOR_BYTES = 32, REAL_ROWS = 6, VECTORS = 2 };
#elif defined(__aarch64__)
enum { VECTOR_BYTES = 16, REAL_ROWS = 6, VECTORS = 3 }; /* each broadcast takes a register here */
#else
enum { VECTOR_BYTES = 16, REAL_ROWS = 4, VECTORS = 2 };
#endif

enum {
    LANES = VECTOR_BYTES / NUMBER_BYTES,
    TILE_ROWS = REAL_ROWS / RD_PARTS,
    FEW_ROWS = 4 / RD_PARTS, /* a lower tile would only wait for its own sums */
    TILE_COLUMNS = VECTORS * LANES,
    FETCHES_C_FROM = 24,             /* a shallower tile ends before C could arrive */
    FETCH_AHEAD = 512 / VECTOR_BYTES /* vectors of B */
};

#define UNROLLED _Pragma("GCC unroll 8")
#define OUT_OF_LINE static __attribute__((noinline))

typedef rd_real vector __attribute__((vector_size(VECTOR_BYTES), aligned(RD_REAL_BYTES)));

/* Each complex number of the vector, times i. GCC 14 takes the filling of a vector by lanes for a read of it. */
#pragma GCC diagnostic push
#ifndef __clang__
#pragma GCC diagnostic ignored "-Wmaybe-uninitialized"
#endif
RD_FUNCTION vector turned(vector v) {
    vector swapped = {0}, signs = {0};
    _Pragma("GCC unroll 16") for (int lane = 0; lane < VECTOR_BYTES / RD_REAL_BYTES; lane++) {
        swapped[lane] = v[lane ^ 1];
        signs[lane] = lane % 2 ? 1 : -1;
    }
    return swapped * signs;
}
#pragma GCC diagnostic pop

RD_FUNCTION vector scaled(rd_number factor, vector v) {
    if (rd_imaginary_part(factor) == 0) return rd_real_part(factor) * v;
    return rd_real_part(factor) * v + rd_imaginary_part(factor) * turned(v);
}

/* The tile's factors. A lies in a panel or in the caller's memory; B in a panel. */
typedef struct {
    const rd_number *a, *b;
    i64 a_row_step, a_depth_step, depth;
    int rows;
} tile_factors;

/* C = alpha A B + beta C, in as many rows as A has. */
RD_FUNCTION void multiply_vectors(const tile_factors *tile, int height, int vectors, rd_number alpha, rd_number beta,
                                  rd_number *c, i64 pitch) {
    const int rows = tile->rows;
    i64 places[TILE_ROWS];
    vector sums[REAL_ROWS][VECTORS];
    UNROLLED for (int i = 0; i < height; i++) places[i] = rd_least(i, rows - 1) * tile->a_row_step * RD_PARTS;
    for (int i = 0; i < rows && tile->depth >= FETCHES_C_FROM; i++) {
        const char *row = (const char *)(c + i * pitch);
        UNROLLED for (int at = 0; at < vectors * VECTOR_BYTES; at += 64) __builtin_prefetch(row + at, 1);
        __builtin_prefetch(row + vectors * VECTOR_BYTES - 1, 1);
    }
    UNROLLED for (int i = 0; i < height * RD_PARTS; i++) UNROLLED for (int v = 0; v < vectors; v++) sums[i][v] =
        (vector){0};

    const rd_real *a = (const rd_real *)tile->a;
    const i64 a_step = tile->a_depth_step * RD_PARTS;
    const vector *b = (const vector *)tile->b, *end = b + tile->depth * VECTORS;
    _Pragma("GCC unroll 2") for (; b != end; b += VECTORS, a += a_step) {
        vector line[VECTORS];
        UNROLLED for (int v = 0; v < vectors; v++) {
            line[v] = b[v];
            if (v * VECTOR_BYTES % 64 == 0) __builtin_prefetch(b + v + FETCH_AHEAD);
        }
        UNROLLED for (int i = 0; i < height * RD_PARTS; i++) {
            const rd_real factor = a[places[i / RD_PARTS] + i % RD_PARTS];
            UNROLLED for (int v = 0; v < vectors; v++) sums[i][v] += factor * line[v];
        }
    }

    UNROLLED for (int i = 0; i < height; i++) {
        if (i >= rows) break;
        vector *row = (vector *)(c + i * pitch);
        UNROLLED for (int v = 0; v < vectors; v++) {
            vector sum = sums[i * RD_PARTS][v];
            if (RD_PARTS == 2) sum += turned(sums[i * RD_PARTS + RD_PARTS - 1][v]);
            sum = scaled(alpha, sum);
            row[v] = rd_is_zero(beta) ? sum : sum + scaled(beta, row[v]);
        }
    }
}

/* For sums that were set aside because C has no room for whole vectors. */
RD_FUNCTION void add_to_row(const rd_number *sums, i64 count, rd_number beta, rd_number *row) {
    for (i64 j = 0; j < count; j++) row[j] = rd_is_zero(beta) ? sums[j] : rd_plus(sums[j], rd_scaled(beta, row[j]));
}

OUT_OF_LINE void multiply_tile(const tile_factors *tile, int vectors, rd_number alpha, rd_number beta, rd_number *c,
                               i64 pitch) {
    if (vectors == VECTORS && tile->rows <= FEW_ROWS) multiply_vectors(tile, FEW_ROWS, VECTORS, alpha, beta, c, pitch);
    else if (vectors == VECTORS) multiply_vectors(tile, TILE_ROWS, VECTORS, alpha, beta, c, pitch);
    else if (VECTORS > 2 && vectors == 2) multiply_vectors(tile, TILE_ROWS, 2, alpha, beta, c, pitch);
    else multiply_vectors(tile, TILE_ROWS, 1, alpha, beta, c, pitch);
}

#endif
