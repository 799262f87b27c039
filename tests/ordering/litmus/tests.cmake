raddle_test(litmus_model model.c)
raddle_device_test(litmus litmus.c)
set_tests_properties(litmus.cpu litmus.opencl PROPERTIES PROCESSORS 2) # weak outcomes need two threads at once
