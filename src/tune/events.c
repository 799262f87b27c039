#include "tune/events.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>

#include "base/error.h"
#include "base/process.h"

raddle_status rd_report_tuning_progress(const raddle_tune_options *options, const rd_tune_position *position) {
    const double done = (rd_seconds() - position->start) / (position->end - position->start);
    return rd_report_progress(options->progress, options->context, fmin(done, 1));
}

void rd_note(const raddle_tune_options *options, const char *format, ...) {
    if (!options->note) return;
    char text[2 * RD_TUNING_LINE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments); /* NOLINT(clang-analyzer-valist.Uninitialized) */
    va_end(arguments);
    options->note(options->context, text);
}

raddle_status rd_tell_caller(void *options, const rd_tune_event *event) {
    const raddle_tune_options *caller = options;
    if (event->kind == RD_ENDING) return RADDLE_OK;
    if (event->kind == RD_NOTING) rd_note(caller, "%s", event->text);
    if (event->kind == RD_REPORTING && caller->report)
        caller->report(caller->context,
                       &(raddle_tuned){event->section.model, event->entry.operation, event->entry.kernel,
                                       event->entry.precision, event->entry.size_class, event->entry.values, "user",
                                       event->entry.seconds, event->entry.seconds_before, event->entry.tried,
                                       event->entry.failed});
    return rd_report_tuning_progress(caller, &event->position);
}

rd_tuning_entry rd_entry_of_event(const rd_tune_event *event, rd_entry_kind kind) {
    return (rd_tuning_entry){event->entry.kernel,     event->entry.precision,
                             event->entry.size_class, event->entry.version,
                             event->entry.values,     kind,
                             event->entry.seconds,    ""};
}
