/* Levels 1 and 2 as the tuner sees them. */
#include <float.h>
#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "blas/pattern.h"
#include "blas/shares.h"
#include "blas/vectors.h"
#include "tune/operation.h"

/* A problem's sizes. The columns of a timed one are those for f32, so that every type fills the same size class. */
enum { ROWS, COLUMNS, GAP };
enum { SAMPLES = 16, SAMPLED_RUN = 600 };

const rd_source *const rd_vector_sources[] = {rd_elementwise_sources,
                                              rd_add_tiles_sources,
                                              rd_reduce_sources,
                                              rd_ger_sources,
                                              rd_gemv_sources,
                                              rd_trsv_sources,
                                              NULL};

typedef enum { GER, GEMV, AXPY, DOT, TRANSPOSE } routine;

typedef struct {
    routine routine;
    const rd_source *for_teams, *for_lone_threads; /* NULL if there is nothing to tune */
} subject;

/* c = alpha a b + beta c, or c = alpha a + beta c. */
typedef struct {
    routine routine;
    bool is_timed;
    raddle_queue *queue;
    raddle_scalar alpha, beta;
    rd_pattern a, b, c;
} trial;

static bool method(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    const subject *it = problem->operation->detail;
    const rd_source *const files[] = {it->for_teams, it->for_lone_threads};
    if (number >= (device ? 1 : RD_COUNT(files))) return false;
    const rd_source *sources = files[device ? rd_has_lone_threads(device) : number];
    if (sources) *out = (rd_method){NULL, &sources[problem->type]};
    return sources != NULL;
}

static raddle_status make(const trial *self, const rd_problem *problem, int64_t rows, int64_t columns,
                          bool is_transposed, rd_pattern *out) {
    const int64_t height = is_transposed ? columns : rows, width = is_transposed ? rows : columns;
    RD_TRY(rd_pattern_create(self->queue, problem->type, height, width, height + problem->sizes[GAP],
                             (uint64_t)(out == &self->a ? 1 : 2 + (out == &self->c)), 1, out));
    if (is_transposed) out->view = raddle_transposed(out->view);
    return RADDLE_OK;
}

static bool is_product(routine kind) { return kind != AXPY && kind != TRANSPOSE; }

static raddle_status set_up(raddle_device *device, raddle_queue *queue, const rd_problem *problem, void **state) {
    (void)device;
    trial *self = *state = rd_allocate(1, sizeof *self);
    if (!self) return RADDLE_NO_MEMORY;
    const routine kind = ((const subject *)problem->operation->detail)->routine;
    *self = (trial){
        kind, problem->is_timed, queue, {kind == DOT ? 0x1p-6 : 0.75, 0}, .beta = {kind == GER || kind == AXPY, 0}};
    const int64_t height = problem->sizes[ROWS];
    const int64_t width = problem->sizes[COLUMNS] * (problem->is_timed ? 4 : raddle_type_bytes(problem->type)) /
                          raddle_type_bytes(problem->type);
    const bool goes_along = kind == GEMV && strncmp(problem->size_class->name, "along", strlen("along")) == 0;
    int64_t rows = height, columns = width, depth = is_product(kind) ? 1 : width;
    if (kind == GEMV) rows = goes_along ? width : height, columns = 1, depth = goes_along ? height : width;
    if (kind == DOT) rows = columns = 1, depth = height * width;
    RD_TRY(make(self, problem, rows, depth, goes_along || kind == DOT || kind == TRANSPOSE, &self->a));
    if (is_product(kind)) RD_TRY(make(self, problem, depth, columns, kind == GER, &self->b));
    return make(self, problem, rows, columns, false, &self->c);
}

static raddle_status run(void *state) {
    const trial *self = state;
    if (!is_product(self->routine))
        return raddle_blas_add(self->queue, self->alpha, &self->a.view, self->beta, &self->c.view, NULL);
    return raddle_blas_multiply(self->queue, self->alpha, &self->a.view, &self->b.view, self->beta, &self->c.view,
                                NULL);
}

static double complex expected_at(const trial *self, int64_t i, int64_t j) {
    const int64_t depth = self->a.view.columns;
    double complex sum = is_product(self->routine) ? 0 : rd_pattern_at(&self->a, i, j);
    for (int64_t k = 0; is_product(self->routine) && k < rd_min(depth, RD_PATTERN_PERIOD); k++)
        sum += rd_pattern_at(&self->a, i, k) * rd_pattern_at(&self->b, k, j) *
               (double)rd_divide_up(depth - k, RD_PATTERN_PERIOD);
    return self->alpha.real * sum + self->beta.real * rd_pattern_at(&self->c, i, j);
}

static raddle_status check_run(const trial *self, int64_t first, int64_t count, int64_t j) {
    const raddle_type type = self->c.view.type;
    const double terms = is_product(self->routine) ? (double)self->a.view.columns : 1;
    const double noise = 4 * self->alpha.real * terms * (rd_is_double(type) ? DBL_EPSILON : FLT_EPSILON);
    const double rounding = rd_is_16_bit(type) ? ldexp(1, type == RADDLE_F16 ? -11 : -8) : 0;
    double complex found[SAMPLED_RUN];
    RD_TRY(rd_pattern_read(self->queue, &self->c, first + j * self->c.view.column_step, count, found));
    for (int64_t at = 0; at < count; at++) {
        const double complex expected = expected_at(self, first + at, j);
        if (!(cabs(found[at] - expected) <= noise + rounding * cabs(expected)))
            return rd_fail(RADDLE_DEVICE_FAILED,
                           "row %" PRId64 " of column %" PRId64 " gives %.9g%+.9gi, not %.9g%+.9gi", first + at, j,
                           creal(found[at]), cimag(found[at]), creal(expected), cimag(expected));
    }
    return RADDLE_OK;
}

/* The samples of a timed problem lie along its diagonal. */
static raddle_status check(void *state) {
    const trial *self = state;
    const int64_t rows = self->c.view.rows, columns = self->c.view.columns;
    const int64_t count = self->routine == GEMV ? 1 : rd_min(rows, SAMPLED_RUN);
    RD_TRY(rd_pattern_reset(self->queue, &self->c));
    RD_TRY(run(state));
    for (int64_t at = 0; self->is_timed && at < SAMPLES; at++)
        RD_TRY(check_run(self, (rows - count) * at / (SAMPLES - 1), count, (columns - 1) * at / (SAMPLES - 1)));
    for (int64_t j = 0; !self->is_timed && j < columns; j++)
        for (int64_t first = 0; first < rows; first += SAMPLED_RUN)
            RD_TRY(check_run(self, first, rd_min(SAMPLED_RUN, rows - first), j));
    return RADDLE_OK;
}

static void tear_down(void *state) {
    trial *self = state;
    rd_pattern_free(&self->a);
    rd_pattern_free(&self->b);
    rd_pattern_free(&self->c);
    free(self);
}

/* clang-format off */
#define LARGE {16384, 8192}, {4096, 2560}
#define SMALL {1536, 1536}, {640, 640}
/* clang-format on */

static const rd_size_class classes[] = {{"large", 2, LARGE}, {"small", 0.25, SMALL}, {0}};
static const rd_size_class gemv_classes[] = {{"down_large", 2, LARGE},
                                             {"along_large", 2, LARGE},
                                             {"down_small", 0.25, SMALL},
                                             {"along_small", 0.25, SMALL},
                                             {0}};
static const rd_size_class transpose_classes[] = {{"any", 1, {8192, 4096}, {1024, 1024}}, {0}};

/* The first ragged problem has whole packs in every column, and the second has not. */
#define DESCRIBE(its_name, its_weight, its_classes, ...)                                                               \
    {                                                                                                                  \
        .name = (its_name), .family = "blas", .weight = (its_weight),                                                  \
        .types = RD_TYPE_BIT(RADDLE_F32) | RD_TYPE_BIT(RADDLE_F64) | RD_TYPE_BIT(RADDLE_C32) |                         \
                 RD_TYPE_BIT(RADDLE_C64) | RD_TYPE_BIT(RADDLE_F16),                                                    \
        .size_classes = (its_classes), .ragged = {{2349, 21, 3}, {67, 131, 0}},                                        \
        .detail = &(const subject){__VA_ARGS__}, .method = method, .set_up = set_up, .run = run, .check = check,       \
        .tear_down = tear_down                                                                                         \
    }

const rd_operation rd_ger_operation = DESCRIBE("ger", 4, classes, GER, rd_ger_sources, rd_ger_cpu_sources);
const rd_operation rd_gemv_operation = DESCRIBE("gemv", 3, gemv_classes, GEMV, rd_gemv_sources, rd_gemv_cpu_sources);
const rd_operation rd_axpy_operation = DESCRIBE("axpy", 0.5, classes, AXPY, rd_elementwise_sources, NULL);
const rd_operation rd_dot_operation = DESCRIBE("dot", 0.5, classes, DOT, rd_reduce_sources, NULL);
const rd_operation rd_transpose_operation =
    DESCRIBE("transpose", 0.25, transpose_classes, TRANSPOSE, rd_add_tiles_sources, NULL);
