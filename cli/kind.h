/* Kinds of index: checking a factory string before the work, and saying what an index is. */
#ifndef CLI_KIND_H
#define CLI_KIND_H

#include "outcome.h"

/* Whether the factory string leaves the choice to the library. */
bool cli_is_auto(const char *factory);

/* An empty index, with room for nothing; for "Auto", a Flat one. A string that will not do is wrong usage. */
cli_outcome cli_kind_try(raddle_device *device, raddle_index_options options, raddle_index **out);

cli_outcome cli_describe(const raddle_index *index, raddle_index_info *out);

/* Whether its distances are those of the vectors as they were given, and whether it also looks at all of them. */
bool cli_has_true_distances(const raddle_index_info *info);
bool cli_is_exact(const raddle_index_info *info);

/* The line of a summary that names the index and its settings, and the same for JSON. `given` may be NULL. */
void cli_kind_summarise(const raddle_index_info *info, const raddle_search_settings *given);

#endif
