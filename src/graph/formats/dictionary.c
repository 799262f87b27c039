/* A hash table in shards. Each thread looks up only the keys of its own shard, so nothing is locked. */
#include "graph/formats/dictionary.h"

#include <stddef.h>
#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"

enum { MOST_SHARDS = 16, LEAST_SLOTS = 256, ARCS_PER_TASK = 1 << 16, BATCH = 32 };

static bool is_long(rd_spelling spelling) { return spelling.second == UINT64_MAX; }

static raddle_status make_room(char **text, int64_t *room, int64_t needed) {
    if (*text && needed <= *room) return RADDLE_OK;
    char *larger = rd_reallocate(*text, needed + needed / 2, 1);
    if (!larger) return RADDLE_NO_MEMORY;
    *text = larger;
    *room = needed + needed / 2;
    return RADDLE_OK;
}

static raddle_status add_key(rd_keys *keys, rd_spelling spelling, uint64_t hash) {
    if (keys->count == keys->capacity) {
        rd_key *larger = rd_reallocate(keys->items, 2 * keys->capacity + LEAST_SLOTS, sizeof *larger);
        if (!larger) return RADDLE_NO_MEMORY;
        keys->items = larger;
        keys->capacity = 2 * keys->capacity + LEAST_SLOTS;
    }
    keys->items[keys->count++] = (rd_key){spelling, hash, 0};
    return RADDLE_OK;
}

static raddle_status add_short(rd_keys *keys, const char *text, int64_t length) {
    rd_spelling spelling;
    memcpy(&spelling, text, sizeof spelling);
    const uint64_t mask = (UINT64_C(1) << 8 * (length % 8)) - 1;
    spelling.first &= length < 8 ? mask : UINT64_MAX;
    spelling.second &= length < 8 ? 0 : mask;
    return add_key(keys, spelling, rd_mix(rd_mix(spelling.first) ^ spelling.second));
}

raddle_status rd_keys_add_name(rd_keys *keys, const rd_field *name, const char *readable) {
    const int64_t at = keys->bytes, short_bytes = sizeof(rd_spelling);
    int64_t length = name->length;
    if (length < short_bytes && !name->quoted && readable - name->text >= short_bytes)
        return add_short(keys, name->text, length);
    RD_TRY(make_room(&keys->text, &keys->room, at + length + short_bytes));
    char *copy = keys->text + at;
    if (name->quoted) length = rd_field_copy(name, copy);
    else memcpy(copy, name->text, (size_t)length);
    memset(copy + length, 0, (size_t)short_bytes);
    if (length < short_bytes) return add_short(keys, copy, length);
    keys->bytes += length + 1;
    return add_key(keys, (rd_spelling){(uint64_t)at, UINT64_MAX}, rd_hash(0, copy, rd_round_up(length, 8)));
}

raddle_status rd_keys_add_id(rd_keys *keys, int64_t id) {
    return add_key(keys, (rd_spelling){(uint64_t)id, 0}, rd_mix((uint64_t)id));
}

void rd_keys_free(rd_keys *keys) {
    free(keys->items);
    free(keys->text);
    *keys = (rd_keys){0};
}

/* A table of ids has only the first two fields of each. */
typedef struct __attribute__((packed, aligned(4))) {
    uint64_t first;
    uint32_t count; /* of the shard's keys once this had come; 0 if the slot is free */
    uint32_t hash;  /* its low half */
    uint64_t second;
} slot;

enum { ID_SLOT_BYTES = offsetof(slot, hash) };

typedef struct {
    _Alignas(128) char *slots;
    char *text;
    int64_t count, capacity, bytes, room, slot_bytes;
    raddle_status status;
} shard;

static bool has_names(const shard *own) { return own->slot_bytes > ID_SLOT_BYTES; }
static slot *slot_at(const shard *own, int64_t place) { return (slot *)(own->slots + place * own->slot_bytes); }
static rd_spelling spelling_in(const shard *own, const slot *seen) {
    return (rd_spelling){seen->first, has_names(own) ? seen->second : 0};
}

static void free_slots(shard *own) {
    if (own->slots) rd_pages_free(own->slots, own->capacity * own->slot_bytes + (int64_t)sizeof(slot));
    own->slots = NULL;
}

struct rd_dictionary {
    shard shards[MOST_SHARDS];
    int shard_bits;
    bool has_names;
    rd_keys *const *lists; /* being numbered */
    int list_count;
};

raddle_status rd_dictionary_create(const rd_pool *pool, bool are_names, rd_dictionary **out) {
    *out = rd_allocate_aligned(sizeof **out);
    if (!*out) return RADDLE_NO_MEMORY;
    const int shards = (int)rd_min(rd_pool_threads(pool), MOST_SHARDS);
    **out = (rd_dictionary){.shard_bits = 31 - __builtin_clz((unsigned)shards), .has_names = are_names};
    for (int i = 0; i < MOST_SHARDS; i++) (*out)->shards[i].slot_bytes = are_names ? sizeof(slot) : ID_SLOT_BYTES;
    return RADDLE_OK;
}

void rd_dictionary_free(rd_dictionary *dictionary) {
    for (int i = 0; dictionary && i < MOST_SHARDS; i++) {
        free_slots(&dictionary->shards[i]);
        free(dictionary->shards[i].text);
    }
    free(dictionary);
}

static raddle_status grow(shard *own) {
    shard larger = *own;
    larger.capacity = rd_max(2 * own->capacity, LEAST_SLOTS);
    larger.slots = rd_pages_allocate(larger.capacity * own->slot_bytes + (int64_t)sizeof(slot));
    if (!larger.slots) return RADDLE_NO_MEMORY;
    memset(larger.slots, 0, (size_t)(larger.capacity * own->slot_bytes));
    for (int64_t at = 0; at < own->capacity; at++) {
        const slot *old = slot_at(own, at);
        if (!old->count) continue;
        int64_t place = (has_names(own) ? old->hash : (uint32_t)rd_mix(old->first)) & (larger.capacity - 1);
        while (slot_at(&larger, place)->count) place = (place + 1) & (larger.capacity - 1);
        memcpy(slot_at(&larger, place), old, (size_t)own->slot_bytes);
    }
    free_slots(own);
    *own = larger;
    return RADDLE_OK;
}

static bool are_alike(rd_spelling a, const char *a_text, rd_spelling b, const char *b_text) {
    if (a.second != b.second) return false;
    if (!is_long(a)) return a.first == b.first;
    return a_text && strcmp(a_text + a.first, b_text + b.first) == 0;
}

static raddle_status look_up(shard *own, const rd_key *key, const char *text, uint32_t *place_in_shard) {
    const uint32_t hash = (uint32_t)key->hash;
    rd_spelling spelling = key->spelling;
    int64_t place = hash & (own->capacity - 1);
    for (; slot_at(own, place)->count; place = (place + 1) & (own->capacity - 1)) {
        const slot *seen = slot_at(own, place);
        if ((has_names(own) && seen->hash != hash) || !are_alike(spelling_in(own, seen), own->text, spelling, text))
            continue;
        *place_in_shard = seen->count - 1;
        return RADDLE_OK;
    }
    if (is_long(spelling)) {
        const size_t size = strlen(text + spelling.first) + 1;
        RD_TRY(make_room(&own->text, &own->room, own->bytes + (int64_t)size));
        memcpy(own->text + own->bytes, text + spelling.first, size);
        spelling.first = (uint64_t)own->bytes;
        own->bytes += (int64_t)size;
    }
    *place_in_shard = (uint32_t)own->count++;
    const slot filled = {spelling.first, (uint32_t)own->count, hash, spelling.second};
    memcpy(slot_at(own, place), &filled, (size_t)own->slot_bytes);
    return RADDLE_OK;
}

/* Keys go in batches, so that their misses in the cache overlap. */
static raddle_status number_list(rd_dictionary *dictionary, uint32_t number, const rd_keys *list) {
    shard *own = &dictionary->shards[number];
    const int bits = dictionary->shard_bits;
    for (int64_t next = 0; next < list->count;) {
        if (own->count + BATCH > own->capacity / 4 * 3) RD_TRY(grow(own));
        if (own->count + BATCH > UINT32_MAX >> bits) return RADDLE_NO_MEMORY;
        rd_key *batch[BATCH];
        int count = 0;
        for (; next < list->count && count < BATCH; next++) {
            batch[count] = &list->items[next];
            count += list->items[next].hash >> 32 >> (32 - bits) == number;
        }
        const uint32_t mask = (uint32_t)(own->capacity - 1);
        for (int i = 0; i < count; i++) {
            __builtin_prefetch(slot_at(own, (uint32_t)batch[i]->hash & mask));
            __builtin_prefetch(slot_at(own, ((uint32_t)batch[i]->hash + 2) & mask));
        }
        for (int i = 0; i < count && own->text; i++) {
            const rd_spelling seen = spelling_in(own, slot_at(own, (uint32_t)batch[i]->hash & mask));
            if (is_long(seen)) __builtin_prefetch(own->text + seen.first);
        }
        for (int i = 0; i < count; i++) {
            uint32_t place;
            RD_TRY(look_up(own, batch[i], list->text, &place));
            batch[i]->number = place << bits | number;
        }
    }
    return RADDLE_OK;
}

static void number_shard(void *context, int64_t number) {
    rd_dictionary *dictionary = context;
    shard *own = &dictionary->shards[number];
    for (int i = 0; i < dictionary->list_count && own->status == RADDLE_OK; i++)
        own->status = number_list(dictionary, (uint32_t)number, dictionary->lists[i]);
}

raddle_status rd_dictionary_number(rd_pool *pool, rd_dictionary *dictionary, rd_keys *const *lists, int count) {
    dictionary->lists = lists;
    dictionary->list_count = count;
    rd_pool_run(pool, 1 << dictionary->shard_bits, number_shard, dictionary);
    for (int i = 0; i < MOST_SHARDS; i++)
        if (dictionary->shards[i].status != RADDLE_OK)
            return rd_fail(RADDLE_NO_MEMORY, "the vertices are too many for memory");
    return RADDLE_OK;
}

typedef struct {
    rd_spelling spelling;  /* of a long name, its first bytes */
    const char *long_name; /* or NULL */
    uint32_t number;
} name_entry;

typedef struct __attribute__((packed, aligned(4))) {
    int64_t id;
    uint32_t number;
} id_entry;

static const char *name_of(const name_entry *own) {
    return own->long_name ? own->long_name : (const char *)&own->spelling;
}

static int by_id(const void *first, const void *second) {
    const int64_t a = ((const id_entry *)first)->id, b = ((const id_entry *)second)->id;
    return (a > b) - (a < b);
}

static int by_name(const void *first, const void *second) {
    const rd_spelling a = ((const name_entry *)first)->spelling, b = ((const name_entry *)second)->spelling;
    if (a.first != b.first) return __builtin_bswap64(a.first) < __builtin_bswap64(b.first) ? -1 : 1;
    if (a.second != b.second) return __builtin_bswap64(a.second) < __builtin_bswap64(b.second) ? -1 : 1;
    return strcmp(name_of(first), name_of(second));
}

static name_entry entry_for_name(const shard *own, rd_spelling spelling, uint32_t number) {
    name_entry entry = {spelling, is_long(spelling) ? own->text + spelling.first : NULL, number};
    if (entry.long_name) memcpy(&entry.spelling, entry.long_name, sizeof entry.spelling);
    return entry;
}

/* It empties the table. */
static void list_entries(rd_dictionary *dictionary, void *entries) {
    int64_t listed = 0;
    for (uint32_t i = 0; i < MOST_SHARDS; i++) {
        shard *own = &dictionary->shards[i];
        for (int64_t place = 0; place < own->capacity; place++) {
            const slot *seen = slot_at(own, place);
            if (!seen->count) continue;
            const uint32_t number = (seen->count - 1) << dictionary->shard_bits | i;
            if (has_names(own)) ((name_entry *)entries)[listed++] = entry_for_name(own, spelling_in(own, seen), number);
            else ((id_entry *)entries)[listed++] = (id_entry){(int64_t)seen->first, number};
        }
        free_slots(own);
    }
}

static raddle_status rank_ids(id_entry *entries, uint32_t *ranks, rd_labels *labels) {
    qsort(entries, (size_t)labels->count, sizeof *entries, by_id);
    int64_t *ids = rd_allocate(labels->count, sizeof *ids);
    if (!ids) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < labels->count; i++) ids[i] = entries[i].id, ranks[entries[i].number] = (uint32_t)i;
    labels->ids = ids;
    return RADDLE_OK;
}

static raddle_status rank_names(name_entry *entries, uint32_t *ranks, rd_labels *labels) {
    qsort(entries, (size_t)labels->count, sizeof *entries, by_name);
    for (int64_t i = 0; i < labels->count; i++) labels->name_bytes += (int64_t)strlen(name_of(&entries[i])) + 1;
    char *names = rd_allocate(labels->name_bytes, 1);
    int64_t *offsets = rd_allocate(labels->count + 1, sizeof *offsets);
    labels->names = names, labels->name_offsets = offsets;
    if (!names || !offsets) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < labels->count; i++) {
        offsets[i + 1] = stpcpy(names + offsets[i], name_of(&entries[i])) + 1 - names;
        ranks[entries[i].number] = (uint32_t)i;
    }
    return RADDLE_OK;
}

typedef struct {
    rd_arcs arcs;
    const uint32_t *ranks;
} renumbering;

static void renumber(void *context, int64_t task) {
    const renumbering job = *(const renumbering *)context;
    for (int64_t i = task * ARCS_PER_TASK; i < rd_min((task + 1) * ARCS_PER_TASK, job.arcs.count); i++) {
        job.arcs.from[i] = job.ranks[job.arcs.from[i]];
        job.arcs.to[i] = job.ranks[job.arcs.to[i]];
    }
}

raddle_status rd_dictionary_finish(rd_pool *pool, rd_dictionary *dictionary, rd_listing *listing) {
    rd_labels *labels = &listing->labels;
    int64_t largest = 0;
    for (int i = 0; i < MOST_SHARDS; i++) {
        labels->count += dictionary->shards[i].count;
        largest = rd_max(largest, dictionary->shards[i].count);
    }
    RD_TRY(rd_check_vertices(labels->count));
    listing->rows = listing->columns = labels->count;
    void *entries = rd_allocate(labels->count, dictionary->has_names ? sizeof(name_entry) : sizeof(id_entry));
    uint32_t *ranks = rd_allocate(largest << dictionary->shard_bits, sizeof *ranks);
    raddle_status status = RADDLE_NO_MEMORY;
    if (entries && ranks) {
        list_entries(dictionary, entries);
        status = dictionary->has_names ? rank_names(entries, ranks, labels) : rank_ids(entries, ranks, labels);
    }
    if (status == RADDLE_OK)
        rd_pool_run(pool, rd_divide_up(listing->arcs.count, ARCS_PER_TASK), renumber,
                    &(renumbering){listing->arcs, ranks});
    free(entries);
    free(ranks);
    return status;
}
