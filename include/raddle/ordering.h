/* Memory ordering that can be checked: AMDGPU's rules, an audit of a compiler against them, and litmus tests of a
 * device. docs/ordering.md describes all three. What a callback is given is valid until it returns. */
#ifndef RADDLE_ORDERING_H
#define RADDLE_ORDERING_H

#include <raddle/device.h>

typedef struct {
    uint32_t size;
    uint32_t number;      /* of a step of the machine code, from 1; 0 for the whole operation in another language */
    const char *language; /* the target, such as "gfx942"; or "dialect", "PTX", "OpenCL C" or "C11" */
    const char *code;     /* empty if nothing is needed */
    const char *reason;
} raddle_ordering_step;

/* Reports the machine code that AMDGPU's memory model requires, and then the same operation in other languages.
 * `words` names a target, an operation, an order, a scope and a memory, as in "gfx942 load acquire agent global". */
RADDLE_API raddle_status raddle_ordering_explain(const char *words,
                                                 void (*report)(void *context, const raddle_ordering_step *step),
                                                 void *context);

/* A probe whose machine code breaks a rule. */
typedef struct {
    const char *probe;   /* its operations, in words */
    const char *problem; /* what is missing */
    const char *source;  /* its OpenCL C */
    const char *lines;   /* the instructions that matter on the offending path, one a line */
} raddle_departure;

typedef struct {
    uint32_t size;
    uint32_t reserved;
    const char *compiler; /* its version */
    const char *target, *mode;
    const char *subject; /* "compiler", for its own atomics, or "dialect" */
    int64_t probes, departure_count;
    const raddle_departure *const *departures;
} raddle_audit_result;

typedef struct {
    uint32_t size;
    uint32_t threads; /* compilers that run at once; default: one for each CPU */
    raddle_progress_fn progress;
    void (*report)(void *context, const raddle_audit_result *result); /* for each target, mode and subject */
    void *context;                                                    /* for both */
    const char *clang;   /* a path, or a name to look for in $PATH; default: "clang" */
    const char *targets; /* with commas between them; default: one or two of each generation */
    const char *mode;    /* "cu", "wgp" or "tgsplit"; default: each that a target has */
    const char *subject; /* default: both */
} raddle_audit_options;

/* Compiles probes and checks their machine code. A departure is a result, and is counted in `*departures`. The call
 * fails if anything could not be audited, after reporting all that could. */
RADDLE_API raddle_status raddle_ordering_audit(const raddle_audit_options *options, int64_t *departures);

typedef enum {
    RADDLE_LITMUS_PASSED = 0,       /* the outcome never showed, and its weakened twin's did */
    RADDLE_LITMUS_FAILED = 1,       /* something showed that the model forbids */
    RADDLE_LITMUS_INCONCLUSIVE = 2, /* the twin's did not show either */
    RADDLE_LITMUS_MAX_ENUM = 0x7fffffff
} raddle_litmus_verdict;

typedef struct {
    uint32_t size;
    raddle_litmus_verdict verdict;
    const char *name, *program;
    const char *orders, *twin;        /* the orders that forbid the outcome, and how the twin is weaker */
    const char *outcome;              /* such as "a=1 b=0" */
    int64_t instances;                /* of the test, and as many of the twin */
    int64_t forbidden;                /* instances of either with any outcome that the model forbids it */
    int64_t twin_weak;                /* instances of the twin with the outcome */
    const char *counts, *twin_counts; /* every outcome that showed, as in "a=0 b=0: 512, a=1 b=1: 88" */
} raddle_litmus_result;

typedef struct {
    uint32_t size;
    uint32_t reserved;
    raddle_progress_fn progress;
    void (*report)(void *context, const raddle_litmus_result *result);
    void *context;     /* for both */
    const char *tests; /* names with commas between them; default: all */
    double seconds;    /* for all of them together; default: 15 */
} raddle_litmus_options;

/* Runs litmus tests of the dialect's atomics between groups. A test that fails is a result, and is counted in
 * `*failed`. RADDLE_UNAVAILABLE means that the device promises no order between groups. */
RADDLE_API raddle_status raddle_ordering_litmus(raddle_device *device, const raddle_litmus_options *options,
                                                int64_t *failed);

#endif
