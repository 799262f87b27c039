/* The text of tuning results, line by line. docs/tuning.md describes the format, which is kept for good. */
#ifndef RD_DEVICE_TUNING_TEXT_H
#define RD_DEVICE_TUNING_TEXT_H

#include <raddle/device.h>

#include "device/requirements.h"

enum { RD_TUNING_LINE_BYTES = 2048, RD_TUNING_NAME_BYTES = 256, RD_VARIANT_NAME_BYTES = 32, RD_ANY_VERSION = -1 };

/* The devices that a section is for. An empty field puts no condition. */
typedef struct {
    char backend[8], type[4];
    char model[RD_TUNING_NAME_BYTES], architecture[RD_TUNING_NAME_BYTES], vendor[RD_TUNING_NAME_BYTES];
} rd_tuning_section;

/* The section for this device alone. */
void rd_tuning_section_of(const char *backend, const raddle_device_info *device, rd_tuning_section *out);

bool rd_tuning_section_covers(const rd_tuning_section *section, const rd_tuning_section *device);
bool rd_tuning_sections_equal(const rd_tuning_section *a, const rd_tuning_section *b);

typedef enum { RD_CHOSEN, RD_TIMED, RD_FAILED } rd_entry_kind;

typedef struct {
    const char *kernel, *precision, *size_class;
    int32_t version;
    const char *values; /* "A=1 B=2" or "VARIANT=name" */
    rd_entry_kind kind;
    double seconds;     /* if timed */
    const char *reason; /* if failed */
} rd_tuning_entry;

/* Start with {.at = text}. */
typedef struct {
    const char *at;
    const char *kernel; /* if not NULL, the lines of others may be passed over unread */
    int line_number;
    bool has_section;
    rd_tuning_section section;
    rd_tuning_entry entry; /* points into `line` */
    const char *damage;    /* if not NULL, why the line is no entry */
    char line[RD_TUNING_LINE_BYTES];
} rd_tuning_reader;

/* Moves to the next entry or damaged line. False at the end. */
bool rd_tuning_next(rd_tuning_reader *reader);

/* One choice for all of a kernel's parameters, or of an operation's variant. What is unused is zero. */
typedef struct {
    int32_t values[RD_MAX_TUNABLES];
    char variant[RD_VARIANT_NAME_BYTES];
} rd_configuration;

bool rd_configurations_equal(const rd_configuration *a, const rd_configuration *b);
rd_configuration rd_configuration_of(const rd_tunables *tunables);
rd_configuration rd_variant_configuration(const char *variant);
void rd_configuration_apply(const rd_configuration *configuration, rd_tunables *tunables);

bool rd_entry_names_variant(const rd_tuning_entry *entry);

/* Reads an entry's values, for a file that declares these or, if `declared` is NULL, as a variant. If they are stale or
 * damaged it gives false, and the reason in `why`, which may be NULL. `requirements` may be NULL too. */
bool rd_entry_configuration(const rd_tuning_entry *entry, const rd_tunables *declared,
                            const rd_requirements *requirements, rd_configuration *out, char why[RD_TUNING_LINE_BYTES]);

/* These write no line end. `declared` is NULL for a variant. */
void rd_write_configuration(const rd_configuration *configuration, const rd_tunables *declared,
                            char text[RD_TUNING_LINE_BYTES]);
void rd_write_tuning_section(const rd_tuning_section *section, char text[RD_TUNING_LINE_BYTES]);
void rd_write_tuning_entry(const rd_tuning_entry *entry, char text[RD_TUNING_LINE_BYTES]);

#endif
