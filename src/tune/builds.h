/* Candidates' programs. They are compiled a batch at a time, and kept for other size classes and settings. */
#ifndef RD_TUNE_BUILDS_H
#define RD_TUNE_BUILDS_H

#include "device/program.h"
#include "tune/strategy.h"

typedef struct rd_candidate_build rd_candidate_build;

/* Start with {.device = device}. */
typedef struct {
    raddle_device *device;
    rd_candidate_build *newest;
    bool is_parallel; /* the compiler has been seen to use several threads at once */
    bool is_judged;   /* or not to */
} rd_builds;

/* A kernel, as an operation asked for it. */
typedef struct {
    const rd_source *file;
    const rd_tunables *declared;
    const char *name;
    const rd_build *build;
} rd_request;

bool rd_builds_have(const rd_builds *builds, const rd_request *request, const rd_configuration *configuration);

/* How many of a batch's first candidates are worth taking: as many as can be compiled in one go. */
int rd_builds_worth_taking(const rd_builds *builds, const rd_tunables *declared, const rd_configuration *batch,
                           int count);

/* Compiles in parallel those of up to RD_MAX_BATCH that are missing. That one does not compile is no failure here. */
raddle_status rd_builds_compile(rd_builds *builds, const rd_request *request, const rd_configuration *batch, int count);

/* For a configuration that was compiled: its kernel, or why there is none. */
raddle_status rd_builds_kernel(const rd_builds *builds, const rd_request *request,
                               const rd_configuration *configuration, const rd_kernel **out);

/* Frees all but the newest so many. No work may be running. */
void rd_builds_trim(rd_builds *builds, int kept);

#endif
