/* The squared length of each row of a matrix. A team of threads shares a row, and adds up its parts in a tree.
 * `raddle tune --kernel row_norms.cl` finds the best GROUP and TEAM; own_kernel.c then runs it. */
RD_TUNE(GROUP, 128, 64, 256)
RD_TUNE(TEAM, 32, 4, 8, 16, 128)
RD_REQUIRE(TEAM <= GROUP)
#define ROWS (GROUP / TEAM) /* that a group does at once */

RD_KERNEL(GROUP) void row_norms(i64 rows, i64 dim, RD_GLOBAL const float *x, RD_GLOBAL float *norms) {
    RD_SHARED float parts[GROUP];
    const int me = rd_local_id(), place = me % TEAM;
    const i64 row = rd_group_id() * ROWS + me / TEAM;
    float sum = 0;
    for (i64 j = place; j < dim && row < rows; j += TEAM) sum = rd_fma(x[row * dim + j], x[row * dim + j], sum);
    parts[me] = sum;
    for (int span = TEAM / 2; span > 0; span /= 2) {
        rd_barrier();
        if (place < span) parts[me] += parts[me + span];
    }
    if (place == 0 && row < rows) norms[row] = parts[me];
}

/* The same in the plainest way, for the tuner to check against. */
RD_KERNEL(64) void plain_norms(i64 rows, i64 dim, RD_GLOBAL const float *x, RD_GLOBAL float *norms) {
    RD_FOR_GRID (row, rows) {
        float sum = 0;
        for (i64 j = 0; j < dim; j++) sum += x[row * dim + j] * x[row * dim + j];
        norms[row] = sum;
    }
}

RD_LAUNCH(row_norms, (rows + ROWS - 1) / ROWS)
RD_REFERENCE(plain_norms, 1e-4)
RD_LENGTH(x, (rows * dim))
RD_LENGTH(norms, rows)
RD_SIZE(wide, rows = 16384, dim = 1024)
RD_SIZE(narrow, rows = 262144, dim = 32)
RD_RAGGED(rows = 1001, dim = 77)
