#include "ordering/audit.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include <raddle/ordering.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/pool.h"
#include "base/sizes.h"
#include "ordering/clang.h"
#include "ordering/paths.h"
#include "ordering/words.h"

#define USUAL_TARGETS "gfx700,gfx900,gfx90a,gfx942,gfx1030,gfx1100,gfx1200"

enum { MOST_PARTS = 256 };

extern const char rd_opencl_dialect[];

static const char *const subject_names[RD_SUBJECTS] = {"compiler", "dialect"};

typedef struct {
    const char *clang;
    rd_machine machine;
    rd_subject subject;
    rd_probes probes;
    rd_finding *findings; /* one for each probe */
    rd_failure failure;
} part;

raddle_status rd_compile_probes(const char *clang, const rd_machine *machine, const rd_probes *probes,
                                rd_subprocess *out) {
    *out = (rd_subprocess){0};
    const bool is_dialect = probes->list->subject == RD_DIALECT_ATOMICS;
    char *kernels = rd_probes_text(probes->list, probes->count, 0);
    char *source = !kernels
                       ? NULL
                       : rd_format("%s\n%s\n#pragma OPENCL EXTENSION all : enable\n%s",
                                   is_dialect ? rd_opencl_stand_in : "", is_dialect ? rd_opencl_dialect : "", kernels);
    const raddle_status status =
        source ? rd_clang_compile(clang, machine, (const char *const[]){"-O2", "-S", NULL}, source, out)
               : RADDLE_NO_MEMORY;
    free(source);
    free(kernels);
    return status;
}

static raddle_status check_listing(part *it, const char *listing) {
    raddle_status status = RADDLE_OK;
    for (int i = 0; i < it->probes.count && status == RADDLE_OK; i++) {
        char name[32];
        rd_kernel_code code;
        (void)snprintf(name, sizeof name, RD_PROBE_NAME, i);
        status = rd_read_kernel(&it->machine, &listing, name, &code);
        if (status == RADDLE_OK) status = rd_check_probe(&it->machine, &it->probes.list[i], &code, &it->findings[i]);
        else rd_set_error("%s, in the probe \"%s\"", raddle_last_error(), it->probes.list[i].name);
        free(code.list);
    }
    return status;
}

static raddle_status audit_part(part *it) {
    RD_TRY(rd_make_probes(&it->machine, it->subject, &it->probes));
    it->findings = rd_allocate(it->probes.count, sizeof *it->findings);
    if (!it->findings) return RADDLE_NO_MEMORY;
    rd_subprocess compiled;
    raddle_status status = rd_compile_probes(it->clang, &it->machine, &it->probes, &compiled);
    if (status == RADDLE_OK) status = check_listing(it, compiled.output);
    rd_subprocess_release(&compiled);
    return status;
}

static void run_part(void *parts, int64_t number) {
    part *it = (part *)parts + number;
    rd_keep_failure(&it->failure, audit_part(it));
}

static raddle_status report_part(const raddle_audit_options *options, const char *version, const part *it,
                                 int64_t *total) {
    raddle_departure *found = rd_allocate(it->probes.count, sizeof *found);
    const raddle_departure **pointers = rd_allocate(it->probes.count, sizeof(void *));
    bool has_memory = found && pointers;
    int count = 0;
    for (int i = 0; i < it->probes.count && has_memory; i++) {
        const rd_probe *probe = &it->probes.list[i];
        if (!*it->findings[i].problem) continue;
        found[count] = (raddle_departure){probe->name, it->findings[i].problem, rd_probes_text(probe, 1, i),
                                          it->findings[i].lines};
        pointers[count] = &found[count];
        has_memory = found[count++].source != NULL;
    }
    const raddle_audit_result result = {sizeof result,
                                        0,
                                        version,
                                        it->machine.target,
                                        rd_mode_names[it->machine.mode],
                                        subject_names[it->subject],
                                        it->probes.count,
                                        count,
                                        pointers};
    if (has_memory && options->report) options->report(options->context, &result);
    *total += count;
    while (count) free((void *)found[--count].source);
    free((void *)pointers);
    free(found);
    return has_memory ? RADDLE_OK : RADDLE_NO_MEMORY;
}

static raddle_status plan(const raddle_audit_options *options, part *parts, int *count) {
    rd_mode only_mode = RD_MODES;
    rd_subject only_subject = options->subject ? 0 : RD_SUBJECTS;
    if (options->mode) RD_TRY(rd_mode_named(options->mode, &only_mode));
    while (options->subject && strcasecmp(options->subject, subject_names[only_subject]) != 0)
        if (++only_subject == RD_SUBJECTS)
            return rd_fail(RADDLE_INVALID, "the subject is \"%s\"; it must be compiler or dialect", options->subject);
    const char *targets = options->targets ? options->targets : USUAL_TARGETS;
    for (const char *name = targets; *(name += strspn(name, ", ")); name += strcspn(name, ", ")) {
        rd_machine machine;
        RD_TRY(rd_machine_named(name, strcspn(name, ", "), &machine));
        if (machine.generation == RD_GFX6)
            return rd_fail(RADDLE_UNAVAILABLE, "%s cannot be audited: HSA kernels need GFX7 or later", machine.target);
        if (options->targets && options->mode && !rd_has_mode(machine.generation, only_mode))
            return rd_fail(RADDLE_INVALID, "%s has no %s mode", machine.target, rd_mode_names[only_mode]);
        for (int i = 0; i < RD_MODES * RD_SUBJECTS; i++) {
            const rd_subject subject = (rd_subject)(i % RD_SUBJECTS);
            machine.mode = (rd_mode)(i / RD_SUBJECTS);
            if (!rd_has_mode(machine.generation, machine.mode) || (options->mode && machine.mode != only_mode) ||
                (options->subject && subject != only_subject))
                continue;
            if (*count == MOST_PARTS) return rd_fail(RADDLE_INVALID, "there are too many targets for one audit");
            parts[(*count)++] = (part){.clang = options->clang, machine, subject};
        }
    }
    return *count ? RADDLE_OK : rd_fail(RADDLE_INVALID, "the list of targets is empty");
}

/* A part that cannot be audited does not stop the others, but fails the whole. */
static raddle_status run_parts(const raddle_audit_options *options, rd_pool *pool, part *parts, int count,
                               int64_t *departures) {
    char version[128], missed[256] = "";
    const rd_failure *first = NULL;
    RD_TRY(rd_clang_version(options->clang, version, sizeof version));
    for (int i = 0, threads = rd_pool_threads(pool); i < count; i++) {
        RD_TRY(rd_report_progress(options->progress, options->context, (double)i / count));
        if (i % threads == 0) rd_pool_run(pool, rd_min(threads, count - i), run_part, &parts[i]);
        const char *target = parts[i].machine.target;
        if (parts[i].failure.status == RADDLE_OK) RD_TRY(report_part(options, version, &parts[i], departures));
        else if (!strstr(missed, target))
            (void)snprintf(missed + strlen(missed), sizeof missed - strlen(missed), "%s%s", first ? ", " : "", target);
        if (!first && *missed) first = &parts[i].failure;
    }
    return first ? rd_fail(first->status, "cannot audit %s: %s", missed, first->message) : RADDLE_OK;
}

raddle_status raddle_ordering_audit(const raddle_audit_options *options, int64_t *departures) {
    RD_REQUIRE_POINTER(departures);
    *departures = 0;
    raddle_audit_options given;
    RD_TRY(rd_read_sized(&given, sizeof given, options, "raddle_audit_options"));
    if (!given.clang) given.clang = "clang";
    part *parts = rd_allocate(MOST_PARTS, sizeof *parts);
    if (!parts) return RADDLE_NO_MEMORY;
    rd_pool *pool = NULL;
    int count = 0;
    raddle_status status = plan(&given, parts, &count);
    if (status == RADDLE_OK) status = rd_pool_create(given.threads, &pool);
    if (status == RADDLE_OK) status = run_parts(&given, pool, parts, count, departures);
    rd_pool_free(pool);
    for (int i = 0; i < count; i++) {
        free(parts[i].probes.list);
        free(parts[i].findings);
    }
    free(parts);
    return status;
}
