/* The dialect as CUDA C++, for NVRTC. It needs none of the toolkit's headers. */
#include "device/dialect/orders.h"
#include "device/dialect/types.h"

#define RD_PRAGMA(text) _Pragma(#text)
#define RD_KERNEL(threads) extern "C" __global__ __launch_bounds__(threads)
#define RD_KERNEL_PACKED(threads, groups) extern "C" __global__ __launch_bounds__(threads, groups)
#define RD_THREADS(threads) (threads)
#define RD_FUNCTION static __device__ __forceinline__
#define RD_GLOBAL
#define RD_LOCAL
#define RD_SHARED __shared__
#define RD_ALIGNED(bytes) alignas(bytes)
#define RD_UNROLL RD_PRAGMA(unroll)
#define RD_UNROLL_BY(times) RD_PRAGMA(unroll times)
#define RD_REQUIRE(condition) static_assert(condition, #condition);
#define restrict __restrict__

/* Gives each kernel of the file `bytes` of shared memory at rd_dynamic_shared; the launcher asks for the array's size.
 */
#define RD_DYNAMIC_SHARED(bytes)                                                                                       \
    extern "C" {                                                                                                       \
    __device__ u8 rd_dynamic_shared_size[bytes];                                                                       \
    }                                                                                                                  \
    extern __shared__ __align__(128) u8 rd_dynamic_shared[];

#define rd_local_id() ((int)threadIdx.x)
#define rd_local_size() ((int)blockDim.x)
#define rd_group_id() ((i64)blockIdx.x)
#define rd_group_count() ((i64)gridDim.x)
#define rd_barrier() __syncthreads()

#define rd_fma __fmaf_rn
#define rd_sqrt __fsqrt_rn
#define rd_popcount __popc
#define rd_as_float __uint_as_float
#define rd_as_u32 __float_as_uint
#define rd_prefetch(start, bytes) ((void)0)

RD_FUNCTION float rd_from_f16(u16 bits) {
    float value;
    asm("cvt.f32.f16 %0, %1;" : "=f"(value) : "h"(bits));
    return value;
}

RD_FUNCTION u16 rd_to_f16(float value) {
    u16 bits;
    asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(value));
    return bits;
}

#define RD_HAS_F64
#define rd_fma64 __fma_rn
#define rd_sqrt64 __dsqrt_rn
#define rd_abs64 fabs
#define rd_as_double __longlong_as_double
#define rd_as_u64(value) ((u64)__double_as_longlong(value))

#if __CUDA_ARCH__ >= 610
#include "device/dialect/dp4a.cl"
#endif

#define RD_PTX (__CUDA_ARCH__ / 10)
#include "device/dialect/atomics_cuda.cl"

#include "device/dialect/atomics.h"
#include "device/dialect/common.h"
#include "device/dialect/idioms.h"
