/* The index of `search` and `build`, which is made of shards where there is a team. Free one even after a failure. */
#ifndef CLI_COLLECTION_H
#define CLI_COLLECTION_H

#include "team.h"

static inline bool cli_exists(cli_collection index) { return index.own || index.shards; }

cli_outcome cli_collection_build(raddle_device *device, const raddle_index_options *kind, const raddle_array *vectors,
                                 const raddle_array *ids, const raddle_build_options *options, cli_collection *out);
cli_outcome cli_collection_open(const char *path, raddle_device *device, const char *variant, cli_collection *out);
cli_outcome cli_collection_save(cli_collection index, const char *path);

/* Fails as saving an index like the empty one would, and writes nothing. */
cli_outcome cli_collection_check(raddle_device *device, const raddle_index *empty, const char *path);

cli_outcome cli_collection_describe(cli_collection index, raddle_index_info *out);
cli_outcome cli_collection_configure(cli_collection index, const raddle_search_settings *settings);
void cli_collection_free(cli_collection index);

#endif
