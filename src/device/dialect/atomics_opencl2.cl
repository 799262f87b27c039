/* The atomics of OpenCL C 2.0, and of 3.0 where it has every order and the device's scope. */
typedef atomic_uint rd_atomic;
typedef atomic_int rd_atomic_i32;
#ifdef RD_HAS_ATOMIC_64
typedef atomic_ulong rd_atomic_u64;
typedef atomic_long rd_atomic_i64;
#endif

#if defined(__AMDGCN__) && __clang_major__ >= 11
#include "device/dialect/atomics_amdgpu.cl"
#else
#define RD_HAS_DEVICE_ORDER
#define RD_TARGET_OFFERS(order, scope) ((scope) != RD_SYSTEM)
#define RD_CL_FUNCTION(name) atomic_##name##_explicit
#define RD_CL_SCOPE(scope) ((scope) <= RD_GROUP ? memory_scope_work_group : memory_scope_device)

RD_FUNCTION void rd_target_fence(int order, int scope) {
    atomic_work_item_fence(RD_ALL_MEMORY, order == RD_SEQ_CST ? memory_order_seq_cst : memory_order_acq_rel,
                           RD_CL_SCOPE(scope));
}
#endif

#define RD_CALL(function, atomic, word, scope) function(atomic, word, memory_order_relaxed, RD_CL_SCOPE(scope))
#define rd_target_load(bits, atomic, scope) RD_CL_FUNCTION(load)(atomic, memory_order_relaxed, RD_CL_SCOPE(scope))
#define rd_target_store(bits, atomic, word, scope) RD_CALL(RD_CL_FUNCTION(store), atomic, word, scope)
#define rd_target_compare_swap(bits, atomic, expected, word, scope)                                                    \
    RD_CL_FUNCTION(compare_exchange_strong)                                                                            \
    (atomic, &expected, word, memory_order_relaxed, memory_order_relaxed, RD_CL_SCOPE(scope))
#define rd_target_exchange(bits, atomic, word, order, scope) RD_CALL(RD_CL_FUNCTION(exchange), atomic, word, scope)
#define rd_target_add(bits, atomic, word, order, scope) RD_CALL(RD_CL_FUNCTION(fetch_add), atomic, word, scope)
#define rd_target_and(bits, atomic, word, order, scope) RD_CALL(RD_CL_FUNCTION(fetch_and), atomic, word, scope)
#define rd_target_or(bits, atomic, word, order, scope) RD_CALL(RD_CL_FUNCTION(fetch_or), atomic, word, scope)
#define rd_target_min(bits, atomic, word, order, scope) RD_CALL(RD_CL_FUNCTION(fetch_min), atomic, word, scope)
#define rd_target_max(bits, atomic, word, order, scope) RD_CALL(RD_CL_FUNCTION(fetch_max), atomic, word, scope)
