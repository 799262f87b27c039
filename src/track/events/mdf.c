/* LHCb's MDF files: a record for each event, which holds its banks, plain or compressed. */
#include <stdio.h>

#include "base/error.h"
#include "base/sizes.h"
#include "io/compression.h"
#include "track/banks.h"
#include "track/events/events.h"

enum { HEADER_BYTES = 48, VERSION_3 = 0x37, BLOCK_HEADER_BYTES = 9, BANK_MAGIC = 0xcbcb, BANK_HEADER_BYTES = 8 };
enum { ODIN_BANK = 16, VERTEX_BANK = 33, VELO_BANK = 63, UT_BANK = 66, VELO_VERSION = 2, UT_VERSION = 3 };
#define EVICTION_BYTES (4 * RD_MIB)

typedef struct {
    const char *data;
    int64_t bytes;
} span;

static raddle_status damaged(const raddle_track_reader *events, int64_t start, const char *why) {
    return rd_fail(RADDLE_BAD_FILE, "%s: the record at byte %" PRId64 " %s", events->path, start, why);
}

/* A record begins with its size three times over, which is how the next is found after damage. */
static bool is_header(const rd_bytes *file, int64_t at) {
    if (file->size - at < HEADER_BYTES) return false;
    const char *header = file->data + at;
    const uint32_t size = rd_u32_at(header);
    return size >= HEADER_BYTES && size == rd_u32_at(header + 4) && size == rd_u32_at(header + 8) &&
           header[17] == VERSION_3;
}

static int64_t next_header(const rd_bytes *file, int64_t at) {
    while (at < file->size && !is_header(file, at)) at++;
    return at;
}

static int64_t u24_at(const char *bytes) { return rd_u16_at(bytes) | (int64_t)(uint8_t)bytes[2] << 16; }

static raddle_status expand(raddle_track_reader *events, int64_t start, span *body) {
    rd_pile *plain = events->piles + RD_PILE_SCRATCH;
    for (int64_t at = 0; at < body->bytes;) {
        const char *block = body->data + at;
        if (body->bytes - at < BLOCK_HEADER_BYTES || memcmp(block, "ZL\b", 3) != 0)
            return damaged(events, start, "is compressed, but not with zlib");
        const int64_t packed = u24_at(block + 3), bytes = u24_at(block + 6);
        at += BLOCK_HEADER_BYTES + packed;
        if (at > body->bytes) return damaged(events, start, "is shorter than its compressed data");
        void *to = rd_pile_add(plain, bytes, 1);
        const raddle_status status =
            to ? rd_inflate(events->path, block + BLOCK_HEADER_BYTES, packed, to, bytes) : RADDLE_NO_MEMORY;
        if (status != RADDLE_OK)
            return status == RADDLE_BAD_FILE ? damaged(events, start, "has damaged compressed data") : status;
    }
    *body = (span){plain->data, plain->bytes};
    return RADDLE_OK;
}

/* Lists the banks of one type in the pieces. */
static raddle_status pick_banks(raddle_track_reader *events, int64_t start, span body, int type, int64_t *count) {
    rd_pile *pieces = events->piles + RD_PILE_PIECES;
    pieces->bytes = *count = 0;
    for (int64_t at = 0; at < body.bytes;) {
        const char *header = body.data + at;
        const int64_t bytes =
            body.bytes - at >= BANK_HEADER_BYTES && rd_u16_at(header) == BANK_MAGIC ? rd_u16_at(header + 2) : 0;
        if (bytes < BANK_HEADER_BYTES || bytes > body.bytes - at) return damaged(events, start, "has a damaged bank");
        at += rd_round_up(bytes, 4);
        if ((uint8_t)header[4] != type) continue;
        if ((type == VELO_BANK && header[5] != VELO_VERSION) || (type == UT_BANK && header[5] != UT_VERSION))
            return damaged(events, start, "has banks of another version than 2 for the VELO and 3 for the UT");
        const rd_bank bank = {rd_u16_at(header + 6), header + BANK_HEADER_BYTES, bytes - BANK_HEADER_BYTES};
        RD_TRY(rd_pile_append(pieces, &bank, sizeof bank));
        ++*count;
    }
    return RADDLE_OK;
}

static raddle_status read_body(raddle_track_reader *events, int64_t start, span body) {
    rd_pile *piles = events->piles;
#define PICKED ((const rd_bank *)piles[RD_PILE_PIECES].data)
    int64_t count;
    const raddle_status status = pick_banks(events, start, body, ODIN_BANK, &count);
    if (count && PICKED->bytes >= 24) /* so that even a damaged event may have its name */
        (void)snprintf(events->name, sizeof events->name, "%" PRIu32 "_%" PRIu64, rd_u32_at(PICKED->data),
                       rd_u32_at(PICKED->data + 16) | (uint64_t)rd_u32_at(PICKED->data + 20) << 32);
    RD_TRY(status);
    RD_TRY(pick_banks(events, start, body, VELO_BANK, &count));
    if (!count) return damaged(events, start, "has no VELO banks of superpixels");
    RD_TRY(rd_make_container(PICKED, count, piles + RD_PILE_VELO));
    events->event.velo_banks = piles[RD_PILE_VELO].data, events->event.velo_bytes = piles[RD_PILE_VELO].bytes;
    RD_TRY(pick_banks(events, start, body, UT_BANK, &count));
    if (count) {
        RD_TRY(rd_make_container(PICKED, count, piles + RD_PILE_UT));
        events->event.ut_banks = piles[RD_PILE_UT].data, events->event.ut_bytes = piles[RD_PILE_UT].bytes;
    }
    events->has_data = true;
    RD_TRY(pick_banks(events, start, body, VERTEX_BANK, &count));
    if (count == 1) RD_TRY(rd_read_true_vertices(events, events->path, PICKED->data, PICKED->bytes));
    return rd_read_truth(events, NULL);
}

raddle_status rd_read_mdf_record(raddle_track_reader *events) {
    const rd_bytes *file = &events->file;
    const int64_t start = events->position;
    rd_name_after_file(events);
    const size_t length = strlen(events->name);
    (void)snprintf(events->name + length, sizeof events->name - length, "@%" PRId64, start);

    /* A record that was cut short reaches into the next, so its size counts only if nothing begins within it. */
    const bool has_header = is_header(file, start);
    const int64_t end = has_header ? start + rd_u32_at(file->data + start) : start;
    const bool is_followed = has_header && (end == file->size || is_header(file, end));
    events->position = is_followed ? end : next_header(file, start + 1);
    events->has_more = events->position < file->size;
    if (!has_header) return damaged(events, start, "has no MDF header of version 3");
    if (events->position < end) return damaged(events, start, "is cut short");
    events->position = end, events->has_more = end < file->size;

    if (start / EVICTION_BYTES != end / EVICTION_BYTES)
        rd_bytes_evict(file, rd_max(start - 2 * EVICTION_BYTES, 0), start);
    if (events->is_skipping) return RADDLE_OK;
    span body = {file->data + start + HEADER_BYTES, end - start - HEADER_BYTES};
    if (file->data[start + 16] & 15) RD_TRY(expand(events, start, &body));
    return read_body(events, start, body);
}
