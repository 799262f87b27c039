/* Codewords as the kernel reads them, and its launch. Training and encoding share these, and so agree on every code. */
#ifndef RD_SEARCH_CODEWORDS_H
#define RD_SEARCH_CODEWORDS_H

#include "device/kernel.h"
#include "search/kernels/panels.h"

extern const rd_source rd_nearest_codewords_source;

/* The power of two for values up to `largest`, after which squared differences neither overflow nor vanish. */
float rd_codeword_unit(float largest);

/* Writes one field's `count` words, times `unit`, in blocks. Copies of the first, which never win, fill the last. */
void rd_block_codewords(const float *words, int64_t count, int64_t width, float unit, float *blocks);

raddle_status rd_find_codewords(rd_queue *queue, rd_coding coding, const rd_buffer *panels, const rd_buffer *blocks,
                                const rd_buffer *codes);

#endif
