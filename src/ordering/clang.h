/* Clang as a compiler of OpenCL C for AMDGPU, with no ROCm. */
#ifndef RD_ORDERING_CLANG_H
#define RD_ORDERING_CLANG_H

#include <stddef.h>

#include "base/subprocess.h"
#include "ordering/rules.h"

/* Goes before the dialect. */
extern const char rd_opencl_stand_in[];

/* Its first line of `--version`. Fails for a program that is no clang. */
raddle_status rd_clang_version(const char *clang, char *version, size_t size);

/* `options` ends with NULL. The result is in out->output; rd_subprocess_release follows, even after a failure. */
raddle_status rd_clang_compile(const char *clang, const rd_machine *machine, const char *const *options,
                               const char *source, rd_subprocess *out);

#endif
