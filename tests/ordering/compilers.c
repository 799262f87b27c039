/* The audit, on Debian's clang-14, clang-19 and clang-22: it finds their known faults, and nothing else. */
#include "ordering/audit.h"
#include "ordering/machines.h"

/* A departure is of this fault if its target, mode, probe and problem hold these words. */
typedef struct {
    const char *targets, *mode, *probe, *problem;
    int seen;
} fault;

static void sort_departures(void *context, const raddle_audit_result *result) {
    assert_true(result->probes > 100);
    for (int64_t i = 0; i < result->departure_count; i++) {
        const raddle_departure *it = result->departures[i];
        bool is_known = false;
        for (fault *known = context; known->targets; known++) {
            if (!strstr(known->targets, result->target) || !strstr(result->mode, known->mode) ||
                !strstr(it->probe, known->probe) || !strstr(it->problem, known->problem))
                continue;
            is_known = true;
            known->seen++;
        }
        if (!is_known || strcmp(result->subject, "compiler") != 0)
            fail_msg("%s, %s, %s: %s: %s\n%s", result->target, result->mode, result->subject, it->probe, it->problem,
                     it->lines);
        assert_non_null(strstr(it->source, "__kernel"));
        assert_non_null(strchr(it->lines, '\n'));
    }
}

static void expect_faults(const char *clang, const char *targets, fault *known) {
    const raddle_audit_options options = {
        .size = sizeof options, .report = sort_departures, .context = known, .clang = clang, .targets = targets};
    int64_t departures;
    OK(raddle_ordering_audit(&options, &departures));
    for (; known->targets; known++)
        if (!known->seen) fail_msg("%s on %s: \"%s\" was not found", clang, known->targets, known->probe);
}

#define PASSED_ON "plain store; relaxed load; if nonzero, release store "
#define NO_WAIT "for the write-back"
#define LOST_WAITS                                                                                                     \
    {"gfx942", "", PASSED_ON "(agent)", NO_WAIT, 0}, {"gfx942", "", PASSED_ON "(system)", NO_WAIT, 0},                 \
        {"gfx90a", "", PASSED_ON "(system)", NO_WAIT, 0}, {                                                            \
        "gfx90a gfx942", "", "release store", NO_WAIT, 0                                                               \
    }

TEST(clang_22_loses_the_wait_for_a_write_back) { expect_faults("clang-22", NULL, (fault[]){LOST_WAITS, {0}}); }

TEST(clang_19_also_does_on_gfx12_and_drains_nothing_in_cu_mode) {
    expect_faults("clang-19", NULL,
                  (fault[]){LOST_WAITS,
                            {"gfx1200", "wgp", "release fence of the scope below; release store (system)", NO_WAIT, 0},
                            {"gfx1200", "", "release store (system)", NO_WAIT, 0},
                            {"gfx1030", "cu", "store release workgroup global", "no s_waitcnt_vscnt", 0},
                            {"gfx1200", "cu", "store release workgroup global", "no s_wait_storecnt", 0},
                            {"gfx1030 gfx1100 gfx1200", "cu", "workgroup", "no s_wait", 0},
                            {"gfx1030 gfx1100 gfx1200", "cu", " local", "no s_wait", 0},
                            {"gfx1030", "cu", "barrier", "and the barrier", 0},
                            {0}});
}

TEST(clang_14_invalidates_l0_before_l1) {
    expect_faults("clang-14", "gfx90a,gfx1030",
                  (fault[]){{"gfx1030", "wgp", "load acquire agent global", "no buffer_gl0_inv, after", 0},
                            {"gfx1030", "", "", "no buffer_gl0_inv, after", 0},
                            {"gfx1030", "cu", "", "no s_waitcnt", 0},
                            {0}});
    int64_t departures;
    const raddle_audit_options options = {.size = sizeof options, .clang = "clang-14", .targets = "gfx942"};
    FAILS(raddle_ordering_audit(&options, &departures), RADDLE_UNAVAILABLE, "gfx942: clang-14 does not know");
}

static int removals;

static bool is_ordering_step(const rd_instruction *it) {
    return it->kind == RD_IS_WAIT || it->kind == RD_IS_CACHE_STEP;
}

/* Whether an instruction does the step, or for a wait, some of it. */
static bool does(const rd_instruction *it, const rd_instruction *step, rd_counter counter) {
    if (step->kind == RD_IS_WAIT)
        return it->kind == RD_IS_WAIT && step->counts[counter] == 0 && it->counts[counter] == 0;
    return counter == 0 && !strcmp(it->mnemonic, step->mnemonic);
}

/* Compilers may repeat a wait, so this takes away all that do one step on its side of the access. */
static void expect_step_to_matter(const rd_machine *machine, const rd_probe *probe, const rd_kernel_code *code,
                                  const rd_instruction *step, int first, int end) {
    for (rd_counter counter = 0; counter < RD_COUNTERS; counter++) {
        rd_instruction list[64];
        int removed = 0;
        assert_true(code->count <= RD_COUNT(list));
        for (int at = 0; at < code->count; at++) {
            list[at] = code->list[at];
            if (at < first || at >= end || !does(&list[at], step, counter)) continue;
            list[at].kind = RD_IS_OTHER;
            removed++;
        }
        if (!removed) continue;
        if (!departs(machine, probe, &(rd_kernel_code){code->count, list}))
            fail_msg("%s: %s passes without %s", machine->target, probe->name, step->text);
        removals++;
    }
}

static void expect_steps_to_matter(const rd_machine *machine, const rd_probe *probe, const rd_kernel_code *code) {
    const rd_probe_step *ordered = probe->steps;
    while (ordered < probe->steps + probe->count - 1 && ordered->it.order == RD_RELAXED) ordered++;
    int access = 0;
    while (access < code->count && (code->list[access].kind != RD_IS_ACCESS || code->list[access].bytes < 4)) access++;
    int first = 0, end = ordered->it.deed == RD_FENCE ? code->count : access;
    const rd_sequence sequence = rd_sequence_of(machine, &ordered->it);
    for (const rd_rule_step *step = sequence.steps; step < sequence.steps + sequence.count; step++) {
        const rd_instruction it = rd_instruction_of(machine->generation, step->code);
        if (is_ordering_step(&it)) expect_step_to_matter(machine, probe, code, &it, first, end);
        if (step->kind != RD_ACCESS) continue;
        first = access;
        end = code->count;
    }
}

static void damage_real_listings(const rd_machine *machine) {
    rd_probes probes;
    rd_subprocess compiled;
    if (machine->mode != (machine->generation >= RD_GFX10 ? RD_WGP_MODE : RD_CU_MODE)) return;
    OK(rd_make_probes(machine, RD_COMPILER_ATOMICS, &probes));
    OK(rd_compile_probes("clang-22", machine, &probes, &compiled));
    const char *listing = compiled.output;
    for (int i = 0; i < probes.count && is_combination(&probes.list[i]); i++) {
        char name[32];
        rd_kernel_code code;
        (void)snprintf(name, sizeof name, RD_PROBE_NAME, i);
        OK(rd_read_kernel(machine, &listing, name, &code));
        assert_false(departs(machine, &probes.list[i], &code));
        expect_steps_to_matter(machine, &probes.list[i], &code);
        free(code.list);
    }
    rd_subprocess_release(&compiled);
    free(probes.list);
}

TEST(a_real_listing_fails_without_any_required_instruction) {
    for_each_machine(damage_real_listings);
    print_message("%d removals failed\n", removals);
    assert_true(removals > 1500);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_real_listing_fails_without_any_required_instruction),
                                       cmocka_unit_test(clang_14_invalidates_l0_before_l1),
                                       cmocka_unit_test(clang_19_also_does_on_gfx12_and_drains_nothing_in_cu_mode),
                                       cmocka_unit_test(clang_22_loses_the_wait_for_a_write_back)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
