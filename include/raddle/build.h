/* An index in one call, chosen and tuned by measuring. docs/choosing.md has the method. */
#ifndef RADDLE_BUILD_H
#define RADDLE_BUILD_H

#include <raddle/search.h>

/* What was measured on the index that was built. */
typedef struct {
    uint32_t size;     /* set by the caller; the library fills the rest */
    uint32_t reserved; /* set to 0 */
    double recall;     /* 1 for an exact index; 0 if none was asked for */
    int64_t queries;   /* on how many; 0 if there was no need to measure */
} raddle_build_report;

typedef struct {
    uint32_t size;
    raddle_index_format format; /* "Auto" chooses only among the kinds that can be saved in it */
    raddle_progress_fn progress;
    void *progress_context;
    double recall;        /* the share of true neighbours to find, up to 1; default: 0.95 for "Auto", else none */
    int64_t k;            /* neighbours that searches will ask for; default: 10 */
    int64_t memory_bytes; /* the most that the index may hold; default: none, but "Auto" fits the device */
    const raddle_array *queries;  /* like those to come; default: vectors held out until the end */
    const raddle_array *training; /* vectors to train on; default: those to be added */
    raddle_build_report *report;

    /* For "Flat" alone. Non-zero: the caller keeps `vectors` unchanged until the index is freed, and will only search
     * it. If they are in host memory and the device has no room for them, they are then read where they lie. */
    int64_t borrows;
} raddle_build_options;

/* Creates an index, trains it and adds `vectors`, with `ids` as for raddle_index_add. The factory string may be "Auto",
 * to have the kind chosen. Given a recall, the index gets the cheapest settings that reach it.
 * Any array but `ids` may be in a buffer.
 * A recall or a limit on memory that cannot be met gives RADDLE_UNAVAILABLE, and a message that says what can. */
RADDLE_API raddle_status raddle_index_build(raddle_device *device, const raddle_index_options *index_options,
                                            const raddle_array *vectors, const raddle_array *ids,
                                            const raddle_build_options *options, raddle_index **out);

#endif
