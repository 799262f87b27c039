/* Compiles the portable kernels of level 3 with NVRTC, which needs no GPU. Each type meets one size of tile. */
#include "base/sizes.h"
#include "blas/level3/variants.h"
#include "support/nvrtc.h"

extern const rd_source rd_solve_block_sources[RD_TYPE_COUNT], rd_gemm_sum_sources[RD_TYPE_COUNT];

static void compile(int card, const rd_source *source) {
    rd_tunables defaults;
    OK(rd_tunables_read(source, &defaults));
    compile_for(card, source, &defaults);
}

TEST(products_compile) {
    static const raddle_type types[] = {RADDLE_F32, RADDLE_C32, RADDLE_F16, RADDLE_C64, RADDLE_BF16, RADDLE_F64};
    static const char *const sizes[] = {"large", "medium", "small"};
    for (int at = 0; at < RD_COUNT(types); at++)
        compile(at % 2 ? 75 : 90, &rd_gemm_named(sizes[at % 3])->sources[types[at]]);
    compile(75, &rd_gemm_sum_sources[RADDLE_F16]);
}

TEST(solutions_compile) {
    compile(90, &rd_solve_block_sources[RADDLE_F32]);
    compile(75, &rd_solve_block_sources[RADDLE_C64]);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(products_compile), cmocka_unit_test(solutions_compile)};
    RUN_WITH_NVRTC(tests);
}
