/* Walks through the files of a sequence, and hands out their events. */
#include "track/events/events.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/float_mode.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "io/compression.h"
#include "track/detector.h"

void *rd_pile_add(rd_pile *pile, int64_t count, int64_t size) {
    const int64_t bytes = pile->bytes + count * size;
    if (!pile->data || bytes > pile->capacity) {
        char *larger = rd_reallocate(pile->data, 2, bytes + 1);
        if (!larger) return NULL;
        pile->data = larger, pile->capacity = 2 * (bytes + 1);
    }
    char *added = memset(pile->data + pile->bytes, 0, (size_t)(count * size));
    pile->bytes = bytes;
    return added;
}

raddle_status rd_pile_append(rd_pile *pile, const void *data, int64_t bytes) {
    void *added = rd_pile_add(pile, bytes, 1);
    if (added && bytes) memcpy(added, data, (size_t)bytes);
    return added ? RADDLE_OK : RADDLE_NO_MEMORY;
}

raddle_status rd_add_particle(raddle_track_reader *events, const raddle_particle *particle) {
    return rd_pile_append(events->piles + RD_PILE_PARTICLES, particle, sizeof *particle);
}

void rd_name_after_file(raddle_track_reader *events) {
    (void)snprintf(events->name, sizeof events->name, "%s", basename(events->path));
    for (int endings = 1 + (rd_compression_of_name(events->path) != RD_UNCOMPRESSED); endings > 0; endings--) {
        char *dot = strrchr(events->name, '.');
        if (dot && dot != events->name) *dot = 0;
    }
}

static const struct {
    const char *ending;
    raddle_status (*read)(raddle_track_reader *events);
} formats[] = {{".csv", rd_read_csv_event},
               {".bin", rd_read_bank_files},
               {".json", rd_read_json_event},
               {".mdf", rd_read_mdf_record},
               {".raw", rd_read_mdf_record}};

static raddle_status set_up(raddle_track_reader *events, const char *path, const raddle_track_reader_options *given) {
    raddle_track_reader_options options;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_track_reader_options"));
    for (int at = 0; options.format && at < RD_COUNT(formats); at++)
        if (strcasecmp(options.format, formats[at].ending + 1) == 0) events->format = at + 1;
    if (options.format && !events->format)
        return rd_fail(RADDLE_INVALID, "\"%s\" is no format of events; there are bin, mdf, json and csv",
                       options.format);
    const char *truth = options.truth;
    if (truth && !rd_is_folder(truth)) return rd_fail(RADDLE_IO_FAILED, "%s: there is no such folder of truth", truth);
    if (truth && !(events->truth_folder = rd_format("%s", truth))) return RADDLE_NO_MEMORY;
    return rd_list_event_files(path, &events->paths);
}

raddle_status raddle_track_reader_open(const char *path, const raddle_track_reader_options *options,
                                       raddle_track_reader **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(path);
    raddle_track_reader *events = rd_allocate(1, sizeof *events);
    const raddle_status status = events ? set_up(events, path, options) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) *out = events;
    else raddle_track_reader_close(events);
    return status;
}

raddle_status raddle_track_reader_simulate(int64_t count, uint64_t seed, raddle_track_reader **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    if (count < 0) return rd_fail(RADDLE_INVALID, "%" PRId64 " events cannot be simulated", count);
    rd_track_constants *detector = rd_allocate(1, sizeof *detector);
    raddle_track_reader *events = detector ? rd_allocate(1, sizeof *events) : NULL;
    if (!events) {
        free(detector);
        return RADDLE_NO_MEMORY;
    }
    rd_make_simple_detector(detector);
    *events = (raddle_track_reader){.read = rd_simulate_event,
                                    .has_more = count > 0,
                                    .simulated = detector,
                                    .simulated_count = count,
                                    .seed = seed};
    *out = events;
    return RADDLE_OK;
}

static void close_file(raddle_track_reader *events) {
    rd_table_close(&events->csv.table);
    free(events->csv.stretches.data);
    events->csv = (rd_hit_table){0};
    rd_bytes_release(&events->file);
}

void raddle_track_reader_close(raddle_track_reader *events) {
    if (!events) return;
    close_file(events);
    for (int64_t at = 0; at < events->paths.bytes; at += sizeof(char *)) free(*(char **)(events->paths.data + at));
    for (int pile = 0; pile < RD_PILES; pile++) free(events->piles[pile].data);
    free(events->paths.data);
    free(events->truth_folder);
    free(events->simulated);
    free(events);
}

static bool is_one_event(const raddle_track_reader *events) {
    return events->read == rd_read_bank_files || events->read == rd_read_json_event;
}

static bool has_ended(const raddle_track_reader *events) {
    return !events->has_more && events->next_path * (int64_t)sizeof(char *) == events->paths.bytes;
}

static raddle_status open_next_file(raddle_track_reader *events) {
    close_file(events);
    const char *path = events->path = ((char **)events->paths.data)[events->next_path++];
    events->position = 0;
    int format = events->format ? events->format - 1 : RD_COUNT(formats) - 1;
    while (!events->format && format > 0 && !rd_name_ends_with(path, formats[format].ending)) format--;
    events->read = formats[format].read;
    rd_name_after_file(events);
    if (events->is_skipping && is_one_event(events)) return RADDLE_OK;
    RD_TRY(rd_file_map(path, &events->file));
    return rd_decompress(path, rd_compression_of_name(path), &events->file);
}

static void describe(raddle_track_reader *events, raddle_track_record *record) {
    static const char none[sizeof(raddle_particle)] __attribute__((aligned(8)));
    const rd_pile *piles = events->piles;
    raddle_particle *particles = (void *)piles[RD_PILE_PARTICLES].data;
    record->event = &events->event;
    record->particle_count = piles[RD_PILE_PARTICLES].bytes / (int64_t)sizeof *particles;
    record->vertex_count = piles[RD_PILE_VERTICES].bytes / (int64_t)sizeof *record->vertices;
    const uint32_t *ids = piles[RD_PILE_IDS].data ? (const void *)piles[RD_PILE_IDS].data : none;
    for (int64_t at = 0; at < record->particle_count; at++) {
        particles[at].velo_hits = ids, particles[at].ut_hits = ids + particles[at].velo_hit_count;
        ids = particles[at].ut_hits + particles[at].ut_hit_count;
    }
    if (events->has_particles) record->particles = record->particle_count ? particles : (const void *)none;
    if (events->has_vertices)
        record->vertices = record->vertex_count ? (const void *)piles[RD_PILE_VERTICES].data : none;
}

static raddle_status read_next(raddle_track_reader *events) {
    for (int pile = 0; pile < RD_PILES; pile++) events->piles[pile].bytes = 0;
    events->event = (raddle_track_event){.size = sizeof events->event};
    events->has_data = events->has_particles = events->has_vertices = false;
    if (!events->has_more) RD_TRY(open_next_file(events));
    return events->is_skipping && is_one_event(events) ? RADDLE_OK : events->read(events);
}

raddle_status raddle_track_reader_next(raddle_track_reader *events, raddle_track_record *record) {
    RD_REQUIRE_POINTER(events);
    RD_REQUIRE_POINTER(record);
    raddle_track_record made = {.size = sizeof made};
    RD_TRY(rd_write_sized(record, &made, sizeof made, "raddle_track_record"));
    if (has_ended(events)) return RADDLE_OK;
    const uint64_t callers = rd_float_mode_enter();
    const raddle_status status = read_next(events);
    rd_float_mode_leave(callers);
    made.name = events->name;
    if (status == RADDLE_OK) describe(events, &made);
    else if (events->has_data) made.event = &events->event;
    RD_TRY(rd_write_sized(record, &made, sizeof made, "raddle_track_record"));
    return status;
}

raddle_status raddle_track_reader_skip(raddle_track_reader *events, int64_t count, int64_t *skipped) {
    RD_REQUIRE_POINTER(events);
    RD_REQUIRE_POINTER(skipped);
    if (count < 0) return rd_fail(RADDLE_INVALID, "%" PRId64 " events cannot be skipped", count);
    raddle_status status = RADDLE_OK;
    events->is_skipping = true;
    for (*skipped = 0; *skipped < count && !has_ended(events) && status != RADDLE_NO_MEMORY; ++*skipped)
        status = read_next(events);
    events->is_skipping = false;
    return status == RADDLE_NO_MEMORY ? status : RADDLE_OK;
}
