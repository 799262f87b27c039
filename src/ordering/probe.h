/* A probe: a small kernel, and the list of what it does. Machine code does not record intent, so each access of a probe
 * has a kind, width or memory of its own, by which it is known again. */
#ifndef RD_ORDERING_PROBE_H
#define RD_ORDERING_PROBE_H

#include <raddle/base.h>

#include "ordering/rules.h"

/* The widths of plain accesses before and after the atomics. */
enum { RD_BYTES_BEFORE = 1, RD_BYTES_AFTER = 2 };

typedef struct {
    rd_atomic_case it;
    int bytes; /* 4 or 8 for an atomic */
} rd_probe_step;

typedef enum { RD_COMPILER_ATOMICS, RD_DIALECT_ATOMICS, RD_SUBJECTS } rd_subject;

typedef struct {
    rd_subject subject;
    bool has_local_memory;
    char name[128], body[1536];
    int count;
    rd_probe_step steps[16];
} rd_probe;

static inline bool rd_is_plain(const rd_probe_step *step) { return step->it.deed < RD_FENCE && step->bytes < 4; }

/* These add to the body and the list. A value that step n reads is left in the variable v[n]. */
void rd_probe_write(rd_probe *probe, const char *format, ...) __attribute__((format(printf, 2, 3)));
void rd_probe_plain(rd_probe *probe, rd_deed deed, rd_memory memory, int bytes);
void rd_probe_barrier(rd_probe *probe);

/* Zeros give a 32-bit add or store of the kernel's `n`, at an address of each thread's own. */
typedef struct {
    const char *function; /* the dialect's name for a read-modify-write, such as "min" */
    const char *value;
    int bytes;
    bool is_float, is_uniform;
    bool is_listed_only; /* the caller writes the code */
} rd_probe_detail;

void rd_probe_atomic(rd_probe *probe, rd_atomic_case it, rd_probe_detail detail);

/* The OpenCL C of the probes, as kernels named from RD_PROBE_NAME and their numbers. Release with free. */
#define RD_PROBE_NAME "probe_%d"
char *rd_probes_text(const rd_probe *probes, int count, int first_number);

typedef struct {
    int count;
    rd_probe *list; /* release with free, even after a failure */
} rd_probes;

/* One for each combination that the machine has, and the harder contexts. */
raddle_status rd_make_probes(const rd_machine *machine, rd_subject subject, rd_probes *out);

/* The one for a combination. */
void rd_probe_combination(rd_probe *probe, rd_atomic_case it, rd_probe_detail detail);

#endif
