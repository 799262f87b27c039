/* Compiles kernels with NVRTC, which needs no GPU. */
#ifndef TESTS_NVRTC_H
#define TESTS_NVRTC_H

#include <stdlib.h>

#include "device/backend.h"
#include "device/cuda/compiler.h"
#include "support/harness.h"

enum { ANY_DRIVER = 20 };

static inline void compile_with_constants(int capability, const rd_source *source, const rd_tunables *values,
                                          const char *constants) {
    rd_cuda_target target;
    rd_bytes binary;
    char *defines = rd_tunables_define(values, constants), *text = rd_program_text(rd_cuda_dialect, defines, source);
    OK(rd_cuda_choose_target(ANY_DRIVER, capability, &target));
    if (rd_cuda_compile(&target, text, &binary) != RADDLE_OK)
        fail_msg("%s for sm_%d with %s: %s", source->name, capability, defines, raddle_last_error());
    if (target.is_ptx) assert_non_null(strstr(binary.data, ".entry"));
    else assert_memory_equal(binary.data, "\177ELF", 4);
    rd_bytes_release(&binary);
    free(text);
    free(defines);
}

static inline void compile_for(int capability, const rd_source *source, const rd_tunables *values) {
    compile_with_constants(capability, source, values, "");
}

/* The body of main. */
#define RUN_WITH_NVRTC(tests)                                                                                          \
    rd_cuda_target target;                                                                                             \
    if (rd_cuda_choose_target(ANY_DRIVER, 90, &target) != RADDLE_OK || target.is_ptx) {                                \
        printf("skipped: this needs NVRTC 12 or later. %s\n", raddle_last_error());                                    \
        return SKIPPED;                                                                                                \
    }                                                                                                                  \
    return cmocka_run_group_tests(tests, NULL, NULL) != 0

#endif
