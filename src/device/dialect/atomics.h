/* Scoped atomics on 32-bit words of type rd_atomic, in global or shared memory. Order and scope are constants,
 * and the pointer is an expression without side effects.
 *
 * An ordered operation is the target's relaxed one between fences, and a fence orders global and shared memory
 * together. A combination that has no meaning, or that the target cannot give, does not compile. */
#ifndef RD_DIALECT_ATOMICS_H
#define RD_DIALECT_ATOMICS_H

#define RD_RELEASES(order) ((order) == RD_RELEASE || (order) == RD_ACQ_REL || (order) == RD_SEQ_CST)
#define RD_ACQUIRES(order) ((order) == RD_ACQUIRE || (order) == RD_ACQ_REL || (order) == RD_SEQ_CST)

/* The operand passes through, so that whatever computing it writes is released too. */
RD_FUNCTION u32 rd_before_atomic(u32 operand, int order, int scope) {
    if (RD_RELEASES(order)) rd_target_fence(order == RD_SEQ_CST ? RD_SEQ_CST : RD_RELEASE, scope);
    return operand;
}

RD_FUNCTION u32 rd_after_atomic(u32 value, int order, int scope) {
    if (RD_ACQUIRES(order)) rd_target_fence(order == RD_SEQ_CST ? RD_SEQ_CST : RD_ACQUIRE, scope);
    return value;
}

#define RD_MUST_HOLD(condition) ((void)sizeof(char[(condition) ? 1 : -1]))
#define RD_IS_OFFERED(order, scope)                                                                                    \
    ((order) >= RD_RELAXED && (order) <= RD_SEQ_CST && (scope) >= RD_SUB_GROUP && (scope) <= RD_SYSTEM &&              \
     RD_TARGET_OFFERS(order, scope))
#define RD_ORDERED(operation, order, scope, has_meaning)                                                               \
    (RD_MUST_HOLD((has_meaning) && RD_IS_OFFERED(order, scope)), rd_after_atomic(operation, order, scope))

#define rd_fence(order, scope)                                                                                         \
    (RD_MUST_HOLD((order) != RD_RELAXED && RD_IS_OFFERED(order, scope)), rd_target_fence(order, scope))
#define rd_atomic_load(pointer, order, scope)                                                                          \
    RD_ORDERED((rd_before_atomic(0, order, scope), rd_target_load(pointer, scope)), order, scope,                      \
               (order) != RD_RELEASE && (order) != RD_ACQ_REL)
#define rd_atomic_store(pointer, value, order, scope)                                                                  \
    ((void)RD_ORDERED((rd_target_store(pointer, rd_before_atomic(value, order, scope), scope), 0U), order, scope,      \
                      (order) != RD_ACQUIRE && (order) != RD_ACQ_REL))

/* These give the old value. */
#define rd_atomic_add(pointer, value, order, scope)                                                                    \
    RD_ORDERED(rd_target_add(pointer, rd_before_atomic(value, order, scope), scope), order, scope, 1)
#define rd_atomic_or(pointer, value, order, scope)                                                                     \
    RD_ORDERED(rd_target_or(pointer, rd_before_atomic(value, order, scope), scope), order, scope, 1)

#define rd_atomic_exchange(pointer, value, order, scope)                                                               \
    RD_ORDERED(rd_target_exchange(pointer, rd_before_atomic(value, order, scope), scope), order, scope, 1)
#define rd_atomic_compare_swap(pointer, expected, value, order, scope)                                                 \
    RD_ORDERED(rd_target_compare_swap(pointer, expected, rd_before_atomic(value, order, scope), scope), order, scope, 1)

#endif
