#include <stdlib.h>

#include "blas/level3/groups.h"

int main(void) {
    const raddle_device_options three_threads = {sizeof three_threads, .threads = 3};
    const raddle_status opened = raddle_device_open(NULL, &three_threads, &device);
    if (opened != RADDLE_OK) {
        printf("%s: %s\n", opened == RADDLE_UNAVAILABLE ? "skipped" : "failed", raddle_last_error());
        return opened == RADDLE_UNAVAILABLE ? SKIPPED : 1;
    }
    if (getenv("RADDLE_TEST_ONLY")) cmocka_set_test_filter("every_variant_*");
    start_reference(device);
    const int failures = test_products(device) + test_solutions();
    stop_reference();
    raddle_device_close(device);
    return failures != 0;
}
