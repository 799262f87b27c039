/* The Fortran interface, as gfortran calls it: everything by pointer. The lengths of strings follow, and are not
 * needed. */
#include <tgmath.h>

#include "givens.h"
#include "netlib.h"

/* NOLINTBEGIN(bugprone-macro-parentheses): these make declarations and designators */
#define DECLARE_OPTION(name) const char *name
#define DECLARE_SIZE(name) const int *name
#define DECLARE_SCALAR(name) const void *name
#define DECLARE_REAL_SCALAR(name) const void *name
#define DECLARE_VECTOR(name) void *name, const int *name##_step
#define DECLARE_MATRIX DECLARE_VECTOR
#define DECLARE_PACKED(name) void *name

#define READ_OPTION(name) .name = option(*name, &name##_spelling)
#define READ_SIZE(name) .name = *name
#define READ_SCALAR(name) .name = blas_scalar_at(TYPE, name)
#define READ_REAL_SCALAR(name) .name = blas_scalar_at(blas_real_type(TYPE), name)
#define READ_VECTOR(name) .name = {name, 0, *name##_step}
#define READ_MATRIX READ_VECTOR
#define READ_PACKED(name) .name = {name, 0, 0}

#define CALL(parameters, flags) (&(blas_call){TYPE, flags, BLAS_COLUMN_MAJOR, parameters(READ)})

#define ROUTINE(letters, name, parameters, planner, flags)                                                             \
    BLAS_EXPORT void JOIN(, letters, name##_)(parameters(DECLARE)) {                                                   \
        netlib_run(__func__, SIGNATURE(parameters), planner, CALL(parameters, flags));                                 \
    }
#define VECTOR_ROUTINE(name, parameters, planner) ROUTINE(LETTER, name, parameters, planner, 0)
#define MATRIX_ROUTINE(name, parameters, planner, flags) ROUTINE(LETTER, name, parameters, planner, flags)

/* toupper would follow the program's locale. */
static int capital(char letter) { return letter >= 'a' && letter <= 'z' ? letter - 'a' + 'A' : letter; }

static int option(char letter, const blas_spelling *spelling) {
    for (int value = 0; spelling->letters[value]; value++)
        if (spelling->letters[value] == capital(letter)) return value;
    return -1;
}

BLAS_EXPORT int lsame_(const char *first, const char *second) { return capital(*first) == capital(*second); }

#define BODY "netlib/fortran_typed.h"
#include "each_type.h"
/* NOLINTEND(bugprone-macro-parentheses) */
