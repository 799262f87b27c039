/* A small run of every kernel, for Oclgrind or compute-sanitizer to watch for races and stray accesses. */
#include "base/sizes.h"
#include "search/index.h"
#include "support/buffers.h"
#include "support/oracle.h"
#include "support/random.h"

enum { ROWS = 270, DIM = 5 };

static float vectors[ROWS * DIM];

TEST(search_filter_and_remove) {
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++) {
        collection base = {metric, DIM, ROWS, vectors, NULL};
        raddle_index *index = index_of(device, NULL, &base);
        assert_true(nearest_agree(index, &base, vectors, metric == RADDLE_L2 ? 17 : 2,
                                  metric == RADDLE_COSINE ? 140 : 3, NULL));
        const raddle_id_set first = {.size = sizeof first, .kind = RADDLE_ID_RANGE, .count = 100};
        const raddle_search_options only_first = {.size = sizeof only_first, .filter = &first};
        base.count = first.count;
        assert_true(range_agrees(index, &base, vectors, 2, 0.9F, &only_first));
        int64_t removed;
        OK(raddle_index_remove(index, &first, &removed, NULL));
        assert_int_equal(removed, first.count);
        raddle_index_free(index);
    }
}

/* Past one tile of queries, and deep enough for the other shape of filter. */
TEST(the_filters_of_matrix_units) {
    enum { DEEP = 288, QUERIES = 140 };
    static float deep[ROWS * DEEP];
    uint64_t seed = 2;
    if (!raddle_search_variant(device, 2)) skip();
    fill_normal(&seed, deep, RD_COUNT(deep));
    for (int number = 0; raddle_search_variant(device, number); number++)
        for (int dim = 32; dim <= DEEP; dim += DEEP - 32) {
            const collection base = {RADDLE_L2, dim, ROWS, deep, NULL};
            raddle_index *index = index_of(device, raddle_search_variant(device, number), &base);
            assert_true(nearest_agree(index, &base, deep, QUERIES, 3, NULL) &&
                        nearest_agree(index, &base, deep, 1, 3, NULL));
            raddle_index_free(index);
        }
}

TEST(vectors_in_a_buffer) {
    const raddle_array few = in_buffer(device, raddle_host_array(vectors, RADDLE_F32, 20, DIM), 0);
    int64_t nearest[20];
    const raddle_array ids = raddle_host_array(nearest, RADDLE_I64, 20, 1);
    raddle_index *index;
    OK(raddle_knn_graph(device, &few, 1, &ids, NULL, NULL));
    for (int row = 0; row < 20; row++) assert_true(nearest[row] >= 0 && nearest[row] != row);
    OK(raddle_index_build(device, &(raddle_index_options){sizeof(raddle_index_options), DIM, .factory = "RaBitQ"}, &few,
                          NULL, NULL, &index));
    OK(raddle_index_merge(index, index, NULL));
    raddle_index_free(index);
    raddle_buffer_free(few.buffer);
}

TEST(cluster) {
    const raddle_array few = raddle_host_array(vectors, RADDLE_F32, 40, DIM);
    OK(raddle_kmeans(device, &few, 34, NULL, NULL,
                     &(raddle_kmeans_options){.size = sizeof(raddle_kmeans_options), .rounds = 1}));
}

/* k = 1 goes by the blocks' minima, and k = 40 does not. */
TEST(lists) {
    static const char *const kinds[] = {"IVF2,Flat", "SQ4", "IVF2,PQ5x4,Refine(SQfp16)", "IVF2,RaBitQ3"};
    const raddle_array all = raddle_host_array(vectors, RADDLE_F32, ROWS, DIM),
                       two = raddle_host_array(vectors, RADDLE_F32, 2, DIM);
    for (int kind = 0; kind < RD_COUNT(kinds); kind++) {
        const raddle_index_options options = {.size = sizeof options, .dim = DIM, .factory = kinds[kind]};
        const raddle_array few = raddle_host_array(vectors, RADDLE_F32, 20, DIM);
        int64_t nearest[2], ranked[2][40];
        const raddle_array first = raddle_host_array(nearest, RADDLE_I64, 2, 1),
                           many = raddle_host_array(ranked, RADDLE_I64, 2, 40);
        raddle_index *index;
        OK(raddle_index_create(device, &options, &index));
        OK(raddle_index_train(index, &few, NULL));
        OK(raddle_index_add(index, &all, NULL, NULL));
        OK(raddle_index_remove(index, &(raddle_id_set){sizeof(raddle_id_set), RADDLE_ID_RANGE, NULL, 9, 20, 0}, NULL,
                               NULL));
        OK(raddle_index_search(index, &two, 1, &first, NULL, NULL));
        OK(raddle_index_search(index, &two, 40, &many, NULL, NULL));
        assert_true(nearest[0] == ranked[0][0] && nearest[1] == ranked[1][0]);
        raddle_index_free(index);
    }
}

TEST(lists_in_pieces) {
    const raddle_array all = raddle_host_array(vectors, RADDLE_F32, ROWS, DIM),
                       two = raddle_host_array(vectors, RADDLE_F32, 2, DIM);
    int64_t nearest[2][3];
    const raddle_array ids = raddle_host_array(nearest, RADDLE_I64, 2, 3);
    raddle_device *small;
    raddle_index *index;
    OK(raddle_device_open(NULL, &(raddle_device_options){sizeof(raddle_device_options), .memory_bytes = 70000},
                          &small));
    OK(raddle_index_build(small, &(raddle_index_options){sizeof(raddle_index_options), DIM, .factory = "IVF2,Flat"},
                          &all, NULL, NULL, &index));
    rd_always_streams_lists = true;
    OK(raddle_index_search(index, &two, 3, &ids, NULL, NULL));
    assert_true(index->list_stream.stages[1].blocks && nearest[0][0] == 0 && nearest[1][0] == 1);
    raddle_index_free(index);
    raddle_device_close(small);
}

TEST(rows_go_in_and_come_back) {
    uint8_t bytes[4][3] = {{1, 2, 3}, {4, 5, 6}, {7, 8, 9}, {10, 11, 12}};
    float back[DIM];
    int64_t id = 2;
    const raddle_array all = raddle_host_array(bytes, RADDLE_U8, 4, 3), one = raddle_host_array(back, RADDLE_F32, 1, 3),
                       ids = raddle_host_array(&id, RADDLE_I64, 1, 1);
    const raddle_index_options narrow = {.size = sizeof narrow, .dim = 3, .storage = RADDLE_U8};
    raddle_index *index;
    OK(raddle_index_create(device, &narrow, &index));
    OK(raddle_index_add(index, &all, NULL, NULL));
    OK(raddle_index_reconstruct(index, &ids, &one, NULL));
    for (int j = 0; j < 3; j++) assert_true(back[j] == bytes[id][j]);
    raddle_index_free(index);

    const raddle_array few = raddle_host_array(vectors, RADDLE_F32, 20, DIM),
                       row = raddle_host_array(back, RADDLE_F32, 1, DIM);
    const raddle_index_options coded = {.size = sizeof coded, .dim = DIM, .factory = "IVF2,SQ8"};
    OK(raddle_index_create(device, &coded, &index));
    OK(raddle_index_train(index, &few, NULL));
    OK(raddle_index_add(index, &few, NULL, NULL));
    OK(raddle_index_reconstruct(index, &ids, &row, NULL));
    for (int j = 0; j < DIM; j++) assert_float_equal(back[j], vectors[id * DIM + j], 0.05);
    const raddle_index_save_options as_faiss = {.size = sizeof as_faiss, .format = RADDLE_FAISS_FORMAT};
    OK(raddle_index_save(index, "races.faiss", &as_faiss));
    assert_int_equal(remove("races.faiss"), 0);
    raddle_index_free(index);
}

int main(void) {
    uint64_t seed = 1;
    fill_normal(&seed, vectors, RD_COUNT(vectors));
    const struct CMUnitTest tests[] = {cmocka_unit_test(search_filter_and_remove),
                                       cmocka_unit_test(the_filters_of_matrix_units),
                                       cmocka_unit_test(vectors_in_a_buffer),
                                       cmocka_unit_test(cluster),
                                       cmocka_unit_test(lists),
                                       cmocka_unit_test(lists_in_pieces),
                                       cmocka_unit_test(rows_go_in_and_come_back)};
    RUN_ON_DEVICE(tests);
}
