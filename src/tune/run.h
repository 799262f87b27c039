/* One tuning run on one open device: what all its steps share. */
#ifndef RD_TUNE_RUN_H
#define RD_TUNE_RUN_H

#include "base/error.h"
#include "device/handles.h"
#include "tune/builds.h"
#include "tune/events.h"
#include "tune/journal.h"

typedef struct {
    raddle_device *device;
    raddle_queue queue; /* whose work can be timed */
    rd_journal journal;
    rd_builds builds;
    double candidate_seconds; /* as in raddle_tune_options */
    rd_tune_listener *listener;
    void *listener_context;
    rd_tune_event event; /* the latest, which holds the position */
    rd_failure fatal;    /* once it is not RADDLE_OK, the run ends with it */
} rd_tune_run;

/* rd_run_close follows in any case. */
raddle_status rd_run_open(raddle_device *device, const rd_tune_position *position, rd_tune_run *run);
void rd_run_close(rd_tune_run *run);

/* Makes a failure the run's last. Gives the run's status. */
raddle_status rd_run_require(rd_tune_run *run, raddle_status status);

/* After a failure: ends the run, with the failure's message, if the device no longer works. */
raddle_status rd_run_check_device(rd_tune_run *run);

/* Says what the next steps and entries are about. If `file` is NULL that is a variant, and if `configuration` is NULL
 * too, the target as a whole. */
void rd_run_name(rd_tune_run *run, const rd_target *target, const rd_source *file, const rd_tunables *declared,
                 const rd_configuration *configuration);

/* The rest give the run's status. */
raddle_status rd_run_step(rd_tune_run *run, rd_event_kind kind, double limit_seconds);
raddle_status rd_run_note(rd_tune_run *run, const char *what, const char *why);
raddle_status rd_run_save_time(rd_tune_run *run, double seconds);
raddle_status rd_run_save_failure(rd_tune_run *run, const char *reason);

/* Saves it as the choice, has the device use it, and reports it. */
raddle_status rd_run_choose(rd_tune_run *run, double seconds, double seconds_before, int tried, int failed);

#endif
