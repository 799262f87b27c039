/* The JSON events of velopix_tracking: one to a file, with hits by module and perhaps the particles. */
#include <jansson.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/sizes.h"
#include "io/byte_order_mark.h"
#include "track/events/events.h"
#include "track/kernels/constants.h"

static raddle_status malformed(const raddle_track_reader *events, const char *key, const char *wanted) {
    return rd_fail(RADDLE_BAD_FILE, "%s: \"%s\" should be %s", events->path, key, wanted);
}

static raddle_status read_coordinates(raddle_track_reader *events, const json_t *root, const char *key, int pile,
                                      const float **out) {
    const json_t *list = json_object_get(root, key);
    if (!json_is_array(list) || (int64_t)json_array_size(list) != events->event.velo_hits.count)
        return malformed(events, key, "a list with a number for each hit");
    float *values = rd_pile_add(events->piles + pile, events->event.velo_hits.count, sizeof *values);
    if (!(*out = values)) return RADDLE_NO_MEMORY;
    for (size_t at = 0; at < json_array_size(list); at++) {
        if (!json_is_number(json_array_get(list, at))) return malformed(events, key, "a list of numbers");
        values[at] = (float)json_number_value(json_array_get(list, at));
    }
    return RADDLE_OK;
}

/* -1 unless it is a whole number from 0 to `most`. */
static int64_t index_in(const json_t *value, int64_t most) {
    const double number = json_is_number(value) ? json_number_value(value) : -1;
    return number >= 0 && number <= (double)most && number == (double)(int64_t)number ? (int64_t)number : -1;
}

static raddle_status read_modules(raddle_track_reader *events, const json_t *starts) {
    const int64_t count = events->event.velo_hits.count;
    uint8_t *modules = rd_pile_add(events->piles + RD_PILE_MODULES, count, 1);
    if (!(events->event.velo_hits.module = modules)) return RADDLE_NO_MEMORY;
    int64_t first = json_array_size(starts) == RD_VELO_MODULES + 1 ? index_in(json_array_get(starts, 0), 0) : -1;
    for (int module = 0; module < RD_VELO_MODULES && first >= 0; module++) {
        const int64_t end = index_in(json_array_get(starts, module + 1), count);
        if (end >= first) memset(modules + first, module, (size_t)(end - first));
        first = end >= first ? end : -1;
    }
    return first == count ? RADDLE_OK
                          : malformed(events, "module_prefix_sum", "53 numbers that rise from 0 to the number of hits");
}

enum { KEY, PHI, PID, P, PT, ETA, CHARGE, IS_LONG, HAS_VELO, HAS_UT, FROM_BEAUTY, FROM_STRANGE, HITS, FIELDS };

static raddle_status read_particle(raddle_track_reader *events, const json_t *row, const size_t *columns) {
    double of[FIELDS];
    for (int field = 0; field < HITS; field++) {
        const json_t *value = json_array_get(row, columns[field]);
        if (field >= PID && !json_is_number(value) && !json_is_boolean(value))
            return malformed(events, "particles", "rows of numbers");
        of[field] = json_is_true(value) ? 1 : json_number_value(value);
    }
    const json_t *hits = json_array_get(row, columns[HITS]);
    for (size_t at = 0; at < json_array_size(hits); at++) {
        const int64_t hit = index_in(json_array_get(hits, at), events->event.velo_hits.count - 1);
        if (hit < 0) return malformed(events, "hits", "indices of the event's hits");
        RD_TRY(rd_pile_append(events->piles + RD_PILE_IDS, &(uint32_t){(uint32_t)hit}, sizeof(uint32_t)));
    }
    const uint32_t traits = (of[IS_LONG] ? RADDLE_PARTICLE_LONG : 0) | (of[HAS_VELO] ? RADDLE_PARTICLE_IN_VELO : 0) |
                            (of[HAS_UT] ? RADDLE_PARTICLE_IN_UT : 0) |
                            (of[FROM_BEAUTY] ? RADDLE_PARTICLE_FROM_BEAUTY : 0) |
                            (of[FROM_STRANGE] ? RADDLE_PARTICLE_FROM_STRANGE : 0);
    const int32_t code = of[PID] > INT32_MIN && of[PID] < INT32_MAX ? (int32_t)of[PID] : 0;
    return rd_add_particle(
        events, &(raddle_particle){NULL,
                                   NULL,
                                   (uint32_t)json_array_size(hits),
                                   0,
                                   traits,
                                   code,
                                   (float)of[P],
                                   (float)of[PT],
                                   (float)of[ETA],
                                   (float)of[CHARGE],
                                   (float)of[PHI],
                                   {0},
                                   (uint32_t)rd_max(index_in(json_array_get(row, columns[KEY]), UINT32_MAX), 0),
                                   0});
}

static raddle_status read_particles(raddle_track_reader *events, const json_t *truth) {
    static const char *const names[FIELDS] = {"key",
                                              "phi",
                                              "pid",
                                              "p",
                                              "pt",
                                              "eta",
                                              "charge",
                                              "isLong",
                                              "hasVelo",
                                              "hasUT",
                                              "fromBeautyDecay",
                                              "fromStrangeDecay",
                                              "hits"};
    const json_t *description = json_object_get(truth, "description"), *rows = json_object_get(truth, "particles");
    size_t columns[FIELDS] = {0};
    for (int field = 0; field < FIELDS; field++) {
        for (;; columns[field]++) {
            const char *name = json_string_value(json_array_get(description, columns[field]));
            if (!name && field < PID) break; /* those two may be missing */
            if (!name)
                return rd_fail(RADDLE_BAD_FILE, "%s: the description of its particles lacks \"%s\"", events->path,
                               names[field]);
            if (strcasecmp(name, names[field]) == 0) break;
        }
    }
    if (!json_is_array(rows)) return malformed(events, "particles", "a list");
    for (size_t at = 0; at < json_array_size(rows); at++)
        RD_TRY(read_particle(events, json_array_get(rows, at), columns));
    events->has_particles = true;
    return RADDLE_OK;
}

static raddle_status read_root(raddle_track_reader *events, const json_t *root) {
    raddle_velo_hits *hits = &events->event.velo_hits;
    hits->count = (int64_t)json_array_size(json_object_get(root, "x"));
    RD_TRY(read_coordinates(events, root, "x", RD_PILE_X, &hits->x));
    RD_TRY(read_coordinates(events, root, "y", RD_PILE_Y, &hits->y));
    RD_TRY(read_coordinates(events, root, "z", RD_PILE_Z, &hits->z));
    const json_t *starts = json_object_get(root, "module_prefix_sum"), *truth = json_object_get(root, "montecarlo");
    if (starts) RD_TRY(read_modules(events, starts));
    return truth && !json_is_null(truth) ? read_particles(events, truth) : RADDLE_OK;
}

raddle_status rd_read_json_event(raddle_track_reader *events) {
    const int64_t mark = rd_byte_order_mark_bytes(events->file.data, events->file.size);
    json_error_t error;
    json_t *root =
        json_loadb(events->file.size ? events->file.data + mark : "", (size_t)(events->file.size - mark), 0, &error);
    if (!root) return rd_fail(RADDLE_BAD_FILE, "%s:%d:%d: %s", events->path, error.line, error.column, error.text);
    const raddle_status status = read_root(events, root);
    json_decref(root);
    return status;
}
