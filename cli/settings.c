#include "settings.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

const cli_option cli_setting_options[] = {
    {"probes", 0, "N", "inverted lists to scan (default: the index's own)"},
    {"breadth", 0, "N", "candidates that a walk of a graph keeps (default: likewise)"},
    {"refine", 0, "FACTOR", "rank this many times k candidates again (default: likewise)"},
    {"nprobe", 0, "N", "Faiss's name for --probes"},
    {"efSearch", 0, "N", "Faiss's name for --breadth"},
    {"k_factor", 0, "FACTOR", "Faiss's name for --refine"},
    {0}};

const cli_option cli_setting_list_options[] = {
    {"probes", 0, "LIST", "inverted lists to scan (default: ever more, while recall rises)"},
    {"breadth", 0, "LIST", "candidates that a walk of a graph keeps (default: likewise)"},
    {"refine", 0, "LIST", "rank these many times k candidates again (default: 2,4,16)"},
    {"nprobe", 0, "LIST", "Faiss's name for --probes"},
    {"efSearch", 0, "LIST", "Faiss's name for --breadth"},
    {"k_factor", 0, "LIST", "Faiss's name for --refine"},
    {0}};

/* Under which name each setting was given, if it was. */
typedef struct {
    const char *probes, *breadth, *refine;
} names;

static cli_outcome either(const cli_call *call, const char *ours, const char *faiss, const char **out) {
    *out = cli_value(call, faiss) ? faiss : ours;
    return cli_exclusive(call, ours, faiss);
}

static cli_outcome find_names(const cli_call *call, names *out) {
    CLI_TRY(either(call, "probes", "nprobe", &out->probes));
    CLI_TRY(either(call, "breadth", "efSearch", &out->breadth));
    return either(call, "refine", "k_factor", &out->refine);
}

cli_outcome cli_settings_read(const cli_call *call, raddle_search_settings *out) {
    *out = (raddle_search_settings){.size = sizeof *out};
    names given;
    cli_reals factor = {0};
    CLI_TRY(find_names(call, &given));
    CLI_TRY(cli_integer(call, given.probes, 1, INT64_MAX, &out->probes));
    CLI_TRY(cli_integer(call, given.breadth, 1, INT64_MAX, &out->breadth));
    CLI_TRY(cli_real_list(call, given.refine, 1, INFINITY, 1, &factor));
    out->refine_factor = factor.items[0];
    return CLI_OK;
}

cli_outcome cli_setting_lists_read(const cli_call *call, cli_setting_lists *out) {
    *out = (cli_setting_lists){0};
    names given;
    CLI_TRY(find_names(call, &given));
    CLI_TRY(cli_integer_list(call, given.probes, 1, INT64_MAX, &out->probes));
    CLI_TRY(cli_integer_list(call, given.breadth, 1, INT64_MAX, &out->breadths));
    return cli_real_list(call, given.refine, 1, INFINITY, CLI_MAX_LIST, &out->refine_factors);
}

raddle_search_settings cli_settings_in_force(const raddle_index_info *info, const raddle_search_settings *given) {
    raddle_search_settings used = {
        .size = sizeof used, .probes = info->probes, .breadth = info->breadth, .refine_factor = info->refine_factor};
    if (given && given->probes && used.probes) used.probes = given->probes;
    if (given && given->breadth && used.breadth) used.breadth = given->breadth;
    if (given && given->refine_factor > 0 && used.refine_factor > 0) used.refine_factor = given->refine_factor;
    used.probes = cli_min(used.probes, info->lists);
    return used;
}

void cli_settings_note_unused(const raddle_search_settings *given, const raddle_index_info *info) {
    if (given->probes && !info->probes) cli_note("--probes has no effect: %s has no inverted lists", info->factory);
    if (given->breadth && !info->breadth) cli_note("--breadth has no effect: %s has no graph", info->factory);
    if (given->refine_factor > 0 && info->refine_factor == 0)
        cli_note("--refine has no effect: %s has no refiner", info->factory);
}

static void append(cli_phrase *phrase, const char *name, double value) {
    const size_t used = strlen(phrase->text);
    if (value > 0)
        (void)snprintf(phrase->text + used, sizeof phrase->text - used, "%s%s %.9g", used ? ", " : "", name, value);
}

cli_phrase cli_settings_phrase(const raddle_search_settings *settings) {
    cli_phrase phrase = {""};
    append(&phrase, "probes", (double)settings->probes);
    append(&phrase, "breadth", (double)settings->breadth);
    append(&phrase, "refine", settings->refine_factor);
    return phrase;
}
