/* All that the user's and the shipped texts hold about one kernel, precision and size class, on every device. */
#ifndef RD_DEVICE_TUNING_RESULTS_H
#define RD_DEVICE_TUNING_RESULTS_H

#include "device/tuning_text.h"

typedef struct {
    const char *kernel, *precision, *size_class;
    const rd_tunables *declared;         /* with their defaults; NULL if `kernel` is an operation with variants */
    const rd_requirements *requirements; /* may be NULL */
} rd_tuning_key;

/* The entries of one device, from one text, whose times can be compared. */
typedef struct {
    rd_tuning_section section;
    bool is_users;
    int fit;     /* from 0, for any precision and any class, to RD_EXACT_FIT */
    double best; /* the least time; infinity if there is none */
} rd_series;

enum { RD_EXACT_FIT = 3 };

typedef struct {
    int series, line_number;
    rd_entry_kind kind;
    double seconds;
    rd_configuration configuration;
} rd_result;

/* A series has one time or failure for a configuration: the latest. The order is that of the texts. */
typedef struct {
    int series_count, count;
    rd_series *series;
    rd_result *list;
} rd_tuning_results;

/* Either text may be NULL. Entries that are damaged or stale are left out. rd_tuning_results_free must follow. */
raddle_status rd_tuning_results_read(const char *user, const char *shipped, const rd_tuning_key *key,
                                     rd_tuning_results *out);
void rd_tuning_results_free(rd_tuning_results *results);

/* The time or failure of the configuration in the series, or NULL. */
const rd_result *rd_outcome_in(const rd_tuning_results *results, int series, const rd_configuration *configuration);

/* How much two devices have in common. */
typedef enum { RD_UNRELATED, RD_SAME_TYPE, RD_SAME_VENDOR, RD_SAME_ARCHITECTURE, RD_SAME_MODEL } rd_kinship;

/* Devices on different back ends are unrelated, and so are a GPU and a CPU. */
rd_kinship rd_kinship_of(const rd_tuning_section *other, const rd_tuning_section *device);

#endif
