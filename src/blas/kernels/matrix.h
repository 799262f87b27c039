/* Single elements of a matrix of any structure, for kernels. */
#ifndef RD_BLAS_MATRIX_H
#define RD_BLAS_MATRIX_H

#include "blas/kernels/element.h"

/* The value that the matrix stands for at (i, j), which lies within its rows and columns. */
RD_FUNCTION rd_number rd_entry(RD_GLOBAL const rd_element *data, rd_layout matrix, i64 i, i64 j) {
    if (i == j && (matrix.flags & RD_UNIT_DIAGONAL)) return rd_one();
    const int is_mirrored = (matrix.flags & RD_MIRRORED) && !rd_is_stored(matrix, i, j);
    const i64 row = is_mirrored ? j : i, column = is_mirrored ? i : j;
    if (!rd_is_stored(matrix, row, column)) return rd_zero();
    const rd_number stored = rd_widen(data[rd_place(matrix, row, column)]);
    const int is_hermitian = (matrix.flags & RD_HERMITIAN) != 0;
    if (is_hermitian && i == j) return rd_without_imaginary(stored);
    return rd_conjugate_if(stored, (matrix.flags & RD_CONJUGATE) ^ (u64)(is_hermitian && is_mirrored));
}

/* A result holds rd_element or, if `is_wide`, rd_number: the products of 16-bit types may be kept as floats. */
RD_FUNCTION rd_number rd_load_result(RD_GLOBAL const rd_element *data, int is_wide, i64 place) {
    return RD_ELEMENT_BYTES == 2 && is_wide ? ((RD_GLOBAL const rd_number *)data)[place] : rd_widen(data[place]);
}

RD_FUNCTION void rd_store_result(RD_GLOBAL rd_element *data, int is_wide, i64 place, rd_number value) {
    if (RD_ELEMENT_BYTES == 2 && is_wide) ((RD_GLOBAL rd_number *)data)[place] = value;
    else data[place] = rd_narrow(value);
}

/* C(i, j) = value + beta C(i, j), if that element is stored. It is not read if beta is 0. */
RD_FUNCTION void rd_update(RD_GLOBAL rd_element *data, int is_wide, rd_layout matrix, i64 i, i64 j, rd_number value,
                           rd_number beta) {
    if (!rd_is_stored(matrix, i, j)) return;
    const i64 place = rd_place(matrix, i, j);
    const int is_real = i == j && (matrix.flags & RD_HERMITIAN);
    if (!rd_is_zero(beta)) {
        const rd_number old = rd_load_result(data, is_wide, place);
        value = rd_plus(value, rd_scaled(beta, is_real ? rd_without_imaginary(old) : old));
    }
    rd_store_result(data, is_wide, place, is_real ? rd_without_imaginary(value) : value);
}

/* Member `number` of a batch. `members` is NULL unless the batch has offsets or factors of its own. */
RD_FUNCTION rd_member rd_member_of(RD_GLOBAL const rd_member *members, i64 number, i64 a_step, i64 b_step, i64 c_step,
                                   rd_factor alpha, rd_factor beta) {
    if (members) return members[number];
    const rd_member member = {number * a_step, number * b_step, number * c_step, alpha, beta};
    return member;
}

#endif
