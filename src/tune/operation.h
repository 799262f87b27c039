/* All that the tuner knows of an operation. Its owner defines one, and names it in raddle_operations() in CMake.
 *
 * The tuner runs the operation as a caller would. Meanwhile rd_kernel_get, on that thread, answers for the file being
 * tuned with the candidate's build, whatever size class is asked for. So `run` and `check` fetch their kernels anew,
 * and at the timed sizes they ask with the precision and size class under which the result is to be found. */
#ifndef RD_TUNE_OPERATION_H
#define RD_TUNE_OPERATION_H

#include <raddle/array.h>
#include <raddle/queue.h>

#include "device/kernel.h"

enum { RD_PROBLEM_SIZES = 6, RD_RAGGED_PROBLEMS = 3 };

/* What the sizes mean is the owner's affair. */
typedef struct {
    const char *name;                 /* as in rd_build; "any" if the operation has no classes */
    double weight;                    /* its claim on the budget, which the operation's own multiplies */
    int64_t on_gpu[RD_PROBLEM_SIZES]; /* timed; a run should take from 20 microseconds to 20 milliseconds */
    int64_t on_cpu[RD_PROBLEM_SIZES]; /* likewise, also for OpenCL on a CPU */
} rd_size_class;

typedef struct rd_operation rd_operation;

typedef struct {
    const rd_operation *operation;
    raddle_type type; /* its name is the precision; RADDLE_F32 if the operation has no types */
    const rd_size_class *size_class;
    const int64_t *sizes; /* the class's, or ragged ones */
    bool is_timed;
    const char *variant; /* which the operation must use; NULL if it has none */
} rd_problem;

/* One way to do the operation. */
typedef struct {
    const char *variant;   /* NULL if there is no choice to make */
    const rd_source *file; /* whose parameters are tuned; one more file needs one more descriptor */
} rd_method;

#define RD_TYPE_BIT(type) (1U << (type))

struct rd_operation {
    const char *name;                  /* for `raddle tune NAME`, and for rd_tuned_variant */
    const char *family;                /* "blas", "search", "graph" or "track", which select too */
    double weight;                     /* 1 for a minor kernel, 4 for GER, 16 for GEMM; complex types count a quarter */
    uint32_t types;                    /* RD_TYPE_BITs; 0 if its kernels are asked for without a precision */
    const rd_size_class *size_classes; /* ends with a NULL name */
    /* Every candidate is also checked at these, which are small and no multiple of any tile. Zeros end the list.
     * Each that needs other constants than the timed sizes costs each candidate one more compilation. */
    int64_t ragged[RD_RAGGED_PROBLEMS][RD_PROBLEM_SIZES];
    const void *detail; /* for descriptors that share their functions */

    /* The methods that `device` can run for the problem's type and size class, the default first; false past the last.
     * A NULL device stands for every device. */
    bool (*method)(const raddle_device *device, const rd_problem *problem, int number, rd_method *out);

    /* Makes the inputs on the device, quickly: it is paid for out of the budget. The problem outlives the state.
     * tear_down follows if *state is set, even after a failure. */
    raddle_status (*set_up)(raddle_device *device, raddle_queue *queue, const rd_problem *problem, void **state);
    /* Does the whole operation once, on the queue, and need not wait. It is repeated thousands of times. */
    raddle_status (*run)(void *state);
    /* Resets the outputs, runs, and compares with a reference that shares no code with the kernels: everything at
     * ragged sizes, a sample at the timed ones. It is called for each candidate, so it should take milliseconds.
     * A mismatch is any failure, whose message says where. */
    raddle_status (*check)(void *state);
    /* The queue is idle. */
    void (*tear_down)(void *state);
};

/* Every operation in the library, and then NULL. */
extern const rd_operation *const rd_operations[];

#endif
