#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>
#include <CL/cl_ext.h>

#include "device/declarations.h"
#include "device/opencl/api.h"

TEST(ours_match_khronoss) {
    RD_OPENCL_CONSTANTS(SAME_VALUE)
    RD_OPENCL_FUNCTIONS(SAME_SIGNATURE)
    SAME_TYPE(cl_int, int32_t);
    SAME_TYPE(cl_uint, uint32_t);
    SAME_TYPE(cl_ulong, uint64_t);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(ours_match_khronoss)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
