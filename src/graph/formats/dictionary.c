/* A hash table in shards. Each thread looks up only the keys of its own shard, so nothing is locked. */
#include "graph/formats/dictionary.h"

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

typedef struct {
    rd_spelling spelling;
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

static bool are_alike(rd_spelling a, const char *a_text, rd_spelling b, const char *b_text) {
    if (a.second != b.second) return false;
    if (!is_long(a)) return a.first == b.first;
    return a_text && strcmp(a_text + a.first, b_text + b.first) == 0;
}

static raddle_status look_up(shard *own, const rd_key *key, const char *text, uint32_t *place_in_shard) {
    const uint32_t hash = (uint32_t)key->hash;
    rd_spelling spelling = key->spelling;
    int64_t place = hash & (own->capacity - 1);
    for (; own->slots[place].count; place = (place + 1) & (own->capacity - 1)) {
        const slot *seen = &own->slots[place];
        if (seen->hash != hash || !are_alike(seen->spelling, own->text, spelling, text)) continue;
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
    own->slots[place] = (slot){spelling, hash, (uint32_t)own->count};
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
        for (int i = 0; i < count; i++) {
            __builtin_prefetch(&own->slots[batch[i]->hash & mask]);
            __builtin_prefetch(&own->slots[(batch[i]->hash + 2) & mask]);
        }
        for (int i = 0; i < count && own->text; i++) {
            const rd_spelling seen = own->slots[batch[i]->hash & mask].spelling;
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
} entry;

static const char *name_of(const entry *own) { return own->long_name ? own->long_name : (const char *)&own->spelling; }

static int by_id(const void *first, const void *second) {
    const int64_t a = (int64_t)((const entry *)first)->spelling.first,
                  b = (int64_t)((const entry *)second)->spelling.first;
    return (a > b) - (a < b);
}

static int by_name(const void *first, const void *second) {
    const rd_spelling a = ((const entry *)first)->spelling, b = ((const entry *)second)->spelling;
    if (a.first != b.first) return __builtin_bswap64(a.first) < __builtin_bswap64(b.first) ? -1 : 1;
    if (a.second != b.second) return __builtin_bswap64(a.second) < __builtin_bswap64(b.second) ? -1 : 1;
    return strcmp(name_of(first), name_of(second));
}

static void list_entries(rd_dictionary *dictionary, entry *entries) {
    for (uint32_t number = 0; number < MOST_SHARDS; number++) {
        shard *own = &dictionary->shards[number];
        for (int64_t i = 0; i < own->capacity; i++) {
            const slot seen = own->slots[i];
            if (!seen.count) continue;
            const char *long_name = is_long(seen.spelling) ? own->text + seen.spelling.first : NULL;
            *entries = (entry){seen.spelling, long_name, (seen.count - 1) << dictionary->shard_bits | number};
            if (long_name) memcpy(&entries->spelling, long_name, sizeof entries->spelling);
            entries++;
        }
        free(own->slots);
        own->slots = NULL;
    }
}

static raddle_status keep_ids(const entry *entries, rd_labels *labels) {
    int64_t *ids = rd_allocate(labels->count, sizeof *ids);
    if (!ids) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < labels->count; i++) ids[i] = (int64_t)entries[i].spelling.first;
    labels->ids = ids;
    return RADDLE_OK;
}

static raddle_status keep_names(const entry *entries, rd_labels *labels) {
    for (int64_t i = 0; i < labels->count; i++) labels->name_bytes += (int64_t)strlen(name_of(&entries[i])) + 1;
    char *names = rd_allocate(labels->name_bytes, 1);
    int64_t *offsets = rd_allocate(labels->count + 1, sizeof *offsets);
    labels->names = names, labels->name_offsets = offsets;
    if (!names || !offsets) return RADDLE_NO_MEMORY;
    for (int64_t i = 0; i < labels->count; i++)
        offsets[i + 1] = stpcpy(names + offsets[i], name_of(&entries[i])) + 1 - names;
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
    entry *entries = rd_allocate(labels->count, sizeof *entries);
    uint32_t *ranks = rd_allocate(largest << dictionary->shard_bits, sizeof *ranks);
    raddle_status status = RADDLE_NO_MEMORY;
    if (entries && ranks) {
        list_entries(dictionary, entries);
        qsort(entries, (size_t)labels->count, sizeof *entries, dictionary->has_names ? by_name : by_id);
        for (int64_t i = 0; i < labels->count; i++) ranks[entries[i].number] = (uint32_t)i;
        rd_pool_run(pool, rd_divide_up(listing->arcs.count, ARCS_PER_TASK), renumber,
                    &(renumbering){listing->arcs, ranks});
        status = dictionary->has_names ? keep_names(entries, labels) : keep_ids(entries, labels);
    }
    free(entries);
    free(ranks);
    return status;
}
