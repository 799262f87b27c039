/* A hash table in shards. Each thread looks up only the keys of its own shard, so nothing is locked. */
#include "graph/formats/dictionary.h"

#include <string.h>

#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "graph/formats/shard.h"

enum { MOST_SHARDS = 16, LEAST_SLOTS = 256, ARCS_PER_TASK = 1 << 16, BATCH = 32 };

static bool is_long(rd_spelling spelling) { return spelling.second == RD_LONG_NAME; }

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
    return add_key(keys, (rd_spelling){(uint64_t)at, RD_LONG_NAME}, rd_hash(0, copy, rd_round_up(length, 8)));
}

raddle_status rd_keys_add_id(rd_keys *keys, int64_t id) {
    return add_key(keys, (rd_spelling){(uint64_t)id, 0}, rd_mix((uint64_t)id));
}

void rd_keys_free(rd_keys *keys) {
    free(keys->items);
    free(keys->text);
    *keys = (rd_keys){0};
}

struct rd_dictionary {
    rd_shard shards[MOST_SHARDS];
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
    for (int i = 0; i < MOST_SHARDS; i++) (*out)->shards[i].slot_bytes = are_names ? sizeof(rd_slot) : RD_ID_SLOT_BYTES;
    return RADDLE_OK;
}

void rd_dictionary_free(rd_dictionary *dictionary) {
    for (int i = 0; dictionary && i < MOST_SHARDS; i++) {
        rd_shard_free_slots(&dictionary->shards[i]);
        free(dictionary->shards[i].text);
    }
    free(dictionary);
}

static raddle_status grow(rd_shard *own) {
    rd_shard larger = *own;
    larger.capacity = rd_max(2 * own->capacity, LEAST_SLOTS);
    larger.slots = rd_pages_allocate(rd_shard_bytes(&larger, larger.capacity));
    if (!larger.slots) return RADDLE_NO_MEMORY;
    for (int64_t at = 0; at < own->capacity; at++) {
        const rd_slot *old = rd_slot_at(own, at);
        if (!old->count) continue;
        int64_t place = (rd_has_names(own) ? old->hash : (uint32_t)rd_mix(old->first)) & (larger.capacity - 1);
        while (rd_slot_at(&larger, place)->count) place = (place + 1) & (larger.capacity - 1);
        rd_slot_copy(own, rd_slot_at(&larger, place), old);
    }
    rd_shard_free_slots(own);
    *own = larger;
    return RADDLE_OK;
}

static rd_spelling spelling_in(const rd_shard *own, const rd_slot *seen) {
    return (rd_spelling){seen->first, rd_has_names(own) ? seen->second : 0};
}

static bool are_alike(rd_spelling a, const char *a_text, rd_spelling b, const char *b_text) {
    if (a.second != b.second) return false;
    if (!is_long(a)) return a.first == b.first;
    return a_text && strcmp(a_text + a.first, b_text + b.first) == 0;
}

static raddle_status look_up(rd_shard *own, const rd_key *key, const char *text, uint32_t *place_in_shard) {
    const uint32_t hash = (uint32_t)key->hash;
    rd_spelling spelling = key->spelling;
    int64_t place = hash & (own->capacity - 1);
    for (; rd_slot_at(own, place)->count; place = (place + 1) & (own->capacity - 1)) {
        const rd_slot *seen = rd_slot_at(own, place);
        if ((rd_has_names(own) && seen->hash != hash) || !are_alike(spelling_in(own, seen), own->text, spelling, text))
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
    const rd_slot filled = {(uint32_t)own->count, spelling.first, spelling.second, hash};
    rd_slot_copy(own, rd_slot_at(own, place), &filled);
    return RADDLE_OK;
}

/* Keys go in batches, so that their misses in the cache overlap. */
static raddle_status number_list(rd_dictionary *dictionary, uint32_t number, const rd_keys *list) {
    rd_shard *own = &dictionary->shards[number];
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
            __builtin_prefetch(rd_slot_at(own, (uint32_t)batch[i]->hash & mask));
            __builtin_prefetch(rd_slot_at(own, ((uint32_t)batch[i]->hash + 2) & mask));
        }
        for (int i = 0; i < count && own->text; i++) {
            const rd_spelling seen = spelling_in(own, rd_slot_at(own, (uint32_t)batch[i]->hash & mask));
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
    rd_shard *own = &dictionary->shards[number];
    for (int i = 0; i < dictionary->list_count && own->status == RADDLE_OK; i++)
        own->status = number_list(dictionary, (uint32_t)number, dictionary->lists[i]);
}

static raddle_status run_shards(rd_pool *pool, rd_dictionary *dictionary, void (*task)(void *, int64_t)) {
    rd_pool_run(pool, 1 << dictionary->shard_bits, task, dictionary);
    for (int i = 0; i < MOST_SHARDS; i++)
        if (dictionary->shards[i].status != RADDLE_OK)
            return rd_fail(RADDLE_NO_MEMORY, "the vertices are too many for memory");
    return RADDLE_OK;
}

raddle_status rd_dictionary_number(rd_pool *pool, rd_dictionary *dictionary, rd_keys *const *lists, int count) {
    dictionary->lists = lists;
    dictionary->list_count = count;
    return run_shards(pool, dictionary, number_shard);
}

static void order_shard(void *context, int64_t number) {
    rd_shard *own = &((rd_dictionary *)context)->shards[number];
    own->status = rd_shard_sort(own);
}

/* Merges the sorted shards. `labels` has room for them all. */
static void rank_keys(const rd_dictionary *dictionary, uint32_t *ranks, const rd_labels *labels) {
    const rd_shard *shards = dictionary->shards;
    const uint32_t count = 1U << dictionary->shard_bits;
    int64_t taken[MOST_SHARDS] = {0}, *offsets = (int64_t *)labels->name_offsets;
    char *names = (char *)labels->names;
    for (int64_t rank = 0; rank < labels->count; rank++) {
        uint32_t least = 0;
        while (taken[least] == shards[least].count) least++;
        for (uint32_t i = least + 1; i < count; i++)
            if (taken[i] < shards[i].count && rd_slot_precedes(&shards[i], taken[i], &shards[least], taken[least]))
                least = i;
        const rd_slot *next = rd_slot_at(&shards[least], taken[least]++);
        ranks[(next->count - 1) << dictionary->shard_bits | least] = (uint32_t)rank;
        if (names) offsets[rank + 1] = stpcpy(names + offsets[rank], rd_name_in(&shards[least], next)) + 1 - names;
        else ((int64_t *)labels->ids)[rank] = (int64_t)next->first;
    }
}

static raddle_status allocate_labels(const rd_dictionary *dictionary, rd_labels *labels) {
    if (!dictionary->has_names) {
        labels->ids = rd_allocate(labels->count, sizeof *labels->ids);
        return labels->ids ? RADDLE_OK : RADDLE_NO_MEMORY;
    }
    for (const rd_shard *own = dictionary->shards; own < dictionary->shards + MOST_SHARDS; own++)
        for (int64_t i = 0; i < own->count; i++)
            labels->name_bytes += (int64_t)strlen(rd_name_in(own, rd_slot_at(own, i))) + 1;
    labels->names = rd_allocate(labels->name_bytes, 1);
    labels->name_offsets = rd_allocate(labels->count + 1, sizeof *labels->name_offsets);
    return labels->names && labels->name_offsets ? RADDLE_OK : RADDLE_NO_MEMORY;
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
    RD_TRY(run_shards(pool, dictionary, order_shard));
    RD_TRY(allocate_labels(dictionary, labels));
    uint32_t *ranks = rd_allocate(largest << dictionary->shard_bits, sizeof *ranks);
    if (!ranks) return RADDLE_NO_MEMORY;
    rank_keys(dictionary, ranks, labels);
    rd_pool_run(pool, rd_divide_up(listing->arcs.count, ARCS_PER_TASK), renumber, &(renumbering){listing->arcs, ranks});
    free(ranks);
    return RADDLE_OK;
}
