#include <string.h>

#include "blas.h"
#include "indexes.h"
#include "saved.h"
#include "scans.h"
#include "settings.h"
#include "track/source.h"
#include "tracking.h"

static const cli_option options[] = {{"seconds", 0, "S", "how long to repeat each case (default: 1)"}, {0}};

static const cli_option batch_options[] = {
    {"batch", 0, "LIST", "queries in one call (default: 1,16,256,10000; with --index, 10000), or events"}, {0}};

static const cli_option search_options[] = {
    CLI_MEMORY_OPTION,
    {"k", 'k', "LIST", "neighbours to find, such as 10,1000 (default: 10)"},
    CLI_METRIC_OPTION,
    {"variant", 0, "NAME|all", "the scan to time (default: the device's fastest)"},
    {0}};

/* `paths` receives the base and the queries, or NULL. */
static cli_outcome read_operands(const cli_call *call, char *const **paths) {
    const int count = call->operand_count;
    const bool names_family = count > 0 && strcmp(call->operands[0], "search") == 0;
    if (count % 2 && !names_family && (count == 3 || cli_file_bytes(call->operands[0]) == 0))
        return cli_misuse(
            "\"%s\" is no family of benchmarks; there are `blas`, `track`, and `search` with two files or none",
            call->operands[0]);
    if (count - names_family == 1) return cli_misuse("bench needs both BASE and QUERIES, or neither");
    *paths = count < 2 ? NULL : call->operands + names_family;
    return CLI_OK;
}

static cli_outcome measure_search(const cli_call *call, cli_workload *work) {
    char *const *paths;
    CLI_TRY(cli_forbid(call, cli_blas_options, "is for `bench blas`"));
    CLI_TRY(cli_forbid(call, cli_detector_options, "is for `bench track`"));
    CLI_TRY(cli_forbid(call, cli_tracking_options, "is for `bench track`"));
    CLI_TRY(read_operands(call, &paths));
    const bool of_indexes = cli_value(call, "index") || (paths && cli_is_saved(paths[0]));
    if (of_indexes) {
        CLI_TRY(cli_forbid(call, cli_scan_options, "is for exact search; an index has its recall measured"));
        work->batches = (cli_list){1, {10000}};
    } else {
        CLI_TRY(cli_forbid(call, cli_index_options, "needs --index, or a saved index as BASE"));
        CLI_TRY(cli_forbid(call, cli_setting_list_options, "needs --index, or a saved index as BASE"));
    }
    CLI_TRY(cli_integer_list(call, "k", 1, INT64_MAX, &work->ks));
    CLI_TRY(cli_integer_list(call, "batch", 1, INT64_MAX, &work->batches));
    CLI_TRY(cli_open_device(call, &work->device));
    CLI_TRY(cli_choose_variants(call, work->device, !of_indexes, &work->first_variant, &work->end_variant));
    return of_indexes ? cli_bench_indexes(call, paths, work) : cli_bench_scans(call, paths, work);
}

static cli_outcome forbid_others(const cli_call *call, const cli_option *const *own) {
    for (const cli_option *const *group = cli_bench.options + 1; group < cli_bench.options + CLI_MAX_GROUPS && *group;
         group++) {
        const cli_option *const *at = own;
        while (*at && *at != *group) at++;
        const bool is_tracking = *group == cli_detector_options || *group == cli_tracking_options;
        if (!*at)
            CLI_TRY(cli_forbid(call, *group,
                               *group == cli_blas_options ? "is for `bench blas`"
                               : is_tracking              ? "is for `bench track`"
                                                          : "is for `bench search`"));
    }
    return CLI_OK;
}

static cli_outcome measure_blas(const cli_call *call, cli_workload *work) {
    if (call->operand_count > 1) return cli_misuse("unexpected argument \"%s\"", call->operands[1]);
    CLI_TRY(forbid_others(call, (const cli_option *const[]){cli_blas_options, NULL}));
    CLI_TRY(cli_open_device(call, &work->device));
    return cli_bench_blas(call, work->device, work->seconds);
}

static cli_outcome measure(const cli_call *call, cli_workload *work) {
    CLI_TRY(cli_real(call, "seconds", &work->seconds));
    if (work->seconds < 0) return cli_misuse("--seconds cannot be negative");
    const char *family = call->operand_count > 0 ? call->operands[0] : "";
    if (strcmp(family, "blas") == 0) return measure_blas(call, work);
    if (strcmp(family, "track") != 0) return measure_search(call, work);
    CLI_TRY(forbid_others(
        call, (const cli_option *const[]){batch_options, cli_detector_options, cli_tracking_options, NULL}));
    return cli_bench_tracking(call, work->seconds);
}

static cli_outcome run(const cli_call *call) {
    cli_workload work = {.ks = {1, {10}}, .batches = {4, {1, 16, 256, 10000}}, .seconds = 1};
    const cli_outcome outcome = measure(call, &work);
    cli_workload_close(&work);
    return outcome;
}

const cli_command cli_bench = {.name = "bench",
                               .operands = "blas | track [EVENTS] | [search] [BASE QUERIES]",
                               .summary = "Time the BLAS, tracking or searches, or draw recall against speed.",
                               .most_operands = 3,
                               .options = {options, batch_options, search_options, cli_scan_options, cli_index_options,
                                           cli_setting_list_options, cli_generator_options, cli_text_options,
                                           cli_blas_options, cli_detector_options, cli_tracking_options},
                               .run = run};
