/* Upkeep of an index's rows: padding, widening, checking, numbering, filtering and moving them. */
#include "search/kernels/shapes.h"

RD_VERSION(1)
RD_TUNE(GROUP, 256, 64, 128)

enum { ROW_THREADS = RD_THREADS(32) };

/* Neighbouring threads take neighbouring components of one row. */
#define FOR_ROW_PARTS(item, rows) RD_FOR_GRID (item, (i64)(rows)*ROW_THREADS)
#define FOR_MY_PART(j, item, count) for (int j = (int)((item) % ROW_THREADS); j < (count); j += ROW_THREADS)

RD_FUNCTION float widened(RD_GLOBAL const void *values, int type, i64 at) {
    switch (type) {
    case RD_F32: return ((RD_GLOBAL const float *)values)[at];
    case RD_F16: return rd_from_f16(((RD_GLOBAL const u16 *)values)[at]);
    case RD_BF16: return rd_from_bf16(((RD_GLOBAL const u16 *)values)[at]);
    case RD_U8: return (float)((RD_GLOBAL const u8 *)values)[at];
    case RD_BITS: return (float)(((RD_GLOBAL const u8 *)values)[at >> 3] >> (at & 7) & 1);
    default: return (float)((RD_GLOBAL const i8 *)values)[at];
    }
}

/* Writes `count` rows of `dim` components as rows of `depth` f32, from row `first` of the target on. */
RD_KERNEL(GROUP)
void widen_rows(i32 type, i32 dim, i32 depth, u32 first, u32 count, RD_GLOBAL const u8 *restrict from,
                RD_GLOBAL float *restrict to) {
    FOR_ROW_PARTS(item, count) {
        const i64 row = item / ROW_THREADS;
        RD_GLOBAL float *target = to + (first + row) * depth;
        FOR_MY_PART(j, item, dim) target[j] = widened(from, type, row * dim + j);
        FOR_MY_PART(j, item, depth - dim) target[dim + j] = 0;
    }
}

/* The same without a change of type. */
RD_KERNEL(GROUP)
void pad_rows(i32 bytes, i32 padded_bytes, u32 first, u32 count, RD_GLOBAL const u8 *restrict from,
              RD_GLOBAL u8 *restrict to) {
    FOR_ROW_PARTS(item, count) {
        const i64 row = item / ROW_THREADS;
        RD_GLOBAL u8 *target = to + (first + row) * padded_bytes;
        FOR_MY_PART(j, item, bytes) target[j] = from[row * bytes + j];
        FOR_MY_PART(j, item, padded_bytes - bytes) target[bytes + j] = 0;
    }
}

/* Copies the listed rows out, as f32. */
RD_KERNEL(GROUP)
void gather_rows(i32 type, i32 depth, u32 count, RD_GLOBAL const u32 *list, RD_GLOBAL const u8 *restrict vectors,
                 RD_GLOBAL float *restrict to) {
    FOR_ROW_PARTS(item, count) {
        const i64 number = item / ROW_THREADS;
        FOR_MY_PART(j, item, depth) to[number * depth + j] = widened(vectors, type, (i64)list[number] * depth + j);
    }
}

/* By bytes, since a caller's offset may be any. */
RD_KERNEL(GROUP)
void pick_rows(rd_picking picking, RD_GLOBAL const i64 *list, RD_GLOBAL const u8 *restrict from,
               RD_GLOBAL u8 *restrict to) {
    FOR_ROW_PARTS(item, picking.count) {
        const i64 number = item / ROW_THREADS;
        RD_GLOBAL const u8 *source =
            from + picking.from_offset + (picking.is_listed ? list[number] : number) * picking.pitch;
        RD_GLOBAL u8 *target = to + picking.to_offset + number * picking.bytes;
        FOR_MY_PART(j, item, picking.bytes) target[j] = source[j];
    }
}

/* Lowers `first` to each row that has NaN or infinity: all of `exponent` in the top 16 bits of a value. */
RD_KERNEL(GROUP)
void find_not_finite(i32 size, i32 dim, u32 exponent, u32 count, i64 offset, RD_GLOBAL const u8 *rows,
                     RD_GLOBAL rd_atomic *first) {
    FOR_ROW_PARTS(item, count) {
        RD_GLOBAL const u8 *tops = rows + offset + item / ROW_THREADS * dim * size + size - 2;
        int is_bad = 0;
        FOR_MY_PART(j, item, dim)
        is_bad |= ((tops[(i64)j * size] | (u32)tops[(i64)j * size + 1] << 8) & exponent) == exponent;
        if (is_bad) (void)rd_atomic_min(first, (u32)(item / ROW_THREADS), RD_RELAXED, RD_DEVICE);
    }
}

/* No row is in both lists. */
RD_KERNEL(GROUP)
void move_rows(i32 row_words, u32 count, RD_GLOBAL const u32 *sources, RD_GLOBAL const u32 *targets,
               RD_GLOBAL u32 *rows) {
    FOR_ROW_PARTS(item, count) {
        const i64 source = sources[item / ROW_THREADS], target = targets[item / ROW_THREADS];
        FOR_MY_PART(j, item, row_words) rows[target * row_words + j] = rows[source * row_words + j];
    }
}

RD_KERNEL(GROUP) void number_rows(u32 first, u32 count, i64 first_id, RD_GLOBAL i64 *ids) {
    RD_FOR_GRID (row, count) ids[first + row] = first_id + row;
}

/* `members` is a sorted list of ids, or a bitmap. */
RD_FUNCTION int is_member(rd_id_test test, RD_GLOBAL const void *members, i64 id) {
    if (test.kind == RD_ID_LIST) {
        RD_GLOBAL const i64 *list = (RD_GLOBAL const i64 *)members;
        for (i64 left = test.count; left > 1; left -= left / 2) list += list[left / 2] <= id ? left / 2 : 0;
        return test.count > 0 && *list == id;
    }
    const u64 offset = (u64)id - (u64)test.first;
    if (id < test.first || offset >= (u64)test.count) return 0;
    return test.kind == RD_ID_RANGE || (((RD_GLOBAL const u8 *)members)[offset / 8] >> offset % 8 & 1);
}

/* Sets a bit for each row whose id passes the test. A group takes one tile. */
RD_KERNEL(GROUP)
void mark_rows(rd_id_test test, u32 rows, RD_GLOBAL const u8 *members, RD_GLOBAL const i64 *ids, RD_GLOBAL u32 *marks) {
    RD_SHARED u8 passes[RD_TILE_ROWS];
    RD_FOR_GROUP (within, RD_TILE_ROWS) {
        const i64 row = rd_group_id() * RD_TILE_ROWS + within;
        passes[within] = row < rows && is_member(test, members, ids[row]) != test.complement;
    }
    rd_barrier();
    RD_FOR_GROUP (word, RD_TILE_WORDS) {
        u32 bits = 0;
        for (int bit = 0; bit < 32; bit++) bits |= (u32)passes[32 * word + bit] << bit;
        marks[rd_group_id() * RD_TILE_WORDS + word] = bits;
    }
}
