/* The report's frame, and its curves of efficiency and resolution. */
#include "page.h"

#include <math.h>

#include "table.h"
#include "text_file.h"

enum { WIDTH = 560, HEIGHT = 320, FEWEST_FOR_RESOLUTION = 10, MERGED_BINS = 40 };

void cli_page_begin(FILE *stream) {
    cli_put(
        stream,
        "<!DOCTYPE html>\n<html lang='en'><head><meta charset='utf-8'><meta name='viewport' "
        "content='width=device-width'>\n"
        "<title>Raddle tracking report</title><style>\n"
        "body{font:15px/1.4 system-ui,sans-serif;color:#222;background:#fff;max-width:1140px;margin:24px "
        "auto;padding:0 12px;display:flex;flex-direction:column}\n"
        "section{display:flex;flex-wrap:wrap;gap:0 16px}h1,h2,p,pre{width:100%%;margin:8px "
        "0}pre{overflow-x:auto;font-size:13px}\n"
        "#curves{order:1}#display{order:2}#table{order:3}figure{margin:8px 0;max-width:100%%}\n"
        "text{font-size:12px;fill:#444;text-anchor:middle}.end{text-anchor:end}\n"
        "path{fill:none;stroke:currentColor;stroke-linecap:round}.grid{color:#e6e6e6}.hit{color:#999;stroke-width:2}\n"
        ".blue{color:#0072b2}.orange{color:#d55e00}.green{color:#009e73}.ghost{color:#e0007a}.dot{stroke-width:7}\n"
        ".track{opacity:.65}.track.ghost,.track:hover{opacity:1;stroke-width:2.5}.vertex{color:#000;stroke-width:7}\n"
        "</style></head><body>\n");
}

static void put_marker(const cli_plot *plot, const char *colour, double x, double y, double low, double high) {
    cli_put(plot->stream, "<path class='%s' d='", colour);
    cli_plot_point(plot, 'M', x, low), cli_plot_point(plot, 'L', x, high);
    cli_put(plot->stream, "'/><path class='dot %s' d='", colour);
    cli_plot_point(plot, 'M', x, y);
    cli_put(plot->stream, "h0'><title>%.1f%%</title></path>\n", y);
}

static const cli_axis p_axis = {"true p (GeV)", 0.5, 6.5, 1, true};
static double p_centre(int bin) { return log2(cli_p_edge(bin + 0.5)); }

/* The bars are Wilson's intervals of one standard deviation. */
static void put_efficiency(FILE *stream, const cli_score *score, bool is_by_p) {
    const cli_plot plot = {stream,
                           WIDTH,
                           HEIGHT,
                           is_by_p ? p_axis : (cli_axis){"true &eta;", 2, 5, 0.5, false},
                           {"efficiency (%)", 0, 100, 20, false}};
    cli_plot_begin(&plot,
                   score->events[CLI_VELO_UT]
                       ? "Long particles found as <b class='blue'>VELO</b> and <b class='orange'>VELO-UT</b> tracks"
                       : "Long particles found as VELO tracks");
    for (int kind = 0; kind < CLI_TRACK_KINDS; kind++)
        for (int bin = 0; bin < CLI_CURVE_BINS; bin++) {
            const cli_share share = (is_by_p ? score->tracks[kind].by_p : score->tracks[kind].by_eta)[bin];
            if (!share.wanted) continue;
            const double found = (double)share.found, all = (double)share.wanted,
                         spread = sqrt(found * (all - found) / all + 0.25);
            put_marker(&plot, kind == CLI_VELO ? "blue" : "orange", is_by_p ? p_centre(bin) : cli_eta_edge(bin + 0.5),
                       cli_percent(share), 100 * (found + 0.5 - spread) / (all + 1),
                       100 * (found + 0.5 + spread) / (all + 1));
        }
    cli_plot_end(&plot);
}

static void put_errors(FILE *stream, const cli_errors *errors) {
    double shares[2000 / MERGED_BINS] = {0}, tallest = 0;
    for (int bin = 0; bin < CLI_COUNT(shares) * MERGED_BINS; bin++)
        tallest = fmax(tallest, shares[bin / MERGED_BINS] += 100 * (double)errors->bins[bin] / (double)errors->count);
    const cli_plot plot = {stream,
                           WIDTH,
                           HEIGHT,
                           {"p / true p - 1 (%)", -100, 100, 25, false},
                           {"tracks (%)", 0, 1.1 * tallest + 1, tallest > 15 ? 10 : 2, false}};
    cli_plot_begin(&plot, "The error in momentum of long particles");
    cli_put(stream, "<path class='orange' stroke-width='2' d='");
    for (int bin = 0; bin < CLI_COUNT(shares); bin++) {
        cli_plot_point(&plot, bin ? 'L' : 'M', 0.1 * MERGED_BINS * bin - 100, shares[bin]);
        cli_plot_point(&plot, 'L', 0.1 * MERGED_BINS * (bin + 1) - 100, shares[bin]);
    }
    cli_put(stream, "'/>\n");
    cli_plot_end(&plot);
}

static void put_resolution(FILE *stream, const cli_score *score) {
    const cli_plot plot = {stream, WIDTH, HEIGHT, p_axis, {"% of p", -30, 70, 10, false}};
    cli_plot_begin(&plot, "Its <b class='orange'>resolution</b> and <b class='green'>bias</b>");
    for (int bin = 0; bin < CLI_CURVE_BINS; bin++) {
        const cli_errors *errors = score->errors_by_p + bin;
        if (errors->count < FEWEST_FOR_RESOLUTION) continue;
        const double width = cli_resolution(errors), bias = cli_bias(errors),
                     error = width / sqrt((double)errors->count);
        put_marker(&plot, "orange", p_centre(bin), width, width - error, width + error);
        put_marker(&plot, "green", p_centre(bin), bias, bias - 1.25 * error, bias + 1.25 * error);
    }
    cli_plot_end(&plot);
}

void cli_page_end(FILE *stream, const char *summary, const cli_score *score) {
    cli_put(stream, "<header><h1>Tracking report</h1><p>");
    cli_put_markup(stream, summary);
    cli_put(stream, "</p></header>\n<section id='curves'>\n");
    if (score->events[CLI_VELO]) {
        cli_put(stream, "<h2>Efficiency</h2>\n");
        put_efficiency(stream, score, true), put_efficiency(stream, score, false);
    } else cli_put(stream, "<p>Efficiency and resolution need the events' truth, which --truth names.</p>\n");
    if (score->errors.count) {
        cli_put(stream, "<h2>Momentum</h2>\n");
        put_errors(stream, &score->errors), put_resolution(stream, score);
    }
    cli_put(stream, "</section>\n");
    if (score->events[CLI_VELO] || score->vertex_events) {
        cli_put(stream, "<section id='table'><h2>Against the truth</h2><pre>");
        cli_print_score(stream, score);
        cli_put(stream, "</pre></section>\n");
    }
    cli_put(stream, "</body></html>\n");
}
