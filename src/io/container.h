/* The file in which indexes and graphs are saved: a header, named arrays, and a table of them. docs/format.md defines
 * it. The container knows nothing of what its arrays mean. */
#ifndef RD_IO_CONTAINER_H
#define RD_IO_CONTAINER_H

#include <raddle/array.h>
#include <raddle/saved_file.h>

#include "base/error.h"
#include "io/checksum.h"
#include "io/file.h"

enum { RD_CONTAINER_VERSION = 1, RD_SECTION_ALIGNMENT = 128, RD_MAX_SECTIONS = 4096 };

/* These two are as they lie in a file. */
typedef struct {
    char magic[8];
    uint32_t version, section_count;
    int64_t file_bytes;
    char kind[32];
    uint64_t checksum; /* of the fields above */
} rd_container_header;

enum { RD_SECTION_OPTIONAL = 1 };

typedef struct {
    char name[48];
    uint32_t type; /* a raddle_type */
    uint32_t flags;
    int64_t rows, columns;
    int64_t offset, bytes; /* the container fills in these and the checksum */
    uint64_t checksum;
} rd_section;

_Static_assert(sizeof(rd_container_header) == 64 && sizeof(rd_section) == 96, "the format is fixed");
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "arrays are used where they lie");

/* The table's size, with its checksum. */
static inline int64_t rd_container_table_bytes(int64_t sections) {
    return sections * (int64_t)sizeof(rd_section) + (int64_t)sizeof(uint64_t);
}

/* False if the type is unknown, a size is negative or the product overflows. */
bool rd_section_measure(const rd_section *section, int64_t *bytes);

/* Whether text from a file is fit for a message: printable ASCII, and not empty. */
bool rd_is_printable(const char *text, int64_t length);

/* An open file. All zeros is a closed one. */
typedef struct {
    const char *path; /* the caller's */
    rd_bytes bytes;   /* which the caller may take over, leaving zeros */
    rd_container_header header;
    rd_section *sections;
    bool *understood; /* for each section: rd_container_find gave it */
} rd_container;

#define rd_container_damaged(container, format, ...)                                                                   \
    rd_fail(RADDLE_BAD_FILE, "%s: it is damaged: " format, (container)->path, __VA_ARGS__)

/* Maps the file and checks its header and table, and every byte if it is small. After that each section lies within
 * the file, but its values may be anything. Close it even if this fails. */
raddle_status rd_container_open(const char *path, const char *kind, rd_container *out);
void rd_container_close(rd_container *container);

/* The rest of rd_container_open, for a container that is all zeros but for its path and its bytes. */
raddle_status rd_container_check(rd_container *container, const char *kind);

enum { RD_ANY_SIZE = -1 };

/* The section with the name, type, rows and columns of `wanted`; either size may be RD_ANY_SIZE. If there is none,
 * `out` is NULL, which is a failure unless `wanted` is optional. */
raddle_status rd_container_find(rd_container *container, const rd_section *wanted, const rd_section **out);

/* Fails if the file requires a section that nobody has looked for. */
raddle_status rd_container_check_understood(const rd_container *container);

/* Unchecked. It is on a boundary of RD_SECTION_ALIGNMENT if the file is mapped. */
static inline const char *rd_section_data(const rd_container *container, const rd_section *section) {
    return container->bytes.data + section->offset;
}

/* Copies a section, and checks it against its checksum. */
raddle_status rd_section_read(const rd_container *container, const rd_section *section, void *to);

/* A file being written. All zeros is one that has not been started. */
typedef struct {
    rd_new_file file;
    bool is_open;
    rd_section *sections;
    int count, current;
    int64_t written, table_offset;
    rd_checksum sum; /* of the current section */
} rd_container_writer;

/* Fails as rd_container_start would for the name or the folder, and changes nothing. */
raddle_status rd_container_check_path(const char *path);

/* Starts a file of these sections. rd_container_finish must follow, even after a failure. */
raddle_status rd_container_start(rd_container_writer *writer, const char *path, const char *kind,
                                 const rd_section *sections, int count);

/* Writes the next bytes of the sections, which are filled in their order. */
raddle_status rd_container_write(rd_container_writer *writer, const void *data, int64_t bytes);

/* As rd_new_file_close. */
raddle_status rd_container_finish(rd_container_writer *writer, raddle_status status);

#endif
