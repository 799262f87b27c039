/* The sorted beam of a walk that one thread makes alone, and the table of the rows that it has seen. */
#ifndef RD_GRAPH_BEAM_H
#define RD_GRAPH_BEAM_H

#include <string.h>

#include "search/graph/kernels/graph_records.cl"

typedef struct {
    u64 *entries; /* after RD_BEAM_GUARD zeros, and with room for one more than the width */
    u32 width, ties, length;
    u32 next; /* the entries before this one have been followed */
} beam;

RD_FUNCTION u64 lesser(u64 a, u64 b) { return a < b ? a : b; }
RD_FUNCTION u64 greater(u64 a, u64 b) { return a < b ? b : a; }

/* Moves the later entries up while it looks for the place, so that only one branch is hard to predict. */
RD_FUNCTION u32 put_in_order(const beam *kept, u64 entry) {
    _Static_assert(RD_BEAM_GUARD == 4, "four entries move at a time");
    typedef u64 block __attribute__((vector_size(32), aligned(8)));
    u64 *end = kept->entries + kept->length;
    for (; end[-4] > entry; end -= 4) *(block *)(end - 3) = *(const block *)(end - 4);
    const u64 a = end[-3], b = end[-2], c = end[-1];
    end[-3] = lesser(a, entry), end[-2] = greater(a, lesser(b, entry));
    end[-1] = greater(b, lesser(c, entry)), end[0] = greater(c, entry);
    return (u32)(end - kept->entries) - (a > entry) - (b > entry) - (c > entry);
}

/* Whether the entry just put at `place` was there already, or has too many equals. */
RD_FUNCTION int is_refused(const beam *kept, u32 place) {
    const u64 *entries = kept->entries, entry = entries[place];
    u32 first = place, last = place;
    while (first > 0 && keys_tie(entries[first - 1], entry)) first--;
    while (last < kept->length && keys_tie(entries[last + 1], entry)) last++;
    if (first < place && row_of(entries[place - 1]) == row_of(entry)) return 1;
    return last - first >= kept->ties || (last > place && row_of(entries[place + 1]) == row_of(entry));
}

RD_FUNCTION void insert(beam *kept, u64 entry) {
    const u32 place = put_in_order(kept, entry);
    if (is_refused(kept, place)) {
        memmove(kept->entries + place, kept->entries + place + 1, (kept->length - place) * sizeof entry);
        return;
    }
    kept->length += kept->length < kept->width;
    kept->next = place < kept->next ? place : kept->next;
}

/* A bucket holds the last four rows that fell in it, each as 15 bits and a 1. The scrambling is one to one on the
 * numbers that bucket and tag can spell, so the table may forget a row but never mistakes one for another. */
typedef struct {
    u64 *buckets;
    u32 mask;
} seen_table;

/* Notes the row, and says whether it is new. */
RD_FUNCTION int is_new(seen_table seen, u32 row) {
    const u64 ones = 0x0001000100010001U, scrambled = (u64)row * 0x9e3779b1U;
    const u64 tag = (u16)(scrambled * 2 + 1);
    u64 *bucket = seen.buckets + (scrambled >> RD_SEEN_TAG_BITS & seen.mask);
    const u64 held = *bucket, differences = held ^ tag * ones;
    const u64 is_absent = ((differences - ones) & ~differences & ones << 15) == 0;
    *bucket = held << 16 * is_absent | (tag & -is_absent);
    return (int)is_absent;
}

#endif
