/* Numbering the vertices of an edge list, which may call them anything. */
#ifndef RD_GRAPH_FORMATS_DICTIONARY_H
#define RD_GRAPH_FORMATS_DICTIONARY_H

#include "graph/build.h"
#include "io/table.h"

/* An id, or a name of up to 15 bytes with zeros after it, or the place of a longer one in some text and then all ones.
 */
typedef struct {
    uint64_t first, second;
} rd_spelling;

typedef struct {
    rd_spelling spelling;
    uint64_t hash;
    uint32_t number;
} rd_key;

/* Names, or ids, in the order in which one piece of the file has them. All zeros is an empty list. */
typedef struct {
    rd_key *items;
    char *text;
    int64_t count, capacity, bytes, room;
} rd_keys;

/* Bytes up to `readable` may be read, though they are no part of the name. */
raddle_status rd_keys_add_name(rd_keys *keys, const rd_field *name, const char *readable);
raddle_status rd_keys_add_id(rd_keys *keys, int64_t id);
void rd_keys_free(rd_keys *keys);

typedef struct rd_dictionary rd_dictionary;
raddle_status rd_dictionary_create(const rd_pool *pool, bool are_names, rd_dictionary **out);
void rd_dictionary_free(rd_dictionary *dictionary);

/* Gives each key a number, for the time being. */
raddle_status rd_dictionary_number(rd_pool *pool, rd_dictionary *dictionary, rd_keys *const *lists, int count);

/* Replaces those numbers in the arcs by the keys' ranks, and fills in the listing's labels and size. */
raddle_status rd_dictionary_finish(rd_pool *pool, rd_dictionary *dictionary, rd_listing *listing);

/* The same for arcs that hold their own ids, through a bitmap. If they are too sparse for that, `is_done` is false. */
raddle_status rd_rank_small_ids(rd_pool *pool, rd_listing *listing, bool *is_done);

#endif
