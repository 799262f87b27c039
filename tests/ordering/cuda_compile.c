/* The litmus kernel and every atomic compile with NVRTC, which needs no GPU. */
#include "ordering/litmus/trial.h"
#include "support/nvrtc.h"

extern const rd_source rd_atomics_probe_source;

TEST(for_an_old_card_and_a_new_one) {
    for (int capability = 75; capability <= 90; capability += 15) {
        compile_for(capability, &rd_litmus_threads_source, &(rd_tunables){0});
        compile_for(capability, &rd_atomics_probe_source, &(rd_tunables){0});
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(for_an_old_card_and_a_new_one)};
    RUN_WITH_NVRTC(tests);
}
