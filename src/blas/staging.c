/* Operands in host memory, for a device with memory of its own. Only stored elements are read or written on the host,
 * since the gaps between them may be another thread's. On the device the gaps are closed. */
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "blas/request.h"

/* A queue keeps a stage up to this size for its next call. */
#define KEPT_BYTES (128 * RD_MIB)

/* A large matrix with gaps travels in slabs of columns, through one buffer that stays in the caches. */
#define SLAB_BYTES (8 * RD_MIB)
#define TASK_BYTES (256 * RD_KIB)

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

/* Between two layouts of one matrix, whose row steps are 1. */
typedef struct {
    char *to;
    const char *from;
    rd_layout to_layout, from_layout;
    int64_t size;
    rd_range columns;
    int64_t task_columns;
} column_copy;

static column_copy plan_copy(char *host, rd_layout host_layout, char *between, rd_layout staged, int64_t size,
                             bool is_upload) {
    if (host_layout.row_step != 1 || staged.row_step != 1) {
        host_layout = rd_transposed(host_layout);
        staged = rd_transposed(staged);
    }
    const rd_range all = {0, staged.columns};
    return is_upload ? (column_copy){between, host, staged, host_layout, size, all, all.end}
                     : (column_copy){host, between, host_layout, staged, size, all, all.end};
}

static void copy_columns(void *context, int64_t task) {
    const column_copy *job = context;
    const int64_t size = job->size, start = job->columns.first + task * job->task_columns;
    const rd_layout to = job->to_layout;
    rd_layout from = job->from_layout;
    if (from.flags & RD_UNIT_DIAGONAL) *(from.flags & RD_LOWER ? &from.above : &from.below) = -1;
    if (rd_is_vector(&from) && from.rows == 1 && from.column_step == 1 && to.column_step == 1) {
        memcpy(job->to + to.offset * size, job->from + from.offset * size, (size_t)(from.columns * size));
        return;
    }
    for (int64_t j = start; j < rd_min(start + job->task_columns, job->columns.end); j++) {
        const int64_t first = rd_first_row(from, j), count = rd_end_row(from, j) - first;
        if (count > 0)
            memcpy(job->to + rd_place(to, first, j) * size, job->from + rd_place(from, first, j) * size,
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
        column_copy job = plan_copy(stage->host.memory.handle, host, between, device, size, is_upload);
        copy_columns(&job, 0);
    }
}

/* For one matrix whose staged columns are all equally long, and shorter than a task. */
static raddle_status transfer_slabs(rd_queue *queue, const rd_stage *stage, const rd_layout *staged,
                                    const rd_buffer *memory, bool is_upload) {
    char *slab = rd_allocate_aligned(SLAB_BYTES);
    if (!slab) return RADDLE_NO_MEMORY;
    column_copy job = plan_copy(stage->host.memory.handle, stage->host.layout, slab, *staged,
                                rd_bytes_of(stage->host.type), is_upload);
    rd_layout *in_slab = is_upload ? &job.to_layout : &job.from_layout;
    const int64_t column_bytes = in_slab->rows * job.size, slab_columns = SLAB_BYTES / column_bytes;
    job.task_columns = TASK_BYTES / column_bytes;
    raddle_status status = RADDLE_OK;
    for (int64_t first = 0; first < in_slab->columns && status == RADDLE_OK; first += slab_columns) {
        const int64_t count = rd_min(slab_columns, in_slab->columns - first);
        job.columns = (rd_range){first, first + count};
        in_slab->offset = -first * in_slab->rows;
        if (!is_upload) status = rd_download(queue, slab, memory, first * column_bytes, count * column_bytes);
        if (status == RADDLE_OK)
            rd_pool_run(rd_device_pool(queue->device), rd_divide_up(count, job.task_columns), copy_columns, &job);
        if (is_upload) status = rd_upload(queue, memory, first * column_bytes, slab, count * column_bytes);
    }
    free(slab);
    return status;
}

static bool suits_slabs(const rd_stage *stage, const rd_layout *staged) {
    const int64_t size = rd_bytes_of(stage->host.type), line = staged->row_step == 1 ? staged->rows : staged->columns;
    return stage->bytes >= SLAB_BYTES / 2 && stage->count == 1 && !stage->offsets && !rd_is_vector(staged) &&
           !(staged->flags & (RD_BANDED | RD_PACKED)) && line * size <= TASK_BYTES;
}

static raddle_status transfer(rd_queue *queue, const rd_stage *stage, const rd_buffer *memory, bool is_upload) {
    const rd_layout staged = compact(stage->host.layout);
    const bool is_direct = is_solid(stage, &staged);
    if (!is_direct && suits_slabs(stage, &staged)) return transfer_slabs(queue, stage, &staged, memory, is_upload);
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
