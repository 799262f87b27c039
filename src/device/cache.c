#include "device/cache.h"

#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"

/* An entry is this header, then the binary. The file's name holds another 64 bits of the key. */
typedef struct {
    char magic[8];
    uint64_t key, checksum;
    int64_t bytes;
} entry_header;

static entry_header header_for(uint64_t key, const rd_bytes *binary) {
    return (entry_header){"RDKERN1", key, rd_hash(0, binary->data, binary->size), binary->size};
}

static uint64_t key_of(uint64_t seed, const raddle_device *device, const rd_compiler *compiler, const char *text) {
    const char *const parts[] = {device->backend->name, device->model,     device->architecture,
                                 device->driver,        compiler->options, text};
    for (int i = 0; i < RD_COUNT(parts); i++) seed = rd_hash(seed, parts[i], (int64_t)strlen(parts[i]));
    return seed;
}

static bool load_entry(raddle_device *device, const rd_compiler *compiler, const char *path, uint64_t key,
                       void **handle) {
    rd_bytes entry;
    if (rd_file_read(path, &entry) != RADDLE_OK) return false;
    bool loaded = false;
    if (entry.size > (int64_t)sizeof(entry_header)) {
        const rd_bytes binary = {entry.data + sizeof(entry_header), entry.size - (int64_t)sizeof(entry_header), false};
        const entry_header expected = header_for(key, &binary);
        loaded =
            !memcmp(entry.data, &expected, sizeof expected) && compiler->load(device, &binary, handle) == RADDLE_OK;
    }
    rd_bytes_release(&entry);
    return loaded;
}

static raddle_status store_entry(const char *folder, const char *path, uint64_t key, const rd_bytes *binary) {
    const entry_header header = header_for(key, binary);
    rd_new_file file;
    RD_TRY(rd_make_folders(folder));
    RD_TRY(rd_new_file_open(path, &file));
    raddle_status status = rd_new_file_write(&file, &header, sizeof header);
    if (status == RADDLE_OK) status = rd_new_file_write(&file, binary->data, binary->size);
    return rd_new_file_close(&file, status);
}

raddle_status rd_load_cached(raddle_device *device, const rd_compiler *compiler, const rd_source *source,
                             const char *defines, bool is_cached, void **handle) {
    char *text = rd_program_text(compiler->dialect, defines, source);
    if (!text) return RADDLE_NO_MEMORY;
    const uint64_t key = key_of(1, device, compiler, text);
    char *folder = NULL;
    if (is_cached) (void)rd_user_path("RADDLE_CACHE", "XDG_CACHE_HOME", ".cache", "raddle", &folder);
    char *path =
        folder ? rd_format("%s/%s-%016" PRIx64 ".bin", folder, source->name, key_of(2, device, compiler, text)) : NULL;
    raddle_status status = RADDLE_OK;
    if (!path || !load_entry(device, compiler, path, key, handle)) {
        rd_bytes binary = {0};
        status = compiler->compile(device, text, handle, &binary);
        if (status == RADDLE_OK && path && binary.size) (void)store_entry(folder, path, key, &binary);
        rd_bytes_release(&binary);
    }
    free(path);
    free(folder);
    free(text);
    if (status == RADDLE_OK) return status;
    return rd_fail(status, "cannot build %s for %s: %s", source->name, device->name, raddle_last_error());
}
