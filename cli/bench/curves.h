/* An index's recall and speed over a range of settings, as rows and as lines of a chart. */
#ifndef CLI_BENCH_CURVES_H
#define CLI_BENCH_CURVES_H

#include "chart.h"
#include "recall.h"
#include "settings.h"
#include "workload.h"

typedef struct {
    raddle_index *index;
    double train_seconds, add_seconds, build_seconds; /* 0 where not known */
    bool is_tuned;                                    /* its own settings were chosen for a recall */
} cli_subject;

typedef struct {
    const cli_workload *work;
    cli_setting_lists settings; /* those that the user listed */
    cli_reals recalls;          /* if there are any, only the least settings that reach each are timed */
    cli_recall recall;
    cli_answers answers;
    cli_chart chart;
} cli_tracer;

/* Reports every k and batch size of the workload. */
cli_outcome cli_trace(cli_tracer *tracer, const cli_subject *subject);

/* The same for the index whose answers are the truth, straight after it gave them. */
cli_outcome cli_trace_exact(cli_tracer *tracer, const cli_subject *subject);

void cli_tracer_free(cli_tracer *tracer);

#endif
