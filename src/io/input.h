/* Reading a text file of any size, compressed or not, through a window that moves forward. */
#ifndef RD_IO_INPUT_H
#define RD_IO_INPUT_H

#include "io/compression.h"

/* All zeros is a closed one. */
typedef struct {
    const char *at, *end; /* the window, as UTF-8 with no byte-order mark. Move `at` past what has been used. */
    bool is_last;         /* nothing follows `end` */

    const char *path;
    rd_bytes file;
    rd_expander *expander; /* NULL for a plain file */
    char *buffer;
    int64_t capacity, evicted;
} rd_input;

/* Takes over `file`, leaving zeros. Close the input even if this fails. */
raddle_status rd_input_open(const char *path, rd_bytes *file, rd_input *out);
void rd_input_close(rd_input *input);

/* Makes the window hold at least `bytes`, or all that is left. It may move. */
raddle_status rd_input_fill(rd_input *input, int64_t bytes);

raddle_status rd_input_rewind(rd_input *input);

/* How much of the file is behind, from 0 to 1. */
double rd_input_share(const rd_input *input);

#endif
