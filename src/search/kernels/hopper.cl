/* Hopper's asynchronous instructions, as the PTX manual defines them: transaction barriers, bulk copies and wgmma.
 * Addresses are in the shared window. */
#ifndef RD_SEARCH_HOPPER_CL
#define RD_SEARCH_HOPPER_CL

RD_FUNCTION void barrier_init(u32 barrier, int arrivals) {
    asm volatile("mbarrier.init.shared::cta.b64 [%0], %1;" ::"r"(barrier), "r"(arrivals) : "memory");
}

/* Lets the copy engine see the barriers that this thread has set up. */
RD_FUNCTION void publish_barriers() { asm volatile("fence.proxy.async.shared::cta;" ::: "memory"); }

RD_FUNCTION void barrier_arrive(u32 barrier) {
    asm volatile("mbarrier.arrive.shared::cta.b64 _, [%0];" ::"r"(barrier) : "memory");
}

/* Arrives, and makes the phase also wait for `bytes` of bulk copies. */
RD_FUNCTION void barrier_expect(u32 barrier, int bytes) {
    asm volatile("mbarrier.arrive.expect_tx.shared::cta.b64 _, [%0], %1;" ::"r"(barrier), "r"(bytes) : "memory");
}

RD_FUNCTION void barrier_wait(u32 barrier, u32 parity) {
    asm volatile("{\n.reg .pred done;\nagain:\nmbarrier.try_wait.parity.shared::cta.b64 done, [%0], %1;\n"
                 "@!done bra again;\n}" ::"r"(barrier),
                 "r"(parity)
                 : "memory");
}

RD_FUNCTION void copy_bulk(u32 to, const void *from, int bytes, u32 barrier) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes [%0], [%1], %2, [%3];" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(barrier)
                 : "memory");
}

/* A matrix of `rows` in our layout, which is wgmma's without swizzling: blocks of 8 rows by 16 bytes are contiguous. */
RD_FUNCTION u64 describe_matrix(u32 address, int rows) {
    const u64 to_next_chunk = rows, to_next_block = 8; /* in units of 16 bytes */
    return (address & 0x3ffff) >> 4 | to_next_chunk << 16 | to_next_block << 32;
}

#define SUMS_4(i)                                                                                                      \
    "+r"(sums[(i) / 64][(i) % 64]), "+r"(sums[(i) / 64][(i) % 64 + 1]), "+r"(sums[(i) / 64][(i) % 64 + 2]),            \
        "+r"(sums[(i) / 64][(i) % 64 + 3])
#define SUMS_16(i) SUMS_4(i), SUMS_4(i + 4), SUMS_4(i + 8), SUMS_4(i + 12)
#define SUMS_64(i) SUMS_16(i), SUMS_16(i + 16), SUMS_16(i + 32), SUMS_16(i + 48)

/* sums = a * b, or sums += a * b: 64 by 256 by 32, signed bytes. */
RD_FUNCTION void multiply_async(i32 (&sums)[2][64], u64 a, u64 b, int accumulates) {
    asm volatile("{\n.reg .pred accumulates;\nsetp.ne.b32 accumulates, %130, 0;\n"
                 "wgmma.mma_async.sync.aligned.m64n256k32.s32.s8.s8 {"
                 "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17, %18, %19, %20, "
                 "%21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, %32, %33, %34, %35, %36, %37, %38, %39, "
                 "%40, %41, %42, %43, %44, %45, %46, %47, %48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, "
                 "%59, %60, %61, %62, %63, %64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, "
                 "%78, %79, %80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, %96, "
                 "%97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, %112, "
                 "%113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127}, "
                 "%128, %129, accumulates;\n}"
                 : SUMS_64(0), SUMS_64(64)
                 : "l"(a), "l"(b), "r"(accumulates));
}

RD_FUNCTION void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
RD_FUNCTION void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
RD_FUNCTION void await_earlier_products() { asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory"); }

RD_FUNCTION void await_products(i32 (&sums)[2][64]) {
    asm volatile("wgmma.wait_group.sync.aligned 0;" : SUMS_64(0), SUMS_64(64)::"memory");
}

#endif
