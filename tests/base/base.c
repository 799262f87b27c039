/* Sized structs, conversions, the thread pool and the lock. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/error.h"
#include "base/lock.h"
#include "base/pool.h"
#include "base/sizes.h"
#include "support/harness.h"

TEST(older_and_newer_programs_structs_are_read) {
    uint32_t ours[3], older[2] = {8, 5}, newer[4] = {16, 5, 6, 0};
    OK(rd_read_sized(ours, sizeof ours, older, "options"));
    assert_memory_equal(ours, ((uint32_t[]){12, 5, 0}), sizeof ours);
    OK(rd_read_sized(ours, sizeof ours, newer, "options"));
    assert_memory_equal(ours, ((uint32_t[]){12, 5, 6}), sizeof ours);
    newer[3] = 1;
    FAILS(rd_read_sized(ours, sizeof ours, newer, "options"), RADDLE_UNAVAILABLE, "options sets a field");
    FAILS(rd_read_sized(ours, sizeof ours, (uint32_t[]){0}, "options"), RADDLE_INVALID, "sizeof(options)");
    OK(rd_write_sized(newer, (uint32_t[]){12, 7, 8}, sizeof ours, "info"));
    assert_memory_equal(newer, ((uint32_t[]){16, 7, 8, 0}), sizeof newer);
    OK(rd_write_sized(older, (uint32_t[]){12, 7, 8}, sizeof ours, "info"));
    assert_memory_equal(older, ((uint32_t[]){8, 7}), sizeof older);
}

static raddle_status convert(const void *from, raddle_type from_type, void *to, raddle_type to_type) {
    const raddle_array source = raddle_host_array(from, from_type, 1, 1), target = raddle_host_array(to, to_type, 1, 1);
    return raddle_array_convert(&source, &target);
}

static uint16_t narrowed(double value, raddle_type type) {
    uint16_t bits;
    OK(convert(&value, RADDLE_F64, &bits, type));
    return bits;
}

/* Every finite value comes back, and a tie between neighbours goes to the even one. */
TEST(narrow_floats_round_to_nearest_even) {
    for (raddle_type type = RADDLE_F16; type <= RADDLE_BF16; type++) {
        const uint16_t infinity = type == RADDLE_F16 ? 0x7c00 : 0x7f80;
        for (uint16_t bits = 0, next = 1; next < infinity; bits++, next++) {
            double low, high;
            OK(convert(&bits, type, &low, RADDLE_F64));
            OK(convert(&next, type, &high, RADDLE_F64));
            assert_int_equal(narrowed(-low, type), bits | 0x8000);
            assert_int_equal(narrowed((low + high) / 2, type), bits % 2 ? next : bits);
            assert_int_equal(narrowed(nextafter((low + high) / 2, high), type), next);
        }
        assert_int_equal(narrowed(1e300, type), infinity);
        assert_true((narrowed(NAN, type) & 0x7fff) > infinity);
    }
    assert_int_equal(narrowed(1, RADDLE_F16), 0x3c00);
    assert_int_equal(narrowed(65520, RADDLE_F16), 0x7c00);
}

TEST(integers_convert_exactly_or_not_at_all) {
    int64_t wide = (INT64_C(1) << 60) + (INT64_C(1) << 36) + 1, out;
    float nearest;
    OK(convert(&wide, RADDLE_I64, &nearest, RADDLE_F32));
    assert_true(nearest == 0x1.000002p60F);
    OK(convert(&wide, RADDLE_I64, &out, RADDLE_I64));
    assert_int_equal(out, wide);
    FAILS(convert(&wide, RADDLE_I64, &out, RADDLE_I32), RADDLE_INVALID, "does not fit i32");
    FAILS(convert(&(float){256}, RADDLE_F32, &out, RADDLE_U8), RADDLE_INVALID, "256, in row 0");
    FAILS(convert(&(float){0.5F}, RADDLE_F32, &out, RADDLE_I8), RADDLE_INVALID, "0.5");
    FAILS(convert(&(float){NAN}, RADDLE_F32, &out, RADDLE_I64), RADDLE_INVALID, "nan");
}

enum { OUTER = 37, INNER = 53, REPEATS = 40, CALLERS = 3 };

static rd_pool *pool;
static atomic_int visits[OUTER][INNER];

static void visit(void *row, int64_t task) { atomic_fetch_add((atomic_int *)row + task, 1); }

static void visit_row(void *unused, int64_t task) {
    (void)unused;
    rd_pool_run(pool, INNER, visit, visits[task]);
}

static void *call_repeatedly(void *unused) {
    for (int repeat = 0; repeat < REPEATS; repeat++) rd_pool_run(pool, OUTER, visit_row, NULL);
    return unused;
}

TEST(nested_loops_from_many_threads_run_each_task_once) {
    FAILS(rd_pool_create(RD_MAX_THREADS + 1, &pool), RADDLE_INVALID, "at most 4096");
    OK(rd_pool_create(5, &pool));
    pthread_t callers[CALLERS];
    for (int i = 0; i < CALLERS; i++) assert_int_equal(pthread_create(&callers[i], NULL, call_repeatedly, NULL), 0);
    for (int i = 0; i < CALLERS; i++) pthread_join(callers[i], NULL);
    rd_pool_free(pool);
    for (int i = 0; i < OUTER * INNER; i++)
        assert_int_equal(atomic_load(&visits[i / INNER][i % INNER]), CALLERS * REPEATS);
}

static int status_of_writing_in_a_child(rd_lock *lock) {
    const pid_t child = fork();
    if (child == 0) {
        alarm(20);
        _exit((int)rd_lock_to_write(lock));
    }
    int outcome;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    return WIFEXITED(outcome) ? WEXITSTATUS(outcome) : -1;
}

TEST(a_child_of_fork_never_waits_for_its_parents_lock) {
    SKIP_IF_FORK_IS_WATCHED();
    rd_lock lock;
    rd_lock_init(&lock);
    OK(rd_lock_to_read(&lock));
    assert_int_equal(rd_unlock(&lock, status_of_writing_in_a_child(&lock)), RADDLE_OK);
    OK(rd_lock_to_write(&lock));
    FAILS(rd_lock_to_read(&lock), RADDLE_INVALID, "callback");
    assert_int_equal(rd_unlock(&lock, status_of_writing_in_a_child(&lock)), RADDLE_UNAVAILABLE);
    rd_lock_destroy(&lock);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(older_and_newer_programs_structs_are_read),
                                       cmocka_unit_test(narrow_floats_round_to_nearest_even),
                                       cmocka_unit_test(integers_convert_exactly_or_not_at_all),
                                       cmocka_unit_test(nested_loops_from_many_threads_run_each_task_once),
                                       cmocka_unit_test(a_child_of_fork_never_waits_for_its_parents_lock)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
