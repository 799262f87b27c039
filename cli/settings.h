/* How hard an approximate index looks: the options that say so, and the same in reports. */
#ifndef CLI_SETTINGS_H
#define CLI_SETTINGS_H

#include "command.h"
#include "report.h"

#define CLI_LEAST_RECALL 0.01 /* that --recall takes */

/* --probes, --breadth and --refine, and Faiss's names for them: with one value each, and with lists. */
extern const cli_option cli_setting_options[], cli_setting_list_options[];

/* One that was not given is 0. */
cli_outcome cli_settings_read(const cli_call *call, raddle_search_settings *out);

typedef struct {
    cli_list probes, breadths;
    cli_reals refine_factors;
} cli_setting_lists;
cli_outcome cli_setting_lists_read(const cli_call *call, cli_setting_lists *out);

/* Those that a search would use, with 0 where the index has no use for one. `given` may be NULL. */
raddle_search_settings cli_settings_in_force(const raddle_index_info *info, const raddle_search_settings *given);

/* Tells the user of any that the index has no use for. */
void cli_settings_note_unused(const raddle_search_settings *given, const raddle_index_info *info);

/* Such as "probes 8, refine 4"; empty if all are 0. */
typedef struct {
    char text[96];
} cli_phrase;
cli_phrase cli_settings_phrase(const raddle_search_settings *settings);

#define CLI_SETTING_FIELDS(settings)                                                                                   \
    cli_when((settings).probes > 0, cli_count("probes", (settings).probes)),                                           \
        cli_when((settings).breadth > 0, cli_count("breadth", (settings).breadth)),                                    \
        cli_when((settings).refine_factor > 0, cli_number("refine", (settings).refine_factor))

#endif
