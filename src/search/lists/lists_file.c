/* Lists in a container. They are saved in order and without spare blocks, and on the CPU are scanned where they lie. */
#include "base/memory.h"
#include "search/lists/lists.h"

#define PIECE_BYTES (4 * RD_MIB)

static rd_section vectors_section(const rd_lists *lists, const char *prefix) {
    return rd_section_named(prefix, "vectors", lists->spec.storage, lists->shape.rows, lists->shape.depth);
}

static rd_section parameters_section(const rd_lists *lists, const char *prefix) {
    return rd_section_named(prefix, "parameters", RADDLE_F32, 1, rd_codec_parameter_count(&lists->spec));
}

static rd_section centre_section(const rd_lists *lists, const char *prefix) {
    return rd_section_named(prefix, "centre", RADDLE_F32, 1, lists->shape.dim);
}

static rd_section sizes_section(const rd_lists *lists, const char *prefix) {
    return rd_section_named(prefix, "sizes", RADDLE_I32, rd_max(lists->shape.lists, 1), 1);
}

static rd_section blocks_section(const rd_lists *lists, const char *prefix, int64_t blocks) {
    return rd_section_named(prefix, "blocks", RADDLE_I32, blocks, (int64_t)lists->shape.columns * RD_BLOCK_SLOTS);
}

static rd_section places_section(const rd_lists *lists, const char *prefix) {
    return rd_section_named(prefix, "places", RADDLE_I32, lists->shape.rows, 1);
}

/* Lists that lie together are read together. */
static raddle_status save_blocks(const rd_lists *lists, rd_saver *saver) {
    const rd_arena *arena = &lists->arena;
    const int64_t block_bytes = rd_block_bytes(&lists->shape);
    for (int64_t list = 0; list < arena->list_count;) {
        const int64_t first = arena->runs[list].first;
        int64_t end = first;
        for (; list < arena->list_count && arena->runs[list].first == end; list++)
            end += rd_blocks_for(arena->runs[list].size);
        RD_TRY(rd_save_part(saver, &arena->blocks, first * block_bytes, (end - first) * block_bytes));
    }
    return RADDLE_OK;
}

/* `shifts` has room for a number for each list. */
static raddle_status save_places(const rd_lists *lists, rd_saver *saver, uint32_t *shifts, uint32_t *places) {
    const rd_arena *arena = &lists->arena;
    const int64_t size = sizeof *places, piece = PIECE_BYTES / size;
    for (int64_t list = 0, first = 0; list < arena->list_count; first += rd_blocks_for(arena->runs[list++].size))
        shifts[list] = (uint32_t)((first - arena->runs[list].first) * RD_BLOCK_SLOTS);
    for (int64_t first = 0; first < lists->shape.rows; first += piece) {
        const int64_t count = rd_min(piece, lists->shape.rows - first);
        RD_TRY(rd_download(rd_saver_queue(saver), places, &arena->places, first * size, count * size));
        for (int64_t row = 0; row < count; row++) {
            const int64_t list = rd_arena_list_of(arena, places[row]);
            if (list >= 0) places[row] += shifts[list];
        }
        RD_TRY(rd_save_bytes(saver, places, count * size));
    }
    return RADDLE_OK;
}

static raddle_status save_slots(const rd_lists *lists, rd_saver *saver, const char *prefix, uint32_t *sizes,
                                uint32_t *room) {
    const rd_arena *arena = &lists->arena;
    for (int64_t list = 0; list < arena->list_count; list++) sizes[list] = arena->runs[list].size;
    RD_TRY(rd_save_host(saver, parameters_section(lists, prefix), lists->parameters));
    RD_TRY(rd_save_host(saver, centre_section(lists, prefix), lists->centre));
    RD_TRY(rd_save_host(saver, sizes_section(lists, prefix), sizes));
    RD_TRY(rd_save_begin(saver, blocks_section(lists, prefix, rd_arena_most_blocks(arena, arena->list_count))));
    RD_TRY(save_blocks(lists, saver));
    RD_TRY(rd_save_begin(saver, places_section(lists, prefix)));
    return rd_saver_queue(saver) ? save_places(lists, saver, sizes, room) : RADDLE_OK;
}

raddle_status rd_lists_save(const rd_lists *lists, rd_saver *saver, const char *prefix) {
    if (lists->spec.kind == RD_WHOLE) RD_TRY(rd_save_buffer(saver, vectors_section(lists, prefix), &lists->whole));
    if (!lists->has_slots) return RADDLE_OK;
    uint32_t *sizes = rd_allocate_aligned(lists->arena.list_count * (int64_t)sizeof *sizes + PIECE_BYTES);
    if (!sizes) return RADDLE_NO_MEMORY;
    const raddle_status status = save_slots(lists, saver, prefix, sizes, sizes + lists->arena.list_count);
    free(sizes);
    return status;
}

static raddle_status load_slots(rd_lists *lists, rd_loader *loader, const char *prefix, const uint32_t *sizes) {
    int64_t rows = 0, blocks = 0;
    for (int64_t list = 0; list < lists->arena.list_count; list++)
        rows += sizes[list], blocks += rd_blocks_for(sizes[list]);
    if (rows != lists->shape.rows)
        return rd_container_damaged(loader->file, "its lists hold %" PRId64 " vectors, not %" PRIu32, rows,
                                    lists->shape.rows);
    RD_TRY(rd_load_buffer(loader, blocks_section(lists, prefix, blocks), &lists->arena.blocks));
    RD_TRY(rd_load_buffer(loader, places_section(lists, prefix), &lists->arena.places));
    return rd_arena_adopt(&lists->arena, loader->queue, &lists->shape, sizes);
}

raddle_status rd_lists_load(rd_lists *lists, rd_loader *loader, const char *prefix, int64_t rows,
                            const rd_buffer *centroids) {
    lists->shape.rows = (u32)rows;
    lists->until_refit = rows;
    if (lists->spec.kind == RD_WHOLE) RD_TRY(rd_load_buffer(loader, vectors_section(lists, prefix), &lists->whole));
    if (!lists->has_slots) return RADDLE_OK;
    void *parameters = NULL, *centre = NULL, *sizes = NULL;
    raddle_status status = rd_load_new(loader, parameters_section(lists, prefix), &parameters);
    if (status == RADDLE_OK) status = rd_load_new(loader, centre_section(lists, prefix), &centre);
    if (status == RADDLE_OK) status = rd_load_new(loader, sizes_section(lists, prefix), &sizes);
    if (status == RADDLE_OK) status = rd_lists_set(lists, loader->queue, parameters, centre, centroids);
    if (status == RADDLE_OK) status = load_slots(lists, loader, prefix, sizes);
    free(parameters);
    free(centre);
    free(sizes);
    return status;
}
