/* An opened index is the one that was saved, and goes on as that one would. */
#include <pthread.h>

#include "search/saved/common.h"

enum { DIM = 37, ROWS = 700, QUERIES = 5 };

static bool borrows(void) { return rd_device_can(device, RD_CAN_BORROW); }

static void round_trip(raddle_metric metric, raddle_type storage) {
    const collection base = random_collection(metric, DIM, ROWS, ROWS);
    for (int i = 0; i < ROWS * DIM && raddle_type_bytes(storage) == 1; i++)
        base.vectors[i] = roundf(30 * base.vectors[i]) + (storage == RADDLE_U8 ? 128.0F : 0);
    const raddle_array wide = raddle_host_array(base.vectors, RADDLE_F32, ROWS, DIM);
    const raddle_array typed = raddle_host_array(zeroed(ROWS, DIM * sizeof(float)), storage, ROWS, DIM);
    const raddle_array ids = raddle_host_array(base.ids, RADDLE_I64, ROWS, 1);
    OK(raddle_array_convert(&wide, &typed));
    OK(raddle_array_convert(&typed, &wide));
    const raddle_index_options options = {
        .size = sizeof options, .dim = DIM, .metric = metric, .storage = storage, .factory = "Flat"};
    raddle_index *index;
    OK(raddle_index_create(device, &options, &index));
    OK(raddle_index_add(index, &typed, &ids, NULL));
    save_and_free(index);
    OK(raddle_saved_file_verify(PATH, NULL));

    const char *variant;
    FOR_VARIANTS(variant) {
        index = opened(device, variant);
        const raddle_index_info info = info_of(index);
        assert_true(info.dim == DIM && info.metric == metric && info.storage == storage);
        assert_string_equal(info.factory, "Flat");
        assert_string_equal(info.variant, variant);
        const float radius = oracle_distance(metric, DIM, base.vectors, base.vectors + DIM);
        assert_true(range_agrees(index, &base, base.vectors, 2, radius, NULL));
        expect_and_free(index, &base);
    }
    free(typed.data);
    release(&base);
}

TEST(every_metric_and_type_survives) {
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++)
        for (raddle_type storage = RADDLE_F32; storage <= RADDLE_I8; storage++) round_trip(metric, storage);
}

/* The last rows are found too, and the filter still drops most of the others. */
static void open_with_each_variant(raddle_device *on, const collection *base) {
    const char *variant;
    for (int number = 0; (variant = raddle_search_variant(on, number)); number++) {
        raddle_index *index = opened(on, variant);
        int64_t computed;
        const raddle_search_options counting = {.size = sizeof counting, .distances_computed = &computed};
        assert_true(nearest_agree(index, base, base->vectors + (base->count - QUERIES) * DIM, QUERIES, 2, &counting));
        if (strcmp(variant, "plain") != 0) assert_in_range(computed, 1, QUERIES * base->count / 2);
        raddle_index_free(index);
    }
}

TEST(a_file_serves_every_variant_and_device) {
    raddle_device *cpu;
    OK(raddle_device_open("cpu", NULL, &cpu));
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++) {
        const int64_t rows = 2047 + (int64_t)metric; /* about a whole number of tiles */
        const collection base = random_collection(metric, DIM, rows, rows);
        const char *variant;
        FOR_VARIANTS(variant) {
            save_and_free(index_of(device, variant, &base));
            open_with_each_variant(device, &base);
            if (!borrows()) open_with_each_variant(cpu, &base);
        }
        save_and_free(index_of(cpu, "portable", &base));
        open_with_each_variant(device, &base);
        release(&base);
    }
    raddle_device_close(cpu);
}

static void add_rows(raddle_index *index, collection *model, int64_t count, bool numbered) {
    const raddle_array vectors = raddle_host_array(model->vectors + model->count * DIM, RADDLE_F32, count, DIM);
    const raddle_array ids = raddle_host_array(model->ids + model->count, RADDLE_I64, count, 1);
    OK(raddle_index_add(index, &vectors, numbered ? NULL : &ids, NULL));
    model->count += count;
}

static void remove_range(raddle_index *index, collection *model, int64_t first, int64_t count) {
    const raddle_id_set set = {.size = sizeof set, .kind = RADDLE_ID_RANGE, .first = first, .count = count};
    int64_t kept = 0, removed;
    OK(raddle_index_remove(index, &set, &removed, NULL));
    for (int64_t row = 0; row < model->count; row++) {
        if (model->ids[row] >= first && model->ids[row] < first + count) continue;
        memmove(model->vectors + kept * DIM, model->vectors + row * DIM, DIM * sizeof(float));
        model->ids[kept++] = model->ids[row];
    }
    assert_int_equal(removed, model->count - kept);
    model->count = kept;
}

static void follow_the_model(raddle_metric metric, uint64_t seed, int variants) {
    enum { STEPS = 90, MOST_ADDED = 300 };
    collection model = random_collection(metric, DIM, 0, (int64_t)STEPS * MOST_ADDED);
    raddle_index *index = index_of(device, NULL, &model);
    for (int64_t step = 0, ever_added = 0; step < STEPS; step++) {
        const int64_t action = step ? random_below(&seed, 20) : 19, count = random_below(&seed, MOST_ADDED);
        const bool numbered = random_below(&seed, 2);
        if (action < 6) {
            fill_normal(&seed, model.vectors + model.count * DIM, count * DIM);
            for (int64_t i = 0; i < count; i++)
                model.ids[model.count + i] = numbered ? ever_added + i : LARGE_ID + random_below(&seed, 1000);
            add_rows(index, &model, count, numbered);
            ever_added += count;
        } else if (action < 10) {
            remove_range(index, &model, random_below(&seed, ever_added + 1) % 1000 + (numbered ? 0 : LARGE_ID), count);
        } else if (action == 10) {
            remove_range(index, &model, 0, 2 * LARGE_ID);
        } else if (action < 13) {
            OK(raddle_index_save(index, PATH, NULL));
        } else {
            const char *same = info_of(index).variant;
            save_and_free(index);
            index = opened(device, numbered ? same : raddle_search_variant(device, (int32_t)(count % variants)));
        }
        float queries[QUERIES * DIM];
        assert_int_equal(info_of(index).count, model.count);
        assert_true(nearest_agree(index, &model, fill_normal(&seed, queries, RD_COUNT(queries)), QUERIES,
                                  1 + random_below(&seed, 20), NULL));
    }
    raddle_index_free(index);
    release(&model);
}

TEST(random_changes_saves_and_openings_follow_the_model) {
    int variants = 1;
    while (raddle_search_variant(device, variants)) variants++;
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++)
        follow_the_model(metric, 10 + metric, variants);
}

static bool is_mapped(void) {
    rd_bytes maps;
    OK(rd_file_read("/proc/self/maps", &maps));
    const bool found = strstr(maps.data, PATH) != NULL;
    rd_bytes_release(&maps);
    return found;
}

TEST(the_file_is_used_in_place_until_a_change) {
    for (int adds = 0; adds < 2; adds++) {
        collection base = random_collection(RADDLE_COSINE, DIM, ROWS, ROWS + 1);
        save_and_free(index_of(device, NULL, &base));
        raddle_index *index = opened(device, NULL);
        remove_range(index, &base, 0, 10); /* none of its ids */
        const raddle_index_info info = info_of(index);
        const int64_t centre_bytes = 64 * sizeof(float);
        assert_int_equal(info.mapped_bytes, borrows() ? info.memory_bytes - centre_bytes : 0);
        assert_int_equal(is_mapped(), borrows());
        if (adds) add_rows(index, &base, 1, false);
        else remove_range(index, &base, LARGE_ID, 10);
        assert_int_equal(info_of(index).mapped_bytes, 0);
        assert_false(is_mapped());
        expect_and_free(index, &base);
        OK(raddle_saved_file_verify(PATH, NULL));
        release(&base);
    }
}

TEST(an_open_index_outlives_its_file) {
    const collection base = random_collection(RADDLE_L2, DIM, ROWS, ROWS),
                     other = random_collection(RADDLE_L2, 2, 1, 3);
    save_and_free(index_of(device, NULL, &base));
    raddle_index *first = opened(device, NULL);
    OK(raddle_index_save(first, PATH, NULL));
    raddle_index *second = opened(device, NULL);
    save_and_free(index_of(device, NULL, &other));
    expect_and_free(opened(device, NULL), &other);
    assert_int_equal(unlink(PATH), 0);
    expect_and_free(first, &base);
    expect_and_free(second, &base);
    release(&base), release(&other);
}

/* The file is small enough for the pipe to hold. */
TEST(an_index_goes_through_a_pipe) {
    const collection base = random_collection(RADDLE_COSINE, 2, 3, 3);
    raddle_index *index = index_of(device, "plain", &base);
    int ends[2];
    char path[32];
    assert_int_equal(pipe(ends), 0);
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", ends[1]);
    OK(raddle_index_save(index, path, NULL));
    raddle_index_free(index);
    assert_int_equal(close(ends[1]), 0);
    (void)snprintf(path, sizeof path, "/proc/self/fd/%d", ends[0]);
    OK(raddle_index_open(device, path, NULL, &index));
    assert_int_equal(close(ends[0]), 0);
    assert_int_equal(info_of(index).mapped_bytes, 0);
    expect_and_free(index, &base);
    release(&base);
}

typedef struct {
    const raddle_index *index;
    const collection *base;
    int searches;
} bystander;

static void *search_once(void *context) {
    bystander *job = context;
    job->searches += nearest_agree(job->index, job->base, job->base->vectors, 1, 3, NULL);
    return NULL;
}

/* A save that kept searches out would never get past this. */
static int wait_for_a_search(void *context, double done) {
    pthread_t thread;
    (void)done;
    return pthread_create(&thread, NULL, search_once, context) || pthread_join(thread, NULL);
}

TEST(searches_go_on_during_a_save) {
    const collection base = random_collection(RADDLE_L2, DIM, ROWS, ROWS);
    raddle_index *index = index_of(device, NULL, &base);
    bystander job = {index, &base, 0};
    const raddle_index_save_options options = {
        .size = sizeof options, .progress = wait_for_a_search, .progress_context = &job};
    OK(raddle_index_save(index, PATH, &options));
    assert_true(job.searches > 3);
    raddle_index_free(index);
    expect_and_free(opened(device, NULL), &base);
    release(&base);
}

TEST(a_file_keeps_no_codes_of_removed_rows) {
    const char *variant;
    FOR_VARIANTS(variant) {
        collection base = random_collection(RADDLE_L2, DIM, 200, 200);
        for (int64_t row = 0; row < base.count; row++) base.ids[row] = row;
        raddle_index *index = index_of(device, variant, &base);
        remove_range(index, &base, 1, 199);
        save_and_free(index);
        const image file = read_image();
        int64_t not_zero = 0;
        for (const char *at = section_in(&file, SAVED_NORMS); at < (char *)file.table; at++) not_zero += *at != 0;
        assert_in_range(not_zero, 0, 64 + RD_ROW_TERMS * sizeof(float));
        free(file.data);
        release(&base);
    }
}

int run_round_trip_tests(raddle_device *on) {
    device = on;
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_metric_and_type_survives),
                                       cmocka_unit_test(a_file_serves_every_variant_and_device),
                                       cmocka_unit_test(random_changes_saves_and_openings_follow_the_model),
                                       cmocka_unit_test(the_file_is_used_in_place_until_a_change),
                                       cmocka_unit_test(an_open_index_outlives_its_file),
                                       cmocka_unit_test(an_index_goes_through_a_pipe),
                                       cmocka_unit_test(searches_go_on_during_a_save),
                                       cmocka_unit_test(a_file_keeps_no_codes_of_removed_rows)};
    RUN_IN_SCRATCH(tests);
}
