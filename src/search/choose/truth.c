#include "search/choose/truth.h"

#include <math.h>
#include <string.h>

#include "base/array.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/sizes.h"

enum { DEPTH_FOR_TIES = 6, MOST_TIMINGS = 5 };

#define ENOUGH_TIMING_SECONDS 0.05
#define STANDARD_ERRORS 2.5 /* the chance of a sample that flatters an index by more is under 1% */
#define ROUNDING 0x1p-21F

static raddle_status search(const rd_truth *truth, const raddle_index *index, int64_t k, raddle_search_options options,
                            const rd_progress *progress, double *seconds) {
    const raddle_array *queries = &truth->data->queries;
    const raddle_array ids = raddle_host_array(truth->found_ids, RADDLE_I64, queries->rows, k);
    const raddle_array distances = raddle_host_array(truth->found_distances, RADDLE_F32, queries->rows, k);
    options.size = sizeof options;
    options.progress = rd_progress_forward;
    options.progress_context = (void *)progress;
    const double start = rd_seconds();
    RD_TRY(raddle_index_search(index, queries, k, &ids, &distances, &options));
    *seconds = rd_seconds() - start;
    return RADDLE_OK;
}

static bool holds_its_queries(const rd_dataset *data) { return data->held_count && !data->withholds; }

/* Closes up k + 1 results for each query to k, without the first that has its id in `own`, or else without the last. */
static void drop_own(const rd_truth *truth, int64_t k, const int64_t *own) {
    for (int64_t query = 0; query < truth->data->queries.rows; query++)
        for (int64_t i = 0, dropped = 0; i < k; i++) {
            const int64_t from = query * (k + 1) + i;
            if (!dropped) dropped = truth->found_ids[from] == own[query];
            truth->found_ids[query * k + i] = truth->found_ids[from + dropped];
            truth->found_distances[query * k + i] = truth->found_distances[from + dropped];
        }
}

/* Leaves the results that the queries would get if the index did not hold them. */
static raddle_status search_as_new(const rd_truth *truth, const raddle_index *index, raddle_search_settings settings,
                                   const rd_progress *progress, double *seconds) {
    const rd_dataset *data = truth->data;
    const raddle_search_options options = {.settings = &settings};
    if (!holds_its_queries(data)) return search(truth, index, truth->k, options, progress, seconds);
    const double k = (double)truth->k;
    if (settings.refine_factor > 0) settings.refine_factor = (floor(settings.refine_factor * k) + 1.5) / (k + 1);
    RD_TRY(search(truth, index, truth->k + 1, options, progress, seconds));
    for (int64_t query = 0; query < data->held_count; query++)
        truth->own_ids[query] = rd_dataset_id(data, data->held_rows[query]);
    drop_own(truth, truth->k, truth->own_ids);
    return RADDLE_OK;
}

raddle_status rd_truth_time(const rd_truth *truth, const raddle_index *index, const raddle_search_settings *settings,
                            const rd_progress *progress, double *seconds) {
    *seconds = INFINITY;
    double total = 0, once;
    for (int i = 0; i < MOST_TIMINGS && total < ENOUGH_TIMING_SECONDS; i++) {
        RD_TRY(search(truth, index, truth->k, (raddle_search_options){.settings = settings}, progress, &once));
        *seconds = fmin(*seconds, once);
        total += once;
    }
    return RADDLE_OK;
}

static bool is_nearer(const rd_truth *truth, rd_neighbour a, rd_neighbour b) {
    if (a.id == RADDLE_NO_ID || b.id == RADDLE_NO_ID) return a.id != RADDLE_NO_ID;
    const raddle_metric metric = truth->data->options.metric;
    return metric == RADDLE_L2 || metric == RADDLE_HAMMING ? a.distance < b.distance : a.distance > b.distance;
}

/* Merges in the results for a piece that starts at row `first`. */
static void merge(const rd_truth *truth, int64_t first) {
    const int64_t depth = truth->depth;
    for (int64_t query = 0; query < truth->data->queries.rows; query++) {
        rd_neighbour *kept = truth->neighbours + query * depth;
        for (int64_t i = 0, old = 0, next = query * depth; i < depth; i++) {
            rd_neighbour found = {truth->found_ids[next], truth->found_distances[next]};
            if (found.id != RADDLE_NO_ID) found.id = rd_dataset_id(truth->data, first + found.id);
            if (first == 0 || is_nearer(truth, found, kept[old])) truth->scratch[i] = found, next++;
            else truth->scratch[i] = kept[old++];
        }
        memcpy(kept, truth->scratch, (size_t)depth * sizeof *kept);
    }
}

/* The search before this one has compiled the kernels. */
static raddle_status estimate_exact_index(rd_truth *truth, const raddle_index *piece, const rd_progress *progress) {
    raddle_index_info info = {.size = sizeof info};
    RD_TRY(raddle_index_describe(piece, &info));
    RD_TRY(rd_truth_time(truth, piece, NULL, progress, &truth->exact_seconds));
    truth->exact_seconds *= (double)truth->data->vectors.rows / (double)info.count;
    truth->exact_bytes = (double)info.memory_bytes * (double)truth->data->options.capacity / (double)info.count;
    return RADDLE_OK;
}

static raddle_status scan_piece(rd_truth *truth, int64_t first, int64_t count, rd_progress progress,
                                raddle_index **index) {
    const rd_dataset *data = truth->data;
    rd_dataset piece = {.device = data->device, .options = data->options};
    piece.training = piece.vectors = rd_array_rows(&data->vectors, first, count);
    piece.options.capacity = count;
    const rd_progress start = rd_progress_part(&progress, 0, 0), end = rd_progress_part(&progress, 1, 1);
    RD_TRY(rd_dataset_index(&piece, "Flat", &start, index, NULL));
    int64_t *own = truth->own_ids;
    for (int64_t i = 0; i < data->held_count; i++)
        own[i] = data->held_rows[i] < first ? count : data->held_rows[i] - first;
    const raddle_id_set others = {
        .size = sizeof others, .kind = RADDLE_ID_LIST, .data = own, .count = data->held_count, .complement = true};
    const raddle_search_options options = {.filter = rd_dataset_withheld(data) ? &others : NULL};
    double seconds;
    RD_TRY(search(truth, *index, truth->depth + holds_its_queries(data), options, &progress, &seconds));
    if (holds_its_queries(data)) drop_own(truth, truth->depth, own);
    merge(truth, first);
    return first == 0 && truth->weighs_exact ? estimate_exact_index(truth, *index, &end) : RADDLE_OK;
}

raddle_status rd_truth_find(const rd_dataset *data, int64_t k, bool weighs_exact, const rd_progress *progress,
                            rd_truth *out) {
    const int64_t rows = data->vectors.rows, piece = rd_dataset_piece_rows(data), queries = data->queries.rows;
    k = rd_min(k, rows - rd_dataset_withheld(data));
    const int64_t depth = k + DEPTH_FOR_TIES;
    *out = (rd_truth){.data = data,
                      .k = k,
                      .depth = depth,
                      .weighs_exact = weighs_exact,
                      .neighbours = rd_allocate(depth * queries, sizeof *out->neighbours),
                      .found_ids = rd_allocate((depth + 1) * queries, sizeof *out->found_ids),
                      .found_distances = rd_allocate((depth + 1) * queries, sizeof *out->found_distances),
                      .own_ids = rd_allocate(data->held_count, sizeof *out->own_ids),
                      .scratch = rd_allocate(2 * depth, sizeof *out->scratch)};
    if (!out->neighbours || !out->found_ids || !out->found_distances || !out->own_ids || !out->scratch)
        return RADDLE_NO_MEMORY;
    for (int64_t first = 0; first < rows; first += piece) {
        const int64_t count = rd_min(piece, rows - first);
        const double from = (double)first / (double)rows, to = (double)(first + count) / (double)rows;
        raddle_index *index = NULL;
        const raddle_status status = scan_piece(out, first, count, rd_progress_part(progress, from, to), &index);
        raddle_index_free(index);
        RD_TRY(status);
    }
    return RADDLE_OK;
}

void rd_truth_free(rd_truth *truth) {
    free(truth->neighbours);
    free(truth->found_ids);
    free(truth->found_distances);
    free(truth->own_ids);
    free(truth->scratch);
    *truth = (rd_truth){0};
}

static int by_id(const void *first, const void *second) {
    const int64_t a = ((const rd_neighbour *)first)->id, b = ((const rd_neighbour *)second)->id;
    return (a > b) - (a < b);
}

static bool ties(float distance, float last) {
    return distance == last || (isfinite(last) && fabsf(distance - last) <= ROUNDING * fabsf(last));
}

/* Any vector as far away as the last true neighbour may stand in for another such. One is known by its id or, where
 * there are too many to have kept, by the distance that the index gives. */
static int64_t count_found(const rd_truth *truth, int64_t query, int64_t wanted) {
    const rd_neighbour *true_ones = truth->neighbours + query * truth->depth;
    const float last = true_ones[wanted - 1].distance;
    int64_t nearer = wanted, known = wanted, count = 0;
    while (nearer > 0 && ties(true_ones[nearer - 1].distance, last)) nearer--;
    while (known < truth->depth && true_ones[known].id != RADDLE_NO_ID && ties(true_ones[known].distance, last))
        known++;
    rd_neighbour *right = truth->scratch, *results = truth->scratch + truth->depth;
    memcpy(right, true_ones, (size_t)known * sizeof *right);
    for (int64_t i = query * truth->k; i < (query + 1) * truth->k && truth->found_ids[i] != RADDLE_NO_ID; i++)
        results[count++] = (rd_neighbour){truth->found_ids[i], truth->found_distances[i]};
    qsort(right, (size_t)known, sizeof *right, by_id);
    qsort(results, (size_t)count, sizeof *results, by_id);
    int64_t found_nearer = 0, found_ties = 0;
    for (int64_t i = 0, j = 0; i < count; i++) {
        while (j < known && right[j].id < results[i].id) j++;
        const bool is_known = j < known && right[j].id == results[i].id;
        if (!is_known) found_ties += ties(results[i].distance, last);
        else if (ties(right[j++].distance, last)) found_ties++;
        else found_nearer++;
    }
    return found_nearer + rd_min(found_ties, wanted - nearer);
}

raddle_status rd_truth_score(const rd_truth *truth, const raddle_index *index, const raddle_search_settings *settings,
                             const rd_progress *progress, rd_score *out) {
    RD_TRY(search_as_new(truth, index, *settings, progress, &out->seconds));
    double queries = 0, missed = 0, squares = 0;
    for (int64_t query = 0; query < truth->data->queries.rows; query++) {
        int64_t wanted = truth->k;
        while (wanted > 0 && truth->neighbours[query * truth->depth + wanted - 1].id == RADDLE_NO_ID) wanted--;
        if (wanted == 0) continue;
        const double share = (double)(wanted - count_found(truth, query, wanted)) / (double)wanted;
        queries++;
        missed += share;
        squares += share * share;
    }
    if (queries == 0) return rd_fail(RADDLE_INVALID, "recall cannot be measured: the queries or vectors all hold NaN");
    /* A small or perfect sample shows too little spread, so one more query is supposed, which misses half. */
    const double spread = squares - missed * missed / queries + 0.25;
    out->recall = 1 - missed / queries;
    out->sure_recall = fmax(out->recall - STANDARD_ERRORS * sqrt(spread) / queries, 0);
    return RADDLE_OK;
}
