#include "search/transform/transform.h"

#include <string.h>

#include "base/float_mode.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/kernels/shapes.h"
#include "search/transform/learn.h"
#include "search/transform/reflect.h"
#include "search/transform/undo.h"

enum { PCA_ROWS = 1 << 16, LARGEST_MATRIX = 1 << 28 };

int64_t rd_transform_sample_size(const rd_transform_spec *spec) {
    return spec->kind == RD_PCA ? PCA_ROWS : spec->kind == RD_OPQ ? RD_OPQ_ROWS : 0;
}

static raddle_status begin(const rd_queue *queue, const rd_transform_spec *spec, rd_transform *out) {
    *out = (rd_transform){.spec = *spec};
    if (spec->kind == RD_NORMALISE) return RADDLE_OK;
    const int64_t values = (int64_t)spec->dim_in * spec->dim_out;
    if (spec->dim_in < 1 || spec->dim_out < 1 || values > LARGEST_MATRIX)
        return rd_fail(RADDLE_INVALID,
                       "a transform from %d to %d dimensions is not possible: its matrix may have up to %d values",
                       (int)spec->dim_in, (int)spec->dim_out, LARGEST_MATRIX);
    out->matrix = rd_allocate(values, sizeof(float));
    out->bias = rd_allocate(spec->dim_out, sizeof(float));
    out->undoer = rd_allocate(1, sizeof *out->undoer);
    if (!out->matrix || !out->bias || !out->undoer) return RADDLE_NO_MEMORY;
    out->undoer->pool = rd_device_pool(queue->device);
    return RADDLE_OK;
}

static raddle_status send_to_device(rd_queue *queue, rd_transform *out) {
    const int64_t outputs = out->spec.dim_out, inputs = out->spec.dim_in, values = rd_panel_values(inputs, outputs);
    RD_TRY(rd_buffer_create(queue->device, values + rd_round_up(outputs, RD_PANEL), sizeof(float), &out->on_device));
    float *panels = rd_allocate(out->on_device.bytes, 1);
    if (!panels) return RADDLE_NO_MEMORY;
    rd_make_panels(rd_device_pool(queue->device), rd_transposed(rd_packed(out->matrix, outputs, inputs)), panels);
    memcpy(panels + values, out->bias, (size_t)outputs * sizeof(float));
    const raddle_status status = rd_upload(queue, &out->on_device, 0, panels, out->on_device.bytes);
    free(panels);
    return status == RADDLE_OK ? rd_queue_finish(queue) : status; /* other queues will read it */
}

/* The covariance, its eigenvectors and the solver's record come to about this many bytes for each pair of columns. */
static raddle_status check_sample(const rd_transform_spec *spec, const raddle_array *sample) {
    const int64_t pairs = (int64_t)spec->dim_in * spec->dim_in, pair_bytes = 48;
    const char *name = spec->kind == RD_PCA ? "PCA" : "OPQ";
    if (pairs > LARGEST_MATRIX || pairs * pair_bytes > rd_host_memory_bytes())
        return rd_fail(RADDLE_NO_MEMORY, "%s of %d dimensions would need %" PRId64 " MiB of memory to train", name,
                       (int)spec->dim_in, pairs * pair_bytes / RD_MIB);
    if (!sample || sample->rows < 2) return rd_fail(RADDLE_INVALID, "%s needs at least 2 training vectors", name);
    return RADDLE_OK;
}

static raddle_status learn(rd_queue *queue, const raddle_array *sample, bool may_centre, uint64_t seed,
                           const rd_progress *progress, const rd_transform *out) {
    const rd_matrix rows = {sample->data, rd_min(sample->rows, rd_transform_sample_size(&out->spec)), sample->columns,
                            sample->row_bytes ? sample->row_bytes / (int64_t)sizeof(float) : sample->columns, 1};
    rd_moments moments;
    raddle_status status = rd_moments_init(&moments, queue, rows);
    if (status == RADDLE_OK)
        status = (out->spec.kind == RD_PCA ? rd_learn_pca : rd_learn_opq)(&moments, may_centre, seed, progress, out);
    rd_moments_free(&moments);
    return status;
}

raddle_status rd_transform_train(rd_queue *queue, const rd_transform_spec *spec, const raddle_array *sample,
                                 bool may_centre, uint64_t seed, const rd_progress *progress, rd_transform *out) {
    *out = (rd_transform){0};
    const bool learns = rd_transform_sample_size(spec) > 0;
    if (learns) RD_TRY(check_sample(spec, sample));
    RD_TRY(begin(queue, spec, out));
    if (spec->kind == RD_NORMALISE) return RADDLE_OK;
    raddle_status status = RADDLE_OK;
    const uint64_t mode = rd_float_mode_enter();
    if (learns) status = learn(queue, sample, may_centre, seed, progress, out);
    else if (spec->kind == RD_ROTATE)
        status = rd_random_rotation(out->undoer->pool, spec->dim_out, spec->dim_in, seed, progress, out->matrix);
    else
        for (int64_t j = 0; j < rd_min(spec->dim_in, spec->dim_out); j++) out->matrix[j * spec->dim_in + j] = 1;
    rd_float_mode_leave(mode);
    return status == RADDLE_OK ? send_to_device(queue, out) : status;
}

raddle_status rd_transform_set(rd_queue *queue, const rd_transform_spec *spec, const float *matrix, const float *bias,
                               rd_transform *out) {
    RD_TRY(begin(queue, spec, out));
    if (spec->kind == RD_NORMALISE) return RADDLE_OK;
    memcpy(out->matrix, matrix, (size_t)spec->dim_out * (size_t)spec->dim_in * sizeof(float));
    if (bias) memcpy(out->bias, bias, (size_t)spec->dim_out * sizeof(float));
    return send_to_device(queue, out);
}

void rd_transform_free(raddle_device *device, rd_transform *transform) {
    if (transform->undoer && transform->undoer->inverse != transform->matrix) free(transform->undoer->inverse);
    free(transform->undoer);
    free(transform->matrix);
    free(transform->bias);
    rd_buffer_free(device, &transform->on_device);
    *transform = (rd_transform){0};
}

raddle_status rd_transform_apply(const rd_transform *transform, rd_queue *queue, const rd_buffer *from, int64_t count,
                                 const rd_buffer *to) {
    const rd_transform_spec *spec = &transform->spec;
    const i32 pitch = (i32)rd_round_up(spec->dim_in, RD_LANES);
    if (spec->kind == RD_NORMALISE) {
        const rd_kernel *kernel;
        RD_TRY(rd_kernel_get(queue->device, &rd_unit_length_source, "unit_length", NULL, &kernel));
        return rd_launch(queue, kernel, rd_min(rd_divide_up(count, RD_ENCODE_ROWS), INT32_MAX), RD_VALUE(count),
                         RD_VALUE(spec->dim_in), RD_VALUE(pitch), RD_BUFFER(*from), RD_BUFFER(*to));
    }
    const rd_multiplication shape = {.rows = count,
                                     .columns = spec->dim_out,
                                     .depth = (i32)rd_round_up(spec->dim_in, RD_DEPTH_STEP),
                                     .left_pitch = pitch,
                                     .out_pitch = (i32)rd_round_up(spec->dim_out, RD_LANES),
                                     .addend = RD_ADD_BIAS};
    return rd_queue_multiply(queue, shape, from, &transform->on_device, to);
}
