#include "support/oracle.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

void *zeroed(int64_t count, int64_t size) {
    void *memory = calloc((size_t)count + 1, (size_t)size);
    if (!memory) abort();
    return memory;
}

static uint32_t bits_of(float value) {
    uint32_t bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

static float lane_sum(bool differences, int dim, const float *a, float a_power, const float *b, float b_power) {
    float lanes[32] = {0};
    for (int j = 0; j < dim; j++) {
        const float x = differences ? a[j] - b[j] : a[j] * a_power, y = differences ? x : b[j] * b_power;
        lanes[j % 32] = fmaf(x, y, lanes[j % 32]);
    }
    for (int width = 16; width > 0; width /= 2)
        for (int lane = 0; lane < width; lane++) lanes[lane] += lanes[lane + width];
    return lanes[0];
}

static float power_of(int dim, const float *vector) {
    float largest = 0;
    for (int j = 0; j < dim; j++) largest = fabsf(vector[j]) > largest ? fabsf(vector[j]) : largest;
    const int exponent = largest < 0x1p-126F ? -127 : largest >= 0x1p126F ? 126 : ilogbf(largest);
    return ldexpf(1, -exponent);
}

static float inverse_length(int dim, const float *vector, float power) {
    const float square = lane_sum(false, dim, vector, power, vector, power);
    if (square == 0 || !isfinite(square)) return square == 0 ? 0 : NAN;
    const uint32_t guess = 0x5f375a86U - bits_of(square) / 2;
    float root;
    memcpy(&root, &guess, sizeof root);
    for (int step = 0; step < 3; step++) root = fmaf(root / 2, fmaf(-(square * root), root, 1), root);
    return root;
}

float oracle_distance(raddle_metric metric, int dim, const float *query, const float *vector) {
    if (metric != RADDLE_COSINE) return lane_sum(metric == RADDLE_L2, dim, query, 1, vector, 1) + 0.0F;
    const float query_power = power_of(dim, query), power = power_of(dim, vector);
    const float cosine = lane_sum(false, dim, query, query_power, vector, power) *
                         inverse_length(dim, query, query_power) * inverse_length(dim, vector, power);
    return cosine > 1 ? 1 : cosine < -1 ? -1 : cosine + 0.0F;
}

static int lowest_first(const void *a, const void *b) {
    const neighbour *x = a, *y = b;
    if (x->distance != y->distance) return x->distance < y->distance ? -1 : 1;
    return (x->id > y->id) - (x->id < y->id);
}

int64_t oracle_rank(const collection *base, const float *query, neighbour *out) {
    const float sign = base->metric == RADDLE_L2 ? 1 : -1;
    int64_t count = 0;
    for (int64_t row = 0; row < base->count; row++) {
        const float distance = oracle_distance(base->metric, base->dim, query, base->vectors + row * base->dim);
        if (!isnan(distance)) out[count++] = (neighbour){base->ids ? base->ids[row] : row, sign * distance};
    }
    qsort(out, (size_t)count, sizeof *out, lowest_first);
    for (int64_t i = 0; i < count; i++) out[i].distance *= sign;
    return count;
}

static bool succeeded(raddle_status status) {
    if (status != RADDLE_OK) (void)fprintf(stderr, "status %d: %s\n", (int)status, raddle_last_error());
    return status == RADDLE_OK;
}

static bool same(int64_t query, int64_t rank, neighbour expected, int64_t id, float distance) {
    if (id == expected.id && bits_of(distance) == bits_of(expected.distance)) return true;
    (void)fprintf(stderr, "query %" PRId64 ", rank %" PRId64 ": id %" PRId64 " at %a, but expected %" PRId64 " at %a\n",
                  query, rank, id, distance, expected.id, expected.distance);
    return false;
}

bool nearest_agree(const raddle_index *index, const collection *base, const float *queries, int64_t count, int64_t k,
                   const raddle_search_options *options) {
    const raddle_array asked = raddle_host_array(queries, RADDLE_F32, count, base->dim);
    int64_t *ids = memset(zeroed(count * k, sizeof *ids), 0x5a, (size_t)(count * k) * sizeof *ids);
    float *distances = memset(zeroed(count * k, sizeof *distances), 0x5a, (size_t)(count * k) * sizeof *distances);
    const raddle_array id_array = raddle_host_array(ids, RADDLE_I64, count, k);
    const raddle_array distance_array = raddle_host_array(distances, RADDLE_F32, count, k);
    const neighbour padding = {RADDLE_NO_ID, base->metric == RADDLE_L2 ? INFINITY : -INFINITY};
    neighbour *ranked = zeroed(base->count, sizeof *ranked);
    bool agree = succeeded(raddle_index_search(index, &asked, k, &id_array, &distance_array, options));
    for (int64_t query = 0; query < count && agree; query++) {
        const int64_t found = oracle_rank(base, queries + query * base->dim, ranked);
        for (int64_t rank = 0; rank < k && agree; rank++)
            agree = same(query, rank, rank < found ? ranked[rank] : padding, ids[query * k + rank],
                         distances[query * k + rank]);
    }
    free(ranked);
    free(distances);
    free(ids);
    return agree;
}

bool range_agrees(const raddle_index *index, const collection *base, const float *queries, int64_t count, float radius,
                  const raddle_search_options *options) {
    const raddle_array asked = raddle_host_array(queries, RADDLE_F32, count, base->dim);
    raddle_matches *matches;
    if (!succeeded(raddle_index_search_range(index, &asked, radius, options, &matches))) return false;
    const int64_t *offsets = raddle_matches_offsets(matches), *ids = raddle_matches_ids(matches);
    const float *distances = raddle_matches_distances(matches);
    neighbour *ranked = zeroed(base->count, sizeof *ranked);
    bool agree = offsets[0] == 0;
    for (int64_t query = 0; query < count && agree; query++) {
        int64_t inside = oracle_rank(base, queries + query * base->dim, ranked);
        while (inside > 0 && (base->metric == RADDLE_L2 ? ranked[inside - 1].distance >= radius
                                                        : ranked[inside - 1].distance <= radius))
            inside--;
        agree = offsets[query + 1] - offsets[query] == inside;
        if (!agree)
            (void)fprintf(stderr, "query %" PRId64 " has %" PRId64 " matches within %a, but expected %" PRId64 "\n",
                          query, offsets[query + 1] - offsets[query], radius, inside);
        for (int64_t rank = 0; rank < inside && agree; rank++)
            agree = same(query, rank, ranked[rank], ids[offsets[query] + rank], distances[offsets[query] + rank]);
    }
    free(ranked);
    raddle_matches_free(matches);
    return agree;
}

bool pair_is_found_at_its_distance(const raddle_index *index, const collection *base, const float *query, int64_t row) {
    const float distance = oracle_distance(base->metric, base->dim, query, base->vectors + row * base->dim);
    const float radius = nextafterf(distance, base->metric == RADDLE_L2 ? INFINITY : -INFINITY);
    return isnan(radius) || range_agrees(index, base, query, 1, radius, NULL);
}

bool each_pair_is_found_at_its_distance(const raddle_index *index, const collection *base, const float *query) {
    bool agree = true;
    for (int64_t row = 0; row < base->count && agree; row++)
        agree = pair_is_found_at_its_distance(index, base, query, row);
    return agree;
}

raddle_index *index_of(raddle_device *device, const char *variant, const collection *base) {
    const raddle_index_options options = {
        .size = sizeof options, .dim = (uint32_t)base->dim, .metric = base->metric, .variant = variant};
    const raddle_array vectors = raddle_host_array(base->vectors, RADDLE_F32, base->count, base->dim);
    const raddle_array ids = raddle_host_array(base->ids, RADDLE_I64, base->count, 1);
    raddle_index *index;
    if (succeeded(raddle_index_create(device, &options, &index)) &&
        succeeded(raddle_index_add(index, &vectors, base->ids ? &ids : NULL, NULL)))
        return index;
    raddle_index_free(index);
    return NULL;
}
