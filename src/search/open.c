/* Makes a store from its sections. Every size comes from the index's shape and is checked against the table. The other
 * values never become addresses, so damage to them can spoil results and nothing else. */
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/dense.h"
#include "search/frame.h"
#include "search/saved.h"

#define PIECE_BYTES (64 * RD_MIB)

/* Whether the file's optional sections serve this store. If they do, the store takes their frame. */
static raddle_status read_encoding(rd_store *store, rd_loader *loader, const rd_section *const *sections,
                                   bool *serves) {
    *serves = false;
    for (rd_saved_section i = RD_SAVED_ENCODING; i < rd_saved_end(store); i++)
        if (!sections[i]) return RADDLE_OK;
    const rd_saved_encoding ours = rd_saved_encoding_of(store);
    rd_saved_encoding theirs;
    RD_TRY(rd_section_read(loader->file, sections[RD_SAVED_ENCODING], &theirs));
    if (theirs.version != ours.version || theirs.flushes_denormals != ours.flushes_denormals) return RADDLE_OK;
    if (store->variant->filter && memcmp(theirs.layout, ours.layout, sizeof ours.layout) != 0) return RADDLE_OK;

    rd_saved_frame frame;
    RD_TRY(rd_section_read(loader->file, sections[RD_SAVED_FRAME], &frame));
    store->space.unit = frame.unit, store->space.reach = frame.reach;
    store->space.slack = frame.slack, store->space.weight = frame.weight;
    store->framed = rd_clamp(theirs.framed, 0, RD_MAX_ROWS);
    store->added_since = rd_clamp(theirs.added_since, 0, RD_MAX_ROWS);
    *serves = true;
    return RADDLE_OK;
}

/* A copy, because it outlives the mapping when the store changes. */
static raddle_status load_centre(rd_store *store, rd_loader *loader, const rd_section *section) {
    void *centre = NULL;
    raddle_status status = rd_load_new(loader, *section, &centre);
    if (status == RADDLE_OK) status = rd_buffer_of(loader->queue, centre, section->bytes, 1, &store->centre);
    free(centre);
    return status;
}

static raddle_status encode_afresh(rd_store *store, rd_queue *queue, const rd_progress *progress) {
    for (rd_store_array array = RD_NORMS; array < RD_STORE_ARRAYS; array++)
        RD_TRY(rd_store_resize(store, queue, array, store->count));
    store->framed = store->count;
    RD_TRY(rd_fit_frame(store, queue, &store->space, &store->centre));
    const int64_t piece = PIECE_BYTES / rd_store_row_bytes(store);
    for (int64_t first = 0; first < store->count && !store->scanner; first += piece) {
        if (progress->callback) RD_TRY(rd_queue_finish(queue));
        RD_TRY(rd_progress_report(progress, (double)first / (double)store->count));
        RD_TRY(rd_store_encode(store, queue, first, rd_min(piece, store->count - first), NULL));
    }
    return RADDLE_OK;
}

raddle_status rd_store_load(rd_store *store, rd_loader *loader, const char *prefix, int64_t count) {
    const rd_section *sections[RD_SAVED_SECTIONS]; /* NULL where the file has none that fits */
    store->count = count;
    for (rd_saved_section i = 0; i < RD_SAVED_SECTIONS; i++) {
        const rd_section wanted = rd_saved_section_of(store, prefix, i);
        RD_TRY(rd_container_find(loader->file, &wanted, &sections[i]));
    }
    if (count == 0) return RADDLE_OK;
    const rd_section *vectors = sections[RD_SAVED_VECTORS];
    bool is_encoded = false;
    if (!store->scanner) RD_TRY(read_encoding(store, loader, sections, &is_encoded));
    RD_TRY(rd_load_buffer(loader, *vectors, &store->arrays[RD_VECTORS]));
    if (!is_encoded) {
        const double loaded = (double)(vectors->offset + vectors->bytes) / (double)loader->file->bytes.size;
        const rd_progress rest = rd_progress_part(&loader->progress, loader->in_place ? 0 : loaded, 1);
        return encode_afresh(store, loader->queue, &rest);
    }
    for (rd_saved_section i = RD_SAVED_NORMS; i < rd_saved_end(store); i++)
        RD_TRY(rd_load_buffer(loader, *sections[i], &store->arrays[RD_NORMS + (i - RD_SAVED_NORMS)]));
    return load_centre(store, loader, sections[RD_SAVED_CENTRE]);
}
