/* Public queues and buffers: our own, and those adopted from the driver. */
#include <sys/wait.h>
#include <unistd.h>

#include "device/cuda/driver.h"
#include "device/opencl/driver.h"
#include "support/harness.h"

enum { BYTES = 16 };

static const char letters[BYTES] = "abcdefghijklmno";

static bool is_on(const char *backend) { return !strcmp(device->backend->name, backend); }

static void write_and_read(raddle_queue *queue, raddle_buffer *buffer) {
    char seen[6] = "";
    OK(raddle_buffer_write(queue, buffer, 0, letters, BYTES));
    OK(raddle_buffer_write(queue, buffer, 3, "XY", 2));
    OK(raddle_buffer_read(queue, seen, buffer, 1, 5));
    OK(raddle_queue_finish(queue));
    assert_string_equal(seen, "bcXYf");
}

/* Everything is freed on return, so the caller sees whether its own objects survive that. */
static void use_adopted(raddle_device *on, void *native_queue, void *native_memory) {
    raddle_queue *queue;
    raddle_buffer *buffer;
    OK(is_on("cpu") ? raddle_queue_create(on, &queue) : raddle_queue_adopt(on, native_queue, &queue));
    OK(raddle_buffer_adopt(on, native_memory, BYTES, &buffer));
    write_and_read(queue, buffer);
    raddle_buffer_free(buffer);
    raddle_queue_free(queue);
}

TEST(queues_and_buffers_keep_their_device) {
    raddle_device *own;
    raddle_queue *queue;
    raddle_buffer *buffer;
    OK(raddle_device_open(NULL, NULL, &own));
    OK(raddle_queue_create(own, &queue));
    OK(raddle_buffer_create(own, BYTES, &buffer));
    raddle_device_close(own);
    write_and_read(queue, buffer);
    raddle_queue_free(queue);
    raddle_buffer_free(buffer);
}

TEST(pinned_memory_grows_and_goes_both_ways) {
    rd_queue *queue;
    rd_buffer buffer;
    rd_pinned sent = {0}, received = {0};
    OK(rd_queue_take(device, &queue));
    OK(rd_buffer_create(device, BYTES, 1, &buffer));
    OK(rd_pinned_reserve(device, &sent, BYTES, 0));
    memcpy(sent.data, letters, BYTES);
    OK(rd_pinned_reserve(device, &sent, 1 << 20, BYTES));
    OK(rd_pinned_reserve(device, &received, BYTES, 0));
    OK(rd_send(queue, &buffer, &sent, BYTES));
    OK(rd_fill(queue, &buffer, 1, 'X', 2));
    OK(rd_receive(queue, &received, &buffer, BYTES));
    FAILS(rd_send(queue, &buffer, &sent, BYTES + 1), RADDLE_INVALID, "do not lie in");
    OK(rd_queue_return(queue, RADDLE_OK));
    assert_string_equal(received.data, "aXXdefghijklmno");
    rd_pinned_free(device, &sent);
    rd_pinned_free(device, &received);
    rd_buffer_free(device, &buffer);
}

TEST(bad_arguments_are_named) {
    raddle_device *other;
    raddle_queue *queue;
    raddle_buffer *buffer;
    char seen[BYTES];
    FAILS(raddle_queue_create(NULL, &queue), RADDLE_INVALID, "device");
    FAILS(raddle_buffer_create(device, -1, &buffer), RADDLE_INVALID, "bytes is -1");
    FAILS(raddle_buffer_create(device, INT64_MAX, &buffer), RADDLE_NO_MEMORY, "no room");
    FAILS(raddle_buffer_adopt(device, NULL, 1, &buffer), RADDLE_INVALID, "native");
    FAILS(raddle_device_adopt_opencl(NULL, seen, NULL, &other), RADDLE_INVALID, "context");
    OK(raddle_queue_create(device, &queue));
    OK(raddle_buffer_create(device, BYTES, &buffer));
    FAILS(raddle_buffer_write(queue, buffer, 1, letters, BYTES), RADDLE_INVALID, "do not lie in");
    FAILS(raddle_buffer_read(queue, seen, buffer, -1, 1), RADDLE_INVALID, "do not lie in");
    FAILS(raddle_buffer_read(queue, NULL, buffer, 0, 1), RADDLE_INVALID, "to is NULL");
    raddle_buffer_free(buffer);
    OK(raddle_device_open("cpu", NULL, &other));
    OK(raddle_buffer_create(other, BYTES, &buffer));
    FAILS(raddle_buffer_read(queue, seen, buffer, 0, 1), RADDLE_INVALID, "the same raddle_device");
    raddle_buffer_free(buffer);
    raddle_device_close(other);
    raddle_queue_free(queue);
}

TEST(a_child_can_use_only_the_cpu) {
    raddle_queue *queue;
    OK(raddle_queue_create(device, &queue));
    const pid_t child = fork();
    if (!child) {
        const raddle_status status = raddle_queue_finish(queue);
        raddle_queue_free(queue);
        _exit((int)status);
    }
    int status = -1;
    assert_int_equal(waitpid(child, &status, 0), child);
    assert_true(WIFEXITED(status));
    assert_int_equal(WEXITSTATUS(status), is_on("cpu") ? RADDLE_OK : RADDLE_UNAVAILABLE);
    raddle_queue_free(queue);
}

static void adopt_from_host(char seen[BYTES]) {
    raddle_queue *queue;
    FAILS(raddle_queue_adopt(device, NULL, &queue), RADDLE_INVALID, "no queues to adopt");
    use_adopted(device, NULL, seen);
}

static void adopt_from_cuda(char seen[BYTES]) {
    CUstream stream = NULL;
    rd_buffer memory;
    OK(rd_buffer_create(device, BYTES, 1, &memory));
    OK(RD_CUDA_IN(device, "create", rd_cuda.cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING)));
    use_adopted(device, NULL, memory.handle);
    use_adopted(device, stream, memory.handle);
    OK(RD_CUDA_IN(device, "read",
                  rd_cuda.cuMemcpyDtoHAsync_v2(seen, rd_cuda_address(memory.handle, 0), BYTES, stream)));
    OK(RD_CUDA_IN(device, "wait", rd_cuda.cuStreamSynchronize(stream)));
    OK(RD_CUDA_IN(device, "destroy", rd_cuda.cuStreamDestroy_v2(stream)));
    rd_buffer_free(device, &memory);
}

static void adopt_from_opencl(char seen[BYTES]) {
    cl_device_id id = ((const rd_opencl_device *)device->state)->device;
    cl_context context = rd_cl.clCreateContext(NULL, 1, &id, NULL, NULL, NULL);
    cl_command_queue ordered = rd_cl.clCreateCommandQueue(context, id, 0, NULL);
    cl_command_queue unordered = rd_cl.clCreateCommandQueue(context, id, CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE, NULL);
    cl_mem memory = rd_cl.clCreateBuffer(context, CL_MEM_READ_WRITE, BYTES, NULL, NULL);
    raddle_device *adopted;
    raddle_queue *queue;
    raddle_buffer *buffer;
    OK(raddle_device_adopt_opencl(context, id, NULL, &adopted));
    assert_string_equal(raddle_device_describe(adopted)->name, raddle_device_describe(device)->name);
    FAILS(raddle_queue_adopt(device, ordered, &queue), RADDLE_INVALID, "its context");
    FAILS(raddle_buffer_adopt(device, memory, BYTES, &buffer), RADDLE_INVALID, "context");
    FAILS(raddle_buffer_adopt(adopted, memory, BYTES + 1, &buffer), RADDLE_INVALID, "has 16 bytes");
    if (unordered) {
        FAILS(raddle_queue_adopt(adopted, unordered, &queue), RADDLE_INVALID, "out of order");
        assert_int_equal(rd_cl.clReleaseCommandQueue(unordered), 0);
    }
    use_adopted(adopted, ordered, memory);
    raddle_device_close(adopted);
    assert_int_equal(rd_cl.clEnqueueReadBuffer(ordered, memory, CL_TRUE, 0, BYTES, seen, 0, NULL, NULL), 0);
    assert_int_equal(rd_cl.clReleaseMemObject(memory), 0);
    assert_int_equal(rd_cl.clReleaseCommandQueue(ordered), 0);
    assert_int_equal(rd_cl.clReleaseContext(context), 0);
}

TEST(adopted_objects_stay_the_callers) {
    char seen[BYTES] = "";
    (is_on("cpu") ? adopt_from_host : is_on("cuda") ? adopt_from_cuda : adopt_from_opencl)(seen);
    assert_string_equal(seen, "abcXYfghijklmno");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(queues_and_buffers_keep_their_device),
        cmocka_unit_test(pinned_memory_grows_and_goes_both_ways),
        cmocka_unit_test(bad_arguments_are_named),
        cmocka_unit_test(a_child_can_use_only_the_cpu),
        cmocka_unit_test(adopted_objects_stay_the_callers),
    };
    RUN_ON_DEVICE(tests);
}
