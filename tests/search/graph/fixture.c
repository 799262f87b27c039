#include "search/graph/fixture.h"

#include <stdlib.h>

#include "base/sizes.h"
#include "search/kernels/shapes.h"
#include "support/oracle.h"
#include "support/random.h"

enum { LATENT = 10, CLUSTERS = 20 };

void draw_vector(fixture *it, float *vector) {
    uint64_t cluster_seed = rd_mix((uint64_t)random_below(&it->seed, CLUSTERS)), lift_seed = 7;
    float latent[LATENT];
    for (int i = 0; i < LATENT; i++) latent[i] = 1.5F * random_normal(&cluster_seed) + random_normal(&it->seed);
    for (int j = 0; j < it->graph.dim; j++) {
        vector[j] = 0.1F * random_normal(&it->seed);
        for (int i = 0; i < LATENT; i++) vector[j] += latent[i] * random_normal(&lift_seed);
    }
}

fixture *fixture_new(raddle_device *on, raddle_metric metric, int dim, int degree, int64_t most_rows) {
    fixture *it = zeroed(1, sizeof *it);
    rd_graph_init(&it->graph, on, dim, metric, degree, 1);
    OK(rd_queue_take(on, &it->queue));
    it->depth = rd_round_up(dim, RD_LANES);
    it->rows = zeroed(most_rows * it->depth, sizeof(float));
    it->queries = zeroed(QUERIES * it->depth, sizeof(float));
    for (int query = 0; query < QUERIES; query++) draw_vector(it, query_at(it, query));
    for (int64_t row = 0; row < most_rows; row++) draw_vector(it, row_at(it, row));
    return it;
}

void fixture_free(fixture *it) {
    OK(rd_queue_return(it->queue, RADDLE_OK));
    rd_graph_free(&it->graph);
    free(it->rows);
    free(it->queries);
    free(it);
}

static raddle_status read_rows(const void *context, rd_queue *queue, int64_t first, int64_t count,
                               const rd_buffer *to) {
    const fixture *it = context;
    return rd_upload(queue, to, 0, row_at(it, first), count * it->depth * (int64_t)sizeof(float));
}

rd_row_source source_of(const fixture *it) { return (rd_row_source){read_rows, it}; }

static const rd_progress silent;

raddle_status grow_to(fixture *it, int64_t count, const rd_progress *progress) {
    const rd_row_source source = source_of(it);
    return rd_graph_add(&it->graph, it->queue, &source, count, progress ? progress : &silent);
}

/* It frees the marks. */
static raddle_status remove_marked(fixture *it, uint32_t *marks, const rd_progress *progress) {
    const int64_t count = it->graph.count;
    rd_removal removal = {count, count, marks, 0, zeroed(count, sizeof(uint32_t)), zeroed(count, sizeof(uint32_t))};
    for (int64_t row = 0; row < count; row++) removal.after -= rd_is_removed(&removal, row);
    for (int64_t hole = 0, last = removal.after; hole < removal.after; hole++) {
        if (!rd_is_removed(&removal, hole)) continue;
        while (rd_is_removed(&removal, last)) last++;
        removal.sources[removal.moves] = (uint32_t)last++, removal.targets[removal.moves++] = (uint32_t)hole;
    }
    const rd_row_source source = source_of(it);
    const raddle_status status =
        rd_graph_remove(&it->graph, it->queue, &source, &removal, progress ? progress : &silent);
    for (int64_t i = 0; status == RADDLE_OK && i < removal.moves; i++)
        memcpy(row_at(it, removal.targets[i]), row_at(it, removal.sources[i]), (size_t)it->depth * sizeof(float));
    free(removal.sources);
    free(removal.targets);
    free(marks);
    return status;
}

raddle_status remove_at_random(fixture *it, double chance, const rd_progress *progress) {
    uint32_t *marks = zeroed(it->graph.count / 32 + 1, sizeof *marks);
    for (int64_t row = 0; row < it->graph.count; row++)
        if ((double)random_below(&it->seed, 1000000) < chance * 1e6) marks[row / 32] |= 1U << row % 32;
    return remove_marked(it, marks, progress);
}

raddle_status remove_range(fixture *it, int64_t first, int64_t end, const rd_progress *progress) {
    uint32_t *marks = zeroed(it->graph.count / 32 + 1, sizeof *marks);
    for (int64_t row = first; row < end; row++) marks[row / 32] |= 1U << row % 32;
    return remove_marked(it, marks, progress);
}

static bool is_allowed(request asked, int64_t row) { return !asked.allowed || asked.allowed[row / 32] >> row % 32 & 1; }

static rd_buffer uploaded(const fixture *it, const void *data, int64_t bytes) {
    rd_buffer buffer;
    OK(rd_buffer_create(it->graph.device, bytes, 1, &buffer));
    OK(rd_upload(it->queue, &buffer, 0, data, bytes));
    return buffer;
}

static void check_candidates(const fixture *it, request asked, const int64_t *found, int64_t width) {
    int64_t *last_seen = zeroed(it->graph.count, sizeof *last_seen);
    for (int64_t i = 0; i < asked.queries * width; i++) {
        if (found[i] == -1) continue;
        assert_in_range(found[i], 0, it->graph.count - 1);
        assert_true(is_allowed(asked, found[i]));
        assert_int_not_equal(last_seen[found[i]], i / width + 1);
        last_seen[found[i]] = i / width + 1;
    }
    free(last_seen);
}

int64_t *candidates_for(const fixture *it, request asked, int64_t *width) {
    rd_buffer queries = uploaded(it, query_at(it, asked.first_query), asked.queries * it->depth * 4), allowed = {0};
    rd_walk walk = {.queries = &queries, .count = asked.queries, .k = asked.k, .breadth = asked.breadth};
    if (asked.allowed) {
        allowed = uploaded(it, asked.allowed, rd_divide_up(it->graph.count, 32) * 4);
        walk.allowed = &allowed;
        for (int64_t row = 0; row < it->graph.count; row++) walk.allowed_count += is_allowed(asked, row);
    }
    *width = rd_graph_candidates(&it->graph, &walk);
    int64_t *found = zeroed(asked.queries * *width, sizeof *found);
    rd_buffer candidates = uploaded(it, found, asked.queries * *width * (int64_t)sizeof *found);
    OK(rd_graph_walk(&it->graph, it->queue, &walk, &candidates));
    OK(rd_download(it->queue, found, &candidates, 0, candidates.bytes));
    rd_buffer_free(it->graph.device, &queries);
    rd_buffer_free(it->graph.device, &allowed);
    rd_buffer_free(it->graph.device, &candidates);
    check_candidates(it, asked, found, *width);
    return found;
}

/* Lower is nearer. */
static double distance_between(const fixture *it, const float *query, const float *row) {
    double sum = 0;
    for (int j = 0; j < it->graph.dim; j++) {
        const double q = query[j], x = row[j];
        sum += it->graph.metric == RADDLE_L2 ? (q - x) * (q - x) : -q * x;
    }
    return sum;
}

/* Writes the k lowest distances in order, and gives how many there are. */
static int64_t find_nearest(const fixture *it, request asked, const float *query, double *nearest) {
    int64_t count = 0;
    for (int64_t row = 0; row < it->graph.count; row++) {
        const double distance = distance_between(it, query, row_at(it, row));
        if (isnan(distance) || !is_allowed(asked, row)) continue;
        int64_t at = count;
        for (; at > 0 && nearest[at - 1] > distance; at--) nearest[at] = nearest[at - 1];
        nearest[at] = distance;
        count += count < asked.k;
    }
    return count;
}

double recall_of(const fixture *it, request asked) {
    int64_t width, wanted = 0, hits = 0;
    int64_t *found = candidates_for(it, asked, &width);
    double *nearest = zeroed(asked.k + 1, sizeof *nearest);
    for (int64_t query = 0; query < asked.queries; query++) {
        const float *vector = query_at(it, asked.first_query + query);
        const int64_t count = find_nearest(it, asked, vector, nearest);
        int64_t right = 0;
        for (int64_t i = query * width; count && i < (query + 1) * width; i++)
            right += found[i] >= 0 && distance_between(it, vector, row_at(it, found[i])) <= nearest[count - 1];
        wanted += count, hits += rd_min(right, count);
    }
    free(nearest);
    free(found);
    assert_true(wanted > 0);
    return (double)hits / (double)wanted;
}

uint32_t *links_of(const fixture *it) {
    const int degree = it->graph.degree;
    uint32_t *links = zeroed(it->graph.count * degree, sizeof *links);
    OK(rd_graph_read_links(&it->graph, it->queue, links));
    for (int64_t row = 0; row < it->graph.count; row++) {
        const uint32_t *mine = links + row * degree;
        for (int i = 0; i < degree; i++) {
            if (mine[i] == RD_NO_ROW) continue;
            assert_int_not_equal(mine[i], row);
            for (int earlier = 0; earlier < i; earlier++)
                assert_true(mine[earlier] != mine[i] && mine[earlier] != RD_NO_ROW);
        }
    }
    return links;
}
