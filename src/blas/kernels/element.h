/* Arithmetic on the element type that this build of a kernel file is for (TYPES in cmake/kernels.cmake).
 *
 * An rd_element is what memory holds, an rd_number is what is computed with, and an rd_real is one part of a number.
 * The 16-bit types are only stored, and computed as floats, so they need nothing of the device. */
#ifndef RD_BLAS_ELEMENT_H
#define RD_BLAS_ELEMENT_H

#include "blas/kernels/layout.h"

#if defined(RD_TYPE_F64) || defined(RD_TYPE_C64)
#define RD_REAL_BYTES 8
typedef double rd_real;
#define rd_real_fused rd_fma64
#define rd_real_sqrt rd_sqrt64
#define rd_real_abs rd_abs64
RD_FUNCTION rd_real rd_real_from_bits(u64 bits) { return rd_as_double(bits); }
#else
#define RD_REAL_BYTES 4
typedef float rd_real;
#define rd_real_fused rd_fma
#define rd_real_sqrt rd_sqrt
#define rd_real_abs rd_abs
RD_FUNCTION rd_real rd_real_from_bits(u64 bits) { return rd_as_float((u32)bits); }
#endif

#ifdef RD_DIALECT_CPU_H /* The compiler fuses these where the CPU can; a call to fma would be slow where it cannot. */
RD_FUNCTION rd_real rd_real_fma(rd_real a, rd_real b, rd_real c) { return a * b + c; }
#else
RD_FUNCTION rd_real rd_real_fma(rd_real a, rd_real b, rd_real c) { return rd_real_fused(a, b, c); }
#endif

#if defined(RD_TYPE_C32) || defined(RD_TYPE_C64)

#define RD_PARTS 2

typedef struct {
    rd_real real, imaginary;
} rd_number;

RD_FUNCTION rd_number rd_number_of(rd_real real, rd_real imaginary) {
    const rd_number number = {real, imaginary};
    return number;
}

RD_FUNCTION rd_real rd_real_part(rd_number a) { return a.real; }
RD_FUNCTION rd_real rd_imaginary_part(rd_number a) { return a.imaginary; }

RD_FUNCTION rd_number rd_times(rd_number a, rd_number b) {
    return rd_number_of(rd_real_fma(a.real, b.real, -(a.imaginary * b.imaginary)),
                        rd_real_fma(a.real, b.imaginary, a.imaginary * b.real));
}

RD_FUNCTION rd_number rd_times_plus(rd_number a, rd_number b, rd_number c) {
    return rd_number_of(rd_real_fma(-a.imaginary, b.imaginary, rd_real_fma(a.real, b.real, c.real)),
                        rd_real_fma(a.imaginary, b.real, rd_real_fma(a.real, b.imaginary, c.imaginary)));
}

/* No square is formed, so none overflows (Smith, "Algorithm 116: Complex division", 1962). */
RD_FUNCTION rd_number rd_over(rd_number a, rd_number b) {
    if (rd_real_abs(b.real) >= rd_real_abs(b.imaginary)) {
        const rd_real ratio = b.imaginary / b.real, size = b.real + b.imaginary * ratio;
        return rd_number_of((a.real + a.imaginary * ratio) / size, (a.imaginary - a.real * ratio) / size);
    }
    const rd_real ratio = b.real / b.imaginary, size = b.real * ratio + b.imaginary;
    return rd_number_of((a.real * ratio + a.imaginary) / size, (a.imaginary * ratio - a.real) / size);
}

#else

#define RD_PARTS 1

typedef rd_real rd_number;

RD_FUNCTION rd_number rd_number_of(rd_real real, rd_real imaginary) {
    (void)imaginary;
    return real;
}

RD_FUNCTION rd_real rd_real_part(rd_number a) { return a; }
RD_FUNCTION rd_real rd_imaginary_part(rd_number a) {
    (void)a;
    return 0;
}

RD_FUNCTION rd_number rd_times(rd_number a, rd_number b) { return a * b; }
RD_FUNCTION rd_number rd_times_plus(rd_number a, rd_number b, rd_number c) { return rd_real_fma(a, b, c); }
RD_FUNCTION rd_number rd_over(rd_number a, rd_number b) { return a / b; }

#endif

#if defined(RD_TYPE_F16)
#define RD_ELEMENT_BYTES 2
typedef u16 rd_element;
RD_FUNCTION rd_number rd_widen(rd_element element) { return rd_from_f16(element); }
RD_FUNCTION rd_element rd_narrow(rd_number number) { return rd_to_f16(number); }
#elif defined(RD_TYPE_BF16)
#define RD_ELEMENT_BYTES 2
typedef u16 rd_element;
RD_FUNCTION rd_number rd_widen(rd_element element) { return rd_from_bf16(element); }
RD_FUNCTION rd_element rd_narrow(rd_number number) { return rd_to_bf16(number); }
#else
#define RD_ELEMENT_BYTES (RD_PARTS * RD_REAL_BYTES)
typedef rd_number rd_element;
RD_FUNCTION rd_number rd_widen(rd_element element) { return element; }
RD_FUNCTION rd_element rd_narrow(rd_number number) { return number; }
#endif

RD_FUNCTION rd_number rd_zero(void) { return rd_number_of(0, 0); }
RD_FUNCTION rd_number rd_one(void) { return rd_number_of(1, 0); }
RD_FUNCTION int rd_is_zero(rd_number a) { return rd_real_part(a) == 0 && rd_imaginary_part(a) == 0; }
RD_FUNCTION int rd_is_one(rd_number a) { return rd_real_part(a) == 1 && rd_imaginary_part(a) == 0; }

RD_FUNCTION rd_number rd_from_factor(rd_factor factor) {
    return rd_number_of(rd_real_from_bits(factor.real), rd_real_from_bits(factor.imaginary));
}

RD_FUNCTION rd_number rd_plus(rd_number a, rd_number b) {
    return rd_number_of(rd_real_part(a) + rd_real_part(b), rd_imaginary_part(a) + rd_imaginary_part(b));
}

RD_FUNCTION rd_number rd_negated(rd_number a) { return rd_number_of(-rd_real_part(a), -rd_imaginary_part(a)); }
RD_FUNCTION rd_number rd_conjugate(rd_number a) { return rd_number_of(rd_real_part(a), -rd_imaginary_part(a)); }
RD_FUNCTION rd_number rd_conjugate_if(rd_number a, u64 wanted) { return wanted ? rd_conjugate(a) : a; }
RD_FUNCTION rd_number rd_without_imaginary(rd_number a) { return rd_number_of(rd_real_part(a), 0); }

RD_FUNCTION rd_number rd_partwise_abs(rd_number a) {
    return rd_number_of(rd_real_abs(rd_real_part(a)), rd_real_abs(rd_imaginary_part(a)));
}

RD_FUNCTION rd_number rd_partwise_fma(rd_number a, rd_number b, rd_number c) {
    return rd_number_of(rd_real_fma(rd_real_part(a), rd_real_part(b), rd_real_part(c)),
                        rd_real_fma(rd_imaginary_part(a), rd_imaginary_part(b), rd_imaginary_part(c)));
}

/* factor * a, where a real factor scales each part alone: an infinite part then makes no NaN of the other. */
RD_FUNCTION rd_number rd_scaled(rd_number factor, rd_number a) {
    if (rd_imaginary_part(factor) != 0) return rd_times(factor, a);
    return rd_number_of(rd_real_part(factor) * rd_real_part(a), rd_real_part(factor) * rd_imaginary_part(a));
}

#endif
