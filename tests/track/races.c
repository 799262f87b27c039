/* The chain with whole groups of threads, under Oclgrind. */
#include "made.h"

TEST(a_group_finds_what_one_thread_does) {
    raddle_device *cpu;
    OK(raddle_device_open("cpu", NULL, &cpu));
    raddle_track_batch *batches[] = {batch_on(device, NULL, (raddle_track_options){0}),
                                     batch_on(cpu, NULL, (raddle_track_options){0})};
    for (int at = 0; at < 2; at++) {
        add_simulated(batches[at], 1, 5);
        OK(raddle_track_batch_add(batches[at], &(raddle_track_event){.size = sizeof(raddle_track_event)}, NULL));
        OK(raddle_track_batch_start(batches[at]));
    }
    const raddle_track_result ours = result_of(batches[0], 0), theirs = result_of(batches[1], 0);
    agreement sums = {0};
    compare_tracks(ours, theirs, &sums);
    assert_true(ours.ut_track_count > 20 && sums.shared == sums.all);
    assert_int_equal(ours.vertex_count, theirs.vertex_count);
    raddle_track_batch_free(batches[0]), raddle_track_batch_free(batches[1]);
    raddle_device_close(cpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_group_finds_what_one_thread_does)};
    RUN_ON_DEVICE(tests);
}
