/* Solves a small triangular system for many right-hand sides by substitution, which is backward stable where
 * multiplying by an inverted block is not (Higham, "Accuracy and stability of numerical algorithms", chapters 8 and
 * 13).
 *
 * A group keeps some columns of B in registers, each shared by STRIP threads that take its rows in turn. One thread
 * a column finds a strip of unknowns, and all then subtract them from the rows below. */
#include "blas/level3/kernels/gemm_item.h"

RD_VERSION(1)
RD_TUNE(ORDER, 128, 64, 256) /* for floats; wider numbers hold as many rows as a product's tile does */
RD_TUNE(COLUMNS, 16, 8, 32)

enum { STRIP = 16, GROUP = STRIP * COLUMNS, MY_ROWS = RD_ROWS_HELD(ORDER, NUMBER_BYTES) / STRIP };
enum { FETCHES = MY_ROWS * STRIP * STRIP / GROUP };

/* The place in a strip of A that this thread fetches, such that neighbours read neighbours. */
RD_FUNCTION void place_in_strip(rd_layout a, int fetch, int *row, int *column) {
    const int number = fetch * GROUP + rd_local_id(), is_by_rows = a.column_step == 1 || a.column_step == -1;
    *row = is_by_rows ? number / STRIP : number % (MY_ROWS * STRIP);
    *column = is_by_rows ? number % STRIP : number / (MY_ROWS * STRIP);
}

RD_FUNCTION void fetch_strip(RD_GLOBAL const rd_element *data, rd_layout a, int first, rd_number *fetched) {
    const int is_unit = (a.flags & RD_UNIT_DIAGONAL) != 0;
    data += a.offset + first * (a.row_step + a.column_step);
    RD_UNROLL
    for (int f = 0; f < FETCHES; f++) {
        int row, column;
        place_in_strip(a, f, &row, &column);
        fetched[f] = row == column ? rd_one() : rd_zero();
        if (first + row < a.rows && column + is_unit <= row)
            fetched[f] = rd_widen(data[row * a.row_step + column * a.column_step]);
    }
}

/* Solves the top of the strip for one column. */
RD_FUNCTION void substitute(RD_LOCAL const rd_number *strip, int is_unit, RD_LOCAL rd_number *column) {
    rd_number x[STRIP];
    RD_UNROLL
    for (int i = 0; i < STRIP; i++) {
        x[i] = column[i * (COLUMNS + 1)];
        RD_UNROLL
        for (int k = 0; k < i; k++) x[i] = rd_times_plus(rd_negated(strip[i * (STRIP + 1) + k]), x[k], x[i]);
        if (!is_unit) x[i] = rd_over(x[i], strip[i * (STRIP + 2)]);
    }
    RD_UNROLL
    for (int i = 0; i < STRIP; i++) column[i * (COLUMNS + 1)] = x[i];
}

/* A is lower; the host turns an upper one round with negative steps. */
RD_KERNEL(GROUP)
void solve_block(rd_layout a, rd_layout b, rd_factor alpha, RD_GLOBAL const rd_element *a_data,
                 RD_GLOBAL rd_element *b_data) {
    RD_SHARED rd_number strip[MY_ROWS * STRIP][STRIP + 1], found[STRIP][COLUMNS + 1];
    const int order = (int)a.rows, is_by_rows = b.column_step == 1;
    const int lane = is_by_rows ? rd_local_id() / COLUMNS : rd_local_id() % STRIP;
    const int column = is_by_rows ? rd_local_id() % COLUMNS : rd_local_id() / STRIP;
    const i64 j = rd_group_id() * COLUMNS + column;
    const int rows = j < b.columns ? order - lane : 0;
    b_data += b.offset + lane * b.row_step + j * b.column_step;

    rd_number mine[MY_ROWS], fetched[FETCHES];
    RD_UNROLL
    for (int i = 0; i < MY_ROWS; i++) {
        mine[i] = rd_zero();
        if (i * STRIP < rows) mine[i] = rd_scaled(rd_from_factor(alpha), rd_widen(b_data[i * STRIP * b.row_step]));
    }
    fetch_strip(a_data, a, 0, fetched);
    for (int first = 0; first < order; first += STRIP) {
        RD_UNROLL
        for (int f = 0; f < FETCHES; f++) {
            int row, place;
            place_in_strip(a, f, &row, &place);
            strip[row][place] = rd_conjugate_if(fetched[f], a.flags & RD_CONJUGATE);
        }
        found[lane][column] = mine[0];
        rd_barrier();
        fetch_strip(a_data, a, first + STRIP, fetched);
        if (rd_local_id() < COLUMNS) substitute(strip[0], (a.flags & RD_UNIT_DIAGONAL) != 0, found[0] + rd_local_id());
        rd_barrier();
        if (first < rows) b_data[first * b.row_step] = rd_narrow(found[lane][column]);
        RD_UNROLL
        for (int i = 1; i < MY_ROWS; i++) {
            mine[i - 1] = mine[i];
            if (first + i * STRIP >= order) continue;
            RD_UNROLL
            for (int k = 0; k < STRIP; k++)
                mine[i - 1] = rd_times_plus(rd_negated(strip[i * STRIP + lane][k]), found[k][column], mine[i - 1]);
        }
        rd_barrier();
    }
}
