/* Products and solutions as the tuner sees them. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "blas/level3/variants.h"
#include "blas/pattern.h"
#include "tune/operation.h"

extern const rd_source rd_solve_block_sources[RD_TYPE_COUNT];
extern const rd_operation rd_gemm_split_operation;

/* A problem's sizes. A system has ROWS equations and COLUMNS right-hand sides. Pitches are multiples of PITCH_UNIT. */
enum { ROWS, COLUMNS, DEPTH, TRANSPOSED, PITCH_UNIT };
enum { A_TRANSPOSED = 1, B_TRANSPOSED = 2 };
enum { SAMPLED_COLUMNS = 12, SAMPLED_ROWS = 6 };

static const raddle_scalar alpha = {0.75, 0};

typedef struct {
    const rd_problem *problem;
    const rd_gemm_variant *variant;
    raddle_queue *queue;
    rd_pattern a, b, c;
    double complex *found;    /* a column of C */
    double complex *expected; /* each product that is checked, kept from the first check */
    bool has_expected;
} trial;

static raddle_status make_matrix(const trial *self, int64_t rows, int64_t columns, int transposed_by, double scale,
                                 rd_pattern *out) {
    const int64_t *sizes = self->problem->sizes;
    const bool is_turned = sizes[TRANSPOSED] & transposed_by;
    const int64_t height = is_turned ? columns : rows;
    RD_TRY(rd_pattern_create(self->queue, self->problem->type, height, is_turned ? rows : columns,
                             rd_round_up(height, rd_max(sizes[PITCH_UNIT], 1)), (uint64_t)transposed_by + 1, scale,
                             out));
    if (is_turned) out->view = raddle_transposed(out->view);
    return RADDLE_OK;
}

static raddle_status begin(raddle_queue *queue, const rd_problem *problem, void **state) {
    trial *self = *state = rd_allocate(1, sizeof *self);
    if (!self) return RADDLE_NO_MEMORY;
    self->problem = problem, self->queue = queue;
    self->found = rd_allocate(problem->sizes[ROWS], sizeof *self->found);
    if (!self->found) return RADDLE_NO_MEMORY;
    return make_matrix(self, problem->sizes[ROWS], problem->sizes[COLUMNS], 0, 1, &self->c);
}

static void tear_down(void *state) {
    trial *self = state;
    rd_pattern_free(&self->a);
    rd_pattern_free(&self->b);
    rd_pattern_free(&self->c);
    free(self->found);
    free(self->expected);
    free(self);
}

/* Number `number` of `count` places that are spread over `size`, the last among them. */
static int64_t sampled(int64_t number, int64_t count, int64_t size, int64_t salt) {
    if (count == size || number == count - 1) return size - count + number;
    return (int64_t)(rd_mix((uint64_t)(salt * count + number)) % (uint64_t)size);
}

static raddle_status read_column(const trial *self, int64_t j) {
    return rd_pattern_read(self->queue, &self->c, j * self->c.view.column_step, self->c.view.rows, self->found);
}

static raddle_status compare(double complex found, double complex expected, double tolerance, int64_t i, int64_t j) {
    if (fabs(creal(found - expected)) + fabs(cimag(found - expected)) <= tolerance) return RADDLE_OK;
    return rd_fail(RADDLE_DEVICE_FAILED, "row %" PRId64 " of column %" PRId64 " gives %.9g%+.9gi, not %.9g%+.9gi", i, j,
                   creal(found), cimag(found), creal(expected), cimag(expected));
}

static double epsilon_of(raddle_type type) { return rd_is_double(type) ? DBL_EPSILON : FLT_EPSILON; }

/* ---- Products */

static bool is_host(const raddle_device *device) { return rd_device_can(device, RD_CAN_BORROW); }

/* The CPU has one size class, "any", and the other devices have the rest. */
static bool gemm_method(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    const int64_t *sizes = problem->size_class->on_gpu;
    const rd_buffer none = {0};
    const rd_gemm plain = {.a = rd_general_operand(none, problem->type, sizes[ROWS], sizes[DEPTH], sizes[ROWS]),
                           .b = rd_general_operand(none, problem->type, sizes[DEPTH], sizes[COLUMNS], sizes[DEPTH]),
                           .c = rd_general_operand(none, problem->type, sizes[ROWS], sizes[COLUMNS], sizes[ROWS]),
                           .batch = 1};
    rd_gemm gemm = plain;
    gemm.may_split = problem->operation == &rd_gemm_split_operation;
    for (const rd_gemm_variant *const *row = rd_gemm_variants; *row; row++) {
        const rd_gemm_variant *variant = *row;
        if (!variant->sources || variant->is_for_host != !strcmp(problem->size_class->name, "any")) continue;
        if (device ? !rd_gemm_can_run(device, variant, &gemm) : !variant->can_run(&gemm)) continue;
        if ((variant->is_worth && !variant->is_worth(&gemm)) || (gemm.may_split && variant->can_run(&plain))) continue;
        *out = (rd_method){variant->name, &variant->sources[problem->type]};
        if (number-- == 0) return true;
    }
    return false;
}

static raddle_status gemm_set_up(raddle_device *device, raddle_queue *queue, const rd_problem *problem, void **state) {
    (void)device;
    RD_TRY(begin(queue, problem, state));
    trial *self = *state;
    const int64_t *sizes = problem->sizes;
    self->variant = rd_gemm_named(problem->variant);
    self->expected =
        rd_allocate(problem->is_timed ? (int64_t)SAMPLED_ROWS * SAMPLED_COLUMNS : sizes[ROWS] * sizes[COLUMNS],
                    sizeof *self->expected);
    if (!self->expected) return RADDLE_NO_MEMORY;
    RD_TRY(make_matrix(self, sizes[ROWS], sizes[DEPTH], A_TRANSPOSED, 1, &self->a));
    return make_matrix(self, sizes[DEPTH], sizes[COLUMNS], B_TRANSPOSED, 1, &self->b);
}

static double beta_of(const trial *self) { return self->problem->is_timed ? 0 : -0.5; }

static raddle_status gemm_run(void *state) {
    const trial *self = state;
    const raddle_blas_options options = {
        .size = sizeof options,
        .flags = self->problem->operation == &rd_gemm_split_operation ? RADDLE_SPLIT_PRODUCTS : 0};
    rd_gemm_force(self->variant);
    const raddle_status status = raddle_blas_multiply(self->queue, alpha, &self->a.view, &self->b.view,
                                                      (raddle_scalar){beta_of(self), 0}, &self->c.view, &options);
    rd_gemm_force(NULL);
    return status;
}

static double complex product_at(const trial *self, int64_t i, int64_t j) {
    double complex sum = 0;
    for (int64_t k = 0; k < self->a.view.columns; k++)
        sum += rd_pattern_at(&self->a, i, k) * rd_pattern_at(&self->b, k, j);
    return alpha.real * sum + beta_of(self) * rd_pattern_at(&self->c, i, j);
}

static raddle_status gemm_check(void *state) {
    trial *self = state;
    const rd_problem *problem = self->problem;
    const int64_t *sizes = problem->sizes, rows = problem->is_timed ? SAMPLED_ROWS : sizes[ROWS];
    const int64_t columns = problem->is_timed ? SAMPLED_COLUMNS : sizes[COLUMNS];
    const double rounding = problem->type == RADDLE_BF16 ? 0x1p-8 : problem->type == RADDLE_F16 ? 0x1p-11 : 0;
    RD_TRY(rd_pattern_reset(self->queue, &self->c));
    RD_TRY(gemm_run(self));
    double complex *expected = self->expected;
    for (int64_t column = 0; column < columns; column++) {
        const int64_t j = sampled(column, columns, sizes[COLUMNS], 0);
        RD_TRY(read_column(self, j));
        for (int64_t row = 0; row < rows; row++, expected++) {
            const int64_t i = sampled(row, rows, sizes[ROWS], j + 1);
            if (!self->has_expected) *expected = product_at(self, i, j);
            const double size = fabs(creal(*expected)) + fabs(cimag(*expected));
            RD_TRY(compare(self->found[i], *expected,
                           rounding * size + 4 * epsilon_of(problem->type) * (double)sizes[DEPTH], i, j));
        }
    }
    self->has_expected = true;
    return RADDLE_OK;
}

static const rd_size_class gemm_classes[] = {{"large", 3, {4096, 4096, 4096}, {1280, 1280, 16}},
                                             {"medium", 0.5, {1024, 1024, 1024}, {384, 384, 128}},
                                             {"small", 0.25, {256, 256, 256}, {128, 128, 128}},
                                             {"any", 3, {1024, 768, 768}, {1024, 768, 768}},
                                             {0}};
static const rd_size_class split_classes[] = {{"large", 1, {4096, 4096, 4096}, {0}},
                                              {"medium", 0.1, {1024, 1024, 1024}, {0}},
                                              {"small", 0.05, {256, 256, 256}, {0}},
                                              {0}};

#define FULL_TYPES                                                                                                     \
    (RD_TYPE_BIT(RADDLE_F32) | RD_TYPE_BIT(RADDLE_F64) | RD_TYPE_BIT(RADDLE_C32) | RD_TYPE_BIT(RADDLE_C64))

const rd_operation rd_gemm_operation = {.name = "gemm",
                                        .family = "blas",
                                        .weight = 16,
                                        .types = FULL_TYPES | RD_TYPE_BIT(RADDLE_F16) | RD_TYPE_BIT(RADDLE_BF16),
                                        .size_classes = gemm_classes,
                                        .ragged = {{261, 133, 70, 0, 8}, {67, 45, 601, A_TRANSPOSED | B_TRANSPOSED, 1}},
                                        .method = gemm_method,
                                        .set_up = gemm_set_up,
                                        .run = gemm_run,
                                        .check = gemm_check,
                                        .tear_down = tear_down};

/* Apart from the others, since only a caller who allows it may be given it. */
const rd_operation rd_gemm_split_operation = {.name = "gemm_split",
                                              .family = "blas",
                                              .weight = 4,
                                              .types = RD_TYPE_BIT(RADDLE_F32) | RD_TYPE_BIT(RADDLE_C32),
                                              .size_classes = split_classes,
                                              .ragged = {{261, 45, 601, A_TRANSPOSED, 1}},
                                              .method = gemm_method,
                                              .set_up = gemm_set_up,
                                              .run = gemm_run,
                                              .check = gemm_check,
                                              .tear_down = tear_down};

/* ---- Solutions. The CPU's blocks follow from those of its products. */

static bool trsm_method(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    *out = (rd_method){NULL, &rd_solve_block_sources[problem->type]};
    return number == 0 && !(device && is_host(device));
}

/* A is close to the identity, so that thousands of solutions in a row stay finite. */
static raddle_status trsm_set_up(raddle_device *device, raddle_queue *queue, const rd_problem *problem, void **state) {
    (void)device;
    RD_TRY(begin(queue, problem, state));
    trial *self = *state;
    RD_TRY(make_matrix(self, problem->sizes[ROWS], problem->sizes[ROWS], A_TRANSPOSED,
                       problem->is_timed ? 0x1p-12 : 0x1p-4, &self->a));
    self->a.view.flags = RADDLE_UNIT_DIAGONAL | (problem->sizes[TRANSPOSED] ? RADDLE_UPPER : RADDLE_LOWER);
    return RADDLE_OK;
}

static raddle_status trsm_run(void *state) {
    const trial *self = state;
    return raddle_blas_solve(self->queue, (raddle_scalar){-1, 0}, &self->a.view, &self->c.view, NULL);
}

static raddle_status trsm_check(void *state) {
    const trial *self = state;
    const int64_t *sizes = self->problem->sizes, order = sizes[ROWS];
    const int64_t rows = self->problem->is_timed ? SAMPLED_ROWS : order;
    const int64_t columns = self->problem->is_timed ? SAMPLED_COLUMNS : sizes[COLUMNS];
    const bool is_lower = self->a.view.flags & RADDLE_LOWER;
    RD_TRY(rd_pattern_reset(self->queue, &self->c));
    RD_TRY(trsm_run(state));
    for (int64_t column = 0; column < columns; column++) {
        const int64_t j = sampled(column, columns, sizes[COLUMNS], 0);
        RD_TRY(read_column(self, j));
        for (int64_t row = 0; row < rows; row++) {
            const int64_t i = sampled(row, rows, order, j + 1);
            double complex sum = self->found[i];
            for (int64_t k = is_lower ? 0 : i + 1; k < (is_lower ? i : order); k++)
                sum += rd_pattern_at(&self->a, i, k) * self->found[k];
            RD_TRY(compare(sum, -rd_pattern_at(&self->c, i, j), 256 * epsilon_of(self->problem->type), i, j));
        }
    }
    return RADDLE_OK;
}

static const rd_size_class trsm_classes[] = {{"any", 1, {1024, 1024}, {256, 64}}, {0}};

const rd_operation rd_trsm_operation = {.name = "trsm",
                                        .family = "blas",
                                        .weight = 1,
                                        .types = FULL_TYPES,
                                        .size_classes = trsm_classes,
                                        .ragged = {{291, 5}, {75, 37, 0, A_TRANSPOSED}},
                                        .method = trsm_method,
                                        .set_up = trsm_set_up,
                                        .run = trsm_run,
                                        .check = trsm_check,
                                        .tear_down = tear_down};
