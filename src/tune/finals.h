/* Choosing a target's values and variant. The fastest of many single measurements is partly luck, so the leaders and
 * the incumbent are checked and timed again, in turns, and the incumbent stays unless it clearly loses. */
#ifndef RD_TUNE_FINALS_H
#define RD_TUNE_FINALS_H

#include "tune/contest.h"

/* There is a contest for each of the target's methods. `incumbent` is the number of the one in use. */
raddle_status rd_hold_finals(rd_tune_run *run, const rd_target *target, rd_contest *contests, int incumbent);

enum { RD_MOST_ROUNDS = 9 };

/* Whether the first samples clearly beat the second, which were taken by turns with them. */
bool rd_clearly_faster(const double *challenger, const double *incumbent, int rounds);

#endif
