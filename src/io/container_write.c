/* Writing a container from its first byte to its last. The table comes last, when the checksums are known. */
#include <stddef.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "io/compression.h"
#include "io/container.h"
#include "io/output.h"

#define LARGEST_FILE_BYTES (INT64_MAX / 2)

static raddle_status check_name(const char *path) {
    const rd_compression compression = rd_compression_of_name(path);
    if (compression == RD_UNCOMPRESSED) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "%s: a Raddle file is mapped into memory, so it cannot be written as %s", path,
                   rd_compression_name(compression));
}

raddle_status rd_container_check_path(const char *path) {
    RD_TRY(check_name(path));
    return rd_output_check(path);
}

static raddle_status place_sections(rd_container_writer *writer, const char *path) {
    int64_t end = sizeof(rd_container_header);
    for (int number = 0; number < writer->count; number++) {
        rd_section *section = &writer->sections[number];
        section->offset = rd_round_up(end, RD_SECTION_ALIGNMENT);
        if (!rd_section_measure(section, &section->bytes) || section->bytes > LARGEST_FILE_BYTES - section->offset)
            return rd_fail(RADDLE_INVALID, "%s: section \"%s\" has no size that a file can hold", path, section->name);
        end = section->offset + section->bytes;
    }
    writer->table_offset = rd_round_up(end, RD_SECTION_ALIGNMENT);
    return RADDLE_OK;
}

static raddle_status put(rd_container_writer *writer, const void *data, int64_t bytes) {
    writer->written += bytes;
    return rd_new_file_write(&writer->file, data, bytes);
}

/* Ends every section that is full, and pads up to the next one or to the table. */
static raddle_status advance(rd_container_writer *writer) {
    static const char zeros[RD_SECTION_ALIGNMENT];
    for (;; writer->current++) {
        rd_section *section = &writer->sections[writer->current];
        const int64_t start = writer->current < writer->count ? section->offset : writer->table_offset;
        if (writer->written < start) RD_TRY(put(writer, zeros, start - writer->written));
        if (writer->current == writer->count || writer->sum.bytes < section->bytes) return RADDLE_OK;
        section->checksum = rd_checksum_value(&writer->sum);
        writer->sum = rd_checksum_start();
    }
}

raddle_status rd_container_start(rd_container_writer *writer, const char *path, const char *kind,
                                 const rd_section *sections, int count) {
    *writer = (rd_container_writer){.count = count, .sum = rd_checksum_start()};
    RD_TRY(check_name(path));
    if (count > RD_MAX_SECTIONS)
        return rd_fail(RADDLE_INVALID, "%s: a file holds at most %d sections, not %d", path, RD_MAX_SECTIONS, count);
    writer->sections = rd_allocate(count, sizeof *sections);
    if (!writer->sections) return RADDLE_NO_MEMORY;
    memcpy(writer->sections, sections, (size_t)count * sizeof *sections);
    RD_TRY(place_sections(writer, path));

    rd_container_header header = {.version = RD_CONTAINER_VERSION,
                                  .section_count = (uint32_t)count,
                                  .file_bytes = writer->table_offset + rd_container_table_bytes(count)};
    memcpy(header.magic, RADDLE_SAVED_FILE_MAGIC, sizeof header.magic);
    (void)snprintf(header.kind, sizeof header.kind, "%s", kind);
    header.checksum = rd_checksum_of(&header, offsetof(rd_container_header, checksum));
    RD_TRY(rd_new_file_open(path, &writer->file));
    writer->is_open = true;
    RD_TRY(put(writer, &header, sizeof header));
    return advance(writer);
}

raddle_status rd_container_write(rd_container_writer *writer, const void *data, int64_t bytes) {
    for (int64_t done = 0, piece; done < bytes; done += piece) {
        if (writer->current == writer->count)
            return rd_fail(RADDLE_INVALID, "%s: more was written than its sections hold", writer->file.path);
        piece = rd_min(bytes - done, writer->sections[writer->current].bytes - writer->sum.bytes);
        rd_checksum_add(&writer->sum, (const char *)data + done, piece);
        RD_TRY(put(writer, (const char *)data + done, piece));
        RD_TRY(advance(writer));
    }
    return RADDLE_OK;
}

static raddle_status write_table(rd_container_writer *writer) {
    if (writer->current < writer->count)
        return rd_fail(RADDLE_INVALID, "%s: section \"%s\" was left unfinished", writer->file.path,
                       writer->sections[writer->current].name);
    const int64_t bytes = writer->count * (int64_t)sizeof(rd_section);
    const uint64_t checksum = rd_checksum_of(writer->sections, bytes);
    RD_TRY(put(writer, writer->sections, bytes));
    return put(writer, &checksum, sizeof checksum);
}

raddle_status rd_container_finish(rd_container_writer *writer, raddle_status status) {
    if (writer->is_open) status = rd_new_file_close(&writer->file, status == RADDLE_OK ? write_table(writer) : status);
    free(writer->sections);
    *writer = (rd_container_writer){0};
    return status;
}
