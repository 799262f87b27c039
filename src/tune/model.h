/* A model of how cost varies over points, which picks those most worth measuring next. */
#ifndef RD_TUNE_MODEL_H
#define RD_TUNE_MODEL_H

#include "device/tunables.h"

typedef struct {
    float place[RD_MAX_TUNABLES]; /* each from 0 to 1 */
    double cost;                  /* if it is measured */
} rd_model_point;

/* The first `measured` points have costs, and point `anchor` is believed to be good. Writes the numbers of `wanted`
 * others, of which there must be so many, the most promising first. */
raddle_status rd_model_pick(const rd_model_point *points, int count, int measured, int dimensions, int anchor,
                            int wanted, int *picked);

#endif
