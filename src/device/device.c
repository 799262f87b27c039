/* Finding, opening and closing devices. */
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/sizes.h"
#include "device/backend.h"
#include "device/tuning.h"

static const rd_backend *const backends[] = {&rd_cuda_backend, &rd_opencl_backend, &rd_cpu_backend}; /* best first */

static raddle_status fail_after_fork(const char *name) {
    return rd_fail(RADDLE_UNAVAILABLE, "%s was started before this process forked; the child can use only the cpu",
                   name);
}

bool rd_device_is_ours(const raddle_device *device) {
    return device->backend->survives_fork || device->generation == rd_fork_generation();
}

raddle_status rd_device_check(const raddle_device *device) {
    return rd_device_is_ours(device) ? RADDLE_OK : fail_after_fork(device->name);
}

static atomic_uint started_in[RD_COUNT(backends)]; /* the fork generation plus one */

bool rd_has_started_a_driver(void) {
    bool has_started = false;
    for (int which = 0; which < RD_COUNT(backends); which++)
        has_started |= !backends[which]->survives_fork && atomic_load(&started_in[which]);
    return has_started;
}

static raddle_status count_devices(int which, int *count) {
    const unsigned now = rd_fork_generation() + 1, then = atomic_load(&started_in[which]);
    if (then && then != now && !backends[which]->survives_fork) return fail_after_fork(backends[which]->name);
    RD_TRY(backends[which]->count(count));
    atomic_store(&started_in[which], now);
    return RADDLE_OK;
}

static void name_device(raddle_device *device, const rd_backend *backend, int number) {
    *device = (raddle_device){.backend = backend, .number = number, .generation = rd_fork_generation()};
    device->info = (raddle_device_info){.name = device->name,
                                        .model = device->model,
                                        .vendor = device->vendor,
                                        .architecture = device->architecture,
                                        .driver = device->driver};
    const bool numbered = number >= 0 && backend != &rd_cpu_backend;
    (void)snprintf(device->name, sizeof device->name, numbered ? "%s:%d" : "%s", backend->name, number);
}

raddle_status raddle_device_list(void (*visit)(void *context, const raddle_device_info *info), void *context) {
    RD_REQUIRE_POINTER(visit);
    for (int which = 0; which < RD_COUNT(backends); which++) {
        int count = 0;
        const bool any = count_devices(which, &count) == RADDLE_OK;
        for (int number = any ? 0 : -1; number < (any ? count : 0); number++) {
            raddle_device device;
            char problem[RD_MESSAGE_BYTES];
            name_device(&device, backends[which], number);
            if (!any || backends[which]->describe(&device) != RADDLE_OK) {
                (void)snprintf(problem, sizeof problem, "%s", raddle_last_error());
                device.info.problem = problem;
            }
            visit(context, &device.info);
        }
    }
    return RADDLE_OK;
}

static raddle_status start(raddle_device *device, const raddle_device_options *options) {
    RD_TRY(device->backend->describe(device));
    if (!device->pool) RD_TRY(rd_pool_create(options->threads, &device->pool));
    device->user_tuning = rd_read_user_tuning();
    RD_TRY(device->backend->open(device)); /* which may describe it again */
    device->is_capped = options->memory_bytes > 0 && options->memory_bytes < device->info.memory_bytes;
    if (device->is_capped) device->info.memory_bytes = options->memory_bytes;
    return RADDLE_OK;
}

/* What a device takes over from elsewhere, if anything. */
typedef struct {
    void *context, *id;
    raddle_device *pool_owner;
} origin;

static raddle_status open_device(const rd_backend *backend, int number, origin from,
                                 const raddle_device_options *options, raddle_device **out) {
    raddle_device *device = rd_allocate(1, sizeof *device);
    if (!device) return RADDLE_NO_MEMORY;
    name_device(device, backend, number);
    device->adopted_context = from.context;
    device->adopted_id = from.id;
    if (from.pool_owner) device->pool_owner = rd_device_retain(from.pool_owner), device->pool = from.pool_owner->pool;
    atomic_init(&device->references, 1);
    const raddle_status status = start(device, options);
    if (status == RADDLE_OK) *out = device;
    else raddle_device_close(device);
    return status;
}

raddle_status rd_device_open_host(raddle_device *device, raddle_device **out) {
    return open_device(&rd_cpu_backend, 0, (origin){.pool_owner = device}, &(raddle_device_options){0}, out);
}

static raddle_status read_options(const raddle_device_options *given, raddle_device_options *out) {
    RD_TRY(rd_read_sized(out, sizeof *out, given, "raddle_device_options"));
    if (out->memory_bytes >= 0) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "memory_bytes is %" PRId64 "; it must not be negative", out->memory_bytes);
}

/* Opens the back end's best device: a GPU before anything else, then the most compute units, then the first.
 * If that one will not open, the next is tried. */
static raddle_status open_best(int which, bool gpus_only, const raddle_device_options *options, raddle_device **out) {
    enum { MOST_CONSIDERED = 64, GPU_BONUS = 1 << 20 };
    int count, merit[MOST_CONSIDERED];
    RD_TRY(count_devices(which, &count));
    count = (int)rd_min(count, MOST_CONSIDERED);
    raddle_status status = RADDLE_UNAVAILABLE;
    for (int number = 0; number < count; number++) {
        raddle_device device;
        name_device(&device, backends[which], number);
        const raddle_status described = backends[which]->describe(&device);
        const bool eligible = described == RADDLE_OK && (device.info.is_gpu || !gpus_only);
        merit[number] = eligible ? 1 + device.info.compute_units + (device.info.is_gpu ? GPU_BONUS : 0) : 0;
        if (described != RADDLE_OK) status = described;
    }
    while (status != RADDLE_OK) {
        int best = -1;
        for (int number = 0; number < count; number++)
            if (merit[number] > (best < 0 ? 0 : merit[best])) best = number;
        if (best < 0) break;
        merit[best] = 0;
        status = open_device(backends[which], best, (origin){0}, options, out);
    }
    return status;
}

static raddle_status open_named(const char *name, const raddle_device_options *options, raddle_device **out) {
    const size_t length = strcspn(name, ":");
    const char *digits = name[length] ? name + length + 1 : NULL;
    const bool well_formed = !digits || (*digits && strlen(digits) < 6 && !digits[strspn(digits, "0123456789")]);
    for (int which = 0; which < RD_COUNT(backends) && well_formed; which++) {
        const rd_backend *backend = backends[which];
        if (strlen(backend->name) != length || strncasecmp(name, backend->name, length) != 0) continue;
        if (!digits) return open_best(which, false, options, out);
        int count;
        RD_TRY(count_devices(which, &count));
        const int number = (int)strtol(digits, NULL, 10);
        if (number >= count)
            return rd_fail(RADDLE_UNAVAILABLE, "%s has %d device%s, numbered from 0", backend->name, count,
                           count == 1 ? "" : "s");
        return open_device(backend, number, (origin){0}, options, out);
    }
    return rd_fail(RADDLE_INVALID, "the name must be cpu, cuda[:N] or opencl[:N]");
}

raddle_status raddle_device_open(const char *name, const raddle_device_options *given, raddle_device **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    raddle_device_options options;
    RD_TRY(read_options(given, &options));
    const bool from_environment = !name || !*name;
    if (from_environment) name = getenv("RADDLE_DEVICE");
    if (name && *name) {
        const raddle_status status = open_named(name, &options, out);
        if (status == RADDLE_OK) return status;
        return rd_fail(status, "cannot open device \"%s\"%s: %s", name, from_environment ? " (RADDLE_DEVICE)" : "",
                       raddle_last_error());
    }
    raddle_status status = RADDLE_UNAVAILABLE;
    for (int which = 0; which < RD_COUNT(backends) && status != RADDLE_OK; which++)
        status = open_best(which, backends[which] != &rd_cpu_backend, &options, out);
    return status;
}

raddle_status raddle_device_adopt_opencl(void *context, void *id, const raddle_device_options *given,
                                         raddle_device **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    RD_REQUIRE_POINTER(context);
    RD_REQUIRE_POINTER(id);
    raddle_device_options options;
    RD_TRY(read_options(given, &options));
    for (int which = 0, count; which < RD_COUNT(backends); which++)
        if (backends[which] == &rd_opencl_backend) RD_TRY(count_devices(which, &count));
    return open_device(&rd_opencl_backend, rd_opencl_number(id), (origin){context, id, NULL}, &options, out);
}

raddle_device *rd_device_retain(raddle_device *device) {
    atomic_fetch_add(&device->references, 1);
    return device;
}

void raddle_device_close(raddle_device *device) {
    while (device && atomic_fetch_sub(&device->references, 1) == 1 && rd_device_is_ours(device)) {
        raddle_device *pool_owner = device->pool_owner;
        rd_free_idle_queues(device);
        rd_free_programs(device);
        device->backend->close(device);
        if (!pool_owner) rd_pool_free(device->pool);
        free(device->user_tuning);
        free(device);
        device = pool_owner;
    }
}

const raddle_device_info *raddle_device_describe(const raddle_device *device) { return device ? &device->info : NULL; }

bool rd_device_can(const raddle_device *device, uint32_t abilities) { return !(abilities & ~device->abilities); }

rd_pool *rd_device_pool(const raddle_device *device) { return device->pool; }
