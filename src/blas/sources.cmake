raddle_sources(blas.c operand.c request.c staging.c view.c)
raddle_sources(elementwise.c gemv.c ger.c reduce.c trsv.c)

# Only the products of level 2 gain enough from AVX-512 to be worth its build.
set(types TYPES f32 f64 c32 c64 RARE_TYPES f16 bf16)
raddle_kernel(kernels/elementwise.cl ${types} LEVELS baseline avx2)
raddle_kernel(kernels/add_tiles.cl ${types} LEVELS baseline)
raddle_kernel(kernels/reduce.cl ${types} LEVELS baseline avx2)
raddle_kernel(kernels/trsv.cl ${types} LEVELS baseline)
raddle_kernel(kernels/ger.cl ${types} NO_CPU)
raddle_kernel(kernels/gemv.cl ${types} NO_CPU)
raddle_kernel(simd/ger_cpu.c ${types})
raddle_kernel(simd/gemv_cpu.c ${types})
