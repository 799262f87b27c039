/* The tables that kernels read a codec from. Saved slots hold terms that were worked out from them, so the way in which
 * they follow from the parameters and the centre is part of the file format. */
#include <math.h>
#include <string.h>

#include "base/float_mode.h"
#include "base/memory.h"
#include "search/dense.h"
#include "search/lists/lists.h"
#include "search/product/product.h"

static int64_t table_floats(const rd_lists *lists) {
    const rd_list_shape *shape = &lists->shape;
    const int64_t rows = (int64_t)RD_TABLE_ROWS * shape->depth;
    if (shape->kind != RD_KIND_PRODUCT) return rows;
    return rows + rd_round_up(rd_codec_parameter_count(&lists->spec), 32) +
           shape->dim * (int64_t)rd_table_entries(*shape);
}

/* Each of these sets component j of the rows, and gives the middle of the range that codes stand for. */
static float set_steps(const rd_list_shape *shape, float *tables, int64_t j, float lowest, float width) {
    tables[(int64_t)RD_LOWEST * shape->depth + j] = lowest;
    tables[(int64_t)RD_WIDTHS * shape->depth + j] = width;
    tables[(int64_t)RD_INVERSE_WIDTHS * shape->depth + j] = width > 0 ? 1 / width : 0;
    return fmaf(width, (float)(1 << (shape->bits - 1)), lowest);
}

static float set_codewords(const rd_lists *lists, float *tables, int64_t j) {
    const rd_list_shape *shape = &lists->shape;
    const int64_t count = INT64_C(1) << shape->bits, part = shape->part;
    const float *values = lists->parameters + j / part * count * part + j % part;
    float *column = tables + table_floats(lists) - (shape->dim - j) * (int64_t)rd_table_entries(*shape);
    float least = values[0], most = values[0], reach = 0;
    for (int64_t i = 1; i < count; i++) least = fminf(least, values[i * part]), most = fmaxf(most, values[i * part]);
    const float middle = least / 2 + most / 2;
    for (int64_t i = 0; i < count; i++) reach = fmaxf(reach, fabsf(column[i] = values[i * part] - middle));
    tables[(int64_t)RD_WIDTHS * shape->depth + j] = reach;
    return middle;
}

static float set_component(const rd_lists *lists, float *tables, int64_t j) {
    const rd_list_shape *shape = &lists->shape;
    const float levels = (float)(1 << shape->bits);
    if (shape->kind == RD_KIND_PRODUCT) return set_codewords(lists, tables, j);
    if (shape->kind != RD_KIND_SCALAR) return set_steps(shape, tables, j, -levels / 2, 1);
    return set_steps(shape, tables, j, lists->parameters[j], lists->parameters[shape->dim + j] / (levels - 1));
}

static void fill_tables(rd_lists *lists, const float *centre, float *tables) {
    rd_list_shape *shape = &lists->shape;
    const bool is_absolute = !shape->by_residual && (shape->kind == RD_KIND_SCALAR || shape->kind == RD_KIND_PRODUCT);
    double square = 0;
    for (int64_t j = 0; j < shape->dim; j++) {
        const float middle = set_component(lists, tables, j), width = tables[(int64_t)RD_WIDTHS * shape->depth + j];
        tables[(int64_t)RD_CENTRE * shape->depth + j] = lists->centre[j] = centre ? centre[j] : middle;
        tables[(int64_t)RD_OFFSETS * shape->depth + j] = is_absolute ? middle - lists->centre[j] : middle;
        square += (double)width * width;
    }
    shape->weight = shape->kind == RD_KIND_WHOLE ? 0x1p-7F : (float)fmax(0x1p-11 * sqrt(square / shape->dim), 0x1p-60);
    if (shape->kind == RD_KIND_PRODUCT)
        memcpy(tables + (int64_t)RD_TABLE_ROWS * shape->depth, lists->parameters,
               (size_t)rd_codec_parameter_count(&lists->spec) * sizeof(float));
}

raddle_status rd_lists_set(rd_lists *lists, rd_queue *queue, const float *parameters, const float *centre,
                           const rd_buffer *centroids) {
    const int64_t count = rd_codec_parameter_count(&lists->spec);
    if (!lists->has_slots) return RADDLE_OK;
    if (centroids) lists->centroids = *centroids;
    if (!lists->parameters) lists->parameters = rd_allocate(count, sizeof(float));
    if (!lists->centre) lists->centre = rd_allocate(lists->shape.dim, sizeof(float));
    if (!lists->parameters || !lists->centre) return RADDLE_NO_MEMORY;
    if (count) memcpy(lists->parameters, parameters, (size_t)count * sizeof(float));
    if (!lists->arena.runs) RD_TRY(rd_arena_start(&lists->arena, queue, &lists->shape));
    if (!lists->tables.bytes)
        RD_TRY(rd_buffer_create(lists->device, table_floats(lists), sizeof(float), &lists->tables));
    float *tables = rd_allocate(lists->tables.bytes, 1);
    if (!tables) return RADDLE_NO_MEMORY;
    const uint64_t mode = rd_float_mode_enter();
    fill_tables(lists, centre, tables);
    rd_float_mode_leave(mode);
    const raddle_status status = rd_upload(queue, &lists->tables, 0, tables, lists->tables.bytes);
    free(tables);
    RD_TRY(status);
    if (lists->spec.kind != RD_PRODUCT) return RADDLE_OK;
    rd_buffer_free(lists->device, &lists->codewords);
    return rd_product_prepare(queue, &lists->spec, parameters, &lists->codewords);
}
