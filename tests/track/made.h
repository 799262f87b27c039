/* Events and batches for the tests of tracking. */
#ifndef TESTS_TRACK_MADE_H
#define TESTS_TRACK_MADE_H

#include "support/harness.h"
#include "track/events/events.h"

/* A batch that keeps its hits. A NULL `geometry` is the built-in detector. */
raddle_track_batch *batch_on(raddle_device *on, const char *geometry, raddle_track_options options);

/* These add all of the events, and give their number. The first closes them. */
int add_all(raddle_track_batch *batch, raddle_track_reader *events);
int add_simulated(raddle_track_batch *batch, int count, uint64_t seed);

raddle_track_result result_of(raddle_track_batch *batch, int64_t event);

/* Of everything in it. */
uint64_t hash_of(raddle_track_result result);

/* Counts the VELO and VELO-UT tracks of two results, and those of them that the other has too, with the same hits. */
typedef struct {
    int64_t all, shared;
} agreement;
void compare_tracks(raddle_track_result one, raddle_track_result other, agreement *sums);

/* A container with one bank of words that have `word_bytes` each. Release its data with free. */
rd_pile one_bank(uint32_t source, const void *words, uint32_t count, int word_bytes);

#endif
