#include "blas/groups.h"

int main(void) {
    const raddle_device_options two_threads = {sizeof two_threads, .threads = 2};
    const raddle_status opened = raddle_device_open(NULL, &two_threads, &device);
    if (opened != RADDLE_OK) {
        printf("%s: %s\n", opened == RADDLE_UNAVAILABLE ? "skipped" : "failed", raddle_last_error());
        return opened == RADDLE_UNAVAILABLE ? SKIPPED : 1;
    }
    start_reference(device);
    const int failures = test_level1() + test_level2() + test_hard_cases() + test_arguments();
    stop_reference();
    raddle_device_close(device);
    return failures != 0;
}
