#include "search/variants.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include <raddle/search.h>

#include "base/error.h"

extern const rd_source rd_filter_wgmma_source, rd_filter_mma_source, rd_filter_portable_source,
    rd_filter_avx512_vnni_source, rd_filter_avx2_source, rd_filter_neon_dot_source, rd_filter_neon_source;

const rd_source *const rd_search_sources[] = {&rd_encode_source,
                                              &rd_refine_source,
                                              &rd_rows_source,
                                              &rd_assign_source,
                                              &rd_means_source,
                                              &rd_leave_out_source,
                                              NULL};

/* Layouts are {panel, chunk_log2, largest, offset, interleaved}. */
const rd_variant rd_variants[] = {
    {"wgmma", RD_CAN_WGMMA, &rd_filter_wgmma_source, {256, 4, 127, 0, 1}, {64, 4, 127, 0, 0}, true, 0},
    {"mma", RD_CAN_MMA, &rd_filter_mma_source, {256, 4, 127, 0, 1}, {64, 4, 127, 0, 0}, true, 0},
#if defined(__x86_64__)
    {"avx512_vnni",
     RD_ISA_AVX512_VNNI,
     &rd_filter_avx512_vnni_source,
     {32, 2, 127, 128, 0},
     {12, 2, 127, 0, 0},
     false,
     0},
    {"avx2", RD_ISA_AVX2, &rd_filter_avx2_source, {16, 2, 63, 64, 0}, {4, 2, 63, 0, 0}, false, 0},
#else
    {"neon_dot", RD_ISA_NEON_DOT, &rd_filter_neon_dot_source, {16, 2, 127, 0, 0}, {4, 2, 127, 0, 0}, false, 0},
    {"neon", RD_ISA_NEON, &rd_filter_neon_source, {8, 2, 127, 0, 0}, {4, 2, 127, 0, 0}, false, 0},
#endif
    {"portable", 0, &rd_filter_portable_source, {256, 4, 127, 0, 0}, {64, 4, 127, 0, 0}, false, 16},
    {"plain", 0, NULL, {1, 2, 127, 0, 0}, {1, 2, 127, 0, 0}, false, 0},
    {0}};

static const rd_variant *runnable(const raddle_device *device, int32_t number) {
    for (const rd_variant *variant = rd_variants; variant->name; variant++)
        if (rd_device_can(device, variant->needs) && number-- == 0) return variant;
    return NULL;
}

const char *raddle_search_variant(const raddle_device *device, int32_t number) {
    const rd_variant *variant = device && number >= 0 ? runnable(device, number) : NULL;
    return variant ? variant->name : NULL;
}

const rd_variant *rd_variant_for(raddle_device *device, int64_t depth) {
    const rd_build build = {.size_class = depth <= RD_DEEPEST_SHALLOW_FILTER ? "shallow" : "deep"};
    const char *tuned = rd_tuned_variant(device, "filter", &build);
    const rd_variant *variant = NULL;
    for (int32_t number = 0; tuned && (variant = runnable(device, number)); number++)
        if (!strcasecmp(tuned, variant->name)) break;
    return variant ? variant : runnable(device, 0);
}

raddle_status rd_variant_find(const raddle_device *device, const char *name, const rd_variant **out) {
    char offered[128] = "";
    for (int32_t number = 0; (*out = runnable(device, number)); number++) {
        if (!name || !strcasecmp(name, (*out)->name)) return RADDLE_OK;
        const size_t used = strlen(offered);
        (void)snprintf(offered + used, sizeof offered - used, "%s%s", number ? ", " : "", (*out)->name);
    }
    return rd_fail(RADDLE_UNAVAILABLE, "%s has no search variant \"%s\"; it has %s",
                   raddle_device_describe(device)->name, name, offered);
}
