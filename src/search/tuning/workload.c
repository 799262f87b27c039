/* The reference is the plain distance from some of the queries to every row that the index says it holds. A result must
 * have that distance, and be among the true nearest: always if the search is exhaustive, and otherwise as often as
 * before tuning. */
#include "search/tuning/workload.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#include <raddle/search.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "search/tuning/data.h"

enum { CHECKED_QUERIES = 8, CHECKED_IN_A_GRAPH = 32, ROWS_IN_A_TASK = 1024, REPLACED_ROWS = 4 };

#define CODED_TOLERANCE 1e-3 /* relative; whole vectors have none */
#define GRAPH_LEEWAY 0.9     /* walks and links depend on the order in which threads finish */

typedef struct {
    raddle_device *device;
    const rd_problem *problem;
    const rd_workload *kind;
    int64_t rows, dim, query_count, k, checked;
    char factory[64];
    raddle_index *index;
    float *vectors, *queries, *distances;
    int64_t *ids;
    const float *held; /* while the reference is made */
    float *reference;  /* a row of `rows` distances for each checked query */
    float *kth;        /* and the k-th least of them */
    double tolerance;
    int64_t least_hits;
} workload;

static int64_t checked_query(const workload *w, int64_t n) {
    return n * (w->query_count - 1) / rd_max(w->checked - 1, 1);
}

static raddle_status build(workload *w) {
    const raddle_index_options options = {.size = sizeof options,
                                          .dim = (uint32_t)w->dim,
                                          .capacity = w->rows,
                                          .variant = w->problem->variant,
                                          .factory = w->factory};
    const raddle_array vectors = raddle_host_array(w->vectors, RADDLE_F32, w->rows, w->dim);
    raddle_index_free(w->index);
    RD_TRY(raddle_index_create(w->device, &options, &w->index));
    RD_TRY(raddle_index_train(w->index, &vectors, NULL));
    return raddle_index_add(w->index, &vectors, NULL, NULL);
}

static raddle_status replace_rows(const workload *w) {
    int64_t numbers[REPLACED_ROWS];
    for (int row = 0; row < REPLACED_ROWS; row++) numbers[row] = row;
    const raddle_array ids = raddle_host_array(numbers, RADDLE_I64, REPLACED_ROWS, 1);
    const raddle_array vectors = raddle_host_array(w->vectors, RADDLE_F32, REPLACED_ROWS, w->dim);
    RD_TRY(raddle_index_remove(w->index,
                               &(raddle_id_set){sizeof(raddle_id_set), RADDLE_ID_LIST, numbers, .count = REPLACED_ROWS},
                               NULL, NULL));
    return raddle_index_add(w->index, &vectors, &ids, NULL);
}

static raddle_status search(const workload *w) {
    const int64_t effort = w->problem->sizes[RD_WORKLOAD_EFFORT];
    const raddle_search_settings settings = {.size = sizeof settings, .probes = effort, .breadth = effort};
    const raddle_array queries = raddle_host_array(w->queries, RADDLE_F32, w->query_count, w->dim);
    const raddle_array ids = raddle_host_array(w->ids, RADDLE_I64, w->query_count, w->k);
    const raddle_array distances = raddle_host_array(w->distances, RADDLE_F32, w->query_count, w->k);
    return raddle_index_search(w->index, &queries, w->k, &ids, &distances,
                               &(raddle_search_options){.size = sizeof(raddle_search_options), .settings = &settings});
}

static void measure_rows(void *context, int64_t task) {
    const workload *w = context;
    for (int64_t row = task * ROWS_IN_A_TASK; row < rd_min((task + 1) * ROWS_IN_A_TASK, w->rows); row++)
        for (int64_t n = 0; n < w->checked; n++)
            w->reference[n * w->rows + row] =
                (float)rd_plain_distance(w->queries + checked_query(w, n) * w->dim, w->held + row * w->dim, w->dim);
}

/* The search's own distances are free to hold the least so far, in order. */
static void find_kth(void *context, int64_t n) {
    const workload *w = context;
    float *least = w->distances + n * w->k;
    for (int64_t j = 0; j < w->k; j++) least[j] = INFINITY;
    for (int64_t row = 0; row < w->rows; row++) {
        const float distance = w->reference[n * w->rows + row];
        int64_t j = w->k - 1;
        if (distance >= least[j]) continue;
        for (; j > 0 && least[j - 1] > distance; j--) least[j] = least[j - 1];
        least[j] = distance;
    }
    w->kth[n] = least[w->k - 1];
}

static raddle_status make_reference(workload *w, bool is_coded) {
    float *decoded = is_coded ? rd_allocate(w->rows * w->dim, sizeof(float)) : NULL;
    int64_t *ids = is_coded ? rd_allocate(w->rows, sizeof *ids) : NULL;
    raddle_status status = is_coded && !(decoded && ids) ? RADDLE_NO_MEMORY : RADDLE_OK;
    if (is_coded && status == RADDLE_OK) {
        for (int64_t row = 0; row < w->rows; row++) ids[row] = row;
        const raddle_array all = raddle_host_array(ids, RADDLE_I64, w->rows, 1);
        const raddle_array rows = raddle_host_array(decoded, RADDLE_F32, w->rows, w->dim);
        status = raddle_index_reconstruct(w->index, &all, &rows, NULL);
    }
    if (status == RADDLE_OK) {
        w->held = is_coded ? decoded : w->vectors;
        rd_pool_run(rd_device_pool(w->device), rd_divide_up(w->rows, ROWS_IN_A_TASK), measure_rows, w);
        rd_pool_run(rd_device_pool(w->device), w->checked, find_kth, w);
    }
    free(decoded);
    free(ids);
    return status;
}

static raddle_status count_hits(const workload *w, int64_t *hits) {
    for (int64_t n = 0; n < w->checked; n++) {
        const int64_t query = checked_query(w, n), *ids = w->ids + query * w->k;
        const float *distances = w->distances + query * w->k;
        for (int64_t j = 0; j < w->k; j++) {
            const double expected = ids[j] >= 0 && ids[j] < w->rows ? w->reference[n * w->rows + ids[j]] : NAN;
            bool is_right = fabs(distances[j] - expected) <= w->tolerance * expected;
            for (int64_t earlier = 0; earlier < j; earlier++)
                is_right &= ids[earlier] != ids[j] && distances[earlier] <= distances[j];
            if (!is_right)
                return rd_fail(RADDLE_DEVICE_FAILED,
                               "among %" PRId64 " rows, result %" PRId64 " of query %" PRId64
                               " is repeated, out of order or at %g, where the reference has %g",
                               w->rows, j, query, distances[j], expected);
            *hits += expected <= w->kth[n] * (1 + 2 * w->tolerance);
        }
    }
    return RADDLE_OK;
}

static raddle_status set_least_hits(workload *w, bool is_coded) {
    const int64_t *sizes = w->problem->sizes;
    const bool is_exhaustive = !w->kind->is_graph && sizes[RD_WORKLOAD_EFFORT] >= sizes[RD_WORKLOAD_LISTS];
    w->tolerance = is_coded ? CODED_TOLERANCE : 0;
    w->least_hits = w->checked * w->k;
    if (is_exhaustive && !strstr(w->factory, "RFlat")) return RADDLE_OK;
    int64_t hits = 0;
    RD_TRY(search(w));
    RD_TRY(count_hits(w, &hits));
    w->least_hits = w->kind->is_graph ? (int64_t)(GRAPH_LEEWAY * (double)hits) : hits;
    return RADDLE_OK;
}

raddle_status rd_workload_set_up(raddle_device *device, raddle_queue *queue, const rd_problem *problem, void **state) {
    (void)queue;
    workload *w = *state = rd_allocate(1, sizeof *w);
    if (!w) return RADDLE_NO_MEMORY;
    const int64_t *sizes = problem->sizes;
    const int64_t *timed =
        raddle_device_describe(device)->is_gpu ? problem->size_class->on_gpu : problem->size_class->on_cpu;
    *w = (workload){.device = device, .problem = problem, .kind = problem->operation->detail};
    w->rows = sizes[RD_WORKLOAD_ROWS], w->query_count = sizes[RD_WORKLOAD_QUERIES], w->k = sizes[RD_WORKLOAD_K];
    w->dim = sizes[RD_WORKLOAD_DIM] ? sizes[RD_WORKLOAD_DIM] : timed[RD_WORKLOAD_DIM] - 3;
    w->checked = problem->is_timed ? rd_min(w->kind->is_graph ? CHECKED_IN_A_GRAPH : CHECKED_QUERIES, w->query_count)
                                   : w->query_count;
    const char *codec = strcmp(problem->size_class->name, "product") ? w->kind->codec : w->kind->product_codec;
    if (!sizes[RD_WORKLOAD_LISTS]) (void)snprintf(w->factory, sizeof w->factory, "%s", codec);
    else (void)snprintf(w->factory, sizeof w->factory, "IVF%" PRId64 ",%s", sizes[RD_WORKLOAD_LISTS], codec);
    w->vectors = rd_made_up_vectors(device, w->rows, w->dim, 1);
    w->queries = rd_made_up_vectors(device, w->query_count, w->dim, 2);
    w->ids = rd_allocate(w->query_count * w->k, sizeof *w->ids);
    w->distances = rd_allocate(w->query_count * w->k, sizeof(float));
    w->reference = rd_allocate(w->checked * w->rows, sizeof(float));
    w->kth = rd_allocate(w->checked, sizeof(float));
    if (!w->vectors || !w->queries || !w->ids || !w->distances || !w->reference || !w->kth) return RADDLE_NO_MEMORY;
    RD_TRY(build(w));
    const bool is_coded = !strstr(codec, "Flat");
    RD_TRY(make_reference(w, is_coded));
    return set_least_hits(w, is_coded);
}

raddle_status rd_workload_run(void *state) {
    workload *w = state;
    return w->kind->times_building ? build(w) : w->kind->times_removing ? replace_rows(w) : search(w);
}

raddle_status rd_workload_check(void *state) {
    workload *w = state;
    if (w->kind->times_building) RD_TRY(build(w));
    if (w->kind->times_removing) RD_TRY(replace_rows(w));
    for (int64_t n = 0; n < w->checked; n++)
        memset(w->ids + checked_query(w, n) * w->k, 0, (size_t)w->k * sizeof *w->ids);
    RD_TRY(search(w));
    int64_t hits = 0;
    RD_TRY(count_hits(w, &hits));
    if (hits >= w->least_hits) return RADDLE_OK;
    return rd_fail(RADDLE_DEVICE_FAILED, "among %" PRId64 " rows it finds %" PRId64 " true neighbours, not %" PRId64,
                   w->rows, hits, w->least_hits);
}

void rd_workload_tear_down(void *state) {
    workload *w = state;
    raddle_index_free(w->index);
    void *const arrays[] = {w->vectors, w->queries, w->distances, w->ids, w->reference, w->kth, w};
    for (int i = 0; i < RD_COUNT(arrays); i++) free(arrays[i]);
}

bool rd_workload_method(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    (void)device;
    *out = (rd_method){NULL, ((const rd_workload *)problem->operation->detail)->file};
    return number == 0;
}
