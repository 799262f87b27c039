/* What the tests of saved indexes share. Each file is a group of tests, run in a folder of its own. */
#ifndef TESTS_SEARCH_SAVED_COMMON_H
#define TESTS_SEARCH_SAVED_COMMON_H

#include "io/scratch.h"
#include "search/saved.h"
#include "search/saved/groups.h"
#include "support/oracle.h"
#include "support/random.h"

#define PATH "index.raddle"
#define LARGE_ID (INT64_C(5) << 32)

static inline raddle_index *opened(raddle_device *on, const char *variant) {
    raddle_index *index;
    OK(raddle_index_open(on, PATH, &(raddle_index_open_options){sizeof(raddle_index_open_options), .variant = variant},
                         &index));
    return index;
}

static inline raddle_index_info info_of(const raddle_index *index) {
    raddle_index_info info = {.size = sizeof info};
    OK(raddle_index_describe(index, &info));
    return info;
}

static inline void save_and_free(raddle_index *index) {
    OK(raddle_index_save(index, PATH, NULL));
    raddle_index_free(index);
}

/* With room for `most` rows. */
static inline collection random_collection(raddle_metric metric, int dim, int64_t count, int64_t most) {
    uint64_t seed = (uint64_t)count;
    const collection base = {metric, dim, count, zeroed(most * dim, sizeof(float)), zeroed(most, sizeof(int64_t))};
    fill_normal(&seed, base.vectors, most * dim);
    for (int64_t row = 0; row < most; row++) base.ids[row] = (LARGE_ID + row) * (row % 7 ? 1 : -1);
    return base;
}

static inline void release(const collection *base) { free(base->vectors), free(base->ids); }

static inline void expect_and_free(raddle_index *index, const collection *base) {
    assert_int_equal(info_of(index).count, base->count);
    assert_true(nearest_agree(index, base, base->vectors, 3, 5, NULL));
    raddle_index_free(index);
}

/* A file's bytes in memory, to be changed and put back. */
typedef struct {
    char *data;
    int64_t size;
    rd_section *table;
    int sections;
} image;

static inline image read_image(void) {
    rd_bytes bytes;
    OK(rd_file_read(PATH, &bytes));
    char *data = (char *)bytes.data;
    const int sections = (int)((const rd_container_header *)data)->section_count;
    return (image){data, bytes.size, (rd_section *)(data + bytes.size - rd_container_table_bytes(sections)), sections};
}

/* The sections of a Flat index, in their order. */
typedef enum {
    SAVED_FACTORY,
    SAVED_SHAPE,
    SAVED_IDS,
    SAVED_VECTORS,
    SAVED_ENCODING,
    SAVED_FRAME,
    SAVED_CENTRE,
    SAVED_NORMS,
    SAVED_CODES,
    SAVED_TERMS,
    SAVED_SECTIONS
} saved_section;

typedef struct {
    int64_t dim, metric, storage, count, ever_added;
} saved_shape;

static inline void *section_in(const image *file, saved_section section) {
    return file->data + file->table[section].offset;
}

/* Makes the checksums agree with the content: the sections' own too, if the table can be trusted to find them. */
static inline void reseal(const image *file, bool table_is_sound) {
    rd_container_header *header = (rd_container_header *)file->data;
    header->checksum = rd_checksum_of(header, offsetof(rd_container_header, checksum));
    for (int i = 0; i < file->sections && table_is_sound; i++)
        file->table[i].checksum = rd_checksum_of(section_in(file, (saved_section)i), file->table[i].bytes);
    *(uint64_t *)(file->table + file->sections) =
        rd_checksum_of(file->table, file->sections * (int64_t)sizeof(rd_section));
}

static inline void put_resealed(const image *file) {
    reseal(file, true);
    put(PATH, file->data, file->size);
}

#endif
