#include "records.h"

#include <math.h>
#include <string.h>

#include "text_file.h"

static void put_string(FILE *stream, const char *text) {
    cli_put(stream, "\"");
    for (int bytes; *text; text += bytes ? bytes : 1) {
        bytes = cli_character_bytes((const unsigned char *)text);
        if (!bytes || strchr("\"\\", *text)) cli_put(stream, "\\u%04x", (unsigned char)*text);
        else cli_put(stream, "%.*s", bytes, text);
    }
    cli_put(stream, "\"");
}

/* JSON has no word for what is not finite. */
static void put_real(FILE *stream, const char *before, float value) {
    if (isfinite(value)) cli_put(stream, "%s%.9g", before, (double)value);
    else cli_put(stream, "%snull", before);
}

static void put_reals(FILE *stream, const char *key, const float *values, int64_t count) {
    cli_put(stream, ",\"%s\":[", key);
    for (int64_t at = 0; at < count; at++) put_real(stream, at ? "," : "", values[at]);
    cli_put(stream, "]");
}

static void put_ids(FILE *stream, const uint32_t *ids, int64_t count, const char *between) {
    for (int64_t at = 0; at < count; at++) cli_put(stream, "%s%" PRIu32, at ? between : "", ids[at]);
}

static void put_velo_track(FILE *stream, const raddle_velo_track *track, const uint32_t *hits, bool has_fits) {
    cli_put(stream, "{\"hits\":[");
    put_ids(stream, hits + track->first_hit, track->hit_count, ",");
    cli_put(stream, "]");
    if (has_fits) {
        put_real(stream, ",\"state\":{\"x\":", track->x), put_real(stream, ",\"y\":", track->y),
            put_real(stream, ",\"z\":", track->z);
        put_real(stream, ",\"tx\":", track->tx), put_real(stream, ",\"ty\":", track->ty);
        put_reals(stream, "covariance", track->covariance, CLI_COUNT(track->covariance));
        put_real(stream, "},\"chi2\":", track->chi2);
        cli_put(stream, ",\"backward\":%s", track->is_backward ? "true" : "false");
        if (track->vertex >= 0) cli_put(stream, ",\"vertex\":%" PRId32, track->vertex);
        else cli_put(stream, ",\"vertex\":null");
    }
    cli_put(stream, "}");
}

static void put_hits(FILE *stream, const raddle_velo_hits *velo, const raddle_ut_hits *ut) {
    cli_put(stream, ",\"velo_hits\":{\"id\":[");
    put_ids(stream, velo->id, velo->count, ",");
    cli_put(stream, "]");
    put_reals(stream, "x", velo->x, velo->count), put_reals(stream, "y", velo->y, velo->count),
        put_reals(stream, "z", velo->z, velo->count);
    cli_put(stream, "},\"ut_hits\":{\"id\":[");
    put_ids(stream, ut->id, ut->count, ",");
    cli_put(stream, "]");
    put_reals(stream, "x_at_y0", ut->x_at_y0, ut->count), put_reals(stream, "z", ut->z, ut->count);
    put_reals(stream, "y_begin", ut->y_begin, ut->count), put_reals(stream, "y_end", ut->y_end, ut->count);
    put_reals(stream, "weight", ut->weight, ut->count);
    cli_put(stream, "}");
}

void cli_put_event_json(FILE *stream, const char *name, const raddle_track_result *result, bool has_fits) {
    cli_put(stream, "{\"event\":");
    put_string(stream, name);
    cli_put(stream, ",\"velo_tracks\":[");
    for (int64_t at = 0; at < result->velo_track_count; at++) {
        if (at) cli_put(stream, ",");
        put_velo_track(stream, result->velo_tracks + at, result->track_hits, has_fits);
    }
    cli_put(stream, "],\"ut_tracks\":[");
    for (int64_t at = 0; at < result->ut_track_count; at++) {
        const raddle_ut_track *track = result->ut_tracks + at;
        cli_put(stream, "%s{\"velo_track\":%" PRIu32 ",\"hits\":[", at ? "," : "", track->velo_track);
        put_ids(stream, track->hits, track->hit_count, ",");
        put_real(stream, "],\"qop\":", track->qop), put_real(stream, ",\"chi2\":", track->chi2);
        put_real(stream, ",\"x\":", track->x), put_real(stream, ",\"y\":", track->y),
            put_real(stream, ",\"tx\":", track->tx);
        cli_put(stream, "}");
    }
    cli_put(stream, "],\"vertices\":[");
    for (int64_t at = 0; at < result->vertex_count; at++) {
        const raddle_primary_vertex *vertex = result->vertices + at;
        put_real(stream, at ? ",{\"x\":" : "{\"x\":", vertex->x), put_real(stream, ",\"y\":", vertex->y),
            put_real(stream, ",\"z\":", vertex->z);
        put_reals(stream, "covariance", vertex->covariance, CLI_COUNT(vertex->covariance));
        put_real(stream, ",\"chi2\":", vertex->chi2), put_real(stream, ",\"tracks\":", vertex->tracks);
        cli_put(stream, "}");
    }
    cli_put(stream, "]");
    if (result->narrowed_tracks) cli_put(stream, ",\"narrowed_tracks\":%" PRId64, result->narrowed_tracks);
    if (result->velo_hits.id) put_hits(stream, &result->velo_hits, &result->ut_hits);
    cli_put(stream, "}\n");
}

void cli_put_failure_json(FILE *stream, const char *name, const char *reason) {
    cli_put(stream, "{\"event\":");
    put_string(stream, name);
    cli_put(stream, ",\"error\":");
    put_string(stream, reason);
    cli_put(stream, ",\"velo_tracks\":[],\"ut_tracks\":[],\"vertices\":[]}\n");
}

const char cli_track_header[] = "event,track,hits,x,y,z,tx,ty,chi2,backward,vertex,ut_hits,qop,ut_chi2\n";
const char cli_vertex_header[] = "event,vertex,x,y,z,sigma_x,sigma_y,sigma_z,chi2,tracks\n";

static void start_row(FILE *stream, const char *name, int64_t number) {
    const bool is_formula = cli_is_formula(name);
    const char *quote = is_formula || strpbrk(name, ",\"\r\n") ? "\"" : "";
    cli_put(stream, "%s%s", quote, is_formula ? "'" : "");
    for (; *name; name++) cli_put(stream, *name == '"' ? "\"%c" : "%c", *name);
    cli_put(stream, "%s,%" PRId64 ",", quote, number);
}

void cli_put_track_rows(FILE *stream, const char *name, const raddle_track_result *result, bool has_fits) {
    const raddle_ut_track *ut = result->ut_tracks; /* they are in the order of their VELO tracks */
    for (int64_t at = 0; at < result->velo_track_count; at++) {
        const raddle_velo_track *track = result->velo_tracks + at;
        start_row(stream, name, at);
        put_ids(stream, result->track_hits + track->first_hit, track->hit_count, " ");
        if (has_fits)
            cli_put(stream, ",%.9g,%.9g,%.9g,%.9g,%.9g,%.9g,%d,%d,", track->x, track->y, track->z, track->tx, track->ty,
                    track->chi2, track->is_backward, (int)track->vertex);
        else cli_put(stream, ",,,,,,,,,");
        if (ut < result->ut_tracks + result->ut_track_count && ut->velo_track == at) {
            put_ids(stream, ut->hits, ut->hit_count, " ");
            cli_put(stream, ",%.9g,%.9g\n", ut->qop, ut->chi2);
            ut++;
        } else cli_put(stream, ",,\n");
    }
}

void cli_put_vertex_rows(FILE *stream, const char *name, const raddle_track_result *result) {
    for (int64_t at = 0; at < result->vertex_count; at++) {
        const raddle_primary_vertex *vertex = result->vertices + at;
        start_row(stream, name, at);
        cli_put(stream, "%.9g,%.9g,%.9g,%.9g,%.9g,%.9g,%.9g,%.9g\n", vertex->x, vertex->y, vertex->z,
                sqrtf(vertex->covariance[0]), sqrtf(vertex->covariance[2]), sqrtf(vertex->covariance[5]), vertex->chi2,
                vertex->tracks);
    }
}
