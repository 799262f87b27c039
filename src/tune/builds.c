#include "tune/builds.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/sizes.h"

enum { LEAST_BATCH = 4 };

struct rd_candidate_build {
    const rd_source *file;
    char *constants;
    rd_configuration configuration;
    rd_program *program; /* or NULL, */
    rd_failure failure;  /* for this reason */
    rd_candidate_build *older;
};

static bool compile_alike(const rd_tunables *declared, const rd_configuration *a, const rd_configuration *b) {
    for (int i = 0; i < declared->count; i++)
        if (declared->list[i].is_compiled && a->values[i] != b->values[i]) return false;
    return true;
}

static rd_candidate_build *find(const rd_builds *builds, const rd_request *request,
                                const rd_configuration *configuration) {
    rd_candidate_build *build = builds->newest;
    while (build && (build->file != request->file || strcmp(build->constants, request->build->constants) != 0 ||
                     !compile_alike(request->declared, &build->configuration, configuration)))
        build = build->older;
    return build;
}

bool rd_builds_have(const rd_builds *builds, const rd_request *request, const rd_configuration *configuration) {
    return find(builds, request, configuration) != NULL;
}

int rd_builds_worth_taking(const rd_builds *builds, const rd_tunables *declared, const rd_configuration *batch,
                           int count) {
    if (!rd_device_compiles(builds->device)) return (int)rd_min(count, LEAST_BATCH);
    const bool is_serial = builds->is_judged && !builds->is_parallel;
    int64_t room = is_serial ? LEAST_BATCH : rd_max(rd_pool_threads(rd_device_pool(builds->device)), LEAST_BATCH);
    for (int taken = 0; taken < count; taken++) {
        int twin = 0;
        while (!compile_alike(declared, &batch[twin], &batch[taken])) twin++;
        if (twin == taken && room-- == 0) return taken;
    }
    return count;
}

typedef struct {
    raddle_device *device;
    const rd_request *request;
    rd_candidate_build *missing[RD_MAX_BATCH];
} compilation;

static void compile_one(void *context, int64_t task) {
    const compilation *job = context;
    const rd_request *request = job->request;
    rd_candidate_build *build = job->missing[task];
    rd_tunables values = *request->declared;
    rd_configuration_apply(&build->configuration, &values);
    rd_keep_failure(&build->failure, rd_program_build_candidate(job->device, request->file, request->name,
                                                                request->build, &values, &build->program));
}

static rd_candidate_build *add(rd_builds *builds, const rd_request *request, const rd_configuration *configuration) {
    rd_candidate_build *build = rd_allocate(1, sizeof *build);
    char *constants = build ? rd_format("%s", request->build->constants) : NULL;
    if (!constants) {
        free(build);
        return NULL;
    }
    *build = (rd_candidate_build){request->file, constants, *configuration, .older = builds->newest};
    builds->newest = build;
    return build;
}

raddle_status rd_builds_compile(rd_builds *builds, const rd_request *request, const rd_configuration *batch,
                                int count) {
    compilation job = {.device = builds->device, .request = request};
    int missing = 0;
    bool has_room = true;
    for (int i = 0; i < count && has_room; i++) {
        if (find(builds, request, &batch[i])) continue;
        job.missing[missing] = add(builds, request, &batch[i]);
        has_room = job.missing[missing] != NULL;
        missing += has_room;
    }
    const double start = rd_seconds(), cpu_start = rd_cpu_seconds();
    rd_pool_run(rd_device_pool(builds->device), missing, compile_one, &job);
    builds->is_judged |= missing >= LEAST_BATCH;
    builds->is_parallel |= rd_cpu_seconds() - cpu_start > 1.5 * (rd_seconds() - start);
    return has_room ? RADDLE_OK : rd_fail(RADDLE_NO_MEMORY, "out of memory for the candidates");
}

raddle_status rd_builds_kernel(const rd_builds *builds, const rd_request *request,
                               const rd_configuration *configuration, const rd_kernel **out) {
    const rd_candidate_build *build = find(builds, request, configuration);
    if (!build->program) return rd_restore_failure(&build->failure);
    rd_program_change_settings(build->program, configuration);
    return rd_program_kernel(builds->device, build->program, request->name, out);
}

void rd_builds_trim(rd_builds *builds, int kept) {
    rd_candidate_build **link = &builds->newest;
    for (; *link && kept > 0; kept--) link = &(*link)->older;
    while (*link) {
        rd_candidate_build *build = *link;
        *link = build->older;
        rd_program_free(builds->device, build->program);
        free(build->constants);
        free(build);
    }
}
