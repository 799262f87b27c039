#include <cuda.h>
#include <nvrtc.h>

#include "device/cuda/api.h"
#include "device/declarations.h"
#include "device/dialect/tensor_map.h"

TEST(ours_match_nvidias) {
    RD_CUDA_CONSTANTS(SAME_VALUE)
    RD_CUDA_FUNCTIONS(SAME_SIGNATURE)
    RD_CUDA_12_FUNCTIONS(SAME_SIGNATURE)
    RD_NVRTC_FUNCTIONS(SAME_SIGNATURE)
    SAME_TYPE(CUresult, unsigned);
    SAME_TYPE(nvrtcResult, unsigned);
    SAME_TYPE(CUdevice_attribute, unsigned);
    SAME_TYPE(CUfunction_attribute, unsigned);
    SAME_TYPE(CUdevice, int);
    assert_true(sizeof(CUtensorMap) == sizeof(rd_tensor_map) && _Alignof(CUtensorMap) <= _Alignof(rd_tensor_map));
    SAME_TYPE(CUdeviceptr, unsigned long long);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ours_match_nvidias)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
