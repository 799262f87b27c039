#include "blas/level3/variants.h"

#include <string.h>

#include "base/sizes.h"
#include "blas/level3/tensor/tensor.h"

extern const rd_gemm_variant rd_gemm_panels, rd_gemm_widened, rd_gemm_large, rd_gemm_medium, rd_gemm_small;

const rd_gemm_variant *const rd_gemm_variants[] = {
    &rd_gemm_split,  &rd_gemm_wgmma, &rd_gemm_mma,    &rd_gemm_dmma,    &rd_gemm_fma, &rd_gemm_large,
    &rd_gemm_medium, &rd_gemm_small, &rd_gemm_panels, &rd_gemm_widened, NULL,
};

enum { VARIANT_COUNT = sizeof rd_gemm_variants / sizeof(void *) - 1 };

/* Slices this deep fill a GPU almost as well as more results would. */
enum { LONG_SLICE = 2048 };

static _Thread_local const rd_gemm_variant *forced;

void rd_gemm_force(const rd_gemm_variant *variant) { forced = variant; }

const rd_gemm_variant *rd_gemm_named(const char *name) {
    for (int at = 0; name && at < VARIANT_COUNT; at++)
        if (!strcmp(rd_gemm_variants[at]->name, name)) return rd_gemm_variants[at];
    return NULL;
}

bool rd_gemm_can_run(const raddle_device *device, const rd_gemm_variant *variant, const rd_gemm *gemm) {
    return variant->is_for_host == rd_device_can(device, RD_CAN_BORROW) && rd_device_can(device, variant->needs) &&
           variant->can_run(gemm);
}

bool rd_gemm_suits(const raddle_device *device, const rd_gemm_variant *variant, const rd_gemm *gemm) {
    return rd_gemm_can_run(device, variant, gemm) && (!variant->is_worth || variant->is_worth(gemm));
}

const char *rd_gemm_size_class(const rd_gemm *gemm) {
    const rd_layout *c = &gemm->c.layout;
    const int64_t side = rd_min(c->rows, c->columns);
    const int64_t slices = rd_max(gemm->a.layout.columns / LONG_SLICE, 1);
    const double results = (double)c->rows * (double)c->columns * (double)(gemm->batch * slices) / (c->flags ? 2 : 1);
    if (side <= 32 || results < 384 * 384) return "small";
    return side <= 64 || results < 1280 * 1280 ? "medium" : "large";
}

const rd_gemm_variant *rd_gemm_choose(raddle_device *device, const rd_gemm *gemm) {
    if (forced && rd_gemm_can_run(device, forced, gemm)) return forced;
    if (!gemm->may_split && !rd_device_can(device, RD_CAN_BORROW)) {
        const rd_build build = {raddle_type_name(gemm->a.type), rd_gemm_size_class(gemm), NULL};
        const rd_gemm_variant *tuned = rd_gemm_named(rd_tuned_variant(device, "gemm", &build));
        if (tuned && rd_gemm_suits(device, tuned, gemm)) return tuned;
    }
    int at = 0;
    while (at < VARIANT_COUNT - 1 && !rd_gemm_suits(device, rd_gemm_variants[at], gemm)) at++;
    return rd_gemm_variants[at];
}
