#include "source.h"

#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

const cli_option cli_detector_options[] = {
    {"geometry", 0, "DIR", "Allen's geometry files (default: a folder `geometry` near the events)"},
    {"format", 0, "NAME", "bin, mdf, json or csv (default: by each file's name, and else csv)"},
    {"beam", 0, "X,Y", "where the beam is, in mm (default: as the geometry says)"},
    {"cuts", 0, "loose|tight", "the named set of cuts (default: loose)"},
    {0}};

/* Looks in the events' folder and the two above it. */
static bool find_geometry(const char *events, char folder[PATH_MAX]) {
    char *home = realpath(events, NULL), *at = home;
    struct stat about;
    if (home && stat(home, &about) == 0 && !S_ISDIR(about.st_mode)) at = dirname(home);
    bool is_found = false;
    for (int level = 0; home && level < 3 && !is_found; level++, at = dirname(at))
        is_found =
            snprintf(folder, PATH_MAX, "%s/geometry/velo_geometry.bin", at) < PATH_MAX && access(folder, F_OK) == 0;
    if (is_found) *strrchr(folder, '/') = 0;
    free(home);
    return is_found;
}

cli_outcome cli_source_open(const cli_call *call, char *const *paths, int path_count, int64_t simulated,
                            cli_source *out) {
    int cuts = RADDLE_LOOSE_CUTS;
    int64_t seed = 0;
    CLI_TRY(cli_choice(call, "cuts", (const char *const[]){"loose", "tight", NULL}, &cuts));
    CLI_TRY(cli_integer(call, "seed", 0, INT64_MAX, &seed));
    *out = (cli_source){.options = {.size = sizeof out->options, .cuts = (raddle_track_cuts)cuts},
                        .paths = paths,
                        .path_count = path_count,
                        .reading = {sizeof out->reading, 0, cli_value(call, "truth"), cli_value(call, "format")}};
    const char *geometry = cli_value(call, "geometry");
    if (!path_count && (geometry || out->reading.truth))
        return cli_misuse("simulated events have their own geometry and truth");
    for (int at = 0; at < path_count; at++) { /* a wrong one is better found now than after the others' work */
        raddle_track_reader *events;
        CLI_TRY(cli_library(raddle_track_reader_open(paths[at], &out->reading, &events)));
        raddle_track_reader_close(events);
    }
    char nearby[PATH_MAX], other[PATH_MAX];
    for (int at = 0; at < path_count && !cli_value(call, "geometry"); at++) {
        if (!find_geometry(paths[at], geometry ? other : nearby)) continue;
        if (geometry && strcmp(other, nearby) != 0)
            return cli_misuse(
                "there is a geometry in %s and one in %s; choose with --geometry, or run the events apart", nearby,
                other);
        geometry = nearby;
    }
    if (geometry == nearby) cli_note("Using the geometry in %s", nearby);
    cli_reals beam = {0};
    CLI_TRY(cli_real_list(call, "beam", -1000, 1000, 2, &beam));
    if (beam.count == 1) return cli_misuse("--beam needs both X and Y");
    const raddle_detector_options placing = {sizeof placing, beam.count > 0, (float)beam.items[0],
                                             (float)beam.items[1]};
    out->has_geometry = geometry || !path_count;
    CLI_TRY(cli_open_device(call, &out->device));
    CLI_TRY(cli_library(raddle_detector_open(out->device, geometry, &placing, &out->detector)));
    return path_count ? CLI_OK : cli_library(raddle_track_reader_simulate(simulated, (uint64_t)seed, &out->events));
}

void cli_source_close(cli_source *source) {
    raddle_track_reader_close(source->events);
    raddle_detector_close(source->detector);
    raddle_device_close(source->device);
    *source = (cli_source){0};
}

static cli_outcome open_next(cli_source *source) {
    raddle_track_reader_close(source->events);
    return cli_library(raddle_track_reader_open(source->paths[source->next_path++], &source->reading, &source->events));
}

cli_outcome cli_source_skip(cli_source *source, int64_t count) {
    for (int64_t skipped = 0;; skipped = 0) {
        if (source->events) CLI_TRY(cli_library(raddle_track_reader_skip(source->events, count, &skipped)));
        count -= skipped, source->passed += skipped;
        if (count == 0 || source->next_path == source->path_count) return CLI_OK;
        CLI_TRY(open_next(source));
    }
}

cli_outcome cli_source_next(cli_source *source, raddle_track_record *record, raddle_status *status) {
    *record = (raddle_track_record){.size = sizeof *record};
    for (*status = RADDLE_OK;;) {
        if (source->events) *status = raddle_track_reader_next(source->events, record);
        if (*status == RADDLE_NO_MEMORY || *status == RADDLE_UNAVAILABLE) return cli_library(*status);
        if (record->name || source->next_path == source->path_count) break;
        CLI_TRY(open_next(source));
    }
    source->passed += record->name != NULL;
    if (record->event && record->event->velo_banks && !source->has_geometry)
        return cli_misuse("%s holds raw banks, which need --geometry DIR", source->paths[source->next_path - 1]);
    return CLI_OK;
}

struct cli_copy {
    cli_copy *previous;
    uint64_t data[];
};

void *cli_copy_of(cli_copies *copies, const void *data, int64_t bytes) {
    cli_copy *copy = data && !copies->has_failed ? cli_allocate(1, (int64_t)sizeof *copy + bytes, 1, "an event") : NULL;
    copies->has_failed |= data && !copy;
    if (!copy) return NULL;
    copy->previous = copies->last, copies->last = copy;
    return memcpy(copy->data, data, (size_t)bytes);
}

void cli_copies_free(cli_copies *copies) {
    for (cli_copy *copy = copies->last, *previous; copy; copy = previous) {
        previous = copy->previous;
        free(copy);
    }
    *copies = (cli_copies){0};
}
