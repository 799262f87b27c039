#include <math.h>

#include "ordering/ordering.h"
#include "progress.h"
#include "report.h"

const cli_option cli_litmus_options[] = {{"seconds", 0, "S", "litmus: time for all the tests together (default: 15)"},
                                         {0}};

static void print_result(void *context, const raddle_litmus_result *result) {
    static const char *const verdicts[] = {"passed", "FAILED", "inconclusive"};
    ((int64_t *)context)[result->verdict]++;
    cli_report_row("tests", (cli_field[]){cli_text("test", result->name),
                                          cli_text("verdict", verdicts[result->verdict]),
                                          cli_count("instances", result->instances),
                                          cli_count("forbidden", result->forbidden),
                                          cli_count("twin_weak", result->twin_weak),
                                          cli_text("outcome", result->outcome),
                                          cli_text("program", result->program),
                                          cli_text("orders", result->orders),
                                          cli_text("twin", result->twin),
                                          cli_text("counts", result->counts),
                                          cli_text("twin_counts", result->twin_counts),
                                          {0}});
}

static cli_outcome run_on(raddle_device *device, const char *tests, double seconds) {
    int64_t verdicts[RADDLE_LITMUS_INCONCLUSIVE + 1] = {0}, failed;
    const raddle_litmus_options options = {.size = sizeof options,
                                           .progress = cli_progress,
                                           .report = print_result,
                                           .context = verdicts,
                                           .tests = tests,
                                           .seconds = seconds};
    cli_progress_begin("testing");
    const raddle_status status = raddle_ordering_litmus(device, &options, &failed);
    cli_progress_end();
    CLI_TRY(cli_ordering_status(status));
    const raddle_device_info *info = raddle_device_describe(device);
    const int64_t passed = verdicts[RADDLE_LITMUS_PASSED], inconclusive = verdicts[RADDLE_LITMUS_INCONCLUSIVE];
    cli_note("%" PRId64 " passed, %" PRId64 " failed and %" PRId64 " inconclusive on %s (%s)", passed, failed,
             inconclusive, info->name, info->model);
    if (inconclusive) cli_note("Inconclusive: the outcome never showed, but neither did it in the weakened twin.");
    cli_report_summary((cli_field[]){cli_text("device", info->name),
                                     cli_count("passed", passed),
                                     cli_count("failed", failed),
                                     cli_count("inconclusive", inconclusive),
                                     {0}});
    return failed ? cli_found_faults() : CLI_OK;
}

cli_outcome cli_litmus(const cli_call *call, const char *words) {
    cli_reals seconds = {0};
    CLI_TRY(cli_real_list(call, "seconds", 0.01, INFINITY, 1, &seconds));
    raddle_device *device;
    CLI_TRY(cli_open_device(call, &device));
    const cli_outcome outcome = run_on(device, words, seconds.items[0]);
    raddle_device_close(device);
    return outcome;
}
