/* Decimal numbers in text, the same in every locale. Results are exact in the mode of base/float_mode.h. */
#ifndef RD_IO_NUMBER_H
#define RD_IO_NUMBER_H

#include <stdbool.h>
#include <stdint.h>

enum { RD_NUMBER_BYTES = 40 };

typedef struct {
    double value;    /* the nearest; infinity if the number is too large */
    int64_t integer; /* exact, if is_integer */
    bool is_integer; /* written with digits alone, and within 64 bits */
    char mark;       /* the decimal '.' or ',' that it was written with, or 0 */
} rd_number;

/* False unless the whole text is one number, "inf", "infinity" or "nan". A decimal comma needs a digit on each side. */
bool rd_number_read(const char *text, int64_t length, rd_number *out);

/* Writes text that reads back as `value`, or as the same float if `is_single`, and never as an integer.
 * Gives its length. */
int rd_number_write(double value, bool is_single, char text[RD_NUMBER_BYTES]);

#endif
