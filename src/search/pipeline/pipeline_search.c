/* The k nearest. Batches take turns on two queues, so that one is copied while the other is searched. */
#include <math.h>

#include "base/array.h"
#include "base/memory.h"
#include "search/id_set.h"
#include "search/pipeline/entry.h"

#define BATCH_BYTES (48 * RD_MIB)
#define SMALLEST_BATCH_BYTES (64 * RD_KIB)

/* Products between reports of progress, for each compute unit. */
#define CPU_REPORT_WORK 4e9
#define GPU_REPORT_WORK 1e11

enum { QUEUES = 2, ENTRY_BYTES = 12, FEW_ROWS = 1024, SCRATCH_IN_BATCHES = 3 };

enum {
    MEMBERS_SLOT,
    MARKS_SLOT = RD_AFTER_ENTRY_SLOTS,
    ALLOWED_SLOT,
    CANDIDATES_SLOT,
    NEAREST_SLOT, /* each of these three is ids, and the slot after it distances */
    PROPOSED_SLOT = NEAREST_SLOT + 2,
    FOUND_SLOT = PROPOSED_SLOT + 2,
    MEASURED_SLOT = FOUND_SLOT + 2
};

typedef struct {
    const rd_pipeline *pipeline;
    const raddle_array *queries;
    const rd_results *out;
    const raddle_search_options *options;
    raddle_search_settings settings;
    uint32_t cutoff_key;
    int64_t allowed;     /* rows */
    int64_t k, proposed; /* results that can be found, and those that the body finds */
    bool ranks_all;      /* the allowed rows are so few that each is measured */
    int64_t pass;        /* queries in a batch, if the lists are streamed to another device; else 0 */
    rd_queue *queues[QUEUES];
    int64_t measured;
} search;

/* About how many rows the body looks at for a query. */
static double rows_visited(const search *job) {
    const rd_pipeline *pipeline = job->pipeline;
    if (pipeline->recipe.links) return (double)rd_max(job->settings.breadth, job->proposed) * 16;
    if (!pipeline->recipe.lists) return (double)pipeline->count;
    return (double)pipeline->count * (double)job->settings.probes / (double)pipeline->recipe.lists;
}

/* Lists that would hold too few allowed rows are joined by more, up to as many as make up for the filter. */
static void widen_probes(search *job) {
    const double share = (double)job->allowed / (double)job->pipeline->count;
    const double widening = fmin(4 * (double)job->proposed / rows_visited(job), 1) / share;
    const double probes = fmin((double)job->settings.probes * widening, (double)job->pipeline->recipe.lists);
    job->settings.probes = rd_max(job->settings.probes, llround(probes));
}

/* A walk lengthens as the filter narrows, and a scan bounds a row for about an eighth of what measuring it costs. */
static bool should_rank_all(const search *job) {
    const double allowed = (double)job->allowed, share = allowed / (double)job->pipeline->count;
    const bool is_filtered = job->allowed < job->pipeline->count;
    if (job->pipeline->recipe.links) return allowed * (is_filtered ? share : 8) <= rows_visited(job);
    return is_filtered && (allowed <= FEW_ROWS || 8 * allowed <= rows_visited(job));
}

static raddle_status list_allowed(const search *job, const uint32_t *marks) {
    rd_queue *queue = job->queues[0];
    const int64_t bytes = job->allowed * (int64_t)sizeof(int64_t);
    RD_TRY(rd_queue_reserve_slot(queue, ALLOWED_SLOT, bytes));
    int64_t *rows = rd_allocate(bytes, 1);
    if (!rows) return RADDLE_NO_MEMORY;
    for (int64_t word = 0, at = 0; at < job->allowed; word++)
        for (uint32_t left = marks ? marks[word] : ~0U; left && at < job->allowed; left &= left - 1)
            rows[at++] = 32 * word + __builtin_ctz(left);
    const raddle_status status = rd_upload(queue, &queue->scratch[ALLOWED_SLOT], 0, rows, bytes);
    free(rows);
    return rd_queue_settle(queue, status);
}

/* The first queue keeps the marks and the allowed rows for both. `marks` is room for a copy, if there is a filter. */
static raddle_status plan(search *job, uint32_t *marks) {
    const rd_pipeline *pipeline = job->pipeline;
    RD_TRY(rd_queue_take(pipeline->device, &job->queues[0]));
    rd_queue *queue = job->queues[0];
    job->allowed = pipeline->count;
    if (marks) {
        RD_TRY(rd_queue_reserve_slot(queue, MEMBERS_SLOT, rd_id_set_bytes(job->options->filter)));
        RD_TRY(rd_queue_reserve_slot(queue, MARKS_SLOT, rd_marks_bytes(pipeline->count)));
        RD_TRY(rd_mark_rows(queue, &pipeline->ids, pipeline->count, job->options->filter, &queue->scratch[MEMBERS_SLOT],
                            &queue->scratch[MARKS_SLOT]));
        RD_TRY(rd_download(queue, marks, &queue->scratch[MARKS_SLOT], 0, rd_marks_bytes(pipeline->count)));
        job->allowed = rd_count_marks(marks, pipeline->count);
    }
    job->k = rd_min(job->out->k, job->allowed);
    const double proposed = (double)job->k * (pipeline->recipe.has_refiner ? job->settings.refine_factor : 1);
    job->proposed = proposed < (double)job->allowed ? (int64_t)proposed : job->allowed;
    if (job->k && pipeline->recipe.lists) widen_probes(job);
    job->ranks_all = job->k && should_rank_all(job);
    return job->ranks_all ? list_allowed(job, marks) : RADDLE_OK;
}

static raddle_status prepare_ranking(const search *job, rd_queue *queue, const rd_buffer *queries, int64_t count,
                                     int64_t k, int slot, rd_ranking *out) {
    const bool is_last = slot == FOUND_SLOT;
    *out = (rd_ranking){.queries = queries,
                        .count = count,
                        .k = k,
                        .cutoff_key = is_last ? job->cutoff_key : RD_NO_CUTOFF,
                        .is_cosine = is_last && job->pipeline->recipe.metric == RADDLE_COSINE,
                        .row_ids = is_last ? &job->pipeline->ids : NULL,
                        .ids = &queue->scratch[slot],
                        .distances = &queue->scratch[slot + 1],
                        .measured = &queue->scratch[MEASURED_SLOT]};
    RD_TRY(rd_queue_reserve_slot(queue, slot, count * k * (int64_t)sizeof(int64_t)));
    return rd_queue_reserve_slot(queue, slot + 1, count * k * (int64_t)sizeof(float));
}

static const rd_buffer *marks_of(const search *job) {
    return job->allowed < job->pipeline->count ? &job->queues[0]->scratch[MARKS_SLOT] : NULL;
}

static rd_walk walk_of(const search *job, const rd_buffer *queries, int64_t count) {
    const int64_t breadth = rd_max(job->settings.breadth, job->proposed);
    return (rd_walk){queries, count, job->proposed, breadth, marks_of(job), job->allowed};
}

static raddle_status walk_graph(const search *job, rd_queue *queue, const rd_ranking *ranking) {
    const rd_pipeline *pipeline = job->pipeline;
    const rd_walk walk = walk_of(job, ranking->queries, ranking->count);
    const int64_t count = rd_graph_candidates(&pipeline->graph, &walk);
    RD_TRY(rd_queue_reserve_slot(queue, CANDIDATES_SLOT, ranking->count * count * (int64_t)sizeof(int64_t)));
    RD_TRY(rd_graph_walk(&pipeline->graph, queue, &walk, &queue->scratch[CANDIDATES_SLOT]));
    return rd_lists_rank(&pipeline->body, queue, ranking, &queue->scratch[CANDIDATES_SLOT], count, count);
}

static raddle_status scan_lists(const search *job, rd_queue *queue, const rd_ranking *ranking, int64_t first) {
    const rd_pipeline *pipeline = job->pipeline;
    rd_ranking nearest = {.k = 1};
    if (pipeline->recipe.lists) {
        RD_TRY(prepare_ranking(job, queue, ranking->queries, ranking->count, job->settings.probes, NEAREST_SLOT,
                               &nearest));
        raddle_device *finder = job->pass && !pipeline->recipe.list_links ? rd_clusterer_of(pipeline) : queue->device;
        RD_TRY(finder != queue->device ? rd_centroids_search_on(&pipeline->centroids, finder, queue, &nearest)
                                       : rd_centroids_search(&pipeline->centroids, queue, &nearest,
                                                             job->settings.breadth, CANDIDATES_SLOT));
    }
    const rd_probing probing = {nearest.k, nearest.ids, nearest.distances, marks_of(job)};
    if (!job->pass) return rd_lists_scan(&pipeline->body, queue, ranking, &probing);
    const double all = (double)job->queries->rows;
    const rd_progress progress = {job->options->progress, job->options->progress_context, (double)first / all,
                                  (double)(first + ranking->count) / all};
    return rd_lists_stream(pipeline->stream, &pipeline->body, queue, ranking, &probing, &progress);
}

static raddle_status start_batch(const search *job, rd_queue *queue, int64_t first, int64_t count) {
    const rd_pipeline *pipeline = job->pipeline;
    const bool refines = pipeline->recipe.has_refiner;
    const raddle_array queries = rd_array_rows(job->queries, first, count);
    rd_entered entered;
    rd_ranking last, proposal;
    RD_TRY(rd_enter(pipeline, queue, &queries, &entered));
    RD_TRY(rd_queue_reserve_slot(queue, MEASURED_SLOT, count * (int64_t)sizeof(u32)));
    if (job->options->distances_computed)
        RD_TRY(rd_fill(queue, &queue->scratch[MEASURED_SLOT], 0, 0, count * (int64_t)sizeof(u32)));
    RD_TRY(prepare_ranking(job, queue, refines ? entered.for_refiner : entered.for_body, count, job->k, FOUND_SLOT,
                           &last));
    if (job->ranks_all)
        return rd_lists_rank(refines ? &pipeline->refiner : &pipeline->body, queue, &last,
                             &job->queues[0]->scratch[ALLOWED_SLOT], job->allowed, 0);
    if (refines) RD_TRY(prepare_ranking(job, queue, entered.for_body, count, job->proposed, PROPOSED_SLOT, &proposal));
    else proposal = last;
    RD_TRY(pipeline->recipe.links ? walk_graph(job, queue, &proposal) : scan_lists(job, queue, &proposal, first));
    return refines ? rd_lists_rank(&pipeline->refiner, queue, &last, proposal.ids, proposal.k, proposal.k) : RADDLE_OK;
}

static raddle_status end_batch(search *job, rd_queue *queue, int64_t first, int64_t count) {
    const rd_buffer *scratch = queue->scratch;
    RD_TRY(rd_results_download(job->out, queue, first, count, job->k, &scratch[FOUND_SLOT], &scratch[FOUND_SLOT + 1]));
    u32 measured[1024];
    for (int64_t done = 0; done < count && job->options->distances_computed; done += RD_COUNT(measured)) {
        const int64_t some = rd_min(RD_COUNT(measured), count - done), size = sizeof *measured;
        RD_TRY(rd_download(queue, measured, &scratch[MEASURED_SLOT], done * size, some * size));
        for (int64_t query = 0; query < some; query++) job->measured += measured[query];
    }
    return job->options->progress ? rd_queue_finish(queue) : RADDLE_OK;
}

static raddle_status choose_batch(const search *job, int64_t budget, int64_t *out) {
    const rd_pipeline *pipeline = job->pipeline;
    const raddle_device_info *device = raddle_device_describe(pipeline->device);
    const bool walks = pipeline->recipe.links && !job->ranks_all, scans = !pipeline->recipe.links && !job->ranks_all;
    const rd_walk walk = walk_of(job, NULL, 1);
    const int64_t candidates = walks                         ? rd_graph_candidates(&pipeline->graph, &walk)
                               : pipeline->recipe.list_links ? rd_min(job->settings.breadth, pipeline->recipe.lists)
                                                             : 0;
    const int64_t entries = job->k + job->proposed + job->settings.probes + candidates;
    int64_t most;
    RD_TRY(rd_lists_batch(&pipeline->body, job->proposed, scans ? rd_max(job->settings.probes, 1) : 0, &most));
    if (pipeline->centroids.list.device) {
        int64_t for_centroids;
        RD_TRY(rd_lists_batch(&pipeline->centroids.list, job->settings.probes, 1, &for_centroids));
        most = rd_min(most, for_centroids);
    }
    most = rd_min(most * budget / BATCH_BYTES, budget / (rd_entry_bytes(&pipeline->recipe) + entries * ENTRY_BYTES));
    if (job->options->progress) {
        const double work =
            (job->ranks_all ? 16 * (double)job->allowed : rows_visited(job)) * pipeline->body.shape.depth;
        const double due = (device->is_gpu ? GPU_REPORT_WORK : CPU_REPORT_WORK) * device->compute_units;
        most = rd_min(most, rd_max((int64_t)(due / (work + 1)), device->compute_units));
    }
    *out = rd_divide_up(job->queries->rows, rd_divide_up(job->queries->rows, rd_max(most, 1)));
    return RADDLE_OK;
}

static raddle_status search_batches(search *job, int64_t budget) {
    const int64_t count = job->queries->rows;
    int64_t batch = job->pass;
    if (!batch) RD_TRY(choose_batch(job, budget, &batch));
    const int queues = batch < count && rd_device_can(job->pipeline->device, RD_CAN_OVERLAP) ? QUEUES : 1;
    if (queues > 1 && !job->queues[1]) RD_TRY(rd_queue_take(job->pipeline->device, &job->queues[1]));
    job->measured = 0;
    for (int64_t first = 0; first < count + queues * batch; first += batch) {
        rd_queue *queue = job->queues[first / batch % queues];
        const int64_t earlier = first - queues * batch;
        if (earlier >= 0) RD_TRY(end_batch(job, queue, earlier, rd_min(batch, count - earlier)));
        if (first >= count) continue;
        RD_TRY(
            rd_report_progress(job->options->progress, job->options->progress_context, (double)first / (double)count));
        RD_TRY(start_batch(job, queue, first, rd_min(batch, count - first)));
    }
    return RADDLE_OK;
}

/* On a device that is nearly full, it makes do with smaller batches, and the host scans the lists that it holds. */
static raddle_status search_within_memory(search *job) {
    int64_t budget = rd_scratch_allowance(job->pipeline->device, SCRATCH_IN_BATCHES * BATCH_BYTES) / SCRATCH_IN_BATCHES;
    if (!job->pipeline->recipe.links && !job->ranks_all)
        job->pass = rd_list_stream_pass(job->pipeline->stream, &job->pipeline->body, job->queries->rows, job->proposed,
                                        rd_max(job->settings.probes, 1));
    raddle_status status = search_batches(job, budget);
    job->pass = 0;
    while (status == RADDLE_NO_MEMORY && (budget /= 8) >= SMALLEST_BATCH_BYTES) status = search_batches(job, budget);
    return status;
}

raddle_status rd_pipeline_search(const rd_pipeline *pipeline, const raddle_array *queries, uint32_t cutoff_key,
                                 const rd_results *out, const raddle_search_options *options) {
    search job = {
        pipeline, queries, out, options, rd_settings_with(pipeline, options->settings), .cutoff_key = cutoff_key};
    raddle_status status = RADDLE_OK;
    if (pipeline->count && queries->rows) {
        uint32_t *marks = options->filter ? rd_allocate(rd_marks_bytes(pipeline->count), 1) : NULL;
        status = marks || !options->filter ? plan(&job, marks) : RADDLE_NO_MEMORY;
        free(marks);
    }
    for (int64_t query = 0; query < queries->rows && job.k < out->k && status == RADDLE_OK; query++)
        status = rd_results_set(out, query, job.k, NULL, NULL);
    if (status == RADDLE_OK && job.k) status = search_within_memory(&job);
    for (int i = QUEUES - 1; i >= 0; i--) status = rd_queue_return(job.queues[i], status);
    if (status == RADDLE_OK && options->distances_computed) *options->distances_computed += job.measured;
    return status;
}
