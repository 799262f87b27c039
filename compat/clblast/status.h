/* CLBlast's status codes. Any of OpenCL's may be returned too. */
#ifndef COMPAT_CLBLAST_STATUS_H
#define COMPAT_CLBLAST_STATUS_H

#include <stdio.h>

#include <raddle/base.h>

/* The codes of B and C, and of Y, follow those of A and X. */
typedef enum {
    CLBLAST_SUCCESS = 0,
    CLBLAST_NO_DEVICE_MEMORY = -4,
    CLBLAST_NO_HOST_MEMORY = -6,
    CLBLAST_INVALID_VALUE = -30,
    CLBLAST_INVALID_QUEUE = -36,
    CLBLAST_NOT_IMPLEMENTED = -1024,
    CLBLAST_INVALID_MATRIX_A = -1022,
    CLBLAST_INVALID_VECTOR_X = -1019,
    CLBLAST_INVALID_DIMENSION = -1017,
    CLBLAST_INVALID_LD_A = -1016,
    CLBLAST_INVALID_INCREMENT_X = -1013,
    CLBLAST_TOO_SMALL_A = -1011,
    CLBLAST_TOO_SMALL_X = -1008,
    CLBLAST_INVALID_BATCH_COUNT = -2049,
    CLBLAST_INVALID_OVERRIDE_KERNEL = -2048,
    CLBLAST_MISSING_OVERRIDE_PARAMETER = -2047,
    CLBLAST_NO_DOUBLE_PRECISION = -2044,
    CLBLAST_INVALID_SCALAR = -2043,
    CLBLAST_TOO_SMALL_SCALAR = -2042,
    CLBLAST_UNKNOWN_ERROR = -2040
} clblast_status;

#define CLBLAST_TRY(call)                                                                                              \
    do {                                                                                                               \
        const clblast_status status_ = (call);                                                                         \
        if (status_ != CLBLAST_SUCCESS) return status_;                                                                \
    } while (0)

/* No code can hold Raddle's reason, so that is printed. */
static inline clblast_status clblast_status_of(raddle_status status) {
    if (status == RADDLE_OK) return CLBLAST_SUCCESS;
    (void)fprintf(stderr, "Raddle's libclblast.so.1: %s\n", raddle_last_error());
    if (status == RADDLE_INVALID) return CLBLAST_INVALID_VALUE;
    return status == RADDLE_NO_MEMORY ? CLBLAST_NO_DEVICE_MEMORY : CLBLAST_UNKNOWN_ERROR;
}

#endif
