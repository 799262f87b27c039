#include "io/number.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/sizes.h"

enum {
    EXACT_DIGITS = 19,    /* so many always fit 64 bits */
    EXACT_TENS = 22,      /* the highest power of ten that a double holds */
    EXACT_FIVES = 27,     /* the highest power of five that 64 bits hold */
    LONGEST_NUMBER = 1100 /* room for any double written out in full */
};

static const double tens[EXACT_TENS + 1] = {1e0,  1e1,  1e2,  1e3,  1e4,  1e5,  1e6,  1e7,  1e8,  1e9,  1e10, 1e11,
                                            1e12, 1e13, 1e14, 1e15, 1e16, 1e17, 1e18, 1e19, 1e20, 1e21, 1e22};

static bool is_digit(char c) { return (unsigned)(c - '0') < 10; }

static const char *read_digits(const char *at, const char *end, uint64_t *sum) {
    uint64_t value = *sum;
    for (; at < end && is_digit(*at); at++) value = value * 10 + (uint64_t)(*at - '0');
    *sum = value;
    return at;
}

static const char *read_sign(const char *at, const char *end, bool *negative) {
    *negative = at < end && *at == '-';
    if (at < end && (*at == '-' || *at == '+')) return at + 1;
    *negative = end - at >= 3 && memcmp(at, "\xe2\x88\x92", 3) == 0; /* the typographic minus of some locales */
    return *negative ? at + 3 : at;
}

/* False unless the text is an exponent, such as "e-7". */
static bool read_exponent(const char *at, const char *end, int64_t *exponent) {
    if (*at != 'e' && *at != 'E') return false;
    bool negative;
    at = read_sign(at + 1, end, &negative);
    if (at == end) return false;
    int64_t size = 0;
    for (; at < end && is_digit(*at); at++) size = rd_min(size * 10 + (*at - '0'), 1000000);
    *exponent = negative ? -size : size;
    return at == end;
}

static bool read_word(const char *at, int64_t length, bool negative, rd_number *out) {
    const bool is_nan = length == 3 && strncasecmp(at, "nan", 3) == 0;
    if (!is_nan && !((length == 3 || length == 8) && strncasecmp(at, "infinity", (size_t)length) == 0)) return false;
    *out = (rd_number){.value = copysign(is_nan ? NAN : INFINITY, negative ? -1 : 1)};
    return true;
}

static int64_t significant_digits(const char *at, const char *end) {
    int64_t count = 0;
    for (; at < end; at++) count += is_digit(*at) && (count > 0 || *at != '0');
    return count;
}

/* digits / 10^places, as digits / 5^places / 2^places. The quotient has ten bits more than a double and its last
 * records any remainder, so converting it rounds as the exact value would. */
static double divide_exactly(uint64_t digits, int places) {
    uint64_t fives = 1;
    for (uint64_t square = 5, left = (uint64_t)places; left; left /= 2, square *= square)
        if (left % 2) fives *= square;
    const int digits_shift = __builtin_clzll(digits), fives_shift = __builtin_clzll(fives);
    const __uint128_t dividend = (__uint128_t)(digits << digits_shift) << 63;
    const uint64_t divisor = fives << fives_shift, quotient = (uint64_t)(dividend / divisor);
    const bool inexact = (__uint128_t)quotient * divisor != dividend;
    return ldexp((double)(quotient | inexact), fives_shift - digits_shift - 63 - places);
}

/* strtod follows the locale only in its decimal mark, so it is given none. */
static double convert_slowly(const char *at, const char *end, int64_t exponent) {
    char text[LONGEST_NUMBER + RD_NUMBER_BYTES];
    int length = 0;
    for (; at < end; at++)
        if (is_digit(*at)) text[length++] = *at;
    (void)snprintf(text + length, RD_NUMBER_BYTES, "e%" PRId64, exponent);
    return strtod(text, NULL);
}

/* digits * 10^exponent, if that can be had quickly. */
static bool convert_quickly(uint64_t digits, int64_t exponent, double *value) {
    if (digits == 0) *value = 0;
    else if (digits <= UINT64_C(1) << 53 && exponent >= -EXACT_TENS && exponent <= EXACT_TENS)
        *value = exponent < 0 ? (double)digits / tens[-exponent] : (double)digits * tens[exponent];
    else if (exponent <= 0 && exponent >= -EXACT_FIVES) *value = divide_exactly(digits, (int)-exponent);
    else return false;
    return true;
}

bool rd_number_read(const char *text, int64_t length, rd_number *out) {
    if (length == 0 || length > LONGEST_NUMBER) return false;
    bool negative;
    uint64_t digits = 0;
    const char *end = text + length, *first = read_sign(text, end, &negative), *at = read_digits(first, end, &digits);
    const int64_t whole_places = at - first;
    int64_t places = 0, exponent = 0;
    char mark = 0;
    if (at < end && (*at == '.' || *at == ',')) {
        const char *fraction = at + 1;
        mark = *at;
        at = read_digits(fraction, end, &digits);
        places = at - fraction;
        if (mark == ',' && (whole_places == 0 || places == 0)) return false;
    }
    if (whole_places + places == 0) return read_word(first, end - first, negative, out);
    if (at < end && !read_exponent(at, end, &exponent)) return false;

    const bool exact = whole_places + places <= EXACT_DIGITS || significant_digits(first, at) <= EXACT_DIGITS;
    double value;
    if (!exact || !convert_quickly(digits, exponent - places, &value))
        value = convert_slowly(first, at, exponent - places);
    out->value = negative ? -value : value;
    out->integer = (int64_t)(negative ? 0 - digits : digits);
    out->is_integer = exact && !mark && at == end && digits <= (uint64_t)INT64_MAX + negative;
    out->mark = mark;
    return true;
}

/* printf's text, with a point in place of the locale's decimal mark. */
static int print(double value, int precision, char *text) {
    (void)snprintf(text, RD_NUMBER_BYTES, "%.*g", precision, value);
    char *mark = text + strspn(text, "-0123456789");
    if (*mark == '\0') memcpy(mark, ".0", 3);
    else if (*mark != 'e' && isfinite(value)) {
        const char *fraction = mark + strcspn(mark, "0123456789");
        *mark = '.';
        memmove(mark + 1, fraction, strlen(fraction) + 1);
    }
    return (int)strlen(text);
}

int rd_number_write(double value, bool is_single, char text[RD_NUMBER_BYTES]) {
    /* The short form brings back a value as it was typed; the long one is always enough. */
    const int length = print(value, is_single ? 7 : 15, text);
    rd_number back;
    if (rd_number_read(text, length, &back) && (is_single ? (double)(float)back.value : back.value) == value)
        return length;
    return print(value, is_single ? 9 : 17, text);
}
