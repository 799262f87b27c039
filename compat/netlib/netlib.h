/* What the Fortran and CBLAS interfaces share. */
#ifndef COMPAT_NETLIB_H
#define COMPAT_NETLIB_H

#include <stddef.h>

#include "plan.h"

#define SPELT(small, capital) small

/* A routine's parameters as text, such as "n, x, incx", from which a bad one's position is counted. */
#define SIGNATURE(parameters) QUOTED(parameters(NAME))
#define QUOTED(...) QUOTED_EXPANDED(__VA_ARGS__)
#define QUOTED_EXPANDED(...) #__VA_ARGS__
#define NAME(kind, name) NAME_##kind(name)
#define NAME_OPTION(name) name
#define NAME_SIZE(name) name
#define NAME_SCALAR(name) name
#define NAME_REAL_SCALAR(name) name
#define NAME_PACKED(name) name
#define NAME_VECTOR(name) name, inc##name
#define NAME_MATRIX(name) name, ld##name

/* Does the work, on the device that suits it. The BLAS cannot return a failure, so one that remains ends the program.
 */
void netlib_execute(const blas_plan *plan);

/* For a plan that Raddle has found invalid, though its arguments are in range. */
raddle_status netlib_run_overlapping(raddle_queue *queue, blas_plan plan);

/* Plans and executes, or reports the first bad argument. `symbol` is the routine's: "dgemm_" or "cblas_dgemm". */
void netlib_run(const char *symbol, const char *signature, blas_planner *planner, const blas_call *call);

/* The routines that give a value, which is 0 for an empty vector. */
void *netlib_dot(const blas_call *call, void *result); /* gives `result` */
double netlib_wide_dot(const blas_call *call);         /* alpha plus the product of floats, summed in double */
double netlib_reduce(const blas_call *call, raddle_reduction reduction);
int netlib_amax(const blas_call *call); /* counting from 1 */

void netlib_rotm(const blas_call *call, const void *parameters);

/* The handlers of bad arguments. A program may define its own, so they are called through the loader. */
BLAS_EXPORT void xerbla_(const char *routine, const int *position, size_t routine_length);
BLAS_EXPORT void cblas_xerbla(int position, const char *routine, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The name of the argument that this thread is reporting; NULL if the report is another library's. */
extern _Thread_local const char *netlib_bad_argument;

#endif
