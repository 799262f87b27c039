#include "files.h"
#include "graph/graph_file.h"
#include "kind.h"
#include "report.h"
#include "saved.h"
#include "settings.h"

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

static cli_outcome rewrite_index(raddle_index *index, const raddle_search_settings *settings, const char *path) {
    CLI_TRY(cli_library(raddle_index_configure(index, settings)));
    raddle_index_info info;
    CLI_TRY(cli_describe(index, &info));
    cli_settings_note_unused(settings, &info);
    CLI_TRY(cli_saved_write(index, path));
    cli_kind_summarise(&info, NULL);
    cli_note("wrote %" PRId64 " vectors to %s, in %s's format", info.count, path,
             cli_names_faiss(path) ? "Faiss" : "Raddle");
    cli_report_summary((cli_field[]){cli_text("format", cli_names_faiss(path) ? "faiss" : "raddle"),
                                     cli_count("rows", info.count),
                                     cli_count("dim", info.dim),
                                     {0}});
    return CLI_OK;
}

static cli_outcome convert_index(const cli_call *call, const char *from, const char *to) {
    raddle_search_settings settings;
    CLI_TRY(cli_settings_read(call, &settings));
    CLI_TRY(cli_forbid(call, options, "is for files of vectors, not an index"));
    CLI_TRY(cli_check_distinct(to, &from, 1));
    raddle_device *device;
    CLI_TRY(cli_open_device(call, &device));
    raddle_index *index;
    cli_outcome outcome = cli_saved_open(from, device, NULL, &index);
    if (outcome == CLI_OK && !cli_names_index(to))
        outcome = cli_misuse("%s is an index, so the output must end with .raddle or .faiss", from);
    if (outcome == CLI_OK) outcome = rewrite_index(index, &settings, to);
    raddle_index_free(index);
    raddle_device_close(device);
    return outcome;
}

/* Text could be vectors or an edge list, so the output's name decides. */
static bool converts_graph(const cli_call *call, const char *from, const char *to) {
    if (cli_is_saved(from)) return raddle_is_graph_file(from);
    if (!cli_names_graph(to)) return raddle_is_graph_file(from) && !cli_names_vectors(to);
    if (cli_means_graph(call, from)) return true;
    return cli_names_index(to) ? !cli_is_neighbour_table(from, NULL) : !cli_names_vectors(to);
}

static cli_outcome convert_graph(const cli_call *call, const char *from, const char *to) {
    CLI_TRY(cli_forbid(call, options, "is for files of vectors, not a graph"));
    CLI_TRY(cli_forbid(call, cli_setting_options, "is for an index, not a graph"));
    const cli_outcome outcome = cli_graph_convert(call, from, to);
    if (cli_names_index(to) && !cli_means_graph(call, from) && cli_file_bytes(from) > 0)
        cli_note("%s was taken for an edge list. If it holds vectors, `raddle build` makes an index of them.", from);
    return outcome;
}

static cli_outcome run(const cli_call *call) {
    if (converts_graph(call, call->operands[0], call->operands[1]))
        return convert_graph(call, call->operands[0], call->operands[1]);
    CLI_TRY(cli_forbid(call, cli_graph_options, "is for graphs"));
    if (cli_is_saved(call->operands[0])) return convert_index(call, call->operands[0], call->operands[1]);
    if (cli_names_index(call->operands[1])) {
        cli_file vectors; /* so that a missing or unknown file is named as the cause */
        CLI_TRY(cli_file_open(call, call->operands[0], RADDLE_PART_DEFAULT, &vectors));
        cli_file_close(&vectors);
        return cli_misuse("%s holds vectors; `raddle build` makes an index of them", call->operands[0]);
    }
    CLI_TRY(cli_forbid(call, cli_setting_options, "is for an index, not a file of vectors"));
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
                                 .summary =
                                     "Write vectors, an index or a graph again, in the format that OUT's ending names.",
                                 .least_operands = 2,
                                 .most_operands = 2,
                                 .options = {options, cli_setting_options, cli_text_options, cli_graph_options},
                                 .run = run};
