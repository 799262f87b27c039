/* Links one level of HNSW (Malkov and Yashunin, "Efficient and robust approximate nearest neighbor search using
 * hierarchical navigable small world graphs", 2018), with exact searches in place of its walks.
 *
 * A plain graph of nearest neighbours falls apart on clustered data. Here a vector is linked only to those that came
 * before it, so the early ones, which are far apart, keep long links. */
#include "base/memory.h"
#include "base/sizes.h"
#include "search/faiss/records.h"

enum {
    CANDIDATES = 48,
    GROWTH = 4, /* the vectors of a batch do not see each other, so it is this much smaller than all before it */
    LARGEST_BATCH = 1 << 14,
    LANES = 8
};

typedef struct {
    int32_t dim, degree;
    bool is_product;
    float *vectors;
    uint32_t *links;
    float *lengths; /* of the links, shortest first */
    int32_t *link_counts;
    raddle_index *earlier;
    int64_t *found;
} level;

/* Lower is nearer. */
static float distance(const level *graph, int64_t a, int64_t b) {
    const float *x = graph->vectors + a * graph->dim, *y = graph->vectors + b * graph->dim;
    const int32_t whole = (int32_t)rd_round_down(graph->dim, LANES);
    float sums[LANES] = {0}, sum = 0;
    if (graph->is_product)
        for (int32_t j = 0; j < whole; j += LANES)
            for (int lane = 0; lane < LANES; lane++) sums[lane] -= x[j + lane] * y[j + lane];
    else
        for (int32_t j = 0; j < whole; j += LANES)
            for (int lane = 0; lane < LANES; lane++)
                sums[lane] += (x[j + lane] - y[j + lane]) * (x[j + lane] - y[j + lane]);
    for (int32_t j = whole; j < graph->dim; j++)
        sum += graph->is_product ? -x[j] * y[j] : (x[j] - y[j]) * (x[j] - y[j]);
    for (int lane = 0; lane < LANES; lane++) sum += sums[lane];
    return sum;
}

/* Whether one of the first `count` links of `from` leads at least as near to `to` as `from` itself is. */
static bool has_detour(const level *graph, int64_t from, int32_t count, int64_t to, float length) {
    for (int32_t i = 0; i < count; i++) {
        const float rest = distance(graph, graph->links[from * graph->degree + i], to);
        if (rest < length || (rest == 0 && !graph->is_product)) return true;
    }
    return false;
}

static void drop_link(level *graph, int64_t from, int32_t i) {
    const int64_t at = from * graph->degree + i, after = --graph->link_counts[from] - i;
    memmove(graph->links + at, graph->links + at + 1, (size_t)after * sizeof *graph->links);
    memmove(graph->lengths + at, graph->lengths + at + 1, (size_t)after * sizeof *graph->lengths);
}

/* A full row gives up a link for which the new one is a detour, or else its longest. */
static void link_back(level *graph, int64_t from, int64_t to, float length) {
    uint32_t *links = graph->links + from * graph->degree;
    float *lengths = graph->lengths + from * graph->degree;
    int32_t place = 0;
    while (place < graph->link_counts[from] && lengths[place] <= length) place++;
    if (graph->link_counts[from] == graph->degree) {
        if (place == graph->degree || has_detour(graph, from, place, to, length)) return;
        int32_t spare = place;
        while (spare + 1 < graph->degree && distance(graph, to, links[spare]) >= lengths[spare]) spare++;
        drop_link(graph, from, spare);
    }
    for (int32_t i = graph->link_counts[from]++; i > place; i--) links[i] = links[i - 1], lengths[i] = lengths[i - 1];
    links[place] = (uint32_t)to, lengths[place] = length;
}

static void insert(level *graph, int64_t row, const int64_t *candidates) {
    int32_t *count = &graph->link_counts[row];
    for (int i = 0; i < CANDIDATES && candidates[i] != RADDLE_NO_ID && *count < graph->degree; i++) {
        const float length = distance(graph, row, candidates[i]);
        if (has_detour(graph, row, *count, candidates[i], length)) continue;
        graph->links[row * graph->degree + *count] = (uint32_t)candidates[i];
        graph->lengths[row * graph->degree + (*count)++] = length;
        link_back(graph, candidates[i], row, length);
    }
}

static raddle_status insert_all(level *graph, int64_t count, const rd_progress *progress) {
    for (int64_t first = 0, batch; first < count; first += batch) {
        batch = rd_min(rd_clamp(first / GROWTH, 1, LARGEST_BATCH), count - first);
        const raddle_array vectors =
            raddle_host_array(graph->vectors + first * graph->dim, RADDLE_F32, batch, graph->dim);
        const raddle_array found = raddle_host_array(graph->found, RADDLE_I64, batch, CANDIDATES);
        RD_TRY(raddle_index_search(graph->earlier, &vectors, CANDIDATES, &found, NULL, NULL));
        RD_TRY(raddle_index_add(graph->earlier, &vectors, NULL, NULL));
        for (int64_t i = 0; i < batch; i++) insert(graph, first + i, graph->found + i * CANDIDATES);
        RD_TRY(rd_progress_report(progress, (double)(first + batch) / (double)count));
    }
    return RADDLE_OK;
}

raddle_status rd_faiss_link_level(raddle_device *device, const rd_contents *contents, const int64_t *rows,
                                  int64_t count, int32_t degree, const rd_progress *progress, uint32_t *links) {
    const raddle_metric metric = contents->recipe.metric;
    level graph = {.dim = contents->recipe.codec.dim,
                   .degree = degree,
                   .is_product = metric == RADDLE_INNER_PRODUCT || metric == RADDLE_COSINE,
                   .vectors = rd_allocate(count * contents->recipe.codec.dim, sizeof(float)),
                   .links = links,
                   .lengths = rd_allocate(count * degree, sizeof(float)),
                   .link_counts = rd_allocate(count, sizeof(int32_t)),
                   .found = rd_allocate(rd_min(count, LARGEST_BATCH) * CANDIDATES, sizeof(int64_t))};
    const raddle_index_options options = {.size = sizeof options,
                                          .dim = (uint32_t)graph.dim,
                                          .metric = graph.is_product ? RADDLE_INNER_PRODUCT : RADDLE_L2,
                                          .capacity = count};
    raddle_status status = RADDLE_NO_MEMORY;
    if (graph.vectors && graph.lengths && graph.link_counts && graph.found)
        status = raddle_index_create(device, &options, &graph.earlier);
    if (status == RADDLE_OK) {
        memset(links, 0xff, (size_t)(count * degree) * sizeof *links);
        for (int64_t i = 0; i < count; i++) rd_faiss_decode(contents, rows[i], graph.vectors + i * graph.dim);
        status = insert_all(&graph, count, progress);
    }
    raddle_index_free(graph.earlier);
    free(graph.vectors);
    free(graph.lengths);
    free(graph.link_counts);
    free(graph.found);
    return status;
}
