/* The few of OpenCL's library functions that the dialect uses, for a clang that has no ROCm beside it. */
#define get_local_id(dimension) __builtin_amdgcn_workitem_id_x()
#define get_local_size(dimension) __builtin_amdgcn_workgroup_size_x()
#define get_group_id(dimension) __builtin_amdgcn_workgroup_id_x()
#define get_num_groups(dimension) (__builtin_amdgcn_grid_size_x() / __builtin_amdgcn_workgroup_size_x())
#define popcount __builtin_popcount
#define fabs __builtin_fabs
#define fma rd_stand_in_fma
#define sqrt rd_stand_in_sqrt

#define RD_STAND_IN static inline __attribute__((always_inline, overloadable, unused))
RD_STAND_IN float fma(float a, float b, float c) { return __builtin_fmaf(a, b, c); }
RD_STAND_IN double fma(double a, double b, double c) { return __builtin_fma(a, b, c); }
RD_STAND_IN float sqrt(float a) { return __builtin_sqrtf(a); }
RD_STAND_IN double sqrt(double a) { return __builtin_sqrt(a); }

#define vload_half(offset, pointer) __builtin_load_halff((pointer) + (offset))
#define vstore_half_rte(value, offset, pointer) __builtin_store_halff(value, (pointer) + (offset))
