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
        for (int64_t i = 0, old = 0, new = query *depth; i < depth; i++) {
            rd_neighbour found = {truth->found_ids[new], truth->found_distances[new]};
            if (found.id != RADDLE_NO_ID) found.id = rd_dataset_id(truth->data, first + found.id);
            if (first == 0 || is_nearer(truth, found, kept[old])) truth->scratch[i] = found, new ++;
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

static raddle_status scan_piece(rd_truth *truth, int64_t first, int64_t count, int64_t *held, rd_progress progress,
                                raddle_index **index) {
    const rd_dataset *data = truth->data;
    rd_dataset piece = {.device = data->device, .options = data->options};
    piece.training = piece.vectors = rd_array_rows(&data->vectors, first, count);
    piece.options.capacity = count;
    const rd_progress start = rd_progress_part(&progress, 0, 0), end = rd_progress_part(&progress, 1, 1);
    RD_TRY(rd_dataset_index(&piece, "Flat", &start, index));
    for (int64_t i = 0; i < data->held_count; i++) held[i] = rd_clamp(data->held_rows[i] - first, -1, count);
    const raddle_id_set others = {
        .size = sizeof others, .kind = RADDLE_ID_LIST, .data = held, .count = data->held_count, .complement = true};
    double seconds;
    RD_TRY(search(truth, *index, truth->depth, (raddle_search_options){.filter = data->held_count ? &others : NULL},
                  &progress, &seconds));
    merge(truth, first);
    return first == 0 ? estimate_exact_index(truth, *index, &end) : RADDLE_OK;
}

raddle_status rd_truth_find(const rd_dataset *data, int64_t k, const rd_progress *progress, rd_truth *out) {
    const int64_t rows = data->vectors.rows, piece = rd_dataset_piece_rows(data);
    k = rd_min(k, rows - data->held_count);
    const int64_t depth = k + DEPTH_FOR_TIES, results = depth * data->queries.rows;
    *out = (rd_truth){.data = data,
                      .k = k,
                      .depth = depth,
                      .neighbours = rd_allocate(results, sizeof *out->neighbours),
                      .found_ids = rd_allocate(results, sizeof *out->found_ids),
                      .found_distances = rd_allocate(results, sizeof *out->found_distances),
                      .scratch = rd_allocate(2 * depth, sizeof *out->scratch)};
    int64_t *held = rd_allocate(data->held_count, sizeof *held);
    const bool has_memory = out->neighbours && out->found_ids && out->found_distances && out->scratch && held;
    raddle_status status = has_memory ? RADDLE_OK : RADDLE_NO_MEMORY;
    for (int64_t first = 0; first < rows && status == RADDLE_OK; first += piece) {
        const int64_t count = rd_min(piece, rows - first);
        const double from = (double)first / (double)rows, to = (double)(first + count) / (double)rows;
        raddle_index *index = NULL;
        status = scan_piece(out, first, count, held, rd_progress_part(progress, from, to), &index);
        raddle_index_free(index);
    }
    free(held);
    return status;
}

void rd_truth_free(rd_truth *truth) {
    free(truth->neighbours);
    free(truth->found_ids);
    free(truth->found_distances);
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
    RD_TRY(search(truth, index, truth->k, (raddle_search_options){.settings = settings}, progress, &out->seconds));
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
