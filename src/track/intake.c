/* Copies an event into a batch's input, and checks it on the way, so that kernels can trust what they read. */
#include <math.h>
#include <stdlib.h>

#include "base/error.h"
#include "base/sizes.h"
#include "track/banks.h"
#include "track/batch.h"

enum { MOST_HITS = RD_NO_HIT - 1, MOST_VELO_WORDS = 1 << 18 };
#define FARTHEST 1e6F /* mm */

typedef struct {
    const char *detector; /* for messages */
    const char *offsets, *payload;
    int64_t count, payload_bytes;
} container;

typedef struct {
    uint32_t source;
    const char *words;
    int64_t count;
} bank;

static raddle_status open_container(const char *detector, const char *data, int64_t bytes, container *out) {
    const int64_t count = bytes >= 4 ? rd_u32_at(data) : 0, head = 4 * (count + 2);
    if (bytes < head)
        return rd_fail(RADDLE_BAD_FILE, "the %s data has %" PRId64 " bytes, too few for its list of banks", detector,
                       bytes);
    *out = (container){detector, data + 4, data + head, count, bytes - head};
    const int64_t stated = rd_u32_at(data + head - 4);
    if (stated == out->payload_bytes) return RADDLE_OK;
    return rd_fail(RADDLE_BAD_FILE, "the %s banks should have %" PRId64 " bytes, and have %" PRId64, detector, stated,
                   out->payload_bytes);
}

/* A UT bank counts its words in the lower half of that field. */
static raddle_status open_bank(const container *banks, int64_t number, int word_bytes, uint32_t sources, bank *out) {
    const int64_t first = rd_u32_at(banks->offsets + 4 * number), end = rd_u32_at(banks->offsets + 4 * number + 4);
    if (end > banks->payload_bytes || end - first < RD_BANK_HEADER_BYTES)
        return rd_fail(RADDLE_BAD_FILE, "%s bank %" PRId64 " has impossible offsets", banks->detector, number);
    const char *header = banks->payload + first;
    *out = (bank){rd_u32_at(header), header + RD_BANK_HEADER_BYTES,
                  word_bytes == 4 ? rd_u32_at(header + 4) : rd_u16_at(header + 4)};
    if (out->source >= sources)
        return rd_fail(RADDLE_BAD_FILE, "%s bank %" PRId64 " comes from source %" PRIu32 ", and the last is %" PRIu32,
                       banks->detector, number, out->source, sources - 1);
    if (out->count * word_bytes > end - first - RD_BANK_HEADER_BYTES)
        return rd_fail(RADDLE_BAD_FILE, "%s bank %" PRId64 " is too short for its %" PRId64 " words", banks->detector,
                       number, out->count);
    return RADDLE_OK;
}

static raddle_status too_many(const char *what, int64_t count, int most) {
    return rd_fail(RADDLE_TOO_BUSY, "it is too busy: it has %" PRId64 " %s, and the limit is %d", count, what, most);
}

static raddle_status make_room(raddle_track_batch *batch, int64_t bytes, int64_t kept) {
    return rd_pinned_reserve(batch->detector->device, &batch->input.host, bytes + RD_SPOT_BYTES, kept);
}

static int by_value(const void *a, const void *b) {
    const uint32_t one = *(const uint32_t *)a, other = *(const uint32_t *)b;
    return (one > other) - (one < other);
}

static bool ascend(const uint32_t *words, int64_t count) {
    uint32_t falls = 0;
    for (int64_t at = 1; at < count; at++) falls |= (int32_t)(words[at] >> 8) <= (int32_t)(words[at - 1] >> 8);
    return !falls;
}

/* A superpixel holds two clusters at most, and that only if it has a gap between its rows. */
static int64_t most_clusters(const uint32_t *words, int64_t count) {
    uint32_t gaps = 0;
    for (int64_t at = 0; at < count; at++) {
        const uint32_t rows = (words[at] | words[at] >> 4) & 15, starts = rows & ~(rows << 1);
        gaps += (starts & (starts - 1)) != 0;
    }
    return count + gaps;
}

static raddle_status take_velo_banks(raddle_track_batch *batch, const raddle_track_event *event, int64_t *used,
                                     rd_event_plan *plan) {
    container banks;
    RD_TRY(open_container("VELO", event->velo_banks, event->velo_bytes, &banks));
    RD_TRY(make_room(batch, *used + 4 * (int64_t)RD_LEADING_WORDS + banks.payload_bytes, *used));
    memset(rd_at_spot(&batch->input.host, rd_take_spot(used, RD_LEADING_WORDS, sizeof(u32))), 0,
           sizeof(u32) * RD_LEADING_WORDS);
    uint32_t *words = (void *)(batch->input.host.data + *used);
    int64_t count = 0;
    for (int64_t number = 0; number < banks.count; number++) {
        bank sensor;
        RD_TRY(open_bank(&banks, number, 4, RD_VELO_SENSORS, &sensor));
        uint32_t stray = 0;
        for (int64_t at = 0; at < sensor.count; at++) {
            const uint32_t word =
                rd_u32_at(sensor.words + 4 * at) & 0x7fffffff; /* the flag of isolation is not needed */
            stray |= (int32_t)word >= RD_VELO_COLUMNS / 2 << 14;
            words[count + at] = word | sensor.source << 23;
        }
        if (stray)
            return rd_fail(RADDLE_BAD_FILE, "VELO sensor %" PRIu32 " has a superpixel beyond its edge", sensor.source);
        count += sensor.count;
    }
    if (count > MOST_VELO_WORDS) return too_many("VELO superpixels", count, MOST_VELO_WORDS);
    if (!ascend(words, count)) {
        qsort(words, (size_t)count, sizeof *words, by_value);
        if (!ascend(words, count)) return rd_fail(RADDLE_BAD_FILE, "a VELO superpixel occurs twice");
    }
    plan->velo_word_count = (u32)count;
    plan->velo_words = rd_take_spot(used, count, sizeof *words);
    plan->hit_room = (u32)most_clusters(words, count);
    return RADDLE_OK;
}

static raddle_status take_ut_banks(raddle_track_batch *batch, const raddle_track_event *event, int64_t *used,
                                   rd_event_plan *plan) {
    container banks;
    bool is_seen[RD_UT_BOARDS] = {false};
    RD_TRY(open_container("UT", event->ut_banks, event->ut_bytes, &banks));
    RD_TRY(make_room(batch, *used + 2 * banks.payload_bytes, *used));
    uint32_t *words = (void *)(batch->input.host.data + *used);
    int64_t count = 0;
    for (int64_t number = 0; number < banks.count; number++) {
        bank board;
        RD_TRY(open_bank(&banks, number, 2, RD_UT_BOARDS, &board));
        if (is_seen[board.source]) return rd_fail(RADDLE_BAD_FILE, "UT board %" PRIu32 " occurs twice", board.source);
        is_seen[board.source] = true;
        const u16 *sectors = batch->detector->constants.sector_of_slot + (int64_t)board.source * RD_UT_SLOTS;
        for (int64_t at = 0; at < board.count; at++) {
            const uint32_t word = rd_u16_at(board.words + 2 * at), slot = word >> 11 & 7;
            if (slot >= RD_UT_SLOTS || sectors[slot] == RD_UT_NO_SECTOR)
                return rd_fail(RADDLE_BAD_FILE,
                               "UT board %" PRIu32 " has a hit in slot %" PRIu32 ", where this geometry has no sector",
                               board.source, slot);
            words[count++] = board.source << 16 | word;
        }
    }
    if (count > MOST_HITS) return too_many("UT hits", count, MOST_HITS);
    plan->ut_word_count = (u32)count;
    plan->ut_words = rd_take_spot(used, count, sizeof *words);
    return RADDLE_OK;
}

/* The arrays of a detector's hits, on their way in. */
typedef struct {
    const char *detector;
    const rd_pinned *input;
    int64_t count;
    float most_off_plane; /* in z; more is a sign of other units */
} hit_copy;

static raddle_status copy_values(const hit_copy *copy, const char *name, const float *values, float least,
                                 rd_spot spot) {
    if (!values) return rd_fail(RADDLE_INVALID, "the %s hits have no %s", copy->detector, name);
    for (int64_t hit = 0; hit < copy->count; hit++)
        if (!(values[hit] >= least && values[hit] <= FARTHEST))
            return rd_fail(RADDLE_BAD_FILE, "%s hit %" PRId64 " has %s = %g", copy->detector, hit, name,
                           (double)values[hit]);
    memcpy(rd_at_spot(copy->input, spot), values, (size_t)copy->count * sizeof *values);
    return RADDLE_OK;
}

static void copy_ids(const hit_copy *copy, const uint32_t *ids, rd_spot spot) {
    uint32_t *to = rd_at_spot(copy->input, spot);
    for (int64_t hit = 0; hit < copy->count; hit++) to[hit] = ids ? ids[hit] : (uint32_t)hit;
}

/* Modules or layers: those given, or else the nearest of the detector's, whose z ascend. */
static raddle_status copy_planes(const hit_copy *copy, const uint8_t *given, const float *z, const float *plane_z,
                                 int planes, rd_spot spot) {
    uint8_t *to = rd_at_spot(copy->input, spot);
    for (int64_t hit = 0; hit < copy->count; hit++) {
        int plane = given ? given[hit] : 0;
        while (!given && plane + 1 < planes && 2 * z[hit] > plane_z[plane] + plane_z[plane + 1]) plane++;
        if (!given && fabsf(z[hit] - plane_z[plane]) > copy->most_off_plane)
            return rd_fail(RADDLE_BAD_FILE,
                           "%s hit %" PRId64 " has z = %g mm, where the detector has no plane; the nearest is at %g",
                           copy->detector, hit, (double)z[hit], (double)plane_z[plane]);
        if (plane >= planes)
            return rd_fail(RADDLE_BAD_FILE, "%s hit %" PRId64 " lies in plane %d, and the last is %d", copy->detector,
                           hit, plane, planes - 1);
        to[hit] = (uint8_t)plane;
    }
    return RADDLE_OK;
}

static raddle_status take_velo_hits(raddle_track_batch *batch, const raddle_velo_hits *hits, int64_t *used,
                                    rd_event_plan *plan) {
    if (hits->count > MOST_HITS) return too_many("VELO hits", hits->count, MOST_HITS);
    const hit_copy copy = {"VELO", &batch->input.host, hits->count, 3};
    const int64_t kept = *used;
    const rd_velo_spots spots = plan->velo_given = rd_take_velo_spots(used, hits->count);
    plan->hit_room = plan->velo_given_count = (u32)hits->count;
    RD_TRY(make_room(batch, *used, kept));
    RD_TRY(copy_values(&copy, "x", hits->x, -FARTHEST, spots.x));
    RD_TRY(copy_values(&copy, "y", hits->y, -FARTHEST, spots.y));
    RD_TRY(copy_values(&copy, "z", hits->z, -FARTHEST, spots.z));
    copy_ids(&copy, hits->id, spots.id);
    return copy_planes(&copy, hits->module, hits->z, batch->detector->constants.module_z, RD_VELO_MODULES,
                       spots.module);
}

static raddle_status take_ut_hits(raddle_track_batch *batch, const raddle_ut_hits *hits, int64_t *used,
                                  rd_event_plan *plan) {
    if (hits->count > MOST_HITS) return too_many("UT hits", hits->count, MOST_HITS);
    const hit_copy copy = {"UT", &batch->input.host, hits->count, 20};
    const int64_t kept = *used;
    const rd_ut_spots spots = plan->ut_given = rd_take_ut_spots(used, hits->count);
    plan->ut_given_count = (u32)hits->count;
    RD_TRY(make_room(batch, *used, kept));
    RD_TRY(copy_values(&copy, "x_at_y0", hits->x_at_y0, -FARTHEST, spots.x));
    RD_TRY(copy_values(&copy, "z", hits->z, -FARTHEST, spots.z));
    RD_TRY(copy_values(&copy, "y_begin", hits->y_begin, -FARTHEST, spots.y_begin));
    RD_TRY(copy_values(&copy, "y_end", hits->y_end, -FARTHEST, spots.y_end));
    RD_TRY(copy_values(&copy, "weight", hits->weight, 1 / FARTHEST, spots.weight));
    float *begin = rd_at_spot(copy.input, spots.y_begin), *end = rd_at_spot(copy.input, spots.y_end);
    for (int64_t hit = 0; hit < hits->count; hit++) {
        begin[hit] = fminf(hits->y_begin[hit], hits->y_end[hit]);
        end[hit] = fmaxf(hits->y_begin[hit], hits->y_end[hit]);
    }
    copy_ids(&copy, hits->id, spots.id);
    return copy_planes(&copy, hits->layer, hits->z, batch->detector->constants.ut_z, RD_UT_LAYERS, spots.layer);
}

static raddle_status check_choice(const char *detector, const void *banks, int64_t bytes, int64_t hits) {
    if (bytes < 0 || hits < 0) return rd_fail(RADDLE_INVALID, "the event's %s data has a negative size", detector);
    if (bytes && !banks) return rd_fail(RADDLE_INVALID, "the event's %s banks are NULL", detector);
    if (banks && hits) return rd_fail(RADDLE_INVALID, "the event has both %s banks and hits", detector);
    return RADDLE_OK;
}

raddle_status rd_take_in_event(raddle_track_batch *batch, const raddle_track_event *event, int64_t *used,
                               rd_event_plan *plan) {
    RD_TRY(check_choice("VELO", event->velo_banks, event->velo_bytes, event->velo_hits.count));
    RD_TRY(check_choice("UT", event->ut_banks, event->ut_bytes, event->ut_hits.count));
    RD_TRY(make_room(batch, *used, *used)); /* so that even an empty event has an input */
    if (event->velo_banks) RD_TRY(take_velo_banks(batch, event, used, plan));
    if (event->velo_hits.count) RD_TRY(take_velo_hits(batch, &event->velo_hits, used, plan));
    if (batch->last_stage < RADDLE_STAGE_UT_HITS) return RADDLE_OK;
    if (event->ut_banks) RD_TRY(take_ut_banks(batch, event, used, plan));
    return event->ut_hits.count ? take_ut_hits(batch, &event->ut_hits, used, plan) : RADDLE_OK;
}
