/* Keys are sorted in place a byte at a time, by American flag sort (McIlroy, Bostic and McIlroy, 1993). */
#include "graph/formats/shard.h"

#include "base/memory.h"

/* A range's largest part waits longest, so the parts that wait come from at most 32 ranges. */
enum { DIGITS = 256, FEW = 24, MOST_WAITING = 32 * DIGITS };

/* Keys that agree in their first `depth` bytes. */
typedef struct {
    int64_t first, end, depth;
} range;

void rd_shard_free_slots(rd_shard *own) {
    if (own->slots) rd_pages_free(own->slots, rd_shard_bytes(own, own->capacity));
    own->slots = NULL;
}

static raddle_status close_gaps(rd_shard *own) {
    for (int64_t place = 0, kept = 0; place < own->capacity; place++) {
        const bool is_taken = rd_slot_at(own, place)->count > 0;
        rd_slot_copy(own, rd_slot_at(own, kept), rd_slot_at(own, place));
        kept += is_taken;
    }
    char *smaller = rd_pages_resize(own->slots, rd_shard_bytes(own, own->capacity), rd_shard_bytes(own, own->count));
    if (!smaller) return RADDLE_NO_MEMORY;
    own->slots = smaller;
    own->capacity = own->count;
    return RADDLE_OK;
}

static inline int digit_at(const rd_shard *own, int64_t place, int64_t depth) {
    const rd_slot *slot = rd_slot_at(own, place);
    if (rd_has_names(own)) return (unsigned char)rd_name_in(own, slot)[depth];
    return (uint8_t)((slot->first ^ UINT64_C(1) << 63) >> (56 - 8 * depth));
}

static inline void swap(const rd_shard *own, int64_t i, int64_t j) {
    rd_slot held;
    rd_slot_copy(own, &held, rd_slot_at(own, i));
    rd_slot_copy(own, rd_slot_at(own, i), rd_slot_at(own, j));
    rd_slot_copy(own, rd_slot_at(own, j), &held);
}

/* Names often share a long beginning, as addresses do. No two keys are alike, so they part before either ends. */
static int64_t first_difference(const rd_shard *own, range all) {
    int64_t depth = INT64_MAX;
    for (int64_t i = all.first + 1; i < all.end && depth > all.depth; i++) {
        int64_t at = all.depth;
        while (at < depth && digit_at(own, i, at) == digit_at(own, all.first, at)) at++;
        depth = at;
    }
    return depth;
}

/* Gives how many parts it has left in `parts`, to be sorted further. */
static int split(const rd_shard *own, range all, range *parts) {
    const int64_t depth = first_difference(own, all);
    int64_t ends[DIGITS] = {0}, places[DIGITS];
    for (int64_t i = all.first; i < all.end; i++) ends[digit_at(own, i, depth)]++;
    int count = 0;
    for (int64_t digit = 0, first = all.first; digit < DIGITS; first = ends[digit++]) {
        const int64_t size = ends[digit];
        places[digit] = first;
        ends[digit] += first;
        if (size < 2) continue;
        const int place = count > 0 && size > parts->end - parts->first ? 0 : count;
        if (place < count) parts[count] = *parts;
        parts[place] = (range){first, ends[digit], depth + 1};
        count++;
    }
    /* A key that is swapped in waits for the next sweep, so that no swap depends on the one before. */
    for (bool is_done = false; !is_done;) {
        is_done = true;
        for (int digit = 0; digit < DIGITS; digit++) {
            for (int64_t i = places[digit]; i < ends[digit]; i++) swap(own, i, places[digit_at(own, i, depth)]++);
            is_done &= places[digit] == ends[digit];
        }
    }
    return count;
}

static void sort_few(const rd_shard *own, range all) {
    for (int64_t i = all.first + 1; i < all.end; i++)
        for (int64_t j = i; j > all.first && rd_slot_precedes(own, j, own, j - 1); j--) swap(own, j, j - 1);
}

raddle_status rd_shard_sort(rd_shard *own) {
    if (own->count == 0) return RADDLE_OK;
    range *waiting = close_gaps(own) == RADDLE_OK ? rd_reallocate(NULL, MOST_WAITING, sizeof *waiting) : NULL;
    if (!waiting) return RADDLE_NO_MEMORY;
    const rd_shard copy = *own; /* which stores to the slots cannot alias */
    *waiting = (range){0, own->count, 0};
    for (int count = 1; count > 0;) {
        const range next = waiting[--count];
        if (next.end - next.first <= FEW) sort_few(&copy, next);
        else count += split(&copy, next, waiting + count);
    }
    free(waiting);
    return RADDLE_OK;
}
