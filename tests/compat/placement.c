/* Where libblas.so.3 sends its calls. This program stands between it and Raddle, and offers a second CPU device as the
 * GPU. The choice is made once in a process, so each test is a child. */
#include <dlfcn.h>
#include <pthread.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cblas-netlib.h>

#include "support/harness.h"

#define NEXT(function) ((__typeof__(&(function)))dlsym(RTLD_NEXT, #function))
#define EXPECT(condition)                                                                                              \
    do {                                                                                                               \
        if (!(condition)) _exit(fprintf(stderr, "line %d: %s\n", __LINE__, #condition) ? 1 : 2);                       \
    } while (0)

enum { LARGE = 2048, THREADS = 4, SIDE = 150 };

static raddle_device *gpu;
static _Thread_local raddle_queue *gpu_queue;
static bool has_gpu = true;
static raddle_status gpu_status;
static atomic_int searches, gpu_calls, cpu_calls;

raddle_status raddle_device_open(const char *name, const raddle_device_options *options, raddle_device **out) {
    if (name) return NEXT(raddle_device_open)(name, options, out);
    searches++;
    const raddle_status status = NEXT(raddle_device_open)(has_gpu ? "cpu" : "no such", options, out);
    gpu = *out;
    return status;
}

const raddle_device_info *raddle_device_describe(const raddle_device *which) {
    static const raddle_device_info pretended = {.name = "pretended", .compute_units = 1, .is_gpu = 1};
    return which == gpu ? &pretended : NEXT(raddle_device_describe)(which);
}

raddle_status raddle_queue_create(raddle_device *on, raddle_queue **out) {
    const raddle_status status = NEXT(raddle_queue_create)(on, out);
    if (on == gpu) gpu_queue = *out;
    return status;
}

/* Large products are counted, and not done. */
raddle_status raddle_blas_multiply(raddle_queue *queue, raddle_scalar alpha, const raddle_matrix *a,
                                   const raddle_matrix *b, raddle_scalar beta, const raddle_matrix *c,
                                   const raddle_blas_options *options) {
    ++*(queue == gpu_queue ? &gpu_calls : &cpu_calls);
    if (queue == gpu_queue && gpu_status != RADDLE_OK) return gpu_status;
    return c->rows >= LARGE ? RADDLE_OK : NEXT(raddle_blas_multiply)(queue, alpha, a, b, beta, c, options);
}

static void multiply_unseen(int m, int n, int k) {
    float none = 0;
    cblas_sgemm(CblasColMajor, CblasNoTrans, CblasNoTrans, m, n, k, 1, &none, m, &none, k, 0, &none, m);
}

static void multiply_large(void) { multiply_unseen(LARGE, LARGE, LARGE); }

static void *multiply_small(void *seed) {
    double *a = calloc((size_t)2 * SIDE * SIDE, sizeof *a), *c = a + (ptrdiff_t)SIDE * SIDE;
    const double value = *(const double *)seed;
    EXPECT(a);
    for (int i = 0; i < SIDE * SIDE; i++) a[i] = value;
    for (int round = 1; round <= 3; round++) {
        cblas_dgemm(CblasRowMajor, CblasTrans, CblasNoTrans, SIDE, SIDE, SIDE, 1, a, SIDE, a, SIDE, 1, c, SIDE);
        EXPECT(cblas_dasum(SIDE * SIDE, c, 1) == value * value * round * SIDE * SIDE * SIDE);
    }
    free(a);
    return NULL;
}

/* The child's wait status. */
static int in_child(void (*scenario)(void)) {
    const pid_t child = fork();
    if (!child) {
        scenario();
        _exit(0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    return status;
}

#define SCENARIO(name)                                                                                                 \
    static void name##_in_child(void);                                                                                 \
    TEST(name) { assert_int_equal(in_child(name##_in_child), 0); }                                                     \
    static void name##_in_child(void)

SCENARIO(only_a_large_product_starts_a_driver) {
    multiply_small(&(double){1});
    multiply_unseen(100 * LARGE, 100 * LARGE, 64); /* much work, but more traffic */
    multiply_unseen(LARGE, 512, 512);
    EXPECT(searches == 0 && !dlopen("libOpenCL.so.1", RTLD_LAZY | RTLD_NOLOAD));
    multiply_large();
    multiply_large();
    multiply_small(&(double){1});
    EXPECT(searches == 1 && gpu_calls == 2 && cpu_calls == 8);
}

SCENARIO(without_a_gpu_it_looks_once) {
    has_gpu = false;
    multiply_large();
    multiply_large();
    EXPECT(searches == 1 && cpu_calls == 2);
}

SCENARIO(the_cpu_does_what_the_gpu_cannot) {
    gpu_status = RADDLE_NO_MEMORY;
    multiply_large();
    gpu_status = RADDLE_DEVICE_FAILED;
    multiply_large();
    multiply_large();
    EXPECT(gpu_calls == 2 && cpu_calls == 3);
}

static void use_missing_device(void) {
    has_gpu = false;
    multiply_small(&(double){1});
}

static void expect_cpu(void) {
    gpu_calls = cpu_calls = 0;
    multiply_large();
    multiply_small(&(double){2});
    EXPECT(gpu_calls == 0 && cpu_calls == 4);
}

SCENARIO(a_named_device_gets_every_call_until_a_fork) {
    setenv("RADDLE_DEVICE", "cuda", 1);
    EXPECT(WTERMSIG(in_child(use_missing_device)) == SIGABRT);
    multiply_small(&(double){1});
    EXPECT(gpu_calls == 3 && cpu_calls == 0);
    EXPECT(in_child(expect_cpu) == 0);
}

SCENARIO(threads_and_forks) {
    pthread_t threads[THREADS];
    double seeds[THREADS] = {1, 2, 3, 4};
    for (int i = 0; i < THREADS; i++) EXPECT(!pthread_create(&threads[i], NULL, multiply_small, &seeds[i]));
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
    multiply_large();
    EXPECT(in_child(expect_cpu) == 0);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(only_a_large_product_starts_a_driver),
        cmocka_unit_test(without_a_gpu_it_looks_once),
        cmocka_unit_test(the_cpu_does_what_the_gpu_cannot),
        cmocka_unit_test(a_named_device_gets_every_call_until_a_fork),
        cmocka_unit_test(threads_and_forks),
    };
    unsetenv("RADDLE_DEVICE");
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
