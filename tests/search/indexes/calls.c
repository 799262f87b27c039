/* What each public call promises, for every kind of index: batches, ids, filters, settings and refusals. */
#include <math.h>

#include "search/indexes/model.h"

enum { ROWS = TRAINING_ROWS, QUERIES = 20, K = 10 };

static model ordinary_model(const kind *of, int64_t held) {
    float *rows = ordinary_rows(of, 1, rd_max(ROWS, held), DIM);
    model mirror = create_model(of, DIM, rows, ROWS);
    model_add(&mirror, rows, NULL, held);
    free(rows);
    return mirror;
}

static void expect_batches_alike(const kind *of, int64_t largest) {
    const model mirror = ordinary_model(of, ROWS);
    float *queries = ordinary_rows(of, 2, largest, DIM);
    const results all = search(&mirror.it, queries, largest, 3, &modest, NULL);
    const int64_t batches[] = {0, 1, 19, 20};
    for (int i = 0; i < RD_COUNT(batches); i++) {
        const int64_t first = i % 2 ? largest - batches[i] : 0;
        expect_same(search(&mirror.it, queries + first * DIM, batches[i], 3, &modest, NULL),
                    (results){batches[i], 3, all.ids + first * 3, all.distances + first * 3});
    }
    release(all);
    free(queries);
    free_model(&mirror);
}

CHECK(a_query_finds_the_same_in_any_batch) { expect_batches_alike(of, of->traits & CORE && !is_sparing ? 3000 : 150); }

CHECK(an_empty_index_gives_padding_and_can_be_filled_again) {
    model mirror = ordinary_model(of, 0);
    float *rows = ordinary_rows(of, 3, QUERIES, DIM);
    for (int round = 0; round < 2; round++) {
        expect_searches(&mirror, rows, 1, 1, NULL);
        expect_searches(&mirror, rows, QUERIES, 3, NULL);
        model_add(&mirror, rows, NULL, 1);
        expect_searches(&mirror, rows, 2, 3, NULL);
        model_add(&mirror, rows + DIM, NULL, QUERIES - 1);
        model_remove(&mirror, id_range(0, INT64_MAX));
        reopen(&mirror.it, tested_device);
    }
    assert_true(info_of(&mirror.it).is_trained);
    free(rows);
    free_model(&mirror);
}

CHECK(ids_of_any_size_survive_saving_and_may_be_shared) {
    const int64_t ids[] = {INT64_MIN, -2, INT64_C(1) << 32, (INT64_C(1) << 32) - 1, INT64_MAX}, count = RD_COUNT(ids);
    model mirror = ordinary_model(of, 50);
    float *rows = ordinary_rows(of, 4, count, DIM), row[DIM];
    model_add(&mirror, rows, ids, count);
    reopen(&mirror.it, tested_device);
    expect_contents(&mirror);
    expect_searches(&mirror, rows, count, 2, NULL);

    const int64_t shared[] = {ids[2], 7, ids[2]};
    const raddle_id_set one = id_list(&ids[2], 1);
    OK(try_add(&mirror.it, rows, shared, RD_COUNT(shared), NULL));
    const results found = search(&mirror.it, rows, 1, 5, &thorough, &one);
    assert_true(found_for(found, 0) == 3 && found.ids[0] == ids[2] && found.ids[2] == ids[2]);
    OK(try_reconstruct(&mirror.it, shared, 1, row));
    assert_int_equal(remove_ids(&mirror.it, one), 3);
    FAILS(try_reconstruct(&mirror.it, shared, 1, row), RADDLE_INVALID, "4294967296");
    FAILS(try_add(&mirror.it, rows, (int64_t[]){1, RADDLE_NO_ID}, 2, NULL), RADDLE_INVALID, "-1");
    assert_int_equal(info_of(&mirror.it).count, mirror.count);
    release(found);
    free(rows);
    free_model(&mirror);
}

/* Few of the allowed rows lie in the lists that would be probed, or along the walk. */
CHECK(a_very_selective_filter_is_searched_exactly) {
    const model mirror = ordinary_model(of, 3000);
    float *queries = ordinary_rows(of, 5, QUERIES, DIM);
    const int64_t allowed[] = {2999, 5, 1500, 77, 6, 2048, 31, 1000, 123456};
    const raddle_search_settings least = {sizeof least, 0, 1, 1, 4};
    for (int64_t count = 0; count <= RD_COUNT(allowed); count += 1 + 7 * count) {
        const raddle_id_set filter = id_list(allowed, count);
        expect_searches(&mirror, queries, 1, 4, &filter);
        const results expected = search(&mirror.it, queries, QUERIES, 4, &thorough, &filter);
        expect_same(search(&mirror.it, queries, QUERIES, 4, &least, &filter), expected);
        release(expected);
    }
    free(queries);
    free_model(&mirror);
}

CHECK(filters_of_any_share_keep_their_recall) {
    enum { HELD = 4000 };
    model mirror = ordinary_model(of, HELD);
    float *queries = ordinary_rows(of, 6, QUERIES, DIM);
    for (int64_t count = HELD / 2; count >= K; count /= 5) {
        const raddle_id_set filter = id_range(0, count);
        mirror.count = count;
        const double recall = recall_of(&mirror, queries, search(&mirror.it, queries, QUERIES, K, &modest, &filter));
        if (recall < of->recall - 0.1) fail_msg("with %d allowed, the recall is %.3f", (int)count, recall);
    }
    free(queries);
    free_model(&mirror);
}

CHECK(settings_for_one_call_act_as_the_indexs_own) {
    model mirror = ordinary_model(of, ROWS);
    float *queries = ordinary_rows(of, 7, QUERIES, DIM);
    const raddle_search_settings least = {sizeof least, 0, 1, K, 1}, none = {.size = sizeof none};
    const raddle_index_info before = info_of(&mirror.it);
    const results sparing = search(&mirror.it, queries, QUERIES, K, &least, NULL),
                  usual = search(&mirror.it, queries, QUERIES, K, &modest, NULL);
    assert_true(info_of(&mirror.it).probes == before.probes && info_of(&mirror.it).breadth == before.breadth);
    if (before.lists) assert_false(begins(usual, sparing));

    OK(raddle_index_configure(mirror.it.index, &least));
    expect_same(search(&mirror.it, queries, QUERIES, K, NULL, NULL), sparing);
    expect_same(search(&mirror.it, queries, QUERIES, K, &modest, NULL), usual);
    OK(raddle_index_configure(mirror.it.index, &modest));
    OK(raddle_index_configure(mirror.it.index, &none));
    reopen(&mirror.it, tested_device);
    expect_same(search(&mirror.it, queries, QUERIES, K, &none, NULL), usual);
    const raddle_index_info after = info_of(&mirror.it);
    assert_int_equal(after.probes, strstr(of->factory, "IVF") ? modest.probes : 0);
    assert_int_equal(after.breadth, strstr(of->factory, "HNSW") ? modest.breadth : 0);
    assert_true(after.refine_factor == (strstr(of->factory, "RFlat") ? modest.refine_factor : 0));

    const raddle_search_settings wrong[] = {{sizeof none, .probes = -1},
                                            {sizeof none, .breadth = -1},
                                            {sizeof none, .refine_factor = 0.5},
                                            {sizeof none, .refine_factor = NAN}};
    for (int i = 0; i < RD_COUNT(wrong); i++) {
        results found;
        assert_int_equal(raddle_index_configure(mirror.it.index, &wrong[i]), RADDLE_INVALID);
        assert_int_equal(try_search(&mirror.it, queries, 1, 1,
                                    &(raddle_search_options){sizeof(raddle_search_options), .settings = &wrong[i]},
                                    &found),
                         RADDLE_INVALID);
        release(found);
    }
    release(sparing), release(usual);
    free(queries);
    free_model(&mirror);
}

CHECK(a_walk_gives_k_results_far_above_its_breadth) {
    const model mirror = ordinary_model(of, 2500);
    float *queries = ordinary_rows(of, 8, 3, DIM);
    const results found = search(&mirror.it, queries, 3, 1000, &modest, NULL);
    for (int64_t query = 0; query < 3; query++) assert_int_equal(found_for(found, query), 1000);
    assert_true(recall_of(&mirror, queries, found) >= of->recall);
    free(queries);
    free_model(&mirror);
}

CHECK(recall_outlasts_replacing_every_row) {
    enum { PIECE = ROWS / 4 };
    model mirror = ordinary_model(of, ROWS);
    float *queries = ordinary_rows(of, 9, QUERIES, DIM);
    for (int64_t round = 0; round < 6; round++) {
        float *rows = ordinary_rows(of, (uint64_t)(10 + round), PIECE, DIM);
        model_remove(&mirror, id_range(round * PIECE, PIECE));
        model_add(&mirror, rows, NULL, PIECE);
        free(rows);
    }
    const double recall = recall_of(&mirror, queries, search(&mirror.it, queries, QUERIES, K, &modest, NULL));
    if (recall < of->recall - 0.05) fail_msg("the recall is %.3f", recall);
    free(queries);
    free_model(&mirror);
}

CHECK(training_comes_first_and_once) {
    float *rows = ordinary_rows(of, 1, ROWS, DIM);
    subject it = create_subject(tested_device, of, DIM);
    reopen(&it, tested_device);
    assert_int_equal(info_of(&it).is_trained, (of->traits & UNTAUGHT) != 0);
    if (!(of->traits & UNTAUGHT)) {
        FAILS(try_add(&it, rows, NULL, 1, NULL), RADDLE_INVALID, "train");
        assert_int_equal(try_train(&it, rows, 0, NULL), RADDLE_INVALID);
    }
    OK(try_train(&it, rows, ROWS, NULL));
    OK(try_add(&it, rows, NULL, 5, NULL));
    assert_int_equal(try_train(&it, rows, ROWS, NULL), of->traits & UNTAUGHT ? RADDLE_OK : RADDLE_INVALID);
    assert_true(info_of(&it).is_trained && info_of(&it).count == 5);
    assert_string_equal(info_of(&it).factory, of->factory);
    raddle_index_free(it.index);
    free(rows);
}

CHECK(impossible_requests_are_refused_with_their_cause) {
    static const char *const unmade[][2] = {{"PQ7", "divide"},           {"OPQ7,PQ8", "divide"}, {"PQ8x0", "bits"},
                                            {"IVF4,PQ8x56", "bits"},     {"IVF0,Flat", "lists"}, {"PCA41,Flat", "PCA"},
                                            {"IVF99999M,Flat", "lists"}, {"HNSW1", "M must"},    {"BIVF4", "Hamming"}};
    static const char *const unlearnt[][2] = {
        {"IVF101,Flat", "101"}, {"IVF16M,Flat", "16777216"}, {"PQ8", "256"}, {"IVF4,PQ8x16", "65536"}};
    for (int i = 0; i < RD_COUNT(unmade); i++) {
        const raddle_index_options options = {.size = sizeof options, .dim = DIM, .factory = unmade[i][0]};
        raddle_index *index;
        FAILS(raddle_index_create(tested_device, &options, &index), RADDLE_INVALID, unmade[i][1]);
    }
    for (int i = 0; i < RD_COUNT(unlearnt); i++) {
        const kind asked = {.factory = unlearnt[i][0]};
        float *rows = ordinary_rows(&asked, 1, 100, DIM);
        const subject it = create_subject(tested_device, &asked, DIM);
        FAILS(try_train(&it, rows, 100, NULL), RADDLE_INVALID, unlearnt[i][1]);
        assert_true(!info_of(&it).is_trained && info_of(&it).memory_bytes < RD_MIB);
        raddle_index_free(it.index);
        free(rows);
    }
}

typedef struct {
    int64_t reports_left;
    double done;
} countdown;

static int count_down(void *context, double done) {
    countdown *stop = context;
    assert_true(done >= stop->done - 1e-9 && done <= 1 + 1e-9);
    stop->done = done;
    return stop->reports_left-- == 0;
}

typedef enum { TRAINING, ADDING, REMOVING, SEARCHING, CALLS } call;

static raddle_status make_call(call what, const subject *it, const float *rows, countdown *stop) {
    const raddle_change_options changing = {sizeof changing, 0, count_down, stop};
    const raddle_search_options searching = {sizeof searching, .progress = count_down, .progress_context = stop};
    const raddle_id_set last_added = id_range(ROWS / 2, ROWS);
    const raddle_train_options training = {sizeof training, .progress = changing.progress, changing.progress_context};
    if (what == TRAINING) return try_train(it, rows, ROWS, &training);
    if (what == ADDING) return try_add(it, rows, NULL, ROWS, &changing);
    if (what == REMOVING) return raddle_index_remove(it->index, &last_added, NULL, &changing);
    results found;
    const raddle_status status = try_search(it, rows, QUERIES, K, &searching, &found);
    release(found);
    return status;
}

/* Each call is stopped at its first report, then at later and later ones, until it gets to its end. */
CHECK(a_cancelled_call_changes_nothing) {
    float *rows = ordinary_rows(of, 1, ROWS, DIM);
    const subject it = create_subject(tested_device, of, DIM);
    for (call what = of->traits & UNTAUGHT ? ADDING : TRAINING; what < CALLS; what++) {
        if (what == ADDING) OK(try_add(&it, rows, NULL, ROWS / 2, NULL));
        const raddle_index_info before = info_of(&it);
        const results expected = before.is_trained ? search(&it, rows, QUERIES, K, &modest, NULL) : (results){0};
        for (int64_t reports = 0;; reports += 1 + reports / 2) {
            countdown stop = {reports, 0};
            const raddle_status status = make_call(what, &it, rows, &stop);
            assert_int_equal(status, stop.reports_left < 0 ? RADDLE_CANCELLED : RADDLE_OK);
            if (status == RADDLE_OK && reports == 0) fail_msg("call %d reports no progress", what);
            if (status == RADDLE_OK) break;
            assert_true(info_of(&it).count == before.count && info_of(&it).is_trained == before.is_trained);
            if (before.is_trained) expect_same(search(&it, rows, QUERIES, K, &modest, NULL), expected);
        }
        release(expected);
    }
    assert_int_equal(info_of(&it).count, ROWS / 2);
    raddle_index_free(it.index);
    free(rows);
}

static int64_t measured_for(const subject *it, const float *queries, int64_t k, const raddle_id_set *filter) {
    int64_t measured;
    results found;
    const raddle_search_settings one_list = {.size = sizeof one_list, .probes = 1};
    const raddle_search_options options = {
        .size = sizeof options, .filter = filter, .distances_computed = &measured, .settings = &one_list};
    OK(try_search(it, queries, QUERIES, k, &options, &found));
    release(found);
    return measured;
}

CHECK(a_filter_that_allows_most_rows_costs_little) {
    const kind lists = {.factory = "IVF50,Flat"};
    float *rows = ordinary_rows(&lists, 1, 5000, DIM);
    const subject it = subject_holding(tested_device, &lists, DIM, rows, 5000);
    const raddle_id_set most = id_range(1, 5000);
    assert_in_range(measured_for(&it, rows, 200, &most), 1, 2 * measured_for(&it, rows, 200, NULL));
    raddle_index_free(it.index);
    free(rows);
}

CHECK(a_stray_first_vector_does_not_slow_a_single_list) {
    const kind single = {.factory = "SQfp16"};
    float *rows = ordinary_rows(&single, 1, 3000, DIM);
    for (int j = 0; j < DIM; j++) rows[j] += 30000;
    const subject it = subject_holding(tested_device, &single, DIM, rows, 1);
    for (int64_t first = 1; first < 2900; first += 100) OK(try_add(&it, rows + first * DIM, NULL, 100, NULL));
    assert_in_range(measured_for(&it, rows + DIM, K, NULL), QUERIES * K, QUERIES * 200);
    raddle_index_free(it.index);
    free(rows);
}

CHECK(a_refined_range_search_looks_well_past_its_matches) {
    const kind refined = {.factory = "PQ10x4,RFlat"}, exact = {.factory = "Flat"};
    float *rows = ordinary_rows(&refined, 1, 5000, DIM);
    const subject it = subject_holding(tested_device, &refined, DIM, rows, 5000),
                  flat = subject_holding(tested_device, &exact, DIM, rows, 5000);
    const results nearest = search(&flat, rows, 1, 50, NULL, NULL);
    const raddle_search_settings hasty = {.size = sizeof hasty, .refine_factor = 1};
    raddle_matches *all = search_range(&flat, rows, QUERIES, nearest.distances[49], NULL, NULL);
    raddle_matches *found = search_range(&it, rows, QUERIES, nearest.distances[49], &hasty, NULL);
    const int64_t matches = raddle_matches_offsets(all)[QUERIES];
    assert_in_range(raddle_matches_offsets(found)[QUERIES], matches * 98 / 100, matches);
    raddle_matches_free(all), raddle_matches_free(found);
    raddle_index_free(it.index), raddle_index_free(flat.index);
    release(nearest);
    free(rows);
}

CHECK(a_value_too_large_for_16_bits_is_refused) {
    const kind narrow = {.factory = "SQfp16"};
    const subject it = create_subject(tested_device, &narrow, 2);
    OK(try_add(&it, (float[]){65519, -INFINITY}, NULL, 1, NULL));
    FAILS(try_add(&it, (float[]){1, 2, 3, -65520}, NULL, 2, NULL), RADDLE_INVALID, "too large for f16");
    assert_int_equal(info_of(&it).count, 1);
    raddle_index_free(it.index);
}

CHECK(no_id_is_given_twice_after_a_file_for_faiss) {
    const kind exact = {.factory = "Flat"};
    float rows[] = {0, 1, 2, 3};
    subject it = subject_holding(tested_device, &exact, 1, rows, 3);
    assert_int_equal(remove_ids(&it, id_range(0, 1)), 1);
    OK(raddle_index_save(
        it.index, PATH,
        &(raddle_index_save_options){.size = sizeof(raddle_index_save_options), .format = RADDLE_FAISS_FORMAT}));
    raddle_index_free(it.index);
    OK(raddle_index_open(tested_device, PATH, NULL, &it.index));
    OK(try_add(&it, rows + 3, NULL, 1, NULL));
    OK(try_reconstruct(&it, (int64_t[]){3}, 1, rows));
    assert_true(rows[0] == 3);
    raddle_index_free(it.index);
}

int main(int count, char **arguments) {
    (void)count;
    const check checks[] = {FOR_KINDS(a_query_finds_the_same_in_any_batch, 0, 0),
                            FOR_KINDS(an_empty_index_gives_padding_and_can_be_filled_again, 0, 0),
                            FOR_KINDS(ids_of_any_size_survive_saving_and_may_be_shared, CORE, 0),
                            FOR_KINDS(a_very_selective_filter_is_searched_exactly, 0, 0),
                            FOR_KINDS(filters_of_any_share_keep_their_recall, CORE, 0),
                            FOR_KINDS(settings_for_one_call_act_as_the_indexs_own, CORE, 0),
                            FOR_KINDS(a_walk_gives_k_results_far_above_its_breadth, GRAPH, 0),
                            FOR_KINDS(recall_outlasts_replacing_every_row, CORE, 0),
                            FOR_KINDS(training_comes_first_and_once, 0, 0),
                            ONCE(impossible_requests_are_refused_with_their_cause),
                            ONCE(a_filter_that_allows_most_rows_costs_little),
                            ONCE(a_stray_first_vector_does_not_slow_a_single_list),
                            ONCE(a_refined_range_search_looks_well_past_its_matches),
                            ONCE(a_value_too_large_for_16_bits_is_refused),
                            ONCE(no_id_is_given_twice_after_a_file_for_faiss),
                            FOR_KINDS(a_cancelled_call_changes_nothing, CORE, 0)};
    return run_checks(checks, RD_COUNT(checks), arguments);
}
