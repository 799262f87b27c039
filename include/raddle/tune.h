/* The tuner, and the results that it keeps. docs/tuning.md has the method and the format. */
#ifndef RADDLE_TUNE_H
#define RADDLE_TUNE_H

#include <raddle/device.h>

/* The values in use for one kernel, or the variant in use for one operation. The library may add fields at the end. */
typedef struct {
    const char *device; /* its model */
    const char *operation, *kernel, *precision, *size_class;
    const char *values;    /* "WIDTH=64 HEIGHT=4", or "VARIANT=wgmma" */
    const char *origin;    /* where they come from, in words */
    double seconds;        /* the operation's time with them on this model of device; 0 if unknown */
    double seconds_before; /* after tuning: with the values that were in use before; 0 if those failed */
    int64_t tried, failed; /* after tuning: candidates so far, earlier runs included */
} raddle_tuned;

/* The callbacks run on the caller's thread, and what they are given is valid until they return. */
typedef struct {
    uint32_t size;
    uint32_t afresh; /* non-zero: measure again what earlier runs measured */
    raddle_progress_fn progress;
    void (*report)(void *context, const raddle_tuned *result);
    void (*note)(void *context, const char *text); /* of a failed candidate, or of something that was skipped */
    void *context;                                 /* for all three */
    /* Operations, kernels or families, each with any of ":PRECISION" and ":SIZE_CLASS", and then NULL; default: all. */
    const char *const *names;
    const char *kernel_file;  /* the path of a kernel of your own, in place of the library's */
    double budget_seconds;    /* default: 300 */
    double candidate_seconds; /* after which a worker counts as hung; default: from the times of other candidates */
} raddle_tune_options;

/* Tunes in this process, and saves each result as it comes. The winners apply at once to `device`, and to devices that
 * are opened later. A candidate that hangs or faults does so in the caller. */
RADDLE_API raddle_status raddle_tune(raddle_device *device, const raddle_tune_options *options);

/* The same in a forked worker, which opens the device as raddle_device_open would, and is replaced whenever a candidate
 * hangs or faults. No driver survives a fork, so for cuda or opencl call this before any device is listed or opened. */
RADDLE_API raddle_status raddle_tune_in_worker(const char *device_name, const raddle_device_options *device_options,
                                               const raddle_tune_options *options);

/* Reports the values that `device` uses for what `options` names, and notes each useless line of the user's results. */
RADDLE_API raddle_status raddle_tuning_show(raddle_device *device, const raddle_tune_options *options);

/* Writes the user's results for every device, without what is outdated or, as is noted, useless. Of the times for one
 * kernel, precision and size class it keeps the `fastest` so many, or all if that is 0. */
RADDLE_API raddle_status raddle_tuning_export(const char *path, int64_t fastest, const raddle_tune_options *options);

/* Adds the entries of `text` to the user's results, for devices that are opened later. It notes those that it skips,
 * under the name `source`, and fails if it can use none. `imported`, if given, receives their number. */
RADDLE_API raddle_status raddle_tuning_import(const char *text, const char *source, int64_t *imported,
                                              const raddle_tune_options *options);

#endif
