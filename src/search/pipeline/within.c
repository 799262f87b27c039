/* Range search, as searches for the k nearest within the radius: a query that finds k is asked again for more. */
#include <string.h>

#include "base/array.h"
#include "base/half.h"
#include "base/memory.h"
#include "search/gather.h"
#include "search/pipeline/pipeline.h"
#include "search/queries.h"

/* A refiner sees only the rows that a coarser codec ranks first, so those must be many more than the matches. */
enum { PROPOSED_PER_MATCH = 16 };

enum { FIRST_K = 64, GROWTH = 8, MOST_QUERIES = 4096, MOST_ENTRIES = 1 << 21 };

/* One query's, each in memory of its own. */
typedef struct {
    int64_t *ids;
    float *distances;
    int64_t count;
} found;

typedef struct {
    const rd_pipeline *pipeline;
    uint32_t cutoff_key;
    double caution; /* a query is settled once k is this many times its matches */
    raddle_search_options options;
    found *found;
    int64_t *unsettled; /* queries */
    int64_t unsettled_count;
} ranging;

static raddle_status keep(found *out, const int64_t *ids, const float *distances, int64_t count) {
    out->ids = rd_allocate(count, sizeof *ids + sizeof *distances);
    if (!out->ids) return RADDLE_NO_MEMORY;
    out->distances = memcpy(out->ids + count, distances, (size_t)count * sizeof *distances);
    memcpy(out->ids, ids, (size_t)count * sizeof *ids);
    out->count = count;
    return RADDLE_OK;
}

/* Asks for `copies` of the listed queries, and lists again those that may have more. */
static raddle_status ask(ranging *job, const int64_t *listed, const raddle_array *copies, const rd_results *out) {
    RD_TRY(rd_pipeline_search(job->pipeline, copies, job->cutoff_key, out, &job->options));
    for (int64_t i = 0; i < copies->rows; i++) {
        const int64_t *ids = (const int64_t *)out->ids->data + i * out->k;
        int64_t count = 0;
        while (count < out->k && ids[count] != RADDLE_NO_ID) count++;
        if (out->k < job->pipeline->count && (count == out->k || (double)count * job->caution > (double)out->k))
            job->unsettled[job->unsettled_count++] = listed[i];
        else RD_TRY(keep(&job->found[listed[i]], ids, (const float *)out->distances->data + i * out->k, count));
    }
    return RADDLE_OK;
}

static raddle_status ask_unsettled(ranging *job, const raddle_array *queries, int64_t k) {
    const int64_t count = job->unsettled_count, piece = rd_clamp(MOST_ENTRIES / k, 1, count);
    const raddle_array ids = rd_packed_array(rd_allocate(piece * k, sizeof(int64_t)), RADDLE_I64, piece, k);
    const raddle_array distances = rd_packed_array(rd_allocate(piece * k, sizeof(float)), RADDLE_F32, piece, k);
    const rd_results out = {&ids, &distances, k, (int)rd_plain_metric(&job->pipeline->recipe)};
    raddle_status status = ids.data && distances.data ? RADDLE_OK : RADDLE_NO_MEMORY;
    job->unsettled_count = 0;
    for (int64_t first = 0; first < count && status == RADDLE_OK; first += piece) {
        raddle_array copies;
        status = rd_gather(queries, job->unsettled + first, rd_min(piece, count - first), &copies);
        if (status == RADDLE_OK) status = ask(job, job->unsettled + first, &copies, &out);
        rd_gathered_free(&copies);
    }
    free(ids.data);
    free(distances.data);
    return status;
}

/* `offsets` are those of the batch's first query. */
static raddle_status append(const ranging *job, int64_t queries, int64_t *offsets, raddle_matches *out) {
    for (int64_t query = 0; query < queries; query++) offsets[query + 1] = offsets[query] + job->found[query].count;
    RD_TRY(rd_matches_resize(out, offsets[queries]));
    for (int64_t query = 0; query < queries; query++) {
        const found *some = &job->found[query];
        if (!some->count) continue;
        memcpy(out->ids + offsets[query], some->ids, (size_t)some->count * sizeof *some->ids);
        memcpy(out->distances + offsets[query], some->distances, (size_t)some->count * sizeof *some->distances);
    }
    return RADDLE_OK;
}

static raddle_status search_batch(ranging *job, const raddle_array *queries, int64_t *offsets, raddle_matches *out) {
    raddle_status status = RADDLE_OK;
    job->unsettled_count = queries->rows;
    for (int64_t query = 0; query < queries->rows; query++)
        job->unsettled[query] = query, job->found[query] = (found){0};
    for (int64_t k = FIRST_K; job->unsettled_count && status == RADDLE_OK; k *= GROWTH)
        status = ask_unsettled(job, queries, rd_min(k, job->pipeline->count));
    if (status == RADDLE_OK) status = append(job, queries->rows, offsets, out);
    for (int64_t query = 0; query < queries->rows; query++) free(job->found[query].ids);
    return status;
}

/* A cosine is reported within -1 and 1, but compared as the product of unit vectors, which may lie a little outside. */
static uint32_t cutoff_for_cosines(uint32_t cutoff_key) {
    if (cutoff_key <= rd_key_of(rd_float_to_bits(1), RD_COSINE)) return 0;
    return cutoff_key > rd_key_of(rd_float_to_bits(-1), RD_COSINE) ? RD_NO_CUTOFF : cutoff_key;
}

raddle_status rd_pipeline_search_within(const rd_pipeline *pipeline, const raddle_array *queries, uint32_t cutoff_key,
                                        const raddle_search_options *options, raddle_matches **out) {
    const int64_t batch = rd_min(queries->rows, options->progress ? MOST_QUERIES / 16 : MOST_QUERIES);
    const double factor = rd_settings_with(pipeline, options->settings).refine_factor;
    ranging job = {.pipeline = pipeline,
                   .cutoff_key = pipeline->recipe.metric == RADDLE_COSINE ? cutoff_for_cosines(cutoff_key) : cutoff_key,
                   .caution = pipeline->recipe.has_refiner ? PROPOSED_PER_MATCH / factor : 0,
                   .options = *options,
                   .found = rd_allocate(batch, sizeof *job.found),
                   .unsettled = rd_allocate(batch, sizeof *job.unsettled)};
    job.options.progress = NULL;
    raddle_matches *matches = NULL;
    raddle_status status = job.found && job.unsettled ? rd_matches_new(queries->rows, &matches) : RADDLE_NO_MEMORY;
    for (int64_t first = 0; first < queries->rows && pipeline->count && status == RADDLE_OK; first += batch) {
        const raddle_array some = rd_array_rows(queries, first, rd_min(batch, queries->rows - first));
        status =
            rd_report_progress(options->progress, options->progress_context, (double)first / (double)queries->rows);
        if (status == RADDLE_OK) status = search_batch(&job, &some, matches->offsets + first, matches);
    }
    free(job.found);
    free(job.unsettled);
    if (status == RADDLE_OK) *out = matches;
    else raddle_matches_free(matches);
    return status;
}
