/* One target's turn: searches for the values of its promising methods, and then the finals. */
#ifndef RD_TUNE_TURN_H
#define RD_TUNE_TURN_H

#include "tune/run.h"

/* Searches until the position's target_end, or until it has stalled for this `patience`. `is_finished` is set if
 * nothing worth trying is left. */
raddle_status rd_take_turn(rd_tune_run *run, const rd_target *target, double patience, bool *is_finished);

#endif
