#include "device/cuda/compiler.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/sizes.h"
#include "device/cuda/api.h"
#include "device/driver_table.h"

#define FIXED_OPTIONS "--fmad=false", "--std=c++17", "--disable-warnings"

enum { OLDEST_MAJOR = 11, HOPPER = 90, MOST_ARCHITECTURES = 256 };

typedef struct {
    RD_NVRTC_FUNCTIONS(RD_AS_MEMBER)
} nvrtc_table;

#define RD_TABLE nvrtc_table
static const rd_symbol symbols[] = {RD_NVRTC_FUNCTIONS(RD_AS_SYMBOL)};

static nvrtc_table nvrtc;

/* NVRTC later asks for its built-in functions' library by bare name, which works if that is already loaded. */
static raddle_status load_from(const char *file) {
    RD_TRY(rd_load_library(file, symbols, RD_COUNT(symbols), &nvrtc));
    const char *slash = strrchr(file, '/');
    int major, minor;
    if (!slash || nvrtc.nvrtcVersion(&major, &minor)) return RADDLE_OK;
    char *builtins = rd_format("%.*s/libnvrtc-builtins.so.%d.%d", (int)(slash - file), file, major, minor);
    if (!builtins) return RADDLE_NO_MEMORY;
    (void)rd_load_library(builtins, NULL, 0, NULL); /* it may also lie on the loader's path */
    free(builtins);
    return RADDLE_OK;
}

/* `folders` are separated by colons. An empty one stands for the loader's path. */
static raddle_status load_from_any(const char *folders, int major) {
    for (const char *folder = folders;; folder += strcspn(folder, ":") + 1) {
        const int length = (int)strcspn(folder, ":");
        char *file = rd_format("%.*s%slibnvrtc.so.%d%s", length, folder, length ? "/" : "", major,
                               major == OLDEST_MAJOR ? ".2" : "");
        const raddle_status status = file ? load_from(file) : RADDLE_NO_MEMORY;
        free(file);
        if (status != RADDLE_UNAVAILABLE || !folder[length]) return status;
    }
}

/* Runtime-only installs have no plain libnvrtc.so, and the toolkit's folder is often not on the loader's path. */
static raddle_status find_nvrtc(int driver_major) {
    const char *chosen = secure_getenv("RADDLE_NVRTC"), *home = secure_getenv("CUDA_HOME");
    const char *more = secure_getenv("RADDLE_NVRTC_PATH");
    if (chosen && *chosen) return load_from(chosen);
    char *folders =
        rd_format("%s::%s/lib64:/usr/local/cuda/lib64", more ? more : "", home && *home ? home : "/opt/cuda");
    raddle_status status = folders ? RADDLE_UNAVAILABLE : RADDLE_NO_MEMORY;
    for (int major = driver_major; major >= OLDEST_MAJOR && status == RADDLE_UNAVAILABLE; major--)
        status = load_from_any(folders, major);
    free(folders);
    if (status != RADDLE_UNAVAILABLE) return status;
    return rd_fail(RADDLE_UNAVAILABLE,
                   "NVRTC was not found (libnvrtc.so.%d or older): install the CUDA toolkit's cuda-nvrtc package or "
                   "pip's raddle[cuda], or "
                   "name the library in RADDLE_NVRTC",
                   driver_major);
}

static raddle_status load_nvrtc(int driver_major) {
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    static bool loaded;
    pthread_mutex_lock(&lock);
    const raddle_status status = loaded ? RADDLE_OK : find_nvrtc(driver_major);
    loaded = status == RADDLE_OK;
    pthread_mutex_unlock(&lock);
    return status;
}

static raddle_status check(nvrtcResult result) {
    return result ? rd_fail(RADDLE_DEVICE_FAILED, "NVRTC: %s", nvrtc.nvrtcGetErrorString(result)) : RADDLE_OK;
}

static void write_architecture(const rd_cuda_target *target, char *text, size_t size) {
    (void)snprintf(text, size, "-arch=%s_%d%s", target->is_ptx ? "compute" : "sm", target->capability,
                   !target->is_ptx && target->capability == HOPPER ? "a" : "");
}

raddle_status rd_cuda_choose_target(int driver_major, int capability, rd_cuda_target *out) {
    RD_TRY(load_nvrtc(driver_major));
    int major, minor, count, known[MOST_ARCHITECTURES];
    RD_TRY(check(nvrtc.nvrtcVersion(&major, &minor)));
    RD_TRY(check(nvrtc.nvrtcGetNumSupportedArchs(&count)));
    if (count > MOST_ARCHITECTURES) return rd_fail(RADDLE_DEVICE_FAILED, "NVRTC lists %d architectures", count);
    RD_TRY(check(nvrtc.nvrtcGetSupportedArchs(known)));
    *out = (rd_cuda_target){0};
    for (int i = 0; i < count; i++) /* NVRTC 11.8 knows sm_90 but not sm_90a */
        if (known[i] <= capability && known[i] > out->capability && (known[i] != HOPPER || major > OLDEST_MAJOR))
            out->capability = known[i];
    if (!out->capability)
        return rd_fail(RADDLE_UNAVAILABLE, "NVRTC %d.%d cannot compile for sm_%d: name an older one in RADDLE_NVRTC",
                       major, minor, capability);
    out->is_ptx = out->capability != capability;
    const int used = snprintf(out->options, sizeof out->options, "%d.%d %s %s %s ", major, minor, FIXED_OPTIONS);
    write_architecture(out, out->options + used, sizeof out->options - (size_t)used);
    return RADDLE_OK;
}

static raddle_status fetch(nvrtcProgram program, nvrtcResult (*get_size)(nvrtcProgram, size_t *),
                           nvrtcResult (*get)(nvrtcProgram, char *), rd_bytes *out) {
    size_t size;
    RD_TRY(check(get_size(program, &size)));
    char *data = rd_allocate((int64_t)size + 1, 1);
    if (!data) return RADDLE_NO_MEMORY;
    *out = (rd_bytes){data, (int64_t)size, false};
    return check(get(program, data));
}

static raddle_status compile(const rd_cuda_target *target, nvrtcProgram program, rd_bytes *out) {
    char architecture[32];
    write_architecture(target, architecture, sizeof architecture);
    const char *const options[] = {architecture, FIXED_OPTIONS};
    const nvrtcResult result = nvrtc.nvrtcCompileProgram(program, RD_COUNT(options), options);
    if (result) {
        RD_TRY(fetch(program, nvrtc.nvrtcGetProgramLogSize, nvrtc.nvrtcGetProgramLog, out));
        return rd_fail(RADDLE_DEVICE_FAILED, "%s\n%s", nvrtc.nvrtcGetErrorString(result), out->data);
    }
    return target->is_ptx ? fetch(program, nvrtc.nvrtcGetPTXSize, nvrtc.nvrtcGetPTX, out)
                          : fetch(program, nvrtc.nvrtcGetCUBINSize, nvrtc.nvrtcGetCUBIN, out);
}

raddle_status rd_cuda_compile(const rd_cuda_target *target, const char *text, rd_bytes *binary) {
    nvrtcProgram program;
    *binary = (rd_bytes){0};
    RD_TRY(check(nvrtc.nvrtcCreateProgram(&program, text, "kernel.cu", 0, NULL, NULL)));
    const raddle_status status = compile(target, program, binary);
    (void)nvrtc.nvrtcDestroyProgram(&program);
    if (status != RADDLE_OK) rd_bytes_release(binary);
    return status;
}
