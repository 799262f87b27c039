/* Look-up of tuned parameters. docs/tuning.md describes the text format and the order of the search. */
#ifndef RD_DEVICE_TUNING_H
#define RD_DEVICE_TUNING_H

#include <raddle/device.h>

#include "device/tunables.h"

/* The files under tuning/. */
extern const char rd_shipped_tuning[];

/* The user's own results, or NULL if there are none. Release with free. */
char *rd_read_user_tuning(void);

typedef struct {
    const char *backend;
    const raddle_device_info *device;
    const char *kernel, *precision, *size_class;
} rd_tuning_key;

/* Applies the best entry that is whole and current. Either text may be NULL. False if there is no such entry. */
bool rd_look_up_tuning(const char *user, const char *shipped, const rd_tuning_key *key, rd_tunables *tunables);

#endif
