/* An index in a container. docs/format.md describes its sections. */
#ifndef RD_SEARCH_SAVED_H
#define RD_SEARCH_SAVED_H

#include "io/container.h"
#include "search/store.h"

#define RD_INDEX_FILE_KIND "index"
#define RD_FLAT "Flat"

/* Raise it when the meaning of the frame, norms, codes or row terms changes: those in older files are then rebuilt. */
enum { RD_ENCODING_VERSION = 1 };

/* In the order of a file. Those from RD_SAVED_ENCODING on are optional. */
typedef enum {
    RD_SAVED_FACTORY,
    RD_SAVED_SHAPE,
    RD_SAVED_IDS,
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
    int64_t dim, metric, storage, count, ever_added;
} rd_saved_shape;

typedef struct {
    int64_t version, flushes_denormals;
    int64_t framed, added_since;
    int64_t layout[5];
} rd_saved_encoding;

typedef struct {
    float unit, reach, slack, weight;
} rd_saved_frame;

/* The name, type and sizes of a section of this store's file. The first two do not depend on the store. */
rd_section rd_saved_section_of(const rd_store *store, rd_saved_section section);

/* The store saves, and can use, the sections before this one. */
rd_saved_section rd_saved_end(const rd_store *store);

rd_saved_encoding rd_saved_encoding_of(const rd_store *store);

/* Starts `writer` and writes every section. rd_container_finish must follow, even after a failure. */
raddle_status rd_store_save(const rd_store *store, int64_t ever_added, const char *path,
                            const raddle_index_save_options *options, rd_container_writer *writer);

/* `store` must be all zeros, and must be freed even if this fails. */
raddle_status rd_store_open(rd_store *store, int64_t *ever_added, raddle_device *device, const char *path,
                            const raddle_index_open_options *options);

#endif
