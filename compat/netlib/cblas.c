/* The CBLAS interface. Real scalars come by value, and complex ones by pointer. */
#include <tgmath.h>

#include "givens.h"
#include "netlib.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): these make declarations and designators */
#define DECLARE_OPTION(name) int name
#define DECLARE_SIZE(name) int name
#define DECLARE_REAL_SCALAR(name) REAL name
#define DECLARE_POINTED_SCALAR(name) const void *name
#define DECLARE_VECTOR(name) void *name, int name##_step
#define DECLARE_MATRIX DECLARE_VECTOR
#define DECLARE_PACKED(name) void *name

#define READ_OPTION(name) .name = name - name##_spelling.first
#define READ_SIZE(name) .name = name
#define READ_REAL_SCALAR(name) .name = {name, 0}
#define READ_POINTED_SCALAR(name) .name = blas_scalar_at(TYPE, name)
#define READ_VECTOR(name) .name = {name, 0, name##_step}
#define READ_MATRIX READ_VECTOR
#define READ_PACKED(name) .name = {name, 0, 0}

#define CALL(flags, ...) (&(blas_call){TYPE, flags, __VA_ARGS__})

#define ROUTINE(letters, name, parameters, planner)                                                                    \
    BLAS_EXPORT void JOIN(cblas_, letters, name)(parameters(DECLARE)) {                                                \
        netlib_run(__func__, SIGNATURE(parameters), planner, CALL(0, parameters(READ)));                               \
    }
#define VECTOR_ROUTINE(name, parameters, planner) ROUTINE(LETTER, name, parameters, planner)
#define MATRIX_ROUTINE(name, parameters, planner, flags)                                                               \
    BLAS_EXPORT void JOIN(cblas_, LETTER, name)(int layout, parameters(DECLARE)) {                                     \
        netlib_run(__func__, "layout, " SIGNATURE(parameters), planner,                                                \
                   CALL(flags, READ_OPTION(layout), parameters(READ)));                                                \
    }

#define BODY "netlib/cblas_typed.h"
#include "each_type.h"
/* NOLINTEND(bugprone-macro-parentheses) */
