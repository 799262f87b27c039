/* Reading rows back, as vectors or as codes. */
#include <string.h>

#include "base/memory.h"
#include "search/lists/lists.h"

#define PIECE_BYTES (8 * RD_MIB)

enum { FIELDS_SLOT, OWNED_SLOT, FACTORS_SLOT };

raddle_status rd_lists_decode(const rd_lists *lists, rd_queue *queue, int64_t first, int64_t count,
                              const rd_buffer *listed, const rd_buffer *to) {
    const u32 first_row = (u32)first, rows = (u32)count;
    const i32 is_listed = listed != NULL;
    const rd_buffer rows_listed = listed ? *listed : (rd_buffer){0};
    const rd_kernel *decode;
    RD_TRY(rd_kernel_get(lists->device, &rd_slots_source, "decode_rows", NULL, &decode));
    return rd_launch(queue, decode, rd_groups_for(decode, count * 8), RD_ROWS_VIEW(lists), RD_VALUE(first_row),
                     RD_VALUE(rows), RD_VALUE(is_listed), RD_BUFFER(rows_listed), RD_BUFFER(*to));
}

raddle_status rd_lists_read(const void *lists, rd_queue *queue, int64_t first, int64_t count, const rd_buffer *to) {
    const rd_lists *from = lists;
    const int64_t row_bytes = rd_lists_whole_bytes(from);
    if (row_bytes && from->spec.storage == RADDLE_F32)
        return rd_copy(queue, to, 0, &from->whole, first * row_bytes, count * row_bytes);
    return rd_lists_decode(from, queue, first, count, NULL, to);
}

static void pack_code(const rd_codec_spec *spec, const uint16_t *fields, uint8_t *code) {
    uint32_t bits = 0;
    int held = 0;
    for (int field = 0; field < spec->fields; field++) {
        bits |= (uint32_t)fields[field] << held;
        for (held += spec->bits; held >= 8; held -= 8, bits >>= 8) *code++ = (uint8_t)bits;
    }
    if (held) *code = (uint8_t)bits;
}

static int64_t bytes_in_transit(const rd_lists *lists) {
    return lists->spec.kind == RD_WHOLE ? rd_lists_whole_bytes(lists) : lists->spec.fields * (int64_t)sizeof(u16);
}

static raddle_status read_slots(const rd_lists *lists, rd_queue *queue, u32 first, u32 count, uint32_t *owners,
                                float *factors) {
    const int64_t factor_bytes = factors ? (int64_t)sizeof *factors * count * RD_RABITQ_FACTORS : 0;
    const rd_kernel *read;
    RD_TRY(rd_queue_reserve_slot(queue, FACTORS_SLOT, factor_bytes));
    RD_TRY(rd_queue_reserve_slot(queue, FIELDS_SLOT, count * bytes_in_transit(lists)));
    RD_TRY(rd_queue_reserve_slot(queue, OWNED_SLOT, count * (int64_t)sizeof(u32)));
    RD_TRY(rd_kernel_get(lists->device, &rd_slots_source, "read_slots", NULL, &read));
    RD_TRY(rd_launch(queue, read, rd_groups_for(read, count), RD_ROWS_VIEW(lists), RD_VALUE(first), RD_VALUE(count),
                     RD_BUFFER(queue->scratch[FIELDS_SLOT]), RD_BUFFER(queue->scratch[OWNED_SLOT]),
                     RD_BUFFER(queue->scratch[FACTORS_SLOT])));
    RD_TRY(rd_download(queue, factors, &queue->scratch[FACTORS_SLOT], 0, factor_bytes));
    RD_TRY(rd_download(queue, owners, &queue->scratch[OWNED_SLOT], 0, count * (int64_t)sizeof(u32)));
    for (u32 row = 0; row < count; row++)
        if (owners[row] == RD_NO_ROW)
            return rd_fail(RADDLE_INVALID, "the index holds a vector with NaN or infinity, for which the format has "
                                           "no code: remove it first");
    return RADDLE_OK;
}

static raddle_status copy_piece(const rd_lists *lists, rd_queue *queue, int64_t first, int64_t count, uint8_t *room,
                                const rd_coded_rows *out, uint32_t *owners) {
    const int64_t row_bytes = bytes_in_transit(lists), code_bytes = rd_code_bytes(&lists->spec);
    const bool is_whole = lists->spec.kind == RD_WHOLE;
    uint8_t *codes = out->codes + first * code_bytes;
    float *factors = out->factors ? out->factors + first * RD_RABITQ_FACTORS : NULL;
    if (lists->has_slots) RD_TRY(read_slots(lists, queue, (u32)first, (u32)count, owners, factors));
    RD_TRY(rd_download(queue, room, is_whole ? &lists->whole : &queue->scratch[FIELDS_SLOT],
                       is_whole ? first * row_bytes : 0, count * row_bytes));
    for (int64_t row = 0; row < count; row++, room += row_bytes, codes += code_bytes) {
        if (is_whole) memcpy(codes, room, (size_t)code_bytes);
        else pack_code(&lists->spec, (const uint16_t *)room, codes);
    }
    return RADDLE_OK;
}

raddle_status rd_lists_copy_out(const rd_lists *lists, rd_queue *queue, rd_coded_rows *out, uint32_t *owners) {
    const int64_t rows = lists->shape.rows, code_bytes = rd_code_bytes(&lists->spec);
    const int64_t parameters = rd_codec_parameter_count(&lists->spec);
    if (parameters) {
        out->parameters = rd_allocate(parameters, sizeof(float));
        if (!out->parameters) return RADDLE_NO_MEMORY;
        memcpy(out->parameters, lists->parameters, (size_t)parameters * sizeof(float));
    }
    if (lists->spec.kind == RD_RABITQ) {
        out->factors = rd_allocate(rows, RD_RABITQ_FACTORS * sizeof(float));
        out->centre = rd_allocate(lists->shape.dim, sizeof(float));
        if (!out->factors || !out->centre) return RADDLE_NO_MEMORY;
        memcpy(out->centre, lists->centre, (size_t)lists->shape.dim * sizeof(float));
    }
    const int64_t piece = rd_piece_rows(queue->device, PIECE_BYTES, bytes_in_transit(lists), rows);
    out->codes = rd_allocate(rows, code_bytes);
    uint32_t *room = rd_allocate(piece, bytes_in_transit(lists) + (int64_t)sizeof *room);
    raddle_status status = room && out->codes ? RADDLE_OK : RADDLE_NO_MEMORY;
    for (int64_t first = 0; first < rows && status == RADDLE_OK; first += piece)
        status = copy_piece(lists, queue, first, rd_min(piece, rows - first), (uint8_t *)(room + piece), out,
                            owners ? owners + first : room);
    free(room);
    return status;
}
