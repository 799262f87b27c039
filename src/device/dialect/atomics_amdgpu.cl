/* Clang's built-ins for AMDGPU. OpenCL's own functions order global and shared memory apart; these fences order both.
 * `raddle ordering audit` checks the machine code. */
#define RD_HAS_DEVICE_ORDER
#define RD_TARGET_OFFERS(order, scope) 1

#define RD_AMDGPU_FENCE(order, scope)                                                                                  \
    do {                                                                                                               \
        if ((scope) == RD_SUB_GROUP) __builtin_amdgcn_fence(order, "wavefront");                                       \
        else if ((scope) == RD_GROUP) __builtin_amdgcn_fence(order, "workgroup");                                      \
        else if ((scope) == RD_DEVICE) __builtin_amdgcn_fence(order, "agent");                                         \
        else __builtin_amdgcn_fence(order, "");                                                                        \
    } while (0)

#if defined(__GFX10__) || defined(__GFX11__) || (__clang_major__ < 15 && __AMDGCN_WAVEFRONT_SIZE == 32)
#define RD_HAS_GL0
#define RD_DRAIN "s_waitcnt vmcnt(0)\n\ts_waitcnt_vscnt null, 0x0"
#elif defined(__GFX12__)
#define RD_DRAIN "s_wait_loadcnt 0x0\n\ts_wait_storecnt 0x0"
#endif

/* Clang drops the wait for a write-back if it knows of nothing else in flight, and before version 22 it drains nothing
 * to release within a group in CU mode. It cannot drop assembly, and a wait that has been made already is free. */
RD_FUNCTION void rd_complete_release(int scope) {
#ifdef RD_DRAIN
    if (scope > RD_GROUP || (scope == RD_GROUP && __clang_major__ < 22)) __asm__ volatile(RD_DRAIN ::: "memory");
#elif defined(__GFX9__) || defined(__gfx90a__)
    if (scope > RD_GROUP) __asm__ volatile("s_waitcnt vmcnt(0)" ::: "memory");
#endif
}

/* Older versions invalidate L0 before L1, from which it can fill again with stale data. */
RD_FUNCTION void rd_complete_acquire(int scope) {
#if defined(RD_HAS_GL0) && __clang_major__ < 19
    if (scope > RD_GROUP) __asm__ volatile("buffer_gl0_inv" ::: "memory");
#endif
}

RD_FUNCTION void rd_target_fence(int order, int scope) {
    if (order == RD_ACQUIRE) RD_AMDGPU_FENCE(__ATOMIC_ACQUIRE, scope);
    else if (order == RD_RELEASE) RD_AMDGPU_FENCE(__ATOMIC_RELEASE, scope);
    else if (order == RD_ACQ_REL) RD_AMDGPU_FENCE(__ATOMIC_ACQ_REL, scope);
    else RD_AMDGPU_FENCE(__ATOMIC_SEQ_CST, scope);
    if (order != RD_ACQUIRE) rd_complete_release(scope);
    if (order != RD_RELEASE) rd_complete_acquire(scope);
}

#undef rd_barrier
#define rd_barrier()                                                                                                   \
    (rd_target_fence(RD_RELEASE, RD_GROUP), __builtin_amdgcn_s_barrier(), rd_target_fence(RD_ACQUIRE, RD_GROUP))

#define RD_CL_FUNCTION(name) __opencl_atomic_##name
#define RD_CL_SCOPE(scope)                                                                                             \
    ((scope) == RD_SUB_GROUP ? __OPENCL_MEMORY_SCOPE_SUB_GROUP                                                         \
     : (scope) == RD_GROUP   ? __OPENCL_MEMORY_SCOPE_WORK_GROUP                                                        \
     : (scope) == RD_DEVICE  ? __OPENCL_MEMORY_SCOPE_DEVICE                                                            \
                             : __OPENCL_MEMORY_SCOPE_ALL_SVM_DEVICES)
