#include "blas_case.h"

#include <complex.h>
#include <ctype.h>
#include <math.h>
#include <string.h>

enum { PERIOD = 1000003, SHIFT = 7, SAMPLES = 8 }; /* operand i starts at element i * SHIFT of the period */

/* Each is C = A B + beta C, where a side is the size to the power given. AXPY has no B. */
typedef struct cli_blas_shape {
    const char *name;
    int rows, columns, depth;
    double beta;
    bool is_sum, is_transposed;
    uint32_t flags;
} shape;

static const shape shapes[] = {{"axpy", 2, 0, 0, .beta = 1, .is_sum = true},
                               {"dot", 0, 0, 2, .beta = 0},
                               {"gemv", 1, 0, 1, .beta = 0},
                               {"gemv_t", 1, 0, 1, .is_transposed = true},
                               {"ger", 1, 1, 0, .beta = 1},
                               {"gemm", 1, 1, 1, .beta = 0},
                               {"gemm_split", 1, 1, 1, .flags = RADDLE_SPLIT_PRODUCTS}};

bool cli_blas_case_name(const char *name, size_t length, cli_blas_case *out) {
    static const char letters[] = "sdczhb";
    static const raddle_type types[] = {RADDLE_F32, RADDLE_F64, RADDLE_C32, RADDLE_C64, RADDLE_F16, RADDLE_BF16};
    *out = (cli_blas_case){0};
    if (length == 0 || length >= sizeof out->name) return false;
    for (size_t i = 0; i < length; i++) out->name[i] = (char)tolower((unsigned char)name[i]);
    const char *letter = strchr(letters, out->name[0]);
    for (int i = 0; i < CLI_COUNT(shapes) && letter; i++)
        if (!strcmp(out->name + 1, shapes[i].name)) {
            out->type = types[letter - letters];
            out->shape = &shapes[i];
        }
    return out->shape != NULL;
}

bool cli_blas_case_is_gemm(const cli_blas_case *work) {
    return work->shape->rows && work->shape->columns && work->shape->depth;
}

static int parts_of(raddle_type type) { return type == RADDLE_C32 || type == RADDLE_C64 ? 2 : 1; }

/* Elements as an array of their real parts. */
static raddle_array as_parts(const void *elements, raddle_type type, int64_t count) {
    const raddle_type real = type == RADDLE_C32 ? RADDLE_F32 : type == RADDLE_C64 ? RADDLE_F64 : type;
    return raddle_host_array(elements, real, 1, count * parts_of(type));
}

/* Fills `elements`, and `values` with what they hold after rounding. */
static cli_outcome draw(const cli_blas_case *work, void *elements) {
    const raddle_array rounded = as_parts(elements, work->type, PERIOD);
    const raddle_array exact = raddle_host_array(work->values, RADDLE_F64, 1, rounded.columns);
    unsigned short state[3] = {1, 2, 3};
    for (int64_t i = 0; i < rounded.columns; i++) work->values[i] = 2 * erand48(state) - 1;
    CLI_TRY(cli_library(raddle_array_convert(&exact, &rounded)));
    return cli_library(raddle_array_convert(&rounded, &exact));
}

static cli_outcome make_operand(raddle_device *device, cli_blas_case *work, int which, const int powers[2],
                                const char *elements) {
    const int64_t sides[] = {1, work->size, work->size * work->size}, rows = sides[powers[0]];
    const int64_t columns = sides[powers[1]], size = raddle_type_bytes(work->type), count = rows * columns;
    raddle_matrix *view = &work->operands[which];
    *view =
        (raddle_matrix){sizeof *view, work->type, .rows = rows, .columns = columns, .row_step = 1, .column_step = rows};
    work->bytes += (double)(count * size) * (which == 2 && work->shape->beta != 0 ? 2 : 1);
    CLI_TRY(cli_library(raddle_buffer_create(device, count * size, &view->buffer)));
    for (int64_t at = 0, piece; at < count; at += piece) {
        const int64_t phase = (at + (int64_t)which * SHIFT) % PERIOD;
        piece = cli_min(PERIOD - phase, count - at);
        CLI_TRY(cli_library(
            raddle_buffer_write(work->queue, view->buffer, at * size, elements + phase * size, piece * size)));
    }
    return CLI_OK;
}

static cli_outcome make_operands(raddle_device *device, cli_blas_case *work, void *elements) {
    const shape *form = work->shape;
    const int powers[3][2] = {{form->rows, form->depth}, {form->depth, form->columns}, {form->rows, form->columns}};
    CLI_TRY(draw(work, elements));
    for (int which = 0; which < 3; which++) CLI_TRY(make_operand(device, work, which, powers[which], elements));
    if (form->is_transposed) work->operands[0] = raddle_transposed(work->operands[0]);
    const int parts = parts_of(work->type);
    work->operations = 2 * parts * parts * pow((double)work->size, form->rows + form->columns + form->depth);
    return CLI_OK;
}

static double complex first_value(const cli_blas_case *work, int which, int64_t row, int64_t column) {
    const raddle_matrix *view = &work->operands[which];
    const int64_t at = (row * view->row_step + column * view->column_step + (int64_t)which * SHIFT) % PERIOD;
    return parts_of(work->type) == 1 ? work->values[at] : work->values[2 * at] + work->values[2 * at + 1] * I;
}

/* Rounding errors grow as a random walk does, so this allows a small multiple of that, and the result's own rounding.
 */
static cli_outcome check_element(const cli_blas_case *work, int64_t row, int64_t column) {
    const raddle_matrix *c = &work->operands[2];
    const int64_t depth = work->operands[0].columns, size = raddle_type_bytes(work->type);
    double complex wanted = work->shape->beta * first_value(work, 2, row, column);
    for (int64_t i = 0; i < depth; i++)
        wanted += first_value(work, 0, row, i) * (work->shape->is_sum ? 1 : first_value(work, 1, i, column));
    double element[2], parts[2] = {0, 0};
    const raddle_array stored = as_parts(element, work->type, 1);
    const raddle_array exact = raddle_host_array(parts, RADDLE_F64, 1, stored.columns);
    CLI_TRY(cli_library(raddle_buffer_read(work->queue, element, c->buffer, (row + column * c->rows) * size, size)));
    CLI_TRY(cli_library(raddle_array_convert(&stored, &exact)));
    const double walk = sqrt((double)depth), unit = stored.type == RADDLE_F64 ? 0x1p-48 : 0x1p-19;
    const double allowed = unit * walk * (walk + cabs(wanted)) + (size == 2 ? 0x1p-7 * cabs(wanted) : 0);
    if (cabs(parts[0] + parts[1] * I - wanted) <= allowed) return CLI_OK;
    return cli_fail("%s is wrong at row %" PRId64 ", column %" PRId64 ": %g%+gi, where a plain sum gives %g%+gi",
                    work->name, row, column, parts[0], parts[1], creal(wanted), cimag(wanted));
}

cli_outcome cli_blas_case_open(raddle_device *device, cli_blas_case *work) {
    CLI_TRY(cli_library(raddle_queue_create(device, &work->queue)));
    work->values = cli_allocate(PERIOD, 2, sizeof(double), "random values");
    void *elements = work->values ? cli_allocate(PERIOD, 1, raddle_type_bytes(work->type), "random values") : NULL;
    const cli_outcome made = elements ? make_operands(device, work, elements) : CLI_FAILED;
    free(elements);
    CLI_TRY(made);
    CLI_TRY(cli_blas_case_queue(work));
    const raddle_matrix *c = &work->operands[2];
    for (int64_t i = 0; i < cli_min(SAMPLES, c->rows); i++)
        CLI_TRY(check_element(work, (c->rows - 1) * i / (SAMPLES - 1), (c->columns - 1) * i / (SAMPLES - 1)));
    return CLI_OK;
}

cli_outcome cli_blas_case_queue(const cli_blas_case *work) {
    const raddle_matrix *operands = work->operands;
    const raddle_scalar one = {1, 0}, beta = {work->shape->beta, 0};
    const raddle_blas_options options = {.size = sizeof options, .flags = work->shape->flags};
    if (work->shape->is_sum) return cli_library(raddle_blas_add(work->queue, one, operands, beta, operands + 2, NULL));
    return cli_library(raddle_blas_multiply(work->queue, one, operands, operands + 1, beta, operands + 2, &options));
}

void cli_blas_case_close(cli_blas_case *work) {
    raddle_queue_free(work->queue);
    for (int i = 0; i < CLI_COUNT(work->operands); i++) raddle_buffer_free(work->operands[i].buffer);
    free(work->values);
}
