/* Compiles the portable kernels of level 3 with NVRTC, which needs no GPU. Each type meets one size of tile. */
#include <stdlib.h>

#include "base/sizes.h"
#include "blas/level3/variants.h"
#include "device/backend.h"
#include "device/cuda/compiler.h"
#include "support/harness.h"

enum { ANY_DRIVER = 20, OLD_CARD = 75, FUTURE_CARD = 990 };

extern const rd_source rd_solve_block_sources[RD_TYPE_COUNT], rd_gemm_sum_sources[RD_TYPE_COUNT];

/* A future card gets PTX, which shows whether a loop that was not unrolled has put a tile in memory. */
static void compile(int card, const rd_source *source) {
    rd_tunables defaults;
    rd_cuda_target target;
    rd_bytes binary;
    OK(rd_tunables_read(source, &defaults));
    char *defines = rd_tunables_define(&defaults, ""), *text = rd_program_text(rd_cuda_dialect, defines, source);
    OK(rd_cuda_choose_target(ANY_DRIVER, card, &target));
    OK(rd_cuda_compile(&target, text, &binary));
    if (!target.is_ptx) assert_memory_equal(binary.data, "\177ELF", 4);
    else if (strstr(binary.data, ".local")) fail_msg("%s uses local memory", source->name);
    rd_bytes_release(&binary);
    free(text);
    free(defines);
}

TEST(products_compile) {
    static const raddle_type types[] = {RADDLE_F32, RADDLE_C32, RADDLE_F16, RADDLE_C64, RADDLE_BF16, RADDLE_F64};
    static const char *const sizes[] = {"large", "medium", "small"};
    for (int at = 0; at < RD_COUNT(types); at++)
        compile(at % 2 ? OLD_CARD : FUTURE_CARD, &rd_gemm_named(sizes[at % 3])->sources[types[at]]);
    compile(OLD_CARD, &rd_gemm_sum_sources[RADDLE_F16]);
}

TEST(solutions_compile) {
    compile(FUTURE_CARD, &rd_solve_block_sources[RADDLE_F32]);
    compile(OLD_CARD, &rd_solve_block_sources[RADDLE_C64]);
}

int main(void) {
    rd_cuda_target target;
    if (rd_cuda_choose_target(ANY_DRIVER, OLD_CARD, &target) != RADDLE_OK) {
        printf("skipped: this needs NVRTC. %s\n", raddle_last_error());
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(products_compile), cmocka_unit_test(solutions_compile)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
