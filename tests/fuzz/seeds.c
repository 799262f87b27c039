/* A fuzzer that started from seeds which are refused would test little but the first check. */
#include "fuzz/target.h"
#include "io/scratch.h"

static const fuzz_target *target;
static int seeds;

void seed(int choice, const void *data, int64_t bytes) {
    if (!target->run((uint8_t)choice, data, bytes))
        fail_msg("seed %d of %s is refused: %s", seeds, target->name, raddle_last_error());
    seeds++;
}

TEST(every_seed_loads) {
    static const fuzz_target *const targets[] = FUZZ_TARGETS;
    OK(raddle_device_open("cpu", NULL, &fuzz_device));
    for (int i = 0; i < RD_COUNT(targets); i++) {
        target = targets[i], seeds = 0;
        target->make_seeds();
        assert_true(seeds > 0);
    }
    raddle_device_close(fuzz_device);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_seed_loads)};
    RUN_IN_SCRATCH(tests);
}
