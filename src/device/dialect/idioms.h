/* Passing data between groups. Every thread of a group makes the call, but one alone pays for the device's fence: a
 * barrier carries the order to the others. `word` is one u32 of shared memory. */
#ifndef RD_DIALECT_IDIOMS_H
#define RD_DIALECT_IDIOMS_H
#ifdef RD_HAS_DEVICE_ORDER

/* Sets the flag, after all that the group has done. */
RD_FUNCTION void rd_publish(RD_GLOBAL rd_atomic *flag, u32 value) {
    rd_barrier();
    if (rd_local_id() == 0) rd_atomic_store(flag, value, RD_RELEASE, RD_DEVICE);
}

/* The flag's value. The group may then read all that was published with it. */
RD_FUNCTION u32 rd_published(RD_GLOBAL rd_atomic *flag, RD_LOCAL u32 *word) {
    rd_barrier();
    if (rd_local_id() == 0) *word = rd_atomic_load(flag, RD_ACQUIRE, RD_DEVICE);
    rd_barrier();
    return *word;
}

/* True in the group that calls last, which may then read all that the others wrote before their calls. `arrivals`
 * starts at 0, and is left at 0 for the next launch. */
RD_FUNCTION int rd_is_last_group(RD_GLOBAL rd_atomic *arrivals, RD_LOCAL u32 *word) {
    rd_barrier();
    if (rd_local_id() == 0) {
        *word = rd_atomic_add(arrivals, 1U, RD_ACQ_REL, RD_DEVICE) == rd_group_count() - 1;
        if (*word) rd_atomic_store(arrivals, 0U, RD_RELAXED, RD_DEVICE);
    }
    rd_barrier();
    return (int)*word;
}

#endif
#endif
