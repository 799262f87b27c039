#include "base/float_mode.h"

#if defined(__x86_64__)
#include <xmmintrin.h>

/* Writing the register is slow, and is seldom needed. */
uint64_t rd_float_mode_enter(void) {
    const uint64_t old = _mm_getcsr();
    if ((old & ~(uint64_t)_MM_EXCEPT_MASK) != _MM_MASK_MASK) _mm_setcsr(_MM_MASK_MASK);
    return old;
}

void rd_float_mode_leave(uint64_t old) {
    if (_mm_getcsr() != old) _mm_setcsr((unsigned)old);
}

#else

uint64_t rd_float_mode_enter(void) {
    uint64_t old;
    __asm__ volatile("mrs %0, fpcr" : "=r"(old));
    rd_float_mode_leave(0);
    return old;
}

void rd_float_mode_leave(uint64_t old) { __asm__ volatile("msr fpcr, %0" : : "r"(old) : "memory"); }

#endif
