/* Makes a store from a saved file. Every size comes from the shape and is checked against the table. The other values
 * never become addresses, so damage to them can spoil results and nothing else. */
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/frame.h"
#include "search/saved.h"

#define PIECE_BYTES (64 * RD_MIB)
#define MOST_EVER_ADDED (INT64_C(1) << 62)

enum { LONGEST_FACTORY = 255 };

typedef struct {
    rd_container file;
    const rd_section *sections[RD_SAVED_SECTIONS]; /* NULL where the file has none that fits */
    const raddle_index_open_options *options;
    rd_store *store;
    rd_queue *queue;
    bool in_place;
    int64_t done, work; /* in bytes uploaded or encoded */
} opening;

static raddle_status find(opening *job, rd_saved_section section) {
    const rd_section wanted = rd_saved_section_of(job->store, section);
    return rd_container_find(&job->file, &wanted, &job->sections[section]);
}

static raddle_status check_factory(opening *job) {
    RD_TRY(find(job, RD_SAVED_FACTORY));
    const rd_section *section = job->sections[RD_SAVED_FACTORY];
    char factory[LONGEST_FACTORY + 1] = "";
    if (section->bytes <= LONGEST_FACTORY) RD_TRY(rd_section_read(&job->file, section, factory));
    if (!rd_is_printable(factory, section->bytes))
        return rd_container_damaged(&job->file, "%s", "it does not name a kind of index");
    if (strcmp(factory, RD_FLAT) != 0)
        return rd_fail(RADDLE_UNAVAILABLE, "%s: it holds an index \"%s\", which Raddle %s does not have",
                       job->file.path, factory, raddle_version());
    return RADDLE_OK;
}

static raddle_status read_shape(opening *job, raddle_device *device, int64_t *ever_added) {
    rd_saved_shape shape;
    RD_TRY(find(job, RD_SAVED_SHAPE));
    RD_TRY(rd_section_read(&job->file, job->sections[RD_SAVED_SHAPE], &shape));
    if ((uint64_t)shape.metric > RADDLE_COSINE || (uint64_t)shape.storage > RADDLE_I8)
        return rd_fail(RADDLE_UNAVAILABLE, "%s: Raddle %s has no index with metric %" PRId64 " and type %" PRId64,
                       job->file.path, raddle_version(), shape.metric, shape.storage);
    if (shape.dim < 1 || shape.dim > RADDLE_MAX_DIM || shape.count < 0 || shape.count > RD_MAX_ROWS ||
        shape.ever_added < shape.count || shape.ever_added > MOST_EVER_ADDED)
        return rd_container_damaged(&job->file,
                                    "no index has %" PRId64 " vectors of %" PRId64 " dimensions after adding %" PRId64,
                                    shape.count, shape.dim, shape.ever_added);
    const raddle_index_options options = {.dim = (uint32_t)shape.dim,
                                          .metric = (raddle_metric)shape.metric,
                                          .storage = (raddle_type)shape.storage,
                                          .variant = job->options->variant};
    RD_TRY(rd_store_init(job->store, device, &options));
    job->store->count = shape.count;
    *ever_added = shape.ever_added;
    return RADDLE_OK;
}

/* Whether the file's optional sections serve this store. If they do, the store takes their frame. */
static raddle_status read_encoding(opening *job, bool *serves) {
    rd_store *store = job->store;
    *serves = false;
    for (rd_saved_section i = RD_SAVED_ENCODING; i < rd_saved_end(store); i++)
        if (!job->sections[i]) return RADDLE_OK;
    const rd_saved_encoding ours = rd_saved_encoding_of(store);
    rd_saved_encoding theirs;
    RD_TRY(rd_section_read(&job->file, job->sections[RD_SAVED_ENCODING], &theirs));
    if (theirs.version != ours.version || theirs.flushes_denormals != ours.flushes_denormals) return RADDLE_OK;
    if (store->variant->filter && memcmp(theirs.layout, ours.layout, sizeof ours.layout) != 0) return RADDLE_OK;

    rd_saved_frame frame;
    RD_TRY(rd_section_read(&job->file, job->sections[RD_SAVED_FRAME], &frame));
    store->space.unit = frame.unit, store->space.reach = frame.reach;
    store->space.slack = frame.slack, store->space.weight = frame.weight;
    store->framed = rd_clamp(theirs.framed, 0, RD_MAX_ROWS);
    store->added_since = rd_clamp(theirs.added_since, 0, RD_MAX_ROWS);
    *serves = true;
    return RADDLE_OK;
}

static raddle_status report(opening *job, int64_t next_bytes) {
    const double done = (double)job->done / (double)job->work;
    job->done += next_bytes;
    if (!job->options->progress) return RADDLE_OK;
    RD_TRY(rd_queue_finish(job->queue));
    return rd_report_progress(job->options->progress, job->options->progress_context, done);
}

static raddle_status load_array(opening *job, const rd_section *section, rd_buffer *to) {
    const char *data = rd_section_data(&job->file, section);
    if (job->in_place) return rd_buffer_borrow(job->store->device, data, section->bytes, to);
    RD_TRY(rd_buffer_create(job->store->device, section->bytes, 1, to));
    for (int64_t at = 0; at < section->bytes; at += PIECE_BYTES) {
        const int64_t bytes = rd_min(PIECE_BYTES, section->bytes - at);
        RD_TRY(report(job, bytes));
        RD_TRY(rd_upload(job->queue, to, at, data + at, bytes));
    }
    return RADDLE_OK;
}

/* A copy, because it outlives the mapping when the store changes. */
static raddle_status load_centre(opening *job) {
    const rd_section *section = job->sections[RD_SAVED_CENTRE];
    RD_TRY(rd_buffer_create(job->store->device, section->bytes, 1, &job->store->centre));
    void *centre = rd_allocate(section->bytes, 1);
    raddle_status status = centre ? rd_section_read(&job->file, section, centre) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = rd_upload(job->queue, &job->store->centre, 0, centre, section->bytes);
    free(centre);
    return status;
}

static raddle_status encode_afresh(opening *job) {
    rd_store *store = job->store;
    for (rd_store_array array = RD_NORMS; array < RD_STORE_ARRAYS; array++)
        RD_TRY(rd_store_resize(store, job->queue, array, store->count));
    store->framed = store->count;
    RD_TRY(rd_fit_frame(store, job->queue, &store->space, &store->centre));
    const int64_t row_bytes = rd_store_row_bytes(store), piece = PIECE_BYTES / row_bytes;
    for (int64_t first = 0; first < store->count; first += piece) {
        const int64_t rows = rd_min(piece, store->count - first);
        RD_TRY(report(job, rows * row_bytes));
        RD_TRY(rd_store_encode(store, job->queue, first, rows, NULL));
    }
    return RADDLE_OK;
}

static raddle_status load_rows(opening *job) {
    static const rd_saved_section section_of[RD_STORE_ARRAYS] = {[RD_VECTORS] = RD_SAVED_VECTORS,
                                                                 [RD_IDS] = RD_SAVED_IDS,
                                                                 [RD_NORMS] = RD_SAVED_NORMS,
                                                                 [RD_CODES] = RD_SAVED_CODES,
                                                                 [RD_TERMS] = RD_SAVED_TERMS};
    rd_store *store = job->store;
    bool is_encoded;
    RD_TRY(read_encoding(job, &is_encoded));
    const rd_saved_section end = is_encoded ? rd_saved_end(store) : RD_SAVED_ENCODING;
    job->work = is_encoded ? 0 : job->sections[RD_SAVED_VECTORS]->bytes;
    for (int array = 0; array < RD_STORE_ARRAYS && !job->in_place; array++)
        if (section_of[array] < end) job->work += job->sections[section_of[array]]->bytes;
    for (int array = 0; array < RD_STORE_ARRAYS; array++)
        if (section_of[array] < end) RD_TRY(load_array(job, job->sections[section_of[array]], &store->arrays[array]));
    return is_encoded ? load_centre(job) : encode_afresh(job);
}

static raddle_status read_store(opening *job, raddle_device *device, int64_t *ever_added) {
    RD_TRY(check_factory(job));
    RD_TRY(read_shape(job, device, ever_added));
    for (rd_saved_section i = RD_SAVED_IDS; i < RD_SAVED_SECTIONS; i++) RD_TRY(find(job, i));
    RD_TRY(rd_container_check_understood(&job->file));
    if (job->store->count == 0) return RADDLE_OK;
    job->in_place = job->file.bytes.mapped && rd_device_can(device, RD_CAN_BORROW);
    RD_TRY(rd_queue_take(device, &job->queue));
    return rd_queue_return(job->queue, load_rows(job));
}

raddle_status rd_store_open(rd_store *store, int64_t *ever_added, raddle_device *device, const char *path,
                            const raddle_index_open_options *options) {
    opening job = {.options = options, .store = store};
    raddle_status status = rd_container_open(path, RD_INDEX_FILE_KIND, &job.file);
    if (status == RADDLE_OK) status = read_store(&job, device, ever_added);
    if (job.in_place) {
        store->mapping = job.file.bytes;
        job.file.bytes = (rd_bytes){0};
    }
    rd_container_close(&job.file);
    RD_TRY(status);
    return rd_report_progress(options->progress, options->progress_context, 1);
}
