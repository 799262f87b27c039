/* One routine of the BLAS at one size, with random column-major operands on the device. */
#ifndef CLI_BENCH_BLAS_CASE_H
#define CLI_BENCH_BLAS_CASE_H

#include "outcome.h"

typedef struct {
    char name[16];
    raddle_type type;
    const struct cli_blas_shape *shape;
    int64_t size;

    double operations, bytes; /* the least that one call must do and move */
    raddle_queue *queue;
    raddle_matrix operands[3];
    double *values; /* the parts of the elements that every operand repeats */
} cli_blas_case;

/* Starts a case from a name such as "sgemm", in either letter case. False if there is no such routine. */
bool cli_blas_case_name(const char *name, size_t length, cli_blas_case *out);

bool cli_blas_case_is_gemm(const cli_blas_case *work);

/* Once its size is set: makes the operands, runs it once and checks the result. Close it even if this fails. */
cli_outcome cli_blas_case_open(raddle_device *device, cli_blas_case *work);

cli_outcome cli_blas_case_queue(const cli_blas_case *work);
void cli_blas_case_close(cli_blas_case *work);

#endif
