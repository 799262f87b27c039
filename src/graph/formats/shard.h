/* One thread's part of a dictionary: a hash table while the file is read, and then a sorted list in the same memory. */
#ifndef RD_GRAPH_FORMATS_SHARD_H
#define RD_GRAPH_FORMATS_SHARD_H

#include <stdbool.h>
#include <stddef.h>
#include <string.h>

#include <raddle/base.h>

#define RD_LONG_NAME UINT64_MAX

/* A table of ids has only the first two fields of each. */
typedef struct __attribute__((packed, aligned(4))) {
    uint32_t count;         /* of the shard's keys once this had come; 0 if the slot is free */
    uint64_t first, second; /* as in an rd_spelling */
    uint32_t hash;          /* its low half */
} rd_slot;

enum { RD_ID_SLOT_BYTES = offsetof(rd_slot, second) };

typedef struct {
    _Alignas(128) char *slots;
    char *text; /* of the long names */
    int64_t count, capacity, bytes, room, slot_bytes;
    raddle_status status;
} rd_shard;

static inline bool rd_has_names(const rd_shard *own) { return own->slot_bytes > RD_ID_SLOT_BYTES; }

/* The last slot of ids is followed by the fields that it lacks. */
static inline int64_t rd_shard_bytes(const rd_shard *own, int64_t slots) {
    return slots * own->slot_bytes + (int64_t)sizeof(rd_slot);
}

static inline rd_slot *rd_slot_at(const rd_shard *own, int64_t place) {
    return (rd_slot *)(own->slots + place * own->slot_bytes);
}

static inline void rd_slot_copy(const rd_shard *own, rd_slot *to, const rd_slot *from) {
    if (rd_has_names(own)) memmove(to, from, sizeof *to);
    else memmove(to, from, RD_ID_SLOT_BYTES);
}

static inline const char *rd_name_in(const rd_shard *own, const rd_slot *slot) {
    return slot->second == RD_LONG_NAME ? own->text + slot->first : (const char *)slot + offsetof(rd_slot, first);
}

/* By rising id, or in the order of strcmp. */
static inline bool rd_slot_precedes(const rd_shard *a, int64_t i, const rd_shard *b, int64_t j) {
    const rd_slot *x = rd_slot_at(a, i), *y = rd_slot_at(b, j);
    return rd_has_names(a) ? strcmp(rd_name_in(a, x), rd_name_in(b, y)) < 0 : (int64_t)x->first < (int64_t)y->first;
}

/* Leaves the keys in the first `count` slots, in that order, and gives back the memory of the others. */
raddle_status rd_shard_sort(rd_shard *own);

void rd_shard_free_slots(rd_shard *own);

#endif
