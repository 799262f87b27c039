/* A matrix product for any GPU. A group owns a tile of C, and each thread keeps part of it in registers (Volkov and
 * Demmel, "Benchmarking GPUs to tune dense linear algebra", 2008). Slabs of A and B pass through shared memory, and the
 * next are fetched while these are multiplied (Nath, Tomov and Dongarra, "An improved MAGMA GEMM for Fermi graphics
 * processing units", 2010).
 *
 * Layout, alignment and edges are looked at only where a slab is fetched, so one build serves every call. A and B are
 * general, but their `below` and `above` say where they hold zeros. The including file declares the parameters. */
#include "blas/level3/kernels/gemm_item.h"

#define THREADS_DOWN (TILE_ROWS / HELD_ROWS)
#define THREADS_ACROSS (TILE_COLUMNS / HELD_COLUMNS)

enum {
    RUN = 16 / NUMBER_BYTES, /* numbers that move in one instruction */
    GROUP = THREADS_DOWN * THREADS_ACROSS,
    MY_ROWS = RD_ROWS_HELD(HELD_ROWS, NUMBER_BYTES),
    MY_COLUMNS = RD_COLUMNS_HELD(HELD_COLUMNS, NUMBER_BYTES),
    ROWS = MY_ROWS * THREADS_DOWN,
    COLUMNS = MY_COLUMNS * THREADS_ACROSS,
    SLAB = NUMBER_BYTES > 8 ? DEPTH / 2 : DEPTH,
    A_FETCHES = ROWS * SLAB / RUN / GROUP,
    B_FETCHES = COLUMNS * SLAB / RUN / GROUP,
    PATCH = 8, /* neighbouring threads stand this many abreast, so that they read few different runs */
    BAND = 8   /* neighbouring groups stand this many tiles deep, so that they share what the cache holds */
};

/* Every thread fetches whole runs of both slabs, at one place in their lines. */
RD_REQUIRE(4 * THREADS_ACROSS <= HELD_ROWS * DEPTH && 4 * THREADS_DOWN <= HELD_COLUMNS * DEPTH)
RD_REQUIRE(HELD_ROWS <= 2 * THREADS_ACROSS && HELD_COLUMNS <= 2 * THREADS_DOWN)

/* What fits a GPU: registers, threads and shared memory. */
RD_REQUIRE(128 >= HELD_ROWS * HELD_COLUMNS)
RD_REQUIRE(THREADS_DOWN >= 4 && THREADS_ACROSS >= 8 && THREADS_DOWN * THREADS_ACROSS <= 256)
RD_REQUIRE((TILE_ROWS + TILE_COLUMNS) * DEPTH < 6144)

/* A slab has a row for each step of the depth. A run of padding keeps a line's numbers in different banks. */
#define PITCH(tile) ((tile) + RUN)

typedef struct RD_ALIGNED(16) {
    rd_number at[RUN];
} numbers;

typedef struct RD_ALIGNED(16 * RD_ELEMENT_BYTES / NUMBER_BYTES) {
    rd_element at[RUN];
} elements;

/* One thread's part in moving slabs of an operand, whose lines are the rows of A or the columns of B. In memory,
 * `inner` counts along the step of 1 and `outer` along the other. */
typedef struct {
    RD_GLOBAL const rd_element *next;
    i64 fetch_step, slab_step;
    int inner, outer, outer_step;
    int place;      /* of its first number in a slab */
    int lines;      /* that lie within the matrix */
    int whole_from; /* the least depth at which a slab is all whole runs */
    int is_depth_inner, is_conjugate;
} mover;

RD_FUNCTION mover mover_of(RD_GLOBAL const rd_element *data, rd_layout matrix, rd_span lines, int tile, i64 depth) {
    mover way;
    way.is_depth_inner = matrix.column_step == 1;
    const i64 pitch = way.is_depth_inner ? matrix.row_step : matrix.column_step;
    const int me = rd_local_id(), runs = way.is_depth_inner ? SLAB / RUN : tile / RUN;
    way.inner = (me & (runs - 1)) * RUN;
    way.outer = way.is_depth_inner ? me / (SLAB / RUN) : me / (tile / RUN);
    way.outer_step = way.is_depth_inner ? GROUP / (SLAB / RUN) : GROUP / (tile / RUN);
    data += matrix.offset + lines.first * matrix.row_step + depth * matrix.column_step;
    const int is_aligned = (u64)data % sizeof(elements) == 0 && pitch % RUN == 0;
    way.whole_from = is_aligned && rd_length(lines) == tile ? SLAB : RD_DEEPEST_SLICE + 1;
    way.place = way.is_depth_inner ? way.inner * PITCH(tile) + way.outer : way.outer * PITCH(tile) + way.inner;
    way.next = data + way.outer * pitch + way.inner;
    way.fetch_step = way.outer_step * pitch;
    way.slab_step = SLAB * matrix.column_step;
    way.lines = (int)rd_length(lines);
    way.is_conjugate = (matrix.flags & RD_CONJUGATE) != 0;
    return way;
}

/* `depth` is how much of it is left. What lies past an edge is zero. */
RD_FUNCTION void fetch(mover *way, int depth, int fetches, elements *fetched) {
    if (depth >= way->whole_from) {
        RD_UNROLL
        for (int f = 0; f < fetches; f++) fetched[f] = *(RD_GLOBAL const elements *)(way->next + f * way->fetch_step);
    } else {
        const int inners = (way->is_depth_inner ? depth : way->lines) - way->inner;
        const int outers = (way->is_depth_inner ? way->lines : depth) - way->outer;
        RD_UNROLL
        for (int f = 0; f < fetches; f++) {
            const int count = f * way->outer_step < outers ? inners : 0;
            RD_UNROLL
            for (int e = 0; e < RUN; e++) {
                fetched[f].at[e] = rd_narrow(rd_zero());
                if (e < count) fetched[f].at[e] = way->next[f * way->fetch_step + e];
            }
        }
    }
    way->next += way->slab_step;
}

RD_FUNCTION void share(const mover *way, int tile, int fetches, const elements *fetched, RD_LOCAL numbers *slab) {
    RD_LOCAL rd_number *to = (RD_LOCAL rd_number *)slab + way->place;
    RD_UNROLL
    for (int f = 0; f < fetches; f++) {
        numbers run;
        RD_UNROLL
        for (int e = 0; e < RUN; e++) run.at[e] = rd_conjugate_if(rd_widen(fetched[f].at[e]), way->is_conjugate);
        if (way->is_depth_inner) {
            RD_UNROLL
            for (int e = 0; e < RUN; e++) to[e * PITCH(tile) + f * (GROUP * RUN / SLAB)] = run.at[e];
        } else {
            *(RD_LOCAL numbers *)(to + f * (GROUP * RUN / tile) * PITCH(tile)) = run;
        }
    }
}

RD_FUNCTION void multiply_slabs(RD_LOCAL const numbers *a, RD_LOCAL const numbers *b,
                                numbers sums[MY_ROWS][MY_COLUMNS / RUN]) {
    RD_UNROLL
    for (int k = 0; k < SLAB; k++) {
        numbers left[MY_ROWS / RUN], right[MY_COLUMNS / RUN];
        RD_UNROLL
        for (int i = 0; i < MY_ROWS / RUN; i++) left[i] = a[k * (PITCH(ROWS) / RUN) + i * THREADS_DOWN];
        RD_UNROLL
        for (int j = 0; j < MY_COLUMNS / RUN; j++) right[j] = b[k * (PITCH(COLUMNS) / RUN) + j * THREADS_ACROSS];
        RD_UNROLL
        for (int i = 0; i < MY_ROWS; i++) {
            RD_UNROLL
            for (int turn = 0; turn < MY_COLUMNS; turn++) {
                const int j = i % 2 ? MY_COLUMNS - 1 - turn : turn; /* each product shares a factor with the last */
                rd_number *sum = &sums[i][j / RUN].at[j % RUN];
                *sum = rd_times_plus(left[i / RUN].at[i % RUN], right[j / RUN].at[j % RUN], *sum);
            }
        }
    }
}

RD_FUNCTION void store_run(RD_GLOBAL rd_element *c, int is_wide, const gemm_item *item, i64 i, i64 j, numbers run) {
    const i64 place = item->c.offset + i * item->c.row_step + j;
    const int is_whole = (RD_ELEMENT_BYTES > 2 || is_wide) && j + RUN <= item->c.columns && i - j < item->c.below &&
                         j + RUN - 1 - i < item->c.above;
    RD_GLOBAL numbers *whole = (RD_GLOBAL numbers *)((RD_GLOBAL rd_number *)c + place);
    RD_UNROLL
    for (int e = 0; e < RUN; e++) run.at[e] = rd_scaled(item->alpha, run.at[e]);
    if (is_whole && (u64)whole % sizeof(numbers) == 0) {
        if (!rd_is_zero(item->beta)) {
            const numbers old = *whole;
            RD_UNROLL
            for (int e = 0; e < RUN; e++) run.at[e] = rd_plus(run.at[e], rd_scaled(item->beta, old.at[e]));
        }
        *whole = run;
        return;
    }
    rd_layout full = item->c;
    full.flags &= RD_HERMITIAN, full.column_step = 1; /* so that the compiler can leave the other cases out */
    RD_UNROLL
    for (int e = 0; e < RUN; e++)
        if (j + e < full.columns) rd_update(c, is_wide, full, i, j + e, run.at[e], item->beta);
}

/* The rows move up as they are stored. That keeps them in registers without a copy of the code for each. */
RD_FUNCTION void store_sums(RD_GLOBAL rd_element *c, int is_wide, const gemm_item *item, i64 first_row,
                            i64 first_column, numbers sums[MY_ROWS][MY_COLUMNS / RUN]) {
    RD_UNROLL_BY(1)
    for (int turn = 0; turn < MY_ROWS; turn++) {
        const i64 row = first_row + turn / RUN * (RUN * THREADS_DOWN) + turn % RUN;
        RD_UNROLL
        for (int j = 0; j < MY_COLUMNS / RUN; j++) {
            if (row < item->c.rows)
                store_run(c, is_wide, item, row, first_column + j * RUN * THREADS_ACROSS, sums[0][j]);
            RD_UNROLL
            for (int i = 1; i < MY_ROWS; i++) sums[i - 1][j] = sums[i][j];
        }
    }
}

/* Tiles are taken from the last, if that is where a triangle makes them longest. */
RD_FUNCTION void find_tile(rd_gemm_shape shape, u32 number, rd_span *rows, rd_span *columns) {
    const u32 band = number / (BAND * shape.pieces_across), in_band = number % (BAND * shape.pieces_across);
    const u32 height = (u32)rd_least(BAND, (int)(shape.pieces_down - band * BAND));
    const u32 down = band * BAND + in_band % height, across = in_band / height;
    rows->first = (i64)(shape.a.above == 0 ? shape.pieces_down - 1 - down : down) * ROWS;
    columns->first = (i64)(shape.b.below == 0 ? shape.pieces_across - 1 - across : across) * COLUMNS;
    rows->end = rd_lesser(rows->first + ROWS, shape.c.rows);
    columns->end = rd_lesser(columns->first + COLUMNS, shape.c.columns);
}

RD_KERNEL_PACKED(GROUP, (HELD_ROWS * HELD_COLUMNS > 64 ? 256 : 512) / GROUP)
void gemm_tiles(rd_gemm_shape shape, RD_GLOBAL const rd_element *restrict a, RD_GLOBAL const rd_element *restrict b,
                RD_GLOBAL rd_element *c, RD_GLOBAL const rd_member *members) {
    RD_SHARED numbers a_slabs[2][SLAB * (PITCH(ROWS) / RUN)], b_slabs[2][SLAB * (PITCH(COLUMNS) / RUN)];
    const u32 tiles = shape.pieces_down * shape.pieces_across, group = (u32)rd_group_id();
    const gemm_item item = item_of(shape, members, group / tiles);
    rd_span rows, columns;
    find_tile(shape, group % tiles, &rows, &columns);
    const rd_span depth =
        rd_overlap(item.depth, rd_overlap(rd_stored_columns(item.a, rows), rd_stored_rows(item.b, columns)));
    const int is_stored = rd_length(rd_overlap(rd_stored_columns(item.c, rows), columns)) > 0;
    int left = is_stored && rd_length(depth) > 0 ? (int)rd_length(depth) : 0;

    const int down = rd_local_id() / PATCH % THREADS_DOWN;
    const int across = rd_local_id() % PATCH + rd_local_id() / (PATCH * THREADS_DOWN) * PATCH;
    mover a_way = mover_of(a, item.a, rows, ROWS, depth.first);
    mover b_way = mover_of(b, rd_transposed(item.b), columns, COLUMNS, depth.first);
    elements a_fetched[A_FETCHES], b_fetched[B_FETCHES];
    numbers sums[MY_ROWS][MY_COLUMNS / RUN];
    RD_UNROLL
    for (int i = 0; i < MY_ROWS * MY_COLUMNS; i++) sums[i / MY_COLUMNS][i % MY_COLUMNS / RUN].at[i % RUN] = rd_zero();

    fetch(&a_way, left, A_FETCHES, a_fetched);
    fetch(&b_way, left, B_FETCHES, b_fetched);
    for (int side = 0; left > 0; side ^= 1) {
        share(&a_way, ROWS, A_FETCHES, a_fetched, a_slabs[side]);
        share(&b_way, COLUMNS, B_FETCHES, b_fetched, b_slabs[side]);
        rd_barrier();
        left -= SLAB;
        fetch(&a_way, left, A_FETCHES, a_fetched);
        fetch(&b_way, left, B_FETCHES, b_fetched);
        multiply_slabs(a_slabs[side] + down, b_slabs[side] + across, sums);
    }
    store_sums(c, shape.is_wide, &item, rows.first + down * RUN, columns.first + across * RUN, sums);
}
