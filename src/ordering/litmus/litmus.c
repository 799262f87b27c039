#include "ordering/litmus/litmus.h"

#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/memory.h"
#include "base/process.h"
#include "ordering/litmus/model.h"

#define USUAL_SECONDS 15.0

void rd_litmus_prepare(const rd_litmus_test *test, rd_litmus_pair *pair) {
    memset(pair, 0, sizeof *pair);
    pair->test = test;
    pair->strong.program = rd_litmus_read(test->program, test->strengths[0], test->strengths[1]);
    pair->twin.program = rd_litmus_read(test->twin ? test->twin : test->program, RD_ALL_RELAXED, RD_ALL_RELAXED);
    rd_model_outcomes(&pair->strong.program, pair->strong.allowed);
    rd_model_outcomes(&pair->twin.program, pair->twin.allowed);
}

/* `weak` receives the instances with the test's outcome. */
static raddle_status launch(rd_litmus_rig *rig, const rd_litmus_test *test, const rd_litmus_setting *setting,
                            rd_litmus_side *side, int64_t *weak) {
    u32 counts[RD_OUTCOMES];
    RD_TRY(rd_litmus_try(rig, &side->program, setting, counts));
    *weak = 0;
    for (int outcome = 0; outcome < RD_OUTCOMES; outcome++) {
        side->counts[outcome] += counts[outcome];
        if (counts[outcome] && rd_outcome_matches(outcome, test->outcome)) *weak += counts[outcome];
    }
    return RADDLE_OK;
}

/* Every other launch has the setting under which the twin's outcome showed most, and the rest look for a better. */
raddle_status rd_litmus_run(rd_litmus_rig *rig, rd_litmus_pair *pair, double seconds, const rd_progress *progress) {
    const double start = rd_seconds();
    rd_litmus_setting best = {0};
    int64_t most = 0;
    for (int64_t turn = 0;; turn++) {
        const rd_litmus_setting setting = most && turn % 2 ? best : rd_litmus_draw(rig, pair->twin.program.role_count);
        int64_t weak;
        RD_TRY(launch(rig, pair->test, &setting, &pair->twin, &weak));
        if (weak > most) {
            most = weak;
            best = setting;
        }
        RD_TRY(launch(rig, pair->test, &setting, &pair->strong, &weak));
        const double spent = rd_seconds() - start;
        RD_TRY(rd_progress_report(progress, spent < seconds ? spent / seconds : 1));
        if (spent >= seconds) return RADDLE_OK;
    }
}

/* Words the counts, and gives the number of instances that the model forbids. */
static int64_t review(rd_litmus_side *side) {
    int64_t forbidden = 0;
    *side->text = '\0';
    for (int outcome = 0; outcome < RD_OUTCOMES; outcome++) {
        if (!side->counts[outcome]) continue;
        char values[4 * RD_OUTCOME_FIELDS];
        const size_t used = strlen(side->text);
        rd_outcome_text(&side->program, outcome, values, sizeof values);
        (void)snprintf(side->text + used, sizeof side->text - used, "%s%s: %" PRId64 "%s", used ? ", " : "", values,
                       side->counts[outcome], side->allowed[outcome] ? "" : " (forbidden)");
        if (!side->allowed[outcome]) forbidden += side->counts[outcome];
    }
    return forbidden;
}

raddle_litmus_result rd_litmus_judge(rd_litmus_pair *pair) {
    const rd_litmus_test *test = pair->test;
    raddle_litmus_result result = {.size = sizeof result,
                                   .name = test->name,
                                   .program = test->program,
                                   .orders = test->orders,
                                   .twin = test->twin ? test->twin : "relaxed",
                                   .outcome = test->outcome,
                                   .forbidden = review(&pair->strong) + review(&pair->twin),
                                   .counts = pair->strong.text,
                                   .twin_counts = pair->twin.text};
    for (int outcome = 0; outcome < RD_OUTCOMES; outcome++) {
        result.instances += pair->strong.counts[outcome];
        if (rd_outcome_matches(outcome, test->outcome)) result.twin_weak += pair->twin.counts[outcome];
    }
    result.verdict = result.forbidden   ? RADDLE_LITMUS_FAILED
                     : result.twin_weak ? RADDLE_LITMUS_PASSED
                                        : RADDLE_LITMUS_INCONCLUSIVE;
    return result;
}

static raddle_status refuse_name(const char *name, size_t length) {
    char known[256] = "";
    for (int i = 0; i < RD_LITMUS_TESTS; i++)
        (void)snprintf(known + strlen(known), sizeof known - strlen(known), "%s%s", i ? ", " : "",
                       rd_litmus_tests[i].name);
    return rd_fail(RADDLE_INVALID, "there is no litmus test \"%.*s\"; the tests are %s", (int)length, name, known);
}

/* Gives a bit for each test. */
static raddle_status choose(const char *names, uint32_t *chosen) {
    *chosen = 0;
    for (const char *name = names ? names : ""; *(name += strspn(name, ", ")); name += strcspn(name, ", ")) {
        const size_t length = strcspn(name, ", ");
        int i = 0;
        while (i < RD_LITMUS_TESTS &&
               (strncasecmp(name, rd_litmus_tests[i].name, length) != 0 || rd_litmus_tests[i].name[length]))
            i++;
        if (i == RD_LITMUS_TESTS) return refuse_name(name, length);
        *chosen |= 1U << i;
    }
    if (!*chosen) *chosen = (1U << RD_LITMUS_TESTS) - 1;
    return RADDLE_OK;
}

static raddle_status run_chosen(rd_litmus_rig *rig, const raddle_litmus_options *options, uint32_t chosen,
                                rd_litmus_pair *pair, int64_t *failed) {
    const rd_progress whole = rd_progress_of(options->progress, options->context);
    const double count = __builtin_popcount(chosen), end = rd_seconds() + options->seconds;
    for (; chosen; chosen &= chosen - 1) {
        const int left = __builtin_popcount(chosen);
        const rd_progress part = rd_progress_part(&whole, (count - left) / count, (count - left + 1) / count);
        rd_litmus_prepare(&rd_litmus_tests[__builtin_ctz(chosen)], pair);
        RD_TRY(rd_litmus_run(rig, pair, (end - rd_seconds()) / left, &part));
        const raddle_litmus_result result = rd_litmus_judge(pair);
        *failed += result.verdict == RADDLE_LITMUS_FAILED;
        if (options->report) options->report(options->context, &result);
    }
    return RADDLE_OK;
}

raddle_status raddle_ordering_litmus(raddle_device *device, const raddle_litmus_options *options, int64_t *failed) {
    RD_REQUIRE_POINTER(device);
    RD_REQUIRE_POINTER(failed);
    *failed = 0;
    raddle_litmus_options given;
    RD_TRY(rd_read_sized_reserved(&given, sizeof given, options, "raddle_litmus_options"));
    if (!isfinite(given.seconds) || given.seconds < 0)
        return rd_fail(RADDLE_INVALID, "the litmus tests cannot run for %g seconds", given.seconds);
    if (given.seconds == 0) given.seconds = USUAL_SECONDS;
    uint32_t chosen;
    RD_TRY(choose(given.tests, &chosen));
    rd_litmus_pair *pair = rd_allocate(1, sizeof *pair);
    if (!pair) return RADDLE_NO_MEMORY;
    rd_litmus_rig rig;
    raddle_status status = rd_litmus_rig_open(device, &rig);
    if (status == RADDLE_OK) status = run_chosen(&rig, &given, chosen, pair, failed);
    free(pair);
    return rd_litmus_rig_close(device, &rig, status);
}
