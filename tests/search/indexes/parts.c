/* The calls that reach an index's ids, codes and centroids. */
#include <math.h>

#include "search/indexes/subject.h"

enum { ROWS = TRAINING_ROWS, QUERIES = 9, LISTS = 12 };

static const kind exact = {"Flat", RADDLE_L2, EXACT | UNTAUGHT, 0, 1, RADDLE_F32};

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
    reopen(&parts[1], tested_device);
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
    const check checks[] = {FOR_KINDS(ids_can_be_listed_and_replaced, CORE, 0), ONCE(ids_can_be_listed_and_replaced),
                            FOR_KINDS(merging_gives_what_adding_gives, 0, 0), ONCE(merging_gives_what_adding_gives),
                            ONCE(an_index_given_its_own_centroids_is_trained_alike)};
    return run_checks(checks, RD_COUNT(checks), arguments);
}
