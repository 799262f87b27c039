raddle_device_test(blas EACH_ISA main.c reference.c level1.c level2.c hard_cases.c arguments.c)
