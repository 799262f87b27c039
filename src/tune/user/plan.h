/* How a user's file says that its kernel is to be run and checked. docs/dialect.md describes the declarations. */
#ifndef RD_TUNE_USER_PLAN_H
#define RD_TUNE_USER_PLAN_H

#include "io/number.h"
#include "tune/operation.h"
#include "tune/space.h"
#include "tune/user/signature.h"

enum { RD_MAX_USER_SIZES = 8 };

/* The arguments of one problem. */
typedef struct {
    char name[RD_USER_NAME_BYTES];
    const char *assignments; /* in the file's code */
    rd_number values[RD_MAX_ARGUMENTS];
    int64_t lengths[RD_MAX_ARGUMENTS];
    int64_t bounds[RD_MAX_ARGUMENTS]; /* a buffer of integers holds random ones below this */
} rd_user_sizes;

typedef struct {
    rd_user_file file;
    rd_space space;
    rd_signature kernel, reference;
    const char *groups; /* an expression in the file's code */
    double tolerance;
    int timed_count, ragged_count;
    rd_user_sizes sizes[RD_MAX_USER_SIZES + RD_RAGGED_PROBLEMS]; /* the timed ones first */
} rd_user_plan;

/* rd_user_file_free follows, for its file, in any case. */
raddle_status rd_user_plan_read(const char *path, rd_user_plan *out);

/* The number of groups for a build of the kernel or, if that is NULL, for the defaults. */
raddle_status rd_user_groups(const rd_user_plan *plan, const rd_user_sizes *sizes, const rd_kernel *kernel,
                             int64_t *out);

#endif
