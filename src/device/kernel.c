#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/backend.h"
#include "device/tuning.h"

enum { MOST_GRID_GROUPS = 1 << 16 };

char *rd_program_text(const char *dialect, const char *defines, const rd_source *source) {
    return rd_format("%s\n%s\n%s", dialect, defines, source->text);
}

static void free_kernel(raddle_device *device, rd_kernel *kernel) {
    if (kernel->handle) device->backend->release_kernel(kernel);
    free(kernel);
}

static void free_program(raddle_device *device, rd_program *program) {
    for (rd_kernel *kernel = program->kernels, *next; kernel; kernel = next) {
        next = kernel->next;
        free_kernel(device, kernel);
    }
    if (program->handle) device->backend->unload_program(device, program->handle);
    free(program->precision);
    free(program->size_class);
    free(program->constants);
    free(program);
}

void rd_free_programs(raddle_device *device) {
    for (rd_program *program = device->programs, *next; program; program = next) {
        next = program->next;
        free_program(device, program);
    }
    device->programs = NULL;
}

static raddle_status load(raddle_device *device, rd_program *program) {
    char *defines = rd_tunables_define(&program->tunables, program->constants);
    if (!defines) return RADDLE_NO_MEMORY;
    const raddle_status status = device->backend->load_program(device, program->source, defines, &program->handle);
    free(defines);
    return status;
}

/* Tuned values that no longer compile cost speed and nothing else: the file's defaults take their place. */
static raddle_status build_program(raddle_device *device, const rd_build *build, rd_program *program) {
    program->precision = rd_format("%s", build->precision);
    program->size_class = rd_format("%s", build->size_class);
    program->constants = rd_format("%s", build->constants);
    if (!program->precision || !program->size_class || !program->constants) return RADDLE_NO_MEMORY;
    RD_TRY(rd_tunables_read(program->source, &program->tunables));
    const rd_tunables defaults = program->tunables;
    const rd_tuning_key key = {device->backend->name, &device->info, program->source->name, build->precision,
                               build->size_class};
    const bool tuned = rd_look_up_tuning(device->user_tuning, rd_shipped_tuning, &key, &program->tunables);
    if (device->backend == &rd_cpu_backend) rd_tunables_reset_compiled(&program->tunables);
    const raddle_status status = load(device, program);
    if (status != RADDLE_DEVICE_FAILED || !tuned) return status;
    program->tunables = defaults;
    return load(device, program);
}

static raddle_status get_program(raddle_device *device, const rd_source *source, const rd_build *build,
                                 rd_program **out) {
    rd_runtime_lock();
    rd_program *program = device->programs;
    while (program && !(program->source == source && !strcmp(program->precision, build->precision) &&
                        !strcmp(program->size_class, build->size_class) &&
                        !strcmp(program->constants, build->constants)))
        program = program->next;
    rd_runtime_unlock();
    if (!program) { /* two threads may both build it; that wastes a little, and neither waits for a compiler */
        program = rd_allocate(1, sizeof *program);
        if (!program) return RADDLE_NO_MEMORY;
        program->source = source;
        const raddle_status status = build_program(device, build, program);
        if (status != RADDLE_OK) {
            free_program(device, program);
            return status;
        }
        rd_runtime_lock();
        program->next = device->programs;
        device->programs = program;
        rd_runtime_unlock();
    }
    *out = program;
    return RADDLE_OK;
}

raddle_status rd_kernel_get(raddle_device *device, const rd_source *source, const char *name, const rd_build *given,
                            const rd_kernel **out) {
    RD_TRY(rd_device_check(device));
    const rd_build build = {given && given->precision ? given->precision : "any",
                            given && given->size_class ? given->size_class : "any",
                            given && given->constants ? given->constants : ""};
    rd_program *program;
    RD_TRY(get_program(device, source, &build, &program));
    rd_runtime_lock();
    rd_kernel *kernel = program->kernels;
    while (kernel && strcmp(kernel->name, name) != 0) kernel = kernel->next;
    rd_runtime_unlock();
    if (!kernel) {
        kernel = rd_allocate(1, sizeof *kernel);
        if (!kernel) return RADDLE_NO_MEMORY;
        (void)snprintf(kernel->name, sizeof kernel->name, "%s", name);
        kernel->program = program;
        const raddle_status status = device->backend->find_kernel(device, kernel);
        if (status != RADDLE_OK) {
            free_kernel(device, kernel);
            return rd_fail(status, "kernel %s of %s: %s", name, source->name, raddle_last_error());
        }
        rd_runtime_lock();
        kernel->next = program->kernels;
        program->kernels = kernel;
        rd_runtime_unlock();
    }
    *out = kernel;
    return RADDLE_OK;
}

int64_t rd_kernel_parameter(const rd_kernel *kernel, const char *name, int64_t otherwise) {
    const rd_tunables *tunables = &kernel->program->tunables;
    const int at = rd_tunables_find(tunables, name, strlen(name));
    return at < 0 ? otherwise : tunables->list[at].value;
}

int64_t rd_groups_for(const rd_kernel *kernel, int64_t items) {
    return rd_min(rd_divide_up(items, kernel->group_size), MOST_GRID_GROUPS);
}

raddle_status rd_launch_array(rd_queue *queue, const rd_kernel *kernel, int64_t groups, const rd_argument *arguments,
                              int count) {
    if (groups < 0 || groups > INT32_MAX || count > RD_MAX_ARGUMENTS)
        return rd_fail(RADDLE_INVALID, "kernel %s cannot run as %" PRId64 " groups with %d arguments", kernel->name,
                       groups, count);
    return groups ? queue->device->backend->launch(queue, kernel, groups, arguments, count) : RADDLE_OK;
}
