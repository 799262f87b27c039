/* Allen's container of one event's raw banks: their number, their offsets and one more, then their bytes. */
#ifndef RD_TRACK_BANKS_H
#define RD_TRACK_BANKS_H

#include <stdint.h>
#include <string.h>

/* A bank begins with its sensor or board and its number of words. */
enum { RD_BANK_HEADER_BYTES = 8 };

/* Fields need not be aligned. */
static inline uint32_t rd_u32_at(const char *bytes) {
    uint32_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

static inline uint16_t rd_u16_at(const char *bytes) {
    uint16_t value;
    memcpy(&value, bytes, sizeof value);
    return value;
}

#endif
