/* The groups of tests in one program, so that they share the device's compiled kernels. Each gives its failures. */
#ifndef TESTS_BLAS_GROUPS_H
#define TESTS_BLAS_GROUPS_H

#include "base/sizes.h"
#include "blas/reference.h"
#include "support/harness.h"

int test_level1(void);
int test_level2(void);
int test_hard_cases(void);
int test_arguments(void);

static const raddle_scalar zero = {0, 0}, one = {1, 0};

#endif
