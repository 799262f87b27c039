/* The configurations of a kernel file that a device can try. */
#ifndef RD_TUNE_SPACE_H
#define RD_TUNE_SPACE_H

#include "device/tuning_text.h"

typedef struct {
    rd_tunables declared;
    rd_requirements requirements;
    int dimensions;              /* parameters with a choice to make */
    int varied[RD_MAX_TUNABLES]; /* their places in `declared` */
    double size;                 /* before the requirements */
} rd_space;

/* Without `compiles` only the settings vary. */
raddle_status rd_space_read(const rd_source *file, bool compiles, rd_space *out);

bool rd_space_allows(const rd_space *space, const rd_configuration *configuration);

/* The defaults, with the varied parameters of `configuration`. */
rd_configuration rd_space_project(const rd_space *space, const rd_configuration *configuration);

/* Each number below the space's size gives another configuration. */
rd_configuration rd_space_point(const rd_space *space, uint64_t number);

int rd_space_choices(const rd_space *space, int dimension);
void rd_space_choose(const rd_space *space, int dimension, int choice, rd_configuration *configuration);

/* For each dimension, from 0 at its least value to 1 at its greatest. */
void rd_space_locate(const rd_space *space, const rd_configuration *configuration, float place[RD_MAX_TUNABLES]);

#endif
