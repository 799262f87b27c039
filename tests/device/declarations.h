/* Compares our list of a driver's constants and functions with its vendor's header, which is included first. */
#ifndef TESTS_DECLARATIONS_H
#define TESTS_DECLARATIONS_H

#include "support/harness.h"

#define SAME_VALUE(name, value)                                                                                        \
    if ((long)(name) != (value)) fail_msg("%s is %ld, not %d", #name, (long)(name), value);

/* NOLINTBEGIN(bugprone-macro-parentheses): these arguments are types */
#define SAME_SIGNATURE(result, name, parameters)                                                                       \
    if (!__builtin_types_compatible_p(__typeof__(&name), result(*) parameters)) fail_msg("%s differs", #name);
/* NOLINTEND(bugprone-macro-parentheses) */

#define SAME_TYPE(theirs, ours) assert_true(__builtin_types_compatible_p(theirs, ours))

#endif
