#include <stdlib.h>

#include "blas/level3/groups.h"

int main(void) {
    const raddle_device_options three_threads = {sizeof three_threads, .threads = 3};
    OPEN_DEVICE(&three_threads, &device);
    if (getenv("RADDLE_TEST_ONLY")) cmocka_set_test_filter("every_variant_*");
    start_reference(device);
    const int failures = test_products(device) + test_solutions();
    stop_reference();
    raddle_device_close(device);
    return failures != 0;
}
