/* New rows are encoded into a staging buffer, in their own order. */
#include "base/array.h"
#include "base/memory.h"
#include "search/import.h"
#include "search/lists/lists.h"
#include "search/product/product.h"

#define PIECE_BYTES (8 * RD_MIB)

enum { FIELDS_SLOT, FLAG_SLOT, FACTORS_SLOT };

raddle_status rd_addition_begin(rd_lists *lists, rd_queue *queue, int64_t count, rd_addition *out) {
    *out = (rd_addition){.count = count};
    RD_TRY(rd_lists_reserve(lists, queue, lists->shape.rows + count));
    if (lists->spec.kind == RD_WHOLE) return RADDLE_OK;
    return rd_buffer_create(lists->device, count, lists->shape.columns * (int64_t)sizeof(u32), &out->staged);
}

static raddle_status encoder(const rd_lists *lists, const char *name, const rd_kernel **out) {
    return rd_kernel_get(lists->device, &rd_encode_codes_source, name, NULL, out);
}

static raddle_status stage_whole(const rd_lists *lists, rd_queue *queue, int64_t first, int64_t count,
                                 const rd_buffer *vectors) {
    const int64_t row = lists->shape.rows + first, row_bytes = rd_lists_whole_bytes(lists);
    if (lists->spec.storage == RADDLE_F32)
        return rd_copy(queue, &lists->whole, row * row_bytes, vectors, 0, count * row_bytes);
    const i64 first_value = row * lists->shape.depth, values = count * lists->shape.depth;
    const rd_kernel *narrow;
    RD_TRY(encoder(lists, "narrow_values", &narrow));
    u32 overflowed;
    const rd_buffer *flag = &queue->scratch[FLAG_SLOT];
    RD_TRY(rd_queue_reserve_slot(queue, FLAG_SLOT, sizeof overflowed));
    RD_TRY(rd_fill(queue, flag, 0, 0, sizeof overflowed));
    RD_TRY(rd_launch(queue, narrow, rd_groups_for(narrow, values), RD_VALUE(lists->shape.storage),
                     RD_VALUE(first_value), RD_VALUE(values), RD_BUFFER(*vectors), RD_BUFFER(lists->whole),
                     RD_BUFFER(*flag)));
    RD_TRY(rd_download(queue, &overflowed, flag, 0, sizeof overflowed));
    if (!overflowed) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "a vector holds a value too large for %s: scale the vectors, or use another codec",
                   raddle_type_name(lists->spec.storage));
}

static raddle_status find_fields(const rd_lists *lists, rd_queue *queue, const rd_addition *addition, u32 first,
                                 u32 count, const rd_buffer *vectors) {
    const rd_buffer *fields = &queue->scratch[FIELDS_SLOT];
    const rd_kernel *encode;
    if (lists->spec.kind == RD_PRODUCT)
        return rd_product_encode(queue, &lists->spec, &lists->codewords, vectors, count, fields);
    if (lists->spec.kind == RD_SCALAR) {
        RD_TRY(encoder(lists, "encode_scalars", &encode));
        return rd_launch(queue, encode, rd_groups_for(encode, (int64_t)count * RD_LANES), RD_VALUE(lists->shape),
                         RD_VALUE(count), RD_BUFFER(lists->tables), RD_BUFFER(*vectors), RD_BUFFER(*fields));
    }
    RD_TRY(encoder(lists, "encode_rabitq", &encode));
    return rd_launch(queue, encode, rd_groups_for(encode, count), RD_VALUE(lists->shape), RD_VALUE(first),
                     RD_VALUE(count), RD_BUFFER(*vectors), RD_BUFFER(*fields), RD_BUFFER(addition->staged));
}

static raddle_status pack_fields(const rd_lists *lists, rd_queue *queue, const rd_addition *addition, u32 first,
                                 u32 count) {
    const rd_kernel *pack;
    RD_TRY(encoder(lists, "pack_fields", &pack));
    return rd_launch(queue, pack, rd_groups_for(pack, count), RD_VALUE(lists->shape), RD_VALUE(first), RD_VALUE(count),
                     RD_BUFFER(queue->scratch[FIELDS_SLOT]), RD_BUFFER(addition->staged));
}

raddle_status rd_stage_vectors(const rd_lists *lists, rd_queue *queue, const rd_addition *addition, int64_t first,
                               int64_t count, const rd_buffer *vectors, const rd_buffer *nearest) {
    if (lists->spec.kind == RD_WHOLE) return stage_whole(lists, queue, first, count, vectors);
    const u32 first_row = (u32)first, rows = (u32)count;
    const rd_kernel *kernel;
    RD_TRY(rd_queue_reserve_slot(queue, FIELDS_SLOT, count * lists->spec.fields * (int64_t)sizeof(u16)));
    if (lists->shape.by_residual || lists->spec.kind == RD_RABITQ) {
        RD_TRY(encoder(lists, "subtract_centroids", &kernel));
        RD_TRY(rd_launch(queue, kernel, rd_groups_for(kernel, count * RD_LANES), RD_VALUE(lists->shape), RD_VALUE(rows),
                         RD_BUFFER(*nearest), RD_BUFFER(lists->centroids), RD_BUFFER(lists->tables),
                         RD_BUFFER(*vectors)));
    }
    RD_TRY(encoder(lists, "begin_rows", &kernel));
    RD_TRY(rd_launch(queue, kernel, rd_groups_for(kernel, count), RD_VALUE(lists->shape), RD_VALUE(first_row),
                     RD_VALUE(rows), RD_BUFFER(*vectors), RD_BUFFER(addition->staged)));
    RD_TRY(find_fields(lists, queue, addition, first_row, rows, vectors));
    return pack_fields(lists, queue, addition, first_row, rows);
}

static void unpack_code(const rd_codec_spec *spec, const uint8_t *code, uint16_t *fields) {
    uint32_t bits = 0;
    for (int field = 0, held = 0; field < spec->fields; field++, held -= spec->bits, bits >>= spec->bits) {
        for (; held < spec->bits; held += 8) bits |= (uint32_t)*code++ << held;
        fields[field] = (uint16_t)(bits & ((1U << spec->bits) - 1));
    }
}

static raddle_status put_factors(const rd_lists *lists, rd_queue *queue, const rd_addition *addition, u32 first,
                                 u32 count, const float *factors) {
    const int64_t bytes = (int64_t)sizeof *factors * count * RD_RABITQ_FACTORS;
    const rd_kernel *put;
    RD_TRY(encoder(lists, "put_factors", &put));
    RD_TRY(rd_queue_reserve_slot(queue, FACTORS_SLOT, bytes));
    RD_TRY(rd_upload(queue, &queue->scratch[FACTORS_SLOT], 0, factors + (int64_t)first * RD_RABITQ_FACTORS, bytes));
    return rd_launch(queue, put, rd_groups_for(put, count), RD_VALUE(lists->shape), RD_VALUE(first), RD_VALUE(count),
                     RD_BUFFER(queue->scratch[FACTORS_SLOT]), RD_BUFFER(addition->staged));
}

raddle_status rd_stage_codes(const rd_lists *lists, rd_queue *queue, const rd_addition *addition,
                             const rd_coded_rows *coded) {
    const rd_codec_spec *spec = &lists->spec;
    if (spec->kind == RD_WHOLE) {
        const raddle_array rows = rd_packed_array(coded->codes, spec->storage, addition->count, spec->dim);
        const rd_import_target target = {&lists->whole, spec->storage, lists->shape.depth, false};
        return rd_import_all(queue, &rows, &target, lists->shape.rows, NULL, NULL);
    }
    const int64_t row_bytes = spec->fields * (int64_t)sizeof(u16);
    const int64_t piece = rd_piece_rows(queue->device, PIECE_BYTES, row_bytes, addition->count);
    RD_TRY(rd_queue_reserve_slot(queue, FIELDS_SLOT, piece * row_bytes));
    RD_TRY(rd_fill(queue, &addition->staged, 0, 0, addition->staged.bytes));
    uint16_t *fields = rd_allocate(piece, row_bytes);
    raddle_status status = fields ? RADDLE_OK : RADDLE_NO_MEMORY;
    for (int64_t first = 0; first < addition->count && status == RADDLE_OK; first += piece) {
        const int64_t count = rd_min(piece, addition->count - first);
        for (int64_t row = 0; row < count; row++)
            unpack_code(spec, coded->codes + (first + row) * rd_code_bytes(spec), fields + row * spec->fields);
        status = rd_upload(queue, &queue->scratch[FIELDS_SLOT], 0, fields, count * row_bytes);
        if (status == RADDLE_OK) status = pack_fields(lists, queue, addition, (u32)first, (u32)count);
        if (status == RADDLE_OK && coded->factors)
            status = put_factors(lists, queue, addition, (u32)first, (u32)count, coded->factors);
    }
    free(fields);
    return status;
}
