#include "blas/reference.h"

#include <math.h>
#include <stdlib.h>

#include "support/harness.h"
#include "support/random.h"

enum { GUARD = 40, POISON = 0xff }; /* bytes of all ones are a NaN in every type */

raddle_queue *queue;
static uint64_t seed = 1;

void start_reference(raddle_device *on) {
    device = on;
    OK(raddle_queue_create(device, &queue));
}

void stop_reference(void) { raddle_queue_free(queue); }
raddle_device *tested_device(void) { return device; }

const raddle_type *tested_types(int *count) {
    static const raddle_type types[] = {RADDLE_C64, RADDLE_F16, RADDLE_F32, RADDLE_F64, RADDLE_C32, RADDLE_BF16};
    const raddle_device_info *info = raddle_device_describe(device);
    *count = strcmp(info->name, "cpu") != 0 && !info->is_gpu && !getenv("RADDLE_TEST_ALL") ? 2 : 6;
    return types;
}

bool is_complex_type(raddle_type type) { return type == RADDLE_C32 || type == RADDLE_C64; }

static raddle_type part_type(raddle_type type) {
    if (!is_complex_type(type)) return type;
    return type == RADDLE_C32 ? RADDLE_F32 : RADDLE_F64;
}

raddle_scalar some_factor(raddle_type type, int which) {
    static const raddle_scalar factors[] = {{-0.5, 1}, {2, -0.5}, {0.25, 0}};
    return (raddle_scalar){factors[which % 3].real, is_complex_type(type) ? factors[which % 3].imaginary : 0};
}

static double random_part(raddle_type type) {
    const double sign = random_below(&seed, 2) ? 1 : -1;
    if (raddle_type_bytes(type) == 2) return sign * (double)(1 + random_below(&seed, 2));
    const double coarse = sign * (double)(1 + random_below(&seed, 7)) / 4;
    return part_type(type) == RADDLE_F64 ? coarse + ldexp((double)random_below(&seed, 256), -14) : coarse;
}

static bool is_stored(const shape *it, int64_t i, int64_t j) {
    if ((it->flags & RADDLE_BANDED) && (i > j + it->below || j > i + it->above)) return false;
    if (i == j) return !(it->flags & RADDLE_UNIT_DIAGONAL);
    return !(it->flags & (i > j ? RADDLE_UPPER : RADDLE_LOWER));
}

static int64_t triangle(int64_t side) { return side * (side + 1) / 2; }

static int64_t place_of(const subject *it, int64_t member, int64_t i, int64_t j) {
    const raddle_matrix *view = &it->view;
    const int64_t start = view->offset + (it->offsets ? it->offsets[member] : member * view->batch_step);
    if (!(view->flags & RADDLE_PACKED)) return start + i * view->row_step + j * view->column_step;
    const int64_t line = it->shape.by_rows ? i : j, at = it->shape.by_rows ? j : i;
    const bool ends_on_diagonal = view->flags & (it->shape.by_rows ? RADDLE_LOWER : RADDLE_UPPER);
    return start +
           (ends_on_diagonal ? triangle(line) + at : triangle(view->rows) - triangle(view->rows - line) + at - line);
}

/* Sets the view's steps, as a caller of the BLAS would, and gives the elements that one member takes. */
static int64_t lay_out(const shape *it, raddle_matrix *view) {
    const int64_t lines = it->by_rows ? it->rows : it->columns, length = it->by_rows ? it->columns : it->rows;
    int64_t *along = it->by_rows ? &view->column_step : &view->row_step;
    int64_t *across = it->by_rows ? &view->row_step : &view->column_step;
    *along = 1;
    *across = 0;
    if (it->flags & RADDLE_PACKED) return triangle(lines);
    if (it->step) {
        view->row_step = view->column_step = it->step;
        if (it->step < 0) view->offset -= (it->rows * it->columns - 1) * it->step;
        return it->rows * it->columns * llabs(it->step);
    }
    if (it->flags & RADDLE_BANDED) {
        *across = it->below + it->above + it->gap;
        view->offset += it->by_rows ? it->below : it->above;
        return lines * (*across + 1);
    }
    *across = length + it->gap;
    return lines * *across;
}

static void invent_values(subject *it, int64_t member) {
    const shape *its = &it->shape;
    for (int64_t j = 0; j < its->columns; j++)
        for (int64_t i = 0; i < its->rows; i++) {
            if (i == j && (its->flags & RADDLE_UNIT_DIAGONAL)) *value_at(it, member, i, j) = 1;
            if (!is_stored(its, i, j)) continue;
            const bool is_real = !is_complex_type(its->type) || (i == j && (its->flags & RADDLE_HERMITIAN));
            const number value = random_part(its->type) + (is_real ? 0 : random_part(its->type)) * I;
            if (its->flags & RADDLE_SYMMETRIC) *value_at(it, member, j, i) = value;
            if (its->flags & RADDLE_HERMITIAN) *value_at(it, member, j, i) = conj(value);
            *value_at(it, member, i, j) = value;
        }
}

subject make_subject(shape wanted) {
    subject it = {.shape = wanted, .view = raddle_host_matrix(NULL, wanted.type, wanted.rows, wanted.columns)};
    const int64_t batch = it.shape.batch = wanted.batch ? wanted.batch : 1;
    it.view.flags = wanted.flags;
    it.view.below = wanted.below;
    it.view.above = wanted.above;
    it.view.offset = GUARD + wanted.offset;
    it.view.batch_step = lay_out(&wanted, &it.view) + wanted.gap;
    it.elements = GUARD + wanted.offset + batch * it.view.batch_step + GUARD;
    it.memory = malloc((size_t)(it.elements * raddle_type_bytes(wanted.type)));
    it.values = calloc((size_t)(batch * wanted.rows * wanted.columns + 1), sizeof(number));
    if (wanted.is_shuffled) it.view.batch_offsets = it.offsets = calloc((size_t)batch, sizeof(int64_t));
    for (int64_t member = 0; member < batch; member++) {
        if (it.offsets) it.offsets[member] = (batch - member) % batch * it.view.batch_step;
        invent_values(&it, member);
    }
    if (wanted.on_host) it.view.data = it.memory;
    else OK(raddle_buffer_create(device, it.elements * raddle_type_bytes(wanted.type), &it.view.buffer));
    store_values(&it, false);
    return it;
}

void free_subject(subject *it) {
    OK(raddle_queue_finish(queue));
    raddle_buffer_free(it->view.buffer);
    free(it->memory);
    free(it->values);
    free(it->offsets);
}

static void convert_16_bits(void *from, raddle_type from_type, void *to, raddle_type to_type) {
    const raddle_array source = raddle_host_array(from, from_type, 1, 1), target = raddle_host_array(to, to_type, 1, 1);
    OK(raddle_array_convert(&source, &target));
}

static void put_part(char *at, raddle_type type, double value) {
    if (type == RADDLE_F32) *(float *)at = (float)value;
    else if (type == RADDLE_F64) *(double *)at = value;
    else convert_16_bits(&value, RADDLE_F64, at, type);
}

static double get_part(char *at, raddle_type type) {
    if (type == RADDLE_F32) return *(float *)at;
    if (type == RADDLE_F64) return *(double *)at;
    double value;
    convert_16_bits(at, type, &value, RADDLE_F64);
    return value;
}

#define FOR_STORED(it, member, i, j)                                                                                   \
    for (int64_t member = 0; (member) < (it)->shape.batch; (member)++)                                                 \
        for (int64_t j = 0; (j) < (it)->shape.columns; (j)++)                                                          \
            for (int64_t i = 0; (i) < (it)->shape.rows; (i)++)                                                         \
                if (is_stored(&(it)->shape, i, j))

void store_values(subject *it, bool is_poison) {
    const raddle_type type = it->shape.type, part = part_type(type);
    const int64_t size = raddle_type_bytes(type);
    memset(it->memory, POISON, (size_t)(it->elements * size));
    FOR_STORED(it, member, i, j) {
        if (is_poison) break;
        char *at = it->memory + place_of(it, member, i, j) * size;
        const number value = *value_at(it, member, i, j);
        put_part(at, part, creal(value));
        if (is_complex_type(type) && !(i == j && (it->shape.flags & RADDLE_HERMITIAN)))
            put_part(at + size / 2, part, it->shape.flags & RADDLE_CONJUGATE ? -cimag(value) : cimag(value));
    }
    if (it->view.buffer) OK(raddle_buffer_write(queue, it->view.buffer, 0, it->memory, it->elements * size));
}

static double rounding_of(raddle_type part) {
    if (part == RADDLE_F16) return 0x1p-11;
    if (part == RADDLE_BF16) return 0x1p-8;
    return part == RADDLE_F32 ? 0x1p-22 : 0x1p-51;
}

void expect_values(subject *it, const char *what) {
    const shape *its = &it->shape;
    const raddle_type part = part_type(its->type);
    const int64_t size = raddle_type_bytes(its->type), bytes = it->elements * size;
    char *found = malloc((size_t)bytes);
    if (it->view.buffer) OK(raddle_buffer_read(queue, found, it->view.buffer, 0, bytes));
    else memcpy(found, it->memory, (size_t)bytes);
    FOR_STORED(it, member, i, j) {
        char *at = found + place_of(it, member, i, j) * size;
        const number wanted = *value_at(it, member, i, j);
        const double real = get_part(at, part), imaginary = part != its->type ? get_part(at + size / 2, part) : 0;
        const double error = fabs(real - creal(wanted)) + fabs(imaginary - cimag(wanted));
        if (!(error <= rounding_of(part) * (fabs(creal(wanted)) + fabs(cimag(wanted)))))
            fail_msg("%s, %s, %ld by %ld, flags %#lx: (%ld, %ld) of member %ld is %.17g%+.17gi, not %.17g%+.17gi", what,
                     raddle_type_name(its->type), its->rows, its->columns, its->flags, i, j, member, real, imaginary,
                     creal(wanted), cimag(wanted));
        memset(at, POISON, (size_t)size);
    }
    if ((uint8_t)found[0] != POISON || memcmp(found, found + 1, (size_t)bytes - 1) != 0)
        fail_msg("%s, %s, %ld by %ld: an element that is not stored was written", what, raddle_type_name(its->type),
                 its->rows, its->columns);
    free(found);
}

void multiply_values(const raddle_scalar *alphas, const subject *a, const subject *b, const raddle_scalar *betas,
                     subject *c, bool adds_mirror) {
    const int64_t rows = c->shape.rows, columns = c->shape.columns;
    const bool is_hermitian = c->shape.flags & RADDLE_HERMITIAN;
    for (int64_t member = 0; member < c->shape.batch; member++) {
        number *product = calloc((size_t)(rows * columns + 1), sizeof(number));
        for (int64_t j = 0; j < columns; j++)
            for (int64_t k = 0; k < a->shape.columns; k++)
                for (int64_t i = 0; i < rows; i++)
                    product[j * rows + i] += *value_at(a, member, i, k) * *value_at(b, member, k, j);
        for (int64_t j = 0; j < columns; j++)
            for (int64_t i = 0; i < rows; i++) {
                const number mirror = adds_mirror ? number_of(alphas[member]) * product[i * rows + j] : 0;
                number *value = value_at(c, member, i, j);
                *value = number_of(alphas[member]) * product[j * rows + i] + (is_hermitian ? conj(mirror) : mirror) +
                         number_of(betas[member]) * *value;
                if (is_hermitian && i == j) *value = creal(*value);
            }
        free(product);
    }
}
