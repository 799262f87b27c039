/* A parser under the fuzzer. Each target runs in an empty folder, on one thread of the CPU. */
#ifndef TESTS_FUZZ_TARGET_H
#define TESTS_FUZZ_TARGET_H

#include <stdbool.h>
#include <stdlib.h>

#include "base/sizes.h"
#include "support/harness.h"

/* An input is one byte that chooses a format or options, and then a file's content. */
typedef struct {
    const char *name;
    void (*make_seeds)(void);
    bool (*run)(uint8_t choice, const char *data, int64_t bytes); /* whether it loaded */
} fuzz_target;

extern const fuzz_target fuzz_vectors, fuzz_container, fuzz_faiss, fuzz_graphs, fuzz_events, fuzz_tuning, fuzz_factory,
    fuzz_listing, fuzz_geometry, fuzz_directives;
#define FUZZ_TARGETS                                                                                                   \
    {                                                                                                                  \
        &fuzz_vectors, &fuzz_container, &fuzz_faiss, &fuzz_graphs, &fuzz_events, &fuzz_tuning, &fuzz_factory,          \
            &fuzz_listing, &fuzz_geometry, &fuzz_directives                                                            \
    }

extern raddle_device *fuzz_device;

/* Every seed must load. */
void seed(int choice, const void *data, int64_t bytes);
void seed_text(int choice, const char *text);
void seed_file(int choice, const char *path);

/* Writes a file and gives its name. */
const char *written(const char *name, const void *data, int64_t bytes);

/* Whether a call succeeded. A failure must have left a message. */
bool succeeds(raddle_status status);

/* Random vectors, which last until the next call. */
raddle_array some_vectors(raddle_metric metric, int64_t rows, int64_t dim);

/* Seeds a small index of each kind that the format can hold. */
void seed_indexes(raddle_index_format format);

/* These put an object that has loaded through all that can be done with it, and free it. */
void exercise_index(raddle_index *index);
void exercise_graph(raddle_graph *graph);

/* The quietest of some simulated events, so that many can be tried in a second. */
const raddle_track_event *quiet_event(void);

/* Tracks it alone. Gives the number of tracks that reach the UT, or -1 if it is refused. */
int64_t exercise_event(raddle_track_batch *batch, const raddle_track_event *event);

#endif
