/* A Gaussian process, and the lowest confidence bound. A batch is picked one point at a time, each as if the earlier
 * ones had come out as predicted, which spreads it: Desautels, Krause and Burdick, "Parallelizing Exploration-
 * Exploitation Tradeoffs in Gaussian Process Bandit Optimization", 2014. */
#include "tune/model.h"

#include <math.h>

#include "base/error.h"
#include "base/memory.h"

/* Costs are scaled to a deviation of 1. */
#define NOISE_VARIANCE 0.02
#define OPTIMISM 2.0 /* deviations */
#define PULL 0.5     /* the cost expected of a unit of distance from the anchor; twice that while nothing is measured */

typedef struct {
    const rd_model_point *points;
    int count, dimensions, steps, most_steps;
    double *mean, *variance;
    double *factor; /* a row for each point: the Cholesky factor of the covariances, one column a step */
} process;

static double distance(const process *p, int a, int b) {
    double sum = 0;
    for (int d = 0; d < p->dimensions; d++) sum += fabsf(p->points[a].place[d] - p->points[b].place[d]);
    return sum;
}

/* Matern's, with a smoothness of 3/2, in each dimension. */
static double covariance(const process *p, int a, int b) {
    const double rate = 7 / sqrt(p->dimensions);
    double product = 1;
    for (int d = 0; d < p->dimensions; d++) product *= 1 + rate * fabsf(p->points[a].place[d] - p->points[b].place[d]);
    return product * exp(-rate * distance(p, a, b));
}

static void learn(process *p, int point, double cost) {
    const double *own = p->factor + (ptrdiff_t)point * p->most_steps;
    const double deviation = sqrt(p->variance[point] + NOISE_VARIANCE), surprise = (cost - p->mean[point]) / deviation;
    for (int i = 0; i < p->count; i++) {
        double *row = p->factor + (ptrdiff_t)i * p->most_steps, shared = covariance(p, point, i);
        for (int step = 0; step < p->steps; step++) shared -= own[step] * row[step];
        row[p->steps] = shared / deviation;
        p->mean[i] += row[p->steps] * surprise;
        p->variance[i] = fmax(p->variance[i] - row[p->steps] * row[p->steps], 0);
    }
    p->steps++;
}

static void learn_measured(process *p, int measured) {
    double average = 0, squares = 0;
    for (int i = 0; i < measured; i++) average += p->points[i].cost / measured;
    for (int i = 0; i < measured; i++) squares += pow(p->points[i].cost - average, 2) / measured;
    for (int i = 0; i < measured; i++) learn(p, i, (p->points[i].cost - average) / (sqrt(squares) + 1e-9));
}

raddle_status rd_model_pick(const rd_model_point *points, int count, int measured, int dimensions, int anchor,
                            int wanted, int *picked) {
    double *memory = rd_allocate((int64_t)count * (measured + wanted + 2), sizeof *memory);
    if (!memory) return RADDLE_NO_MEMORY;
    process p = {points, count, dimensions, 0, measured + wanted, memory, memory + count, memory + count + count};
    for (int i = 0; i < count; i++) {
        p.mean[i] = (measured ? PULL : 2 * PULL) * distance(&p, anchor, i) / sqrt(dimensions);
        p.variance[i] = 1;
    }
    learn_measured(&p, measured);
    for (int n = 0; n < wanted; n++) {
        double lowest = INFINITY;
        for (int i = measured; i < count; i++) {
            const double bound = p.mean[i] - OPTIMISM * sqrt(p.variance[i]);
            if (bound < lowest) lowest = bound, picked[n] = i;
        }
        learn(&p, picked[n], p.mean[picked[n]]);
        p.mean[picked[n]] = INFINITY;
    }
    free(memory);
    return RADDLE_OK;
}
