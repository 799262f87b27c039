/* Each atomic operation on each type in each memory, and the idioms. */
#define GROUP 128

enum { SUM, LEAST, MOST, ALL_OF, ANY_OF, EXCHANGED, GIVEN_BACK, SWAPPED, OLD_VALUES, CELLS };

#ifdef RD_HAS_DEVICE_ORDER
#define ORDER(order, scope) (order)
#else
#define ORDER(order, scope) ((scope) == RD_DEVICE ? RD_RELAXED : (order))
#endif

#define DEFINE_UPDATES(name, pointer, type, scope)                                                                     \
    RD_FUNCTION void name(pointer cells, i64 i) {                                                                      \
        const type value = (type)((u64)(i + 1) * 0x9e3779b97f4a7c15UL);                                                \
        const type bit = (type)((u64)1 << (3 + (u64)i % (8 * sizeof(type) - 3)));                                      \
        u64 olds = (u64)rd_atomic_add(&cells[SUM], value, ORDER(RD_RELAXED, scope), scope);                            \
        olds += 3 * (u64)rd_atomic_min(&cells[LEAST], value, ORDER(RD_ACQUIRE, scope), scope);                         \
        olds += 5 * (u64)rd_atomic_max(&cells[MOST], value, ORDER(RD_RELAXED, scope), scope);                          \
        olds += 7 * (u64)rd_atomic_and(&cells[ALL_OF], (type)~bit, ORDER(RD_RELEASE, scope), scope);                   \
        olds += 9 * (u64)rd_atomic_or(&cells[ANY_OF], bit, ORDER(RD_ACQ_REL, scope), scope);                           \
        const type old = rd_atomic_exchange(&cells[EXCHANGED], value, ORDER(RD_SEQ_CST, scope), scope);                \
        rd_atomic_add(&cells[GIVEN_BACK], old, ORDER(RD_SEQ_CST, scope), scope);                                       \
        rd_atomic_add(&cells[OLD_VALUES], (type)olds, ORDER(RD_RELAXED, scope), scope);                                \
        for (type expected = 0, seen;; expected = seen) {                                                              \
            seen =                                                                                                     \
                rd_atomic_compare_swap(&cells[SWAPPED], expected, expected ^ value, ORDER(RD_RELAXED, scope), scope);  \
            if (seen == expected) break;                                                                               \
        }                                                                                                              \
    }

#define DEFINE_TYPE(atomic, type)                                                                                      \
    DEFINE_UPDATES(in_global_##type, RD_GLOBAL atomic *, type, RD_DEVICE)                                              \
    DEFINE_UPDATES(in_shared_##type, RD_LOCAL atomic *, type, RD_GROUP)                                                \
    RD_FUNCTION void update_##type(i64 count, int is_shared, RD_GLOBAL atomic *cells, RD_LOCAL atomic *held) {         \
        RD_FOR_GROUP (at, is_shared ? CELLS : 0)                                                                       \
            rd_atomic_store(&held[at], rd_atomic_load(&cells[at], ORDER(RD_ACQUIRE, RD_DEVICE), RD_DEVICE),            \
                            RD_RELEASE, RD_GROUP);                                                                     \
        rd_barrier();                                                                                                  \
        RD_FOR_GRID (i, count) {                                                                                       \
            if (is_shared) in_shared_##type(held, i);                                                                  \
            else in_global_##type(cells, i);                                                                           \
        }                                                                                                              \
        rd_barrier();                                                                                                  \
        RD_FOR_GROUP (at, is_shared ? CELLS : 0)                                                                       \
            rd_atomic_store(&cells[at], rd_atomic_load(&held[at], RD_SEQ_CST, RD_SUB_GROUP),                           \
                            ORDER(RD_SEQ_CST, RD_DEVICE), RD_DEVICE);                                                  \
    }

DEFINE_TYPE(rd_atomic, u32)
DEFINE_TYPE(rd_atomic_i32, i32)

RD_KERNEL(GROUP) void on_u32(i64 count, i32 is_shared, RD_GLOBAL rd_atomic *cells) {
    RD_SHARED rd_atomic held[CELLS];
    update_u32(count, is_shared, cells, held);
}

RD_KERNEL(GROUP) void on_i32(i64 count, i32 is_shared, RD_GLOBAL rd_atomic_i32 *cells) {
    RD_SHARED rd_atomic_i32 held[CELLS];
    update_i32(count, is_shared, cells, held);
}

#ifdef RD_HAS_ATOMIC_64
DEFINE_TYPE(rd_atomic_u64, u64)
DEFINE_TYPE(rd_atomic_i64, i64)

RD_KERNEL(GROUP) void on_u64(i64 count, i32 is_shared, RD_GLOBAL rd_atomic_u64 *cells) {
    RD_SHARED rd_atomic_u64 held[CELLS];
    update_u64(count, is_shared, cells, held);
}

RD_KERNEL(GROUP) void on_i64(i64 count, i32 is_shared, RD_GLOBAL rd_atomic_i64 *cells) {
    RD_SHARED rd_atomic_i64 held[CELLS];
    update_i64(count, is_shared, cells, held);
}
#endif

RD_KERNEL(1) void tell_abilities(RD_GLOBAL u32 *has) {
#ifdef RD_HAS_ATOMIC_64
    has[0] = 1;
#endif
#ifdef RD_HAS_DEVICE_ORDER
    has[1] = 1;
#endif
}

#ifdef RD_HAS_DEVICE_ORDER
/* Groups share cache lines, and each reads its own parts back, which leaves stale copies of the others' about. */
RD_KERNEL(GROUP)
void sum_in_last_group(u32 salt, RD_GLOBAL u32 *parts, RD_GLOBAL rd_atomic *arrivals, RD_GLOBAL rd_atomic *totals) {
    RD_SHARED u32 word;
    RD_FOR_GROUP (i, GROUP) parts[i * rd_group_count() + rd_group_id()] = salt + (u32)i;
    rd_barrier();
    u32 sum = 0;
    RD_FOR_GROUP (i, GROUP) sum += parts[(GROUP - 1 - i) * rd_group_count() + rd_group_id()];
    rd_atomic_add(&totals[0], sum, RD_RELAXED, RD_DEVICE);
    const int is_last = rd_is_last_group(arrivals, &word);
    sum = 0;
    RD_FOR_GROUP (i, is_last ? GROUP * (int)rd_group_count() : 0) sum += parts[i];
    if (is_last) rd_atomic_add(&totals[1], sum, RD_RELAXED, RD_DEVICE);
}

/* Each group takes a turn, and changes the row after the turn before, whose group has already started. */
RD_KERNEL(GROUP) void pass_along(RD_GLOBAL u32 *row, RD_GLOBAL rd_atomic *flags) {
    RD_SHARED u32 turn, word;
    if (rd_local_id() == 0) turn = rd_atomic_add(&flags[0], 1U, RD_RELAXED, RD_DEVICE);
    while (rd_published(&flags[1], &word) != turn) continue;
    RD_FOR_GROUP (i, GROUP) {
        const u32 at = ((u32)i + 37 * turn) % GROUP;
        row[at] = row[at] * 3 + turn;
    }
    rd_publish(&flags[1], turn + 1);
}

/* outcomes[1] counts the groups whose last thread saw the flag and the data, and outcomes[0] the flag alone. */
RD_KERNEL(GROUP) void flag_in_shared(RD_GLOBAL u32 *data, RD_GLOBAL rd_atomic *outcomes) {
    RD_SHARED rd_atomic flag;
    if (rd_local_id() == 0) rd_atomic_store(&flag, 0U, RD_RELAXED, RD_GROUP);
    rd_barrier();
    if (rd_local_id() == 0) {
        data[rd_group_id()] = 1;
        rd_atomic_store(&flag, 1U, RD_RELEASE, RD_GROUP);
    }
    u32 is_set = 0;
    for (int polls = 0; rd_local_id() == rd_local_size() - 1 && polls < 1000 && !is_set; polls++)
        is_set = rd_atomic_load(&flag, RD_ACQUIRE, RD_GROUP);
    if (is_set) rd_atomic_add(&outcomes[data[rd_group_id()]], 1U, RD_RELAXED, RD_DEVICE);
}
#endif
