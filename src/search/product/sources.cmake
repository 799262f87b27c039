raddle_sources(codewords.c lloyd.c product.c)
raddle_kernel(kernels/nearest_codewords.cl)
