#include "made.h"

#include <stdlib.h>

#include "base/hash.h"

raddle_track_batch *batch_on(raddle_device *on, const char *geometry, raddle_track_options options) {
    raddle_detector *detector;
    raddle_track_batch *batch;
    options.size = sizeof options, options.keeps_hits = 1;
    OK(raddle_detector_open(on, geometry, NULL, &detector));
    OK(raddle_track_batch_create(detector, &options, &batch));
    raddle_detector_close(detector);
    return batch;
}

int add_all(raddle_track_batch *batch, raddle_track_reader *events) {
    int count = 0;
    for (raddle_track_record record = {.size = sizeof record};; count++) {
        OK(raddle_track_reader_next(events, &record));
        if (!record.name) break;
        OK(raddle_track_batch_add(batch, record.event, NULL));
    }
    raddle_track_reader_close(events);
    return count;
}

int add_simulated(raddle_track_batch *batch, int count, uint64_t seed) {
    raddle_track_reader *events;
    OK(raddle_track_reader_simulate(count, seed, &events));
    return add_all(batch, events);
}

raddle_track_result result_of(raddle_track_batch *batch, int64_t event) {
    raddle_track_result result = {.size = sizeof result};
    OK(raddle_track_batch_result(batch, event, &result));
    return result;
}

static uint64_t hash_of_hits(const raddle_track_result *result, int64_t number) {
    const raddle_velo_track *track = result->velo_tracks + number;
    return rd_hash(0, result->track_hits + track->first_hit, 4 * (int64_t)track->hit_count);
}

uint64_t hash_of(raddle_track_result result) {
    uint64_t hash = rd_hash(0, result.velo_tracks, result.velo_track_count * (int64_t)sizeof *result.velo_tracks);
    for (int64_t track = 0; track < result.velo_track_count; track++)
        hash = rd_mix(hash) ^ hash_of_hits(&result, track);
    hash = rd_hash(hash, result.ut_tracks, result.ut_track_count * (int64_t)sizeof *result.ut_tracks);
    hash = rd_hash(hash, result.vertices, result.vertex_count * (int64_t)sizeof *result.vertices);
    hash = rd_hash(hash, result.velo_hits.id, 4 * result.velo_hits.count);
    return rd_hash(hash, result.ut_hits.id, 4 * result.ut_hits.count);
}

/* VELO tracks are numbered first. */
static uint64_t name_of_track(const raddle_track_result *result, int64_t number) {
    if (number < result->velo_track_count) return hash_of_hits(result, number);
    const raddle_ut_track *track = result->ut_tracks + number - result->velo_track_count;
    return rd_hash(hash_of_hits(result, track->velo_track), track->hits, sizeof track->hits);
}

void compare_tracks(raddle_track_result one, raddle_track_result other, agreement *sums) {
    const int64_t ones = one.velo_track_count + one.ut_track_count,
                  others = other.velo_track_count + other.ut_track_count;
    uint64_t *names = calloc((size_t)others + 1, sizeof *names);
    for (int64_t at = 0; at < others; at++) names[at] = name_of_track(&other, at);
    sums->all += ones + others;
    for (int64_t number = 0; number < ones; number++) {
        const uint64_t name = name_of_track(&one, number);
        for (int64_t at = 0; at < others; at++) sums->shared += names[at] == name ? 2 : 0;
    }
    free(names);
}

rd_pile one_bank(uint32_t source, const void *words, uint32_t count, int word_bytes) {
    rd_pile made = {0};
    const uint32_t head[] = {1, 0, 8 + count * (uint32_t)word_bytes, source, count};
    OK(rd_pile_append(&made, head, sizeof head));
    OK(rd_pile_append(&made, words, (int64_t)count * word_bytes));
    return made;
}
