/* Compiles the kernels of product quantisers and transforms with NVRTC, which needs no GPU. */
#include <stdlib.h>

#include "base/sizes.h"
#include "device/backend.h"
#include "device/cuda/compiler.h"
#include "search/product/codewords.h"
#include "search/transform/matrix.h"
#include "search/transform/transform.h"
#include "support/harness.h"

enum { ANY_DRIVER = 20, FUTURE_CARD = 990 };

static const rd_source *const sources[] = {&rd_nearest_codewords_source, &rd_multiply_source, &rd_unit_length_source};

static rd_bytes compile(int card, const rd_source *source) {
    rd_tunables defaults;
    rd_cuda_target target;
    rd_bytes binary;
    OK(rd_tunables_read(source, &defaults));
    char *defines = rd_tunables_define(&defaults, ""), *text = rd_program_text(rd_cuda_dialect, defines, source);
    OK(rd_cuda_choose_target(ANY_DRIVER, card, &target));
    OK(rd_cuda_compile(&target, text, &binary));
    free(text);
    free(defines);
    return binary;
}

TEST(they_compile_for_old_and_new_cards) {
    for (int i = 0; i < RD_COUNT(sources); i++)
        for (int card = 75; card <= 90; card += 15) {
            rd_bytes binary = compile(card, sources[i]);
            assert_memory_equal(binary.data, "\177ELF", 4);
            rd_bytes_release(&binary);
        }
}

/* A loop over a tile that is not unrolled would put the tile in memory. */
TEST(their_tiles_stay_in_registers) {
    for (int i = 0; i < RD_COUNT(sources); i++) {
        rd_bytes ptx = compile(FUTURE_CARD, sources[i]);
        assert_non_null(strstr(ptx.data, ".entry"));
        if (strstr(ptx.data, ".local")) fail_msg("%s uses local memory", sources[i]->name);
        rd_bytes_release(&ptx);
    }
}

int main(void) {
    rd_cuda_target target;
    if (rd_cuda_choose_target(ANY_DRIVER, 90, &target) != RADDLE_OK || target.is_ptx) {
        printf("skipped: this needs NVRTC 12 or later. %s\n", raddle_last_error());
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(they_compile_for_old_and_new_cards),
                                       cmocka_unit_test(their_tiles_stay_in_registers)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
