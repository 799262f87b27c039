#include "base/isa.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/sizes.h"

#if defined(__x86_64__)
#include <cpuid.h>

#define LEVEL_NAMES "avx512_vnni, avx512, avx2 or baseline"
static const rd_isa levels[] = {{"avx512_vnni", RD_ISA_AVX2 | RD_ISA_AVX512 | RD_ISA_AVX512_VNNI},
                                {"avx512", RD_ISA_AVX2 | RD_ISA_AVX512},
                                {"avx2", RD_ISA_AVX2},
                                {"baseline", 0}};

static uint32_t offered(void) {
    uint32_t features = 0;
    unsigned a, b, c, d;
    __builtin_cpu_init();
    if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") && __builtin_cpu_supports("bmi2") &&
        __get_cpuid(1, &a, &b, &c, &d) && (c & bit_F16C))
        features |= RD_ISA_AVX2;
    if (__builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
        __builtin_cpu_supports("avx512vl"))
        features |= RD_ISA_AVX512;
    if (__builtin_cpu_supports("avx512vnni")) features |= RD_ISA_AVX512_VNNI;
    return features;
}

void rd_cpu_model(char *model, size_t size, const char **vendor) {
    unsigned brand[13] = {0};
    for (unsigned leaf = 0, *at = brand; leaf < 3; leaf++, at += 4)
        (void)__get_cpuid(0x80000002 + leaf, at, at + 1, at + 2, at + 3);
    const char *text = (const char *)brand + strspn((const char *)brand, " ");
    int length = (int)strlen(text);
    while (length > 0 && text[length - 1] == ' ') length--;
    (void)snprintf(model, size, "%.*s", length, text);
    __builtin_cpu_init();
    *vendor = __builtin_cpu_is("intel") ? "intel" : __builtin_cpu_is("amd") ? "amd" : "x86";
}

#elif defined(__aarch64__)
#include <sys/auxv.h>

#define LEVEL_NAMES "neon_dot, neon or baseline"
static const rd_isa levels[] = {{"neon_dot", RD_ISA_NEON | RD_ISA_NEON_DOT}, {"neon", RD_ISA_NEON}, {"baseline", 0}};

static uint32_t offered(void) { return RD_ISA_NEON | (getauxval(AT_HWCAP) & HWCAP_ASIMDDP ? RD_ISA_NEON_DOT : 0); }

void rd_cpu_model(char *model, size_t size, const char **vendor) {
    (void)snprintf(model, size, "AArch64 processor");
    *vendor = "arm";
}

#else
#error "Raddle runs on x86-64 and AArch64"
#endif

raddle_status rd_isa_choose(rd_isa *out) {
    const uint32_t features = offered();
    const char *wanted = getenv("RADDLE_ISA");
    const bool forced = wanted && *wanted;
    for (int i = 0; i < RD_COUNT(levels); i++) {
        const bool runs = !(levels[i].features & ~features);
        if (forced ? strcasecmp(wanted, levels[i].name) != 0 : !runs) continue;
        if (!runs) return rd_fail(RADDLE_UNAVAILABLE, "RADDLE_ISA is %s, which this CPU cannot run", wanted);
        *out = levels[i];
        return RADDLE_OK;
    }
    return rd_fail(RADDLE_INVALID, "RADDLE_ISA is \"%s\"; it must be " LEVEL_NAMES, wanted);
}
