#include "files.h"
#include "report.h"

static const cli_option options[] = {
    {"part", 0, "NAME", "base, queries, neighbours or distances, where IN has several (default: the first)"}, {0}};

static bool can_hold_labels(const char *path, const cli_file *in) {
    const raddle_vector_write_options trial = {.size = sizeof trial, .check_only = true, .labels = in->info.labels};
    return raddle_vector_file_write(path, &in->vectors, &trial) == RADDLE_OK;
}

static cli_outcome convert(const cli_call *call, const cli_file *in, const char *path) {
    const bool keep_labels = in->info.labels && can_hold_labels(path, in);
    CLI_TRY(cli_file_write(path, &in->vectors, keep_labels ? in->info.labels : NULL));
    cli_note("wrote %" PRId64 " by %" PRId64 " values to %s", in->vectors.rows, in->vectors.columns, path);
    if (in->info.labels && !keep_labels) cli_note("the labels were left out: only .csv, .tsv and .txt can hold them");
    if (in->info.parts && !cli_value(call, "part"))
        cli_note("%s has several arrays and this was the first; --part chooses another", in->path);
    cli_report_summary((cli_field[]){cli_count("rows", in->vectors.rows),
                                     cli_count("dim", in->vectors.columns),
                                     cli_flag("labels", keep_labels),
                                     {0}});
    return CLI_OK;
}

static cli_outcome run(const cli_call *call) {
    int part = -1;
    CLI_TRY(cli_choice(call, "part", cli_part_names, &part));
    CLI_TRY(cli_check_output(call->operands[1], (const char *const[]){call->operands[0]}, 1));
    cli_file in;
    CLI_TRY(cli_file_open(call, call->operands[0], (raddle_file_part)(RADDLE_PART_BASE + part), &in));
    const cli_outcome outcome = convert(call, &in, call->operands[1]);
    cli_file_close(&in);
    return outcome;
}

const cli_command cli_convert = {.name = "convert",
                                 .operands = "IN OUT",
                                 .summary = "Write a file of vectors again, in the format that OUT's ending names.",
                                 .least_operands = 2,
                                 .most_operands = 2,
                                 .options = {options, cli_text_options},
                                 .run = run};
