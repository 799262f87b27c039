#include "io/output.h"

#include <string.h>
#include <sys/stat.h>

#include "base/error.h"
#include "base/memory.h"
#include "io/compression.h"
#include "io/table.h"

enum { BUFFER_BYTES = 1 << 18 };

struct rd_output {
    rd_new_file file;
    rd_compressor *compressor; /* NULL for a plain file */
    int64_t buffered;
    char buffer[BUFFER_BYTES];
};

raddle_status rd_output_open(const char *path, rd_output **out) {
    *out = NULL;
    rd_output *output = rd_allocate(1, sizeof *output);
    if (!output) return RADDLE_NO_MEMORY;
    raddle_status status = rd_new_file_open(path, &output->file);
    if (status != RADDLE_OK) {
        free(output);
        return status;
    }
    const rd_compression compression = rd_compression_of_name(path);
    if (compression != RD_UNCOMPRESSED) status = rd_compressor_start(&output->file, compression, &output->compressor);
    if (status == RADDLE_OK) *out = output;
    else (void)rd_output_close(output, status);
    return status;
}

static raddle_status pass_on(rd_output *output, const void *data, int64_t bytes) {
    return output->compressor ? rd_compressor_write(output->compressor, data, bytes)
                              : rd_new_file_write(&output->file, data, bytes);
}

raddle_status rd_output_write(rd_output *output, const void *data, int64_t bytes) {
    if (bytes > BUFFER_BYTES - output->buffered) {
        RD_TRY(pass_on(output, output->buffer, output->buffered));
        output->buffered = 0;
        if (bytes > BUFFER_BYTES) return pass_on(output, data, bytes);
    }
    if (bytes > 0) memcpy(output->buffer + output->buffered, data, (size_t)bytes);
    output->buffered += bytes;
    return RADDLE_OK;
}

raddle_status rd_output_cell(rd_output *output, const char *text, const char *specials) {
    const int64_t length = (int64_t)strlen(text);
    const bool is_formula = rd_is_formula(text, length);
    if (length > 0 && !is_formula && !strpbrk(text, specials)) return rd_output_write(output, text, length);
    RD_TRY(rd_output_write(output, "\"'", 1 + is_formula));
    for (; *text; text++) RD_TRY(rd_output_write(output, *text == '"' ? "\"\"" : text, *text == '"' ? 2 : 1));
    return rd_output_write(output, "\"", 1);
}

raddle_status rd_output_close(rd_output *output, raddle_status status) {
    if (status == RADDLE_OK) status = pass_on(output, output->buffer, output->buffered);
    status = rd_new_file_close(&output->file, rd_compressor_end(output->compressor, status));
    free(output);
    return status;
}

raddle_status rd_output_check(const char *path) {
    struct stat about;
    if (stat(path, &about) == 0 && S_ISFIFO(about.st_mode)) return RADDLE_OK; /* closing it would end its reader */
    rd_output *output;
    RD_TRY(rd_output_open(path, &output));
    (void)rd_output_close(output, RADDLE_CANCELLED);
    return RADDLE_OK;
}
