/* The floating-point mode that results are defined in: round to nearest, denormals kept, no traps. A program may have
 * set another, for instance by loading a library that was built with -ffast-math. */
#ifndef RD_BASE_FLOAT_MODE_H
#define RD_BASE_FLOAT_MODE_H

#include <stdint.h>

/* Sets the standard mode on this thread, and gives the old one for rd_float_mode_leave. */
uint64_t rd_float_mode_enter(void);
void rd_float_mode_leave(uint64_t old);

#endif
