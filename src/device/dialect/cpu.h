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
#define RD_UNROLL_FULLY _Pragma("GCC unroll 16") /* for the CPU's own routines, whose arrays are registers */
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

typedef struct {
    u32 value;
} rd_atomic;

#define RD_TARGET_OFFERS(order, scope) 1

RD_FUNCTION void rd_target_fence(int order, int scope) {
    if (scope > RD_GROUP) __atomic_thread_fence(order == RD_SEQ_CST ? __ATOMIC_SEQ_CST : __ATOMIC_ACQ_REL);
}

#define rd_target_load(pointer, scope) __atomic_load_n(&(pointer)->value, __ATOMIC_RELAXED)

RD_FUNCTION void rd_target_store(rd_atomic *atomic, u32 word, int scope) {
    if (scope > RD_GROUP) __atomic_store_n(&atomic->value, word, __ATOMIC_RELAXED);
    else atomic->value = word;
}

RD_FUNCTION u32 rd_target_add(rd_atomic *atomic, u32 word, int scope) {
    if (scope > RD_GROUP) return __atomic_fetch_add(&atomic->value, word, __ATOMIC_RELAXED);
    atomic->value += word;
    return atomic->value - word;
}

RD_FUNCTION u32 rd_target_or(rd_atomic *atomic, u32 word, int scope) {
    if (scope > RD_GROUP) return __atomic_fetch_or(&atomic->value, word, __ATOMIC_RELAXED);
    const u32 old = atomic->value;
    atomic->value = old | word;
    return old;
}

RD_FUNCTION u32 rd_target_exchange(rd_atomic *atomic, u32 word, int scope) {
    if (scope > RD_GROUP) return __atomic_exchange_n(&atomic->value, word, __ATOMIC_RELAXED);
    const u32 old = atomic->value;
    atomic->value = word;
    return old;
}

RD_FUNCTION u32 rd_target_compare_swap(rd_atomic *atomic, u32 expected, u32 word, int scope) {
    if (scope > RD_GROUP) {
        (void)__atomic_compare_exchange_n(&atomic->value, &expected, word, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED);
        return expected;
    }
    const u32 old = atomic->value;
    if (old == expected) atomic->value = word;
    return old;
}

#define RD_HAS_ATOMIC_I64

typedef struct {
    i64 value;
} rd_atomic_i64;

#define rd_relaxed_load_i64(pointer) __atomic_load_n(&(pointer)->value, __ATOMIC_RELAXED)

RD_FUNCTION i64 rd_relaxed_min_i64(rd_atomic_i64 *atomic, i64 value, int scope) {
    i64 old = rd_relaxed_load_i64(atomic);
    if (scope <= RD_GROUP && value < old) atomic->value = value;
    while (scope > RD_GROUP && value < old &&
           !__atomic_compare_exchange_n(&atomic->value, &old, value, 1, __ATOMIC_RELAXED, __ATOMIC_RELAXED))
        continue;
    return old;
}

#include "device/dialect/atomics.h"
#include "device/dialect/common.h"

#endif
