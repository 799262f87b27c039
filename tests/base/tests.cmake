raddle_test(base base.c)
