/* Hopper's asynchronous instructions (RD_CAN_WGMMA), as the PTX manual defines them: transaction barriers, bulk
 * copies, clusters, and what surrounds a wgmma. */
#ifndef RD_DIALECT_HOPPER_CL
#define RD_DIALECT_HOPPER_CL

#include "device/dialect/ampere.cl"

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

/* The same, to this address and barrier in each group of the cluster whose bit is set in `groups`. */
RD_FUNCTION void copy_bulk(u32 to, const void *from, int bytes, u32 barrier, u16 groups) {
    asm volatile("cp.async.bulk.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
                 "[%0], [%1], %2, [%3], %4;" ::"r"(to),
                 "l"(from), "r"(bytes), "r"(barrier), "h"(groups)
                 : "memory");
}

/* Copies the box of a tensor map that starts at `corner`. */
RD_FUNCTION void copy_box(u32 to, const void *map, int3 corner, u32 barrier) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes "
                 "[%0], [%1, {%2, %3, %4}], [%5];" ::"r"(to),
                 "l"(map), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(barrier)
                 : "memory");
}

RD_FUNCTION void copy_box(u32 to, const void *map, int3 corner, u32 barrier, u16 groups) {
    asm volatile("cp.async.bulk.tensor.3d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster "
                 "[%0], [%1, {%2, %3, %4}], [%5], %6;" ::"r"(to),
                 "l"(map), "r"(corner.x), "r"(corner.y), "r"(corner.z), "r"(barrier), "h"(groups)
                 : "memory");
}

RD_FUNCTION void cluster_barrier() { asm volatile("barrier.cluster.arrive;\nbarrier.cluster.wait;" ::: "memory"); }

/* Arrives at the barrier that has this address in group `rank` of the cluster. */
RD_FUNCTION void barrier_arrive_in(int rank, u32 barrier) {
    asm volatile("{\n.reg .b32 theirs;\nmapa.shared::cluster.u32 theirs, %0, %1;\n"
                 "mbarrier.arrive.shared::cluster.b64 _, [theirs];\n}" ::"r"(barrier),
                 "r"(rank)
                 : "memory");
}

/* A wgmma's description of a matrix in shared memory. The manual defines the two strides for each layout. */
RD_FUNCTION u64 describe_shared(u32 address, u64 leading_bytes, u64 stride_bytes, bool is_swizzled_by_128) {
    return (address & 0x3ffff) >> 4 | leading_bytes >> 4 << 16 | stride_bytes >> 4 << 32 |
           (u64)is_swizzled_by_128 << 62;
}

/* The sums of a wgmma, as the first operands of its asm. */
#define FIRST_64_OPERANDS                                                                                              \
    "%0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, "                                           \
    "%16, %17, %18, %19, %20, %21, %22, %23, %24, %25, %26, %27, %28, %29, %30, %31, "                                 \
    "%32, %33, %34, %35, %36, %37, %38, %39, %40, %41, %42, %43, %44, %45, %46, %47, "                                 \
    "%48, %49, %50, %51, %52, %53, %54, %55, %56, %57, %58, %59, %60, %61, %62, %63"
#define FIRST_128_OPERANDS                                                                                             \
    FIRST_64_OPERANDS ", "                                                                                             \
                      "%64, %65, %66, %67, %68, %69, %70, %71, %72, %73, %74, %75, %76, %77, %78, %79, "               \
                      "%80, %81, %82, %83, %84, %85, %86, %87, %88, %89, %90, %91, %92, %93, %94, %95, "               \
                      "%96, %97, %98, %99, %100, %101, %102, %103, %104, %105, %106, %107, %108, %109, %110, %111, "   \
                      "%112, %113, %114, %115, %116, %117, %118, %119, %120, %121, %122, %123, %124, %125, %126, %127"

RD_FUNCTION void begin_products() { asm volatile("wgmma.fence.sync.aligned;" ::: "memory"); }
RD_FUNCTION void commit_products() { asm volatile("wgmma.commit_group.sync.aligned;" ::: "memory"); }
RD_FUNCTION void await_earlier_products() { asm volatile("wgmma.wait_group.sync.aligned 1;" ::: "memory"); }

#endif
