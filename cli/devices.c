#include <string.h>

#include "command.h"
#include "report.h"

static void report_device(void *chosen_name, const raddle_device_info *info) {
    const bool usable = !info->problem;
    cli_report_row("devices", (cli_field[]){cli_text("name", info->name),
                                            cli_flag("default", strcmp(info->name, chosen_name) == 0),
                                            cli_text("model", info->model),
                                            cli_text("vendor", info->vendor),
                                            cli_text("architecture", info->architecture),
                                            cli_text("driver", info->driver),
                                            cli_when(usable, cli_count("memory_bytes", info->memory_bytes)),
                                            cli_when(usable, cli_count("compute_units", info->compute_units)),
                                            cli_when(usable, cli_flag("gpu", info->is_gpu)),
                                            cli_when(usable, cli_flag("flushes_denormals", info->flushes_denormals)),
                                            cli_text("problem", info->problem),
                                            {0}});
}

static cli_outcome run(const cli_call *call) {
    raddle_device *device = NULL;
    const cli_outcome opened = cli_open_device(call, &device); /* the list helps most when this fails */
    const char *chosen = opened == CLI_OK ? raddle_device_describe(device)->name : "";
    const cli_outcome listed = cli_library(raddle_device_list(report_device, (void *)chosen));
    raddle_device_close(device);
    return opened == CLI_OK ? listed : opened;
}

const cli_command cli_devices = {
    .name = "devices", .operands = "", .summary = "List the devices, and say why any is missing.", .run = run};
