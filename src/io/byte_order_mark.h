/* UTF-8's byte-order mark, which editors on Windows put at the start of a file. */
#ifndef RD_IO_BYTE_ORDER_MARK_H
#define RD_IO_BYTE_ORDER_MARK_H

#include <stdint.h>
#include <string.h>

/* How many bytes the mark takes at the start of the text: 3 or 0. The text ends after `most` bytes, or at a zero. */
static inline int rd_byte_order_mark_bytes(const char *text, int64_t most) {
    return most >= 3 && strncmp(text, "\xef\xbb\xbf", 3) == 0 ? 3 : 0;
}

#endif
