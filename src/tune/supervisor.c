/* A worker announces each step. If one never ends, the supervisor saves whose fault that was and starts another worker,
 * which carries on from the journal as an interrupted run would. */
#include "tune/supervisor.h"

#include <stdio.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/process.h"
#include "base/worker.h"
#include "tune/journal.h"
#include "tune/schedule.h"
#include "tune/trial.h"

enum { POLL_MILLISECONDS = 50, MOST_LATE_WORKERS = 3 /* past the budget, to hold the last finals */ };

typedef struct {
    const char *device_name;
    const raddle_device_options *device_options;
    const rd_operation *const *operations;
    const raddle_tune_options *options;
    rd_tune_event step; /* the latest */
} supervisor;

static raddle_status tell_parent(void *parent, const rd_tune_event *event) {
    rd_worker_send(parent, event, sizeof *event);
    return RADDLE_OK;
}

static void work(const rd_worker *parent, void *context) {
    const supervisor *s = context;
    raddle_device *device;
    rd_tune_event failure = {.kind = RD_ENDING,
                             .status = raddle_device_open(s->device_name, s->device_options, &device)};
    if (failure.status == RADDLE_OK) {
        (void)rd_tune_from(device, s->operations, s->options, &s->step.position, tell_parent, (void *)parent);
        return;
    }
    (void)snprintf(failure.text, sizeof failure.text, "%s", raddle_last_error());
    rd_worker_send(parent, &failure, sizeof failure);
}

typedef enum { DONE, LOST_DEVICE, CRASHED, HUNG } fate;

/* Time is counted in polls, so that a run that was suspended does not wake to find its worker hung. */
static raddle_status watch(supervisor *s, const rd_worker *worker, fate *out) {
    rd_tune_event event;
    for (double silence = 0; silence < s->step.limit_seconds;) {
        const rd_worker_news news = rd_worker_receive(worker, &event, sizeof event, POLL_MILLISECONDS);
        *out = CRASHED;
        if (news == RD_WORKER_ENDED) return RADDLE_OK;
        if (news == RD_WORKER_SILENT) {
            silence += 1e-3 * POLL_MILLISECONDS;
            RD_TRY(rd_report_tuning_progress(s->options, &s->step.position));
        } else if (event.kind == RD_ENDING) {
            *out = event.is_device_lost ? LOST_DEVICE : DONE;
            return event.status == RADDLE_OK || event.is_device_lost ? RADDLE_OK
                                                                     : rd_fail(event.status, "%s", event.text);
        } else {
            if (event.kind <= RD_TRYING) s->step = event, silence = 0;
            RD_TRY(rd_tell_caller((void *)s->options, &event));
        }
    }
    *out = HUNG;
    return RADDLE_OK;
}

static raddle_status save_failure(const rd_tune_event *step, const char *reason) {
    rd_tuning_entry entry = rd_entry_of_event(step, RD_FAILED);
    entry.reason = reason;
    rd_journal journal;
    raddle_status status = rd_journal_open(&journal);
    if (status == RADDLE_OK) status = rd_journal_add(&journal, &step->section, &entry);
    rd_journal_close(&journal);
    return status;
}

/* A worker that loses its device has itself saved and noted why. */
static raddle_status lay_blame(supervisor *s, fate what, const char *ending) {
    rd_tune_event *step = &s->step;
    rd_tune_position *position = &step->position;
    char reason[RD_TUNING_NAME_BYTES];
    if (what == HUNG) (void)snprintf(reason, sizeof reason, "it hung for %.3g s", step->limit_seconds);
    else (void)snprintf(reason, sizeof reason, "it crashed (%s)", ending);
    if (position->target < 0) return rd_fail(RADDLE_DEVICE_FAILED, "the worker could not open the device: %s", reason);
    if (step->kind == RD_COMPILING) position->compiles_alone = true;
    if (step->kind == RD_PREPARING) {
        position->visits[position->target] = RD_FINISHED;
        position->target = -1;
    }
    if (step->kind == RD_COMPILING || what == LOST_DEVICE) return RADDLE_OK;
    rd_note(s->options, "%s %s %s %s%s: %s", step->entry.kernel, step->entry.precision, step->entry.size_class,
            step->entry.values, step->kind == RD_TRYING ? " failed" : "is skipped", reason);
    return step->kind == RD_TRYING ? save_failure(step, reason) : RADDLE_OK;
}

raddle_status rd_supervise(const char *device_name, const raddle_device_options *device_options,
                           const rd_operation *const *operations, const raddle_tune_options *options) {
    const char *name = device_name && *device_name ? device_name : getenv("RADDLE_DEVICE");
    if ((!name || !*name) && rd_has_started_a_driver()) /* the worker would take the CPU for the best device */
        return rd_fail(RADDLE_UNAVAILABLE,
                       "a worker cannot choose among devices once this process has listed or opened a GPU");
    supervisor s = {device_name, device_options, operations, options, {.position = rd_starting_position(options)}};
    for (int late = 0; late < MOST_LATE_WORKERS; late += rd_seconds() >= s.step.position.end) {
        s.step.kind = RD_PREPARING;
        s.step.limit_seconds = RD_PREPARING_SECONDS;
        rd_worker worker;
        RD_TRY(rd_worker_start(work, &s, &worker));
        fate what = DONE;
        const raddle_status status = watch(&s, &worker, &what);
        char ending[RD_WORD_BYTES];
        rd_worker_stop(&worker, ending, sizeof ending);
        if (status != RADDLE_OK || what == DONE) return status;
        RD_TRY(lay_blame(&s, what, ending));
    }
    return RADDLE_OK;
}
