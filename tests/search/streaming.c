/* Collections that their device has no room for. Every answer must be that of the oracle, or of a device with room. */
#include "base/sizes.h"
#include "device/backend.h"
#include "io/scratch.h"
#include "search/index.h"
#include "support/attacks.h"
#include "support/buffers.h"
#include "support/oracle.h"
#include "support/random.h"

enum { DIM = 40, ROWS = 3001, QUERIES = 20, K = 10, CAP = 600000 };

static float values[ROWS * DIM], queries[QUERIES * DIM];
static raddle_device *small; /* whose pieces have some hundreds of rows */

static raddle_device *capped_at(int64_t bytes) {
    raddle_device *capped;
    OK(raddle_device_open(NULL, &(raddle_device_options){sizeof(raddle_device_options), .memory_bytes = bytes},
                          &capped));
    return capped;
}

static raddle_index_info info_of(const raddle_index *index) {
    raddle_index_info info = {.size = sizeof info};
    OK(raddle_index_describe(index, &info));
    return info;
}

static raddle_index *spilt(const char *variant, const collection *base) {
    raddle_index *index = index_of(small, variant, base);
    assert_true(index && info_of(index).is_on_host);
    return index;
}

static raddle_array rows_of(int64_t first, int64_t count) {
    return raddle_host_array(values + first * DIM, RADDLE_F32, count, DIM);
}

static raddle_index *built_on(raddle_device *on, const char *factory, const raddle_array *base) {
    const raddle_index_options kind = {sizeof kind, (uint32_t)base->columns, .factory = factory};
    raddle_index *index;
    OK(raddle_index_build(on, &kind, base, NULL, NULL, &index));
    return index;
}

typedef struct {
    int64_t ids[QUERIES * K];
    float distances[QUERIES * K];
} answers;

static raddle_status ask(const raddle_index *index, const raddle_search_options *options, answers *out) {
    const raddle_array asked = raddle_host_array(queries, RADDLE_F32, QUERIES, DIM),
                       ids = raddle_host_array(out->ids, RADDLE_I64, QUERIES, K),
                       distances = raddle_host_array(out->distances, RADDLE_F32, QUERIES, K);
    return raddle_index_search(index, &asked, K, &ids, &distances, options);
}

static void answer_alike(const raddle_index *one, const raddle_index *other) {
    answers first, second;
    OK(ask(one, NULL, &first));
    OK(ask(other, NULL, &second));
    assert_memory_equal(&first, &second, sizeof first);
}

TEST(the_cap_counts_what_is_held) {
    raddle_device *capped = capped_at(1000);
    raddle_buffer *first, *second;
    assert_int_equal(raddle_device_describe(capped)->memory_bytes, 1000);
    OK(raddle_buffer_create(capped, 600, &first));
    FAILS(raddle_buffer_create(capped, 401, &second), RADDLE_NO_MEMORY, "a cap of 0.001 MB");
    raddle_buffer_free(first);
    OK(raddle_buffer_create(capped, 1000, &second));
    raddle_buffer_free(second);
    const raddle_array base = rows_of(0, ROWS);
    raddle_index *index = built_on(capped, "Flat", &base);
    FAILS(ask(index, NULL, &(answers){0}), RADDLE_NO_MEMORY, "a cap of");
    raddle_index_free(index);
    assert_int_equal(rd_device_room(capped), 1000);
    raddle_device_close(capped);
    FAILS(
        raddle_device_open(NULL, &(raddle_device_options){sizeof(raddle_device_options), .memory_bytes = -1}, &capped),
        RADDLE_INVALID, "memory_bytes is -1");
}

TEST(hard_data_gets_the_oracles_answers) {
    uint64_t seed = 7;
    for (int kind = 0; attack_name(kind); kind++)
        for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++) {
            const uint64_t flavour = random_bits(&seed);
            const collection base = {metric, DIM, ROWS, attack_rows(kind, DIM, flavour, false, ROWS, &seed), NULL};
            float *asked = attack_rows(kind, DIM, flavour, true, 3, &seed);
            raddle_index *index = spilt(NULL, &base);
            if (!nearest_agree(index, &base, asked, 3, K, NULL)) fail_msg("%s, metric %d", attack_name(kind), metric);
            raddle_index_free(index);
            free(asked);
            free(base.vectors);
        }
}

/* Ids repeat and fall, so that ties between pieces count. */
TEST(every_variant_answers_every_question) {
    static int64_t ids[ROWS];
    for (int64_t row = 0; row < ROWS; row++) ids[row] = (ROWS - row) / 2;
    const collection base = {RADDLE_L2, DIM, ROWS, values, ids};
    const raddle_id_set most = {sizeof most, RADDLE_ID_RANGE, .first = 1200, .count = 999, .complement = true};
    const raddle_id_set few = {sizeof few, RADDLE_ID_LIST, (const int64_t[]){701, 700}, .count = 2};
    const struct {
        const raddle_id_set *set;
        int64_t first, count; /* the rows that it allows */
    } filters[] = {{&most, ROWS - 2399, 2399}, {&few, ROWS - 1403, 4}};
    const char *variant;
    FOR_VARIANTS(variant) {
        raddle_index *index = spilt(variant, &base);
        assert_string_equal(info_of(index).variant, variant);
        assert_true(nearest_agree(index, &base, queries, QUERIES, 1, NULL));
        assert_true(nearest_agree(index, &base, queries, 2, 1000, NULL));     /* more than a piece holds */
        assert_true(nearest_agree(index, &base, queries, 2, ROWS + 5, NULL)); /* and than there are */
        assert_true(range_agrees(index, &base, queries, QUERIES, 55, NULL));
        assert_true(range_agrees(index, &base, queries, 3, INFINITY, NULL));
        for (int i = 0; i < RD_COUNT(filters); i++) {
            const int64_t first = filters[i].first;
            const collection allowed = {RADDLE_L2, DIM, filters[i].count, values + first * DIM, ids + first};
            const raddle_search_options options = {sizeof options, .filter = filters[i].set};
            assert_true(nearest_agree(index, &allowed, queries, QUERIES, K, &options));
            assert_true(range_agrees(index, &allowed, queries, QUERIES, 70, &options));
        }
        raddle_index_free(index);
    }
}

TEST(queries_that_do_not_fit_together_take_several_passes) {
    const collection base = {RADDLE_INNER_PRODUCT, DIM, ROWS, values, NULL};
    raddle_index *index = spilt(NULL, &base);
    assert_true(nearest_agree(index, &base, values, 700, 3, NULL));
    assert_true(range_agrees(index, &base, values, 700, 20, NULL));
    raddle_index_free(index);
}

/* Each row is nearer to the query than all before it. */
TEST(sorted_data_is_still_pruned) {
    enum { MANY = 60000 };
    const collection base = {RADDLE_L2, DIM, MANY, zeroed((int64_t)MANY * DIM, sizeof(float)), NULL};
    for (int64_t row = 0; row < MANY; row++) base.vectors[row * DIM] = (float)(MANY - row);
    int64_t measured;
    raddle_index *index = spilt(NULL, &base);
    const raddle_search_options counting = {sizeof counting, .distances_computed = &measured};
    assert_true(nearest_agree(index, &base, queries, 1, K, &counting));
    assert_in_range(measured, K, MANY / 8);
    raddle_index_free(index);
    free(base.vectors);
}

TEST(an_index_spills_as_it_grows_and_goes_on_changing) {
    const raddle_index_options kind = {sizeof kind, DIM, .metric = RADDLE_COSINE};
    const raddle_id_set gone = {sizeof gone, RADDLE_ID_RANGE, .first = 5, .count = 600};
    raddle_index *pair[2];
    for (int i = 0; i < 2; i++) OK(raddle_index_create(i ? small : device, &kind, &pair[i]));
    for (int64_t first = 0; first < 3000; first += 500) {
        const raddle_array some = rows_of(first, 500);
        for (int i = 0; i < 2; i++) OK(raddle_index_add(pair[i], &some, NULL, NULL));
        if (first == 0) assert_false(info_of(pair[1]).is_on_host);
        answer_alike(pair[0], pair[1]);
    }
    assert_true(info_of(pair[1]).is_on_host && !info_of(pair[0]).is_on_host);
    for (int i = 0; i < 2; i++) OK(raddle_index_remove(pair[i], &gone, NULL, NULL));
    answer_alike(pair[0], pair[1]);
    float vector[DIM];
    const raddle_array id = raddle_host_array(&(int64_t){2999}, RADDLE_I64, 1, 1),
                       row = raddle_host_array(vector, RADDLE_F32, 1, DIM);
    OK(raddle_index_reconstruct(pair[1], &id, &row, NULL));
    assert_memory_equal(vector, values + (int64_t)2999 * DIM, sizeof vector);
    for (int i = 0; i < 2; i++) OK(raddle_index_merge(pair[i], pair[i], NULL));
    answer_alike(pair[0], pair[1]);
    for (int i = 0; i < 2; i++) raddle_index_free(pair[i]);
}

/* Whatever its kind, and wherever the move falls among its changes. */
TEST(an_approximate_index_moves_as_it_grows) {
    static const char *const kinds[] = {"IVF8,Flat", "IVF16_HNSW4,SQ8,RFlat", "PCA32,IVF8,PQ8x4", "HNSW8", "RaBitQ4",
                                        "SQfp16"};
    const raddle_id_set gone = {sizeof gone, RADDLE_ID_RANGE, .first = 5, .count = 40};
    for (int kind = 0; kind < RD_COUNT(kinds); kind++) {
        const raddle_index_options options = {sizeof options, DIM, RADDLE_COSINE, .factory = kinds[kind]};
        raddle_index *pair[2];
        for (int i = 0; i < 2; i++) {
            const raddle_array training = rows_of(0, 70), first = rows_of(0, 60);
            OK(raddle_index_create(i ? small : device, &options, &pair[i]));
            OK(raddle_index_train(pair[i], &training, NULL));
            OK(raddle_index_add(pair[i], &first, NULL, NULL));
            OK(raddle_index_remove(pair[i], &gone, NULL, NULL));
        }
        if (info_of(pair[1]).is_on_host) fail_msg("%s moved too soon", kinds[kind]);
        for (int64_t step = 0, steps_on_host = 0; steps_on_host < 2; step++) {
            const raddle_array some = rows_of(step % 30 * 97, 50 + 10 * (step % 11));
            for (int i = 0; i < 2; i++)
                OK(step == 5 ? raddle_index_merge(pair[i], pair[i], NULL)
                             : raddle_index_add(pair[i], &some, NULL, NULL));
            steps_on_host += info_of(pair[1]).is_on_host;
            if (steps_on_host) answer_alike(pair[0], pair[1]);
        }
        for (int i = 0; i < 2; i++) raddle_index_free(pair[i]);
        assert_int_equal(rd_device_room(small), CAP);
    }
}

/* Short codes take several times their length in a slot. */
TEST(no_cap_stops_an_index_that_grows_by_steps) {
    static const char *const kinds[] = {"IVF4,SQ8", "SQ4", "IVF4,PQ2x4", "IVF4,RaBitQ", "IVF4,SQfp16"};
    if (!rd_device_can(device, RD_CAN_BORROW)) skip(); /* each new device compiles afresh, and the sizes are the same */
    raddle_array some = rows_of(0, 500);
    some.columns = 6, some.row_bytes = DIM * sizeof(float);
    for (int kind = 0; kind < RD_COUNT(kinds); kind++)
        for (int64_t cap = 2000000; cap < 4000000; cap += cap / 9) {
            raddle_device *capped = capped_at(cap);
            raddle_index *index = built_on(capped, kinds[kind], &some);
            while (!info_of(index).is_on_host) OK(raddle_index_add(index, &some, NULL, NULL));
            assert_true(info_of(index).memory_bytes > cap / 4);
            raddle_index_free(index);
            raddle_device_close(capped);
        }
}

TEST(a_small_device_merges_and_reconstructs_in_pieces) {
    enum { FEW = 1000, ASKED = 3000 };
    static int64_t ids[ASKED];
    static float vectors[ASKED * DIM];
    const raddle_array base = rows_of(0, FEW), listed = raddle_host_array(ids, RADDLE_I64, ASKED, 1),
                       out = raddle_host_array(vectors, RADDLE_F32, ASKED, DIM);
    raddle_index *index = built_on(small, "SQ4", &base);
    OK(raddle_index_merge(index, index, NULL));
    OK(raddle_index_reconstruct(index, &listed, &out, NULL));
    assert_false(info_of(index).is_on_host);
    assert_float_equal(vectors[(int64_t)(ASKED - 1) * DIM], values[0], 0.5);
    raddle_index_free(index);
}

TEST(what_is_built_on_the_host_returns_if_it_fits) {
    static const char *const kinds[] = {"IVF8_HNSW4,SQ8", "HNSW8", "PCA32,IVF8,PQ8x4,RFlat"};
    const raddle_array base = rows_of(0, 900), more = rows_of(900, 2000);
    for (int kind = 0; kind < RD_COUNT(kinds); kind++) {
        raddle_index *expected = built_on(device, kinds[kind], &base), *index = built_on(small, kinds[kind], &base);
        assert_true(index->host && !info_of(index).is_on_host);
        answer_alike(index, expected);
        OK(raddle_index_add(index, &more, NULL, NULL));
        OK(raddle_index_add(expected, &more, NULL, NULL));
        answer_alike(index, expected);
        raddle_index_free(index);
        raddle_index_free(expected);
    }
}

TEST(training_that_does_nothing_moves_nothing) {
    const raddle_array base = rows_of(0, ROWS);
    raddle_index *index;
    OK(raddle_index_create(small, &(raddle_index_options){sizeof(raddle_index_options), DIM, .factory = "HNSW8"},
                           &index));
    OK(raddle_index_train(index, &base, NULL));
    assert_false(info_of(index).is_on_host);
    raddle_index_free(index);
}

TEST(an_index_moves_to_be_trained) {
    const raddle_array base = rows_of(0, ROWS);
    raddle_index *expected = built_on(device, "PQ8x4", &base), *index;
    OK(raddle_index_create(small, &(raddle_index_options){sizeof(raddle_index_options), DIM, .factory = "PQ8x4"},
                           &index));
    assert_false(info_of(index).is_on_host);
    OK(raddle_index_train(index, &base, NULL));
    assert_true(info_of(index).is_on_host);
    OK(raddle_index_add(index, &base, NULL, NULL));
    answer_alike(index, expected);
    raddle_index_free(index);
    raddle_index_free(expected);
}

TEST(files_open_on_either_side) {
    const raddle_array base = rows_of(0, ROWS), more = rows_of(0, 1);
    for (int way = 0; way < 8; way++) {
        const bool saves_spilt = way & 1, is_faiss = way & 2;
        raddle_index *saved = built_on(saves_spilt ? small : device, way & 4 ? "IVF8,Flat" : "Flat", &base), *opened;
        OK(raddle_index_save(saved, "index",
                             &(raddle_index_save_options){sizeof(raddle_index_save_options), .format = is_faiss}));
        OK(raddle_index_open(saves_spilt ? device : small, "index", NULL, &opened));
        assert_int_equal(info_of(opened).is_on_host, !saves_spilt);
        if (way == 0)
            assert_in_range(info_of(opened).memory_bytes - info_of(opened).mapped_bytes, 0, 256); /* the centre */
        answer_alike(saved, opened);
        OK(raddle_index_add(saved, &more, NULL, NULL));
        OK(raddle_index_add(opened, &more, NULL, NULL));
        answer_alike(saved, opened);
        raddle_index_free(saved);
        raddle_index_free(opened);
    }
}

/* The rows have gaps between them. What is written there later shows that they were not copied. */
TEST(borrowed_vectors_are_read_where_they_lie) {
    enum { MANY = 3 * ROWS, PITCH = DIM + 3 };
    static const raddle_type types[] = {RADDLE_F64, RADDLE_F32, RADDLE_F16, RADDLE_I8};
    const raddle_build_options lending = {sizeof lending, .borrows = true};
    collection base = {RADDLE_L2, DIM, MANY, zeroed((int64_t)MANY * DIM, sizeof(float)), NULL};
    const raddle_array wide = raddle_host_array(base.vectors, RADDLE_F32, MANY, DIM);
    uint64_t seed = 3;
    for (int i = 0; i < RD_COUNT(types); i++) {
        raddle_array lent = raddle_host_array(zeroed((int64_t)MANY * PITCH, 8), types[i], MANY, DIM);
        lent.row_bytes = PITCH * raddle_type_bytes(types[i]);
        const raddle_index_options kind = {sizeof kind, DIM, .storage = i ? types[i] : RADDLE_F32};
        raddle_index *index;
        OK(raddle_index_build(small, &kind, &lent, NULL, &lending, &index));
        for (int64_t j = 0; j < (int64_t)MANY * DIM; j++) base.vectors[j] = (float)(random_below(&seed, 9) - 4);
        OK(raddle_array_convert(&wide, &lent));
        assert_true(nearest_agree(index, &base, queries, 4, K, NULL));
        raddle_index_free(index);
        free(lent.data);
    }
    free(base.vectors);
}

TEST(a_borrowing_index_only_searches_whatever_its_size) {
    const raddle_array base = rows_of(0, ROWS), id = raddle_host_array(&(int64_t){0}, RADDLE_I64, 1, 1),
                       one = rows_of(0, 1);
    const raddle_build_options lending = {sizeof lending, .borrows = true};
    raddle_index_options kind = {sizeof kind, .dim = DIM};
    raddle_index *borrower, *owner = built_on(device, "Flat", &base);
    for (int i = 0; i < 2; i++) {
        OK(raddle_index_build(i ? small : device, &kind, &base, NULL, &lending, &borrower));
        answer_alike(borrower, owner);
        FAILS(raddle_index_add(borrower, &one, NULL, NULL), RADDLE_INVALID, "only be searched");
        FAILS(raddle_index_remove(borrower, &(raddle_id_set){.size = sizeof(raddle_id_set)}, NULL, NULL),
              RADDLE_INVALID, "only be");
        FAILS(raddle_index_merge(owner, borrower, NULL), RADDLE_INVALID, "only be searched");
        FAILS(raddle_index_merge(borrower, owner, NULL), RADDLE_INVALID, "only be searched");
        FAILS(raddle_index_save(borrower, "index", NULL), RADDLE_INVALID, "only be searched");
        FAILS(raddle_index_reconstruct(borrower, &id, &one, NULL), RADDLE_INVALID, "only be searched");
        raddle_index_free(borrower);
    }
    kind.factory = "SQ8";
    FAILS(raddle_index_build(small, &kind, &base, NULL, &lending, &borrower), RADDLE_INVALID, "can borrow");
    raddle_index_free(owner);
}

TEST(the_devices_buffers_serve_an_index_on_the_host) {
    const raddle_array base = rows_of(0, ROWS), more = raddle_host_array(queries, RADDLE_F32, QUERIES, DIM);
    answers expected, found = {0};
    raddle_queue *queue;
    OK(raddle_queue_create(small, &queue));
    const raddle_array asked = in_buffer(small, more, 0),
                       ids = in_buffer(small, raddle_host_array(found.ids, RADDLE_I64, QUERIES, K), 0);
    for (int i = 0; i < 2; i++) {
        raddle_index *index = built_on(small, i ? "IVF8,Flat" : "Flat", &base);
        assert_true(info_of(index).is_on_host);
        OK(raddle_index_add(index, &asked, NULL, NULL));
        OK(ask(index, NULL, &expected));
        assert_int_equal(expected.ids[K], ROWS + 1);
        OK(raddle_index_search(index, &asked, K, &ids, NULL, NULL));
        OK(raddle_buffer_read(queue, found.ids, ids.buffer, 0, sizeof found.ids));
        assert_memory_equal(found.ids, expected.ids, sizeof found.ids);
        raddle_index_free(index);
    }
    raddle_buffer_free(asked.buffer);
    raddle_buffer_free(ids.buffer);
    raddle_queue_free(queue);
}

/* Few clusters have several runs each. Many, over copies of a few rows, leave some empty. */
TEST(kmeans_gives_the_same_bits) {
    static const struct {
        int64_t dim, k, distinct;
        bool spherical;
    } cases[] = {{DIM, 3, ROWS, false}, {DIM, 60, 50, false}, {DIM, 20, ROWS, true}, {1100, 2, 100, false}};
    for (int i = 0; i < RD_COUNT(cases); i++) {
        const int64_t dim = cases[i].dim, k = cases[i].k, rows = dim > DIM ? 300 : ROWS;
        const raddle_array base = raddle_host_array(zeroed(rows * dim, sizeof(float)), RADDLE_F32, rows, dim);
        for (int64_t j = 0; j < rows * dim; j++) ((float *)base.data)[j] = values[j % (cases[i].distinct * dim)];
        raddle_device *capped = dim > DIM ? capped_at(1500000) : rd_device_retain(small);
        assert_false(rd_device_can_hold(capped, (rd_demand){.lasting = (double)(rows * rd_round_up(dim, 32) * 4)}));
        raddle_array centroids[2], labels[2];
        double objectives[2];
        for (int j = 0; j < 2; j++) {
            centroids[j] = raddle_host_array(zeroed(k * dim, sizeof(float)), RADDLE_F32, k, dim);
            labels[j] = raddle_host_array(zeroed(rows, sizeof(int64_t)), RADDLE_I64, rows, 1);
            const raddle_kmeans_options options = {sizeof options, .rounds = 4, .spherical = cases[i].spherical,
                                                   .objective = &objectives[j]};
            OK(raddle_kmeans(j ? capped : device, &base, k, &centroids[j], &labels[j], &options));
        }
        assert_memory_equal(centroids[0].data, centroids[1].data, (size_t)(k * dim) * sizeof(float));
        assert_memory_equal(labels[0].data, labels[1].data, (size_t)rows * sizeof(int64_t));
        assert_true(objectives[0] == objectives[1]);
        for (int j = 0; j < 2; j++) free(centroids[j].data), free(labels[j].data);
        raddle_device_close(capped);
        free(base.data);
    }
}

/* Between the caps that plainly hold an index and those that plainly do not, none may be left to fail. */
TEST(every_cap_builds_the_same_index) {
    static const char *const kinds[] = {"Flat", "IVF16,Flat", "IVF16,SQ8,RFlat", "IVF16,PQ10x4", "HNSW32"};
    const bool compiles = !rd_device_can(device, RD_CAN_BORROW); /* which each new device does afresh */
    const raddle_array base = rows_of(0, ROWS);
    for (int i = 0; i < (compiles ? 2 : RD_COUNT(kinds)); i++) {
        raddle_index *expected = built_on(device, kinds[i], &base);
        int64_t on_host = 0, caps = 0;
        for (int64_t cap = 300000; cap < 30000000; cap += compiles ? 2 * cap : cap / 5, caps++) {
            raddle_device *capped = capped_at(cap);
            const raddle_index_options kind = {sizeof kind, DIM, .factory = kinds[i]};
            raddle_index *index;
            if (raddle_index_build(capped, &kind, &base, NULL, NULL, &index) != RADDLE_OK)
                fail_msg("%s: %s", kinds[i], raddle_last_error());
            on_host += index->host || info_of(index).is_on_host;
            answer_alike(index, expected);
            raddle_index_free(index);
            assert_int_equal(rd_device_room(capped), cap);
            raddle_device_close(capped);
        }
        assert_in_range(on_host, 1, caps - 1);
        raddle_index_free(expected);
    }
}

/* A stream leaves more scratch memory than other calls do, and a queue of the caller's may inherit it. */
TEST(what_fits_stays_on_the_device) {
    enum { MANY = 20000, FITTING = 8500 };
    raddle_device *capped = capped_at(4000000);
    raddle_array base = raddle_host_array(zeroed((int64_t)MANY * DIM, sizeof(float)), RADDLE_F32, MANY, DIM);
    fill_normal(&(uint64_t){1}, base.data, (int64_t)MANY * DIM);
    raddle_index *large = built_on(capped, "Flat", &base);
    const raddle_array many_queries = rows_of(0, 1000), one = rows_of(0, 1);
    for (int i = 0; i < 2; i++) {
        raddle_queue *queue = NULL;
        OK(raddle_index_search(large, &many_queries, K, NULL, NULL, NULL));
        if (i) OK(raddle_queue_create(capped, &queue));
        base.rows = i ? FITTING * 6 / 10 : FITTING;
        raddle_index *fitting = built_on(capped, "Flat", &base);
        if (i) OK(raddle_index_add(fitting, &one, NULL, NULL));
        assert_true(info_of(large).is_on_host && !info_of(fitting).is_on_host);
        raddle_index_free(fitting);
        raddle_queue_free(queue);
    }
    raddle_index_free(large);
    raddle_device_close(capped);
    free(base.data);
}

TEST(the_device_finds_lists_if_it_has_room_for_the_centroids) {
    const raddle_array base = rows_of(0, ROWS);
    raddle_device *tiny = capped_at(60000);
    raddle_index *expected = built_on(device, "IVF256,Flat", &base), *opened[2];
    OK(raddle_index_save(expected, "index", NULL));
    OK(raddle_index_add(expected, &base, NULL, NULL));
    for (int i = 0; i < 2; i++) {
        OK(raddle_index_open(i ? small : tiny, "index", NULL, &opened[i]));
        assert_int_equal(rd_clusterer_of(&opened[i]->pipeline) == opened[i]->device, i);
        OK(raddle_index_add(opened[i], &base, NULL, NULL));
        answer_alike(opened[i], expected);
    }
    raddle_buffer *most;
    OK(raddle_buffer_create(small, CAP - 100, &most));
    OK(raddle_index_add(opened[1], &base, NULL, NULL));
    raddle_buffer_free(most);
    for (int i = 0; i < 2; i++) raddle_index_free(opened[i]);
    raddle_index_free(expected);
    raddle_device_close(tiny);
}

typedef struct {
    double done, stop_at;
    int reports;
} watcher;

static int watch(void *context, double done) {
    watcher *seen = context;
    assert_true(done >= seen->done && done <= 1);
    seen->done = done, seen->reports++;
    return done >= seen->stop_at;
}

TEST(a_stream_reports_progress_and_can_be_cancelled) {
    const collection base = {RADDLE_L2, DIM, ROWS, values, NULL};
    raddle_index *index = spilt(NULL, &base);
    watcher seen = {.stop_at = 0.5};
    const raddle_search_options options = {sizeof options, .progress = watch, .progress_context = &seen};
    assert_int_equal(ask(index, &options, &(answers){0}), RADDLE_CANCELLED);
    assert_true(seen.reports > 2 && seen.done < 0.9);
    assert_true(nearest_agree(index, &base, queries, QUERIES, K, NULL));
    raddle_index_free(index);
}

static int run_all(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_cap_counts_what_is_held),
                                       cmocka_unit_test(hard_data_gets_the_oracles_answers),
                                       cmocka_unit_test(every_variant_answers_every_question),
                                       cmocka_unit_test(queries_that_do_not_fit_together_take_several_passes),
                                       cmocka_unit_test(sorted_data_is_still_pruned),
                                       cmocka_unit_test(an_index_spills_as_it_grows_and_goes_on_changing),
                                       cmocka_unit_test(an_approximate_index_moves_as_it_grows),
                                       cmocka_unit_test(no_cap_stops_an_index_that_grows_by_steps),
                                       cmocka_unit_test(a_small_device_merges_and_reconstructs_in_pieces),
                                       cmocka_unit_test(what_is_built_on_the_host_returns_if_it_fits),
                                       cmocka_unit_test(training_that_does_nothing_moves_nothing),
                                       cmocka_unit_test(an_index_moves_to_be_trained),
                                       cmocka_unit_test(files_open_on_either_side),
                                       cmocka_unit_test(borrowed_vectors_are_read_where_they_lie),
                                       cmocka_unit_test(a_borrowing_index_only_searches_whatever_its_size),
                                       cmocka_unit_test(the_devices_buffers_serve_an_index_on_the_host),
                                       cmocka_unit_test(kmeans_gives_the_same_bits),
                                       cmocka_unit_test(every_cap_builds_the_same_index),
                                       cmocka_unit_test(what_fits_stays_on_the_device),
                                       cmocka_unit_test(the_device_finds_lists_if_it_has_room_for_the_centroids),
                                       cmocka_unit_test(a_stream_reports_progress_and_can_be_cancelled)};
    RUN_IN_SCRATCH(tests);
}

int main(void) {
    OPEN_DEVICE(NULL, &device);
    uint64_t seed = 1;
    fill_normal(&seed, values, RD_COUNT(values));
    fill_normal(&seed, queries, RD_COUNT(queries));
    small = capped_at(CAP);
    const int failed = run_all();
    raddle_device_close(small);
    raddle_device_close(device);
    return failed;
}
