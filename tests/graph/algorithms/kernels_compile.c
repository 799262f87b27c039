#include "graph/algorithms/run.h"
#include "support/nvrtc.h"

TEST(every_kernel_compiles_for_cuda) {
    for (int file = 0; rd_algorithm_sources[file]; file++) {
        rd_tunables defaults;
        OK(rd_tunables_read(rd_algorithm_sources[file], &defaults));
        compile_for(75, rd_algorithm_sources[file], &defaults);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_compiles_for_cuda)};
    RUN_WITH_NVRTC(tests);
}
