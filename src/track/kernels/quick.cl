/* Arithmetic for searches, where the last bit does not matter and a GPU's exact division costs ten instructions. */
#ifndef RD_TRACK_QUICK_CL
#define RD_TRACK_QUICK_CL

RD_FUNCTION float inverse_of(float x) {
#ifdef RD_PTX
    float inverse;
    asm("rcp.approx.ftz.f32 %0, %1;" : "=f"(inverse) : "f"(x));
    return inverse;
#else
    return 1 / x;
#endif
}

RD_FUNCTION float square_root(float x) {
#ifdef RD_PTX
    float root;
    asm("sqrt.approx.ftz.f32 %0, %1;" : "=f"(root) : "f"(x));
    return root;
#else
    return rd_sqrt(x);
#endif
}

/* a b + c. An old CPU would fuse them in software. */
RD_FUNCTION float multiply_add(float a, float b, float c) {
#if RD_THREADS(2) == 1 && !defined(__FP_FAST_FMAF)
    return a * b + c;
#else
    return rd_fma(a, b, c);
#endif
}

RD_FUNCTION float length_squared(float x, float y) { return multiply_add(x, x, y * y); }

#endif
