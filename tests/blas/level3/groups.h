/* The tests of level 3 are one program, so that they share the device's compiled kernels. Each gives its failures. */
#ifndef TESTS_BLAS_LEVEL3_GROUPS_H
#define TESTS_BLAS_LEVEL3_GROUPS_H

#include "base/sizes.h"
#include "blas/reference.h"
#include "support/harness.h"

int test_products(raddle_device *on);
int test_solutions(void);

#endif
