/* Scoped atomics on words of 32 and 64 bits, in global or shared memory. Order and scope are constants.
 *
 * An ordered operation is the target's relaxed one between fences, and a fence orders global and shared memory
 * together. A combination that has no meaning, or that the target cannot give, does not compile.
 *
 * A target supplies the four types, RD_TARGET_OFFERS, rd_target_fence, the relaxed rd_target_ operations, and its way
 * to overload: RD_OVERLOAD names a definition, RD_PICK chooses one, and RD_IN_EACH_SPACE repeats them. */
#ifndef RD_DIALECT_ATOMICS_H
#define RD_DIALECT_ATOMICS_H

RD_FUNCTION void rd_before_atomic(int order, int scope) {
    if (order == RD_SEQ_CST) rd_target_fence(RD_SEQ_CST, scope);
    else if (order == RD_RELEASE || order == RD_ACQ_REL) rd_target_fence(RD_RELEASE, scope);
}

RD_FUNCTION void rd_after_atomic(int order, int scope) {
    if (order == RD_SEQ_CST) rd_target_fence(RD_SEQ_CST, scope);
    else if (order == RD_ACQUIRE || order == RD_ACQ_REL) rd_target_fence(RD_ACQUIRE, scope);
}

/* NOLINTBEGIN(bugprone-macro-parentheses): types cannot have them */
#define RD_DEFINE_UPDATE(name, target, pointer, type, bits)                                                            \
    RD_FUNCTION type RD_OVERLOAD(name, type)(pointer atomic, type word, int order, int scope) {                        \
        rd_before_atomic(order, scope);                                                                                \
        const type old = target(bits, atomic, word, order, scope);                                                     \
        rd_after_atomic(order, scope);                                                                                 \
        return old;                                                                                                    \
    }

#define RD_DEFINE_ATOMICS(pointer, type, bits)                                                                         \
    RD_FUNCTION type RD_OVERLOAD(rd_ordered_load, type)(pointer atomic, int order, int scope) {                        \
        rd_before_atomic(order, scope);                                                                                \
        const type old = rd_target_load(bits, atomic, scope);                                                          \
        rd_after_atomic(order, scope);                                                                                 \
        return old;                                                                                                    \
    }                                                                                                                  \
    RD_FUNCTION void RD_OVERLOAD(rd_ordered_store, type)(pointer atomic, type word, int order, int scope) {            \
        rd_before_atomic(order, scope);                                                                                \
        rd_target_store(bits, atomic, word, scope);                                                                    \
        rd_after_atomic(order, scope);                                                                                 \
    }                                                                                                                  \
    RD_FUNCTION type RD_OVERLOAD(rd_ordered_compare_swap, type)(pointer atomic, type expected, type word, int order,   \
                                                                int scope) {                                           \
        rd_before_atomic(order, scope);                                                                                \
        rd_target_compare_swap(bits, atomic, expected, word, scope); /* leaves the old value in `expected` */          \
        rd_after_atomic(order, scope);                                                                                 \
        return expected;                                                                                               \
    }                                                                                                                  \
    RD_DEFINE_UPDATE(rd_ordered_exchange, rd_target_exchange, pointer, type, bits)                                     \
    RD_DEFINE_UPDATE(rd_ordered_add, rd_target_add, pointer, type, bits)                                               \
    RD_DEFINE_UPDATE(rd_ordered_min, rd_target_min, pointer, type, bits)                                               \
    RD_DEFINE_UPDATE(rd_ordered_max, rd_target_max, pointer, type, bits)                                               \
    RD_DEFINE_UPDATE(rd_ordered_and, rd_target_and, pointer, type, bits)                                               \
    RD_DEFINE_UPDATE(rd_ordered_or, rd_target_or, pointer, type, bits)
/* NOLINTEND(bugprone-macro-parentheses) */

RD_IN_EACH_SPACE(RD_DEFINE_ATOMICS, rd_atomic, u32, 32)
RD_IN_EACH_SPACE(RD_DEFINE_ATOMICS, rd_atomic_i32, i32, 32)
#ifdef RD_HAS_ATOMIC_64
RD_IN_EACH_SPACE(RD_DEFINE_ATOMICS, rd_atomic_u64, u64, 64)
RD_IN_EACH_SPACE(RD_DEFINE_ATOMICS, rd_atomic_i64, i64, 64)
#endif

#define RD_MUST_HOLD(condition) ((void)sizeof(char[(condition) ? 1 : -1]))
#define RD_MUST_OFFER(order, scope, has_meaning)                                                                       \
    RD_MUST_HOLD((has_meaning) && (order) >= RD_RELAXED && (order) <= RD_SEQ_CST && (scope) >= RD_SUB_GROUP &&         \
                 (scope) <= RD_SYSTEM && RD_TARGET_OFFERS(order, scope))

#define rd_fence(order, scope) (RD_MUST_OFFER(order, scope, (order) != RD_RELAXED), rd_target_fence(order, scope))
#define rd_atomic_load(pointer, order, scope)                                                                          \
    (RD_MUST_OFFER(order, scope, (order) != RD_RELEASE && (order) != RD_ACQ_REL),                                      \
     RD_PICK(rd_ordered_load, pointer)(pointer, order, scope))
#define rd_atomic_store(pointer, value, order, scope)                                                                  \
    (RD_MUST_OFFER(order, scope, (order) != RD_ACQUIRE && (order) != RD_ACQ_REL),                                      \
     RD_PICK(rd_ordered_store, pointer)(pointer, value, order, scope))

/* These give the old value. */
#define RD_UPDATE(name, pointer, value, order, scope)                                                                  \
    (RD_MUST_OFFER(order, scope, 1), RD_PICK(name, pointer)(pointer, value, order, scope))
#define rd_atomic_exchange(pointer, value, order, scope) RD_UPDATE(rd_ordered_exchange, pointer, value, order, scope)
#define rd_atomic_add(pointer, value, order, scope) RD_UPDATE(rd_ordered_add, pointer, value, order, scope)
#define rd_atomic_min(pointer, value, order, scope) RD_UPDATE(rd_ordered_min, pointer, value, order, scope)
#define rd_atomic_max(pointer, value, order, scope) RD_UPDATE(rd_ordered_max, pointer, value, order, scope)
#define rd_atomic_and(pointer, value, order, scope) RD_UPDATE(rd_ordered_and, pointer, value, order, scope)
#define rd_atomic_or(pointer, value, order, scope) RD_UPDATE(rd_ordered_or, pointer, value, order, scope)
#define rd_atomic_compare_swap(pointer, expected, value, order, scope)                                                 \
    (RD_MUST_OFFER(order, scope, 1), RD_PICK(rd_ordered_compare_swap, pointer)(pointer, expected, value, order, scope))

#endif
