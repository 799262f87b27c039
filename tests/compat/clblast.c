/* A program that is compiled against CLBlast's header and linked to CLBlast. The loader's path decides which library it
 * gets, and both must pass: where CLBlast lacks a routine or has a known fault, it says so. */
#define CL_TARGET_OPENCL_VERSION 120
#include <dlfcn.h>
#include <math.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdlib.h>

#include <cblas-netlib.h>
#include <clblast_c.h>

#include "support/harness.h"

enum { M = 4, N = 5, K = 3, LD = 7, ARRAYS = 3, NUMBERS = 128, BYTES = NUMBERS * sizeof(double) };

static bool is_ours;
static cl_device_id id;
static cl_context context;
static cl_command_queue queue;
static cl_mem buffers[ARRAYS];
static void *host[ARRAYS];
static int layout, trans, transb, uplo, diag, side;

static int turn(int turned) { return trans == CblasNoTrans ? trans : turned; }

#define IN_A ARRAY(0)
#define IN_B ARRAY(1)
#define IN_C ARRAY(2)
#define ALPHA SCALAR(2, -1)
#define BETA SCALAR(-3, 0.5)
#define BODY "compat/clblast_typed.h"
#include "each_type.h"

#define GIVES(status, call) assert_int_equal(call, status)
#define WORKS(call) GIVES(0, call)
#define ARRAY(number) buffers[number], 0
#define QUEUED &queue, NULL
#define FLOATS(...) ((float[]){__VA_ARGS__})
#define PUT(number, values) put(number, values, sizeof(values))
#define HOLDS(number, values) holds(number, values, sizeof(values))

static void put(int number, const void *values, size_t bytes) {
    WORKS(clEnqueueWriteBuffer(queue, buffers[number], CL_TRUE, 0, bytes, values, 0, NULL, NULL));
}

static void holds(int number, const void *values, size_t bytes) {
    char found[BYTES];
    WORKS(clEnqueueReadBuffer(queue, buffers[number], CL_TRUE, 0, bytes, found, 0, NULL, NULL));
    assert_memory_equal(found, values, bytes);
}

static double number_at(const void *numbers, bool is_single, int i) {
    return is_single ? ((const float *)numbers)[i] : ((const double *)numbers)[i];
}

static void fill_arrays(bool is_single) {
    static unsigned short state[3];
    for (int array = 0; array < ARRAYS; array++) {
        for (int i = 0; i < NUMBERS; i++) {
            if (is_single) ((float *)host[array])[i] = (float)(1 + erand48(state));
            else ((double *)host[array])[i] = 1 + erand48(state);
        }
        put(array, host[array], BYTES);
    }
}

/* The read waits for the event alone, on a queue of its own. */
static void compare_arrays(const char *name, bool is_single, cl_event done) {
    cl_command_queue reader = clCreateCommandQueue(context, id, 0, NULL);
    WORKS(clFlush(queue));
    for (int array = 0; array < ARRAYS; array++) {
        double found[NUMBERS];
        WORKS(clEnqueueReadBuffer(reader, buffers[array], CL_TRUE, 0, BYTES, found, 1, &done, NULL));
        for (int i = 0; i < NUMBERS; i++) {
            const double ours = number_at(found, is_single, i), wanted = number_at(host[array], is_single, i);
            if (!(fabs(ours - wanted) <= (is_single ? 1e-4 : 1e-12) * (1 + fabs(wanted))))
                fail_msg("%s(%d %d %d %d %d): number %d of array %d is %g, not %g", name, layout, trans, uplo, diag,
                         side, i, array, ours, wanted);
        }
    }
    WORKS(clReleaseEvent(done));
    WORKS(clReleaseCommandQueue(reader));
}

static void choose_options(int bits) {
    layout = CblasRowMajor + bits % 2;
    trans = CblasNoTrans + bits % 3;
    transb = CblasNoTrans + bits / 2 % 3;
    uplo = CblasUpper + bits / 2 % 2;
    diag = CblasNonUnit + bits / 3 % 2;
    side = CblasLeft + bits / 4 % 2;
}

static void compare_calls(const char *on_host(int), CLBlastStatusCode on_device(int, cl_event *), bool is_single) {
    for (int which = 0, options = 0;; options = (options + 1) % 6, which += !options) {
        choose_options(options);
        fill_arrays(is_single);
        const char *name = on_host(which);
        if (!name) return;
        cl_event done;
        const CLBlastStatusCode status = on_device(which, &done);
        if (status == CLBlastNotImplemented && !is_ours) continue;
        if (status) fail_msg("%s gave status %d", name, status);
        compare_arrays(name, is_single, done);
    }
}

TEST(routines_match_the_reference) {
    compare_calls(on_host_s, on_device_S, true);
    compare_calls(on_host_z, on_device_Z, false);
    if (!is_ours) return; /* it would compile for minutes */
    compare_calls(on_host_d, on_device_D, false);
    compare_calls(on_host_c, on_device_C, true);
}

TEST(reductions_write_one_element) {
    PUT(0, FLOATS(0, -8, 0, 2, 0, 5, 0, -4, 0, -6, 0, -12));
    PUT(2, FLOATS(9, 9, 9, 9, 9, 9, 9, 9, 9, 9));
    WORKS(CLBlastSdot(2, buffers[2], 1, buffers[0], 1, 2, buffers[0], 3, 4, QUEUED));
    WORKS(CLBlastSnrm2(6, buffers[2], 2, buffers[0], 1, 2, QUEUED));
    WORKS(CLBlastSasum(6, buffers[2], 3, buffers[0], 1, 2, QUEUED));
    WORKS(CLBlastSsum(6, buffers[2], 4, buffers[0], 1, 2, QUEUED));
    HOLDS(2, FLOATS(9, -24, 17, 37, -23, 9));
    PUT(0, FLOATS(3, -8, 5, -1, 2));
    WORKS(CLBlastiSamax(5, buffers[2], 0, IN_A, 1, QUEUED));
    WORKS(CLBlastiSmax(5, buffers[2], 1, IN_A, 1, QUEUED));
    WORKS(CLBlastiSamin(5, buffers[2], 2, IN_A, 1, QUEUED));
    WORKS(CLBlastiSmin(5, buffers[2], 3, IN_A, 1, QUEUED));
    HOLDS(2, ((unsigned[]){1, 2, 3, 1}));
    if (!is_ours) return; /* CLBlast 1.5.3 gives the place in the buffer */
    WORKS(CLBlastiSamin(2, buffers[2], 0, buffers[0], 1, 2, QUEUED));
    HOLDS(2, ((unsigned[]){1}));
}

TEST(complex_reductions_write_complex_elements) {
    PUT(0, FLOATS(1, 2, -2, 4));
    PUT(2, FLOATS(9, 9, 9, 9, 9, 9, 9, 9, 9, 9));
    WORKS(CLBlastCdotu(1, buffers[2], 0, buffers[0], 0, 1, buffers[0], 1, 1, QUEUED));
    WORKS(CLBlastCdotc(1, buffers[2], 1, buffers[0], 0, 1, buffers[0], 1, 1, QUEUED));
    WORKS(CLBlastScnrm2(2, buffers[2], 2, buffers[0], 0, 1, QUEUED));
    WORKS(CLBlastScasum(2, buffers[2], 3, buffers[0], 0, 1, QUEUED));
    WORKS(CLBlastScsum(2, buffers[2], 4, buffers[0], 0, 1, QUEUED));
    HOLDS(2, FLOATS(-10, 0, 6, 8, 5, 9, 9, 9, -1, 6));
}

TEST(extras) {
    PUT(0, FLOATS(1, 2, 3, 4, 5, 6));
    PUT(2, FLOATS(1, 1, 1, 1, 1, 1));
    WORKS(CLBlastShad(2, 2, buffers[0], 0, 1, buffers[0], 2, 2, 3, buffers[2], 1, 2, QUEUED));
    HOLDS(2, FLOATS(1, 9, 1, 23, 1, 1));
    WORKS(CLBlastSomatcopy(CLBlastLayoutRowMajor, CLBlastTransposeYes, 2, 3, 2, IN_A, 3, IN_C, 2, QUEUED));
    HOLDS(2, FLOATS(2, 8, 4, 10, 6, 12));
}

#define PLAIN CLBlastLayoutColMajor, CLBlastTransposeNo, CLBlastTransposeNo

TEST(batches) {
    const size_t forward[] = {0, 2}, backward[] = {2, 0}, results[] = {1, 0};
    PUT(0, FLOATS(1, 2, 3, 4));
    PUT(1, FLOATS(5, 6, 7, 8));
    PUT(2, FLOATS(1, 1, 1, 1));
    WORKS(CLBlastSaxpyBatched(2, FLOATS(1, 10), buffers[0], forward, 1, buffers[2], backward, 1, 2, QUEUED));
    HOLDS(2, FLOATS(31, 41, 2, 3));
    WORKS(CLBlastSgemmBatched(PLAIN, 1, 1, 2, FLOATS(1, 2), buffers[0], forward, 1, buffers[1], backward, 2,
                              FLOATS(0, 1), buffers[2], results, 1, 2, QUEUED));
    HOLDS(2, FLOATS(109, 23, 2, 3));
    WORKS(CLBlastSgemmStridedBatched(PLAIN, 1, 1, 2, 1, IN_A, 1, 2, IN_B, 2, 0, 1, buffers[2], 1, 1, 2, 2, QUEUED));
    HOLDS(2, FLOATS(109, 40, 2, 42));
    size_t bytes = 1;
    WORKS(CLBlastSGemmTempBufferSize(PLAIN, 1, 1, 2, 0, 1, 0, 2, 0, 1, &queue, &bytes));
    assert_int_equal(bytes, 0);
    WORKS(CLBlastSgemmWithTempBuffer(PLAIN, 1, 1, 2, 1, IN_A, 1, IN_B, 2, 0, IN_C, 1, QUEUED, NULL));
    HOLDS(2, FLOATS(17));
}

TEST(bad_arguments_have_their_codes) {
    const size_t floats = BYTES / sizeof(float), offsets[] = {0, floats};
    GIVES(CLBlastInvalidDimension, CLBlastSaxpy(0, 1, IN_A, 1, IN_C, 1, QUEUED));
    GIVES(CLBlastInvalidIncrementX, CLBlastSaxpy(2, 1, IN_A, 0, IN_C, 1, QUEUED));
    GIVES(CLBlastInvalidIncrementY, CLBlastSaxpy(2, 1, IN_A, 1, IN_C, 0, QUEUED));
    GIVES(CLBlastInvalidVectorY, CLBlastSaxpy(2, 1, IN_A, 1, NULL, 0, 1, QUEUED));
    GIVES(CLBlastInsufficientMemoryX, CLBlastSaxpy(2, 1, IN_A, floats, IN_C, 1, QUEUED));
    WORKS(CLBlastSaxpy(2, 1, IN_A, floats - 1, IN_C, 1, QUEUED));
    GIVES(CLBlastInsufficientMemoryScalar, CLBlastSdot(2, buffers[2], floats, IN_A, 1, IN_B, 1, QUEUED));
    GIVES(CLBlastInvalidDimension, CLBlastSgemm(PLAIN, 2, 2, 0, 1, IN_A, 2, IN_B, 2, 0, IN_C, 2, QUEUED));
    GIVES(CLBlastInvalidLeadDimA, CLBlastSgemm(PLAIN, 2, 2, 2, 1, IN_A, 1, IN_B, 2, 0, IN_C, 2, QUEUED));
    GIVES(CLBlastInvalidLeadDimC, CLBlastSgemm(PLAIN, 2, 2, 2, 1, IN_A, 2, IN_B, 2, 0, IN_C, 1, QUEUED));
    GIVES(CLBlastInvalidMatrixB, CLBlastSgemm(PLAIN, 2, 2, 2, 1, IN_A, 2, NULL, 0, 2, 0, IN_C, 2, QUEUED));
    GIVES(CLBlastInsufficientMemoryC, CLBlastSgemm(PLAIN, 2, 2, 2, 1, IN_A, 2, IN_B, 2, 0, IN_C, floats - 1, QUEUED));
    GIVES(CLBlastInsufficientMemoryY,
          CLBlastSaxpyBatched(1, FLOATS(1, 1), buffers[0], (size_t[2]){0}, 1, buffers[2], offsets, 1, 2, QUEUED));
    GIVES(CLBlastInvalidBatchCount,
          CLBlastSaxpyBatched(1, FLOATS(1), buffers[0], offsets, 1, buffers[2], offsets, 1, 0, QUEUED));
    GIVES(CLBlastInvalidCommandQueue, CLBlastSaxpy(2, 1, IN_A, 1, IN_C, 1, &(cl_command_queue){NULL}, NULL));
}

TEST(housekeeping) {
    const char *names[] = {"WGS1", "WGS2", "WPT"};
    const size_t values[] = {8, 8, 1};
    WORKS(CLBlastOverrideParameters(id, "Xger", CLBlastPrecisionSingle, 3, names, values));
    GIVES(CLBlastMissingOverrideParameter,
          CLBlastOverrideParameters(id, "Xger", CLBlastPrecisionSingle, 2, names, values));
    GIVES(is_ours ? CLBlastInvalidOverrideKernel : CLBlastDatabaseError,
          CLBlastOverrideParameters(id, "Xer", CLBlastPrecisionSingle, 3, names, values));
    if (is_ours) WORKS(CLBlastFillCache(id));
    WORKS(CLBlastClearCache());
    PUT(2, FLOATS(1, 2));
    WORKS(CLBlastSscal(2, 3, IN_C, 1, QUEUED));
    HOLDS(2, FLOATS(3, 6));
}

TEST(what_only_ours_does) {
    if (!is_ours) skip();
    PUT(0, FLOATS(0, 2, 0, 0));
    WORKS(CLBlastSrotg(buffers[0], 0, buffers[0], 1, buffers[0], 2, buffers[0], 3, QUEUED));
    HOLDS(0, FLOATS(2, 1, 0, 1));
    PUT(0, FLOATS(2, 2, 3, 3, 9, 9, 9, 9, 9));
    WORKS(CLBlastSrotmg(buffers[0], 0, buffers[0], 1, buffers[0], 2, buffers[0], 3, buffers[0], 4, QUEUED));
    HOLDS(0, FLOATS(1, 1, 6, 3, 1, 1, 9, 9, 1));
    PUT(2, FLOATS(1, 2, 5, 7));
    WORKS(CLBlastSrotm(2, IN_C, 1, buffers[2], 2, 1, buffers[0], 4, QUEUED));
    HOLDS(2, FLOATS(6, 9, 4, 5));
    enum { ONE = 0x3c00, TWO = 0x4000, THREE = 0x4200, SEVEN = 0x4700 }; /* in half precision, which PoCL lacks */
    PUT(0, ((cl_half[]){THREE, ONE}));
    WORKS(CLBlastHaxpy(1, TWO, IN_A, 1, buffers[0], 1, 1, QUEUED));
    HOLDS(0, ((cl_half[]){THREE, SEVEN}));
    GIVES(CLBlastInsufficientMemoryX, CLBlastSaxpy(3, 1, IN_A, (size_t)-1, IN_C, 1, QUEUED));
    GIVES(CLBlastInvalidValue, CLBlastSger(0, 1, 1, 1, IN_A, 1, IN_B, 1, IN_C, 1, QUEUED));
    GIVES(CLBlastNotImplemented,
          CLBlastSim2col(CLBlastKernelModeConvolution, 1, 1, 1, 1, 1, 0, 0, 1, 1, 1, 1, IN_A, IN_C, QUEUED));
}

/* Nothing may run before the gate opens, though the call returns. */
TEST(work_waits_its_turn_on_any_queue) {
    if (!is_ours) skip();
    for (cl_command_queue_properties unordered = 0; unordered <= CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE; unordered++) {
        cl_command_queue own = clCreateCommandQueue(context, id, unordered, NULL);
        cl_event gate = clCreateUserEvent(context, NULL), done;
        const float values[] = {4, 5};
        if (!own) continue;
        WORKS(CLBlastSscal(2, 3, IN_C, 1, &own, NULL));
        WORKS(clFinish(own));
        WORKS(clEnqueueWriteBuffer(own, buffers[2], CL_FALSE, 0, sizeof values, values, 1, &gate, NULL));
        WORKS(CLBlastSscal(2, 3, IN_C, 1, &own, &done));
        WORKS(clSetUserEventStatus(gate, CL_COMPLETE));
        WORKS(clWaitForEvents(1, &done));
        HOLDS(2, FLOATS(12, 15));
        WORKS(clReleaseEvent(gate) | clReleaseEvent(done) | clReleaseCommandQueue(own));
    }
}

enum { THREADS = 3, QUEUES = 20 };

/* More queues than the library keeps, and one that all threads share. */
static void *count_up(void *place) {
    const size_t at = *(size_t *)place;
    int failures = 0;
    for (int i = 0; i < QUEUES; i++) {
        cl_command_queue own = clCreateCommandQueue(context, id, 0, NULL), *used = i % 2 ? &queue : &own;
        failures |= CLBlastSaxpy(1, 1, buffers[at], 0, 1, buffers[at], 1, 1, used, NULL) | clFinish(*used);
        failures |= clReleaseCommandQueue(own);
    }
    return failures ? place : NULL;
}

TEST(threads_share_queues_and_contexts) {
    if (!is_ours) skip();
    pthread_t threads[THREADS];
    size_t places[THREADS] = {0, 1, 2};
    for (int i = 0; i < THREADS; i++) PUT(i, FLOATS(1, 0));
    for (int i = 0; i < THREADS; i++) WORKS(pthread_create(&threads[i], NULL, count_up, &places[i]));
    for (int i = 0; i < THREADS; i++) {
        void *failed;
        pthread_join(threads[i], &failed);
        assert_null(failed);
        HOLDS(i, FLOATS(1, QUEUES));
    }
}

static cl_device_id find_device(cl_device_type type) {
    enum { MOST = 16 };
    cl_platform_id platforms[MOST] = {0};
    cl_device_id found;
    (void)clGetPlatformIDs(MOST, platforms, NULL);
    for (int i = 0; i < MOST && platforms[i]; i++)
        if (!clGetDeviceIDs(platforms[i], type, 1, &found, NULL)) return found;
    return NULL;
}

/* The argument is the library that it must have been given: "ours" or "theirs". */
int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(routines_match_the_reference),
        cmocka_unit_test(reductions_write_one_element),
        cmocka_unit_test(complex_reductions_write_complex_elements),
        cmocka_unit_test(extras),
        cmocka_unit_test(batches),
        cmocka_unit_test(bad_arguments_have_their_codes),
        cmocka_unit_test(housekeeping),
        cmocka_unit_test(what_only_ours_does),
        cmocka_unit_test(work_waits_its_turn_on_any_queue),
        cmocka_unit_test(threads_share_queues_and_contexts),
    };
    is_ours = dlsym(RTLD_DEFAULT, "raddle_version") != NULL;
    if (count != 2 || is_ours != !strcmp(arguments[1], "ours")) return puts("failed: it got the other library"), 1;
    if (!is_ours && !getenv("RADDLE_LONG_TESTS")) return puts("skipped: RADDLE_LONG_TESTS is not set"), SKIPPED;
    id = find_device(CL_DEVICE_TYPE_GPU);
    if (!id) id = find_device(CL_DEVICE_TYPE_ALL);
    if (!id) return puts("skipped: there is no OpenCL device"), SKIPPED;
    context = clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    queue = clCreateCommandQueue(context, id, 0, NULL);
    for (int i = 0; i < ARRAYS; i++) {
        buffers[i] = clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
        host[i] = calloc(1, BYTES);
    }
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
