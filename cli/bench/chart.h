/* Recall against speed, drawn as an SVG file. */
#ifndef CLI_BENCH_CHART_H
#define CLI_BENCH_CHART_H

#include "settings.h"

typedef struct {
    char name[400];
    bool is_exact; /* drawn as a level, across all recalls */
} cli_chart_line;

typedef struct {
    int line;
    double recall, rate;
    cli_phrase settings;
} cli_chart_point;

/* All zeros is an empty one. */
typedef struct {
    int64_t k; /* 0 if the lines differ in it */
    int line_count, point_count;
    cli_chart_line *lines;
    cli_chart_point *points;
} cli_chart;

cli_outcome cli_chart_add_line(cli_chart *chart, const cli_chart_line *line);
cli_outcome cli_chart_add_point(cli_chart *chart, const cli_chart_point *point);
void cli_chart_free(cli_chart *chart);

/* Fails if the file could not be written, and changes nothing. */
cli_outcome cli_chart_check_path(const char *path);

cli_outcome cli_chart_write(const cli_chart *chart, const char *title, const char *subtitle, const char *path);

#endif
