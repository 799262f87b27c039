/* The dialect as OpenCL C 1.2, with later versions' atomics where they are offered.
 * RD_PTX is defined, as the compute capability times ten, where the compiler takes inline PTX. */
#pragma OPENCL FP_CONTRACT OFF

#include "device/dialect/orders.h"
#include "device/dialect/types.h"

#define RD_PRAGMA(text) _Pragma(#text)
#define RD_KERNEL(threads) __kernel __attribute__((reqd_work_group_size(threads, 1, 1)))
#define RD_KERNEL_PACKED(threads, groups) RD_KERNEL(threads)
#define RD_THREADS(threads) (threads)
#define RD_FUNCTION static inline __attribute__((always_inline, unused))
#define RD_GLOBAL __global
#define RD_LOCAL __local
#define RD_SHARED __local
#define RD_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define RD_UNROLL RD_PRAGMA(unroll)
#define RD_UNROLL_BY(times) RD_PRAGMA(unroll times)
#define RD_JOIN_NOW(a, b) a##b
#define RD_JOIN(a, b) RD_JOIN_NOW(a, b)
#define RD_REQUIRE(condition) typedef char RD_JOIN(rd_requirement_on_line_, __LINE__)[(condition) ? 1 : -1];

#define rd_local_id() ((int)get_local_id(0))
#define rd_local_size() ((int)get_local_size(0))
#define rd_group_id() ((i64)get_group_id(0))
#define rd_group_count() ((i64)get_num_groups(0))
#define RD_ALL_MEMORY (CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#if defined(POCL_DEVICE_ADDRESS_BITS) && !defined(cl_khr_subgroups)
/* PoCL 3.1 sends every thread one way at a branch that directly follows a barrier, so something must come between.
 * PoCL 5.0, which is known by its sub-groups, aborts on meeting this. */
#define rd_barrier()                                                                                                   \
    do {                                                                                                               \
        barrier(RD_ALL_MEMORY);                                                                                        \
        __asm__ volatile("");                                                                                          \
    } while (0)
#else
#define rd_barrier() barrier(RD_ALL_MEMORY)
#endif

#define rd_fma fma
#define rd_sqrt sqrt
#define rd_prefetch(start, bytes) ((void)0)

RD_FUNCTION int rd_popcount(u32 word) { return (int)popcount(word); }
RD_FUNCTION float rd_as_float(u32 bits) { return as_float(bits); }
RD_FUNCTION u32 rd_as_u32(float value) { return as_uint(value); }
RD_FUNCTION float rd_from_f16(u16 bits) { return vload_half(0, (const __private half *)&bits); }

RD_FUNCTION u16 rd_to_f16(float value) {
    u16 bits;
    vstore_half_rte(value, 0, (__private half *)&bits);
    return bits;
}

#if defined(cl_khr_fp64) || defined(__opencl_c_fp64)
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define RD_HAS_F64
#define rd_fma64 fma
#define rd_sqrt64 sqrt
#define rd_abs64 fabs

RD_FUNCTION double rd_as_double(u64 bits) { return as_double(bits); }
RD_FUNCTION u64 rd_as_u64(double value) { return as_ulong(value); }
#endif

#if defined(RD_PTX) && RD_PTX >= 61
#include "device/dialect/dp4a.cl"
#elif defined(__opencl_c_integer_dot_product_input_4x8bit_packed)
#define rd_dot4(a, b, sum) ((sum) + dot_4x8packed_ss_int(a, b))
#endif

#if defined(cl_khr_int64_base_atomics) && defined(cl_khr_int64_extended_atomics)
#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable
#pragma OPENCL EXTENSION cl_khr_int64_extended_atomics : enable
#define RD_HAS_ATOMIC_64
#endif

#define RD_IN_EACH_SPACE(define, atomic, type, bits)                                                                   \
    define(volatile __global atomic *, type, bits) define(volatile __local atomic *, type, bits)
#define RD_OVERLOAD(name, type) __attribute__((overloadable)) name
#define RD_PICK(name, pointer) name

#if !defined(RD_PTX) && (__OPENCL_C_VERSION__ == 200 ||                                                                \
                         (defined(__opencl_c_atomic_order_acq_rel) && defined(__opencl_c_atomic_order_seq_cst) &&      \
                          defined(__opencl_c_atomic_scope_device)))
#include "device/dialect/atomics_opencl2.cl"
#else
#include "device/dialect/atomics_opencl1.cl"
#endif

#include "device/dialect/atomics.h"
#include "device/dialect/common.h"
#include "device/dialect/idioms.h"
