#include "io/input.h"

#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "io/byte_order_mark.h"
#include "io/table.h"

static int64_t position(const rd_input *input) {
    if (input->expander) return rd_expander_position(input->expander);
    return input->at - input->file.data;
}

static raddle_status expand_more(rd_input *input, int64_t bytes) {
    int64_t held = input->end - input->at;
    if (held > 0) memmove(input->buffer, input->at, (size_t)held);
    if (bytes > input->capacity) {
        if (bytes > rd_host_memory_bytes() / 2)
            return rd_fail(RADDLE_NO_MEMORY, "%s: a line is longer than memory can hold", input->path);
        char *larger = rd_reallocate(input->buffer, bytes, 1);
        if (!larger) return RADDLE_NO_MEMORY;
        input->buffer = larger;
        input->capacity = bytes;
    }
    for (int64_t got; held < bytes && !input->is_last; held += got) {
        RD_TRY(rd_expander_read(input->expander, input->buffer + held, bytes - held, &got));
        input->is_last = got == 0;
    }
    input->at = input->buffer;
    input->end = input->buffer + held;
    return RADDLE_OK;
}

raddle_status rd_input_fill(rd_input *input, int64_t bytes) {
    if (!input->is_last && input->end - input->at < bytes) RD_TRY(expand_more(input, bytes));
    if (input->is_last && input->at < input->end && input->end[-1] == '\x1a') input->end--; /* as in io/table.c */
    rd_bytes_evict(&input->file, input->evicted, position(input));
    input->evicted = position(input);
    return RADDLE_OK;
}

static bool starts_with(const rd_input *input, const char *mark) {
    return input->end - input->at >= (int64_t)strlen(mark) && memcmp(input->at, mark, strlen(mark)) == 0;
}

raddle_status rd_input_rewind(rd_input *input) {
    const rd_compression compression = rd_compression_of_content(&input->file);
    rd_expander_free(input->expander);
    input->expander = NULL;
    input->evicted = 0;
    input->is_last = compression == RD_UNCOMPRESSED;
    input->at = input->file.data;
    input->end = input->is_last ? input->file.data + input->file.size : input->at;
    if (!input->is_last) RD_TRY(rd_expander_start(input->path, compression, &input->file, &input->expander));
    RD_TRY(rd_input_fill(input, RD_KIB));
    input->at += rd_byte_order_mark_bytes(input->at, input->end - input->at);
    return RADDLE_OK;
}

raddle_status rd_input_open(const char *path, rd_bytes *file, rd_input *out) {
    *out = (rd_input){.path = path, .file = *file};
    *file = (rd_bytes){0};
    RD_TRY(rd_input_rewind(out));
    if (!starts_with(out, "\xff\xfe") && !starts_with(out, "\xfe\xff")) return RADDLE_OK;
    RD_TRY(rd_decompress(path, rd_compression_of_content(&out->file), &out->file));
    RD_TRY(rd_replace_utf16(path, &out->file));
    return rd_input_rewind(out);
}

void rd_input_close(rd_input *input) {
    rd_expander_free(input->expander);
    rd_bytes_release(&input->file);
    free(input->buffer);
    *input = (rd_input){0};
}

double rd_input_share(const rd_input *input) { return (double)position(input) / (double)rd_max(input->file.size, 1); }
