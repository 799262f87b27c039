/* Compiles the graph's kernels with NVRTC, which needs no GPU: for old and new cards, and with each value of each
 * parameter. */
#include <stdlib.h>

#include "device/backend.h"
#include "device/cuda/compiler.h"
#include "search/graph/parts.h"
#include "support/harness.h"

enum { ANY_DRIVER = 20 };

static void compile(int capability, const rd_source *source, const rd_tunables *values) {
    rd_cuda_target target;
    rd_bytes binary;
    char *defines = rd_tunables_define(values, ""), *text = rd_program_text(rd_cuda_dialect, defines, source);
    OK(rd_cuda_choose_target(ANY_DRIVER, capability, &target));
    if (rd_cuda_compile(&target, text, &binary) != RADDLE_OK)
        fail_msg("%s for sm_%d with %s: %s", source->name, capability, defines, raddle_last_error());
    assert_memory_equal(binary.data, "\177ELF", 4);
    rd_bytes_release(&binary);
    free(text);
    free(defines);
}

TEST(every_kernel_compiles_with_any_value) {
    for (int file = 0; rd_graph_sources[file]; file++) {
        rd_tunables defaults;
        OK(rd_tunables_read(rd_graph_sources[file], &defaults));
        compile(75, rd_graph_sources[file], &defaults);
        for (int i = 0; i < defaults.count; i++)
            for (int choice = 1; defaults.list[i].is_compiled && choice < defaults.list[i].choice_count; choice++) {
                rd_tunables changed = defaults;
                changed.list[i].value = changed.list[i].choices[choice];
                compile(90, rd_graph_sources[file], &changed);
            }
    }
}

int main(void) {
    rd_cuda_target target;
    if (rd_cuda_choose_target(ANY_DRIVER, 90, &target) != RADDLE_OK || target.is_ptx) {
        printf("skipped: this needs NVRTC 12 or later. %s\n", raddle_last_error());
        return SKIPPED;
    }
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_compiles_with_any_value)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
