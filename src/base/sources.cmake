raddle_sources(array.c copy.c error.c float_mode.c isa.c lock.c memory.c pool.c process.c subprocess.c worker.c)
