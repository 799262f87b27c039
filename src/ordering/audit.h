/* One part of an audit: a compiler, a machine and a subject. */
#ifndef RD_ORDERING_AUDIT_H
#define RD_ORDERING_AUDIT_H

#include "base/subprocess.h"
#include "ordering/probe.h"

/* Leaves the listing in out->output. rd_subprocess_release follows, even after a failure. */
raddle_status rd_compile_probes(const char *clang, const rd_machine *machine, const rd_probes *probes,
                                rd_subprocess *out);

#endif
