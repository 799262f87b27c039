/* An independent BLAS for tests: matrices of every kind with their plain values beside them, and naive loops.
 *
 * Values are small multiples of a power of two, so sums are exact in any order, and a single missing term shows at any
 * size. All that is not stored is NaN, and must be left as it is. */
#ifndef TESTS_BLAS_REFERENCE_H
#define TESTS_BLAS_REFERENCE_H

#include <complex.h>
#include <stdbool.h>

#include <raddle/raddle.h>

typedef double complex number;

typedef struct { /* NOLINT(clang-analyzer-optin.performance.Padding): initialisers go by this order */
    raddle_type type;
    int64_t rows, columns;
    uint64_t flags;
    int64_t below, above;
    bool by_rows;
    int64_t gap;    /* between the lines of a matrix */
    int64_t step;   /* of a vector, if it is not 0 */
    int64_t offset; /* from memory that is aligned for any load */
    int64_t batch;
    bool is_shuffled; /* the batch has offsets */
    bool on_host;
} shape;

typedef struct {
    shape shape;
    raddle_matrix view;
    number *values; /* by members, then columns */
    char *memory;
    int64_t elements;
    int64_t *offsets;
} subject;

extern raddle_queue *queue;

/* For cmocka's groups, with the device that subjects are made on. */
void start_reference(raddle_device *on);
void stop_reference(void);
raddle_device *tested_device(void);

/* The types to test. An OpenCL driver for a CPU takes long to compile each, so there it gets few unless the
 * environment has RADDLE_TEST_ALL. */
const raddle_type *tested_types(int *count);
#define FOR_TYPES(type)                                                                                                \
    for (int type##_count = 1, type##_at = 0; type##_at < type##_count; type##_at++)                                   \
        for (raddle_type type = tested_types(&type##_count)[type##_at], *type##_once = &(type); type##_once;           \
             type##_once = NULL)

bool is_complex_type(raddle_type type);

/* A factor that is neither 0 nor 1, and is complex if the type is. */
raddle_scalar some_factor(raddle_type type, int which);

static inline number number_of(raddle_scalar scalar) { return scalar.real + scalar.imaginary * I; }

subject make_subject(shape wanted);
void free_subject(subject *it);

static inline number *value_at(const subject *it, int64_t member, int64_t i, int64_t j) {
    return &it->values[(member * it->shape.columns + j) * it->shape.rows + i];
}

/* Writes the values, or with `is_poison` NaN, to the stored elements. */
void store_values(subject *it, bool is_poison);

/* Fails unless the stored elements hold the values, to within the type's rounding, and all else is untouched. */
void expect_values(subject *it, const char *what);

/* Sets the values of c to what raddle_blas_multiply should store. c may be b. */
void multiply_values(const raddle_scalar *alphas, const subject *a, const subject *b, const raddle_scalar *betas,
                     subject *c, bool adds_mirror);

#endif
