#include "graph/algorithms/results.h"

#include <string.h>

#include "base/array.h"
#include "base/half.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "graph/columns.h"

enum { MOST_TALLIES = 512, GPU_TALLY_VALUES = 1 << 12, CPU_TALLY_VALUES = 1 << 15 };

static double size_of(u64 bits, rd_tallied what) {
    double wide;
    memcpy(&wide, &bits, sizeof wide);
    return what == RD_FINITE_F64 ? wide : what == RD_FINITE_F32 ? rd_bits_to_float((u32)bits) : (double)bits;
}

raddle_status rd_run_tally(rd_graph_run *run, const rd_buffer *values, int64_t count, rd_tallied what, int64_t *counted,
                           double *largest_size) {
    const int64_t share = raddle_device_describe(run->device)->is_gpu ? GPU_TALLY_VALUES : CPU_TALLY_VALUES;
    const int64_t groups = rd_min(rd_divide_up(count, share), MOST_TALLIES);
    const rd_buffer *parts;
    const rd_kernel *kernel;
    rd_tally tallies[MOST_TALLIES], sum = {0};
    RD_TRY(rd_run_pause(run));
    RD_TRY(rd_run_scratch(run, RD_RESULTS_SLOT, groups, sizeof sum, &parts));
    RD_TRY(rd_kernel_get(run->device, &rd_graph_results_source, "tally", NULL, &kernel));
    RD_TRY(
        rd_launch(run->queue, kernel, groups, RD_VALUE(count), RD_VALUE(what), RD_BUFFER(*values), RD_BUFFER(*parts)));
    RD_TRY(rd_download(run->queue, tallies, parts, 0, groups * (int64_t)sizeof sum));
    for (int64_t group = 0; group < groups; group++) sum = rd_add_tallies(sum, tallies[group]);
    *counted = sum.count;
    if (largest_size) *largest_size = size_of(sum.largest, what);
    return RADDLE_OK;
}

raddle_status rd_convert_found(rd_graph_run *run, const rd_found *found, const raddle_array *to, u32 *fault) {
    const rd_column source = rd_column_of(found->type, 0), target = rd_column_of(to->type, to->offset);
    const rd_buffer *first_fault;
    const rd_kernel *kernel;
    RD_TRY(rd_run_pause(run));
    RD_TRY(rd_run_scratch(run, RD_RESULTS_SLOT, 1, sizeof *fault, &first_fault));
    RD_TRY(rd_kernel_get(run->device, &rd_graph_results_source, "convert", NULL, &kernel));
    RD_TRY(rd_fill(run->queue, first_fault, 0, 0xff, sizeof *fault));
    RD_TRY(rd_launch(run->queue, kernel, rd_groups_for(kernel, to->rows * to->columns), RD_VALUE(to->rows),
                     RD_VALUE(found->pitch), RD_BUFFER(found->places), RD_VALUE(source), RD_BUFFER(*found->values),
                     RD_VALUE(target), RD_BUFFER(to->buffer->inner), RD_BUFFER(*first_fault)));
    return rd_download(run->queue, fault, first_fault, 0, sizeof *fault);
}

raddle_status rd_check_fit(const raddle_array *row, raddle_type type, int64_t number) {
    const raddle_array to = rd_packed_array(rd_allocate(row->columns, raddle_type_bytes(type)), type, 1, row->columns);
    const raddle_status status = to.data ? rd_array_convert(row, &to, number) : RADDLE_NO_MEMORY;
    free(to.data);
    return status;
}

static raddle_status give_to_buffer(rd_graph_run *run, const rd_buffer *from, raddle_type type,
                                    const raddle_array *to) {
    const int64_t size = raddle_type_bytes(type);
    if (to->type == type) return rd_copy(run->queue, &to->buffer->inner, to->offset, from, 0, to->rows * size);
    u32 fault;
    RD_TRY(rd_convert_found(run, &(rd_found){from, .type = type}, to, &fault));
    if (fault == RD_NO_VERTEX) return RADDLE_OK;
    double room;
    const raddle_array misfit = rd_packed_array(&room, type, 1, 1);
    RD_TRY(rd_download(run->queue, &room, from, fault * size, size));
    return rd_check_fit(&misfit, to->type, fault);
}

static raddle_status give(rd_graph_run *run, const rd_buffer *from, raddle_type type, const raddle_array *to) {
    RD_TRY(rd_run_pause(run));
    if (!rd_is_wanted(to)) return RADDLE_OK;
    if (to->buffer) return give_to_buffer(run, from, type, to);
    const int64_t bytes = to->rows * raddle_type_bytes(type);
    if (to->type == type && rd_array_is_packed(to)) return rd_download(run->queue, to->data, from, 0, bytes);
    const raddle_array packed = rd_packed_array(rd_allocate_aligned(bytes), type, to->rows, 1);
    raddle_status status = packed.data ? rd_download(run->queue, packed.data, from, 0, bytes) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = raddle_array_convert(&packed, to);
    free(packed.data);
    return status;
}

raddle_status rd_give_values(rd_graph_run *run, const rd_buffer *from, raddle_type type) {
    const raddle_status status = give(run, from, type, &run->task->values);
    return status == RADDLE_INVALID ? rd_fail(status, "values cannot hold the result: %s", raddle_last_error())
                                    : status;
}

raddle_status rd_give_predecessors(rd_graph_run *run, const rd_buffer *from) {
    return give(run, from, RADDLE_I32, &run->task->predecessors);
}
