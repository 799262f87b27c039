/* A kernel file's RD_REQUIRE lines, tested without a compiler. What cannot be told from the parameters and plain macros
 * is taken to hold, and left to the compiler. */
#ifndef RD_DEVICE_REQUIREMENTS_H
#define RD_DEVICE_REQUIREMENTS_H

#include "device/expression.h"
#include "device/tunables.h"

enum { RD_MAX_REQUIREMENTS = 64, RD_MAX_MACROS = 256 };

/* Points into the file's text. */
typedef struct {
    int count, macro_count;
    const char *conditions[RD_MAX_REQUIREMENTS];
    struct {
        const char *name;
        size_t length;
        bool is_plain; /* defined once, for every target, without parameters */
    } macros[RD_MAX_MACROS];
} rd_requirements;

void rd_requirements_read(const char *text, rd_requirements *out);

/* The start of a condition that these values break, or NULL. */
const char *rd_broken_requirement(const rd_requirements *requirements, const rd_tunables *values);

/* The value of a parameter or a plain macro. */
rd_integer rd_value_of_name(const rd_requirements *requirements, const rd_tunables *values, const char *name,
                            size_t length);

#endif
