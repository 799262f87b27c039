/* The litmus tests, as text, and their programs. */
#ifndef RD_ORDERING_CATALOG_H
#define RD_ORDERING_CATALOG_H

#include <stdbool.h>
#include <stddef.h>

#include "device/dialect/types.h"
#include "ordering/litmus/kernels/litmus_job.h"

typedef struct {
    const char *name, *program, *outcome;
    const char *orders;
    int strengths[2]; /* of the first thread, and of the others */
    const char *twin; /* its program, if relaxed orders alone do not allow the outcome */
} rd_litmus_test;

enum { RD_LITMUS_TESTS = 13 };
extern const rd_litmus_test rd_litmus_tests[RD_LITMUS_TESTS];

rd_litmus_program rd_litmus_read(const char *text, int first_strength, int other_strength);

/* Whether an outcome has the values that text such as "a=1 x=2" names. */
bool rd_outcome_matches(int outcome, const char *text);

/* Words the registers that the program loads, and the places that it writes more than once. */
void rd_outcome_text(const rd_litmus_program *program, int outcome, char *text, size_t size);

#endif
