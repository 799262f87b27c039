/* What this CPU can run. */
#ifndef RD_BASE_ISA_H
#define RD_BASE_ISA_H

#include <stddef.h>

#include <raddle/base.h>

enum {
    RD_ISA_BASELINE = 0,
    RD_ISA_AVX2 = 1 << 0,   /* with FMA, F16C and BMI2 */
    RD_ISA_AVX512 = 1 << 1, /* F, BW, DQ and VL */
    RD_ISA_AVX512_VNNI = 1 << 2,
    RD_ISA_NEON = 1 << 3,
    RD_ISA_NEON_DOT = 1 << 4
};

typedef struct {
    const char *name;
    uint32_t features;
} rd_isa;

/* The highest level that the CPU and the system offer, or the one that RADDLE_ISA names. */
raddle_status rd_isa_choose(rd_isa *out);

/* The processor's own name for itself, and its maker in lower case. */
void rd_cpu_model(char *model, size_t size, const char **vendor);

#endif
