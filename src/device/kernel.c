/* The device's own programs and choices of variant. Their lists only grow, so finding one takes no lock. */
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "device/backend.h"

enum { MOST_GRID_GROUPS = 1 << 16, WORD_BYTES = 32 };

struct rd_variant_choice {
    char operation[WORD_BYTES], precision[WORD_BYTES], size_class[WORD_BYTES], variant[RD_VARIANT_NAME_BYTES];
    atomic_bool is_outdated;
    rd_variant_choice *next;
};

static _Thread_local const rd_stand_in *this_threads_stand_in;

void rd_set_stand_in(const rd_stand_in *stand_in) { this_threads_stand_in = stand_in; }

void rd_free_programs(raddle_device *device) {
    for (int list = 0; list < RD_PROGRAM_LISTS; list++)
        for (rd_program *program = atomic_exchange(&device->programs[list], NULL), *next; program; program = next) {
            next = program->next;
            rd_program_free(device, program);
        }
    for (rd_variant_choice *choice = atomic_exchange(&device->variants, NULL), *next; choice; choice = next) {
        next = choice->next;
        free(choice);
    }
}

static rd_build complete(const rd_build *wanted) {
    return (rd_build){wanted && wanted->precision ? wanted->precision : "any",
                      wanted && wanted->size_class ? wanted->size_class : "any",
                      wanted && wanted->constants ? wanted->constants : ""};
}

static bool is_build_of(const rd_program *program, const rd_source *source, const rd_build *build) {
    return program->source == source && !program->is_outdated && !strcmp(program->size_class, build->size_class) &&
           !strcmp(program->precision, build->precision) && !strcmp(program->constants, build->constants);
}

raddle_status rd_kernel_get(raddle_device *device, const rd_source *source, const char *name, const rd_build *wanted,
                            const rd_kernel **out) {
    RD_TRY(rd_device_check(device));
    const rd_build build = complete(wanted);
    const rd_stand_in *stand_in = this_threads_stand_in;
    if (stand_in && stand_in->source == source) return stand_in->get(stand_in->context, name, &build, out);
    rd_program *_Atomic *list = &device->programs[rd_mix((uintptr_t)source) % RD_PROGRAM_LISTS];
    rd_program *program = *list;
    while (program && !is_build_of(program, source, &build)) program = program->next;
    if (!program) { /* two threads may both build it; that wastes a little, and neither waits for a compiler */
        RD_TRY(rd_program_build_tuned(device, source, name, &build, &program));
        rd_runtime_lock();
        program->next = *list;
        *list = program;
        rd_runtime_unlock();
    }
    return rd_program_kernel(device, program, name, out);
}

static rd_variant_choice *look_up_variant(raddle_device *device, const char *operation, const rd_build *build) {
    rd_tuned_choice found;
    const rd_tuning_key key = {operation, build->precision, build->size_class, NULL, NULL};
    rd_variant_choice *choice = rd_device_look_up(device, &key, &found) ? NULL : rd_allocate(1, sizeof *choice);
    if (!choice) return NULL;
    (void)snprintf(choice->operation, WORD_BYTES, "%s", operation);
    (void)snprintf(choice->precision, WORD_BYTES, "%s", build->precision);
    (void)snprintf(choice->size_class, WORD_BYTES, "%s", build->size_class);
    memcpy(choice->variant, found.configuration.variant, sizeof choice->variant);
    rd_runtime_lock();
    choice->next = device->variants;
    device->variants = choice;
    rd_runtime_unlock();
    return choice;
}

const char *rd_tuned_variant(raddle_device *device, const char *operation, const rd_build *wanted) {
    const rd_build build = complete(wanted);
    const rd_variant_choice *choice = device->variants;
    while (choice && (choice->is_outdated || strcmp(choice->precision, build.precision) != 0 ||
                      strcmp(choice->size_class, build.size_class) != 0 || strcmp(choice->operation, operation) != 0))
        choice = choice->next;
    if (!choice) choice = look_up_variant(device, operation, &build);
    return choice && *choice->variant ? choice->variant : NULL;
}

/* Other threads may be using what is outdated, so it stays until the device closes. */
void rd_device_retune(raddle_device *device, const char *name) {
    char *text = rd_read_user_tuning();
    if (!text) return;
    rd_runtime_lock();
    free(device->user_tuning);
    device->user_tuning = text;
    for (int list = 0; list < RD_PROGRAM_LISTS; list++)
        for (rd_program *program = device->programs[list]; program; program = program->next)
            if (!strcmp(program->source->name, name)) program->is_outdated = true;
    for (rd_variant_choice *choice = device->variants; choice; choice = choice->next)
        if (!strcmp(choice->operation, name)) choice->is_outdated = true;
    rd_runtime_unlock();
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
    return groups ? RD_SUBMIT(queue, launch, kernel, groups, arguments, count) : RADDLE_OK;
}
