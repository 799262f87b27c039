/* Operands in host memory, for a device with memory of its own. Only stored elements are read or written on the host,
 * since the gaps between them may be another thread's. On the device the gaps are closed. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "blas/request.h"

/* A queue keeps a stage up to this size for its next call. */
#define KEPT_BYTES (128 * RD_MIB)

/* The same matrix with no more room than its structure needs, at the start of its memory. */
static rd_layout compact(rd_layout matrix) {
    matrix.offset = 0;
    if (matrix.flags & RD_PACKED) return matrix;
    if (rd_is_vector(&matrix)) { /* a step of 0 stays */
        matrix.row_step = matrix.row_step != 0;
        matrix.column_step = matrix.column_step != 0;
    } else if (matrix.row_step == 1) {
        matrix.column_step = rd_min(matrix.column_step, rd_min(matrix.rows, matrix.below + matrix.above));
    } else {
        matrix.row_step = rd_min(matrix.row_step, rd_min(matrix.columns, matrix.below + matrix.above));
    }
    return matrix;
}

static int64_t elements_in(const rd_layout *matrix) {
    const rd_range span = rd_span_of(matrix);
    return span.end - span.first;
}

static void copy_stored(char *to, rd_layout to_layout, const char *from, rd_layout from_layout, int64_t size) {
    if (from_layout.row_step != 1 || to_layout.row_step != 1) {
        from_layout = rd_transposed(from_layout);
        to_layout = rd_transposed(to_layout);
    }
    const uint64_t flags = from_layout.flags;
    if (flags & RD_UNIT_DIAGONAL) *(flags & RD_LOWER ? &from_layout.above : &from_layout.below) = -1;
    if (rd_is_vector(&from_layout) && from_layout.rows == 1 && from_layout.column_step == 1 &&
        to_layout.column_step == 1) {
        memcpy(to + to_layout.offset * size, from + from_layout.offset * size, (size_t)(from_layout.columns * size));
        return;
    }
    for (int64_t j = 0; j < from_layout.columns; j++) {
        const int64_t first = rd_first_row(from_layout, j), count = rd_end_row(from_layout, j) - first;
        if (count > 0)
            memcpy(to + rd_place(to_layout, first, j) * size, from + rd_place(from_layout, first, j) * size,
                   (size_t)(count * size));
    }
}

/* Whether the host's memory is already as the device wants it, with nothing in it that is not stored. */
static bool is_solid(const rd_stage *stage, const rd_layout *staged) {
    const rd_layout *host = &stage->host.layout;
    const bool is_full = rd_is_general(*host) || (host->flags & (RD_PACKED | RD_UNIT_DIAGONAL)) == RD_PACKED;
    return is_full && !stage->offsets && host->offset == 0 && elements_in(host) == elements_in(staged) &&
           stage->host.memory.bytes == stage->bytes && (stage->count == 1 || host->batch_step == elements_in(host));
}

static void copy_batch(const rd_stage *stage, const rd_layout *staged, char *between, bool is_upload) {
    const int64_t size = rd_bytes_of(stage->host.type);
    for (int64_t member = 0; member < stage->count; member++) {
        rd_layout host = stage->host.layout, device = *staged;
        host.offset += stage->offsets ? stage->offsets[member] : member * host.batch_step;
        device.offset = member * elements_in(staged);
        if (is_upload) copy_stored(between, device, stage->host.memory.handle, host, size);
        else copy_stored(stage->host.memory.handle, host, between, device, size);
    }
}

static raddle_status transfer(rd_queue *queue, const rd_stage *stage, const rd_buffer *memory, bool is_upload) {
    const rd_layout staged = compact(stage->host.layout);
    const bool is_direct = is_solid(stage, &staged);
    char *between = is_direct ? stage->host.memory.handle : rd_allocate(stage->bytes, 1);
    if (!between) return RADDLE_NO_MEMORY;
    if (!is_direct && is_upload) copy_batch(stage, &staged, between, true);
    const raddle_status status = is_upload ? rd_upload(queue, memory, 0, between, stage->bytes)
                                           : rd_download(queue, between, memory, 0, stage->bytes);
    if (is_direct) return status;
    if (status == RADDLE_OK && !is_upload) copy_batch(stage, &staged, between, false);
    free(between);
    return status;
}

/* Gives the operand its room on the device, and takes its members' offsets into the stage. */
static raddle_status make_stage(rd_request *request, rd_role role) {
    rd_operand *operand = rd_operand_in(request, role);
    rd_stage *stage = &request->stages[role];
    const bool is_shared = !request->members && operand->layout.batch_step == 0;
    *stage = (rd_stage){*operand, NULL, is_shared ? 1 : request->call.batch, 0};
    request->staged |= 1U << role;
    operand->layout = compact(operand->layout);
    const int64_t elements = elements_in(&operand->layout);
    if (!rd_multiply(elements * rd_bytes_of(operand->type), stage->count, &stage->bytes))
        return rd_fail(RADDLE_NO_MEMORY, "no room on the device for the batch of %s", request->parties[role].name);
    if (request->members) {
        stage->offsets = rd_allocate(stage->count, sizeof *stage->offsets);
        if (!stage->offsets) return RADDLE_NO_MEMORY;
        for (int64_t member = 0; member < stage->count; member++) {
            i64 *offset = rd_member_offset(&request->members[member], role);
            stage->offsets[member] = *offset;
            *offset = member * elements;
        }
    } else if (!is_shared) {
        operand->layout.batch_step = elements;
    }
    RD_TRY(rd_queue_reserve_slot(request->queue, RD_SLOT_STAGED + (int)role, stage->bytes));
    operand->memory = request->queue->scratch[RD_SLOT_STAGED + role];
    return RADDLE_OK;
}

static bool needs_stage(const rd_request *request, rd_role role) {
    return request->parties[role].use && request->parties[role].is_in_host_memory;
}

raddle_status rd_stage_operands(rd_request *request) {
    rd_blas_call *call = &request->call;
    bool reads_result = request->parties[RD_C].use & RD_IS_READ;
    if (needs_stage(request, RD_C)) RD_TRY(make_stage(request, RD_C));
    for (rd_role role = RD_A; role < RD_C; role++) {
        if (!needs_stage(request, role)) continue;
        rd_operand *operand = rd_operand_in(request, role);
        if (needs_stage(request, RD_C) && rd_is_same_view(operand, &request->stages[RD_C].host)) {
            const uint64_t flags = operand->layout.flags;
            *operand = call->c;
            operand->layout.flags = flags;
            for (int64_t member = 0; request->members && member < call->batch; member++)
                *rd_member_offset(&request->members[member], role) = request->members[member].c;
            reads_result = true;
        } else {
            RD_TRY(make_stage(request, role));
            RD_TRY(transfer(request->queue, &request->stages[role], &operand->memory, true));
        }
    }
    if (!needs_stage(request, RD_C) || !reads_result) return RADDLE_OK;
    return transfer(request->queue, &request->stages[RD_C], &call->c.memory, true);
}

raddle_status rd_unstage_operands(rd_request *request, raddle_status status) {
    rd_queue *queue = request->queue;
    status = rd_queue_settle(queue, status);
    for (rd_role role = RD_A; role < RD_ROLES; role++) {
        if (!(request->staged & 1U << role)) continue;
        rd_buffer *memory = &queue->scratch[RD_SLOT_STAGED + role];
        if (status == RADDLE_OK && (request->parties[role].use & RD_IS_WRITTEN))
            status = transfer(queue, &request->stages[role], memory, false);
        if (memory->bytes > KEPT_BYTES) rd_buffer_free(queue->device, memory);
        free(request->stages[role].offsets);
    }
    return status;
}
