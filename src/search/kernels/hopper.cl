/* The filter's 8-bit product with wgmma. */
#ifndef RD_SEARCH_HOPPER_CL
#define RD_SEARCH_HOPPER_CL

#include "device/dialect/hopper.cl"

/* A matrix of `rows` in our layout, which is wgmma's without swizzling: blocks of 8 rows by 16 bytes are contiguous. */
RD_FUNCTION u64 describe_matrix(u32 address, int rows) { return describe_shared(address, 16 * rows, 128, false); }

#define SUMS_4(i)                                                                                                      \
    "+r"(sums[(i) / 64][(i) % 64]), "+r"(sums[(i) / 64][(i) % 64 + 1]), "+r"(sums[(i) / 64][(i) % 64 + 2]),            \
        "+r"(sums[(i) / 64][(i) % 64 + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 16), SUMS_16(i + 32), SUMS_16(i + 48)

/* sums = a * b, or sums += a * b: 64 by 256 by 32, signed bytes. */
RD_FUNCTION void multiply_async(i32 (&sums)[2][64], u64 a, u64 b, int accumulates) {
    asm volatile("{\n.reg .pred accumulates;\nsetp.ne.b32 accumulates, %130, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n256k32.s32.s8.s8 {" FIRST_128_OPERANDS "}, "
                 "%128, %129, accumulates;\n}"
                 : SUMS_64(0), SUMS_64(64)
                 : "l"(a), "l"(b), "r"(accumulates));
}

RD_FUNCTION void await_products(i32 (&sums)[2][64]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS_64(0), SUMS_64(64)::"memory");
}

#endif
