#include "blas/groups.h"

int main(void) {
    const raddle_device_options two_threads = {sizeof two_threads, .threads = 2};
    OPEN_DEVICE(&two_threads, &device);
    start_reference(device);
    const int failures = test_level1() + test_level2() + test_hard_cases() + test_arguments();
    stop_reference();
    raddle_device_close(device);
    return failures != 0;
}
