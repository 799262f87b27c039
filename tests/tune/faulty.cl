/* Doubles a vector. Every way but the first has a fault of its own, which the tuner must survive. */
RD_TUNE(WAY, 0, 1, 2, 3, 4, 5, 6)
RD_REQUIRE(WAY != 6)

#if WAY == 1
#error it is not meant to compile
#endif

RD_KERNEL(64) void twice(i64 count, RD_GLOBAL const i32 *from, RD_GLOBAL i32 *to) {
    const i64 end = WAY == 2 ? count / 64 * 64 : count + (WAY == 3); /* short at a ragged size; past the end */
    RD_FOR_GRID (i, end) to[WAY == 4 ? i + (count << 32) : i] = 2 * from[i];
    if (WAY == 5 && rd_group_id() == 0 && rd_local_id() == 0) { /* some ten seconds: no device is left hung */
        u32 state = (u32)count;
        for (i64 i = 0; i < count << 21; i++) state = (state ^ state >> 7) * state + 1;
        if (state == 12345) to[0] = 0;
    }
}

RD_KERNEL(64) void plain(i64 count, RD_GLOBAL const i32 *from, RD_GLOBAL i32 *to) {
    RD_FOR_GRID (i, count) to[i] = from[i] + from[i];
}

RD_LAUNCH(twice, 4)
RD_REFERENCE(plain, 0)
RD_LENGTH(from, count)
RD_LENGTH(to, count)
RD_SIZE(small, count = 2048)
RD_RAGGED(count = 1001)
