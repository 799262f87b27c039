/* The ranks of a communicator, and how they fail together. Every exchange comes straight after an agreement that all is
 * well, so a rank that has failed needs only to join the next agreement. */
#ifndef RD_MPI_TEAM_H
#define RD_MPI_TEAM_H

#include <inttypes.h>
#include <stdbool.h>
#include <stdlib.h>

#include <raddle/mpi.h>

typedef struct {
    MPI_Comm comm; /* our own copy, on which an error of MPI's ends the job */
    int rank, size;
} team;

raddle_status team_join(MPI_Comm given, team *out);
void team_leave(team *all);

/* Gives the failure of the lowest rank that has one. A cancellation gives way to any other failure. */
raddle_status team_agree(const team *all, raddle_status own);

/* Fails unless all ranks give the same value. */
raddle_status team_expect_alike(const team *all, int64_t value, const char *what);

/* The caller's progress callback, and one in its place that also stops once another rank has failed. */
typedef struct {
    const team *all;
    raddle_progress_fn progress;
    void *context;
    double from, to;
} watch;
int team_watch(void *own_watch, double done);

/* These set the message. */
void set_message(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define FAIL(status, ...) (set_message(__VA_ARGS__), (raddle_status)(status))
static inline raddle_status of_library(raddle_status status) {
    return status == RADDLE_OK ? status : FAIL(status, "%s", raddle_last_error());
}

/* Zeroed, or NULL with a message. */
void *allocate(int64_t count, int64_t size);

/* Copies a struct that starts with its size, or makes one of zeros. */
raddle_status read_sized(void *out, uint32_t size, const void *given, const char *what);

#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        const raddle_status status_ = (call);                                                                          \
        if (status_ != RADDLE_OK) return status_;                                                                      \
    } while (0)

#define REQUIRE(pointer) TRY((pointer) ? RADDLE_OK : FAIL(RADDLE_INVALID, "%s is NULL", #pointer))

#endif
