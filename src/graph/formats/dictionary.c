/* A hash table in shards. Each thread looks up only the keys of its own shard, so nothing is locked. */
#include "graph/formats/dictionary.h"

#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"

enum { MOST_SHARDS = 16, LEAST_SLOTS = 256, ARCS_PER_TASK = 1 << 16, BATCH = 32 };

static raddle_status make_room(char **text, int64_t *room, int64_t needed) {
    if (needed <= *room) return RADDLE_OK;
    char *larger = rd_reallocate(*text, needed + needed / 2, 1);
    if (!larger) return RADDLE_NO_MEMORY;
    *text = larger;
    *room = needed + needed / 2;
    return RADDLE_OK;
}

static raddle_status add_key(rd_keys *keys, uint64_t hash, int64_t at) {
    if (keys->count == keys->capacity) {
        rd_key *larger = rd_reallocate(keys->items, 2 * keys->capacity + LEAST_SLOTS, sizeof *larger);
        if (!larger) return RADDLE_NO_MEMORY;
        keys->items = larger;
        keys->capacity = 2 * keys->capacity + LEAST_SLOTS;
    }
    keys->items[keys->count++] = (rd_key){hash, at, 0};
    return RADDLE_OK;
}

raddle_status rd_keys_add_name(rd_keys *keys, const rd_field *name) {
    const int64_t at = keys->bytes;
    RD_TRY(make_room(&keys->text, &keys->room, at + name->length + 8));
    char *copy = keys->text + at;
    int64_t length = name->length;
    if (name->quoted) length = rd_field_copy(name, copy);
    else memcpy(copy, name->text, (size_t)length);
    memset(copy + length, 0, 8);
    keys->bytes += length + 1;
    uint64_t hash = 0;
    for (int64_t i = 0; i < length; i += 8) {
        uint64_t word;
        memcpy(&word, copy + i, sizeof word);
        hash = rd_mix(hash ^ word);
    }
    return add_key(keys, hash, at);
}

/* An id stands where a name's place would. */
raddle_status rd_keys_add_id(rd_keys *keys, int64_t id) { return add_key(keys, rd_mix((uint64_t)id), id); }

void rd_keys_free(rd_keys *keys) {
    free(keys->items);
    free(keys->text);
    *keys = (rd_keys){0};
}

typedef struct {
    int64_t at;
    uint32_t hash;  /* its low half */
    uint32_t count; /* of the shard's keys once this had come; 0 if the slot is free */
} slot;

typedef struct {
    _Alignas(128) slot *slots;
    char *text;
    int64_t count, capacity, bytes, room;
    raddle_status status;
} shard;

struct rd_dictionary {
    shard shards[MOST_SHARDS];
    int shard_bits;
    bool has_names;
    rd_keys *const *lists; /* being numbered */
    int list_count;
};

raddle_status rd_dictionary_create(const rd_pool *pool, bool has_names, rd_dictionary **out) {
    *out = rd_allocate_aligned(sizeof **out);
    if (!*out) return RADDLE_NO_MEMORY;
    const int shards = (int)rd_min(rd_pool_threads(pool), MOST_SHARDS);
    **out = (rd_dictionary){.shard_bits = 31 - __builtin_clz((unsigned)shards), .has_names = has_names};
    return RADDLE_OK;
}

void rd_dictionary_free(rd_dictionary *dictionary) {
    for (int i = 0; dictionary && i < MOST_SHARDS; i++) {
        free(dictionary->shards[i].slots);
        free(dictionary->shards[i].text);
    }
    free(dictionary);
}

static raddle_status grow(shard *own) {
    const int64_t capacity = rd_max(2 * own->capacity, LEAST_SLOTS);
    slot *slots = rd_allocate_aligned(capacity * (int64_t)sizeof *slots);
    if (!slots) return RADDLE_NO_MEMORY;
    memset(slots, 0, (size_t)capacity * sizeof *slots);
    for (const slot *old = own->slots; own->slots && old < own->slots + own->capacity; old++) {
        if (!old->count) continue;
        int64_t place = old->hash & (capacity - 1);
        while (slots[place].count) place = (place + 1) & (capacity - 1);
        slots[place] = *old;
    }
    free(own->slots);
    own->slots = slots;
    own->capacity = capacity;
    return RADDLE_OK;
}

/* `name` is NULL for an id. */
static raddle_status look_up(shard *own, const rd_key *key, const char *name, uint32_t *place_in_shard) {
    const uint32_t hash = (uint32_t)key->hash;
    int64_t place = hash & (own->capacity - 1);
    for (;; place = (place + 1) & (own->capacity - 1)) {
        const slot *seen = &own->slots[place];
        if (!seen->count) break;
        if (seen->hash != hash || (name ? strcmp(own->text + seen->at, name) != 0 : seen->at != key->at)) continue;
        *place_in_shard = seen->count - 1;
        return RADDLE_OK;
    }
    const int64_t at = name ? own->bytes : key->at;
    if (name) {
        const size_t size = strlen(name) + 1;
        RD_TRY(make_room(&own->text, &own->room, at + (int64_t)size));
        memcpy(own->text + at, name, size);
        own->bytes += (int64_t)size;
    }
    *place_in_shard = (uint32_t)own->count++;
    own->slots[place] = (slot){at, hash, (uint32_t)own->count};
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
        const uint64_t mask = (uint32_t)(own->capacity - 1);
        for (int i = 0; i < count; i++) __builtin_prefetch(&own->slots[batch[i]->hash & mask]);
        for (int i = 0; i < count && own->text; i++)
            __builtin_prefetch(own->text + own->slots[batch[i]->hash & mask].at);
        for (int i = 0; i < count; i++) {
            uint32_t place;
            RD_TRY(look_up(own, batch[i], dictionary->has_names ? list->text + batch[i]->at : NULL, &place));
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
    int64_t order;    /* the id, or what the name's first eight bytes say of its rank */
    const char *name; /* NULL for an id */
    uint32_t number;
} entry;

static int by_key(const void *first, const void *second) {
    const entry *a = first, *b = second;
    if (a->order != b->order) return a->order < b->order ? -1 : 1;
    return a->name ? strcmp(a->name, b->name) : 0;
}

static int64_t order_of(const char *name) {
    uint64_t start = 0;
    memcpy(&start, name, strnlen(name, sizeof start));
    return (int64_t)(__builtin_bswap64(start) ^ UINT64_C(1) << 63);
}

static void list_entries(rd_dictionary *dictionary, entry *entries) {
    for (uint32_t number = 0; number < MOST_SHARDS; number++) {
        shard *own = &dictionary->shards[number];
        for (int64_t i = 0; i < own->capacity; i++) {
            const slot seen = own->slots[i];
            if (!seen.count) continue;
            const char *name = dictionary->has_names ? own->text + seen.at : NULL;
            *entries++ =
                (entry){name ? order_of(name) : seen.at, name, (seen.count - 1) << dictionary->shard_bits | number};
        }
        free(own->slots);
        own->slots = NULL;
    }
}

static raddle_status keep_ids(const entry *entries, rd_labels *labels) {
    int64_t *ids = rd_allocate(labels->count, sizeof *ids);
    if (!ids) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < labels->count; i++) ids[i] = entries[i].order;
    labels->ids = ids;
    return RADDLE_OK;
}

static raddle_status keep_names(const entry *entries, rd_labels *labels) {
    char *names = rd_allocate(labels->name_bytes, 1);
    int64_t *offsets = rd_allocate(labels->count + 1, sizeof *offsets);
    labels->names = names, labels->name_offsets = offsets;
    if (!names || !offsets) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < labels->count; i++)
        offsets[i + 1] = stpcpy(names + offsets[i], entries[i].name) + 1 - names;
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
        labels->name_bytes += dictionary->shards[i].bytes;
        largest = rd_max(largest, dictionary->shards[i].count);
    }
    RD_TRY(rd_check_vertices(labels->count));
    listing->rows = listing->columns = labels->count;
    entry *entries = rd_allocate(labels->count, sizeof *entries);
    uint32_t *ranks = rd_allocate(largest << dictionary->shard_bits, sizeof *ranks);
    raddle_status status = RADDLE_NO_MEMORY;
    if (entries && ranks) {
        list_entries(dictionary, entries);
        qsort(entries, (size_t)labels->count, sizeof *entries, by_key);
        for (int64_t i = 0; i < labels->count; i++) ranks[entries[i].number] = (uint32_t)i;
        rd_pool_run(pool, rd_divide_up(listing->arcs.count, ARCS_PER_TASK), renumber,
                    &(renumbering){listing->arcs, ranks});
        status = dictionary->has_names ? keep_names(entries, labels) : keep_ids(entries, labels);
    }
    free(entries);
    free(ranks);
    return status;
}
