raddle_sources(catalog.c litmus.c model.c trial.c)
raddle_kernel(kernels/litmus_threads.cl LEVELS baseline)
