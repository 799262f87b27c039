/* Axes, and the places of points between them. */
#include <math.h>

#include "page.h"
#include "text_file.h"

enum { LEFT = 58, RIGHT = 16, TOP = 8, BOTTOM = 42 };

static double x_of(const cli_plot *plot, double x) {
    return LEFT + (x - plot->x.low) / (plot->x.high - plot->x.low) * (plot->width - LEFT - RIGHT);
}

static double y_of(const cli_plot *plot, double y) {
    return TOP + (plot->y.high - y) / (plot->y.high - plot->y.low) * (plot->height - TOP - BOTTOM);
}

void cli_plot_point(const cli_plot *plot, char command, double x, double y) {
    cli_put(plot->stream, "%c%.1f %.1f", command, fmin(fmax(x_of(plot, x), -1e5), 1e5),
            fmin(fmax(y_of(plot, y), -1e5), 1e5));
}

static int first_mark(const cli_axis *axis) { return (int)ceil(axis->low / axis->step); }
static int last_mark(const cli_axis *axis) { return (int)floor(axis->high / axis->step); }
static double shown(const cli_axis *axis, int mark) {
    return axis->is_power_of_2 ? exp2(mark * axis->step) : mark * axis->step;
}

void cli_plot_begin(const cli_plot *plot, const char *title) {
    FILE *to = plot->stream;
    const int right = plot->width - RIGHT, bottom = plot->height - BOTTOM;
    cli_put(to, "<figure style='width:%dpx'><figcaption>%s</figcaption><svg role='img' viewBox='0 0 %d %d'>\n",
            plot->width, title, plot->width, plot->height);
    for (int mark = first_mark(&plot->x); mark <= last_mark(&plot->x); mark++) {
        const double x = x_of(plot, mark * plot->x.step);
        cli_put(to, "<path class='grid' d='M%.1f %dV%d'/><text x='%.1f' y='%d'>%g</text>\n", x, TOP, bottom, x,
                bottom + 16, shown(&plot->x, mark));
    }
    for (int mark = first_mark(&plot->y); mark <= last_mark(&plot->y); mark++) {
        const double y = y_of(plot, mark * plot->y.step);
        cli_put(to, "<path class='grid' d='M%d %.1fH%d'/><text class='end' x='%d' y='%.1f'>%g</text>\n", LEFT, y, right,
                LEFT - 6, y + 4, shown(&plot->y, mark));
    }
    cli_put(to, "<text x='%d' y='%d'>%s</text>", (LEFT + right) / 2, bottom + 35, plot->x.label);
    cli_put(to, "<text transform='translate(14 %d) rotate(-90)'>%s</text>\n", (TOP + bottom) / 2, plot->y.label);
    /* An inner picture cuts off what strays beyond the axes. */
    cli_put(to, "<svg x='%d' width='%d' height='%d' viewBox='%d 0 %d %d'>\n", LEFT, right - LEFT, bottom + 2, LEFT,
            right - LEFT, bottom + 2);
}

void cli_plot_end(const cli_plot *plot) { cli_put(plot->stream, "</svg></svg></figure>\n"); }
