/* A caller's progress callback, and the part of its range that one step of a long call fills. */
#ifndef RD_BASE_PROGRESS_H
#define RD_BASE_PROGRESS_H

#include "base/error.h"

/* All zeros reports nothing. */
typedef struct {
    raddle_progress_fn callback;
    void *context;
    double from, to;
} rd_progress;

static inline rd_progress rd_progress_of(raddle_progress_fn callback, void *context) {
    return (rd_progress){callback, context, 0, 1};
}

static inline rd_progress rd_progress_part(const rd_progress *whole, double from, double to) {
    const double span = whole->to - whole->from;
    return (rd_progress){whole->callback, whole->context, whole->from + from * span, whole->from + to * span};
}

static inline raddle_status rd_progress_report(const rd_progress *progress, double done) {
    return rd_report_progress(progress->callback, progress->context, rd_progress_part(progress, done, done).from);
}

/* A raddle_progress_fn whose context is an rd_progress. */
static inline int rd_progress_forward(void *progress, double done) {
    return rd_progress_report(progress, done) != RADDLE_OK;
}

#endif
