/* Opening and verifying a container. Nothing in the file is trusted. */
#include "io/container.h"

#include <stddef.h>
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "io/compression.h"

/* A file up to this size is verified whole when it is opened, in under a millisecond. */
#define SMALL_FILE_BYTES (4 * RD_MIB)
#define BYTES_BETWEEN_REPORTS (16 * RD_MIB)

bool rd_section_measure(const rd_section *section, int64_t *bytes) {
    return section->type <= RADDLE_I64 && rd_multiply(section->rows, section->columns, bytes) &&
           rd_multiply(*bytes, raddle_type_bytes((raddle_type)section->type), bytes);
}

bool rd_is_printable(const char *text, int64_t length) {
    for (int64_t i = 0; i < length; i++)
        if (text[i] < ' ' || text[i] > '~') return false;
    return length > 0;
}

static bool is_name(const char *field, size_t size) {
    const size_t length = strnlen(field, size);
    return length < size && rd_is_printable(field, (int64_t)length);
}

static int64_t table_offset(const rd_container *container) {
    return container->bytes.size - rd_container_table_bytes(container->header.section_count);
}

static raddle_status check_magic(const rd_container *container) {
    const rd_bytes *bytes = &container->bytes;
    if (bytes->size == 0) return rd_fail(RADDLE_BAD_FILE, "%s: it is empty", container->path);
    if (!memcmp(bytes->data, RADDLE_SAVED_FILE_MAGIC, (size_t)rd_min(bytes->size, sizeof container->header.magic)))
        return RADDLE_OK;
    const rd_compression compression = rd_compression_of_content(bytes);
    if (compression != RD_UNCOMPRESSED)
        return rd_fail(RADDLE_BAD_FILE, "%s: it is %s data; a Raddle file must be decompressed to be opened",
                       container->path, rd_compression_name(compression));
    return rd_fail(RADDLE_BAD_FILE, "%s: it is not a Raddle file: it does not begin as they do", container->path);
}

static raddle_status read_header(rd_container *container) {
    rd_container_header *header = &container->header;
    const char *path = container->path;
    const int64_t size = container->bytes.size;
    RD_TRY(check_magic(container));
    if (size < (int64_t)sizeof *header)
        return rd_fail(RADDLE_BAD_FILE, "%s: it is cut off: it ends within its header, at byte %" PRId64, path, size);
    memcpy(header, container->bytes.data, sizeof *header);
    if (header->checksum != rd_checksum_of(header, offsetof(rd_container_header, checksum)))
        return rd_container_damaged(container, "%s", "its header does not match its checksum");
    if (header->version != RD_CONTAINER_VERSION)
        return rd_fail(RADDLE_UNAVAILABLE, "%s: its format is version %" PRIu32 ", and Raddle %s reads version %d",
                       path, header->version, raddle_version(), RD_CONTAINER_VERSION);
    if (size < header->file_bytes)
        return rd_fail(RADDLE_BAD_FILE, "%s: it is cut off: it has %" PRId64 " of its %" PRId64 " bytes", path, size,
                       header->file_bytes);
    if (size > header->file_bytes)
        return rd_container_damaged(container, "it has %" PRId64 " bytes, but should end after %" PRId64, size,
                                    header->file_bytes);
    if (header->section_count > RD_MAX_SECTIONS || table_offset(container) < (int64_t)sizeof *header)
        return rd_container_damaged(container, "it cannot have %" PRIu32 " sections", header->section_count);
    if (!is_name(header->kind, sizeof header->kind)) return rd_container_damaged(container, "%s", "it has no kind");
    return RADDLE_OK;
}

static raddle_status check_entry(const rd_container *container, uint32_t number, int64_t earliest) {
    const rd_section *section = &container->sections[number];
    if (!is_name(section->name, sizeof section->name))
        return rd_container_damaged(container, "section %" PRIu32 " has no name", number);
    for (uint32_t other = 0; other < number; other++)
        if (!strcmp(container->sections[other].name, section->name))
            return rd_container_damaged(container, "two sections are called \"%s\"", section->name);
    if (section->offset < earliest || section->offset % RD_SECTION_ALIGNMENT || section->bytes < 0 ||
        section->bytes > table_offset(container) - section->offset)
        return rd_container_damaged(container, "section \"%s\" cannot have %" PRId64 " bytes at offset %" PRId64,
                                    section->name, section->bytes, section->offset);
    return RADDLE_OK;
}

static raddle_status read_table(rd_container *container) {
    const uint32_t count = container->header.section_count;
    const char *table = container->bytes.data + table_offset(container);
    const int64_t bytes = count * (int64_t)sizeof(rd_section);
    container->sections = rd_allocate(count, sizeof(rd_section));
    container->understood = rd_allocate(count, sizeof(bool));
    if (!container->sections || !container->understood) return RADDLE_NO_MEMORY;
    uint64_t checksum;
    memcpy(container->sections, table, (size_t)bytes);
    memcpy(&checksum, table + bytes, sizeof checksum);
    if (checksum != rd_checksum_of(container->sections, bytes))
        return rd_container_damaged(container, "%s", "its table of sections does not match its checksum");
    int64_t end = sizeof container->header;
    for (uint32_t number = 0; number < count; number++) {
        RD_TRY(check_entry(container, number, end));
        end = container->sections[number].offset + container->sections[number].bytes;
    }
    return RADDLE_OK;
}

static raddle_status check_sum(const rd_container *container, const rd_section *section, uint64_t found) {
    if (found == section->checksum) return RADDLE_OK;
    return rd_container_damaged(container, "section \"%s\" does not match its checksum", section->name);
}

static raddle_status verify_section(const rd_container *container, const rd_section *section,
                                    const raddle_verify_options *options) {
    rd_checksum sum = rd_checksum_start();
    for (int64_t at = 0; at < section->bytes; at += BYTES_BETWEEN_REPORTS) {
        RD_TRY(rd_report_progress(options->progress, options->progress_context,
                                  (double)(section->offset + at) / (double)container->bytes.size));
        rd_checksum_add(&sum, rd_section_data(container, section) + at,
                        rd_min(BYTES_BETWEEN_REPORTS, section->bytes - at));
    }
    return check_sum(container, section, rd_checksum_value(&sum));
}

static raddle_status verify_gap(const rd_container *container, int64_t first, int64_t end) {
    for (int64_t at = first; at < end; at++)
        if (container->bytes.data[at])
            return rd_container_damaged(container, "byte %" PRId64 ", which lies between sections, is not 0", at);
    return RADDLE_OK;
}

static raddle_status verify(const rd_container *container, const raddle_verify_options *options) {
    int64_t end = sizeof container->header;
    for (uint32_t number = 0; number < container->header.section_count; number++) {
        const rd_section *section = &container->sections[number];
        RD_TRY(verify_gap(container, end, section->offset));
        RD_TRY(verify_section(container, section, options));
        end = section->offset + section->bytes;
    }
    RD_TRY(verify_gap(container, end, table_offset(container)));
    return rd_report_progress(options->progress, options->progress_context, 1);
}

static raddle_status map(const char *path, rd_container *out) {
    *out = (rd_container){.path = path};
    RD_TRY(rd_file_map(path, &out->bytes));
    RD_TRY(read_header(out));
    return read_table(out);
}

raddle_status rd_container_check(rd_container *container, const char *kind) {
    RD_TRY(read_header(container));
    RD_TRY(read_table(container));
    if (strcmp(kind, container->header.kind) != 0)
        return rd_fail(RADDLE_BAD_FILE, "%s: its kind is \"%s\", not \"%s\"", container->path, container->header.kind,
                       kind);
    return container->bytes.size <= SMALL_FILE_BYTES ? verify(container, &(raddle_verify_options){0}) : RADDLE_OK;
}

raddle_status rd_container_open(const char *path, const char *kind, rd_container *out) {
    *out = (rd_container){.path = path};
    RD_TRY(rd_file_map(path, &out->bytes));
    return rd_container_check(out, kind);
}

void rd_container_close(rd_container *container) {
    rd_bytes_release(&container->bytes);
    free(container->sections);
    free(container->understood);
    *container = (rd_container){0};
}

raddle_status raddle_saved_file_verify(const char *path, const raddle_verify_options *given) {
    RD_REQUIRE_POINTER(path);
    raddle_verify_options options;
    RD_TRY(rd_read_sized_reserved(&options, sizeof options, given, "raddle_verify_options"));
    rd_container container;
    raddle_status status = map(path, &container);
    if (status == RADDLE_OK) status = verify(&container, &options);
    rd_container_close(&container);
    return status;
}

static bool has_unknown_flags(const rd_section *section) { return section->flags & ~(uint32_t)RD_SECTION_OPTIONAL; }

static bool has_shape(const rd_section *section, const rd_section *wanted) {
    int64_t bytes;
    return section->type == wanted->type && (wanted->rows == RD_ANY_SIZE || section->rows == wanted->rows) &&
           (wanted->columns == RD_ANY_SIZE || section->columns == wanted->columns) &&
           rd_section_measure(section, &bytes) && bytes == section->bytes;
}

static raddle_status not_understood(const rd_container *container, const rd_section *section) {
    return rd_fail(RADDLE_UNAVAILABLE, "%s: it needs a later release than Raddle %s, to read its section \"%s\"",
                   container->path, raddle_version(), section->name);
}

raddle_status rd_container_find(rd_container *container, const rd_section *wanted, const rd_section **out) {
    *out = NULL;
    const bool is_needed = !(wanted->flags & RD_SECTION_OPTIONAL);
    for (uint32_t number = 0; number < container->header.section_count; number++) {
        const rd_section *section = &container->sections[number];
        if (strcmp(section->name, wanted->name) != 0) continue;
        if (has_unknown_flags(section)) return is_needed ? not_understood(container, section) : RADDLE_OK;
        if (!has_shape(section, wanted))
            return is_needed
                       ? rd_container_damaged(container, "section \"%s\" has the wrong type or size", wanted->name)
                       : RADDLE_OK;
        container->understood[number] = true;
        *out = section;
        return RADDLE_OK;
    }
    return is_needed ? rd_container_damaged(container, "it has no section \"%s\"", wanted->name) : RADDLE_OK;
}

raddle_status rd_container_check_understood(const rd_container *container) {
    for (uint32_t number = 0; number < container->header.section_count; number++)
        if (!container->understood[number] && !(container->sections[number].flags & RD_SECTION_OPTIONAL))
            return not_understood(container, &container->sections[number]);
    return RADDLE_OK;
}

raddle_status rd_section_read(const rd_container *container, const rd_section *section, void *to) {
    memcpy(to, rd_section_data(container, section), (size_t)section->bytes);
    return check_sum(container, section, rd_checksum_of(to, section->bytes));
}
