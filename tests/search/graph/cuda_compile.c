/* Compiles the graph's kernels with NVRTC, which needs no GPU: for old and new cards, and with each value of each
 * parameter. */
#include "search/graph/parts.h"
#include "support/nvrtc.h"

TEST(every_kernel_compiles_with_any_value) {
    for (int file = 0; rd_graph_sources[file]; file++) {
        rd_tunables defaults;
        OK(rd_tunables_read(rd_graph_sources[file], &defaults));
        compile_for(75, rd_graph_sources[file], &defaults);
        for (int i = 0; i < defaults.count; i++)
            for (int choice = 1; defaults.list[i].is_compiled && choice < defaults.list[i].choice_count; choice++) {
                rd_tunables changed = defaults;
                changed.list[i].value = changed.list[i].choices[choice];
                compile_for(90, rd_graph_sources[file], &changed);
            }
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_compiles_with_any_value)};
    RUN_WITH_NVRTC(tests);
}
