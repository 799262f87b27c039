/* The report: one page of HTML, whose pictures are inline SVG. */
#ifndef CLI_TRACK_PAGE_H
#define CLI_TRACK_PAGE_H

#include <stdio.h>

#include "score.h"

typedef struct {
    const char *label;
    double low, high, step; /* between marks */
    bool is_power_of_2;     /* marks show 2 to the power of their value */
} cli_axis;

/* A picture with axes, into which the caller draws. */
typedef struct {
    FILE *stream;
    int width, height;
    cli_axis x, y;
} cli_plot;

void cli_plot_begin(const cli_plot *plot, const char *title);
void cli_plot_end(const cli_plot *plot);

/* Writes a command of an SVG path, with the point's place in the picture. */
void cli_plot_point(const cli_plot *plot, char command, double x, double y);

/* The page is written in this order, as the events go by. */
void cli_page_begin(FILE *stream);

/* It needs the event's hits and fits. `is_ghost` may be NULL. */
void cli_page_display(FILE *stream, const raddle_track_record *record, const raddle_track_result *result,
                      const bool *is_ghost);
void cli_page_end(FILE *stream, const char *summary, const cli_score *score);

#endif
