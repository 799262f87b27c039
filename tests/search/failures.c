/* Bad arguments, cancellation and a full device: each gives a status and a message, and leaves the index as it was. */
#include <stdlib.h>

#include "base/sizes.h"
#include "device/device.h"
#include "support/harness.h"
#include "support/oracle.h"
#include "support/random.h"

enum { DIM = 8, ROWS = 400 };

static float vectors[ROWS * DIM];
static const collection base = {RADDLE_L2, DIM, ROWS, vectors, NULL};

static raddle_index *small_index(void) {
    uint64_t seed = 1;
    fill_normal(&seed, vectors, RD_COUNT(vectors));
    return index_of(device, NULL, &base);
}

static raddle_index_info described(const raddle_index *index) {
    raddle_index_info info = {.size = sizeof info};
    OK(raddle_index_describe(index, &info));
    return info;
}

static void expect_unchanged_and_free(raddle_index *index) {
    raddle_index *untouched = small_index();
    assert_int_equal(described(index).memory_bytes, described(untouched).memory_bytes);
    raddle_index_free(untouched);
    assert_true(nearest_agree(index, &base, vectors, 3, ROWS + 1, NULL));
    raddle_index_free(index);
}

static raddle_status create(raddle_index_options options) {
    raddle_index *index = (raddle_index *)&options;
    options.size = sizeof options;
    const raddle_status status = raddle_index_create(device, &options, &index);
    assert_null(index);
    return status;
}

TEST(bad_options_are_named) {
    FAILS(create((raddle_index_options){.dim = 0}), RADDLE_INVALID, "dimension is 0");
    FAILS(create((raddle_index_options){.dim = RADDLE_MAX_DIM + 1}), RADDLE_INVALID, "from 1 to 65536");
    FAILS(create((raddle_index_options){.dim = 1, .metric = 9}), RADDLE_INVALID, "metric 9");
    FAILS(create((raddle_index_options){.dim = 1, .storage = RADDLE_F64}), RADDLE_INVALID, "storage");
    FAILS(create((raddle_index_options){.dim = 1, .capacity = -1}), RADDLE_INVALID, "capacity");
    FAILS(create((raddle_index_options){.dim = 1, .capacity = INT64_MAX}), RADDLE_INVALID, "at most 4000000000");
    FAILS(create((raddle_index_options){.dim = 1, .variant = "magic"}), RADDLE_UNAVAILABLE, "portable, plain");
}

TEST(bad_arrays_are_named) {
    raddle_index *index = small_index();
    int64_t ids[4] = {5, RADDLE_NO_ID};
    const raddle_array two = raddle_host_array(vectors, RADDLE_F32, 2, DIM),
                       narrow = raddle_host_array(vectors, RADDLE_F32, 2, 5);
    const raddle_array column = raddle_host_array(ids, RADDLE_I64, 2, 1),
                       square = raddle_host_array(ids, RADDLE_I64, 2, 2);
    const raddle_array endless = raddle_host_array(vectors, RADDLE_F32, INT64_C(1) << 40, DIM);
    raddle_matches *matches;
    FAILS(raddle_index_add(index, &narrow, NULL, NULL), RADDLE_INVALID, "have 5 components and the index has 8");
    FAILS(raddle_index_add(index, &two, &square, NULL), RADDLE_INVALID, "must be 2 by 1");
    FAILS(raddle_index_add(index, &two, &column, NULL), RADDLE_INVALID, "vector 1 has id -1");
    FAILS(raddle_index_add(index, &endless, NULL, NULL), RADDLE_INVALID, "too many");
    FAILS(raddle_index_add(index, NULL, NULL, NULL), RADDLE_INVALID, "NULL");
    FAILS(raddle_index_search(index, &narrow, 1, &column, NULL, NULL), RADDLE_INVALID, "queries have 5");
    FAILS(raddle_index_search(index, &two, 0, &column, NULL, NULL), RADDLE_INVALID, "k is 0");
    FAILS(raddle_index_search(index, &two, 3, &square, NULL, NULL), RADDLE_INVALID, "must be 2 by 3");
    FAILS(raddle_index_search(index, &two, 2, NULL, &square, NULL), RADDLE_INVALID, "must be f32");
    FAILS(raddle_index_search_range(index, &two, NAN, NULL, &matches), RADDLE_INVALID, "NaN");
    FAILS(raddle_index_remove(index, &(raddle_id_set){.size = sizeof(raddle_id_set), .count = 2}, NULL, NULL),
          RADDLE_INVALID, "NULL data");
    FAILS(raddle_index_add(index, &two, NULL,
                           &(raddle_change_options){.size = sizeof(raddle_change_options), .reserved = 7}),
          RADDLE_UNAVAILABLE, "sets a field");
    expect_unchanged_and_free(index);

    OK(raddle_index_create(
        device, &(raddle_index_options){.size = sizeof(raddle_index_options), .dim = DIM, .storage = RADDLE_U8},
        &index));
    FAILS(raddle_index_add(index, &two, NULL, NULL), RADDLE_INVALID, "stores u8");
    raddle_index_free(index);
}

static int stop_at(void *threshold, double done) { return done >= *(const double *)threshold; }

TEST(a_cancelled_call_changes_nothing) {
    enum { MANY = 30000 };
    raddle_index *index = small_index();
    double threshold = 0.3;
    const raddle_array many = raddle_host_array(zeroed((int64_t)MANY * DIM, sizeof(float)), RADDLE_F32, MANY, DIM);
    const raddle_change_options adding = {.size = sizeof adding, .progress = stop_at, .progress_context = &threshold};
    const raddle_search_options searching = {
        .size = sizeof searching, .progress = stop_at, .progress_context = &threshold};
    raddle_matches *matches;
    FAILS(raddle_index_add(index, &many, NULL, &adding), RADDLE_CANCELLED, "cancelled");
    FAILS(raddle_index_remove(index, &(raddle_id_set){.size = sizeof(raddle_id_set), .complement = 1}, NULL, &adding),
          RADDLE_CANCELLED, "cancelled");
    FAILS(raddle_index_search(index, &many, 1, NULL, NULL, &searching), RADDLE_CANCELLED, "cancelled");
    FAILS(raddle_index_search_range(index, &many, 1, &searching, &matches), RADDLE_CANCELLED, "cancelled");
    assert_null(matches);
    threshold = 2;
    assert_true(nearest_agree(index, &base, vectors, 9, 3, &searching));
    expect_unchanged_and_free(index);
    free(many.data);
}

TEST(more_than_the_device_holds_is_an_error) {
    FAILS(create((raddle_index_options){.dim = RADDLE_MAX_DIM, .capacity = 1000000000}), RADDLE_NO_MEMORY,
          "out of memory on");
    expect_unchanged_and_free(small_index());
}

TEST(a_nearly_full_gpu_serves_a_small_index) {
    if (strncmp(raddle_device_describe(device)->name, "cuda", 4) != 0) {
        print_message("only cuda refuses memory at once when it is full; other drivers and the host overcommit\n");
        skip();
    }
    enum { MOST_BLOCKS = 512, LARGE = 4000000, MANY = 5000 };
    raddle_index *index = small_index();
    float *zeros = zeroed((int64_t)LARGE * DIM, sizeof *zeros);
    const raddle_array large = raddle_host_array(zeros, RADDLE_F32, LARGE, DIM);
    rd_buffer spared, blocks[MOST_BLOCKS];
    raddle_device *other; /* which stands for another program: an index would make way for its own device's buffers */
    OK(raddle_device_open(NULL, NULL, &other));
    int taken = 0;
    OK(rd_buffer_create(other, 24, RD_MIB, &spared));
    for (int64_t size = 4096; size >= 2; size /= 2)
        while (taken < MOST_BLOCKS && rd_buffer_create(other, size, RD_MIB, &blocks[taken]) == RADDLE_OK) taken++;
    rd_buffer_free(other, &spared);
    FAILS(raddle_index_add(index, &large, NULL, NULL), RADDLE_NO_MEMORY, "out of memory on cuda");
    assert_true(nearest_agree(index, &base, zeros, MANY, ROWS, NULL)); /* it would like more scratch than is left */
    expect_unchanged_and_free(small_index());
    while (taken) rd_buffer_free(other, &blocks[--taken]);
    raddle_device_close(other);
    expect_unchanged_and_free(index);
    free(zeros);
}

/* The arrays pass the size from which the CPU resizes them in place. */
TEST(memory_stays_within_its_promise_as_an_index_grows_and_shrinks) {
    enum { WIDE = 100, PADDED = 128, STEP = 2000, STEPS = 24 };
    uint64_t seed = 2;
    const int64_t values = (int64_t)STEPS * STEP * WIDE;
    collection held = {RADDLE_COSINE, WIDE, 0, fill_normal(&seed, zeroed(values, sizeof(float)), values), NULL};
    raddle_index *index = index_of(device, NULL, &held);
    for (int step = 1; step < 2 * STEPS; step++) {
        const raddle_array next = raddle_host_array(held.vectors + held.count * WIDE, RADDLE_F32, STEP, WIDE);
        const raddle_id_set last = {
            .size = sizeof last, .kind = RADDLE_ID_RANGE, .first = held.count - STEP, .count = STEP};
        OK(step <= STEPS ? raddle_index_add(index, &next, NULL, NULL) : raddle_index_remove(index, &last, NULL, NULL));
        held.count += step <= STEPS ? STEP : -STEP;
        assert_in_range(described(index).memory_bytes, held.count * PADDED * 4, held.count * (PADDED * 64 / 10 + 32));
        if (step % 8 == 0)
            assert_true(nearest_agree(index, &held, held.vectors + (held.count - 1) * WIDE, 1, 20, NULL));
    }
    raddle_index_free(index);
    free(held.vectors);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(bad_options_are_named),
                                       cmocka_unit_test(bad_arrays_are_named),
                                       cmocka_unit_test(a_cancelled_call_changes_nothing),
                                       cmocka_unit_test(more_than_the_device_holds_is_an_error),
                                       cmocka_unit_test(a_nearly_full_gpu_serves_a_small_index),
                                       cmocka_unit_test(memory_stays_within_its_promise_as_an_index_grows_and_shrinks)};
    RUN_ON_DEVICE(tests);
}
