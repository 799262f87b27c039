/* How the parts of an index put their arrays into a container, and take them out. */
#ifndef RD_SEARCH_SECTIONS_H
#define RD_SEARCH_SECTIONS_H

#include "base/progress.h"
#include "device/device.h"
#include "io/container.h"

#define RD_INDEX_FILE_KIND "index"

/* The section `prefix`.`name`, or `name` if the prefix is empty. */
rd_section rd_section_named(const char *prefix, const char *name, raddle_type type, int64_t rows, int64_t columns);
int64_t rd_section_bytes(const rd_section *section);

/* An index is asked to save itself twice, and must name the same sections: once for the table, once for the bytes. */
typedef struct rd_saver rd_saver;

raddle_status rd_save_sections(raddle_device *device, const char *path, const rd_progress *progress,
                               raddle_status (*save)(const void *index, rd_saver *saver), const void *index,
                               rd_container_writer *writer);

raddle_status rd_save_host(rd_saver *saver, rd_section section, const void *data);
raddle_status rd_save_buffer(rd_saver *saver, rd_section section, const rd_buffer *buffer);

/* For a section that is made in pieces. rd_saver_queue is NULL while only the table is wanted; otherwise calls of
 * rd_save_bytes must follow rd_save_begin, for all of the section. */
raddle_status rd_save_begin(rd_saver *saver, rd_section section);
rd_queue *rd_saver_queue(const rd_saver *saver);
raddle_status rd_save_bytes(rd_saver *saver, const void *data, int64_t bytes);

/* The same from a buffer. It does nothing while only the table is wanted. */
raddle_status rd_save_part(rd_saver *saver, const rd_buffer *buffer, int64_t offset, int64_t bytes);

typedef struct {
    rd_container *file;
    rd_queue *queue;
    rd_progress progress;
    bool in_place;
} rd_loader;

/* Copies a section, and checks it against its checksum. rd_load_new gives memory to release with free. */
raddle_status rd_load_host(rd_loader *loader, rd_section section, void *to);
raddle_status rd_load_new(rd_loader *loader, rd_section section, void **out);

/* Borrows or uploads a section, unchecked. A borrowed buffer must be resized before it is written. */
raddle_status rd_load_buffer(rd_loader *loader, rd_section section, rd_buffer *out);

#endif
