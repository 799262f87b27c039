/* Saving and opening an index, in Raddle's format or in Faiss's. */
#include <string.h>

#include "base/array.h"
#include "base/error.h"
#include "search/exchange.h"
#include "search/faiss/faiss.h"
#include "search/saved.h"

typedef struct {
    int64_t dim, metric, storage, count, ever_added;
} saved_shape;

static rd_section factory_section(int64_t length) { return rd_section_named("", "factory", RADDLE_U8, 1, length); }
static rd_section shape_section(void) { return rd_section_named("", "shape", RADDLE_I64, 1, 5); }
static rd_section ids_section(int64_t count) { return rd_section_named("", "ids", RADDLE_I64, count, 1); }

static raddle_status save_sections(const void *context, rd_saver *saver) {
    const raddle_index *index = context;
    const rd_recipe *recipe = &index->recipe;
    const saved_shape shape = {recipe->dim, recipe->metric, recipe->storage, rd_index_count(index), index->ever_added};
    RD_TRY(rd_save_host(saver, factory_section((int64_t)strlen(recipe->name)), recipe->name));
    RD_TRY(rd_save_host(saver, shape_section(), &shape));
    RD_TRY(rd_save_buffer(saver, ids_section(shape.count), rd_index_ids(index)));
    return index->is_flat ? rd_store_save(&index->store, saver, "") : rd_pipeline_save(&index->pipeline, saver);
}

static raddle_status map_ids(const raddle_index_save_options *options, rd_contents *contents) {
    static const int64_t none;
    raddle_array ids;
    RD_TRY(rd_array_read_result(options->mapped_ids, "mapped ids", RADDLE_I64, contents->count, 1, &ids));
    if (!rd_array_is_packed(&ids)) return rd_fail(RADDLE_INVALID, "the mapped ids must be packed");
    contents->recipe.id_map = (int)options->id_map;
    contents->mapped_ids = ids.data ? ids.data : &none;
    return RADDLE_OK;
}

static raddle_status save_for_faiss(const raddle_index *index, const char *path,
                                    const raddle_index_save_options *options, const rd_progress *progress) {
    rd_contents contents = {0};
    RD_TRY(rd_lock_to_read(rd_lock_of(index)));
    raddle_device *device = index->is_flat ? index->device : index->pipeline.device; /* an addition may change it */
    raddle_status status = rd_unlock(rd_lock_of(index), rd_index_take_apart(index, true, &contents));
    if (status == RADDLE_OK && options->id_map) status = map_ids(options, &contents);
    if (status == RADDLE_OK) status = rd_faiss_write(device, path, &contents, progress);
    rd_contents_free(&contents);
    return status;
}

raddle_status raddle_index_save(const raddle_index *index, const char *path, const raddle_index_save_options *given) {
    RD_REQUIRE_POINTER(index);
    RD_REQUIRE_POINTER(path);
    RD_TRY(rd_index_check_owner(index));
    raddle_index_save_options options;
    RD_TRY(rd_read_sized(&options, sizeof options, given, "raddle_index_save_options"));
    if (options.id_map > (options.format == RADDLE_FAISS_FORMAT ? 2U : 0U) || !options.id_map != !options.mapped_ids)
        return rd_fail(RADDLE_INVALID, "an id_map is 1 or 2, goes with mapped_ids, and is for Faiss's format only");
    if ((unsigned)options.format > RADDLE_FAISS_FORMAT)
        return rd_fail(RADDLE_INVALID, "index format %d is unknown", (int)options.format);
    if (options.format == RADDLE_FAISS_FORMAT) RD_TRY(rd_faiss_check(&index->recipe));
    if (options.check_only) return rd_container_check_path(path);
    const rd_progress progress = rd_progress_of(options.progress, options.progress_context);
    if (options.format == RADDLE_FAISS_FORMAT) return save_for_faiss(index, path, &options, &progress);
    RD_TRY(rd_lock_to_read(rd_lock_of(index)));
    rd_container_writer writer;
    const raddle_status status = rd_unlock(
        rd_lock_of(index), rd_save_sections(rd_index_home(index), path, &progress, save_sections, index, &writer));
    return rd_container_finish(&writer, status); /* changes need not wait for the disk */
}

static raddle_status read_factory(rd_container *file, char factory[RD_LONGEST_FACTORY + 1]) {
    const rd_section wanted = factory_section(RD_ANY_SIZE), *section;
    RD_TRY(rd_container_find(file, &wanted, &section));
    const bool fits = section->bytes <= RD_LONGEST_FACTORY;
    if (fits) RD_TRY(rd_section_read(file, section, factory));
    if (fits && rd_is_printable(factory, section->bytes)) return RADDLE_OK;
    return rd_container_damaged(file, "%s", "it does not name a kind of index");
}

static raddle_status read_recipe(rd_loader *loader, saved_shape *shape, rd_recipe *recipe) {
    rd_container *file = loader->file;
    char factory[RD_LONGEST_FACTORY + 1] = "";
    RD_TRY(read_factory(file, factory));
    RD_TRY(rd_load_host(loader, shape_section(), shape));
    if ((uint64_t)shape->metric > RADDLE_HAMMING || (uint64_t)shape->storage > RADDLE_I8)
        return rd_fail(RADDLE_UNAVAILABLE, "%s: Raddle %s has no index with metric %" PRId64 " and type %" PRId64,
                       file->path, raddle_version(), shape->metric, shape->storage);
    if (shape->dim < 1 || shape->dim > RADDLE_MAX_DIM || shape->count < 0 || shape->count > RD_MAX_ROWS ||
        shape->ever_added < shape->count || shape->ever_added > RD_MOST_EVER_ADDED)
        return rd_container_damaged(file,
                                    "no index has %" PRId64 " vectors of %" PRId64 " dimensions after adding %" PRId64,
                                    shape->count, shape->dim, shape->ever_added);
    const raddle_index_options options = {.dim = (uint32_t)shape->dim,
                                          .metric = (raddle_metric)shape->metric,
                                          .storage = (raddle_type)shape->storage,
                                          .factory = factory};
    if (rd_recipe_read(&options, recipe) == RADDLE_OK) return RADDLE_OK;
    return rd_fail(RADDLE_UNAVAILABLE, "%s: it holds an index \"%s\", which Raddle %s does not have", file->path,
                   factory, raddle_version());
}

static raddle_status load_sections(rd_loader *loader, int64_t count, raddle_index *index) {
    RD_TRY(rd_load_buffer(loader, ids_section(count), (rd_buffer *)rd_index_ids(index)));
    RD_TRY(index->is_flat ? rd_store_load(&index->store, loader, "", count)
                          : rd_pipeline_load(&index->pipeline, loader, count));
    index->recipe.codec.by_residual = index->pipeline.recipe.codec.by_residual;
    return rd_container_check_understood(loader->file);
}

static raddle_status open_own(raddle_device *device, rd_container *file, const char *variant,
                              const rd_progress *progress, raddle_index **out) {
    rd_loader loader = {.file = file, .progress = *progress};
    saved_shape shape;
    rd_recipe recipe;
    RD_TRY(read_recipe(&loader, &shape, &recipe));
    const rd_expected expected = {.rows = shape.count, .file_bytes = file->bytes.size};
    RD_TRY(rd_index_new(device, &recipe, &(raddle_index_options){.variant = variant}, expected, out));
    raddle_index *index = *out;
    index->ever_added = shape.ever_added;
    loader.in_place = file->bytes.mapped && rd_device_can(rd_index_home(index), RD_CAN_BORROW);
    RD_TRY(rd_queue_take(rd_index_home(index), &loader.queue));
    RD_TRY(rd_queue_return(loader.queue, load_sections(&loader, shape.count, index)));
    if (loader.in_place) {
        index->mapping = file->bytes;
        file->bytes = (rd_bytes){0};
    }
    return RADDLE_OK;
}

static raddle_status open_faiss(raddle_device *device, const char *path, const rd_bytes *file, const char *variant,
                                const rd_progress *progress, raddle_index **out) {
    rd_contents contents = {0};
    raddle_status status = rd_faiss_read(path, file, &contents);
    if (status == RADDLE_OK) status = rd_progress_report(progress, 0.5);
    if (status == RADDLE_OK) status = rd_index_assemble(device, &contents, variant, out);
    rd_contents_free(&contents);
    return status;
}

raddle_status raddle_index_open(raddle_device *device, const char *path, const raddle_index_open_options *given,
                                raddle_index **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    RD_REQUIRE_POINTER(path);
    raddle_index_open_options options;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_index_open_options"));
    const rd_progress progress = rd_progress_of(options.progress, options.progress_context);
    rd_container file = {.path = path};
    raddle_status status = rd_file_map(path, &file.bytes);
    if (status == RADDLE_OK && rd_is_faiss_file(&file.bytes)) {
        status = open_faiss(device, path, &file.bytes, options.variant, &progress, out);
    } else {
        if (status == RADDLE_OK) status = rd_container_check(&file, RD_INDEX_FILE_KIND);
        if (status == RADDLE_OK) status = open_own(device, &file, options.variant, &progress, out);
    }
    if (status == RADDLE_OK) status = rd_progress_report(&progress, 1);
    status = rd_index_hand_over(out, status);
    rd_container_close(&file);
    return status;
}
