#include "search/indexes/subject.h"

#include <inttypes.h>

#include "support/random.h"

const raddle_search_settings thorough = {sizeof thorough, 0, INT64_MAX, INT64_MAX, 1e18},
                             modest = {sizeof modest, 0, 4, 24, 4};

float *ordinary_rows(const kind *of, uint64_t seed, int64_t count, int64_t dim) {
    enum { CLUSTERS = 10, DIRECTIONS = 6 };
    const int64_t shape_values = (CLUSTERS + DIRECTIONS) * dim;
    float *centres = fill_normal(&(uint64_t){77}, zeroed(shape_values, sizeof(float)), shape_values);
    const float *directions = centres + CLUSTERS * dim;
    float *rows = zeroed(count * dim, sizeof(float));
    seed = rd_mix(seed);
    for (float *row = rows; row < rows + count * dim; row += dim) {
        const float *centre = centres + random_below(&seed, CLUSTERS) * dim;
        float steps[DIRECTIONS];
        fill_normal(&seed, steps, DIRECTIONS);
        for (int64_t j = 0; j < dim; j++) {
            float value = 12 * centre[j] + 2 * random_normal(&seed);
            for (int64_t d = 0; d < DIRECTIONS; d++) value += 6 * steps[d] * directions[d * dim + j];
            if (of->storage == RADDLE_I8) value = fmaxf(fminf(rintf(value), 127), -128) + 0.0F;
            row[j] = of->traits & BINARY ? (float)(value > 0) : value;
        }
    }
    free(centres);
    return rows;
}

subject create_subject(raddle_device *on, const kind *of, int64_t dim) {
    const raddle_index_options options = {.size = sizeof options,
                                          .dim = (uint32_t)dim,
                                          .metric = of->metric,
                                          .storage = of->storage,
                                          .factory = of->factory};
    subject it = {of, dim, NULL};
    OK(raddle_index_create(on, &options, &it.index));
    return it;
}

subject subject_holding(raddle_device *on, const kind *of, int64_t dim, const float *rows, int64_t count) {
    const subject it = create_subject(on, of, dim);
    OK(try_train(&it, rows, count, NULL));
    OK(try_add(&it, rows, NULL, count, NULL));
    return it;
}

void reopen(subject *it, raddle_device *on) {
    OK(raddle_index_save(it->index, PATH, NULL));
    raddle_index_free(it->index);
    OK(raddle_index_open(on, PATH, NULL, &it->index));
}

raddle_index_info info_of(const subject *it) {
    raddle_index_info info = {.size = sizeof info};
    OK(raddle_index_describe(it->index, &info));
    return info;
}

raddle_array array_of(const subject *it, const float *rows, int64_t count) {
    uint8_t *bytes = zeroed(count * it->dim, sizeof(float));
    if (it->kind->traits & BINARY) {
        for (int64_t i = 0; i < count * it->dim; i++) bytes[i / 8] |= (uint8_t)((rows[i] != 0) << i % 8);
        return raddle_host_array(bytes, RADDLE_U8, count, it->dim / 8);
    }
    const raddle_array given = raddle_host_array(rows, RADDLE_F32, count, it->dim),
                       stored = raddle_host_array(bytes, it->kind->storage, count, it->dim);
    OK(raddle_array_convert(&given, &stored));
    return stored;
}

raddle_status try_train(const subject *it, const float *rows, int64_t count, const raddle_train_options *options) {
    const raddle_array vectors = array_of(it, rows, count);
    const raddle_status status = raddle_index_train(it->index, &vectors, options);
    free(vectors.data);
    return status;
}

raddle_status try_add(const subject *it, const float *rows, const int64_t *ids, int64_t count,
                      const raddle_change_options *options) {
    const raddle_array vectors = array_of(it, rows, count), column = raddle_host_array(ids, RADDLE_I64, count, 1);
    const raddle_status status = raddle_index_add(it->index, &vectors, ids ? &column : NULL, options);
    free(vectors.data);
    return status;
}

raddle_status try_reconstruct(const subject *it, const int64_t *ids, int64_t count, float *rows) {
    const raddle_array column = raddle_host_array(ids, RADDLE_I64, count, 1);
    if (!(it->kind->traits & BINARY)) {
        const raddle_array vectors = raddle_host_array(rows, RADDLE_F32, count, it->dim);
        return raddle_index_reconstruct(it->index, &column, &vectors, NULL);
    }
    uint8_t *bytes = zeroed(count, it->dim / 8);
    const raddle_array packed = raddle_host_array(bytes, RADDLE_U8, count, it->dim / 8);
    const raddle_status status = raddle_index_reconstruct(it->index, &column, &packed, NULL);
    for (int64_t i = 0; i < count * it->dim; i++) rows[i] = (float)(bytes[i / 8] >> i % 8 & 1);
    free(bytes);
    return status;
}

int64_t remove_ids(const subject *it, raddle_id_set ids) {
    int64_t removed = -1;
    OK(raddle_index_remove(it->index, &ids, &removed, NULL));
    return removed;
}

raddle_status try_search(const subject *it, const float *queries, int64_t count, int64_t k,
                         const raddle_search_options *options, results *out) {
    *out = (results){count, k, zeroed(count * k, sizeof(int64_t)), zeroed(count * k, sizeof(float))};
    const raddle_array asked = array_of(it, queries, count), ids = raddle_host_array(out->ids, RADDLE_I64, count, k),
                       distances = raddle_host_array(out->distances, RADDLE_F32, count, k);
    const raddle_status status = raddle_index_search(it->index, &asked, k, &ids, &distances, options);
    free(asked.data);
    return status;
}

static void expect_in_order(const kind *of, const int64_t *ids, const float *distances, int64_t count) {
    for (int64_t i = 0; i < count; i++) {
        const float here = sign_of(of) * distances[i], before = i ? sign_of(of) * distances[i - 1] : -INFINITY;
        bool is_sound = here > before || (here == before && (i == 0 || ids[i] >= ids[i - 1]));
        if (ids[i] == RADDLE_NO_ID) is_sound = here == INFINITY;
        else if (i && ids[i - 1] == RADDLE_NO_ID) is_sound = false;
        else if (of->metric == RADDLE_COSINE) is_sound &= fabsf(here) <= 1;
        else if (sign_of(of) > 0) is_sound &= here >= 0;
        if (!is_sound)
            fail_msg("rank %" PRId64 " is id %" PRId64 " at %.9g, after %.9g", i, ids[i], distances[i],
                     sign_of(of) * before);
    }
}

results search(const subject *it, const float *queries, int64_t count, int64_t k,
               const raddle_search_settings *settings, const raddle_id_set *filter) {
    const raddle_search_options options = {.size = sizeof options, .filter = filter, .settings = settings};
    results found;
    OK(try_search(it, queries, count, k, &options, &found));
    for (int64_t query = 0; query < count; query++)
        expect_in_order(it->kind, found.ids + query * k, found.distances + query * k, k);
    return found;
}

raddle_matches *search_range(const subject *it, const float *queries, int64_t count, float radius,
                             const raddle_search_settings *settings, const raddle_id_set *filter) {
    const raddle_search_options options = {.size = sizeof options, .filter = filter, .settings = settings};
    const raddle_array asked = array_of(it, queries, count);
    raddle_matches *matches;
    OK(raddle_index_search_range(it->index, &asked, radius, &options, &matches));
    free(asked.data);
    const int64_t *offsets = raddle_matches_offsets(matches);
    for (int64_t query = 0; query < count; query++)
        if (offsets[query + 1] > offsets[query])
            expect_in_order(it->kind, raddle_matches_ids(matches) + offsets[query],
                            raddle_matches_distances(matches) + offsets[query], offsets[query + 1] - offsets[query]);
    return matches;
}

void release(results found) { free(found.ids), free(found.distances); }

int64_t found_for(results found, int64_t query) {
    int64_t count = 0;
    while (count < found.k && found.ids[query * found.k + count] != RADDLE_NO_ID) count++;
    return count;
}

bool begins(results all, results some) {
    for (int64_t i = 0; i < some.count * some.k; i++)
        if (some.ids[i] != all.ids[i] || some.distances[i] != all.distances[i]) return false;
    return true;
}

void expect_same(results found, results expected) {
    assert_true(found.k == expected.k && found.count <= expected.count);
    for (int64_t i = 0; i < found.count * found.k; i++)
        if (found.ids[i] != expected.ids[i] || found.distances[i] != expected.distances[i])
            fail_msg("query %" PRId64 " of %" PRId64 ", rank %" PRId64 ": id %" PRId64 " at %.9g, not %" PRId64
                     " at %.9g",
                     i / found.k, found.count, i % found.k, found.ids[i], found.distances[i], expected.ids[i],
                     expected.distances[i]);
    release(found);
}
