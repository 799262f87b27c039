/* The groups of test_saved. Each gives 0 if it passes. */
#ifndef TESTS_SEARCH_SAVED_GROUPS_H
#define TESTS_SEARCH_SAVED_GROUPS_H

#include <raddle/device.h>

int run_round_trip_tests(raddle_device *on);
int run_fault_tests(raddle_device *on);
int run_lasting_tests(raddle_device *on);

#endif
