/* How the ranks of raddle-mpi end together. A rank that fails goes straight to the end of main, where it joins the
 * agreement with which the others begin their next exchange. */
#ifndef CLI_JOB_H
#define CLI_JOB_H

#include <raddle/mpi.h>

#include "team.h"

typedef enum {
    CLI_COMPARING,
    CLI_COLLECTING,
    CLI_STARTING,
    CLI_CLUSTERING,
    CLI_BUILDING,
    CLI_OPENING,
    CLI_SAVING,
    CLI_CONFIGURING,
    CLI_SEARCHING,
    CLI_RANGING,
    CLI_ENDING
} cli_step;

/* Fails if any rank has, or has come to another step. */
cli_outcome cli_job_goes_on(cli_step step);

/* Freeing is collective, and a rank that has failed comes to it before the others. */
void cli_job_free_at_end(raddle_mpi_index *index);

#endif
