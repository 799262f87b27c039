/* The machines that the audit's tests walk. */
#ifndef TESTS_ORDERING_MACHINES_H
#define TESTS_ORDERING_MACHINES_H

#include <stdlib.h>

#include "base/sizes.h"
#include "ordering/paths.h"
#include "ordering/words.h"
#include "support/harness.h"

static inline rd_machine machine_of(const char *target, rd_mode mode) {
    rd_machine machine;
    OK(rd_machine_named(target, strlen(target), &machine));
    machine.mode = mode;
    return machine;
}

static inline void for_each_machine(void (*visit)(const rd_machine *machine)) {
    static const char *const targets[] = {"gfx700", "gfx900", "gfx90a", "gfx942", "gfx1030", "gfx1100", "gfx1200"};
    for (int i = 0; i < RD_COUNT(targets); i++)
        for (rd_mode mode = 0; mode < RD_MODES; mode++) {
            const rd_machine machine = machine_of(targets[i], mode);
            if (rd_has_mode(machine.generation, mode)) visit(&machine);
        }
}

/* One combination, as against a context or an idiom. */
static inline bool is_combination(const rd_probe *probe) {
    return !strpbrk(probe->name, ";,") && strchr(probe->name, ' ');
}

static inline bool departs(const rd_machine *machine, const rd_probe *probe, const rd_kernel_code *code) {
    rd_finding finding;
    OK(rd_check_probe(machine, probe, code, &finding));
    return *finding.problem;
}

#endif
