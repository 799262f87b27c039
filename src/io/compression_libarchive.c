#include "io/compression.h"

#include <archive.h>
#include <archive_entry.h>
#include <string.h>
#include <zlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"

static const int filters[] = {[RD_GZIP] = ARCHIVE_FILTER_GZIP,
                              [RD_XZ] = ARCHIVE_FILTER_XZ,
                              [RD_ZSTD] = ARCHIVE_FILTER_ZSTD,
                              [RD_BZIP2] = ARCHIVE_FILTER_BZIP2};

static const char *reason(struct archive *archive) {
    const char *text = archive_error_string(archive);
    return text ? text : "no reason given";
}

static raddle_status damaged(const char *path, rd_compression compression, const char *why) {
    return rd_fail(RADDLE_BAD_FILE, "%s: its %s data is cut short or damaged (%s)", path,
                   rd_compression_name(compression), why);
}

/* libarchive skips gzip's trailer unread, so most damage would pass. This checks the last member, which is the whole
 * of any file that was not joined from several. */
static bool gzip_trailer_agrees(const rd_bytes *packed, const rd_bytes *expanded) {
    enum { SMALLEST_MEMBER = 20 };
    struct {
        uint32_t checksum, size; /* the size is modulo 2^32 */
    } trailer;
    if (packed->size < SMALLEST_MEMBER) return false;
    memcpy(&trailer, packed->data + packed->size - sizeof trailer, sizeof trailer);
    for (int64_t size = trailer.size; size <= expanded->size; size += INT64_C(1) << 32)
        if (crc32_z(0, (const Bytef *)expanded->data + expanded->size - size, (size_t)size) == trailer.checksum)
            return true;
    return false;
}

static raddle_status expand(struct archive *archive, const char *path, rd_compression compression,
                            const rd_bytes *packed, rd_bytes *out) {
    /* Naming the filter stops libarchive from expanding the content again when that, too, looks compressed. */
    if (archive_read_append_filter(archive, filters[compression]) != ARCHIVE_OK)
        return rd_fail(RADDLE_UNAVAILABLE, "%s: this libarchive cannot read %s: %s", path,
                       rd_compression_name(compression), reason(archive));
    struct archive_entry *entry;
    if (archive_read_support_format_raw(archive) != ARCHIVE_OK ||
        archive_read_support_format_empty(archive) != ARCHIVE_OK ||
        archive_read_open_memory(archive, packed->data, (size_t)packed->size) != ARCHIVE_OK ||
        archive_error_string(archive)) /* a fault in the first block would pass for an empty file */
        return damaged(path, compression, reason(archive));
    const int header = archive_read_next_header(archive, &entry);
    if (header == ARCHIVE_EOF) return RADDLE_OK;
    if (header != ARCHIVE_OK) return damaged(path, compression, reason(archive));

    const int64_t limit = rd_host_memory_bytes() / 4 * 3;
    for (int64_t capacity = 0;;) {
        if (out->size == limit)
            return rd_fail(RADDLE_NO_MEMORY, "%s: it expands to more than memory can hold; decompress it first", path);
        if (out->size == capacity) {
            capacity = rd_clamp(2 * capacity, RD_MIB, limit);
            char *larger = rd_reallocate((void *)out->data, capacity, 1);
            if (!larger) return rd_fail(RADDLE_NO_MEMORY, "%s: %s", path, raddle_last_error());
            out->data = larger;
        }
        const int64_t got = archive_read_data(archive, (char *)out->data + out->size, (size_t)(capacity - out->size));
        if (got < 0) return damaged(path, compression, reason(archive));
        if (got == 0) return RADDLE_OK;
        out->size += got;
    }
}

raddle_status rd_decompress(const char *path, rd_compression compression, rd_bytes *bytes) {
    if (compression == RD_UNCOMPRESSED) return RADDLE_OK;
    struct archive *archive = archive_read_new();
    if (!archive) return rd_fail(RADDLE_NO_MEMORY, "%s: out of host memory", path);
    rd_bytes expanded = {0};
    raddle_status status = expand(archive, path, compression, bytes, &expanded);
    /* Where a stream should begin and does not, libarchive sees the end of the data. */
    if (status == RADDLE_OK && archive_filter_bytes(archive, -1) != bytes->size)
        status = damaged(path, compression, "some bytes belong to no stream");
    (void)archive_read_free(archive);
    if (status == RADDLE_OK && compression == RD_GZIP && !gzip_trailer_agrees(bytes, &expanded))
        status = damaged(path, compression, "wrong checksum");
    rd_bytes_release(status == RADDLE_OK ? bytes : &expanded);
    if (status == RADDLE_OK) *bytes = expanded;
    return status;
}

struct rd_compressor {
    struct archive *archive;
    rd_new_file *file;
    raddle_status status; /* once it is a failure, nothing more reaches the file */
};

static la_ssize_t pass_to_file(struct archive *archive, void *context, const void *data, size_t bytes) {
    (void)archive;
    rd_compressor *compressor = context;
    if (compressor->status == RADDLE_OK) compressor->status = rd_new_file_write(compressor->file, data, (int64_t)bytes);
    return (la_ssize_t)bytes; /* libarchive leaks its buffers after a failed write, so it is not told */
}

static raddle_status outcome(rd_compressor *compressor, bool succeeded) {
    if (!succeeded && compressor->status == RADDLE_OK)
        compressor->status =
            rd_fail(RADDLE_IO_FAILED, "%s: cannot compress: %s", compressor->file->path, reason(compressor->archive));
    return compressor->status;
}

static bool begin_stream(rd_compressor *compressor, rd_compression compression, struct archive_entry *entry) {
    struct archive *archive = compressor->archive;
    archive_entry_set_filetype(entry, AE_IFREG);
    return archive_write_add_filter(archive, filters[compression]) == ARCHIVE_OK &&
           archive_write_set_format_raw(archive) == ARCHIVE_OK &&
           archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK && /* no padding */
           archive_write_open(archive, compressor, NULL, pass_to_file, NULL) == ARCHIVE_OK &&
           archive_write_header(archive, entry) == ARCHIVE_OK;
}

raddle_status rd_compressor_start(rd_new_file *file, rd_compression compression, rd_compressor **out) {
    *out = NULL;
    rd_compressor *compressor = rd_allocate(1, sizeof *compressor);
    if (!compressor) return RADDLE_NO_MEMORY;
    *compressor = (rd_compressor){archive_write_new(), file, RADDLE_OK};
    struct archive_entry *entry = archive_entry_new();
    const raddle_status status = compressor->archive && entry
                                     ? outcome(compressor, begin_stream(compressor, compression, entry))
                                     : rd_fail(RADDLE_NO_MEMORY, "%s: out of host memory", file->path);
    archive_entry_free(entry);
    if (status != RADDLE_OK) return rd_compressor_end(compressor, status);
    *out = compressor;
    return RADDLE_OK;
}

raddle_status rd_compressor_write(rd_compressor *compressor, const void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += RD_MIB) { /* one call takes less than 2 GiB */
        const int64_t piece = rd_min(bytes - done, RD_MIB);
        RD_TRY(outcome(compressor,
                       archive_write_data(compressor->archive, (const char *)data + done, (size_t)piece) == piece));
    }
    return RADDLE_OK;
}

raddle_status rd_compressor_end(rd_compressor *compressor, raddle_status status) {
    if (!compressor) return status;
    if (status == RADDLE_OK) status = outcome(compressor, archive_write_close(compressor->archive) == ARCHIVE_OK);
    compressor->status = status;
    (void)archive_write_free(compressor->archive);
    free(compressor);
    return status;
}
