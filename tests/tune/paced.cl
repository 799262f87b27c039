/* Settings for the made-up operation of runs.c, which launches nothing. */
RD_VERSION(3)
RD_TUNE(GROUP, 64, 128)
RD_SETTING(A, 1, 2, 3, 4)
RD_SETTING(B, 1, 2, 3)

RD_KERNEL(GROUP) void paced(RD_GLOBAL i32 *word) { *word = 1; }
