raddle_sources(eigen.c matrix.c moments.c opq.c pca.c polar.c reflect.c transform.c undo.c)
raddle_kernel(kernels/multiply.cl)
raddle_kernel(kernels/unit_length.cl)
