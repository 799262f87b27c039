/* What the BLAS's kernels are given: operands that have been checked and lie in the device's memory. */
#ifndef RD_BLAS_OPERAND_H
#define RD_BLAS_OPERAND_H

#include <raddle/blas.h>

#include "base/half.h"
#include "blas/kernels/layout.h"
#include "device/kernel.h"

/* The queue's scratch slots. Three operands may be staged. Level 3 has those from 20 on. */
enum { RD_SLOT_STAGED = 0, RD_SLOT_MEMBERS = 3, RD_SLOT_PARTIAL, RD_SLOT_VECTORS };

/* On the cpu the memory may be the caller's own, aligned only to a real part. So may an adopted buffer on a GPU. */
typedef struct {
    rd_buffer memory;
    raddle_type type;
    rd_layout layout;
} rd_operand;

/* One call, or a batch of them, that writes `c`. */
typedef struct {
    raddle_scalar alpha, beta;
    rd_operand a, b, c;
    uint32_t flags; /* raddle_blas_flag */
    int64_t batch;
    const rd_member *host_members; /* NULL unless the batch has offsets or factors of its own; then they all apply */
    rd_buffer members;             /* the same on the device, or empty */
} rd_blas_call;

static inline bool rd_is_complex(raddle_type type) { return type == RADDLE_C32 || type == RADDLE_C64; }
static inline bool rd_is_double(raddle_type type) { return type == RADDLE_F64 || type == RADDLE_C64; }
static inline bool rd_is_16_bit(raddle_type type) { return type == RADDLE_F16 || type == RADDLE_BF16; }
static inline bool rd_equals(raddle_scalar scalar, double real) { return scalar.real == real && scalar.imaginary == 0; }

/* raddle_type_bytes of a known type, without the call. */
static inline int64_t rd_bytes_of(raddle_type type) {
    static const int8_t bytes[RD_TYPE_COUNT] = {
        [RADDLE_U8] = 1,  [RADDLE_I8] = 1,  [RADDLE_F16] = 2, [RADDLE_BF16] = 2, [RADDLE_F32] = 4,
        [RADDLE_I32] = 4, [RADDLE_F64] = 8, [RADDLE_I64] = 8, [RADDLE_C32] = 8,  [RADDLE_C64] = 16};
    return bytes[type];
}

/* The type that kernels compute in. */
static inline raddle_type rd_number_type(raddle_type type) { return rd_is_16_bit(type) ? RADDLE_F32 : type; }

static inline rd_factor rd_factor_of(raddle_scalar scalar, raddle_type type) {
    rd_factor factor;
    if (rd_is_double(type)) memcpy(&factor, &scalar, sizeof factor);
    else factor = (rd_factor){rd_float_to_bits((float)scalar.real), rd_float_to_bits((float)scalar.imaginary)};
    return factor;
}

raddle_scalar rd_scalar_of(rd_factor factor, raddle_type type);

static inline rd_operand rd_operand_transposed(rd_operand operand) {
    operand.layout = rd_transposed(operand.layout);
    return operand;
}

/* A general matrix with row_step 1, at the start of `memory`. */
static inline rd_operand rd_general_operand(rd_buffer memory, raddle_type type, int64_t rows, int64_t columns,
                                            int64_t column_step) {
    return (rd_operand){memory, type, {0, rows, columns, 1, column_step, rows, columns, 0, 0}};
}

/* The same view of the same memory, apart from conjugation. */
bool rd_is_same_view(const rd_operand *a, const rd_operand *b);

/* One member of a batch, as a call of its own. */
rd_blas_call rd_member_call(const rd_blas_call *call, int64_t number);

/* Kernel `name` of a file that was built with TYPES, tuned for that type. `size_class` may be NULL. */
raddle_status rd_typed_kernel(raddle_device *device, const rd_source sources[RD_TYPE_COUNT], raddle_type type,
                              const char *name, const char *size_class, const rd_kernel **out);

/* c = alpha a + beta c on the stored part of c, as raddle_blas_add; `a` may have any structure, and `b` is unused.
 * c may be F32 where a has 16 bits. */
raddle_status rd_add(rd_queue *queue, const rd_blas_call *call);

/* c = alpha a b + beta c, as raddle_blas_multiply. No size is 0, and alpha is not unless it is a member's own.
 * At most one of the three has a structure, and c is not banded. In a batch, any of them may be a strided vector.
 * c has the type of a and b, or is F32 where they have 16 bits. It is the same view as a or b only if the other is
 * triangular, and overlaps nothing otherwise. RADDLE_ADD_MIRROR is set only if c is RD_MIRRORED. */
raddle_status rd_multiply_matrices(rd_queue *queue, const rd_blas_call *call);

/* As raddle_blas_solve. `a` is triangular, and may be banded or packed; `b` is general, with more than one column.
 * Neither is empty, and alpha is not 0. */
raddle_status rd_solve_matrices(rd_queue *queue, raddle_scalar alpha, const rd_operand *a, const rd_operand *b);

#endif
