/* Instructions of compute capability 8.0 and up (RD_CAN_MMA), as the PTX manual defines them. */
#ifndef RD_DIALECT_AMPERE_CL
#define RD_DIALECT_AMPERE_CL

/* The address in the shared window, which the functions here and in hopper.cl take. */
RD_FUNCTION u32 shared_address(const void *pointer) { return (u32)__cvta_generic_to_shared(pointer); }

RD_FUNCTION void copy_16_async(u32 to, const void *from) {
    asm volatile("cp.async.cg.shared.global [%0], [%1], 16;" ::"r"(to), "l"(from) : "memory");
}

RD_FUNCTION void commit_copies() { asm volatile("cp.async.commit_group;" ::: "memory"); }

/* Waits until at most PENDING of this thread's committed groups are unfinished. */
template <int PENDING> RD_FUNCTION void await_copies() {
    asm volatile("cp.async.wait_group %0;" ::"n"(PENDING) : "memory");
}

/* Four matrices of 8 rows by 16 bytes. Lane i gives the address of row i % 8 of matrix i / 8. */
RD_FUNCTION void load_matrices(u32 address, u32 (&out)[4]) {
    asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                 : "=r"(out[0]), "=r"(out[1]), "=r"(out[2]), "=r"(out[3])
                 : "r"(address)
                 : "memory");
}

#endif
