/* The dialect's atomics and idioms, on each back end. */
#include "base/sizes.h"
#include "device/kernel.h"
#include "support/harness.h"

enum { SUM, LEAST, MOST, ALL_OF, ANY_OF, EXCHANGED, GIVEN_BACK, SWAPPED, OLD_VALUES, CELLS };
enum { GROUP = 128, HAS_64_BITS = 0, HAS_DEVICE_ORDER = 1 };

extern const rd_source rd_atomics_probe_source;

static rd_queue *queue;
static rd_buffer buffers[3];

static const rd_kernel *kernel_named(const char *name) {
    const rd_kernel *kernel;
    OK(rd_kernel_get(device, &rd_atomics_probe_source, name, NULL, &kernel));
    return kernel;
}

static int take_buffers(void **state) {
    (void)state;
    OK(rd_queue_take(device, &queue));
    for (int i = 0; i < RD_COUNT(buffers); i++) {
        OK(rd_buffer_create(device, 1 << 18, 1, &buffers[i]));
        OK(rd_fill(queue, &buffers[i], 0, 0, buffers[i].bytes));
    }
    return 0;
}

static int give_buffers_back(void **state) {
    (void)state;
    OK(rd_queue_return(queue, RADDLE_OK));
    for (int i = 0; i < RD_COUNT(buffers); i++) rd_buffer_free(device, &buffers[i]);
    return 0;
}

static bool has(int ability) {
    uint32_t answers[2];
    OK(rd_launch(queue, kernel_named("tell_abilities"), 1, RD_BUFFER(buffers[0])));
    OK(rd_download(queue, answers, &buffers[0], 0, sizeof answers));
    OK(rd_fill(queue, &buffers[0], 0, 0, sizeof answers));
    return answers[ability];
}

typedef struct {
    const char *kernel;
    int bits;
    bool is_signed;
} word_type;

static uint64_t cut(word_type type, uint64_t value) { return value << (64 - type.bits) >> (64 - type.bits); }

static bool is_below(word_type type, uint64_t a, uint64_t b) {
    const uint64_t sign = (uint64_t)type.is_signed << (type.bits - 1);
    return (cut(type, a) ^ sign) < (cut(type, b) ^ sign);
}

static void update_in_turn(word_type type, int64_t count, uint64_t cells[CELLS]) {
    for (int64_t i = 0; i < count; i++) {
        const uint64_t value = (uint64_t)(i + 1) * 0x9e3779b97f4a7c15, bit = UINT64_C(1) << (3 + i % (type.bits - 3));
        cells[OLD_VALUES] += cells[SUM] + 3 * cells[LEAST] + 5 * cells[MOST] + 7 * cells[ALL_OF] + 9 * cells[ANY_OF];
        cells[SUM] += value;
        if (is_below(type, value, cells[LEAST])) cells[LEAST] = value;
        if (is_below(type, cells[MOST], value)) cells[MOST] = value;
        cells[ALL_OF] &= ~bit;
        cells[ANY_OF] |= bit;
        cells[GIVEN_BACK] += cells[EXCHANGED];
        cells[EXCHANGED] = value;
        cells[SWAPPED] ^= value;
    }
}

/* With several updates, the old values depend on who came first, and so do the two cells of the exchange. */
static void expect_updates(word_type type, int64_t count, int32_t is_shared) {
    const int bytes = type.bits / 8;
    uint64_t expected[CELLS], got[CELLS] = {0};
    for (int64_t at = 0; at < CELLS; at++) {
        expected[at] = 0x4123456741234565 + 8 * (uint64_t)at;
        OK(rd_upload(queue, &buffers[0], at * bytes, &expected[at], bytes));
    }
    OK(rd_launch(queue, kernel_named(type.kernel), is_shared ? 1 : 8, RD_VALUE(count), RD_VALUE(is_shared),
                 RD_BUFFER(buffers[0])));
    for (int64_t at = 0; at < CELLS; at++) OK(rd_download(queue, &got[at], &buffers[0], at * bytes, bytes));
    update_in_turn(type, count, expected);
    assert_int_equal(cut(type, got[EXCHANGED] + got[GIVEN_BACK]),
                     cut(type, expected[EXCHANGED] + expected[GIVEN_BACK]));
    for (int at = 0; at < CELLS; at++)
        if (count == 1 || (at != EXCHANGED && at != GIVEN_BACK && at != OLD_VALUES))
            if (got[at] != cut(type, expected[at])) fail_msg("%s, shared %d: cell %d", type.kernel, is_shared, at);
}

static void expect_type(word_type type) {
    const bool is_simulated = strstr(raddle_device_describe(device)->model, "Oclgrind");
    for (int32_t is_shared = 0; is_shared < 2; is_shared++) {
        expect_updates(type, 1, is_shared);
        expect_updates(type, is_simulated ? 200 : 20000, is_shared);
    }
}

TEST(each_operation_on_32_bits) {
    expect_type((word_type){"on_u32", 32, false});
    expect_type((word_type){"on_i32", 32, true});
}

TEST(each_operation_on_64_bits) {
    if (!has(HAS_64_BITS)) skip();
    expect_type((word_type){"on_u64", 64, false});
    expect_type((word_type){"on_i64", 64, true});
}

TEST(the_last_group_sees_every_part_launch_after_launch) {
    if (!has(HAS_DEVICE_ORDER)) skip();
    for (uint32_t salt = 1; salt <= 200; salt++) {
        const uint32_t groups = 1 + salt * 37 % 500;
        uint32_t totals[2];
        OK(rd_fill(queue, &buffers[2], 0, 0, sizeof totals));
        OK(rd_launch(queue, kernel_named("sum_in_last_group"), groups, RD_VALUE(salt), RD_BUFFER(buffers[0]),
                     RD_BUFFER(buffers[1]), RD_BUFFER(buffers[2])));
        OK(rd_download(queue, totals, &buffers[2], 0, sizeof totals));
        assert_int_equal(totals[0], groups * (GROUP * salt + GROUP * (GROUP - 1) / 2));
        assert_int_equal(totals[1], totals[0]);
    }
}

TEST(a_flag_hands_a_row_from_group_to_group) {
    if (!has(HAS_DEVICE_ORDER)) skip();
    const uint32_t groups = raddle_device_describe(device)->is_gpu ? 5000 : 200;
    uint32_t row[GROUP], expected = 0;
    OK(rd_launch(queue, kernel_named("pass_along"), groups, RD_BUFFER(buffers[0]), RD_BUFFER(buffers[1])));
    OK(rd_download(queue, row, &buffers[0], 0, sizeof row));
    for (uint32_t turn = 0; turn < groups; turn++) expected = expected * 3 + turn;
    for (int i = 0; i < GROUP; i++) assert_int_equal(row[i], expected);
}

TEST(a_flag_in_shared_memory_publishes_global_data) {
    if (!has(HAS_DEVICE_ORDER)) skip();
    uint32_t outcomes[2];
    OK(rd_launch(queue, kernel_named("flag_in_shared"), 20000, RD_BUFFER(buffers[0]), RD_BUFFER(buffers[1])));
    OK(rd_download(queue, outcomes, &buffers[1], 0, sizeof outcomes));
    assert_int_equal(outcomes[0], 0);
    assert_true(outcomes[1] > 0);
}

static raddle_status compile(const char *statement) {
    char text[256];
    (void)snprintf(text, sizeof text, "RD_KERNEL(32) void probe(RD_GLOBAL rd_atomic *flag) { %s; }", statement);
    raddle_kernel *kernel;
    const raddle_kernel_options options = {.size = sizeof options, .text = text};
    const raddle_status status = raddle_kernel_create(device, "probe.cl", "probe", &options, &kernel);
    raddle_kernel_free(kernel);
    return status;
}

TEST(what_has_no_meaning_or_cannot_be_given_does_not_compile) {
    static const char *const statements[] = {
        "rd_atomic_load(flag, RD_RELEASE, RD_GROUP)",     "rd_atomic_load(flag, RD_ACQ_REL, RD_GROUP)",
        "rd_atomic_store(flag, 1, RD_ACQUIRE, RD_GROUP)", "rd_atomic_store(flag, 1, RD_ACQ_REL, RD_GROUP)",
        "rd_atomic_min(flag, 1, RD_GROUP, RD_RELAXED)",   "rd_fence(RD_RELAXED, RD_GROUP)"};
    if (!strcmp(raddle_device_describe(device)->name, "cpu")) skip();
    OK(compile("rd_atomic_load(flag, RD_ACQUIRE, RD_GROUP)"));
    for (int i = 0; i < RD_COUNT(statements); i++) FAILS(compile(statements[i]), RADDLE_DEVICE_FAILED, "array");
    assert_int_equal(compile("rd_fence(RD_RELEASE, RD_DEVICE)") == RADDLE_OK, has(HAS_DEVICE_ORDER));
    int64_t failed;
    if (!has(HAS_DEVICE_ORDER)) FAILS(raddle_ordering_litmus(device, NULL, &failed), RADDLE_UNAVAILABLE, "no order");
}

#define WITH_BUFFERS(test) cmocka_unit_test_setup_teardown(test, take_buffers, give_buffers_back)

int main(void) {
    const struct CMUnitTest tests[] = {WITH_BUFFERS(each_operation_on_32_bits),
                                       WITH_BUFFERS(each_operation_on_64_bits),
                                       WITH_BUFFERS(the_last_group_sees_every_part_launch_after_launch),
                                       WITH_BUFFERS(a_flag_hands_a_row_from_group_to_group),
                                       WITH_BUFFERS(a_flag_in_shared_memory_publishes_global_data),
                                       WITH_BUFFERS(what_has_no_meaning_or_cannot_be_given_does_not_compile)};
    RUN_ON_DEVICE(tests);
}
