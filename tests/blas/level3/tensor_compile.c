/* Compiles the CUDA products with NVRTC, which needs no GPU: each for the oldest card that runs it, in the default
 * shape and in the smallest. */
#include "base/sizes.h"
#include "blas/level3/tensor/kernels/tiling.h"
#include "blas/level3/tensor/tensor.h"
#include "support/nvrtc.h"

enum { NEWER_THAN_NVRTC = 990 };

static void compile(int capability, const rd_source *source, bool is_smallest, int a_from, int b_from) {
    rd_tunables values;
    OK(rd_tunables_read(source, &values));
    for (rd_tunable *each = values.list; is_smallest && each < values.list + values.count; each++)
        for (int i = 0; i < each->choice_count; i++) each->value = (int32_t)rd_min(each->value, each->choices[i]);
    char constants[96];
    (void)snprintf(constants, sizeof constants, "#define WIDE_RESULT %d\n#define A_FROM %d\n#define B_FROM %d",
                   is_smallest, a_from, b_from);
    compile_with_constants(capability, source, &values, constants);
}

TEST(the_packing_compiles_for_each_type) {
    for (int type = 0; type < RD_TYPE_COUNT; type++)
        if (rd_gemm_repack_sources[type].name) compile(80, &rd_gemm_repack_sources[type], false, 0, 0);
}

TEST(the_staged_products_compile) {
    compile(80, &rd_gemm_fma_sources[RADDLE_F32], false, 0, 0);
    compile(NEWER_THAN_NVRTC, &rd_gemm_fma_sources[RADDLE_C32], true, 0, 0);
    compile(80, &rd_gemm_dmma_sources[RADDLE_F64], false, 0, 0);
    compile(90, &rd_gemm_dmma_sources[RADDLE_C64], true, 0, 0);
    compile(80, &rd_gemm_mma_sources[RADDLE_BF16], false, 0, 0);
    compile(80, &rd_gemm_mma_sources[RADDLE_F16], true, 0, 0);
}

TEST(the_streamed_products_compile) {
    compile(90, &rd_gemm_wgmma_sources[RADDLE_F16], false, RD_FROM_ALONG, RD_FROM_ACROSS);
    compile(90, &rd_gemm_wgmma_sources[RADDLE_BF16], true, RD_FROM_ACROSS, RD_FROM_PANELS);
    compile(90, &rd_gemm_split_sources[RADDLE_F32], false, 0, 0);
    compile(90, &rd_gemm_split_sources[RADDLE_C32], true, 0, 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_packing_compiles_for_each_type),
                                       cmocka_unit_test(the_staged_products_compile),
                                       cmocka_unit_test(the_streamed_products_compile)};
    RUN_WITH_NVRTC(tests);
}
