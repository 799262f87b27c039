#include "graph/graph_file.h"
#include "kind.h"
#include "problem.h"
#include "progress.h"
#include "report.h"
#include "saved.h"
#include "settings.h"

static const cli_option options[] = {{"verify", 0, NULL, "check every byte of a .raddle file"}, {0}};

static void report_array(const cli_file *file, const char *part) {
    cli_report_row("arrays", (cli_field[]){cli_text("format", file->info.format),
                                           cli_text("part", part),
                                           cli_count("rows", file->vectors.rows),
                                           cli_count("dim", file->vectors.columns),
                                           cli_text("type", raddle_type_name(file->vectors.type)),
                                           cli_text("metric", file->info.metric),
                                           cli_flag("labels", file->info.labels != NULL),
                                           cli_text("layout", *file->info.layout ? file->info.layout : NULL),
                                           {0}});
}

static cli_outcome report_index(const char *path, const raddle_index *index, bool verified) {
    raddle_index_info info;
    CLI_TRY(cli_describe(index, &info));
    const int64_t bytes = cli_file_bytes(path);
    const cli_field fields[] = {cli_text("format", cli_is_faiss(path) ? "faiss" : "raddle"),
                                cli_text("index", info.factory),
                                cli_count("rows", info.count),
                                cli_count("dim", info.dim),
                                cli_text("type", raddle_type_name(info.storage)),
                                cli_text("metric", cli_metric_names[info.metric]),
                                cli_when(bytes > 0, cli_count("bytes", bytes)),
                                cli_flag("verified", verified),
                                cli_flag("trained", info.is_trained),
                                cli_when(info.lists > 0, cli_count("lists", info.lists)),
                                CLI_SETTING_FIELDS(cli_settings_in_force(&info, NULL)),
                                {0}};
    if (cli_report_is_json()) cli_report_summary(fields);
    else cli_report_row(NULL, fields);
    return CLI_OK;
}

static cli_outcome verify(const char *path) {
    if (cli_is_faiss(path))
        return cli_fail("%s: Faiss's files have no checksums to verify; without --verify, its structure is checked",
                        path);
    const raddle_verify_options verifying = {.size = sizeof verifying, .progress = cli_progress};
    cli_progress_begin("verifying");
    const raddle_status status = raddle_saved_file_verify(path, &verifying);
    cli_progress_end();
    return cli_library(status);
}

/* The plain scan on the CPU uses the file as it is, whichever device wrote it. */
static cli_outcome describe_index(const char *path, bool verifies) {
    if (verifies) CLI_TRY(verify(path));
    raddle_device *cpu;
    CLI_TRY(cli_library(raddle_device_open("cpu", NULL, &cpu)));
    raddle_index *index;
    cli_outcome outcome = cli_saved_open(path, cpu, "plain", &index);
    if (outcome == CLI_OK) outcome = report_index(path, index, verifies);
    raddle_index_free(index);
    raddle_device_close(cpu);
    return outcome;
}

static cli_outcome run(const cli_call *call) {
    const bool verifies = cli_value(call, "verify") != NULL;
    if (cli_means_graph(call, call->operands[0])) {
        if (verifies) CLI_TRY(verify(call->operands[0]));
        return cli_graph_info(call, call->operands[0], verifies);
    }
    if (verifies || cli_is_saved(call->operands[0])) return describe_index(call->operands[0], verifies);
    cli_file file;
    CLI_TRY(cli_file_open(call, call->operands[0], RADDLE_PART_DEFAULT, &file));
    const uint32_t parts = file.info.parts;
    cli_report_summary((cli_field[]){cli_text("format", file.info.format),
                                     cli_count("rows", file.vectors.rows),
                                     cli_count("dim", file.vectors.columns),
                                     cli_text("type", raddle_type_name(file.vectors.type)),
                                     {0}});
    if (!parts) report_array(&file, NULL);
    for (int part = RADDLE_PART_BASE; part <= RADDLE_PART_DISTANCES; part++) {
        if (!(parts >> part & 1)) continue;
        if (!file.handle) CLI_TRY(cli_file_open(call, call->operands[0], (raddle_file_part)part, &file));
        report_array(&file, cli_part_names[part - RADDLE_PART_BASE]);
        cli_file_close(&file);
    }
    cli_file_close(&file);
    return CLI_OK;
}

const cli_command cli_info = {.name = "info",
                              .operands = "FILE",
                              .summary = "Say what a file holds, and how it is read.",
                              .least_operands = 1,
                              .most_operands = 1,
                              .options = {options, cli_text_options, cli_graph_options},
                              .run = run};
