/* What a tuning run tells whoever watches it: the caller or, from a worker, the supervisor. */
#ifndef RD_TUNE_EVENTS_H
#define RD_TUNE_EVENTS_H

#include <raddle/tune.h>

#include "device/tuning_text.h"
#include "tune/catalog.h"

enum { RD_FINISHED = UINT8_MAX, RD_WORD_BYTES = 128 };

/* With the journal, all that a new worker needs to carry on. Times are by rd_seconds. */
typedef struct {
    double start, end;
    int ignored_lines;              /* of the user's results: those from before a run that started afresh */
    int target;                     /* in hand, or -1 */
    double target_end;              /* of its turn */
    bool compiles_alone;            /* for the next batch, to find which candidate breaks the compiler */
    bool has_succeeded;             /* with some candidate */
    uint8_t visits[RD_MAX_TARGETS]; /* or RD_FINISHED */
} rd_tune_position;

typedef enum {
    RD_PREPARING, /* these three start a step, which says what is to blame if it never ends: the target, */
    RD_COMPILING, /* one of several candidates, */
    RD_TRYING,    /* or the candidate in `entry` */
    RD_NOTING,    /* `text` */
    RD_REPORTING, /* `entry` won */
    RD_ENDING     /* with `status`, and its message in `text` */
} rd_event_kind;

/* It holds no pointer, so that it can cross between processes. */
typedef struct {
    rd_event_kind kind;
    rd_tune_position position;
    rd_tuning_section section;
    double limit_seconds; /* for the step */
    struct {
        char operation[RD_WORD_BYTES], kernel[RD_WORD_BYTES], precision[RD_WORD_BYTES], size_class[RD_WORD_BYTES];
        int32_t version;
        char values[RD_TUNING_LINE_BYTES];
        double seconds, seconds_before;
        int tried, failed;
    } entry;
    raddle_status status;
    bool is_device_lost;
    char text[RD_TUNING_LINE_BYTES];
} rd_tune_event;

/* A failure, such as RADDLE_CANCELLED, ends the run. */
typedef raddle_status rd_tune_listener(void *context, const rd_tune_event *event);

/* The listener that calls the callbacks of a raddle_tune_options. */
raddle_status rd_tell_caller(void *options, const rd_tune_event *event);

raddle_status rd_report_tuning_progress(const raddle_tune_options *options, const rd_tune_position *position);

void rd_note(const raddle_tune_options *options, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* It points into the event. */
rd_tuning_entry rd_entry_of_event(const rd_tune_event *event, rd_entry_kind kind);

#endif
