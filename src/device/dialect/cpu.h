/* The dialect as host C. A group is one task of the thread pool with one thread in it, so barriers vanish. */
#ifndef RD_DIALECT_CPU_H
#define RD_DIALECT_CPU_H

#include "base/half.h"
#include "device/dialect/orders.h"
#include "device/dialect/types.h"
#include "device/source.h"

#define RD_KERNEL(threads) static
#define RD_KERNEL_PACKED(threads, groups) static
#define RD_THREADS(threads) 1
#define RD_FUNCTION static inline __attribute__((always_inline, unused))
#define RD_GLOBAL
#define RD_LOCAL
#define RD_SHARED _Alignas(64)
#define RD_ALIGNED(bytes) __attribute__((aligned(bytes)))
#define RD_UNROLL /* the vectoriser does better with loops that are left whole */
#define RD_UNROLL_BY(times)
#ifdef RD_SANITIZED /* it would take minutes to compile */
#define RD_UNROLL_FULLY
#else
#define RD_UNROLL_FULLY _Pragma("GCC unroll 16") /* for the CPU's own routines, whose arrays are registers */
#endif
#define RD_VERSION(number)
#define RD_SETTING(...)
#define RD_TUNE(name, first, ...) enum { name = (first) };
#define RD_REQUIRE(condition) _Static_assert(condition, #condition);

#define rd_local_id() 0
#define rd_local_size() 1
#define rd_group_id() ((i64)rd_this_group.id)
#define rd_group_count() ((i64)rd_this_group.count)
#define rd_barrier() ((void)0)

/* Each group takes one run of values, so that groups share no cache lines. */
#define RD_FOR_GRID(i, count)                                                                                          \
    for (i64 i##_share = ((count) + rd_group_count() - 1) / rd_group_count(), i = i##_share * rd_group_id(),           \
             i##_end = i + i##_share < (count) ? i + i##_share : (count);                                              \
         i < i##_end; i++)

#define rd_fma __builtin_fmaf
#define rd_sqrt __builtin_sqrtf
#define rd_popcount __builtin_popcount
#define rd_as_float rd_bits_to_float
#define rd_as_u32 rd_float_to_bits
#define rd_from_f16 rd_half_to_float
#define rd_to_f16 rd_float_to_half

#define RD_HAS_F64
#define rd_fma64 __builtin_fma
#define rd_sqrt64 __builtin_sqrt
#define rd_abs64 __builtin_fabs

RD_FUNCTION double rd_as_double(u64 bits) {
    double value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

RD_FUNCTION u64 rd_as_u64(double value) {
    u64 bits;
    memcpy(&bits, &value, sizeof bits);
    return bits;
}

RD_FUNCTION void rd_prefetch(const void *start, int bytes) {
    for (int at = 0; at < bytes; at += 64) __builtin_prefetch((const char *)start + at);
}

#include "device/dialect/atomics_cpu.h"

#include "device/dialect/atomics.h"
#include "device/dialect/common.h"
#include "device/dialect/idioms.h"

#endif
