#include "search/saved/groups.h"
#include "support/harness.h"

int main(void) {
    OPEN_DEVICE(NULL, &device);
    const int failures = run_round_trip_tests(device) + run_fault_tests(device) + run_lasting_tests(device);
    raddle_device_close(device);
    return failures != 0;
}
