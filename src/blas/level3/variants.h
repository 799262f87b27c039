/* The one table of ways to multiply matrices, which dispatch, tuner and tests all walk. */
#ifndef RD_BLAS_LEVEL3_VARIANTS_H
#define RD_BLAS_LEVEL3_VARIANTS_H

#include "blas/operand.h"
#include "device/kernel.h"

/* C = alpha A B + beta C on the stored part of C, for each of a batch. No size is 0, and C overlaps neither input.
 * A and B may have any structure. C is full, or one triangle of a full array, and its column step is 1. */
typedef struct {
    rd_operand a, b, c;
    raddle_scalar alpha, beta; /* alpha is not 0; C is not read if beta is */
    int64_t batch;             /* the operands' batch steps lead from one to the next */
    bool may_split;            /* RADDLE_SPLIT_PRODUCTS */
    rd_buffer members;         /* empty, or for a variant that takes them, each member's own offsets and factors */
    bool is_swapped;           /* the members' offsets for A and B are each other's */
} rd_gemm;

/* A variant may use scratch slots from RD_GEMM_SLOT on, for the length of one run. */
enum { RD_GEMM_SLOT = 24, RD_GEMM_SLOTS = 4 };

typedef struct {
    const char *name;
    uint32_t needs;                        /* abilities of the device */
    bool (*can_run)(const rd_gemm *gemm);  /* its types and flags; tests force it on all of those, at any size */
    bool (*is_worth)(const rd_gemm *gemm); /* dispatch asks this too; NULL for always */
    raddle_status (*run)(rd_queue *queue, const rd_gemm *gemm);
    const rd_source *sources; /* by type: the file whose parameters are tuned, or NULL */
    bool takes_members;
    bool is_for_host; /* it runs on the cpu alone; the others run anywhere else */
} rd_gemm_variant;

/* Fastest first; ends with NULL. */
extern const rd_gemm_variant *const rd_gemm_variants[];

/* NULL if there is none of that name, or no name. */
const rd_gemm_variant *rd_gemm_named(const char *name);

bool rd_gemm_can_run(const raddle_device *device, const rd_gemm_variant *variant, const rd_gemm *gemm);

/* It can run, and is worth running. */
bool rd_gemm_suits(const raddle_device *device, const rd_gemm_variant *variant, const rd_gemm *gemm);

/* "small", "medium" or "large", by how well the product fills a GPU. */
const char *rd_gemm_size_class(const rd_gemm *gemm);

/* The tuner's choice if there is one, else the first that is worth running. */
const rd_gemm_variant *rd_gemm_choose(raddle_device *device, const rd_gemm *gemm);

/* For the tuner and the tests: this thread's products go to `variant` wherever it can run them, until it is NULL. */
void rd_gemm_force(const rd_gemm_variant *variant);

#endif
