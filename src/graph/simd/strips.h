/* all_pairs.cl's strips on a CPU: two vector registers of `real`. */
#ifndef RD_GRAPH_STRIPS_H
#define RD_GRAPH_STRIPS_H

#if defined(__AVX512F__)
enum { REGISTER_BYTES = 64 };
#elif defined(__AVX__)
enum { REGISTER_BYTES = 32 };
#else
enum { REGISTER_BYTES = 16 };
#endif

enum { WIDTH = REGISTER_BYTES / sizeof(real), STRIP = 2 * WIDTH };

typedef real reals __attribute__((vector_size(REGISTER_BYTES), aligned(sizeof(real))));

typedef struct {
    reals low, high;
} strip;

/* It gives `b` where `a` is NaN. */
RD_FUNCTION reals lesser(reals a, reals b) {
#if defined(__AVX__)
    if (sizeof(real) == 4) __asm__("vminps %0, %1, %0" : "+v"(b) : "v"(a));
    else __asm__("vminpd %0, %1, %0" : "+v"(b) : "v"(a));
    return b;
#else
    const __typeof__(a < b) is_less = a < b;
    return (reals)((is_less & (__typeof__(is_less))a) | (~is_less & (__typeof__(is_less))b));
#endif
}

RD_FUNCTION void load_strip(strip *to, const real *from) {
    to->low = ((const reals *)from)[0], to->high = ((const reals *)from)[1];
}
RD_FUNCTION void store_strip(real *to, const strip *from) {
    ((reals *)to)[0] = from->low, ((reals *)to)[1] = from->high;
}

RD_FUNCTION void shorten_strip(strip *best, real to_middle, const real *from_middle) {
    best->low = lesser(((const reals *)from_middle)[0] + to_middle, best->low);
    best->high = lesser(((const reals *)from_middle)[1] + to_middle, best->high);
}

#endif
