/* Shares a machine's GPUs and CPUs among its ranks. */
#include <sched.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "team.h"

enum { MOST_DEVICES = 64, NAME_BYTES = 32 };

/* Devices are listed with the best back end first. */
typedef struct {
    char back_end[NAME_BYTES], names[MOST_DEVICES][NAME_BYTES];
    int count;
} gpus;

static void consider(void *context, const raddle_device_info *info) {
    gpus *found = context;
    const size_t length = strcspn(info->name, ":");
    if (info->problem || !info->is_gpu || found->count == MOST_DEVICES) return;
    if (!*found->back_end) (void)snprintf(found->back_end, NAME_BYTES, "%.*s", (int)length, info->name);
    if (strlen(found->back_end) == length && !strncasecmp(found->back_end, info->name, length))
        (void)snprintf(found->names[found->count++], NAME_BYTES, "%s", info->name);
}

/* Each CPU counts for a rank as one over the number of ranks that may run on it. */
static uint32_t share_of_cpus(MPI_Comm machine) {
    cpu_set_t allowed;
    int users[CPU_SETSIZE];
    if (sched_getaffinity(0, sizeof allowed, &allowed)) CPU_ZERO(&allowed);
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) users[cpu] = CPU_ISSET(cpu, &allowed) != 0;
    MPI_Allreduce(MPI_IN_PLACE, users, CPU_SETSIZE, MPI_INT, MPI_SUM, machine);
    double share = 1e-6;
    for (int cpu = 0; cpu < CPU_SETSIZE; cpu++) share += CPU_ISSET(cpu, &allowed) ? 1.0 / users[cpu] : 0;
    return CPU_COUNT(&allowed) > 0 && share < 1 ? 1 : (uint32_t)share;
}

static raddle_status open_own(const char *name, const raddle_device_options *given, int turn, uint32_t threads,
                              raddle_device **out) {
    REQUIRE(out);
    raddle_device_options options;
    TRY(read_sized(&options, sizeof options, given, "raddle_device_options"));
    if (!options.threads) options.threads = threads;
    const char *wanted = name && *name ? name : getenv("RADDLE_DEVICE");
    gpus found = {0};
    if (wanted) (void)snprintf(found.back_end, NAME_BYTES, "%s", wanted);
    if (!strchr(found.back_end, ':') && strcasecmp(found.back_end, "cpu") != 0)
        TRY(of_library(raddle_device_list(consider, &found)));
    return of_library(raddle_device_open(found.count ? found.names[turn % found.count] : name, &options, out));
}

raddle_status raddle_mpi_device_open(MPI_Comm ranks, const char *name, const raddle_device_options *options,
                                     raddle_device **out) {
    if (out) *out = NULL;
    team all;
    TRY(team_join(ranks, &all));
    MPI_Comm machine;
    int turn;
    MPI_Comm_split_type(all.comm, MPI_COMM_TYPE_SHARED, all.rank, MPI_INFO_NULL, &machine);
    MPI_Comm_rank(machine, &turn);
    const uint32_t threads = share_of_cpus(machine);
    MPI_Comm_free(&machine);
    const raddle_status status = team_agree(&all, open_own(name, options, turn, threads, out));
    team_leave(&all);
    if (status != RADDLE_OK && out) raddle_device_close(*out), *out = NULL;
    return status;
}
