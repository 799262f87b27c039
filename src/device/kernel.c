#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/backend.h"
#include "device/tuning.h"

enum { MOST_GRID_GROUPS = 1 << 16 };

char *rd_program_text(const char *dialect, const char *defines, const rd_source *source) {
    char *text = rd_format("%s\n%s\n%s\n%s", dialect, defines, source->preamble ? source->preamble : "", source->text);
    if (text) rd_tunables_erase(text);
    return text;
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

static raddle_status kernel_of(raddle_device *device, rd_program *program, const char *name, const rd_kernel **out) {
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
            return rd_fail(status, "kernel %s of %s: %s", name, program->source->name, raddle_last_error());
        }
        rd_runtime_lock();
        kernel->next = program->kernels;
        program->kernels = kernel;
        rd_runtime_unlock();
    }
    *out = kernel;
    return RADDLE_OK;
}

static raddle_status load(raddle_device *device, const rd_build *build, rd_program *program) {
    if (!device->backend->compiles) {
        if (*build->constants)
            return rd_fail(RADDLE_INVALID, "%s takes no constants on the cpu", program->source->name);
        rd_tunables_reset_compiled(&program->tunables);
    }
    program->precision = rd_format("%s", build->precision);
    program->size_class = rd_format("%s", build->size_class);
    program->constants = rd_format("%s", build->constants);
    if (!program->precision || !program->size_class || !program->constants) return RADDLE_NO_MEMORY;
    char *defines = rd_tunables_define(&program->tunables, build->constants);
    if (!defines) return RADDLE_NO_MEMORY;
    const raddle_status status = device->backend->load_program(device, program->source, defines, &program->handle);
    free(defines);
    return status;
}

/* Builds a program with these values. It is the caller's, and the device does not know it yet. */
static raddle_status build_program(raddle_device *device, const rd_source *source, const char *name,
                                   const rd_build *build, const rd_tunables *values, rd_program **out) {
    rd_program *program = rd_allocate(1, sizeof *program);
    if (!program) return RADDLE_NO_MEMORY;
    program->source = source;
    program->tunables = *values;
    const rd_kernel *fitting;
    raddle_status status = load(device, build, program);
    if (status == RADDLE_OK) status = kernel_of(device, program, name, &fitting);
    if (status == RADDLE_OK) *out = program;
    else free_program(device, program);
    return status;
}

/* Tuned values that do not compile, or do not fit the device, cost speed and nothing else: defaults replace them. */
static raddle_status build_tuned(raddle_device *device, const rd_source *source, const char *name,
                                 const rd_build *build, rd_program **out) {
    rd_tunables defaults;
    RD_TRY(rd_tunables_read(source, &defaults));
    rd_tunables tuned = defaults;
    const rd_tuning_key key = {device->backend->name, &device->info, source->name, build->precision, build->size_class};
    if (rd_look_up_tuning(device->user_tuning, rd_shipped_tuning, &key, &tuned)) {
        const raddle_status status = build_program(device, source, name, build, &tuned, out);
        if (status != RADDLE_DEVICE_FAILED) return status;
    }
    return build_program(device, source, name, build, &defaults, out);
}

static bool is_build_of(const rd_program *program, const rd_source *source, const rd_build *build) {
    return program->source == source && !strcmp(program->precision, build->precision) &&
           !strcmp(program->size_class, build->size_class) && !strcmp(program->constants, build->constants);
}

raddle_status rd_kernel_get(raddle_device *device, const rd_source *source, const char *name, const rd_build *wanted,
                            const rd_kernel **out) {
    RD_TRY(rd_device_check(device));
    const rd_build build = {wanted && wanted->precision ? wanted->precision : "any",
                            wanted && wanted->size_class ? wanted->size_class : "any",
                            wanted && wanted->constants ? wanted->constants : ""};
    rd_runtime_lock();
    rd_program *program = device->programs;
    while (program && !is_build_of(program, source, &build)) program = program->next;
    rd_runtime_unlock();
    if (!program) { /* two threads may both build it; that wastes a little, and neither waits for a compiler */
        RD_TRY(build_tuned(device, source, name, &build, &program));
        rd_runtime_lock();
        program->next = device->programs;
        device->programs = program;
        rd_runtime_unlock();
    }
    return kernel_of(device, program, name, out);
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
