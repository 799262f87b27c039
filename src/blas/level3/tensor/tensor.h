/* The products that only CUDA devices run. docs/gemm.md describes them. */
#ifndef RD_BLAS_TENSOR_H
#define RD_BLAS_TENSOR_H

#include "blas/level3/variants.h"

extern const rd_gemm_variant rd_gemm_split, rd_gemm_wgmma, rd_gemm_mma, rd_gemm_dmma, rd_gemm_fma;

extern const rd_source rd_gemm_split_sources[RD_TYPE_COUNT], rd_gemm_wgmma_sources[RD_TYPE_COUNT],
    rd_gemm_mma_sources[RD_TYPE_COUNT], rd_gemm_dmma_sources[RD_TYPE_COUNT], rd_gemm_fma_sources[RD_TYPE_COUNT],
    rd_gemm_repack_sources[RD_TYPE_COUNT];

#endif
