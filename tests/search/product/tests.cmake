raddle_device_test(product EACH_ISA product.c)
