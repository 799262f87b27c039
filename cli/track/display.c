/* The event display: hits, tracks and vertices, seen from above and along the beam. */
#include <math.h>

#include "page.h"
#include "text_file.h"

typedef struct {
    const raddle_track_result *result;
    const bool *is_ghost;
} scene;

static int64_t index_of(const uint32_t *ids, int64_t count, uint32_t id) {
    int64_t at = 0;
    while (at + 1 < count && ids[at] != id) at++;
    return at;
}

static void put_dots(const cli_plot *plot, const float *across, const float *up, int64_t count) {
    cli_put(plot->stream, "<path class='hit' d='");
    for (int64_t at = 0; at < count; at++) {
        cli_plot_point(plot, 'M', across[at], up[at]);
        cli_put(plot->stream, "h0");
    }
    cli_put(plot->stream, "'/>\n");
}

static void put_velo(const cli_plot *plot, const scene *event, const float *across, const float *up) {
    const raddle_track_result *result = event->result;
    put_dots(plot, across, up, result->velo_hits.count);
    for (int64_t number = 0; number < result->velo_track_count; number++) {
        const raddle_velo_track *track = result->velo_tracks + number;
        cli_put(plot->stream, "<path class='track %s' d='",
                event->is_ghost && event->is_ghost[number] ? "ghost"
                : track->is_backward                       ? "green"
                                                           : "blue");
        for (uint32_t at = 0; at < track->hit_count; at++) {
            const int64_t hit =
                index_of(result->velo_hits.id, result->velo_hits.count, result->track_hits[track->first_hit + at]);
            cli_plot_point(plot, at ? 'L' : 'M', across[hit], up[hit]);
        }
        cli_put(plot->stream, "'><title>Track %" PRId64 ": %d hits, from z = %.1f mm</title></path>\n", number,
                track->hit_count, track->z);
    }
}

static void put_vertices(const cli_plot *plot, const raddle_track_result *result) {
    for (const raddle_primary_vertex *vertex = result->vertices; vertex < result->vertices + result->vertex_count;
         vertex++) {
        cli_put(plot->stream, "<path class='vertex' d='");
        cli_plot_point(plot, 'M', vertex->z, vertex->x);
        cli_put(plot->stream, "h0'><title>Vertex at z = %.2f mm, with %.0f tracks</title></path>\n", vertex->z,
                vertex->tracks);
    }
}

/* Each track is drawn along its VELO line, and from a kink in the field to its hits. */
static void put_ut(const cli_plot *plot, const raddle_track_result *result) {
    const double kink_z = 1780, tilts[] = {0, 0.0875, -0.0875, 0};
    const raddle_ut_hits *hits = &result->ut_hits;
    put_dots(plot, result->velo_hits.z, result->velo_hits.x, result->velo_hits.count);
    put_dots(plot, hits->z, hits->x_at_y0, hits->count);
    for (const raddle_ut_track *ut = result->ut_tracks; ut < result->ut_tracks + result->ut_track_count; ut++) {
        const raddle_velo_track *track = result->velo_tracks + ut->velo_track;
        cli_put(plot->stream, "<path class='track %s' d='", ut->qop > 0 ? "orange" : "blue");
        cli_plot_point(plot, 'M', track->z, track->x);
        cli_plot_point(plot, 'L', kink_z, track->x + track->tx * (kink_z - track->z));
        for (uint32_t at = 0; at < ut->hit_count; at++) {
            const int64_t hit = index_of(hits->id, hits->count, ut->hits[at]);
            cli_plot_point(plot, 'L', hits->z[hit],
                           hits->x_at_y0[hit] +
                               tilts[hits->layer[hit]] * (track->y + track->ty * (hits->z[hit] - track->z)));
        }
        cli_put(plot->stream, "'><title>Track %" PRIu32 ": p = %.1f GeV</title></path>\n", ut->velo_track,
                1e-3 / fabsf(ut->qop));
    }
}

void cli_page_display(FILE *stream, const raddle_track_record *record, const raddle_track_result *result,
                      const bool *is_ghost) {
    const scene event = {result, is_ghost};
    const raddle_velo_hits *hits = &result->velo_hits;
    cli_put(stream, "<section id='display'><h2>Event ");
    cli_put_markup(stream, record->name);
    cli_put(stream,
            "</h2><p>%" PRId64 " VELO hits, %" PRId64 " VELO tracks, %" PRId64 " vertices and %" PRId64
            " VELO-UT tracks. Point at one to read about it.</p>\n",
            hits->count, result->velo_track_count, result->vertex_count, result->ut_track_count);
    const cli_plot above = {stream, 720, 376, {"z (mm)", -310, 780, 100, false}, {"x (mm)", -50, 50, 10, false}};
    cli_plot_begin(&above, is_ghost ? "The VELO from above: <b class='blue'>forward</b>, <b class='green'>backward</b> "
                                      "and <b class='ghost'>ghost</b> tracks, and vertices"
                                    : "The VELO from above: <b class='blue'>forward</b> and <b "
                                      "class='green'>backward</b> tracks, and vertices");
    put_velo(&above, &event, hits->z, hits->x);
    put_vertices(&above, result);
    cli_plot_end(&above);
    const cli_plot along = {stream, 400, 376, {"x (mm)", -50, 50, 25, false}, {"y (mm)", -50, 50, 25, false}};
    cli_plot_begin(&along, "Along the beam");
    put_velo(&along, &event, hits->x, hits->y);
    cli_plot_end(&along);
    if (result->ut_track_count) {
        const cli_plot whole = {
            stream, 1136, 420, {"z (mm)", -310, 2700, 250, false}, {"x (mm)", -800, 800, 200, false}};
        cli_plot_begin(&whole,
                       "VELO-UT tracks from above: <b class='orange'>positive</b> and <b class='blue'>negative</b>");
        put_ut(&whole, result);
        put_vertices(&whole, result);
        cli_plot_end(&whole);
    }
    cli_put(stream, "</section>\n");
}
