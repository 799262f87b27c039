/* rd_dot4 as one instruction, on NVIDIA GPUs from compute capability 6.1. */
#define rd_dot4 rd_dp4a

RD_FUNCTION i32 rd_dp4a(u32 a, u32 b, i32 sum) {
    asm("dp4a.s32.s32 %0, %1, %2, %0;" : "+r"(sum) : "r"(a), "r"(b));
    return sum;
}
