#include "device/program.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "device/backend.h"

char *rd_program_text(const char *dialect, const char *defines, const rd_source *source) {
    char *text = rd_format("%s\n%s\n%s\n%s", dialect, defines, source->preamble ? source->preamble : "", source->text);
    if (text) rd_tunables_erase(text);
    return text;
}

static void free_kernel(raddle_device *device, rd_kernel *kernel) {
    if (kernel->handle) device->backend->release_kernel(kernel);
    free(kernel);
}

void rd_program_free(raddle_device *device, rd_program *program) {
    if (!program) return;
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

raddle_status rd_program_kernel(raddle_device *device, rd_program *program, const char *name, const rd_kernel **out) {
    rd_kernel *kernel = program->kernels;
    while (kernel && strcmp(kernel->name, name) != 0) kernel = kernel->next;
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

static raddle_status load(raddle_device *device, const rd_build *build, bool is_cached, rd_program *program) {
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
    const raddle_status status =
        device->backend->load_program(device, program->source, defines, is_cached, &program->handle);
    free(defines);
    return status;
}

static raddle_status build_with(raddle_device *device, const rd_source *source, const char *name, const rd_build *build,
                                const rd_tunables *values, bool is_cached, rd_program **out) {
    rd_program *program = rd_allocate(1, sizeof *program);
    if (!program) return RADDLE_NO_MEMORY;
    program->source = source;
    program->tunables = *values;
    const rd_kernel *fitting;
    raddle_status status = load(device, build, is_cached, program);
    if (status == RADDLE_OK) status = rd_program_kernel(device, program, name, &fitting);
    if (status == RADDLE_OK) *out = program;
    else rd_program_free(device, program);
    return status;
}

raddle_status rd_program_build_candidate(raddle_device *device, const rd_source *source, const char *name,
                                         const rd_build *build, const rd_tunables *values, rd_program **out) {
    return build_with(device, source, name, build, values, false, out);
}

/* Tuned values that do not compile, or do not fit the device, cost speed and nothing else: defaults replace them. */
raddle_status rd_program_build_tuned(raddle_device *device, const rd_source *source, const char *name,
                                     const rd_build *build, rd_program **out) {
    rd_tunables defaults;
    RD_TRY(rd_tunables_read(source, &defaults));
    rd_requirements requirements;
    rd_requirements_read(source->text, &requirements);
    const rd_tuning_key key = {source->name, build->precision, build->size_class, &defaults, &requirements};
    rd_tuned_choice choice = {0};
    if (defaults.count) RD_TRY(rd_device_look_up(device, &key, &choice));
    if (choice.reach != RD_UNRELATED) {
        rd_tunables tuned = defaults;
        rd_configuration_apply(&choice.configuration, &tuned);
        const raddle_status status = build_with(device, source, name, build, &tuned, true, out);
        if (status != RADDLE_DEVICE_FAILED) return status;
    }
    return build_with(device, source, name, build, &defaults, true, out);
}

void rd_program_change_settings(rd_program *program, const rd_configuration *values) {
    rd_configuration_apply(values, &program->tunables);
}

bool rd_device_compiles(const raddle_device *device) { return device->backend->compiles; }

void rd_device_section(const raddle_device *device, rd_tuning_section *out) {
    rd_tuning_section_of(device->backend->name, &device->info, out);
}

raddle_status rd_device_look_up(const raddle_device *device, const rd_tuning_key *key, rd_tuned_choice *out) {
    rd_tuning_section section;
    rd_device_section(device, &section);
    rd_runtime_lock();
    const raddle_status status = rd_look_up_tuning(device->user_tuning, rd_shipped_tuning, &section, key, out);
    rd_runtime_unlock();
    return status;
}
