/* Writes events as MDF. */
#ifndef TESTS_TRACK_EVENTS_MDF_RECORDS_H
#define TESTS_TRACK_EVENTS_MDF_RECORDS_H

#include <stdlib.h>

#include "support/harness.h"
#include "track/banks.h"
#include "track/events/events.h"

static void add_bank(rd_pile *to, int type, uint32_t source, const void *data, uint32_t bytes) {
    const uint16_t header[] = {0xcbcb, (uint16_t)(8 + bytes), (uint16_t)(type | (type == 63 ? 2 : 3) << 8),
                               (uint16_t)source};
    OK(rd_pile_append(to, header, sizeof header));
    OK(rd_pile_append(to, data, bytes));
    assert_non_null(rd_pile_add(to, -bytes & 3, 1));
}

static void add_banks(rd_pile *to, int type, const rd_pile *container) {
    const uint32_t *head = (const uint32_t *)container->data;
    const char *payload = (const char *)(head + head[0] + 2);
    for (uint32_t at = 1; at <= head[0]; at++)
        add_bank(to, type, rd_u32_at(payload + head[at]), payload + head[at] + 4, head[at + 1] - head[at] - 4);
}

/* As a zlib stream of one stored block. */
static void add_packed(rd_pile *to, const char *data, uint32_t bytes) {
    uint32_t low = 1, high = 0;
    for (uint32_t at = 0; at < bytes; at++) low = (low + (uint8_t)data[at]) % 65521, high = (high + low) % 65521;
    const uint32_t packed = bytes + 11, checksum = __builtin_bswap32(high << 16 | low);
    const uint8_t head[] = {'Z',
                            'L',
                            8,
                            (uint8_t)packed,
                            (uint8_t)(packed >> 8),
                            0,
                            (uint8_t)bytes,
                            (uint8_t)(bytes >> 8),
                            0,
                            0x78,
                            1,
                            1,
                            (uint8_t)bytes,
                            (uint8_t)(bytes >> 8),
                            (uint8_t)~bytes,
                            (uint8_t)(~bytes >> 8)};
    OK(rd_pile_append(to, head, sizeof head));
    OK(rd_pile_append(to, data, bytes));
    OK(rd_pile_append(to, &checksum, sizeof checksum));
}

/* Gives the record's offset. */
static int64_t add_record(rd_pile *file, int event, const rd_pile *velo, const rd_pile *ut, bool is_compressed) {
    rd_pile body = {0};
    add_bank(&body, 16, 0, (const uint32_t[]){7, 0, 0, 0, (uint32_t)event, 1}, 24);
    add_banks(&body, 66, ut);
    add_bank(&body, 5, 0, "other", 5);
    add_banks(&body, 63, velo);
    const int64_t start = file->bytes;
    assert_non_null(rd_pile_add(file, 48, 1));
    if (is_compressed)
        add_packed(file, body.data, 1000), add_packed(file, body.data + 1000, (uint32_t)body.bytes - 1000);
    else OK(rd_pile_append(file, body.data, body.bytes));
    const uint32_t size = (uint32_t)(file->bytes - start), header[] = {size, size, size, 0, 0x3700 | is_compressed};
    memcpy(file->data + start, header, sizeof header);
    free(body.data);
    return start;
}

#endif
