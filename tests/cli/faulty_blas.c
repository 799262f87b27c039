/* Linked into a copy of the program, to show that its check of the BLAS can fail. Every product is 1% too large. */
#include <raddle/raddle.h>

__typeof__(raddle_blas_multiply) __real_raddle_blas_multiply, __wrap_raddle_blas_multiply;

raddle_status __wrap_raddle_blas_multiply(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *a,
                                          const raddle_matrix *b, raddle_scalar beta, const raddle_matrix *c,
                                          const raddle_blas_options *options) {
    alpha.real *= 1.01;
    return __real_raddle_blas_multiply(queue, alpha, a, b, beta, c, options);
}
