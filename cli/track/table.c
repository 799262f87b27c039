#include "table.h"

#include <math.h>

#include "report.h"
#include "text_file.h"

static const char *const kind_names[CLI_TRACK_KINDS] = {"VELO", "VELO-UT"};

typedef struct {
    double efficiency, clones, purity, hit_efficiency;
} rates;

static rates rates_of(const cli_category_score *sums) {
    const int64_t matches = sums->particles.found + sums->clones;
    const double each = matches ? 100 / (double)matches : NAN;
    return (rates){cli_percent(sums->particles), (double)sums->clones * each, sums->purity * each,
                   sums->hit_efficiency * each};
}

static double vertex_error(const cli_score *score, int axis) {
    return score->vertices.found ? sqrt(score->vertex_squares[axis] / (double)score->vertices.found) : NAN;
}

static void put_percent(FILE *stream, int width, double percent) {
    if (isnan(percent)) cli_put(stream, " %*s", width + 1, "-");
    else cli_put(stream, " %*.2f%%", width, percent);
}

static void put_share(FILE *stream, const char *name, cli_share share) {
    cli_put(stream, "  %-29s %8" PRId64 " of %8" PRId64, name, share.found, share.wanted);
    put_percent(stream, 6, cli_percent(share));
}

static void put_line(FILE *stream, const char *name, cli_share share) {
    put_share(stream, name, share);
    cli_put(stream, "\n");
}

static void print_tracks(FILE *stream, const cli_score *score, int kind) {
    char title[64];
    (void)snprintf(title, sizeof title, "%s tracks in %" PRId64 " events", kind_names[kind], score->events[kind]);
    cli_put(stream, "%-49s efficiency  clones  purity  hits found\n", title);
    for (int category = 0; category < CLI_CATEGORIES; category++) {
        const cli_category_score *sums = score->tracks[kind].categories + category;
        if (!sums->particles.wanted) continue;
        const rates of = rates_of(sums);
        put_share(stream, cli_categories[category].name, sums->particles);
        put_percent(stream, 6, of.clones), put_percent(stream, 6, of.purity),
            put_percent(stream, 10, of.hit_efficiency);
        cli_put(stream, "\n");
    }
    put_line(stream, "ghosts", score->tracks[kind].ghosts);
}

void cli_print_score(FILE *stream, const cli_score *score) {
    if (score->events[CLI_VELO]) print_tracks(stream, score, CLI_VELO);
    if (score->events[CLI_VELO_UT]) {
        cli_put(stream, "\n");
        print_tracks(stream, score, CLI_VELO_UT);
    }
    if (score->errors.count) {
        put_line(stream, "right charge", (cli_share){score->right_charges, score->errors.count});
        cli_put(stream, "  momentum resolution %.1f%%, bias %+.1f%%\n", cli_resolution(&score->errors),
                cli_bias(&score->errors));
    }
    if (!score->vertex_events) return;
    cli_put(stream, "%sVertices in %" PRId64 " events\n", score->events[CLI_VELO] ? "\n" : "", score->vertex_events);
    put_line(stream, "all", score->vertices);
    put_line(stream, "isolated", score->isolated_vertices);
    put_line(stream, "false", score->false_vertices);
    if (score->vertices.found)
        cli_put(stream, "  RMS error %.3f mm in x, %.3f in y, %.3f in z\n", vertex_error(score, 0),
                vertex_error(score, 1), vertex_error(score, 2));
}

void cli_report_score(const cli_score *score) {
    for (int kind = 0; kind < CLI_TRACK_KINDS && score->events[kind]; kind++) {
        const cli_track_score *tracks = score->tracks + kind;
        for (int category = 0; category < CLI_CATEGORIES; category++) {
            const cli_category_score *sums = tracks->categories + category;
            const rates of = rates_of(sums);
            cli_report_row("efficiency", (cli_field[]){cli_text("tracks", kind_names[kind]),
                                                       cli_text("category", cli_categories[category].name),
                                                       cli_count("found", sums->particles.found),
                                                       cli_count("particles", sums->particles.wanted),
                                                       cli_number("efficiency_percent", of.efficiency),
                                                       cli_number("clone_percent", of.clones),
                                                       cli_number("purity_percent", of.purity),
                                                       cli_number("hit_efficiency_percent", of.hit_efficiency),
                                                       {0}});
        }
        cli_report_row("ghosts", (cli_field[]){cli_text("tracks", kind_names[kind]),
                                               cli_count("ghosts", tracks->ghosts.found),
                                               cli_count("of", tracks->ghosts.wanted),
                                               cli_number("ghost_percent", cli_percent(tracks->ghosts)),
                                               {0}});
    }
    const bool has_vertices = score->vertex_events > 0;
    cli_report_summary((cli_field[]){
        cli_number("p_resolution_percent", cli_resolution(&score->errors)),
        cli_number("p_bias_percent", cli_bias(&score->errors)),
        cli_number("right_charge_percent", cli_percent((cli_share){score->right_charges, score->errors.count})),
        cli_when(has_vertices, cli_count("true_vertices", score->vertices.wanted)),
        cli_when(has_vertices, cli_count("found_vertices", score->vertices.found)),
        cli_when(has_vertices, cli_count("false_vertices", score->false_vertices.found)),
        cli_number("vertex_z_error", vertex_error(score, 2)),
        {0}});
}
