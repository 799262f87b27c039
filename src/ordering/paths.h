/* Checks a probe's machine code against the rules. */
#ifndef RD_ORDERING_PATHS_H
#define RD_ORDERING_PATHS_H

#include "ordering/listing.h"
#include "ordering/probe.h"

typedef struct {
    char problem[256]; /* the first that was found; empty if the code is right */
    char lines[1536];
} rd_finding;

raddle_status rd_check_probe(const rd_machine *machine, const rd_probe *probe, const rd_kernel_code *code,
                             rd_finding *out);

#endif
