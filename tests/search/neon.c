/* The attacks on the bound without cmocka, so that they can be cross-compiled and run under an emulator. */
#include <stdio.h>
#include <string.h>

#include "support/attacks.h"

int main(void) {
    raddle_device *device;
    if (raddle_device_open("cpu", NULL, &device) != RADDLE_OK) {
        printf("%s\n", raddle_last_error());
        return 1;
    }
    int passed = 0, failed = strncmp(raddle_search_variant(device, 0), "neon", 4) != 0;
    const char *variant;
    for (int number = 0; (variant = raddle_search_variant(device, number)); number++) {
        printf("variant %s\n", variant);
        for (int attack = 0; attack_name(attack); attack++)
            for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++)
                for (uint64_t seed = 0; seed < 2; seed++)
                    ++*(withstands_attack(device, variant, attack, metric, seed) ? &passed : &failed);
    }
    raddle_device_close(device);
    printf("%d passed, %d failed\n", passed, failed);
    return failed != 0;
}
