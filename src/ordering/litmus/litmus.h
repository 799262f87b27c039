/* One litmus test beside its weakened twin, and the verdict. */
#ifndef RD_ORDERING_LITMUS_H
#define RD_ORDERING_LITMUS_H

#include <raddle/ordering.h>

#include "base/progress.h"
#include "ordering/litmus/trial.h"

enum { RD_COUNTS_TEXT_BYTES = 2048 };

typedef struct {
    rd_litmus_program program;
    bool allowed[RD_OUTCOMES];
    int64_t counts[RD_OUTCOMES];
    char text[RD_COUNTS_TEXT_BYTES];
} rd_litmus_side;

typedef struct {
    const rd_litmus_test *test;
    rd_litmus_side strong, twin;
} rd_litmus_pair;

void rd_litmus_prepare(const rd_litmus_test *test, rd_litmus_pair *pair);

/* Launches both at least once, and adds to their counts. */
raddle_status rd_litmus_run(rd_litmus_rig *rig, rd_litmus_pair *pair, double seconds, const rd_progress *progress);

/* The result's text lives in the pair. */
raddle_litmus_result rd_litmus_judge(rd_litmus_pair *pair);

#endif
