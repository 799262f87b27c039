/* Rank-1 and rank-2 updates on a GPU (Dongarra, Du Croz, Hammarling and Hanson, "An extended set of FORTRAN basic
 * linear algebra subprograms", 1988). C is read and written once, in packs, while x stays in the cache. A group is
 * WIDTH threads along C's lines by HEIGHT across them, and a thread takes WORK packs of each of WORK lines. For lines
 * shorter than WIDTH packs the group is folded. */
RD_VERSION(1)
RD_TUNE(WIDTH, 32, 4, 8, 16, 64, 128, 256, 512)
RD_TUNE(HEIGHT, 4, 1, 2, 8, 16, 32, 64, 128, 256)
RD_TUNE(WORK, 4, 1, 2)
RD_REQUIRE(WIDTH *HEIGHT <= 1024)

enum { GROUP = WIDTH * HEIGHT, BATCH = WORK };

#include "blas/kernels/ger_tile.h"

RD_KERNEL(GROUP) void ger(rd_ger_job job, RD_GLOBAL rd_element *x, RD_GLOBAL rd_element *y, RD_GLOBAL rd_element *c) {
    update_tile(steps_of_update(job), job, job.team, x, y, c);
}
