#include "search/saved/groups.h"
#include "support/harness.h"

int main(void) {
    const raddle_status opened = raddle_device_open(NULL, NULL, &device);
    if (opened != RADDLE_OK) {
        printf("%s: %s\n", opened == RADDLE_UNAVAILABLE ? "skipped" : "failed", raddle_last_error());
        return opened == RADDLE_UNAVAILABLE ? SKIPPED : 1;
    }
    const int failures = run_round_trip_tests(device) + run_fault_tests(device) + run_lasting_tests(device);
    raddle_device_close(device);
    return failures != 0;
}
