/* Arrays that stay on the device give what arrays on the host give. */
#include <math.h>
#include <string.h>

#include <raddle/build.h>
#include <raddle/cluster.h>

#include "search/indexes/subject.h"
#include "support/buffers.h"

enum { ROWS = TRAINING_ROWS, QUERIES = 9, LISTS = 12, OFFSET = 259 /* aligned to nothing */ };

static const kind exact = {"Flat", RADDLE_L2, EXACT | UNTAUGHT, 0, 1, RADDLE_F32};

static raddle_array on_device(raddle_array host) { return in_buffer(tested_device, host, OFFSET); }

static raddle_array rows_in_buffer(const subject *it, const float *rows, int64_t count) {
    const raddle_array host = array_of(it, rows, count), moved = on_device(host);
    free(host.data);
    return moved;
}

static results search_in_buffers(const subject *it, const float *queries, int64_t k) {
    const results found = {QUERIES, k, calloc((size_t)(QUERIES * k), sizeof(int64_t)),
                           calloc((size_t)(QUERIES * k), sizeof(float))};
    const raddle_array asked = rows_in_buffer(it, queries, QUERIES);
    const raddle_array ids = on_device(raddle_host_array(found.ids, RADDLE_I64, QUERIES, k));
    const raddle_array distances = on_device(raddle_host_array(found.distances, RADDLE_F32, QUERIES, k));
    OK(raddle_index_search(it->index, &asked, k, &ids, &distances, NULL));
    fetch_and_free(tested_device, ids, found.ids);
    fetch_and_free(tested_device, distances, found.distances);
    raddle_buffer_free(asked.buffer);
    return found;
}

/* The first query has some 100 matches, so that it is asked again. */
static void expect_same_range(const subject *usual, const subject *resident, const float *queries) {
    const raddle_array given[] = {array_of(usual, queries, QUERIES), rows_in_buffer(resident, queries, QUERIES)};
    const results nearest = search(usual, queries, 1, 100, NULL, NULL);
    raddle_matches *found[2];
    for (int i = 0; i < 2; i++)
        OK(raddle_index_search_range((i ? resident : usual)->index, &given[i], nearest.distances[99], NULL, &found[i]));
    assert_memory_equal(raddle_matches_offsets(found[0]), raddle_matches_offsets(found[1]),
                        (QUERIES + 1) * sizeof(int64_t));
    const int64_t count = raddle_matches_offsets(found[0])[QUERIES];
    assert_true(count > 0);
    assert_memory_equal(raddle_matches_ids(found[0]), raddle_matches_ids(found[1]), (size_t)count * sizeof(int64_t));
    for (int i = 0; i < 2; i++) raddle_matches_free(found[i]);
    release(nearest);
    free(given[0].data);
    raddle_buffer_free(given[1].buffer);
}

static void expect_same_vectors(const subject *usual, const subject *resident) {
    const raddle_array ids = raddle_host_array((const int64_t[]){5, ROWS - 1, 0}, RADDLE_I64, 3, 1);
    const bool is_binary = info_of(usual).metric == RADDLE_HAMMING;
    float found[2][3 * DIM] = {0};
    const raddle_array host =
        raddle_host_array(found[0], is_binary ? RADDLE_U8 : RADDLE_F32, 3, is_binary ? DIM / 8 : DIM);
    const raddle_array moved = on_device(host);
    OK(raddle_index_reconstruct(usual->index, &ids, &host, NULL));
    OK(raddle_index_reconstruct(resident->index, &ids, &moved, NULL));
    fetch_and_free(tested_device, moved, found[1]);
    assert_memory_equal(found[0], found[1], sizeof found[0]);
}

static void expect_buffers_to_serve(const kind *of, int64_t count, int64_t k) {
    float *rows = ordinary_rows(of, 1, count, DIM), *queries = ordinary_rows(of, 2, QUERIES, DIM);
    const subject usual = subject_holding(tested_device, of, DIM, rows, count);
    const subject resident = create_subject(tested_device, of, DIM);
    const raddle_array vectors = rows_in_buffer(&resident, rows, count);
    OK(raddle_index_train(resident.index, &vectors, NULL));
    OK(raddle_index_add(resident.index, &vectors, NULL, NULL));
    raddle_buffer_free(vectors.buffer);
    const int64_t ks[] = {k, count + 300};
    for (int i = 0; i < RD_COUNT(ks); i++) {
        const results expected = search(&usual, queries, QUERIES, ks[i], NULL, NULL);
        expect_same(search_in_buffers(&resident, queries, ks[i]), expected);
        release(expected);
    }
    expect_same_range(&usual, &resident, queries);
    expect_same_vectors(&usual, &resident);
    raddle_index_free(usual.index);
    raddle_index_free(resident.index);
    free(rows);
    free(queries);
}

CHECK(buffers_give_what_host_arrays_give) { expect_buffers_to_serve(of, ROWS, 7); }

CHECK(buffers_serve_an_exact_search_and_a_full_ranking) { expect_buffers_to_serve(&exact, 17000, 7); }

CHECK(a_measured_build_from_a_buffer_is_that_of_the_host) {
    float *rows = ordinary_rows(&exact, 1, ROWS, DIM);
    const raddle_array host = raddle_host_array(rows, RADDLE_F32, ROWS, DIM), given[] = {host, on_device(host)};
    for (int is_graph = 0; is_graph < 2; is_graph++) {
        const raddle_index_options options = {sizeof options, DIM, .factory = is_graph ? "HNSW8" : "IVF12,Flat"};
        subject built[2] = {create_subject(tested_device, &exact, DIM)};
        raddle_index_free(built[0].index);
        built[1] = built[0];
        for (int i = 0; i < 2; i++)
            OK(raddle_index_build(tested_device, &options, &given[i], NULL,
                                  &(raddle_build_options){sizeof(raddle_build_options), .recall = 0.8},
                                  &built[i].index));
        const results expected = search(&built[0], rows, QUERIES, 20, NULL, NULL);
        expect_same(search(&built[1], rows, QUERIES, 20, NULL, NULL), expected);
        release(expected);
        for (int i = 0; i < 2; i++) raddle_index_free(built[i].index);
    }
    raddle_buffer_free(given[1].buffer);
    free(rows);
}

CHECK(training_names_the_first_row_that_is_not_finite) {
    float *rows = ordinary_rows(&exact, 1, ROWS, DIM), *narrow = calloc(ROWS, DIM * sizeof *narrow);
    rows[700 * DIM - 1] = 65504, rows[701 * DIM - 1] = -INFINITY, rows[(int64_t)900 * DIM] = NAN;
    raddle_index *index;
    OK(raddle_index_create(tested_device, &(raddle_index_options){sizeof(raddle_index_options), DIM, .factory = "SQ8"},
                           &index));
    for (raddle_type type = RADDLE_F32; type <= RADDLE_BF16; type++) {
        const raddle_array wide = raddle_host_array(rows, RADDLE_F32, ROWS, DIM),
                           host = raddle_host_array(narrow, type, ROWS, DIM);
        OK(raddle_array_convert(&wide, &host));
        raddle_array moved = on_device(host);
        FAILS(raddle_index_train(index, &moved, NULL), RADDLE_INVALID, "vector 700 ");
        moved.rows = 700;
        OK(raddle_index_train(index, &moved, NULL));
        raddle_buffer_free(moved.buffer);
    }
    raddle_index_free(index);
    free(rows);
    free(narrow);
}

CHECK(k_means_of_a_buffer_is_that_of_the_host) {
    float *rows = ordinary_rows(&exact, 1, ROWS, DIM), centroids[2][LISTS * DIM] = {0};
    int64_t labels[2][ROWS] = {0};
    const raddle_array host[] = {raddle_host_array(rows, RADDLE_F32, ROWS, DIM),
                                 raddle_host_array(centroids[0], RADDLE_F32, LISTS, DIM),
                                 raddle_host_array(labels[0], RADDLE_I64, ROWS, 1)};
    const raddle_array moved[] = {on_device(host[0]), on_device(host[1]), on_device(host[2])};
    OK(raddle_kmeans(tested_device, &host[0], LISTS, &host[1], &host[2], NULL));
    OK(raddle_kmeans(tested_device, &moved[0], LISTS, &moved[1], &moved[2], NULL));
    fetch_and_free(tested_device, moved[1], centroids[1]);
    fetch_and_free(tested_device, moved[2], labels[1]);
    assert_memory_equal(centroids[0], centroids[1], sizeof centroids[0]);
    assert_memory_equal(labels[0], labels[1], sizeof labels[0]);
    raddle_buffer_free(moved[0].buffer);
    free(rows);
}

CHECK(the_graph_of_a_buffer_is_that_of_the_host) {
    enum { K = 6 };
    float *rows = ordinary_rows(&exact, 1, ROWS, DIM);
    const int64_t counts[] = {1, K, ROWS};
    for (int i = 0; i < RD_COUNT(counts); i++) {
        int64_t ids[2][ROWS * K] = {0};
        float distances[2][ROWS * K] = {0};
        const raddle_array host[] = {raddle_host_array(rows, RADDLE_F32, counts[i], DIM),
                                     raddle_host_array(ids[0], RADDLE_I64, counts[i], K),
                                     raddle_host_array(distances[0], RADDLE_F32, counts[i], K)};
        const raddle_array moved[] = {on_device(host[0]), on_device(host[1]), on_device(host[2])};
        OK(raddle_knn_graph(tested_device, &host[0], K, &host[1], &host[2], NULL));
        OK(raddle_knn_graph(tested_device, &moved[0], K, &moved[1], &moved[2], NULL));
        fetch_and_free(tested_device, moved[1], ids[1]);
        fetch_and_free(tested_device, moved[2], distances[1]);
        assert_memory_equal(ids[0], ids[1], sizeof ids[0]);
        assert_memory_equal(distances[0], distances[1], sizeof distances[0]);
        assert_int_equal(ids[1][K - 1] == RADDLE_NO_ID, counts[i] <= K);
        raddle_buffer_free(moved[0].buffer);
    }
    free(rows);
}

CHECK(a_buffer_that_will_not_do_is_refused) {
    double values[2 * DIM] = {0};
    const subject it = create_subject(tested_device, &exact, DIM);
    const raddle_array good = on_device(raddle_host_array(values, RADDLE_F32, 4, DIM));
    raddle_array bad[] = {good, good, good, good, good};
    bad[0].rows++, bad[1].offset = -4, bad[2].data = values;
    bad[3].rows = 2, bad[3].row_bytes = sizeof values / 2, bad[4].rows = 2, bad[4].type = RADDLE_F64;
    const char *causes[] = {"their buffer has", "from -4", "either data", "must be packed", "in a buffer they must"};
    for (int i = 0; i < RD_COUNT(bad); i++)
        FAILS(raddle_index_add(it.index, &bad[i], NULL, NULL), RADDLE_INVALID, causes[i]);
    FAILS(raddle_index_set_ids(it.index, &good), RADDLE_INVALID, "only in host memory");
    raddle_device *other;
    OK(raddle_device_open("cpu", NULL, &other));
    FAILS(raddle_kmeans(other, &good, 1, NULL, NULL, NULL), RADDLE_INVALID, "another raddle_device");
    raddle_device_close(other);
    raddle_buffer_free(good.buffer);
    raddle_index_free(it.index);
}

int main(int count, char **arguments) {
    (void)count;
    const check checks[] = {FOR_KINDS(buffers_give_what_host_arrays_give, CORE, 0),
                            ONCE(buffers_serve_an_exact_search_and_a_full_ranking),
                            ONCE(a_measured_build_from_a_buffer_is_that_of_the_host),
                            ONCE(training_names_the_first_row_that_is_not_finite),
                            ONCE(k_means_of_a_buffer_is_that_of_the_host),
                            ONCE(the_graph_of_a_buffer_is_that_of_the_host),
                            ONCE(a_buffer_that_will_not_do_is_refused)};
    return run_checks(checks, RD_COUNT(checks), arguments);
}
