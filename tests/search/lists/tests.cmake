raddle_device_test(list_bounds EACH_ISA bounds.c)
