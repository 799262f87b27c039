#include "collection.h"

#include "kind.h"
#include "progress.h"
#include "saved.h"

cli_outcome cli_collection_build(raddle_device *device, const raddle_index_options *kind, const raddle_array *vectors,
                                 const raddle_array *ids, const raddle_build_options *options, cli_collection *out) {
    cli_progress_begin("indexing");
    const cli_outcome outcome = cli_shards
                                    ? cli_shards->build(device, kind, vectors, ids, options, &out->shards)
                                    : cli_library(raddle_index_build(device, kind, vectors, ids, options, &out->own));
    cli_progress_end();
    return outcome;
}

cli_outcome cli_collection_open(const char *path, raddle_device *device, const char *variant, cli_collection *out) {
    if (!cli_shards) return cli_saved_open(path, device, variant, &out->own);
    const raddle_index_open_options options = {.size = sizeof options, .variant = variant};
    return cli_shards->open(device, path, &options, &out->shards);
}

cli_outcome cli_collection_save(cli_collection index, const char *path) {
    if (index.own) return cli_saved_write(index.own, path);
    const raddle_index_save_options options = {.size = sizeof options, .progress = cli_progress};
    cli_progress_begin("saving");
    const cli_outcome outcome = cli_shards->save(index.shards, path, &options);
    cli_progress_end();
    return outcome;
}

cli_outcome cli_collection_check(raddle_device *device, const raddle_index *empty, const char *path) {
    if (!cli_shards) return cli_saved_check(empty, path);
    if (cli_names_faiss(path)) return cli_misuse("%s: shards are saved only in Raddle's own format", path);
    const raddle_index_options kind = {.size = sizeof kind, .dim = 1};
    const raddle_array none = raddle_host_array(NULL, RADDLE_F32, 0, 1);
    const raddle_index_save_options options = {.size = sizeof options, .check_only = true};
    cli_collection index = {0};
    cli_outcome outcome = cli_shards->build(device, &kind, &none, NULL, NULL, &index.shards);
    if (outcome == CLI_OK) outcome = cli_shards->save(index.shards, path, &options);
    cli_collection_free(index);
    return outcome;
}

cli_outcome cli_collection_describe(cli_collection index, raddle_index_info *out) {
    *out = (raddle_index_info){.size = sizeof *out};
    return index.shards ? cli_shards->describe(index.shards, out) : cli_describe(index.own, out);
}

cli_outcome cli_collection_configure(cli_collection index, const raddle_search_settings *settings) {
    return index.shards ? cli_shards->configure(index.shards, settings)
                        : cli_library(raddle_index_configure(index.own, settings));
}

void cli_collection_free(cli_collection index) {
    raddle_index_free(index.own);
    if (index.shards) cli_shards->release(index.shards);
}
