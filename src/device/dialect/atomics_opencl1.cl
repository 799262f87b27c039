/* OpenCL 1.2's atomic functions, which are relaxed. NVIDIA's compiler has no later ones, but takes PTX's fences. */
#include "device/dialect/atomic_words.h"

#ifdef RD_PTX
#include "device/dialect/fence_ptx.cl"

#define RD_TARGET_OFFERS(order, scope) ((scope) != RD_SYSTEM)
#define rd_target_load(bits, atomic, scope) (atomic)->value
#define rd_target_store(bits, atomic, word, scope) (atomic)->value = (word)
#else
RD_FUNCTION void rd_target_fence(int order, int scope) { mem_fence(RD_ALL_MEMORY); }

/* OpenCL 1.2 orders nothing between groups. */
#define RD_TARGET_OFFERS(order, scope) ((scope) <= RD_GROUP || ((order) == RD_RELAXED && (scope) == RD_DEVICE))
#define rd_target_load(bits, atomic, scope) RD_CALL##bits(_or)(&(atomic)->value, (__typeof__((atomic)->value))0)
#define rd_target_store(bits, atomic, word, scope) RD_CALL##bits(_xchg)(&(atomic)->value, word)
#endif

#define RD_CALL32(ending) atomic##ending
#define RD_CALL64(ending) atom##ending
#define rd_target_compare_swap(bits, atomic, expected, word, scope)                                                    \
    expected = RD_CALL##bits(_cmpxchg)(&(atomic)->value, expected, word)
#define rd_target_exchange(bits, atomic, word, order, scope) RD_CALL##bits(_xchg)(&(atomic)->value, word)
#define rd_target_add(bits, atomic, word, order, scope) RD_CALL##bits(_add)(&(atomic)->value, word)
#define rd_target_and(bits, atomic, word, order, scope) RD_CALL##bits(_and)(&(atomic)->value, word)
#define rd_target_or(bits, atomic, word, order, scope) RD_CALL##bits(_or)(&(atomic)->value, word)
#define rd_target_min(bits, atomic, word, order, scope) RD_CALL##bits(_min)(&(atomic)->value, word)
#define rd_target_max(bits, atomic, word, order, scope) RD_CALL##bits(_max)(&(atomic)->value, word)
