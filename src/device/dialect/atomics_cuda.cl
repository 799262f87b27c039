/* CUDA's atomic functions, which are relaxed. */
#include "device/dialect/atomic_words.h"
#include "device/dialect/fence_ptx.cl"

#define RD_HAS_ATOMIC_64
#define RD_IN_EACH_SPACE(define, atomic, type, bits) define(atomic *, type, bits)
#define RD_OVERLOAD(name, type) name
#define RD_PICK(name, pointer) name

#if __CUDA_ARCH__ >= 600
#define RD_TARGET_OFFERS(order, scope) 1
#define RD_SCOPED(function, scope, ...)                                                                                \
    ((scope) <= RD_GROUP    ? function##_block(__VA_ARGS__)                                                            \
     : (scope) == RD_DEVICE ? function(__VA_ARGS__)                                                                    \
                            : function##_system(__VA_ARGS__))
#else
#define RD_TARGET_OFFERS(order, scope) ((scope) != RD_SYSTEM)
#define RD_SCOPED(function, scope, ...) function(__VA_ARGS__)
#endif

/* CUDA knows no atomics on long, and most of them only without a sign. */
typedef unsigned int rd_bits32;
typedef unsigned long long rd_bits64;
RD_FUNCTION u32 *rd_atomic_number(rd_atomic *atomic) { return &atomic->value; }
RD_FUNCTION i32 *rd_atomic_number(rd_atomic_i32 *atomic) { return &atomic->value; }
RD_FUNCTION rd_bits64 *rd_atomic_number(rd_atomic_u64 *atomic) { return (rd_bits64 *)atomic; }
RD_FUNCTION long long *rd_atomic_number(rd_atomic_i64 *atomic) { return (long long *)atomic; }
#define RD_ON_BITS(function, bits, atomic, word, scope) RD_SCOPED(function, scope, (rd_bits##bits *)(atomic), word)

/* PTX gives a volatile access the meaning of a relaxed one at system scope. */
#define rd_target_load(bits, atomic, scope) (*(volatile rd_bits##bits *)(atomic))
#define rd_target_store(bits, atomic, word, scope) *(volatile rd_bits##bits *)(atomic) = (word)
#define rd_target_compare_swap(bits, atomic, expected, word, scope)                                                    \
    expected = RD_SCOPED(atomicCAS, scope, (rd_bits##bits *)(atomic), expected, word)
#define rd_target_exchange(bits, atomic, word, order, scope) RD_ON_BITS(atomicExch, bits, atomic, word, scope)
#define rd_target_add(bits, atomic, word, order, scope) RD_ON_BITS(atomicAdd, bits, atomic, word, scope)
#define rd_target_and(bits, atomic, word, order, scope) RD_ON_BITS(atomicAnd, bits, atomic, word, scope)
#define rd_target_or(bits, atomic, word, order, scope) RD_ON_BITS(atomicOr, bits, atomic, word, scope)
#define rd_target_min(bits, atomic, word, order, scope) RD_SCOPED(atomicMin, scope, rd_atomic_number(atomic), word)
#define rd_target_max(bits, atomic, word, order, scope) RD_SCOPED(atomicMax, scope, rd_atomic_number(atomic), word)
