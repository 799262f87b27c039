/* For a file whose kernels have many barriers under conditions. PoCL copies the code after each of those, and so takes
 * exponential time to compile it. There a group is therefore one thread, which suits a CPU and needs no barrier. */
#ifdef POCL_DEVICE_ADDRESS_BITS
#undef RD_KERNEL
#undef rd_barrier
#define RD_KERNEL(threads) __kernel __attribute__((reqd_work_group_size(1, 1, 1)))
#define rd_barrier() ((void)0)
#endif
