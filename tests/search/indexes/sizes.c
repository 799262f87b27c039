/* Sizes past other libraries' limits: k, probes, dimensions, one list of over 2 GiB, and a GPU with little room left.
 */
#include "device/device.h"
#include "search/indexes/model.h"
#include "support/random.h"

static const kind large_k_kinds[] = {{"IVF16,Flat", .traits = EXACT},
                                     {"IVF16,PQ4x4", .traits = 0},
                                     {"SQ4,RFlat", .traits = EXACT},
                                     {"HNSW4", .traits = EXACT}};

CHECK(k_is_unlimited) {
    enum { ROWS = 41000, SHORT = 8 };
    const int64_t ks[] = {2049, 10000, 40000};
    for (const kind *each = large_k_kinds; each < large_k_kinds + RD_COUNT(large_k_kinds); each++) {
        float *rows = ordinary_rows(each, 1, ROWS, SHORT);
        model mirror = create_model(each, SHORT, rows, TRAINING_ROWS);
        model_add(&mirror, rows, NULL, is_sparing ? 3000 : ROWS);
        for (int i = 0; i < RD_COUNT(ks); i++) expect_searches(&mirror, rows, 2, ks[i], NULL);
        free_model(&mirror);
        free(rows);
    }
}

/* With a row in each list, a search finds as many as it probes. */
CHECK(probes_are_unlimited) {
    enum { LISTS = 2500, SHORT = 8, QUERIES = 20 };
    static const kind kinds[] = {{"IVF2500,Flat", .traits = EXACT}, {"IVF2500_HNSW8,Flat", .traits = EXACT}};
    for (const kind *each = kinds; each < kinds + RD_COUNT(kinds); each++) {
        float *rows = ordinary_rows(each, 2, LISTS, SHORT);
        model mirror = create_model(each, SHORT, rows, LISTS);
        model_add(&mirror, rows, NULL, LISTS);
        expect_searches(&mirror, rows, QUERIES, 10, NULL);
        const raddle_search_settings most = {.size = sizeof most, .probes = 2100};
        const results found = search(&mirror.it, rows, QUERIES, LISTS, &most, NULL);
        for (int64_t query = 0; query < QUERIES; query++) assert_in_range(found_for(found, query), 2090, 2110);
        release(found);
        free_model(&mirror);
        free(rows);
    }
}

/* The longest vectors' look-up tables fit no GPU's shared memory. */
CHECK(the_shortest_and_longest_vectors_work) {
    enum { ROWS = 70 };
    static const struct {
        kind kind;
        int64_t dim;
    } cases[] = {{{"IVF2,PQ1x3", .traits = 0}, 1},
                 {{"IVF2,RaBitQ", .traits = ESTIMATES}, 1},
                 {{"HNSW2", .traits = EXACT}, 1},
                 {{"BIVF2", RADDLE_HAMMING, .traits = BINARY | EXACT}, 8},
                 {{"IVF2,Flat", .traits = EXACT}, RADDLE_MAX_DIM},
                 {{"IVF2,PQ2048x5", .traits = 0}, 4096},
                 {{"PQ8192x4fs", RADDLE_INNER_PRODUCT, .traits = 0}, 8192},
                 {{"HNSW4,SQ8", .traits = 0}, 20000},
                 {{"BFlat", RADDLE_HAMMING, .traits = BINARY | EXACT}, RADDLE_MAX_DIM}};
    for (int i = 0; i < RD_COUNT(cases); i++) {
        print_message("%s in %d dimensions\n", cases[i].kind.factory, (int)cases[i].dim);
        float *rows = ordinary_rows(&cases[i].kind, 3, ROWS, cases[i].dim);
        model mirror = create_model(&cases[i].kind, cases[i].dim, rows, ROWS);
        model_add(&mirror, rows, NULL, ROWS);
        expect_searches(&mirror, rows, 2, 1, NULL);
        free_model(&mirror);
        free(rows);
    }
}

/* The rows repeat, so each copy must get the code of the first, in whichever piece of the addition it comes. */
CHECK(a_large_addition_is_coded_as_a_small_one) {
    if (is_sparing) {
        print_message("this takes long here; RADDLE_TEST_LARGE=1 runs it anyway\n");
        skip();
    }
    enum { LONG = 520, DISTINCT = 101, ROWS = 330 * DISTINCT };
    static const kind kinds[] = {{.factory = "IVF4,PQ65x4,Refine(SQ6)"}, {.factory = "PCA16,IVF4,RaBitQ2"}};
    float *rows = ordinary_rows(kinds, 5, DISTINCT, LONG), *copies = zeroed(ROWS, LONG * sizeof(float));
    int64_t *ids = zeroed(ROWS, sizeof *ids);
    for (const kind *each = kinds; each < kinds + RD_COUNT(kinds); each++) {
        model mirror = create_model(each, LONG, rows, DISTINCT);
        model_add(&mirror, rows, NULL, DISTINCT);
        for (int64_t row = 0; row < ROWS; row++) {
            memcpy(copies + row * LONG, rows + row % DISTINCT * LONG, LONG * sizeof(float));
            ids[row] = DISTINCT + row;
        }
        OK(try_add(&mirror.it, copies, NULL, ROWS, NULL));
        reopen(&mirror.it, tested_device);
        OK(try_reconstruct(&mirror.it, ids, ROWS, copies));
        for (int64_t row = 0; row < ROWS; row += DISTINCT)
            assert_memory_equal(copies + row * LONG, mirror.held, sizeof(float[DISTINCT][LONG]));
        assert_int_equal(remove_ids(&mirror.it, id_range(0, ROWS)), ROWS);
        for (int64_t row = 0; row < DISTINCT; row++) mirror.ids[row] += ROWS;
        expect_contents(&mirror);
        free_model(&mirror);
    }
    free(rows), free(copies), free(ids);
}

enum { WIDE = 2048, PIECE = 10000, PIECES = 106 };

/* Every piece is the same random rows, but for three components that spell the piece's number. */
static void stamp(uint8_t *row, int64_t piece) {
    for (int digit = 0; digit < 3; digit++, piece /= 8) row[WIDE - 1 - digit] = (uint8_t)(piece % 8 * 36);
}

static void expect_last_rows_found(const raddle_index *index, const uint8_t *last_piece) {
    enum { QUERIES = 20 };
    int64_t ids[QUERIES];
    const raddle_array column = raddle_host_array(ids, RADDLE_I64, QUERIES, 1),
                       queries =
                           raddle_host_array(last_piece + (int64_t)(PIECE - QUERIES) * WIDE, RADDLE_U8, QUERIES, WIDE);
    OK(raddle_index_search(index, &queries, 1, &column, NULL, NULL));
    for (int64_t query = 0; query < QUERIES; query++)
        assert_int_equal(ids[query], (int64_t)PIECES * PIECE - QUERIES + query);
}

CHECK(one_list_holds_over_two_billion_values) {
    if (!raddle_device_describe(tested_device)->is_gpu && !getenv("RADDLE_TEST_LARGE")) {
        print_message("this takes long without a GPU; RADDLE_TEST_LARGE=1 runs it anyway\n");
        skip();
    }
    if (raddle_device_describe(tested_device)->memory_bytes < INT64_C(12000) * RD_MIB) {
        print_message("this needs a device with 12 GB of memory\n");
        skip();
    }
    static const kind kinds[] = {{"IVF1,Flat", .storage = RADDLE_U8}, {"IVF1,SQ8", .storage = RADDLE_U8}};
    uint8_t *bytes = zeroed(PIECE, WIDE);
    uint64_t seed = 1;
    for (int64_t i = 0; i < (int64_t)PIECE * WIDE; i++) bytes[i] = (uint8_t)random_bits(&seed);
    const raddle_array piece = raddle_host_array(bytes, RADDLE_U8, PIECE, WIDE);
    for (const kind *each = kinds; each < kinds + RD_COUNT(kinds); each++) {
        const subject it = create_subject(tested_device, each, WIDE);
        for (int64_t row = 0; row < PIECE; row++) stamp(bytes + row * WIDE, row);
        OK(raddle_index_train(it.index, &piece, NULL));
        for (int64_t number = 0; number < PIECES; number++) {
            for (int64_t row = 0; row < PIECE; row++) stamp(bytes + row * WIDE, number);
            OK(raddle_index_add(it.index, &piece, NULL, NULL));
        }
        expect_last_rows_found(it.index, bytes);
        assert_int_equal(remove_ids(&it, id_range(0, 5)), 5); /* which moves the last */
        expect_last_rows_found(it.index, bytes);
        raddle_index_free(it.index);
    }
    free(bytes);
}

CHECK(a_nearly_full_gpu_serves_a_small_index_and_refuses_a_large_one) {
    if (strncmp(raddle_device_describe(tested_device)->name, "cuda", 4) != 0) {
        print_message("only cuda refuses memory at once when it is full; other drivers and the host overcommit\n");
        skip();
    }
    enum { MOST_BLOCKS = 512, SPARED_MIB = 128, LARGE = 2000000 };
    static const kind kinds[] = {{"IVF12,PQ10,RFlat", .traits = EXACT}, {"HNSW8", .traits = EXACT}};
    float *rows = ordinary_rows(kinds, 4, LARGE, DIM);
    rd_buffer spared, blocks[MOST_BLOCKS];
    raddle_device *other; /* which stands for another program: an index would make way for its own device's buffers */
    OK(raddle_device_open(NULL, NULL, &other));
    for (const kind *each = kinds; each < kinds + RD_COUNT(kinds); each++) {
        int taken = 0;
        OK(rd_buffer_create(other, SPARED_MIB, RD_MIB, &spared));
        for (int64_t size = 4096; size >= 2; size /= 2)
            while (taken < MOST_BLOCKS && rd_buffer_create(other, size, RD_MIB, &blocks[taken]) == RADDLE_OK) taken++;
        rd_buffer_free(other, &spared);
        model mirror = create_model(each, DIM, rows, TRAINING_ROWS);
        model_add(&mirror, rows, NULL, TRAINING_ROWS);
        FAILS(try_add(&mirror.it, rows, NULL, LARGE, NULL), RADDLE_NO_MEMORY, "out of memory on cuda");
        expect_contents(&mirror);
        expect_searches(&mirror, rows, 20, 10, NULL);
        free_model(&mirror);
        while (taken) rd_buffer_free(other, &blocks[--taken]);
    }
    raddle_device_close(other);
    free(rows);
}

int main(int count, char **arguments) {
    (void)count;
    const check checks[] = {ONCE(k_is_unlimited),
                            ONCE(probes_are_unlimited),
                            ONCE(the_shortest_and_longest_vectors_work),
                            ONCE(a_large_addition_is_coded_as_a_small_one),
                            ONCE(one_list_holds_over_two_billion_values),
                            ONCE(a_nearly_full_gpu_serves_a_small_index_and_refuses_a_large_one)};
    return run_checks(checks, RD_COUNT(checks), arguments);
}
