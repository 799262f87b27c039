/* The shape of a codec's blocks, and their memory. */
#include "search/lists/lists.h"

#include "base/memory.h"
#include "search/dense.h"

_Static_assert((int)RD_KIND_WHOLE == RD_WHOLE && (int)RD_KIND_SCALAR == RD_SCALAR && (int)RD_KIND_RABITQ == RD_RABITQ &&
                   (int)RD_KIND_PRODUCT == RD_PRODUCT,
               "kinds");

void rd_lists_init(rd_lists *lists, raddle_device *device, const rd_codec_spec *spec, raddle_metric metric,
                   int64_t count, bool is_scanned) {
    static const int last_term[] = {[RD_WHOLE] = RD_SLOT_SCALE,
                                    [RD_SCALAR] = RD_SLOT_ERROR,
                                    [RD_RABITQ] = RD_SLOT_CORRECTION,
                                    [RD_PRODUCT] = RD_SLOT_BIAS};
    const bool is_whole = spec->kind == RD_WHOLE;
    rd_list_shape shape = {.kind = (i32)spec->kind,
                           .storage = (i32)spec->storage,
                           .metric = metric == RADDLE_HAMMING ? RD_L2 : (i32)metric,
                           .is_binary = metric == RADDLE_HAMMING,
                           .dim = spec->dim,
                           .depth = (i32)rd_round_up(spec->dim, RD_LANES),
                           .fields = spec->fields,
                           .bits = is_whole ? 8 : spec->bits,
                           .field_bits = spec->bits <= 4 ? 4 : (i32)rd_round_up(spec->bits, 8),
                           .part = spec->dim / spec->fields,
                           .by_residual = count && spec->by_residual && !is_whole,
                           .is_anchored = count && (spec->by_residual || is_whole),
                           .lists = (u32)count};
    shape.words = spec->kind == RD_PRODUCT ? (i32)rd_divide_up((int64_t)shape.fields * shape.field_bits, 32)
                                           : shape.depth / RD_LANES * shape.bits;
    shape.columns = shape.words + last_term[spec->kind] + 1;
    shape.slack = (float)(shape.depth + 64) * 0x1p-21F;
    *lists = (rd_lists){.device = device, .spec = *spec, .shape = shape, .has_slots = is_scanned || !is_whole};
}

void rd_lists_free(rd_lists *lists) {
    rd_buffer *const buffers[] = {&lists->tables, &lists->codewords, &lists->whole};
    for (int i = 0; i < RD_COUNT(buffers); i++) rd_buffer_free(lists->device, buffers[i]);
    rd_arena_free(&lists->arena, lists->device);
    free(lists->parameters);
    free(lists->centre);
    *lists = (rd_lists){0};
}

void rd_lists_measure(const rd_lists *lists, int64_t *bytes, int64_t *borrowed) {
    const rd_arena *arena = &lists->arena;
    const rd_buffer *const buffers[] = {&lists->tables,  &lists->codewords, &lists->whole, &arena->blocks,
                                        &arena->extents, &arena->places,    &arena->owners};
    for (int i = 0; i < RD_COUNT(buffers); i++) rd_measure_buffer(buffers[i], bytes, borrowed);
}

int64_t rd_lists_whole_bytes(const rd_lists *lists) {
    return lists->spec.kind == RD_WHOLE ? lists->shape.depth * raddle_type_bytes(lists->spec.storage) : 0;
}

static int64_t place_bytes(const rd_lists *lists) { return lists->has_slots ? sizeof(u32) : 0; }

raddle_status rd_lists_reserve(rd_lists *lists, rd_queue *queue, int64_t rows) {
    RD_TRY(rd_dense_reserve(queue, &lists->whole, rd_lists_whole_bytes(lists), lists->shape.rows, rows));
    return rd_dense_reserve(queue, &lists->arena.places, place_bytes(lists), lists->shape.rows, rows);
}

void rd_lists_trim(rd_lists *lists, rd_queue *queue, int64_t rows) {
    rd_dense_trim(queue, &lists->whole, rd_lists_whole_bytes(lists), rows);
    rd_dense_trim(queue, &lists->arena.places, place_bytes(lists), rows);
    if (lists->has_slots && !lists->arena.blocks.is_borrowed) (void)rd_arena_trim(&lists->arena, queue, &lists->shape);
}
