/* CLBlast's routines. An array is a buffer and an offset in elements; scalars come by value. */
#include "run.h"

#define SPELT(small, capital) capital

/* NOLINTBEGIN(bugprone-macro-parentheses): these make declarations and designators */
#define DECLARE_OPTION(name) int name
#define DECLARE_SIZE(name) size_t name
#define DECLARE_SCALAR(name) JOIN(element_, LETTER, ) name
#define DECLARE_REAL_SCALAR(name) REAL name
#define DECLARE_PACKED(name) cl_mem name, size_t name##_offset
#define DECLARE_VECTOR(name) DECLARE_PACKED(name), size_t name##_step
#define DECLARE_MATRIX DECLARE_VECTOR
#define DECLARE_LISTED(name) cl_mem name, const size_t *name##_offsets, size_t name##_step
#define DECLARE_STRIDED(name) DECLARE_MATRIX(name), size_t name##_stride
#define QUEUE_AND_EVENT cl_command_queue *queue, cl_event *event
#define UNUSED __attribute__((unused))

#define ARRAY(name) ((blas_array){name, clblast_size(name##_offset), 0})
#define READ_OPTION(name) .name = name - name##_spelling.first
#define READ_SIZE(name) .name = clblast_size(name)
#define READ_SCALAR(name) .name = clblast_scalar_at(TYPE, &name)
#define READ_REAL_SCALAR(name) .name = clblast_scalar_at(blas_real_type(TYPE), &name)
#define READ_PACKED(name) .name = ARRAY(name)
#define READ_VECTOR(name) .name = {name, clblast_size(name##_offset), clblast_size(name##_step)}
#define READ_MATRIX READ_VECTOR
#define READ_LISTED(name) .name = {name, 0, clblast_size(name##_step)}

#define CALL(flags, ...) (&(blas_call){TYPE, flags, __VA_ARGS__})
#define EXPORTED(before, letters, name) BLAS_EXPORT clblast_status JOIN(CLBlast##before, letters, name)

#define ROUTINE(name, parameters, planner, flags)                                                                      \
    EXPORTED(, LETTER, name)(parameters(DECLARE), QUEUE_AND_EVENT) {                                                   \
        return clblast_run(planner, CALL(flags, parameters(READ)), NULL, queue, event);                                \
    }
#define VECTOR_ROUTINE(name, parameters, planner) ROUTINE(name, parameters, planner, 0)
#define MATRIX_ROUTINE(name, parameters, planner, flags)                                                               \
    EXPORTED(, LETTER, name)(int layout, parameters(DECLARE), QUEUE_AND_EVENT) {                                       \
        return clblast_run(planner, CALL(flags, READ_OPTION(layout), parameters(READ)), NULL, queue, event);           \
    }
#define REDUCTION(before, letters, name, reduction)                                                                    \
    EXPORTED(before, letters, name)(REDUCE(DECLARE), QUEUE_AND_EVENT) {                                                \
        return clblast_reduce(reduction, CALL(0, REDUCE(READ)), queue, event);                                         \
    }

/* It reads no argument, so it needs to declare none. */
#define MISSING(name)                                                                                                  \
    EXPORTED(, LETTER, name)(void) { return report_missing(__func__); }

/* The parameters that only CLBlast has. */
#define DOT(P) P(SIZE, n), P(PACKED, c), P(VECTOR, x), P(VECTOR, y)
#define REDUCE(P) P(SIZE, n), P(PACKED, c), P(VECTOR, x)
#define HAD(P) AXPY(P), P(SCALAR, beta), P(VECTOR, c)
#define OMATCOPY(P) P(OPTION, trans), P(SIZE, m), P(SIZE, n), P(SCALAR, alpha), P(MATRIX, a), P(MATRIX, b)

/* Each is passed as OpenCL's cl_float, cl_double, cl_float2, cl_double2 and cl_half are. */
typedef float element_S;
typedef double element_D;
typedef struct {
    _Alignas(8) float parts[2];
} element_C;
typedef struct {
    _Alignas(16) double parts[2];
} element_Z;
typedef uint16_t element_H;

static clblast_status report_missing(const char *routine) {
    (void)fprintf(stderr, "Raddle's libclblast.so.1: %s is missing, as are all the convolution routines\n", routine);
    return CLBLAST_NOT_IMPLEMENTED;
}

#define WITH_HALF
#define BODY "clblast/clblast_typed.h"
#include "each_type.h"
/* NOLINTEND(bugprone-macro-parentheses) */
