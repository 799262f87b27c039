raddle_device_test(blas EACH_ISA main.c reference.c level1.c level2.c hard_cases.c arguments.c)
raddle_race_test(blas_races races.c reference.c)
