/* Small kernels that exercise each word of the dialect. */
RD_VERSION(3)
RD_TUNE(GROUP, 64, 32, 48, 1048576)
RD_SETTING(PACE, 1, 2)
RD_REQUIRE(GROUP != 48)

RD_KERNEL(GROUP) void visit(i64 count, u8 step, RD_GLOBAL u32 *visits) {
    RD_FOR_GRID (i, count) visits[i] += step;
}

/* Each group reverses runs of 100 through shared memory. */
RD_KERNEL(GROUP) void reverse(i64 runs, RD_GLOBAL u32 *values) {
    RD_SHARED u32 held[100];
    RD_FOR_GROUPS (run, runs) {
        RD_FOR_GROUP (i, 100) held[i] = values[100 * run + i];
        rd_barrier();
        RD_FOR_GROUP (i, 100) values[100 * run + i] = held[99 - i];
        rd_barrier();
    }
}

/* totals[0] gets the sum of 0 to count - 1, and totals[1] a bit for each value under 20. */
RD_KERNEL(GROUP) void add_up(i64 count, RD_GLOBAL rd_atomic *totals) {
    RD_SHARED rd_atomic sum;
    if (rd_local_id() == 0) rd_atomic_store(&sum, 0, RD_RELEASE, RD_GROUP);
    rd_barrier();
    RD_FOR_GRID (i, count) {
        rd_atomic_add(&sum, (u32)i, RD_ACQ_REL, RD_GROUP);
        if (i < 20) rd_atomic_or(&totals[1], 1U << i, RD_RELAXED, RD_DEVICE);
    }
    rd_fence(RD_SEQ_CST, RD_GROUP);
    rd_barrier();
    if (rd_local_id() == 0)
        rd_atomic_add(&totals[0], rd_atomic_load(&sum, RD_ACQUIRE, RD_GROUP), RD_RELAXED, RD_DEVICE);
}

RD_KERNEL(GROUP) void compute(float a, float b, u32 bytes, RD_GLOBAL u32 *out) {
    if (rd_local_id() > 0) return;
    out[0] = rd_as_u32(a * a + b);
    out[1] = rd_as_u32(rd_fma(a, a, b));
    out[2] = (u32)rd_dot4(bytes, 0x80017f02U, 1000);
    out[3] = (u32)rd_lowest_bit(bytes << 9);
}

RD_KERNEL(GROUP) void widen_halves(RD_GLOBAL float *out) {
    RD_FOR_GRID (i, 65536) out[i] = rd_from_f16((u16)i);
}
