/* Whether an entry of the tuning results is of any use to the library's kernels. */
#ifndef RD_TUNE_JUDGE_H
#define RD_TUNE_JUDGE_H

#include "tune/catalog.h"
#include "tune/space.h"

/* Start with the catalog for every device. */
typedef struct {
    const rd_catalog *catalog;
    const rd_source *file; /* of the latest entry, or NULL if that named a variant */
    rd_space space;        /* that file's */
} rd_judge;

/* True if the entry is for this method of the target, or for a choice of variant that names it. */
bool rd_entry_concerns(const rd_tuning_entry *entry, const rd_target *target, const rd_method *method);

/* Gives the entry's configuration, or else false and the reason. */
bool rd_judge_entry(rd_judge *judge, const rd_tuning_entry *entry, rd_configuration *out,
                    char why[RD_TUNING_LINE_BYTES]);

#endif
