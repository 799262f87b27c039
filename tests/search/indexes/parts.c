/* Arrays that stay on the device, and the calls that reach an index's ids, codes and centroids. */
#include <math.h>
#include <string.h>

#include <raddle/cluster.h>

#include "search/indexes/subject.h"

enum { ROWS = TRAINING_ROWS, QUERIES = 9, LISTS = 12, OFFSET = 256 };

static const kind exact = {"Flat", RADDLE_L2, EXACT | UNTAUGHT, 0, 1, RADDLE_F32};

static int64_t bytes_of(const raddle_array *array) {
    return array->rows * array->columns * raddle_type_bytes(array->type);
}

static raddle_array in_buffer(raddle_array host) {
    raddle_array moved = host;
    raddle_queue *queue;
    moved.data = NULL, moved.offset = OFFSET;
    OK(raddle_buffer_create(tested_device, OFFSET + bytes_of(&host), &moved.buffer));
    OK(raddle_queue_create(tested_device, &queue));
    OK(raddle_buffer_write(queue, moved.buffer, OFFSET, host.data, bytes_of(&host)));
    raddle_queue_free(queue);
    return moved;
}

static raddle_array rows_in_buffer(const subject *it, const float *rows, int64_t count) {
    const raddle_array host = array_of(it, rows, count), moved = in_buffer(host);
    free(host.data);
    return moved;
}

static void fetch_and_free(raddle_array array, void *to) {
    raddle_queue *queue;
    OK(raddle_queue_create(tested_device, &queue));
    OK(raddle_buffer_read(queue, to, array.buffer, OFFSET, bytes_of(&array)));
    raddle_queue_free(queue);
    raddle_buffer_free(array.buffer);
}

static results search_in_buffers(const subject *it, const float *queries, int64_t k) {
    const results found = {QUERIES, k, calloc((size_t)(QUERIES * k), sizeof(int64_t)),
                           calloc((size_t)(QUERIES * k), sizeof(float))};
    const raddle_array asked = rows_in_buffer(it, queries, QUERIES);
    const raddle_array ids = in_buffer(raddle_host_array(found.ids, RADDLE_I64, QUERIES, k));
    const raddle_array distances = in_buffer(raddle_host_array(found.distances, RADDLE_F32, QUERIES, k));
    OK(raddle_index_search(it->index, &asked, k, &ids, &distances, NULL));
    fetch_and_free(ids, found.ids);
    fetch_and_free(distances, found.distances);
    raddle_buffer_free(asked.buffer);
    return found;
}

static void expect_buffers_to_serve(const kind *of, int64_t count, int64_t k) {
    float *rows = ordinary_rows(of, 1, count, DIM), *queries = ordinary_rows(of, 2, QUERIES, DIM);
    const subject usual = subject_holding(tested_device, of, DIM, rows, count);
    const subject resident = create_subject(tested_device, of, DIM);
    const raddle_array vectors = rows_in_buffer(&resident, rows, count);
    OK(try_train(&resident, rows, count, NULL));
    OK(raddle_index_add(resident.index, &vectors, NULL, NULL));
    raddle_buffer_free(vectors.buffer);
    const int64_t ks[] = {k, count + 300};
    for (int i = 0; i < RD_COUNT(ks); i++) {
        const results expected = search(&usual, queries, QUERIES, ks[i], NULL, NULL);
        expect_same(search_in_buffers(&resident, queries, ks[i]), expected);
        release(expected);
    }
    raddle_index_free(usual.index);
    raddle_index_free(resident.index);
    free(rows);
    free(queries);
}

CHECK(buffers_give_what_host_arrays_give) { expect_buffers_to_serve(of, ROWS, 7); }

CHECK(buffers_serve_an_exact_search_and_a_full_ranking) { expect_buffers_to_serve(&exact, 17000, 7); }

CHECK(k_means_of_a_buffer_is_that_of_the_host) {
    float *rows = ordinary_rows(&exact, 1, ROWS, DIM), found[2][LISTS * DIM];
    const raddle_array host = raddle_host_array(rows, RADDLE_F32, ROWS, DIM), given[] = {host, in_buffer(host)};
    for (int i = 0; i < 2; i++) {
        const raddle_array centroids = raddle_host_array(found[i], RADDLE_F32, LISTS, DIM);
        OK(raddle_kmeans(tested_device, &given[i], LISTS, &centroids, NULL, NULL));
    }
    assert_memory_equal(found[0], found[1], sizeof found[0]);
    raddle_buffer_free(given[1].buffer);
    free(rows);
}

CHECK(a_buffer_that_will_not_do_is_refused) {
    double values[2 * DIM] = {0};
    const subject it = create_subject(tested_device, &exact, DIM);
    const raddle_array good = in_buffer(raddle_host_array(values, RADDLE_F32, 4, DIM));
    raddle_array bad[] = {good, good, good, good, good};
    bad[0].rows++, bad[1].offset = -4, bad[2].data = values;
    bad[3].rows = 2, bad[3].row_bytes = sizeof values / 2, bad[4].rows = 2, bad[4].type = RADDLE_F64;
    const char *causes[] = {"their buffer has", "from -4", "either data", "must be packed", "in a buffer they must"};
    for (int i = 0; i < RD_COUNT(bad); i++)
        FAILS(raddle_index_add(it.index, &bad[i], NULL, NULL), RADDLE_INVALID, causes[i]);
    FAILS(raddle_index_train(it.index, &good, NULL), RADDLE_INVALID, "only in host memory");
    raddle_device *other;
    OK(raddle_device_open("cpu", NULL, &other));
    FAILS(raddle_kmeans(other, &good, 1, NULL, NULL, NULL), RADDLE_INVALID, "another raddle_device");
    raddle_device_close(other);
    raddle_buffer_free(good.buffer);
    raddle_index_free(it.index);
}

CHECK(ids_can_be_listed_and_replaced) {
    of = of ? of : &exact;
    float *rows = ordinary_rows(of, 1, ROWS, DIM);
    subject it = subject_holding(tested_device, of, DIM, rows, ROWS);
    int64_t ids[ROWS], count;
    raddle_array listed = raddle_host_array(ids, RADDLE_I64, ROWS, 1);
    OK(raddle_index_ids(it.index, &listed, &count));
    for (int64_t row = 0; row < ROWS; row++) assert_int_equal(ids[row], row);
    remove_ids(&it, id_range(5, 10));
    reopen(&it, tested_device);
    FAILS(raddle_index_set_ids(it.index, &listed), RADDLE_INVALID, "must be 990 by 1");
    OK(raddle_index_ids(it.index, &listed, &listed.rows));
    const results expected = search(&it, rows, QUERIES, 20, NULL, NULL);
    for (int64_t i = 0; i < expected.count * expected.k; i++) expected.ids[i] *= expected.ids[i] < 0 ? 1 : 2;
    for (int64_t row = 0; row < listed.rows; row++) ids[row] *= 2;
    OK(raddle_index_set_ids(it.index, &listed));
    ids[7] = RADDLE_NO_ID;
    FAILS(raddle_index_set_ids(it.index, &listed), RADDLE_INVALID, "id -1");
    expect_same(search(&it, rows, QUERIES, 20, NULL, NULL), expected);
    OK(try_add(&it, rows, NULL, 1, NULL));
    listed.rows = ROWS;
    OK(raddle_index_ids(it.index, &listed, &count));
    assert_int_equal(ids[count - 1], 2 * ROWS - 1);
    release(expected);
    raddle_index_free(it.index);
    free(rows);
}

CHECK(merging_gives_what_adding_gives) {
    enum { FIRST = 600 };
    of = of ? of : &exact;
    float *rows = ordinary_rows(of, 1, ROWS, DIM);
    subject parts[3];
    for (int i = 0; i < RD_COUNT(parts); i++) parts[i] = subject_holding(tested_device, of, DIM, rows, ROWS);
    remove_ids(&parts[0], id_range(FIRST, ROWS));
    remove_ids(&parts[1], id_range(0, FIRST));
    if (strstr(of->factory, "RaBitQ")) {
        FAILS(raddle_index_merge(parts[0].index, parts[1].index, NULL), RADDLE_UNAVAILABLE, "RaBitQ");
        for (int i = 0; i < RD_COUNT(parts); i++) raddle_index_free(parts[i].index);
        free(rows);
        return;
    }
    OK(raddle_index_merge(parts[0].index, parts[1].index, NULL));
    const results expected = search(&parts[2], rows, QUERIES, 20, &thorough, NULL);
    expect_same(search(&parts[0], rows, QUERIES, 20, &thorough, NULL), expected);
    const subject apart = subject_holding(tested_device, of, DIM, rows, FIRST);
    const subject shorter = create_subject(tested_device, &exact, 8);
    if (!(of->traits & UNTAUGHT))
        FAILS(raddle_index_merge(parts[0].index, apart.index, NULL), RADDLE_INVALID, "trained apart");
    FAILS(raddle_index_merge(parts[0].index, shorter.index, NULL), RADDLE_INVALID, "they differ");
    assert_int_equal(info_of(&parts[0]).count, ROWS);
    for (int i = 0; i < RD_COUNT(parts); i++) raddle_index_free(parts[i].index);
    raddle_index_free(apart.index);
    raddle_index_free(shorter.index);
    release(expected);
    free(rows);
}

CHECK(an_index_given_its_own_centroids_is_trained_alike) {
    static const kind lists = {"IVF12,PQ10x4", RADDLE_L2, 0, 1, 0, RADDLE_F32};
    float *rows = ordinary_rows(&lists, 1, ROWS, DIM), values[LISTS * DIM];
    const raddle_array centroids = raddle_host_array(values, RADDLE_F32, LISTS, DIM);
    const raddle_train_options options = {.size = sizeof options, .centroids = &centroids};
    const subject first = subject_holding(tested_device, &lists, DIM, rows, ROWS);
    const subject second = create_subject(tested_device, &lists, DIM),
                  flat = create_subject(tested_device, &exact, DIM);
    assert_int_equal(info_of(&first).centroid_dim, DIM);
    FAILS(raddle_index_centroids(second.index, &centroids), RADDLE_INVALID, "until it is trained");
    FAILS(raddle_index_centroids(flat.index, &centroids), RADDLE_INVALID, "has no lists");
    OK(raddle_index_centroids(first.index, &centroids));
    OK(try_train(&second, rows, ROWS, &options));
    OK(try_add(&second, rows, NULL, ROWS, NULL));
    const results expected = search(&first, rows, QUERIES, 20, NULL, NULL);
    expect_same(search(&second, rows, QUERIES, 20, NULL, NULL), expected);
    remove_ids(&second, id_range(0, ROWS));
    values[DIM] = NAN;
    FAILS(try_train(&second, rows, ROWS, &options), RADDLE_INVALID, "centroid 1 holds nan");
    release(expected);
    raddle_index_free(first.index);
    raddle_index_free(second.index);
    raddle_index_free(flat.index);
    free(rows);
}

int main(int count, char **arguments) {
    (void)count;
    const check checks[] = {
        FOR_KINDS(buffers_give_what_host_arrays_give, CORE, 0), ONCE(buffers_serve_an_exact_search_and_a_full_ranking),
        ONCE(k_means_of_a_buffer_is_that_of_the_host),          ONCE(a_buffer_that_will_not_do_is_refused),
        FOR_KINDS(ids_can_be_listed_and_replaced, CORE, 0),     ONCE(ids_can_be_listed_and_replaced),
        FOR_KINDS(merging_gives_what_adding_gives, 0, 0),       ONCE(merging_gives_what_adding_gives),
        ONCE(an_index_given_its_own_centroids_is_trained_alike)};
    return run_checks(checks, RD_COUNT(checks), arguments);
}
