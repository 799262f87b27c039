/* A text of tuning results as a whole: judged against the library's kernels, and written again in order. */
#ifndef RD_TUNE_COLLECTION_H
#define RD_TUNE_COLLECTION_H

#include <raddle/tune.h>

#include "device/tuning_text.h"
#include "tune/operation.h"

/* What the names of users' own kernels start with. Only their files could judge their entries. */
#define RD_USER_PREFIX "user."

typedef struct rd_collected rd_collected;

typedef struct {
    int64_t count, skipped;
    rd_collected *entries;
    int section_count;
    rd_tuning_section *sections;
} rd_collection;

/* Keeps the entries that are whole, current and not replaced by later ones. It notes the damaged and stale, as lines of
 * `source`. rd_collection_free follows in any case. */
raddle_status rd_collect(const char *text, const char *source, const rd_operation *const *operations,
                         const raddle_tune_options *options, rd_collection *out);
void rd_collection_free(rd_collection *collection);

/* Keeps the `fastest` times of each key, or all if that is 0. With `chooses`, a key that has times and no choice gets
 * its fastest. Release the text with free. */
raddle_status rd_collection_text(const rd_collection *collection, int64_t fastest, bool chooses, char **out);

#endif
