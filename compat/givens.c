/* The definitions are those of Lawson, Hanson, Kincaid and Krogh, "Basic linear algebra subprograms for Fortran usage"
 * (1979). A long double holds the square of any double, so nothing needs scaling on the way. */
#include "givens.h"

#include <complex.h>
#include <math.h>

typedef long double wide;

static wide get(raddle_type type, const void *numbers, int at) {
    return blas_real_type(type) == RADDLE_F32 ? (wide)((const float *)numbers)[at] : ((const double *)numbers)[at];
}

static void put(raddle_type type, void *numbers, int at, wide value) {
    if (blas_real_type(type) == RADDLE_F32) ((float *)numbers)[at] = (float)value;
    else ((double *)numbers)[at] = (double)value;
}

static void put_complex(raddle_type type, void *number, long double complex value) {
    put(type, number, 0, creall(value));
    put(type, number, 1, cimagl(value));
}

/* `a` becomes the length, and `b` one number from which both cosine and sine can be recovered. */
static void real_rotg(raddle_type type, void *a, void *b, void *cosine, void *sine) {
    const wide f = get(type, a, 0), g = get(type, b, 0);
    const bool f_leads = g == 0 || fabsl(f) > fabsl(g);
    const wide length = copysignl(hypotl(f, g), f_leads ? f : g);
    put(type, cosine, 0, g == 0 ? 1 : f == 0 ? 0 : f / length);
    put(type, sine, 0, g == 0 ? 0 : f == 0 ? 1 : g / length);
    put(type, a, 0, length);
    put(type, b, 0, f_leads ? get(type, sine, 0) : get(type, cosine, 0) != 0 ? length / f : 1);
}

static void complex_rotg(raddle_type type, void *a, const void *b, void *cosine, void *sine) {
    const long double complex f = get(type, a, 0) + get(type, a, 1) * I, g = get(type, b, 0) + get(type, b, 1) * I;
    const long double complex phase = f == 0 ? 1 : f / cabsl(f);
    const wide length = hypotl(cabsl(f), cabsl(g));
    put(type, cosine, 0, g == 0 ? 1 : cabsl(f) / length);
    put_complex(type, sine, g == 0 ? 0 : phase * conjl(g) / length);
    if (g != 0) put_complex(type, a, phase * length);
}

void blas_rotg(raddle_type type, void *a, void *b, void *cosine, void *sine) {
    if (blas_is_complex(type)) complex_rotg(type, a, b, cosine, sine);
    else real_rotg(type, a, b, cosine, sine);
}

enum { IDENTITY = -2, FULL = -1, UNIT_DIAGONAL = 0, UNIT_CORNERS = 1 };

/* H takes (x, y) to (x', 0), where the true vector is theirs times the square roots of the weights. */
typedef struct {
    int form;
    wide h[2][2], weights[2], x;
} modified_rotation;

static modified_rotation eliminate(wide d1, wide d2, wide x, wide y) {
    const modified_rotation impossible = {.form = FULL};
    if (d1 < 0) return impossible;
    if (d2 * y == 0) return (modified_rotation){IDENTITY, {{1, 0}, {0, 1}}, {d1, d2}, x};
    if (fabsl(d1 * x * x) > fabsl(d2 * y * y)) {
        const wide upper = d2 * y / (d1 * x), lower = -y / x, determinant = 1 - upper * lower;
        if (determinant <= 0) return impossible;
        return (modified_rotation){
            UNIT_DIAGONAL, {{1, upper}, {lower, 1}}, {d1 / determinant, d2 / determinant}, x * determinant};
    }
    if (d2 < 0) return impossible;
    const wide first = d1 * x / (d2 * y), last = x / y, determinant = 1 + first * last;
    return (modified_rotation){
        UNIT_CORNERS, {{first, 1}, {-1, last}}, {d2 / determinant, d1 / determinant}, y * determinant};
}

/* Keeps a weight between 2^-24 and 2^24, by moving powers of two into its row of H. */
static void rescale(modified_rotation *rotation, int row) {
    const wide step = 4096, limit = step * step;
    wide *weight = &rotation->weights[row];
    while (*weight != 0 && isfinite(*weight) && (fabsl(*weight) <= 1 / limit || fabsl(*weight) >= limit)) {
        const wide factor = fabsl(*weight) < 1 ? 1 / step : step;
        rotation->form = FULL;
        *weight /= factor * factor;
        rotation->h[row][0] *= factor;
        rotation->h[row][1] *= factor;
        if (row == 0) rotation->x *= factor;
    }
}

void blas_rotmg(raddle_type type, void *d1, void *d2, void *x1, double y1, void *parameters) {
    modified_rotation rotation = eliminate(get(type, d1, 0), get(type, d2, 0), get(type, x1, 0), y1);
    for (int row = 0; row < 2 && rotation.form != IDENTITY; row++) rescale(&rotation, row);
    put(type, d1, 0, rotation.weights[0]);
    put(type, d2, 0, rotation.weights[1]);
    put(type, x1, 0, rotation.x);
    put(type, parameters, 0, rotation.form);
    for (int column = 0; column < 2; column++)
        for (int row = 0; row < 2; row++)
            if (rotation.form == FULL || rotation.form == (row == column ? UNIT_CORNERS : UNIT_DIAGONAL))
                put(type, parameters, 1 + row + 2 * column, rotation.h[row][column]);
}

void blas_read_rotm(raddle_type type, const void *parameters, double out[5]) {
    for (int i = 0; i < 5; i++) out[i] = (double)get(type, parameters, i);
}
