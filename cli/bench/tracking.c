#include "tracking.h"

#include <pthread.h>
#include <stdio.h>

#include "report.h"
#include "track/source.h"

enum { MOST_EVENTS = 1000, SIMULATED_EVENTS = 100, MOST_QUEUES = 64, GPU_QUEUES = 4 };

const cli_option cli_tracking_options[] = {
    {"queues", 0, "N", "for track: batches at work, each with a thread (default: 4 on a GPU, else 1)"}, {0}};

/* Each includes those before it. */
typedef enum { UPLOAD, DOWNLOAD, INTAKE, SCOPES } scope;
static const char *const scope_names[SCOPES] = {"upload", "upload+download", "add+upload+download"};

typedef struct {
    cli_source source;
    cli_copies copies;
    raddle_track_event events[MOST_EVENTS];
    int64_t event_count, batch_size;
    scope timed;
    double deadline;
} workload;

typedef struct {
    const workload *work;
    raddle_track_batch *batch;
    int64_t events, velo_tracks, ut_tracks;
    cli_outcome outcome;
} worker;

static cli_outcome load_events(workload *work) {
    while (work->event_count < MOST_EVENTS) {
        raddle_track_record record;
        raddle_status status;
        CLI_TRY(cli_source_next(&work->source, &record, &status));
        CLI_TRY(cli_library(status));
        if (!record.name) break;
        raddle_track_event event = *record.event;
        raddle_velo_hits *hits = &event.velo_hits;
        const int64_t bytes = hits->count * (int64_t)sizeof(float);
        event.velo_banks = cli_copy_of(&work->copies, event.velo_banks, event.velo_bytes);
        event.ut_banks = cli_copy_of(&work->copies, event.ut_banks, event.ut_bytes);
        hits->x = cli_copy_of(&work->copies, hits->x, bytes), hits->y = cli_copy_of(&work->copies, hits->y, bytes);
        hits->z = cli_copy_of(&work->copies, hits->z, bytes),
        hits->module = cli_copy_of(&work->copies, hits->module, hits->count);
        if (work->copies.has_failed) return CLI_FAILED;
        work->events[work->event_count++] = event;
    }
    return work->event_count ? CLI_OK : cli_fail("there are no events to time");
}

static raddle_status run_batch(worker *me, scope timed) {
    const workload *work = me->work;
    raddle_status status = RADDLE_OK;
    if (timed >= INTAKE) raddle_track_batch_clear(me->batch);
    for (int64_t at = 0; timed >= INTAKE && at < work->batch_size && status == RADDLE_OK; at++)
        status = raddle_track_batch_add(me->batch, work->events + at % work->event_count, NULL);
    if (status == RADDLE_OK) status = raddle_track_batch_start(me->batch);
    if (status == RADDLE_OK) status = raddle_track_batch_wait(me->batch);
    if (timed >= DOWNLOAD) me->velo_tracks = me->ut_tracks = 0;
    for (int64_t at = 0; timed >= DOWNLOAD && at < work->batch_size && status == RADDLE_OK; at++) {
        raddle_track_result result = {.size = sizeof result};
        status = raddle_track_batch_result(me->batch, at, &result);
        me->velo_tracks += result.velo_track_count, me->ut_tracks += result.ut_track_count;
    }
    return status;
}

static void *repeat(void *context) {
    worker *me = context;
    me->events = 0;
    do {
        me->outcome = cli_library(run_batch(me, me->work->timed));
        me->events += me->work->batch_size;
    } while (me->outcome == CLI_OK && cli_seconds() < me->work->deadline);
    return NULL;
}

static cli_outcome time_scope(workload *work, worker *workers, int queues, double seconds, double *rate) {
    pthread_t threads[MOST_QUEUES];
    const double start = cli_seconds();
    work->deadline = start + seconds;
    int started = 0;
    while (started < queues && pthread_create(threads + started, NULL, repeat, workers + started) == 0) started++;
    cli_outcome outcome = started == queues ? CLI_OK : cli_fail("cannot start %d threads", queues);
    int64_t events = 0;
    for (int at = 0; at < started; at++) {
        (void)pthread_join(threads[at], NULL);
        events += workers[at].events;
        if (outcome == CLI_OK) outcome = workers[at].outcome;
    }
    *rate = (double)events / (cli_seconds() - start);
    return outcome;
}

/* A `size` of 0 is the device's own, rounded up to whole repeats of the events. */
static cli_outcome time_chain(workload *work, worker *workers, int queues, int64_t size, double seconds) {
    for (int at = 0; at < queues; at++) {
        workers[at].work = work;
        CLI_TRY(
            cli_library(raddle_track_batch_create(work->source.detector, &work->source.options, &workers[at].batch)));
        const int64_t good = raddle_track_batch_good_size(workers[at].batch);
        work->batch_size = size ? size : (good + work->event_count - 1) / work->event_count * work->event_count;
        CLI_TRY(cli_library(run_batch(workers + at, INTAKE)));
    }
    for (work->timed = UPLOAD; work->timed < SCOPES; work->timed++) {
        double rate;
        CLI_TRY(time_scope(work, workers, queues, seconds, &rate));
        const double events = (double)work->batch_size;
        cli_report_row(
            "cases",
            (cli_field[]){
                cli_text("chain", work->source.options.last_stage == RADDLE_STAGE_VELO_FITS ? "velo" : "whole"),
                cli_text("includes", scope_names[work->timed]),
                cli_count("batch", work->batch_size),
                cli_count("queues", queues),
                cli_number("events_per_s", rate),
                cli_number("velo_tracks", (double)workers->velo_tracks / events),
                cli_number("ut_tracks", (double)workers->ut_tracks / events),
                {0}});
    }
    return CLI_OK;
}

static cli_outcome measure(const cli_call *call, workload *work, double seconds) {
    CLI_TRY(cli_source_open(call, call->operands + 1, call->operand_count - 1, SIMULATED_EVENTS, &work->source));
    const raddle_device_info *device = raddle_device_describe(work->source.device);
    int64_t queues = device->is_gpu ? GPU_QUEUES : 1;
    cli_list sizes = {1, {0}};
    CLI_TRY(cli_integer(call, "queues", 1, MOST_QUEUES, &queues));
    CLI_TRY(cli_integer_list(call, "batch", 1, 1000000, &sizes));
    CLI_TRY(load_events(work));
    cli_note("%" PRId64 " events, repeated, on %s (%s)", work->event_count, device->name, device->model);
    cli_report_summary((cli_field[]){cli_text("device", device->name), cli_count("events", work->event_count), {0}});
    cli_outcome outcome = CLI_OK;
    for (int at = 0; at < 2 * sizes.count && outcome == CLI_OK; at++) {
        worker workers[MOST_QUEUES] = {0};
        work->source.options.last_stage = at % 2 ? RADDLE_STAGE_VELO_FITS : RADDLE_STAGE_UT_TRACKS;
        outcome = time_chain(work, workers, (int)queues, sizes.items[at / 2], seconds);
        for (int queue = 0; queue < queues; queue++) raddle_track_batch_free(workers[queue].batch);
    }
    return outcome;
}

cli_outcome cli_bench_tracking(const cli_call *call, double seconds) {
    workload *work = calloc(1, sizeof *work);
    if (!work) return cli_fail("out of memory");
    const cli_outcome outcome = measure(call, work, seconds);
    cli_copies_free(&work->copies);
    cli_source_close(&work->source);
    free(work);
    return outcome;
}
