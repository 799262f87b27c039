/* A store in a container, but for its ids. docs/format.md describes its sections. */
#ifndef RD_SEARCH_SAVED_H
#define RD_SEARCH_SAVED_H

#include "search/sections.h"
#include "search/store.h"

/* Raise it when the meaning of the frame, norms, codes or row terms changes: those in older files are then rebuilt. */
enum { RD_ENCODING_VERSION = 1 };

/* In the order of a file. Those from RD_SAVED_ENCODING on are optional. */
typedef enum {
    RD_SAVED_VECTORS,
    RD_SAVED_ENCODING,
    RD_SAVED_FRAME,
    RD_SAVED_CENTRE,
    RD_SAVED_NORMS,
    RD_SAVED_CODES,
    RD_SAVED_TERMS,
    RD_SAVED_SECTIONS
} rd_saved_section;

/* The small sections, as they lie in a file. */
typedef struct {
    int64_t version, flushes_denormals;
    int64_t framed, added_since;
    int64_t layout[5];
} rd_saved_encoding;

typedef struct {
    float unit, reach, slack, weight;
} rd_saved_frame;

/* The name, type and sizes of a section of this store's. */
rd_section rd_saved_section_of(const rd_store *store, const char *prefix, rd_saved_section section);

/* The store saves, and can use, the sections before this one. */
rd_saved_section rd_saved_end(const rd_store *store);

rd_saved_encoding rd_saved_encoding_of(const rd_store *store);

raddle_status rd_store_save(const rd_store *store, rd_saver *saver, const char *prefix);

/* It follows rd_store_init. The owner keeps the file mapped for as long as anything is borrowed. */
raddle_status rd_store_load(rd_store *store, rd_loader *loader, const char *prefix, int64_t count);

#endif
