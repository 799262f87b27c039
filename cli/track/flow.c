#include "flow.h"

#include <string.h>

#include "progress.h"
#include "report.h"
#include "team.h"

enum { GPU_TURNS = 3 };

typedef struct {
    raddle_track_record record;
    const char *reason; /* why it is not in the batch, or NULL */
    int64_t number;
} entry;

typedef struct {
    raddle_track_batch *batch;
    entry *entries;
    int64_t count;
    cli_copies copies;
} turn;

static const char *copy_text(cli_copies *copies, const char *text) {
    return cli_copy_of(copies, text, (int64_t)strlen(text) + 1);
}

static raddle_track_record copy_record(cli_copies *copies, raddle_track_record record) {
    raddle_particle *particles =
        cli_copy_of(copies, record.particles, record.particle_count * (int64_t)sizeof *particles);
    for (raddle_particle *at = particles; particles && at < particles + record.particle_count; at++) {
        at->velo_hits = cli_copy_of(copies, at->velo_hit_count ? at->velo_hits : NULL,
                                    at->velo_hit_count * (int64_t)sizeof(uint32_t));
        at->ut_hits =
            cli_copy_of(copies, at->ut_hit_count ? at->ut_hits : NULL, at->ut_hit_count * (int64_t)sizeof(uint32_t));
    }
    record.particles = particles;
    record.vertices = cli_copy_of(copies, record.vertices, record.vertex_count * (int64_t)sizeof *record.vertices);
    record.name = copy_text(copies, record.name);
    record.event = NULL;
    return record;
}

static bool is_of_the_event(raddle_status status) { return status == RADDLE_BAD_FILE || status == RADDLE_TOO_BUSY; }

static cli_outcome fill(cli_source *source, turn *now, int64_t size) {
    while (now->count < size && !cli_interrupted()) {
        raddle_track_record record;
        raddle_status status;
        CLI_TRY(cli_source_next(source, &record, &status));
        if (!record.name) break;
        if (status != RADDLE_OK && record.event) {
            cli_note("raddle: event %s is not scored: %s", record.name, raddle_last_error());
            cli_report_partial();
        }
        int64_t number = 0;
        if (record.event) {
            status = raddle_track_batch_add(now->batch, record.event, &number);
            if (!is_of_the_event(status)) CLI_TRY(cli_library(status));
        }
        const char *reason = status == RADDLE_OK ? NULL : copy_text(&now->copies, raddle_last_error());
        now->entries[now->count++] = (entry){copy_record(&now->copies, record), reason, number};
        if (now->copies.has_failed) return CLI_FAILED;
    }
    return cli_interrupted() ? CLI_FAILED : cli_library(raddle_track_batch_start(now->batch));
}

static cli_outcome drain(turn *now, const cli_visitor *visitor) {
    for (const entry *at = now->entries; at < now->entries + now->count; at++) {
        raddle_track_result result = {.size = sizeof result};
        const raddle_status status =
            at->reason ? RADDLE_OK : raddle_track_batch_result(now->batch, at->number, &result);
        if (!is_of_the_event(status)) CLI_TRY(cli_library(status));
        const char *reason = status == RADDLE_OK ? at->reason : raddle_last_error();
        CLI_TRY(visitor->visit(visitor->context, &at->record, reason ? NULL : &result, reason));
    }
    raddle_track_batch_clear(now->batch);
    cli_copies_free(&now->copies);
    now->count = 0;
    return CLI_OK;
}

/* Otherwise some events were taken twice, or not at all. */
static cli_outcome compare_sources(const cli_source *source) {
    int64_t most = source->passed;
    CLI_TRY(cli_team_most(&most));
    return most == source->passed
               ? CLI_OK
               : cli_fail("this rank sees %" PRId64 " events, and another %" PRId64, source->passed, most);
}

static cli_outcome take_turns(cli_source *source, int64_t size, turn *turns, const cli_visitor *visitor) {
    const int count = raddle_device_describe(source->device)->is_gpu ? GPU_TURNS : 1;
    for (int at = 0; at < count; at++)
        CLI_TRY(cli_library(raddle_track_batch_create(source->detector, &source->options, &turns[at].batch)));
    if (!size) size = raddle_track_batch_good_size(turns->batch);
    CLI_TRY(cli_team_most(&size));
    for (int at = 0; at < count; at++)
        if (!(turns[at].entries = cli_allocate(size, 1, sizeof(entry), "a batch"))) return CLI_FAILED;
    bool has_more = true;
    for (int64_t round = 0, filled = 0;; round++) {
        for (; has_more && filled < round + count; filled++) {
            CLI_TRY(cli_source_skip(source, size * (filled ? cli_ranks() - 1 : cli_rank())));
            CLI_TRY(fill(source, turns + filled % count, size));
            has_more = turns[filled % count].count == size;
        }
        int64_t most_events = turns[round % count].count;
        CLI_TRY(drain(turns + round % count, visitor));
        CLI_TRY(cli_team_most(&most_events));
        if (most_events == 0) return compare_sources(source);
        CLI_TRY(visitor->end_round(visitor->context));
    }
}

cli_outcome cli_run_events(cli_source *source, int64_t batch_size, const cli_visitor *visitor) {
    turn turns[GPU_TURNS] = {0};
    const cli_outcome outcome = take_turns(source, batch_size, turns, visitor);
    for (int at = 0; at < GPU_TURNS; at++) {
        raddle_track_batch_free(turns[at].batch);
        cli_copies_free(&turns[at].copies);
        free(turns[at].entries);
    }
    return outcome;
}
