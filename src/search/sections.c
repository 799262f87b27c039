#include "search/sections.h"

#include <stdio.h>

#include "base/memory.h"
#include "base/sizes.h"

#define SAVED_PIECE_BYTES (4 * RD_MIB)
#define LOADED_PIECE_BYTES (64 * RD_MIB)

enum { MOST_SECTIONS = 96 };

struct rd_saver {
    rd_section sections[MOST_SECTIONS];
    int count;
    rd_container_writer *writer;
    const rd_progress *progress;
    rd_queue *queue;
    void *piece;
};

rd_section rd_section_named(const char *prefix, const char *name, raddle_type type, int64_t rows, int64_t columns) {
    rd_section section = {.type = (uint32_t)type, .rows = rows, .columns = columns};
    (void)snprintf(section.name, sizeof section.name, "%s%s%s", prefix, *prefix ? "." : "", name);
    return section;
}

int64_t rd_section_bytes(const rd_section *section) {
    return section->rows * section->columns * raddle_type_bytes((raddle_type)section->type);
}

rd_queue *rd_saver_queue(const rd_saver *saver) { return saver->queue; }

raddle_status rd_save_begin(rd_saver *saver, rd_section section) {
    if (saver->queue) return RADDLE_OK;
    if (saver->count == MOST_SECTIONS) return rd_fail(RADDLE_INVALID, "an index has too many sections to save");
    saver->sections[saver->count++] = section;
    return RADDLE_OK;
}

raddle_status rd_save_bytes(rd_saver *saver, const void *data, int64_t bytes) {
    RD_TRY(rd_progress_report(saver->progress, (double)saver->writer->written / (double)saver->writer->table_offset));
    return rd_container_write(saver->writer, data, bytes);
}

raddle_status rd_save_host(rd_saver *saver, rd_section section, const void *data) {
    RD_TRY(rd_save_begin(saver, section));
    return saver->queue ? rd_save_bytes(saver, data, rd_section_bytes(&section)) : RADDLE_OK;
}

raddle_status rd_save_part(rd_saver *saver, const rd_buffer *buffer, int64_t offset, int64_t bytes) {
    for (int64_t at = 0; saver->queue && at < bytes; at += SAVED_PIECE_BYTES) {
        const int64_t some = rd_min(SAVED_PIECE_BYTES, bytes - at);
        RD_TRY(rd_download(saver->queue, saver->piece, buffer, offset + at, some));
        RD_TRY(rd_save_bytes(saver, saver->piece, some));
    }
    return RADDLE_OK;
}

raddle_status rd_save_buffer(rd_saver *saver, rd_section section, const rd_buffer *buffer) {
    RD_TRY(rd_save_begin(saver, section));
    return rd_save_part(saver, buffer, 0, rd_section_bytes(&section));
}

raddle_status rd_save_sections(raddle_device *device, const char *path, const rd_progress *progress,
                               raddle_status (*save)(const void *index, rd_saver *saver), const void *index,
                               rd_container_writer *writer) {
    *writer = (rd_container_writer){0};
    rd_saver saver = {.writer = writer, .progress = progress};
    RD_TRY(save(index, &saver));
    RD_TRY(rd_container_start(writer, path, RD_INDEX_FILE_KIND, saver.sections, saver.count));
    saver.piece = rd_allocate_aligned(rd_min(SAVED_PIECE_BYTES, writer->table_offset));
    raddle_status status = saver.piece ? rd_queue_take(device, &saver.queue) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = rd_queue_return(saver.queue, save(index, &saver));
    free(saver.piece);
    RD_TRY(status);
    return rd_progress_report(progress, 1);
}

raddle_status rd_load_host(rd_loader *loader, rd_section section, void *to) {
    const rd_section *found;
    RD_TRY(rd_container_find(loader->file, &section, &found));
    return rd_section_read(loader->file, found, to);
}

raddle_status rd_load_new(rd_loader *loader, rd_section section, void **out) {
    const rd_section *found;
    RD_TRY(rd_container_find(loader->file, &section, &found));
    *out = rd_allocate(found->bytes, 1);
    return *out ? rd_section_read(loader->file, found, *out) : RADDLE_NO_MEMORY;
}

raddle_status rd_load_buffer(rd_loader *loader, rd_section section, rd_buffer *out) {
    const rd_section *found;
    RD_TRY(rd_container_find(loader->file, &section, &found));
    const char *data = rd_section_data(loader->file, found);
    if (loader->in_place) return rd_buffer_borrow(loader->queue->device, data, found->bytes, out);
    RD_TRY(rd_buffer_create(loader->queue->device, found->bytes, 1, out));
    for (int64_t at = 0; at < found->bytes; at += LOADED_PIECE_BYTES) {
        RD_TRY(rd_progress_report(&loader->progress, (double)(found->offset + at) / (double)loader->file->bytes.size));
        RD_TRY(rd_upload(loader->queue, out, at, data + at, rd_min(LOADED_PIECE_BYTES, found->bytes - at)));
    }
    return RADDLE_OK;
}
