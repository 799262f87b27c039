/* The public calls for users' own kernels. */
#include <raddle/kernel.h>

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"
#include "device/backend.h"
#include "device/handles.h"
#include "tune/user/signature.h"

struct raddle_kernel {
    raddle_device *device;
    rd_user_file file;
    rd_signature signature;
    raddle_argument_info arguments[RD_MAX_ARGUMENTS];
    rd_program *program;
    const rd_kernel *inner;
};

static raddle_status find_size_class(const rd_user_file *file, const char *wanted, char out[RD_USER_NAME_BYTES]) {
    const char *declared;
    for (int n = 0; (declared = rd_user_declaration(file, "RD_SIZE", n)); n++) {
        (void)snprintf(out, RD_USER_NAME_BYTES, "%.*s", (int)rd_name_length(declared), declared);
        if (!wanted || !strcasecmp(wanted, out)) return RADDLE_OK;
    }
    (void)snprintf(out, RD_USER_NAME_BYTES, "any");
    return wanted ? rd_fail(RADDLE_INVALID, "%s: it has no RD_SIZE(%s, ...)", file->path, wanted) : RADDLE_OK;
}

static raddle_status build(raddle_kernel *kernel, const char *path, const char *name,
                           const raddle_kernel_options *options) {
    char size_class[RD_USER_NAME_BYTES];
    RD_TRY(rd_user_file_read(path, options->text, &kernel->file));
    RD_TRY(rd_signature_read(&kernel->file, name, strlen(name), &kernel->signature));
    for (int i = 0; i < kernel->signature.count; i++) {
        const rd_parameter *it = &kernel->signature.parameters[i];
        kernel->arguments[i] = (raddle_argument_info){it->name, it->type, it->is_buffer, it->is_constant};
    }
    RD_TRY(find_size_class(&kernel->file, options->size_class, size_class));
    RD_TRY(rd_program_build_tuned(kernel->device, &kernel->file.source, name, &(rd_build){"any", size_class, ""},
                                  &kernel->program));
    return rd_program_kernel(kernel->device, kernel->program, name, &kernel->inner);
}

raddle_status raddle_kernel_create(raddle_device *device, const char *path, const char *name,
                                   const raddle_kernel_options *given, raddle_kernel **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(device);
    RD_REQUIRE_POINTER(path);
    RD_REQUIRE_POINTER(name);
    raddle_kernel_options options;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_kernel_options"));
    RD_TRY(rd_device_check(device));
    if (!rd_device_compiles(device))
        return rd_fail(RADDLE_UNAVAILABLE, "kernels of your own need cuda or opencl; PoCL offers opencl on a CPU");
    raddle_kernel *kernel = rd_allocate(1, sizeof *kernel);
    if (!kernel) return RADDLE_NO_MEMORY;
    kernel->device = rd_device_retain(device);
    const raddle_status status = build(kernel, path, name, &options);
    if (status == RADDLE_OK) *out = kernel;
    else raddle_kernel_free(kernel);
    return status;
}

void raddle_kernel_free(raddle_kernel *kernel) {
    if (!kernel) return;
    if (rd_device_is_ours(kernel->device)) rd_program_free(kernel->device, kernel->program);
    rd_user_file_free(&kernel->file);
    raddle_device_close(kernel->device);
    free(kernel);
}

const raddle_argument_info *raddle_kernel_argument(const raddle_kernel *kernel, int32_t number) {
    return kernel && number >= 0 && number < kernel->signature.count ? &kernel->arguments[number] : NULL;
}

raddle_status raddle_kernel_parameter(const raddle_kernel *kernel, const char *name, int64_t *value) {
    RD_REQUIRE_POINTER(kernel);
    RD_REQUIRE_POINTER(name);
    RD_REQUIRE_POINTER(value);
    const int64_t found = rd_kernel_parameter(kernel->inner, name, INT64_MIN);
    if (found == INT64_MIN) return rd_fail(RADDLE_INVALID, "%s declares no parameter %s", kernel->file.path, name);
    *value = found;
    return RADDLE_OK;
}

static raddle_status take_argument(const raddle_kernel *kernel, int number, const raddle_argument *given,
                                   rd_argument *out) {
    enum { LARGEST_VALUE = 4096 }; /* CUDA's limit for all of them */
    static const rd_buffer null_pointer;
    const rd_parameter *parameter = &kernel->signature.parameters[number];
    const char *name = kernel->signature.name;
    if (parameter->is_buffer) {
        if (given->value) return rd_fail(RADDLE_INVALID, "%s of %s takes a buffer, not a value", parameter->name, name);
        if (given->buffer && given->buffer->device != kernel->device)
            return rd_fail(RADDLE_INVALID, "%s of %s is a buffer of another device", parameter->name, name);
        *out = (rd_argument){given->buffer ? &given->buffer->inner : &null_pointer, NULL, 0};
        return RADDLE_OK;
    }
    if (given->buffer || !given->value) return rd_fail(RADDLE_INVALID, "%s of %s takes a value", parameter->name, name);
    if (parameter->bytes ? given->bytes != parameter->bytes : given->bytes <= 0 || given->bytes > LARGEST_VALUE)
        return rd_fail(RADDLE_INVALID, "%s of %s has %s%d bytes, not %" PRId64, parameter->name, name,
                       parameter->bytes ? "" : "from 1 to ", parameter->bytes ? parameter->bytes : LARGEST_VALUE,
                       given->bytes);
    *out = (rd_argument){NULL, given->value, (int)given->bytes};
    return RADDLE_OK;
}

raddle_status raddle_kernel_launch(raddle_queue *queue, const raddle_kernel *kernel, int64_t groups,
                                   const raddle_argument *arguments, int32_t count) {
    RD_REQUIRE_POINTER(queue);
    RD_REQUIRE_POINTER(kernel);
    if (count) RD_REQUIRE_POINTER(arguments);
    if (queue->inner->device != kernel->device) return rd_fail(RADDLE_INVALID, "the queue is of another device");
    RD_TRY(rd_device_check(kernel->device));
    if (count != kernel->signature.count)
        return rd_fail(RADDLE_INVALID, "%s takes %d arguments, not %d", kernel->signature.name, kernel->signature.count,
                       count);
    rd_argument taken[RD_MAX_ARGUMENTS];
    for (int i = 0; i < count; i++) RD_TRY(take_argument(kernel, i, &arguments[i], &taken[i]));
    return rd_launch_array(queue->inner, kernel->inner, groups, taken, count);
}
