/* Speed is on a logarithmic scale. So is the share that was missed, which spreads out the recalls that people want. */
#include "chart.h"

#include <errno.h>
#include <libgen.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "text_file.h"

enum { WIDTH = 860, LEFT = 84, RIGHT = 830, TOP = 72, BOTTOM = 472, KEY_TOP = BOTTOM + 72, KEY_STEP = 20 };

#define LEAST_MISSED 5e-4 /* keeps a recall of 1 on the page */

/* Okabe and Ito's, which the colour-blind can tell apart. */
static const char *const colours[] = {"#0072b2", "#d55e00", "#009e73", "#cc79a7", "#e69f00", "#56b4e9", "#000000"};
static const char *const dashes[] = {"none", "7 3", "2 3"};

static const double recall_marks[] = {0, 0.5, 0.7, 0.8, 0.9, 0.95, 0.98, 0.99, 0.995, 0.999, 1};

static cli_outcome grow(void **items, int count, size_t size) {
    void *larger = realloc(*items, (size_t)(count + 1) * size);
    if (!larger) return cli_fail("out of memory");
    *items = larger;
    return CLI_OK;
}

cli_outcome cli_chart_add_line(cli_chart *chart, const cli_chart_line *line) {
    CLI_TRY(grow((void **)&chart->lines, chart->line_count, sizeof *line));
    chart->lines[chart->line_count++] = *line;
    return CLI_OK;
}

cli_outcome cli_chart_add_point(cli_chart *chart, const cli_chart_point *point) {
    CLI_TRY(grow((void **)&chart->points, chart->point_count, sizeof *point));
    int at = chart->point_count++;
    for (; at > 0 && chart->points[at - 1].recall > point->recall; at--) chart->points[at] = chart->points[at - 1];
    chart->points[at] = *point;
    return CLI_OK;
}

void cli_chart_free(cli_chart *chart) {
    free(chart->lines);
    free(chart->points);
    *chart = (cli_chart){0};
}

typedef struct {
    FILE *file;
    int first_mark;            /* of the recalls */
    int first_step, last_step; /* of the rates */
} canvas;

#define put(page, ...) ((void)fprintf((page)->file, __VA_ARGS__))

/* 1, 2, 5, 10, 20 and so on, for steps from 0. */
static double rate_mark(int step) {
    const int decade = (int)floor(step / 3.0);
    return (const double[]){1, 2, 5}[step - 3 * decade] * pow(10, decade);
}

static double stretch(double recall) { return -log(1 - recall + LEAST_MISSED); }

static double x_of(const canvas *page, double recall) {
    const double first = stretch(recall_marks[page->first_mark]);
    return LEFT + (RIGHT - LEFT) * (stretch(recall) - first) / (stretch(1) - first);
}

static double y_of(const canvas *page, double rate) {
    const double lowest = rate_mark(page->first_step);
    return BOTTOM - (BOTTOM - TOP) * log(rate / lowest) / log(rate_mark(page->last_step) / lowest);
}

static void fit(canvas *page, const cli_chart *chart) {
    double least_recall = 0.9, slowest = chart->point_count ? INFINITY : 10, fastest = 0;
    for (int i = 0; i < chart->point_count; i++) {
        least_recall = fmin(least_recall, chart->points[i].recall);
        slowest = fmin(slowest, chart->points[i].rate);
        fastest = fmax(fastest, chart->points[i].rate);
    }
    while (recall_marks[page->first_mark + 1] <= least_recall) page->first_mark++;
    for (page->first_step = -12; rate_mark(page->first_step + 1) < 0.95 * slowest;) page->first_step++;
    for (page->last_step = page->first_step + 2; rate_mark(page->last_step) < 1.05 * fastest;) page->last_step++;
}

static void put_label(const canvas *page, int x, int y, const char *attributes, const char *text) {
    put(page, "<text x='%d' y='%d' %s>", x, y, attributes);
    cli_put_markup(page->file, text);
    put(page, "</text>\n");
}

static void put_axes(const canvas *page, int64_t k) {
    for (int mark = page->first_mark; mark < CLI_COUNT(recall_marks); mark++) {
        const double x = x_of(page, recall_marks[mark]);
        put(page, "<path d='M%.1f %dV%d' stroke='#e2e2e2'/>", x, TOP, BOTTOM);
        put(page, "<text x='%.1f' y='%d' text-anchor='middle'>%g</text>\n", x, BOTTOM + 19, recall_marks[mark]);
    }
    for (int step = page->first_step; step <= page->last_step; step++) {
        const double rate = rate_mark(step), y = y_of(page, rate);
        const int thousands = (rate >= 1e3) + (rate >= 1e6);
        put(page, "<path d='M%d %.1fH%d' stroke='#e2e2e2'/>", LEFT, y, RIGHT);
        put(page, "<text x='%d' y='%.1f' text-anchor='end'>%g%s</text>\n", LEFT - 8, y + 4, rate / pow(1e3, thousands),
            (const char *[]){"", "k", "M"}[thousands]);
    }
    put(page, "<path d='M%d %dV%dH%d' fill='none' stroke='#555'/>\n", LEFT, TOP, BOTTOM, RIGHT);
    char name[48] = "Recall";
    if (k) (void)snprintf(name, sizeof name, "Recall of the %" PRId64 " nearest", k);
    put_label(page, (LEFT + RIGHT) / 2, BOTTOM + 42, "text-anchor='middle'", name);
    put_label(page, -(TOP + BOTTOM) / 2, 26, "text-anchor='middle' transform='rotate(-90)'", "Queries a second");
}

static void put_points(const canvas *page, const cli_chart *chart, int line, const char *colour) {
    put(page, "<polyline fill='none' points='");
    for (const cli_chart_point *at = chart->points; at < chart->points + chart->point_count; at++) {
        if (at->line != line) continue;
        if (chart->lines[line].is_exact) put(page, "%d,%.1f ", LEFT, y_of(page, at->rate));
        put(page, "%.1f,%.1f ", x_of(page, at->recall), y_of(page, at->rate));
    }
    put(page, "'/>\n");
    for (const cli_chart_point *at = chart->points; at < chart->points + chart->point_count; at++)
        if (at->line == line)
            put(page,
                "<circle cx='%.1f' cy='%.1f' r='3.5' fill='%s' stroke='none'><title>%s%srecall %.4f, %.0f queries a "
                "second</title></circle>\n",
                x_of(page, at->recall), y_of(page, at->rate), colour, at->settings.text, *at->settings.text ? ": " : "",
                at->recall, at->rate);
}

static void put_lines(const canvas *page, const cli_chart *chart) {
    int levels = 0, curves = 0;
    for (int line = 0; line < chart->line_count; line++) {
        const bool is_exact = chart->lines[line].is_exact;
        const char *colour = is_exact ? "#888888" : colours[curves % CLI_COUNT(colours)];
        const int dash = is_exact ? ++levels : curves++ / CLI_COUNT(colours), y = KEY_TOP + KEY_STEP * line;
        put(page, "<g stroke='%s' stroke-width='2' stroke-dasharray='%s'>\n", colour, dashes[dash % CLI_COUNT(dashes)]);
        put_points(page, chart, line, colour);
        put(page, "<path d='M%d %dh28'/></g>\n", LEFT, y - 4);
        put_label(page, LEFT + 38, y, "", chart->lines[line].name);
    }
}

static cli_outcome cannot_write(const char *path) { return cli_fail("%s: cannot write: %s", path, strerror(errno)); }

cli_outcome cli_chart_check_path(const char *path) {
    struct stat about;
    if (stat(path, &about) == 0) {
        errno = EISDIR;
        return !S_ISDIR(about.st_mode) && access(path, W_OK) == 0 ? CLI_OK : cannot_write(path);
    }
    char *copy = errno == ENOENT && *path ? strdup(path) : NULL;
    const cli_outcome outcome = copy && access(dirname(copy), W_OK) == 0 ? CLI_OK : cannot_write(path);
    free(copy);
    return outcome;
}

cli_outcome cli_chart_write(const cli_chart *chart, const char *title, const char *subtitle, const char *path) {
    canvas page = {.file = fopen(path, "w")};
    if (!page.file) return cannot_write(path);
    fit(&page, chart);
    const int height = KEY_TOP + KEY_STEP * chart->line_count;
    put(&page,
        "<svg xmlns='http://www.w3.org/2000/svg' width='%d' height='%d' viewBox='0 0 %d %d' font-family='sans-serif' "
        "font-size='13' fill='#222'>\n",
        WIDTH, height, WIDTH, height);
    put(&page, "<rect width='100%%' height='100%%' fill='white'/>\n");
    put_label(&page, LEFT, 30, "font-size='17' font-weight='bold'", title);
    put_label(&page, LEFT, 52, "font-size='12' fill='#555'", subtitle);
    put_axes(&page, chart->k);
    put_lines(&page, chart);
    put(&page, "</svg>\n");
    const bool failed = ferror(page.file);
    return fclose(page.file) || failed ? cannot_write(path) : CLI_OK;
}
