#include "team.h"

#include <limits.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MESSAGE_BYTES = 2048, ALARM = 1 };

static _Thread_local char message[MESSAGE_BYTES];

const char *raddle_mpi_last_error(void) { return message; }

void set_message(const char *format, ...) {
    char text[MESSAGE_BYTES];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(text, sizeof text, format, arguments);
    va_end(arguments);
    memcpy(message, text, sizeof text);
}

void *allocate(int64_t count, int64_t size) {
    void *memory = calloc((size_t)count + 1, (size_t)size);
    if (!memory) set_message("out of host memory: %.0f bytes were needed", (double)count * (double)size);
    return memory;
}

raddle_status read_sized(void *out, uint32_t size, const void *given, const char *what) {
    uint32_t theirs = 0;
    if (given) memcpy(&theirs, given, sizeof theirs);
    if (given && (theirs < 2 * sizeof theirs || theirs > 4096))
        return FAIL(RADDLE_INVALID, "%s has size %" PRIu32 "; set its size field to sizeof(%s)", what, theirs, what);
    for (uint32_t at = size; at < theirs; at++)
        if (((const char *)given)[at]) return FAIL(RADDLE_UNAVAILABLE, "%s sets a field that this release lacks", what);
    memset(out, 0, size);
    if (given) memcpy(out, given, theirs < size ? theirs : size);
    memcpy(out, &size, sizeof size);
    return RADDLE_OK;
}

raddle_status team_join(MPI_Comm given, team *out) {
    int is_started, has_ended;
    MPI_Initialized(&is_started);
    MPI_Finalized(&has_ended);
    if (!is_started || has_ended) return FAIL(RADDLE_INVALID, "this call must come between MPI_Init and MPI_Finalize");
    int has_two_groups;
    if (given == MPI_COMM_NULL || MPI_Comm_test_inter(given, &has_two_groups) != MPI_SUCCESS || has_two_groups ||
        MPI_Comm_dup(given, &out->comm) != MPI_SUCCESS)
        return FAIL(RADDLE_INVALID, "the communicator must be a valid one of a single group");
    MPI_Comm_set_errhandler(out->comm, MPI_ERRORS_ARE_FATAL);
    MPI_Comm_rank(out->comm, &out->rank);
    MPI_Comm_size(out->comm, &out->size);
    return RADDLE_OK;
}

void team_leave(team *all) {
    int has_ended;
    MPI_Finalized(&has_ended);
    if (!has_ended) MPI_Comm_free(&all->comm);
}

/* The others may be hours from the next agreement. */
/* NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker): it does not know MPI_Request_free */
static void raise_alarm(const team *all) {
    for (int rank = 0; rank < all->size; rank++) {
        MPI_Request request;
        MPI_Isend(NULL, 0, MPI_BYTE, rank, ALARM, all->comm, &request);
        MPI_Request_free(&request);
    }
}
/* NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker) */

int team_watch(void *own_watch, double done) {
    const watch *own = own_watch;
    int has_alarm;
    MPI_Iprobe(MPI_ANY_SOURCE, ALARM, own->all->comm, &has_alarm, MPI_STATUS_IGNORE);
    return has_alarm || (own->progress && own->progress(own->context, own->from + done * (own->to - own->from)));
}

raddle_status team_agree(const team *all, raddle_status own) {
    int failures = own != RADDLE_OK;
    if (failures) raise_alarm(all);
    MPI_Allreduce(MPI_IN_PLACE, &failures, 1, MPI_INT, MPI_SUM, all->comm);
    if (!failures) return own;
    for (int i = 0; i < failures; i++) MPI_Recv(NULL, 0, MPI_BYTE, MPI_ANY_SOURCE, ALARM, all->comm, MPI_STATUS_IGNORE);
    int first = own == RADDLE_OK ? INT_MAX : own == RADDLE_CANCELLED ? all->size + all->rank : all->rank;
    MPI_Allreduce(MPI_IN_PLACE, &first, 1, MPI_INT, MPI_MIN, all->comm);
    int status = (int)own;
    MPI_Bcast(&status, 1, MPI_INT, first % all->size, all->comm);
    MPI_Bcast(message, MESSAGE_BYTES, MPI_CHAR, first % all->size, all->comm);
    if (all->size > 1) set_message("rank %d: %s", first % all->size, message);
    return (raddle_status)status;
}

raddle_status team_expect_alike(const team *all, int64_t value, const char *what) {
    int64_t ends[] = {value, ~value};
    MPI_Allreduce(MPI_IN_PLACE, ends, 2, MPI_INT64_T, MPI_MIN, all->comm);
    if (ends[0] == ~ends[1]) return RADDLE_OK;
    return FAIL(RADDLE_INVALID, "the ranks differ in %s: one has %" PRId64 " and another %" PRId64, what, ends[0],
                ~ends[1]);
}
