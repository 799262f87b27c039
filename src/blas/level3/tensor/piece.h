/* A product on a CUDA device is done in pieces whose panels fit in scratch memory: each is packed, then multiplied. */
#ifndef RD_BLAS_TENSOR_PIECE_H
#define RD_BLAS_TENSOR_PIECE_H

#include "blas/level3/tensor/kernels/tiling.h"
#include "blas/level3/variants.h"

enum { RD_PANEL_SLOT = RD_GEMM_SLOT, RD_FLAG_SLOT = RD_GEMM_SLOT + 2 };

/* A deeper product is done in parts, which needs general inputs. */
enum { RD_DEEPEST_PIECE = 1 << 18 };

typedef struct {
    int64_t first, count;
} rd_interval;

/* A block of C, at the whole depth, for some of the batch. */
typedef struct {
    const rd_gemm *gemm;
    rd_interval lines[2]; /* of A and of B: the rows and the columns of C */
    rd_interval members;
    int64_t slices; /* of the depth; C has a matrix for each */
} rd_piece;

/* How a piece is done. */
typedef struct {
    const rd_kernel *product; /* takes an rd_tiling, the panels of A and B, C, and then `more` */
    rd_argument more[2];
    int more_count;
    bool splits;    /* a float is packed as its parts */
    int from[2];    /* RD_FROM_, for A and B */
    rd_buffer flag; /* for the packing kernel */
} rd_plan;

static inline int64_t rd_parts_of(const rd_gemm *gemm) { return rd_is_complex(gemm->a.type) ? 2 : 1; }

/* About how many of a grid of tiles have work, over the whole batch. */
static inline int64_t rd_count_tiles(const rd_gemm *gemm, int64_t down, int64_t across) {
    return (gemm->c.layout.flags & RD_TRIANGLE ? down * (across + 1) / 2 : down * across) * gemm->batch;
}

/* The piece's first member of A or, transposed, of B: each row is a line. */
rd_operand rd_piece_input(const rd_piece *piece, int side);

/* How many different matrices that input has in the piece. */
int64_t rd_piece_planes(const rd_piece *piece, int side);

typedef struct {
    raddle_status (*run)(rd_queue *queue, const rd_piece *piece);
    int64_t real_bytes[2]; /* in the panels of A and of B; 0 if that is not packed */
    int64_t least_slice;   /* a shallower one saves less than the launch that adds it up */
} rd_piecework;

/* Has `work` run pieces that cover the product. */
raddle_status rd_in_pieces(rd_queue *queue, const rd_gemm *gemm, const rd_piecework *work);

raddle_status rd_run_piece(rd_queue *queue, const rd_piece *piece, const rd_plan *plan);

#endif
