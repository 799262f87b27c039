#include "device/cuda/tensor_map.h"

#include <pthread.h>

#include "base/error.h"
#include "base/process.h"
#include "base/sizes.h"
#include "device/cuda/driver.h"

enum { ELEMENT_BYTES = 2, ALIGNMENT = 16, RANK = 3, BOX_SIDE = 64 };

#define STEP_LIMIT ((INT64_C(1) << 40) / ELEMENT_BYTES)

typedef struct {
    RD_CUDA_12_FUNCTIONS(RD_AS_MEMBER)
} newer_table;

#define RD_TABLE newer_table
static const rd_symbol symbols[] = {RD_CUDA_12_FUNCTIONS(RD_AS_SYMBOL)};

static newer_table newer;

static void load_newer(void) { (void)rd_load_library("libcuda.so.1", symbols, RD_COUNT(symbols), &newer); }

static bool can_step(int64_t count, int64_t step) {
    return count == 1 || (step > 0 && step < STEP_LIMIT && step % (ALIGNMENT / ELEMENT_BYTES) == 0);
}

static CUdeviceptr start_of(const rd_planes *planes) {
    return rd_cuda_address(planes->memory.handle, planes->offset * ELEMENT_BYTES);
}

bool rd_can_map(const rd_planes *planes) {
    return start_of(planes) % ALIGNMENT == 0 && can_step(planes->lines, planes->line_step) &&
           can_step(planes->planes, planes->plane_step);
}

static uint64_t step_bytes(int64_t count, int64_t step) {
    return count == 1 ? ALIGNMENT : (uint64_t)step * ELEMENT_BYTES;
}

raddle_status rd_map_planes(raddle_device *device, const rd_planes *planes, rd_tensor_map *out) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    (void)pthread_once(&once, load_newer);
    if (!newer.cuTensorMapEncodeTiled) return rd_fail(RADDLE_UNAVAILABLE, "the NVIDIA driver has no tensor maps");
    static const uint32_t box[RANK] = {BOX_SIDE, BOX_SIDE, 1}, every_element[RANK] = {1, 1, 1};
    const uint64_t sizes[RANK] = {(uint64_t)planes->width, (uint64_t)planes->lines, (uint64_t)planes->planes};
    const uint64_t steps[RANK - 1] = {step_bytes(planes->lines, planes->line_step),
                                      step_bytes(planes->planes, planes->plane_step)};
    void *start = (void *)(uintptr_t)start_of(planes); /* NOLINT(performance-no-int-to-ptr): a device's address */
    return RD_CUDA_IN(device, "describe a matrix",
                      newer.cuTensorMapEncodeTiled((CUtensorMap *)out, CU_TENSOR_MAP_DATA_TYPE_UINT16, RANK, start,
                                                   sizes, steps, box, every_element, CU_TENSOR_MAP_INTERLEAVE_NONE,
                                                   CU_TENSOR_MAP_SWIZZLE_128B, CU_TENSOR_MAP_L2_PROMOTION_L2_128B,
                                                   CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE));
}
