#include "blas/pattern.h"

#include "base/error.h"
#include "base/half.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "blas/operand.h"
#include "device/handles.h"

static double complex value_at(const rd_pattern *pattern, int64_t place) {
    const uint64_t bits = rd_mix(pattern->seed * RD_PATTERN_PERIOD + (uint64_t)(place % RD_PATTERN_PERIOD));
    const double real = (double)(bits & 0xff) - 128, imaginary = (double)(bits >> 8 & 0xff) - 128;
    return (real + (rd_is_complex(pattern->view.type) ? imaginary : 0) * I) * (pattern->scale / 128);
}

double complex rd_pattern_at(const rd_pattern *pattern, int64_t i, int64_t j) {
    return value_at(pattern, i * pattern->view.row_step + j * pattern->view.column_step);
}

static void put(raddle_type type, void *data, int64_t place, double complex value) {
    switch (type) {
    case RADDLE_F16: ((uint16_t *)data)[place] = rd_float_to_half((float)creal(value)); break;
    case RADDLE_BF16: ((uint16_t *)data)[place] = (uint16_t)(rd_float_to_bits((float)creal(value)) >> 16); break;
    case RADDLE_F32: ((float *)data)[place] = (float)creal(value); break;
    case RADDLE_F64: ((double *)data)[place] = creal(value); break;
    case RADDLE_C32: ((float complex *)data)[place] = (float complex)value; break;
    default: ((double complex *)data)[place] = value;
    }
}

static double complex get(raddle_type type, const void *data, int64_t place) {
    switch (type) {
    case RADDLE_F16: return rd_half_to_float(((const uint16_t *)data)[place]);
    case RADDLE_BF16: return rd_bfloat_to_float(((const uint16_t *)data)[place]);
    case RADDLE_F32: return ((const float *)data)[place];
    case RADDLE_F64: return ((const double *)data)[place];
    case RADDLE_C32: return ((const float complex *)data)[place];
    default: return ((const double complex *)data)[place];
    }
}

raddle_status rd_pattern_reset(raddle_queue *queue, const rd_pattern *pattern) {
    const int64_t size = raddle_type_bytes(pattern->view.type), count = rd_min(pattern->elements, RD_PATTERN_PERIOD);
    const rd_buffer *memory = &pattern->view.buffer->inner;
    void *first = rd_allocate(count, size);
    if (!first) return RADDLE_NO_MEMORY;
    for (int64_t place = 0; place < count; place++) put(pattern->view.type, first, place, value_at(pattern, place));
    raddle_status status = rd_upload(queue->inner, memory, 0, first, count * size);
    free(first);
    for (int64_t done = count; done < pattern->elements && status == RADDLE_OK; done *= 2)
        status = rd_copy(queue->inner, memory, done * size, memory, 0, rd_min(done, pattern->elements - done) * size);
    return status;
}

raddle_status rd_pattern_create(raddle_queue *queue, raddle_type type, int64_t rows, int64_t columns, int64_t pitch,
                                uint64_t seed, double scale, rd_pattern *out) {
    *out = (rd_pattern){raddle_host_matrix(NULL, type, rows, columns), pitch * columns, seed, scale};
    out->view.row_step = 1, out->view.column_step = pitch;
    RD_TRY(raddle_buffer_create(queue->inner->device, out->elements * raddle_type_bytes(type), &out->view.buffer));
    return rd_pattern_reset(queue, out);
}

void rd_pattern_free(rd_pattern *pattern) {
    raddle_buffer_free(pattern->view.buffer);
    pattern->view.buffer = NULL;
}

raddle_status rd_pattern_read(raddle_queue *queue, const rd_pattern *pattern, int64_t first, int64_t count,
                              double complex *out) {
    const int64_t size = raddle_type_bytes(pattern->view.type);
    void *held = rd_allocate(count, size);
    if (!held) return RADDLE_NO_MEMORY;
    const raddle_status status = raddle_buffer_read(queue, held, pattern->view.buffer, first * size, count * size);
    for (int64_t place = 0; place < count; place++) out[place] = get(pattern->view.type, held, place);
    free(held);
    return status;
}
