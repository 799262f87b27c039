/* The device interface and the dialect, on each back end. */
#include <glob.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "base/half.h"
#include "base/sizes.h"
#include "device/kernel.h"
#include "support/harness.h"
#include "support/oracle.h"

extern const rd_source rd_probe_source;

static rd_queue *queue;
static rd_buffer buffer;

static void take(int64_t bytes) {
    OK(rd_queue_take(device, &queue));
    OK(rd_buffer_create(device, bytes, 1, &buffer));
    OK(rd_fill(queue, &buffer, 0, 0, bytes));
}

static void read_and_give_back(void *to) {
    OK(rd_download(queue, to, &buffer, 0, buffer.bytes));
    OK(rd_queue_return(queue, RADDLE_OK));
    rd_buffer_free(device, &buffer);
}

static const rd_kernel *probe(const char *name) {
    const rd_kernel *kernel;
    OK(rd_kernel_get(device, &rd_probe_source, name, NULL, &kernel));
    return kernel;
}

static bool is_cpu(void) { return strcmp(raddle_device_describe(device)->name, "cpu") == 0; }

/* Sizes on both sides of the switch to pinned stages, and of a stage. */
TEST(transfers_move_exactly_their_bytes) {
    static const int64_t sizes[] = {1, 1000, 600001, 13 * RD_MIB + 5, 53 * RD_MIB + 3};
    for (int i = 0; i < RD_COUNT(sizes); i++) {
        const int64_t size = sizes[i];
        uint8_t *sent = zeroed(size + 1, 1), *expected = zeroed(2 * size + 9, 1), *got = zeroed(2 * size + 9, 1);
        for (int64_t at = 0; at <= size; at++) sent[at] = (uint8_t)(at % 251 + 1);
        take(2 * size + 9);
        OK(rd_upload(queue, &buffer, 3, sent + 1, size));
        OK(rd_copy(queue, &buffer, size + 7, &buffer, 3, size));
        OK(rd_fill(queue, &buffer, 1, 0xee, 1));
        FAILS(rd_upload(queue, &buffer, size + 10, sent, size), RADDLE_INVALID, "do not lie in");
        memcpy(expected + 3, sent + 1, (size_t)size);
        memcpy(expected + size + 7, sent + 1, (size_t)size);
        expected[1] = 0xee;
        read_and_give_back(got);
        assert_int_equal(memcmp(got, expected, (size_t)(2 * size + 9)), 0);
        free(sent), free(expected), free(got);
    }
}

TEST(a_grid_of_any_size_visits_each_item_once) {
    static uint32_t visits[1003];
    const int64_t count = RD_COUNT(visits) - 1;
    const uint8_t step = 3;
    take(sizeof visits);
    for (int64_t groups = 1; groups < 2000; groups *= 7)
        OK(rd_launch(queue, probe("visit"), groups, RD_VALUE(count), RD_VALUE(step), RD_BUFFER(buffer)));
    read_and_give_back(visits);
    for (int i = 0; i <= count; i++) assert_int_equal(visits[i], i < count ? 4 * step : 0);
}

TEST(a_barrier_orders_shared_memory) {
    uint32_t values[700];
    const int64_t runs = 7;
    for (uint32_t i = 0; i < 700; i++) values[i] = i;
    take(sizeof values);
    OK(rd_upload(queue, &buffer, 0, values, sizeof values));
    OK(rd_launch(queue, probe("reverse"), 3, RD_VALUE(runs), RD_BUFFER(buffer)));
    read_and_give_back(values);
    for (int i = 0; i < 700; i++) assert_int_equal(values[i], i / 100 * 100 + 99 - i % 100);
}

TEST(atomics_lose_nothing) {
    const int64_t count = 90000;
    uint32_t totals[2];
    take(sizeof totals);
    OK(rd_launch(queue, probe("add_up"), 500, RD_VALUE(count), RD_BUFFER(buffer)));
    read_and_give_back(totals);
    assert_int_equal(totals[0], count * (count - 1) / 2);
    assert_int_equal(totals[1], 0xfffff);
}

TEST(only_rd_fma_fuses) {
    const float a = 1 + 0x1p-13F, b = -(1 + 0x1p-12F);
    const uint32_t bytes = 0x80ff7f03;
    uint32_t out[4];
    take(sizeof out);
    OK(rd_launch(queue, probe("compute"), 1, RD_VALUE(a), RD_VALUE(b), RD_VALUE(bytes), RD_BUFFER(buffer)));
    read_and_give_back(out);
    assert_int_equal(out[0], 0);
    assert_int_equal(out[1], rd_float_to_bits(0x1p-26F));
    assert_int_equal(out[2], 1000 + 3 * 2 + 127 * 127 - 1 + 128 * 128);
    assert_int_equal(out[3], 9);
}

TEST(every_half_widens_exactly) {
    static float out[65536];
    take(sizeof out);
    OK(rd_launch(queue, probe("widen_halves"), 9, RD_BUFFER(buffer)));
    read_and_give_back(out);
    for (int bits = 0; bits < 65536; bits++) {
        const int exponent = bits >> 10 & 31, fraction = bits & 1023;
        const float magnitude = exponent == 31
                                    ? INFINITY
                                    : ldexpf((float)(fraction + (exponent ? 1024 : 0)), (exponent ? exponent : 1) - 25);
        if (exponent == 31 && fraction) assert_true(isnan(out[bits]));
        else assert_int_equal(rd_float_to_bits(out[bits]), rd_float_to_bits(bits >> 15 ? -magnitude : magnitude));
    }
}

TEST(mistakes_in_a_kernel_or_a_launch_are_errors) {
    const rd_source broken = {.name = "broken",
                              .text = "RD_KERNEL(32) void run(RD_GLOBAL u32 *out) { *out = undeclared_name; }"};
    const rd_kernel *kernel;
    assert_int_not_equal(rd_kernel_get(device, &rd_probe_source, "absent", NULL, &kernel), RADDLE_OK);
    assert_non_null(strstr(raddle_last_error(), "kernel absent of probe"));
    if (is_cpu()) {
        uint32_t word = 0;
        take(sizeof word);
        FAILS(rd_launch(queue, probe("add_up"), 1, RD_VALUE(word), RD_BUFFER(buffer)), RADDLE_INVALID,
              "other arguments");
        read_and_give_back(&word);
    } else {
        FAILS(rd_kernel_get(device, &broken, "run", NULL, &kernel), RADDLE_DEVICE_FAILED, "undeclared_name");
    }
}

static void write_file(const char *path, const char *mode, long offset, const char *text) {
    FILE *file = fopen(path, mode);
    assert_non_null(file);
    assert_int_equal(fseek(file, offset, SEEK_SET), 0);
    assert_true(fputs(text, file) >= 0);
    assert_int_equal(fclose(file), 0);
}

/* Opens the device anew with the variable set, checks that a kernel runs, and gives 100 * PACE + GROUP. */
static int64_t run_with(const char *variable, const char *value) {
    raddle_device *first = device;
    const char *current = getenv(variable);
    char *old = current ? strdup(current) : NULL;
    setenv(variable, value, 1);
    OK(raddle_device_open(NULL, NULL, &device));
    a_barrier_orders_shared_memory(NULL);
    const rd_kernel *kernel = probe("reverse");
    const int64_t chosen = 100 * rd_kernel_parameter(kernel, "PACE", 0) + rd_kernel_parameter(kernel, "GROUP", 0);
    raddle_device_close(device);
    device = first;
    if (old) setenv(variable, old, 1);
    else unsetenv(variable);
    free(old);
    return chosen;
}

TEST(tuned_values_are_used_unless_they_cannot_be) {
    char path[] = "/tmp/raddle-tuning-XXXXXX";
    assert_int_equal(close(mkstemp(path)), 0);
    write_file(path, "w", 0, "[any]\nprobe 3 any any GROUP=32 PACE=2\n");
    assert_int_equal(run_with("RADDLE_TUNING", path), is_cpu() ? 264 : 232);
    write_file(path, "w", 0, "[any]\nprobe 3 any any GROUP=48\n");
    assert_int_equal(run_with("RADDLE_TUNING", path), 164);
    write_file(path, "w", 0, "[opencl]\nprobe 3 any any GROUP=1048576\n");
    assert_int_equal(run_with("RADDLE_TUNING", path), 164);
    assert_int_equal(unlink(path), 0);
}

static ino_t inode_of(const char *path) {
    struct stat about;
    assert_int_equal(stat(path, &about), 0);
    return about.st_ino;
}

/* Storing an entry replaces its file, so the inode tells a hit from a miss. */
TEST(a_damaged_cache_costs_only_time) {
    if (is_cpu()) {
        print_message("the cpu compiles nothing at run time\n");
        skip();
    }
    char folder[] = "/tmp/raddle-cache-XXXXXX", pattern[64];
    assert_non_null(mkdtemp(folder));
    (void)snprintf(pattern, sizeof pattern, "%s/*", folder);
    run_with("RADDLE_CACHE", folder);
    glob_t found;
    assert_int_equal(glob(pattern, 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 1);
    const char *entry = found.gl_pathv[0];
    for (int damage = 0; damage < 3; damage++) {
        const ino_t before = inode_of(entry);
        if (damage == 1) write_file(entry, "r+", 300, "damage");
        if (damage == 2) assert_int_equal(truncate(entry, 100), 0);
        run_with("RADDLE_CACHE", folder);
        assert_int_equal(inode_of(entry) != before, damage > 0);
    }
    run_with("RADDLE_CACHE", entry); /* no folder can be made there */
    assert_int_equal(unlink(entry), 0);
    assert_int_equal(rmdir(folder), 0);
    globfree(&found);
}

TEST(drivers_leave_the_programs_signals_alone) {
    static const int signals[] = {SIGINT, SIGTERM, SIGHUP, SIGUSR1, SIGXCPU};
    for (int i = 0; i < RD_COUNT(signals); i++) {
        struct sigaction action;
        assert_int_equal(sigaction(signals[i], NULL, &action), 0);
        assert_true(action.sa_handler == SIG_DFL || action.sa_handler == SIG_IGN);
    }
}

static void note_device(void *seen, const raddle_device_info *info) {
    assert_true(info->problem ? *info->problem : info->compute_units > 0 && info->memory_bytes > 0);
    if (!strcmp(info->name, raddle_device_describe(device)->name)) *(int *)seen += info->problem ? 100 : 1;
}

TEST(devices_are_listed_and_bad_names_explained) {
    int seen = 0;
    raddle_device *other;
    OK(raddle_device_list(note_device, &seen));
    assert_int_equal(seen, 1);
    FAILS(raddle_device_open("tpu", NULL, &other), RADDLE_INVALID, "cpu, cuda[:N] or opencl[:N]");
    FAILS(raddle_device_open("cuda:x", NULL, &other), RADDLE_INVALID, "\"cuda:x\"");
    FAILS(raddle_device_open("opencl:99", NULL, &other), RADDLE_UNAVAILABLE, "opencl:99");
    assert_null(other);
    OK(raddle_device_open("CPU", &(raddle_device_options){sizeof(raddle_device_options), .threads = 5}, &other));
    assert_int_equal(raddle_device_describe(other)->compute_units, 5);
    raddle_device_close(other);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(transfers_move_exactly_their_bytes),
                                       cmocka_unit_test(a_grid_of_any_size_visits_each_item_once),
                                       cmocka_unit_test(a_barrier_orders_shared_memory),
                                       cmocka_unit_test(atomics_lose_nothing),
                                       cmocka_unit_test(only_rd_fma_fuses),
                                       cmocka_unit_test(every_half_widens_exactly),
                                       cmocka_unit_test(mistakes_in_a_kernel_or_a_launch_are_errors),
                                       cmocka_unit_test(tuned_values_are_used_unless_they_cannot_be),
                                       cmocka_unit_test(a_damaged_cache_costs_only_time),
                                       cmocka_unit_test(drivers_leave_the_programs_signals_alone),
                                       cmocka_unit_test(devices_are_listed_and_bad_names_explained)};
    RUN_ON_DEVICE(tests);
}
