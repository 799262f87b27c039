raddle_device_test(blas EACH_ISA main.c reference.c level1.c level2.c hard_cases.c arguments.c)
raddle_race_test(blas_races races.c reference.c)

# PoCL would compile each kernel a second time for the size of group that it already has.
set_property(TEST blas.opencl APPEND PROPERTY ENVIRONMENT POCL_WORK_GROUP_SPECIALIZATION=0)
