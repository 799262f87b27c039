/* Programs: builds of a kernel file with one value for each parameter. Families go through rd_kernel_get, whose
 * programs belong to the device; these belong to the caller. */
#ifndef RD_DEVICE_PROGRAM_H
#define RD_DEVICE_PROGRAM_H

#include "device/kernel.h"
#include "device/tuning.h"

typedef struct rd_program rd_program;

/* Both fail unless the kernel `name` fits the device. No string of `build` is NULL. */
raddle_status rd_program_build_tuned(raddle_device *device, const rd_source *source, const char *name,
                                     const rd_build *build, rd_program **out);

/* A candidate stays out of the compile cache, which thousands would swell. */
raddle_status rd_program_build_candidate(raddle_device *device, const rd_source *source, const char *name,
                                         const rd_build *build, const rd_tunables *values, rd_program **out);

raddle_status rd_program_kernel(raddle_device *device, rd_program *program, const char *name, const rd_kernel **out);

/* `values` may differ from the program's own in settings only. */
void rd_program_change_settings(rd_program *program, const rd_configuration *values);

/* No queue may have unfinished work of it. */
void rd_program_free(raddle_device *device, rd_program *program);

/* False for the CPU, whose kernels were compiled with the library. */
bool rd_device_compiles(const raddle_device *device);

void rd_device_section(const raddle_device *device, rd_tuning_section *out);

/* Looks in the shipped results, and in the user's as the device last read them. */
raddle_status rd_device_look_up(const raddle_device *device, const rd_tuning_key *key, rd_tuned_choice *out);

/* Reads the user's results again, so that from now on they apply to the file or operation of this name. */
void rd_device_retune(raddle_device *device, const char *name);

/* Answers this thread's rd_kernel_get for one file. */
typedef struct {
    const rd_source *source;
    raddle_status (*get)(void *context, const char *name, const rd_build *build, const rd_kernel **out);
    void *context;
} rd_stand_in;

/* NULL ends it. */
void rd_set_stand_in(const rd_stand_in *stand_in);

#endif
