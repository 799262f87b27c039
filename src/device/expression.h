/* C's integer expressions, as kernel files write them in their declarations. */
#ifndef RD_DEVICE_EXPRESSION_H
#define RD_DEVICE_EXPRESSION_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* A value is unknown after an unknown name, a call, an overflow, a division by zero or bad syntax. */
typedef struct {
    bool is_known;
    int64_t value;
} rd_integer;

typedef rd_integer rd_name_fn(void *context, const char *name, size_t length);

/* Evaluates the expression at *text, and moves past it and any blanks. */
rd_integer rd_evaluate(const char **text, rd_name_fn *value_of, void *context);

/* The length of the C name at `text`; 0 if none starts there. */
size_t rd_name_length(const char *text);

#endif
