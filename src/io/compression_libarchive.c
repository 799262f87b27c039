#include "io/compression.h"

#include <archive.h>
#include <archive_entry.h>
#include <pthread.h>
#include <string.h>
#include <zlib.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/process.h"
#include "base/sizes.h"

/* clang-format off */
#define FUNCTIONS(X) \
    X(archive_entry_free) X(archive_entry_new) X(archive_entry_set_filetype) \
    X(archive_error_string) X(archive_filter_bytes) X(archive_read_append_filter) \
    X(archive_read_data) X(archive_read_free) X(archive_read_new) \
    X(archive_read_next_header) X(archive_read_open_memory) X(archive_read_support_format_empty) \
    X(archive_read_support_format_raw) X(archive_write_add_filter) X(archive_write_close) \
    X(archive_write_data) X(archive_write_free) X(archive_write_header) \
    X(archive_write_new) X(archive_write_open) X(archive_write_set_bytes_in_last_block) \
    X(archive_write_set_format_raw)
/* clang-format on */
#define AS_MEMBER(name) __typeof__(name) *name; /* NOLINT(bugprone-macro-parentheses) */
#define AS_SYMBOL(name) {#name, offsetof(__typeof__(lib), name)},

/* libarchive brings a dozen more libraries, so it is loaded on first use. A wheel then works where it is absent. */
static struct { FUNCTIONS(AS_MEMBER) } lib;
static bool is_loaded;

static void load(void) {
    static const rd_symbol symbols[] = {FUNCTIONS(AS_SYMBOL)};
    is_loaded = rd_load_library("libarchive.so.13", symbols, RD_COUNT(symbols), &lib) == RADDLE_OK;
}

static raddle_status need_libarchive(const char *path) {
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, load);
    return is_loaded
               ? RADDLE_OK
               : rd_fail(RADDLE_UNAVAILABLE, "%s: this compression needs libarchive (package libarchive13)", path);
}

static const int filters[] = {[RD_GZIP] = ARCHIVE_FILTER_GZIP,
                              [RD_XZ] = ARCHIVE_FILTER_XZ,
                              [RD_ZSTD] = ARCHIVE_FILTER_ZSTD,
                              [RD_BZIP2] = ARCHIVE_FILTER_BZIP2};

static const char *reason(struct archive *archive) {
    const char *text = lib.archive_error_string(archive);
    return text ? text : "no reason given";
}

/* libarchive skips gzip's checksums unread, so zlib expands that. */
struct rd_expander {
    const char *path;
    rd_compression compression;
    rd_bytes packed;
    struct archive *archive;
    z_stream gzip;
    bool has_ended;
};

static raddle_status damaged(const rd_expander *expander, const char *why) {
    return rd_fail(RADDLE_BAD_FILE, "%s: its %s data is cut short or damaged (%s)", expander->path,
                   rd_compression_name(expander->compression), why);
}

static raddle_status no_memory(const char *path) { return rd_fail(RADDLE_NO_MEMORY, "%s: out of host memory", path); }

raddle_status rd_inflate(const char *path, const void *packed, int64_t packed_bytes, void *to, int64_t bytes) {
    uLongf got = (uLongf)bytes;
    const int result = uncompress(to, &got, packed, (uLong)packed_bytes);
    if (result == Z_MEM_ERROR) return no_memory(path);
    return result == Z_OK && got == (uLongf)bytes ? RADDLE_OK
                                                  : rd_fail(RADDLE_BAD_FILE, "%s: its zlib data is damaged", path);
}

static raddle_status start_gzip(rd_expander *expander) {
    enum { WITH_GZIP_HEADER = 16 };
    expander->gzip.next_in = (Bytef *)expander->packed.data;
    return inflateInit2(&expander->gzip, MAX_WBITS + WITH_GZIP_HEADER) == Z_OK ? RADDLE_OK : no_memory(expander->path);
}

static raddle_status start_archive(rd_expander *expander) {
    RD_TRY(need_libarchive(expander->path));
    struct archive *archive = expander->archive = lib.archive_read_new();
    if (!archive) return no_memory(expander->path);
    /* Naming the filter stops libarchive from expanding the content again when that, too, looks compressed. */
    if (lib.archive_read_append_filter(archive, filters[expander->compression]) != ARCHIVE_OK)
        return rd_fail(RADDLE_UNAVAILABLE, "%s: this libarchive cannot read %s: %s", expander->path,
                       rd_compression_name(expander->compression), reason(archive));
    struct archive_entry *entry;
    if (lib.archive_read_support_format_raw(archive) != ARCHIVE_OK ||
        lib.archive_read_support_format_empty(archive) != ARCHIVE_OK ||
        lib.archive_read_open_memory(archive, expander->packed.data, (size_t)expander->packed.size) != ARCHIVE_OK ||
        lib.archive_error_string(archive)) /* a fault in the first block would pass for an empty file */
        return damaged(expander, reason(archive));
    const int header = lib.archive_read_next_header(archive, &entry);
    expander->has_ended = header == ARCHIVE_EOF;
    return header == ARCHIVE_OK || header == ARCHIVE_EOF ? RADDLE_OK : damaged(expander, reason(archive));
}

raddle_status rd_expander_start(const char *path, rd_compression compression, const rd_bytes *packed,
                                rd_expander **out) {
    *out = NULL;
    rd_expander *expander = rd_allocate(1, sizeof *expander);
    if (!expander) return RADDLE_NO_MEMORY;
    *expander = (rd_expander){.path = path, .compression = compression, .packed = *packed};
    const raddle_status status = compression == RD_GZIP ? start_gzip(expander) : start_archive(expander);
    if (status == RADDLE_OK) *out = expander;
    else rd_expander_free(expander);
    return status;
}

int64_t rd_expander_position(const rd_expander *expander) {
    if (expander->archive) return lib.archive_filter_bytes(expander->archive, -1);
    return (const char *)expander->gzip.next_in - expander->packed.data;
}

static raddle_status read_gzip(rd_expander *expander, void *to, int64_t room, int64_t *got) {
    z_stream *gzip = &expander->gzip;
    gzip->next_out = to;
    gzip->avail_out = (uInt)rd_min(room, INT32_MAX);
    while (gzip->avail_out > 0 && !expander->has_ended) {
        gzip->avail_in = (uInt)rd_min(expander->packed.size - rd_expander_position(expander), INT32_MAX);
        int result = inflate(gzip, Z_NO_FLUSH);
        expander->has_ended = result == Z_STREAM_END && rd_expander_position(expander) == expander->packed.size;
        if (result == Z_STREAM_END) result = inflateReset(gzip); /* files may be joined */
        if (result == Z_MEM_ERROR) return no_memory(expander->path);
        if (result != Z_OK) return damaged(expander, gzip->msg ? gzip->msg : "it ends too soon");
    }
    *got = gzip->next_out - (Bytef *)to;
    return RADDLE_OK;
}

raddle_status rd_expander_read(rd_expander *expander, void *to, int64_t room, int64_t *got) {
    *got = 0;
    if (!expander->archive) return read_gzip(expander, to, room, got);
    const int64_t bytes = expander->has_ended ? 0 : lib.archive_read_data(expander->archive, to, (size_t)room);
    if (bytes < 0) return damaged(expander, reason(expander->archive));
    *got = bytes;
    expander->has_ended = bytes == 0;
    /* Where a stream should begin and does not, libarchive sees the end of the data. */
    if (expander->has_ended && rd_expander_position(expander) != expander->packed.size)
        return damaged(expander, "some bytes belong to no stream");
    return RADDLE_OK;
}

void rd_expander_free(rd_expander *expander) {
    if (!expander) return;
    if (expander->compression == RD_GZIP) (void)inflateEnd(&expander->gzip);
    else if (expander->archive) (void)lib.archive_read_free(expander->archive);
    free(expander);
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
    lib.archive_entry_set_filetype(entry, AE_IFREG);
    return lib.archive_write_add_filter(archive, filters[compression]) == ARCHIVE_OK &&
           lib.archive_write_set_format_raw(archive) == ARCHIVE_OK &&
           lib.archive_write_set_bytes_in_last_block(archive, 1) == ARCHIVE_OK && /* no padding */
           lib.archive_write_open(archive, compressor, NULL, pass_to_file, NULL) == ARCHIVE_OK &&
           lib.archive_write_header(archive, entry) == ARCHIVE_OK;
}

raddle_status rd_compressor_start(rd_new_file *file, rd_compression compression, rd_compressor **out) {
    *out = NULL;
    RD_TRY(need_libarchive(file->path));
    rd_compressor *compressor = rd_allocate(1, sizeof *compressor);
    if (!compressor) return RADDLE_NO_MEMORY;
    *compressor = (rd_compressor){lib.archive_write_new(), file, RADDLE_OK};
    struct archive_entry *entry = lib.archive_entry_new();
    const raddle_status status = compressor->archive && entry
                                     ? outcome(compressor, begin_stream(compressor, compression, entry))
                                     : rd_fail(RADDLE_NO_MEMORY, "%s: out of host memory", file->path);
    lib.archive_entry_free(entry);
    if (status != RADDLE_OK) return rd_compressor_end(compressor, status);
    *out = compressor;
    return RADDLE_OK;
}

raddle_status rd_compressor_write(rd_compressor *compressor, const void *data, int64_t bytes) {
    for (int64_t done = 0; done < bytes; done += RD_MIB) { /* one call takes less than 2 GiB */
        const int64_t piece = rd_min(bytes - done, RD_MIB);
        RD_TRY(outcome(compressor,
                       lib.archive_write_data(compressor->archive, (const char *)data + done, (size_t)piece) == piece));
    }
    return RADDLE_OK;
}

raddle_status rd_compressor_end(rd_compressor *compressor, raddle_status status) {
    if (!compressor) return status;
    if (status == RADDLE_OK) status = outcome(compressor, lib.archive_write_close(compressor->archive) == ARCHIVE_OK);
    compressor->status = status;
    (void)lib.archive_write_free(compressor->archive);
    free(compressor);
    return status;
}
