#include "blas/request.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/handles.h"

static raddle_status read_options(rd_request *request, const raddle_blas_options *given, uint32_t accepted) {
    raddle_blas_options options;
    RD_TRY(rd_read_sized(&options, sizeof options, given, "raddle_blas_options"));
    if (options.flags & ~(uint32_t)(RADDLE_ADD_MIRROR | RADDLE_SPLIT_PRODUCTS))
        return rd_fail(RADDLE_UNAVAILABLE, "the options have a flag that Raddle %s does not have", raddle_version());
    if (options.flags & ~accepted)
        return rd_fail(RADDLE_INVALID, "the options have flags that this call does not take");
    if (options.batch < 0 || options.batch > RD_LARGEST_PLACE)
        return rd_fail(RADDLE_INVALID, "the batch is %" PRId64 "; it must be from 0 to 2^56", options.batch);
    if (!(accepted & RD_TAKES_BATCH) && (options.batch > 1 || options.alphas || options.betas))
        return rd_fail(RADDLE_INVALID, "the options ask for a batch, which only multiply and add take");
    request->call.flags = options.flags;
    request->call.batch = rd_max(options.batch, 1);
    request->alphas = options.alphas;
    request->betas = options.betas;
    return RADDLE_OK;
}

raddle_status rd_request_open(rd_request *request, raddle_queue *queue, const raddle_blas_options *options,
                              uint32_t accepted) {
    rd_blas_call *call = &request->call; /* field by field, since clearing it all would slow a tiny call */
    call->alpha = (raddle_scalar){1, 0};
    call->beta = (raddle_scalar){0, 0};
    call->a.memory = call->b.memory = call->members = (rd_buffer){0};
    call->flags = 0;
    call->batch = 1;
    call->host_members = request->members = NULL;
    request->alphas = request->betas = NULL;
    request->staged = 0;
    if (!queue) return rd_fail(RADDLE_INVALID, "the queue is NULL");
    request->queue = queue->inner;
    return options ? read_options(request, options, accepted) : RADDLE_OK;
}

raddle_status rd_request_take(rd_request *request, rd_role role, const char *name, const raddle_matrix *given) {
    rd_party *party = &request->parties[role];
    if (!given) return rd_fail(RADDLE_INVALID, "%s is NULL", name);
    if (given->size != sizeof *given) {
        const raddle_status status = rd_read_sized(&party->resized, sizeof *given, given, "raddle_matrix");
        if (status != RADDLE_OK) return rd_fail(status, "%s: %s", name, raddle_last_error());
        given = &party->resized;
    }
    party->name = name;
    party->given = given;
    if (rd_is_double(given->type) && !rd_device_can(request->queue->device, RD_CAN_F64))
        return rd_fail(RADDLE_UNAVAILABLE, "%s is %s, but %s has no double precision", name,
                       raddle_type_name(given->type), raddle_device_describe(request->queue->device)->name);
    return rd_view_read(given, name, rd_operand_in(request, role));
}

raddle_status rd_read_scalar(raddle_scalar given, const char *name, raddle_type type, raddle_scalar *out) {
    if (given.imaginary != 0 && !rd_is_complex(type))
        return rd_fail(RADDLE_INVALID, "%s has an imaginary part, but the operands are %s", name,
                       raddle_type_name(type));
    *out = rd_is_double(type) ? given : (raddle_scalar){(float)given.real, (float)given.imaginary};
    return RADDLE_OK;
}

static raddle_status beyond_limit(const rd_party *party) {
    return rd_fail(RADDLE_INVALID, "the batch of %s leads beyond 2^56 elements", party->name);
}

/* Makes the layout that of the batch's first member, and widens its span to hold them all. */
static raddle_status span_batch(const rd_party *party, int64_t batch, rd_layout *layout, rd_range *span) {
    const int64_t *offsets = party->given->batch_offsets;
    int64_t lowest = 0, highest = 0, elements;
    if (!rd_multiply(layout->rows * rd_min(layout->columns, layout->below + layout->above + 1), batch, &elements) ||
        elements > RD_LARGEST_PLACE)
        return beyond_limit(party);
    if (offsets) {
        lowest = highest = offsets[0];
        for (int64_t member = 1; member < batch; member++) {
            lowest = rd_min(lowest, offsets[member]);
            highest = rd_max(highest, offsets[member]);
        }
    } else if (__builtin_mul_overflow(layout->batch_step, batch - 1, layout->batch_step < 0 ? &lowest : &highest)) {
        return beyond_limit(party);
    }
    if (lowest < -RD_LARGEST_PLACE || highest > RD_LARGEST_PLACE) return beyond_limit(party);
    if (offsets) {
        layout->offset += offsets[0];
        layout->batch_step = 0;
    }
    *span = (rd_range){span->first + lowest, span->end + highest};
    return RADDLE_OK;
}

static raddle_status check_buffer(const rd_request *request, const rd_party *party, rd_range span, int64_t size) {
    const raddle_buffer *buffer = party->given->buffer;
    if (party->given->data) return rd_fail(RADDLE_INVALID, "%s has both data and a buffer", party->name);
    if (buffer->device != request->queue->device)
        return rd_fail(RADDLE_INVALID, "the buffer of %s belongs to another device than the queue", party->name);
    if (span.first >= 0 && span.end * size <= buffer->inner.bytes) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s covers elements %" PRId64 " to %" PRId64 ", but its buffer holds %" PRId64,
                   party->name, span.first, span.end - 1, buffer->inner.bytes / size);
}

/* Host memory becomes a buffer that is just the span, so that equal views have equal handles. */
static raddle_status bind_memory(rd_request *request, rd_role role, bool works_in_host_memory) {
    rd_party *party = &request->parties[role];
    rd_operand *operand = rd_operand_in(request, role);
    const raddle_matrix *given = party->given;
    const int64_t size = rd_bytes_of(operand->type), alignment = rd_is_complex(operand->type) ? size / 2 : size;
    rd_range span = rd_span_of(&operand->layout);
    if (request->call.batch == 1) operand->layout.batch_step = 0;
    if (request->call.batch > 1 || given->batch_offsets)
        RD_TRY(span_batch(party, request->call.batch, &operand->layout, &span));
    if (given->buffer) RD_TRY(check_buffer(request, party, span, size));
    else if (!given->data) return rd_fail(RADDLE_INVALID, "%s has neither data nor a buffer", party->name);
    char *start = given->buffer ? given->buffer->inner.handle : given->data;
    if ((uintptr_t)start & (uintptr_t)(alignment - 1))
        return rd_fail(RADDLE_INVALID, "the memory of %s is not aligned to %" PRId64 " bytes", party->name, alignment);
    party->is_in_host_memory = !given->buffer || works_in_host_memory;
    if (party->is_in_host_memory) {
        operand->memory = (rd_buffer){start + span.first * size, (span.end - span.first) * size, false};
        operand->layout.offset -= span.first;
    } else {
        operand->memory = given->buffer->inner;
    }
    return RADDLE_OK;
}

static int64_t offset_of_member(const rd_party *party, const rd_layout *layout, int64_t member) {
    const int64_t *offsets = party->given->batch_offsets;
    return offsets ? offsets[member] - offsets[0] : member * layout->batch_step;
}

static bool is_result_throughout(rd_request *request, rd_role role) {
    const rd_party *party = &request->parties[role], *result = &request->parties[RD_C];
    const rd_operand *operand = rd_operand_in(request, role);
    if (!(party->use & RD_MAY_BE_RESULT) || !rd_is_same_view(operand, &request->call.c)) return false;
    for (int64_t member = 1; member < request->call.batch; member++)
        if (offset_of_member(party, &operand->layout, member) != offset_of_member(result, &operand->layout, member))
            return false;
    return true;
}

static raddle_status check_overlap(rd_request *request, rd_role role) {
    const rd_party *party = &request->parties[role], *result = &request->parties[RD_C];
    const rd_operand *operand = rd_operand_in(request, role), *c = &request->call.c;
    const int64_t apart = (int64_t)((uintptr_t)operand->memory.handle - (uintptr_t)c->memory.handle);
    if (party->is_in_host_memory != result->is_in_host_memory) return RADDLE_OK;
    if (party->is_in_host_memory ? apart >= c->memory.bytes || -apart >= operand->memory.bytes : apart != 0)
        return RADDLE_OK;
    const int64_t size = rd_bytes_of(c->type);
    if (size != rd_bytes_of(operand->type) || is_result_throughout(request, role)) return RADDLE_OK;
    rd_layout moved = operand->layout;
    moved.offset += apart / size;
    if (!rd_views_meet(&moved, &c->layout)) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s overlaps %s", result->name, party->name);
}

static raddle_status check_batch_of_results(const rd_request *request) {
    const rd_party *result = &request->parties[RD_C];
    rd_layout second = request->call.c.layout;
    second.offset += offset_of_member(result, &second, 1);
    if (!rd_views_meet(&second, &request->call.c.layout)) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "the matrices in the batch of %s overlap each other", result->name);
}

static raddle_status list_members(rd_request *request) {
    rd_blas_call *call = &request->call;
    call->host_members = request->members = rd_allocate(call->batch, sizeof(rd_member));
    if (!request->members) return RADDLE_NO_MEMORY;
    for (int64_t number = 0; number < call->batch; number++) {
        rd_member *member = &request->members[number];
        raddle_scalar alpha = call->alpha, beta = call->beta;
        if (request->alphas) RD_TRY(rd_read_scalar(request->alphas[number], "one of the alphas", call->c.type, &alpha));
        if (request->betas) RD_TRY(rd_read_scalar(request->betas[number], "one of the betas", call->c.type, &beta));
        member->alpha = rd_factor_of(alpha, call->c.type);
        member->beta = rd_factor_of(beta, call->c.type);
        for (rd_role role = RD_A; role < RD_ROLES; role++)
            if (request->parties[role].use)
                *rd_member_offset(member, role) =
                    offset_of_member(&request->parties[role], &rd_operand_in(request, role)->layout, number);
    }
    call->a.layout.batch_step = call->b.layout.batch_step = call->c.layout.batch_step = 0;
    return RADDLE_OK;
}

static raddle_status send_members(rd_request *request, bool works_in_host_memory) {
    rd_blas_call *call = &request->call;
    const int64_t bytes = call->batch * (int64_t)sizeof(rd_member);
    if (works_in_host_memory) return rd_buffer_borrow(request->queue->device, request->members, bytes, &call->members);
    RD_TRY(rd_queue_reserve_slot(request->queue, RD_SLOT_MEMBERS, bytes));
    call->members = request->queue->scratch[RD_SLOT_MEMBERS];
    return rd_upload(request->queue, &call->members, 0, request->members, bytes);
}

raddle_status rd_request_bind(rd_request *request, int a_use, int b_use, int c_use) {
    const bool works_in_host_memory = rd_device_can(request->queue->device, RD_CAN_BORROW);
    const int uses[RD_ROLES] = {a_use, b_use, c_use};
    bool has_members = request->alphas || request->betas;
    for (int role = RD_C; role >= RD_A; role--) {
        request->parties[role].use = uses[role];
        if (!uses[role]) continue;
        RD_TRY(bind_memory(request, (rd_role)role, works_in_host_memory));
        if (role != RD_C) RD_TRY(check_overlap(request, (rd_role)role));
        has_members |= request->call.batch > 1 && request->parties[role].given->batch_offsets;
    }
    if (request->call.batch > 1) RD_TRY(check_batch_of_results(request));
    if (has_members) RD_TRY(list_members(request));
    if (!works_in_host_memory) RD_TRY(rd_stage_operands(request));
    return has_members ? send_members(request, works_in_host_memory) : RADDLE_OK;
}

raddle_status rd_request_close(rd_request *request, const char *function, raddle_status status) {
    if (request->staged) status = rd_unstage_operands(request, status);
    if (request->members) free(request->members);
    return status == RADDLE_OK ? status : rd_fail(status, "%s: %s", function, raddle_last_error());
}
