#include "tune/run.h"

#include <math.h>
#include <stdio.h>

#include "base/error.h"
#include "device/clock.h"

raddle_status rd_run_open(raddle_device *device, const rd_tune_position *position, rd_tune_run *run) {
    run->device = run->builds.device = device;
    run->event.position = *position;
    rd_device_section(device, &run->event.section);
    RD_TRY(rd_journal_open(&run->journal));
    return rd_queue_take_timed(device, &run->queue.inner);
}

void rd_run_close(rd_tune_run *run) {
    (void)rd_queue_return(run->queue.inner, RADDLE_OK);
    rd_builds_trim(&run->builds, 0);
    rd_journal_close(&run->journal);
}

raddle_status rd_run_require(rd_tune_run *run, raddle_status status) {
    if (run->fatal.status == RADDLE_OK && status != RADDLE_OK) rd_keep_failure(&run->fatal, status);
    return rd_restore_failure(&run->fatal);
}

raddle_status rd_run_check_device(rd_tune_run *run) {
    rd_buffer probe = {0};
    raddle_status status = rd_queue_finish(run->queue.inner);
    if (status == RADDLE_OK) status = rd_buffer_create(run->device, 1, 1, &probe);
    if (status == RADDLE_OK) status = rd_queue_settle(run->queue.inner, rd_fill(run->queue.inner, &probe, 0, 0, 1));
    rd_buffer_free(run->device, &probe);
    if (status == RADDLE_OK || run->fatal.status != RADDLE_OK) return rd_run_require(run, RADDLE_OK);
    run->event.is_device_lost = true;
    return rd_run_require(run, rd_fail(RADDLE_DEVICE_FAILED, "the device was lost while %s was tuned: %s",
                                       run->event.entry.kernel, raddle_last_error()));
}

void rd_run_name(rd_tune_run *run, const rd_target *target, const rd_source *file, const rd_tunables *declared,
                 const rd_configuration *configuration) {
    const char *operation = target->problem.operation->name;
    (void)snprintf(run->event.entry.operation, RD_WORD_BYTES, "%s", operation);
    (void)snprintf(run->event.entry.kernel, RD_WORD_BYTES, "%s", file ? file->name : operation);
    (void)snprintf(run->event.entry.precision, RD_WORD_BYTES, "%s", target->precision);
    (void)snprintf(run->event.entry.size_class, RD_WORD_BYTES, "%s", target->problem.size_class->name);
    run->event.entry.version = file ? declared->version : RD_ANY_VERSION;
    *run->event.entry.values = '\0';
    if (configuration) rd_write_configuration(configuration, file ? declared : NULL, run->event.entry.values);
}

static raddle_status tell(rd_tune_run *run, rd_event_kind kind) {
    RD_TRY(rd_run_require(run, RADDLE_OK));
    run->event.kind = kind;
    return rd_run_require(run, run->listener(run->listener_context, &run->event));
}

raddle_status rd_run_step(rd_tune_run *run, rd_event_kind kind, double limit_seconds) {
    run->event.limit_seconds = limit_seconds;
    return tell(run, kind);
}

raddle_status rd_run_note(rd_tune_run *run, const char *what, const char *why) {
    (void)snprintf(run->event.text, sizeof run->event.text, "%s %s %s%s%.700s %s: %.800s", run->event.entry.kernel,
                   run->event.entry.precision, run->event.entry.size_class, *run->event.entry.values ? " " : "",
                   run->event.entry.values, what, why);
    return tell(run, RD_NOTING);
}

static raddle_status save(rd_tune_run *run, rd_entry_kind kind, const char *reason) {
    RD_TRY(rd_run_require(run, RADDLE_OK));
    rd_tuning_entry entry = rd_entry_of_event(&run->event, kind);
    entry.reason = reason;
    return rd_run_require(run, rd_journal_add(&run->journal, &run->event.section, &entry));
}

raddle_status rd_run_save_time(rd_tune_run *run, double seconds) {
    run->event.entry.seconds = seconds;
    return save(run, RD_TIMED, "");
}

raddle_status rd_run_save_failure(rd_tune_run *run, const char *reason) { return save(run, RD_FAILED, reason); }

raddle_status rd_run_choose(rd_tune_run *run, double seconds, double seconds_before, int tried, int failed) {
    RD_TRY(save(run, RD_CHOSEN, ""));
    rd_device_retune(run->device, run->event.entry.kernel);
    run->event.entry.seconds = seconds;
    run->event.entry.seconds_before = isfinite(seconds_before) ? seconds_before : 0;
    run->event.entry.tried = tried;
    run->event.entry.failed = failed;
    return tell(run, RD_REPORTING);
}
