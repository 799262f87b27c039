/* Buffers start with random numbers. What the reference kernel makes of them is what every candidate must make. */
#include "tune/user/operation.h"

#include <math.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "device/handles.h"
#include "device/program.h"
#include "tune/user/plan.h"

enum { GUARD_ELEMENTS = 4096 /* after each buffer, to catch what is written past its end */, GROUPS_PER_UNIT = 16 };

/* The first size of a problem is its number in the plan, from 1. */
struct rd_user_operation {
    rd_user_plan plan;
    rd_size_class classes[RD_MAX_USER_SIZES + 1];
    rd_operation descriptor;
    const rd_operation *list[2];
};

typedef struct {
    rd_buffer buffer;
    uint64_t value;
    rd_buffer initial; /* these three for an output */
    char *expected;
    double typical; /* the root of the mean square of what is expected */
} operand;

typedef struct {
    const rd_user_plan *plan;
    const rd_user_sizes *sizes;
    const char *size_class;
    rd_queue *queue;
    operand operands[RD_MAX_ARGUMENTS];
    rd_argument arguments[RD_MAX_ARGUMENTS];
} problem_state;

static void store_real(void *to, int bytes, double value) {
    memcpy(to, bytes == sizeof value ? (void *)&value : &(float){(float)value}, (size_t)bytes);
}

static double load_real(const char *elements, int bytes, int64_t i) {
    return bytes == sizeof(double) ? ((const double *)elements)[i] : ((const float *)elements)[i];
}

/* Every target is little-endian, so the start of a wide integer is the narrow one. */
static raddle_status fill_buffer(const problem_state *s, int number, operand *out) {
    const rd_parameter *parameter = &s->plan->kernel.parameters[number];
    const int64_t count = s->sizes->lengths[number] + GUARD_ELEMENTS;
    RD_TRY(rd_buffer_create(s->queue->device, count, parameter->bytes, &out->buffer));
    out->expected = rd_allocate(count, parameter->bytes);
    if (!out->expected) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < count; i++) {
        const uint64_t bits = rd_mix((uint64_t)(i * RD_MAX_ARGUMENTS + number + 1));
        char *element = out->expected + i * parameter->bytes;
        if (parameter->is_real) store_real(element, parameter->bytes, (double)(bits >> 11) * 0x1p-52 - 1);
        else memcpy(element, &(uint64_t){bits % (uint64_t)s->sizes->bounds[number]}, (size_t)parameter->bytes);
    }
    RD_TRY(rd_upload(s->queue, &out->buffer, 0, out->expected, out->buffer.bytes));
    if (parameter->is_constant) {
        free(out->expected);
        out->expected = NULL;
        return RADDLE_OK;
    }
    RD_TRY(rd_buffer_create(s->queue->device, count, parameter->bytes, &out->initial));
    return rd_copy(s->queue, &out->initial, 0, &out->buffer, 0, out->buffer.bytes);
}

static raddle_status run_reference(problem_state *s) {
    raddle_device *device = s->queue->device;
    const char *name = s->plan->reference.name;
    rd_program *program;
    RD_TRY(rd_program_build_tuned(device, &s->plan->file.source, name, &(rd_build){"any", "any", ""}, &program));
    const rd_kernel *kernel;
    raddle_status status = rd_program_kernel(device, program, name, &kernel);
    const int64_t groups = (int64_t)GROUPS_PER_UNIT * raddle_device_describe(device)->compute_units;
    if (status == RADDLE_OK) status = rd_launch_array(s->queue, kernel, groups, s->arguments, s->plan->kernel.count);
    status = rd_queue_settle(s->queue, status);
    rd_program_free(device, program);
    return status;
}

static raddle_status keep_expected(const problem_state *s, int number, operand *out) {
    const rd_parameter *parameter = &s->plan->kernel.parameters[number];
    RD_TRY(rd_download(s->queue, out->expected, &out->buffer, 0, out->buffer.bytes));
    double squares = 0;
    for (int64_t i = 0; i < s->sizes->lengths[number] && parameter->is_real; i++) {
        const double value = load_real(out->expected, parameter->bytes, i);
        if (isfinite(value * value)) squares += value * value / (double)s->sizes->lengths[number];
    }
    out->typical = sqrt(squares);
    return RADDLE_OK;
}

static raddle_status set_up(raddle_device *device, raddle_queue *queue, const rd_problem *problem, void **state) {
    (void)device;
    problem_state *s = *state = rd_allocate(1, sizeof *s);
    if (!s) return RADDLE_NO_MEMORY;
    s->plan = problem->operation->detail;
    s->sizes = &s->plan->sizes[problem->sizes[0] - 1];
    s->size_class = problem->size_class->name;
    s->queue = queue->inner;
    for (int i = 0; i < s->plan->kernel.count; i++) {
        const rd_parameter *parameter = &s->plan->kernel.parameters[i];
        operand *own = &s->operands[i];
        s->arguments[i] =
            parameter->is_buffer ? RD_BUFFER(own->buffer) : (rd_argument){NULL, &own->value, parameter->bytes};
        if (parameter->is_buffer) RD_TRY(fill_buffer(s, i, own));
        else if (parameter->is_real) store_real(&own->value, parameter->bytes, s->sizes->values[i].value);
        else own->value = (uint64_t)s->sizes->values[i].integer;
    }
    RD_TRY(run_reference(s));
    for (int i = 0; i < s->plan->kernel.count; i++)
        if (s->operands[i].expected) RD_TRY(keep_expected(s, i, &s->operands[i]));
    return RADDLE_OK;
}

static raddle_status run(void *state) {
    const problem_state *s = state;
    const rd_kernel *kernel;
    int64_t groups;
    RD_TRY(rd_kernel_get(s->queue->device, &s->plan->file.source, s->plan->kernel.name,
                         &(rd_build){.size_class = s->size_class}, &kernel));
    RD_TRY(rd_user_groups(s->plan, s->sizes, kernel, &groups));
    return rd_launch_array(s->queue, kernel, groups, s->arguments, s->plan->kernel.count);
}

static raddle_status compare(const problem_state *s, int number, const char *got) {
    const rd_parameter *parameter = &s->plan->kernel.parameters[number];
    const operand *own = &s->operands[number];
    const int64_t length = s->sizes->lengths[number], bytes = parameter->bytes;
    for (int64_t i = 0; i < length + GUARD_ELEMENTS; i++) {
        if (!memcmp(got + i * bytes, own->expected + i * bytes, (size_t)bytes)) continue;
        if (i >= length || !parameter->is_real)
            return rd_fail(RADDLE_DEVICE_FAILED, "at size %s, %s[%" PRId64 "]%s is not the reference's", s->sizes->name,
                           parameter->name, i, i < length ? "" : ", past the end,");
        const double a = load_real(got, parameter->bytes, i), b = load_real(own->expected, parameter->bytes, i);
        if (!(isnan(a) && isnan(b)) &&
            !(isfinite(b) && fabs(a - b) <= s->plan->tolerance * fmax(fabs(b), own->typical)))
            return rd_fail(RADDLE_DEVICE_FAILED, "at size %s, %s[%" PRId64 "] is %.9g and the reference's is %.9g",
                           s->sizes->name, parameter->name, i, a, b);
    }
    return RADDLE_OK;
}

static raddle_status check(void *state) {
    const problem_state *s = state;
    for (const operand *own = s->operands; own < s->operands + s->plan->kernel.count; own++)
        RD_TRY(rd_copy(s->queue, &own->buffer, 0, &own->initial, 0, own->initial.bytes));
    raddle_status status = run(state);
    for (int i = 0; i < s->plan->kernel.count && status == RADDLE_OK; i++) {
        const operand *own = &s->operands[i];
        if (!own->expected) continue;
        char *got = rd_allocate_aligned(own->buffer.bytes);
        status = got ? rd_download(s->queue, got, &own->buffer, 0, own->buffer.bytes) : RADDLE_NO_MEMORY;
        if (status == RADDLE_OK) status = compare(s, i, got);
        free(got);
    }
    return status;
}

static void tear_down(void *state) {
    problem_state *s = state;
    for (operand *own = s->operands; own < s->operands + RD_MAX_ARGUMENTS; own++) {
        rd_buffer_free(s->queue->device, &own->buffer);
        rd_buffer_free(s->queue->device, &own->initial);
        free(own->expected);
    }
    free(s);
}

static bool method(const raddle_device *device, const rd_problem *problem, int number, rd_method *out) {
    const rd_user_plan *plan = problem->operation->detail;
    *out = (rd_method){NULL, &plan->file.source};
    return number == 0 && (!device || rd_device_compiles(device));
}

raddle_status rd_user_operation_read(const char *path, rd_user_operation **out) {
    rd_user_operation *own = *out = rd_allocate(1, sizeof *own);
    if (!own) return RADDLE_NO_MEMORY;
    RD_TRY(rd_user_plan_read(path, &own->plan));
    own->list[0] = &own->descriptor;
    own->descriptor = (rd_operation){.name = own->plan.kernel.name,
                                     .weight = 1,
                                     .size_classes = own->classes,
                                     .detail = &own->plan,
                                     .method = method,
                                     .set_up = set_up,
                                     .run = run,
                                     .check = check,
                                     .tear_down = tear_down};
    for (int i = 0; i < own->plan.timed_count; i++)
        own->classes[i] = (rd_size_class){own->plan.sizes[i].name, 1, {i + 1}, {i + 1}};
    for (int i = 0; i < own->plan.ragged_count; i++) own->descriptor.ragged[i][0] = own->plan.timed_count + i + 1;
    return RADDLE_OK;
}

void rd_user_operation_free(rd_user_operation *operation) {
    if (operation) rd_user_file_free(&operation->plan.file);
    free(operation);
}

const rd_operation *const *rd_user_operation_list(const rd_user_operation *operation) { return operation->list; }
