#include "blas/operand.h"

_Static_assert((int)RD_CONJUGATE == RADDLE_CONJUGATE && (int)RD_LOWER == RADDLE_LOWER &&
                   (int)RD_UPPER == RADDLE_UPPER && (int)RD_SYMMETRIC == RADDLE_SYMMETRIC &&
                   (int)RD_HERMITIAN == RADDLE_HERMITIAN && (int)RD_UNIT_DIAGONAL == RADDLE_UNIT_DIAGONAL &&
                   (int)RD_BANDED == RADDLE_BANDED && (int)RD_PACKED == RADDLE_PACKED,
               "kernels read the public flags");

raddle_scalar rd_scalar_of(rd_factor factor, raddle_type type) {
    raddle_scalar scalar = {rd_bits_to_float((uint32_t)factor.real), rd_bits_to_float((uint32_t)factor.imaginary)};
    if (rd_is_double(type)) memcpy(&scalar, &factor, sizeof scalar);
    return scalar;
}

bool rd_is_same_view(const rd_operand *a, const rd_operand *b) {
    const rd_layout *x = &a->layout, *y = &b->layout;
    return a->memory.handle == b->memory.handle && a->type == b->type && x->offset == y->offset && x->rows == y->rows &&
           x->columns == y->columns && (x->rows == 1 || x->row_step == y->row_step) &&
           (x->columns == 1 || x->column_step == y->column_step) && x->batch_step == y->batch_step &&
           x->below == y->below && x->above == y->above && (x->flags | RD_CONJUGATE) == (y->flags | RD_CONJUGATE);
}

rd_blas_call rd_member_call(const rd_blas_call *call, int64_t number) {
    rd_blas_call one = {call->alpha, call->beta, call->a, call->b, call->c, call->flags, .batch = 1};
    const rd_member *member = call->host_members ? &call->host_members[number] : NULL;
    one.a.layout.offset += member ? member->a : number * one.a.layout.batch_step;
    one.b.layout.offset += member ? member->b : number * one.b.layout.batch_step;
    one.c.layout.offset += member ? member->c : number * one.c.layout.batch_step;
    if (member) {
        one.alpha = rd_scalar_of(member->alpha, call->c.type);
        one.beta = rd_scalar_of(member->beta, call->c.type);
    }
    return one;
}

raddle_status rd_typed_kernel(raddle_device *device, const rd_source sources[RD_TYPE_COUNT], raddle_type type,
                              const char *name, const char *size_class, const rd_kernel **out) {
    const rd_build build = {.precision = raddle_type_name(type), .size_class = size_class};
    return rd_kernel_get(device, &sources[type], name, &build, out);
}
