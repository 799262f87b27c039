#include "files.h"
#include "report.h"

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

static cli_outcome run(const cli_call *call) {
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
                              .options = {cli_text_options},
                              .run = run};
