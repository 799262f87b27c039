/* The library's descriptors and its shipped results. */
#include <stdlib.h>

#include "support/harness.h"
#include "tune/builds.h"
#include "tune/judge.h"

#ifdef __SANITIZE_ADDRESS__
enum { IS_SANITIZED = true };
#else
enum { IS_SANITIZED = false };
#endif

static rd_catalog everywhere, here;
static rd_builds builds;

/* PoCL takes seconds for each build, so by default it checks only the BLAS's choices for f32 on opencl. */
static bool is_thorough(void) {
    return raddle_device_describe(device)->is_gpu || !rd_device_compiles(device) || getenv("RADDLE_TEST_ALL_TUNING");
}

/* With RADDLE_TEST_SHARE=I/N, from 0/N, N processes divide the compiling among them. */
static bool is_our_turn(void) {
    static long turn;
    char *share = getenv("RADDLE_TEST_SHARE"), *slash;
    if (!share) return true;
    const long own = strtol(share, &slash, 10), count = *slash == '/' ? strtol(slash + 1, NULL, 10) : 0;
    assert_true(own >= 0 && own < count);
    return count && turn++ % count == own;
}

typedef struct {
    const rd_source *file;
    rd_space space;
    rd_configuration values;
    rd_build asked;
    int requests;
    bool is_too_large;
} candidate;

static raddle_status get_candidate(void *context, const char *name, const rd_build *build, const rd_kernel **out) {
    candidate *c = context;
    const rd_request request = {c->file, &c->space.declared, name, build};
    c->requests += !c->asked.precision ||
                   (!strcmp(build->precision, c->asked.precision) && !strcmp(build->size_class, c->asked.size_class));
    OK(rd_builds_compile(&builds, &request, &c->values, 1));
    const raddle_status status = rd_builds_kernel(&builds, &request, &c->values, out);
    c->is_too_large = status != RADDLE_OK && strstr(raddle_last_error(), "do not fit the device");
    return status;
}

/* At the timed sizes if `ragged` is -1. False if there is no such problem. */
static bool check_problem(const rd_target *target, const rd_method *method, int ragged, candidate *c) {
    rd_problem problem;
    if (!rd_target_problem(target, method, ragged, &problem)) return false;
    raddle_queue *queue;
    void *state = NULL;
    OK(raddle_queue_create(device, &queue));
    raddle_status status = problem.operation->set_up(device, queue, &problem, &state);
    const rd_stand_in stand_in = {c->file, get_candidate, c};
    rd_set_stand_in(&stand_in);
    if (status == RADDLE_OK) status = problem.operation->check(state);
    rd_set_stand_in(NULL);
    if (status != RADDLE_OK && !c->is_too_large)
        fail_msg("%s %s %s: %s", c->file->name, target->precision, problem.size_class->name, raddle_last_error());
    OK(raddle_queue_finish(queue));
    problem.operation->tear_down(state);
    raddle_queue_free(queue);
    return true;
}

static void check_ragged(const rd_target *target, const rd_method *method, candidate *c) {
    for (int ragged = 0; check_problem(target, method, ragged, c);) ragged++;
    if (!c->requests) fail_msg("no ragged size of %s uses %s", target->problem.operation->name, c->file->name);
}

static void start_candidate(const rd_method *method, candidate *out) {
    *out = (candidate){.file = method->file};
    OK(rd_space_read(method->file, rd_device_compiles(device), &out->space));
    out->values = rd_configuration_of(&out->space.declared);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): it declares its arguments */
#define FOR_METHODS(catalog, target, method)                                                                           \
    for (const rd_target *target = (catalog).targets; (target) < (catalog).targets + (catalog).count; (target)++)      \
        for (const rd_method *method = (target)->methods; (method) < (target)->methods + (target)->method_count;       \
             (method)++)
/* NOLINTEND(bugprone-macro-parentheses) */

TEST(no_two_descriptors_share_a_key) {
    FOR_METHODS(everywhere, target, method) {
        int sharers = 0;
        FOR_METHODS(everywhere, other, others_method) {
            sharers += !strcmp(method->file->name, others_method->file->name) &&
                       !strcmp(target->precision, other->precision) &&
                       !strcmp(target->problem.size_class->name, other->problem.size_class->name);
        }
        if (sharers != 1) fail_msg("%s %s %s", method->file->name, target->precision, target->problem.size_class->name);
    }
}

/* Timed sizes are large, so of an operation's precisions only the first is tried, and none under a sanitizer. */
TEST(each_descriptor_passes_its_checks_and_uses_its_file_under_its_key) {
    if (!is_thorough()) skip();
    FOR_METHODS(here, target, method) {
        const uint32_t types = target->problem.operation->types;
        candidate c;
        start_candidate(method, &c);
        if (types & (RD_TYPE_BIT(target->problem.type) - 1) || !c.space.dimensions || !is_our_turn()) continue;
        check_ragged(target, method, &c);
        if (IS_SANITIZED) continue;
        c.asked = (rd_build){target->precision, target->problem.size_class->name, NULL};
        c.requests = 0;
        check_problem(target, method, -1, &c);
        if (!c.requests) fail_msg("%s is not asked for as %s %s", c.file->name, c.asked.precision, c.asked.size_class);
    }
}

static bool is_for_another_processor(const rd_tuning_section *section) {
#if defined(__x86_64__)
    return !strncmp(section->architecture, "neon", 4);
#else
    return !strncmp(section->architecture, "avx", 3);
#endif
}

/* Look-up would pass over a stale shipped entry without a word. */
TEST(every_shipped_entry_is_current) {
    rd_judge judge = {.catalog = &everywhere};
    int entries = 0;
    for (rd_tuning_reader reader = {.at = rd_shipped_tuning}; rd_tuning_next(&reader); entries++) {
        char why[RD_TUNING_LINE_BYTES];
        if (reader.damage) fail_msg("%s: %s", reader.line, reader.damage);
        if (!is_for_another_processor(&reader.section) &&
            !rd_judge_entry(&judge, &reader.entry, &(rd_configuration){0}, why))
            fail_msg("%s %s: %s", reader.entry.kernel, reader.entry.values, why);
    }
    assert_true(entries > 0);
}

static bool is_new(const candidate *c) {
    static struct {
        const rd_source *file;
        rd_configuration values;
    } seen[4096];
    static int count;
    for (int i = 0; i < count; i++)
        if (seen[i].file == c->file && rd_configurations_equal(&seen[i].values, &c->values)) return false;
    assert_true(count < 4096);
    seen[count].file = c->file, seen[count++].values = c->values;
    return true;
}

/* Whatever device it was chosen on. */
TEST(every_shipped_configuration_that_this_device_can_run_is_right) {
    int checked = 0;
    for (rd_tuning_reader reader = {.at = rd_shipped_tuning}; rd_tuning_next(&reader);) {
        const rd_tuning_entry *entry = &reader.entry;
        if (reader.damage || entry->kind != RD_CHOSEN || rd_entry_names_variant(entry)) continue;
        if (!is_thorough() && (strcmp(reader.section.backend, "opencl") != 0 || strcmp(entry->precision, "f32") != 0))
            continue;
        FOR_METHODS(here, target, method) {
            if (!rd_entry_concerns(entry, target, method)) continue;
            candidate c;
            start_candidate(method, &c);
            assert_true(rd_entry_configuration(entry, &c.space.declared, NULL, &c.values, NULL));
            c.values = rd_space_project(&c.space, &c.values);
            if (!c.space.dimensions || !is_new(&c) || !is_our_turn()) continue;
            check_ragged(target, method, &c);
            checked += !c.is_too_large;
        }
    }
    printf("%d configurations were checked\n", checked);
    if (!checked && (!is_thorough() || getenv("RADDLE_TEST_SHARE"))) skip();
    assert_true(checked > 0);
}

static int read_catalogs(void **state) {
    (void)state;
    builds.device = device;
    return rd_catalog_read(rd_operations, NULL, NULL, &everywhere) ||
           rd_catalog_read(rd_operations, device, NULL, &here);
}

static int free_catalogs(void **state) {
    (void)state;
    rd_builds_trim(&builds, 0);
    rd_catalog_free(&everywhere);
    rd_catalog_free(&here);
    return 0;
}

#define WITH_CATALOGS(test) cmocka_unit_test_setup_teardown(test, read_catalogs, free_catalogs)

int main(void) {
    const struct CMUnitTest tests[] = {WITH_CATALOGS(no_two_descriptors_share_a_key),
                                       WITH_CATALOGS(every_shipped_entry_is_current),
                                       WITH_CATALOGS(each_descriptor_passes_its_checks_and_uses_its_file_under_its_key),
                                       WITH_CATALOGS(every_shipped_configuration_that_this_device_can_run_is_right)};
    RUN_ON_DEVICE(tests);
}
