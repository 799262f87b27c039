/* C11's atomics, as the compiler's built-ins, which take plain words. A group has one thread, so within it nothing
 * needs to be atomic or ordered. */
#ifndef RD_DIALECT_ATOMICS_CPU_H
#define RD_DIALECT_ATOMICS_CPU_H

#include "device/dialect/atomic_words.h"

#define RD_HAS_ATOMIC_64
#define RD_HAS_DEVICE_ORDER
#define RD_TARGET_OFFERS(order, scope) 1
#define RD_IN_EACH_SPACE(define, atomic, type, bits) define(atomic *, type, bits) /* NOLINT(bugprone-macro-*) */
#define RD_OVERLOAD(name, type) name##_##type
#define RD_PICK(name, pointer)                                                                                         \
    _Generic((pointer)->value, u32 : name##_u32, i32 : name##_i32, u64 : name##_u64, i64 : name##_i64)

RD_FUNCTION void rd_target_fence(int order, int scope) {
    if (scope > RD_GROUP) __atomic_thread_fence(order == RD_SEQ_CST ? __ATOMIC_SEQ_CST : __ATOMIC_ACQ_REL);
}

#define rd_target_load(bits, atomic, scope)                                                                            \
    ((scope) > RD_GROUP ? __atomic_load_n(&(atomic)->value, __ATOMIC_RELAXED) : (atomic)->value)
#define rd_target_store(bits, atomic, word, scope)                                                                     \
    if ((scope) > RD_GROUP) __atomic_store_n(&(atomic)->value, word, __ATOMIC_RELAXED);                                \
    else (atomic)->value = (word)

#define RD_TRY_SWAP(atomic, expected, word)                                                                            \
    __atomic_compare_exchange_n(&(atomic)->value, &(expected), word, 0, __ATOMIC_RELAXED, __ATOMIC_RELAXED)

/* `updated` is an expression in `seen`. */
#define RD_UPDATE_ALONE(atomic, updated)                                                                               \
    __extension__({                                                                                                    \
        const __typeof__((atomic)->value) seen = (atomic)->value;                                                      \
        (atomic)->value = (updated);                                                                                   \
        seen;                                                                                                          \
    })
#define RD_UPDATE_BY(built_in, atomic, word, scope, updated)                                                           \
    ((scope) > RD_GROUP ? built_in(&(atomic)->value, word, __ATOMIC_RELAXED) : RD_UPDATE_ALONE(atomic, updated))

/* A relaxed one that would change nothing only reads, which leaves the cache line shared. */
#define RD_REPLACE_IF(beats, atomic, word, order, scope)                                                               \
    ((scope) <= RD_GROUP ? RD_UPDATE_ALONE(atomic, (word)beats seen ? (word) : seen) : __extension__({                 \
        __typeof__((atomic)->value) met = __atomic_load_n(&(atomic)->value, __ATOMIC_RELAXED);                         \
        while (((word)beats met || (order) != RD_RELAXED) &&                                                           \
               !RD_TRY_SWAP(atomic, met, (word)beats met ? (word) : met))                                              \
            continue;                                                                                                  \
        met;                                                                                                           \
    }))

#define rd_target_compare_swap(bits, atomic, expected, word, scope)                                                    \
    if ((scope) > RD_GROUP) (void)RD_TRY_SWAP(atomic, expected, word);                                                 \
    else (expected) = RD_UPDATE_ALONE(atomic, seen == (expected) ? (word) : seen)
#define rd_target_exchange(bits, atomic, word, order, scope)                                                           \
    RD_UPDATE_BY(__atomic_exchange_n, atomic, word, scope, word)
#define rd_target_add(bits, atomic, word, order, scope)                                                                \
    RD_UPDATE_BY(__atomic_fetch_add, atomic, word, scope, (__typeof__(word))((u##bits)seen + (u##bits)(word)))
#define rd_target_and(bits, atomic, word, order, scope)                                                                \
    RD_UPDATE_BY(__atomic_fetch_and, atomic, word, scope, (word)&seen)
#define rd_target_or(bits, atomic, word, order, scope)                                                                 \
    RD_UPDATE_BY(__atomic_fetch_or, atomic, word, scope, (word) | seen)
#define rd_target_min(bits, atomic, word, order, scope) RD_REPLACE_IF(<, atomic, word, order, scope)
#define rd_target_max(bits, atomic, word, order, scope) RD_REPLACE_IF(>, atomic, word, order, scope)

#endif
