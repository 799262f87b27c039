/* CLBlast's routines for one type. */
#include "routines.h"

// clang-format off
ROUTINE(had, HAD, blas_plan_had, 0)
MATRIX_ROUTINE(omatcopy, OMATCOPY, blas_plan_omatcopy, 0)

REDUCTION(, TO_REAL, nrm2, RADDLE_NORM)
REDUCTION(, TO_REAL, asum, RADDLE_SUM_OF_MAGNITUDES)
REDUCTION(, TO_REAL, sum, RADDLE_SUM)
REDUCTION(i, LETTER, amax, RADDLE_INDEX_OF_LARGEST_MAGNITUDE)
REDUCTION(i, LETTER, amin, RADDLE_INDEX_OF_SMALLEST_MAGNITUDE)
REDUCTION(i, LETTER, max, RADDLE_INDEX_OF_LARGEST)
REDUCTION(i, LETTER, min, RADDLE_INDEX_OF_SMALLEST)

MISSING(im2col)
MISSING(col2im)

#if IS_COMPLEX
ROUTINE(dotu, DOT, blas_plan_dot, 0)
ROUTINE(dotc, DOT, blas_plan_dot, RADDLE_CONJUGATE)
#else
ROUTINE(dot, DOT, blas_plan_dot, 0)
MISSING(convgemm)
#endif

#if !IS_COMPLEX && REAL_BITS > 16
ROUTINE(rot, ROT, blas_plan_rot, 0)

EXPORTED(, LETTER, rotm)(COPY(DECLARE), DECLARE_PACKED(parameters), QUEUE_AND_EVENT) {
    return clblast_rotm(CALL(0, COPY(READ)), ARRAY(parameters), queue, event);
}

EXPORTED(, LETTER, rotg)(DECLARE_PACKED(a), DECLARE_PACKED(b), DECLARE_PACKED(cosine), DECLARE_PACKED(sine),
                         QUEUE_AND_EVENT) {
    const blas_array arrays[] = {ARRAY(a), ARRAY(b), ARRAY(cosine), ARRAY(sine)};
    return clblast_make_rotation(TYPE, arrays, 4, queue, event);
}

EXPORTED(, LETTER, rotmg)(DECLARE_PACKED(d1), DECLARE_PACKED(d2), DECLARE_PACKED(x1), DECLARE_PACKED(y1),
                          DECLARE_PACKED(parameters), QUEUE_AND_EVENT) {
    const blas_array arrays[] = {ARRAY(d1), ARRAY(d2), ARRAY(x1), ARRAY(y1), ARRAY(parameters)};
    return clblast_make_rotation(TYPE, arrays, 5, queue, event);
}
#endif

/* Listed batches are planned with an alpha of 1, so that the plan is never found idle. */
EXPORTED(, LETTER, axpyBatched)(size_t n, const void *alphas, DECLARE_LISTED(x), DECLARE_LISTED(y), size_t count,
                                QUEUE_AND_EVENT) {
    const blas_call *call = CALL(0, READ_SIZE(n), .alpha = {1, 0}, READ_LISTED(x), READ_LISTED(y));
    const clblast_batch batch = {count, true, {x_offsets, y_offsets}, .alphas = alphas};
    return clblast_run(blas_plan_axpy, call, &batch, queue, event);
}

EXPORTED(, LETTER, gemmBatched)(int layout, GEMM_SHAPE(DECLARE), const void *alphas, DECLARE_LISTED(a),
                                DECLARE_LISTED(b), const void *betas, DECLARE_LISTED(c), size_t count,
                                QUEUE_AND_EVENT) {
    const blas_call *call = CALL(0, READ_OPTION(layout), GEMM_SHAPE(READ), .alpha = {1, 0}, READ_LISTED(a),
                                 READ_LISTED(b), READ_LISTED(c));
    const clblast_batch batch = {count, true, {a_offsets, b_offsets, c_offsets}, .alphas = alphas, .betas = betas};
    return clblast_run(blas_plan_gemm, call, &batch, queue, event);
}

EXPORTED(, LETTER, gemmStridedBatched)(int layout, GEMM_SHAPE(DECLARE), DECLARE_SCALAR(alpha), DECLARE_STRIDED(a),
                                       DECLARE_STRIDED(b), DECLARE_SCALAR(beta), DECLARE_STRIDED(c), size_t count,
                                       QUEUE_AND_EVENT) {
    const clblast_batch batch = {count, .strides = {a_stride, b_stride, c_stride}};
    return clblast_run(blas_plan_gemm, CALL(0, READ_OPTION(layout), GEMM(READ)), &batch, queue, event);
}

/* A lane has scratch memory of its own, so the caller's is never needed. */
EXPORTED(, LETTER, gemmWithTempBuffer)(int layout, GEMM(DECLARE), QUEUE_AND_EVENT, UNUSED cl_mem scratch) {
    return clblast_run(blas_plan_gemm, CALL(0, READ_OPTION(layout), GEMM(READ)), NULL, queue, event);
}

EXPORTED(, LETTER, GemmTempBufferSize)(UNUSED int layout, UNUSED int trans, UNUSED int transb, UNUSED size_t m,
                                       UNUSED size_t n, UNUSED size_t k, UNUSED size_t a_offset, UNUSED size_t a_step,
                                       UNUSED size_t b_offset, UNUSED size_t b_step, UNUSED size_t c_offset,
                                       UNUSED size_t c_step, const cl_command_queue *queue, size_t *bytes) {
    if (!bytes) return CLBLAST_INVALID_VALUE;
    *bytes = 0;
    return queue && *queue ? CLBLAST_SUCCESS : CLBLAST_INVALID_QUEUE;
}
// clang-format on
