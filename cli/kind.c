#include "kind.h"

#include <string.h>
#include <strings.h>

#include "settings.h"

bool cli_is_auto(const char *factory) {
    factory += strspn(factory, " \t");
    return strncasecmp(factory, "Auto", 4) == 0 && !factory[4 + strspn(factory + 4, " \t")];
}

cli_outcome cli_kind_try(raddle_device *device, raddle_index_options options, raddle_index **out) {
    options.capacity = 0;
    if (cli_is_auto(options.factory)) options.factory = NULL;
    const raddle_status status = raddle_index_create(device, &options, out);
    if (status == RADDLE_INVALID || status == RADDLE_UNAVAILABLE) return cli_misuse("%s", raddle_last_error());
    return cli_library(status);
}

cli_outcome cli_describe(const raddle_index *index, raddle_index_info *out) {
    *out = (raddle_index_info){.size = sizeof *out};
    return cli_library(raddle_index_describe(index, out));
}

bool cli_has_true_distances(const raddle_index_info *info) {
    static const char *const lossy[] = {"SQ", "PQ", "RaBitQ", "PCA", "RR"};
    if (strstr(info->factory, "RFlat") || strstr(info->factory, "Refine(Flat")) return true;
    for (int i = 0; i < CLI_COUNT(lossy); i++)
        if (strstr(info->factory, lossy[i])) return false;
    return true;
}

bool cli_is_exact(const raddle_index_info *info) {
    return cli_has_true_distances(info) && !info->lists && !info->breadth && info->refine_factor == 0;
}

void cli_kind_summarise(const raddle_index_info *info, const raddle_search_settings *given) {
    const raddle_search_settings settings = cli_settings_in_force(info, given);
    const cli_phrase words = cli_settings_phrase(&settings);
    cli_note("index:   %s, %.4g MB%s%s%s", info->factory, (double)info->memory_bytes / 1e6,
             info->is_on_host ? " in the host's memory, since the device has no room" : "", *words.text ? "; " : "",
             words.text);
    cli_report_summary((cli_field[]){cli_text("index", info->factory),
                                     cli_count("index_bytes", info->memory_bytes),
                                     cli_flag("on_host", info->is_on_host),
                                     CLI_SETTING_FIELDS(settings),
                                     {0}});
}
