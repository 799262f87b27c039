#include "ordering/clang.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

raddle_status rd_clang_version(const char *clang, char *version, size_t size) {
    rd_subprocess run;
    raddle_status status = rd_subprocess_run((const char *const[]){clang, "--version", NULL}, "", &run);
    if (status == RADDLE_UNAVAILABLE)
        status = rd_fail(status, "%s; the audit needs a clang (package clang)", raddle_last_error());
    if (status == RADDLE_OK && (!run.has_succeeded || !strstr(run.output, "clang version")))
        status = rd_fail(RADDLE_UNAVAILABLE, "%s is not clang: its --version does not say so", clang);
    if (status == RADDLE_OK) (void)snprintf(version, size, "%.*s", (int)strcspn(run.output, "\n"), run.output);
    rd_subprocess_release(&run);
    return status;
}

/* Unless symbols are internalised, clang 22 emits each kernel a second time, as a function. */
raddle_status rd_clang_compile(const char *clang, const rd_machine *machine, const char *const *options,
                               const char *source, rd_subprocess *out) {
    char processor[32];
    (void)snprintf(processor, sizeof processor, "-mcpu=%s", machine->target);
    const char *arguments[32] = {clang,
                                 "-x",
                                 "cl",
                                 "-cl-std=CL2.0",
                                 "-target",
                                 "amdgcn-amd-amdhsa",
                                 processor,
                                 "-nogpulib",
                                 "-w",
                                 "-mllvm",
                                 "-amdgpu-internalize-symbols",
                                 "-",
                                 "-o",
                                 "-"};
    int count = 0;
    while (arguments[count]) count++;
    if (machine->mode == RD_TGSPLIT_MODE) arguments[count++] = "-mtgsplit";
    if (machine->mode == RD_CU_MODE && machine->generation >= RD_GFX10) arguments[count++] = "-mcumode";
    while (*options && count < RD_COUNT(arguments) - 1) arguments[count++] = *options++;
    RD_TRY(rd_subprocess_run(arguments, source, out));
    if (out->has_succeeded) return RADDLE_OK;
    if (strstr(out->errors, "invalid target ID"))
        return rd_fail(RADDLE_UNAVAILABLE, "%s does not know this target", clang);
    const char *error = strstr(out->errors, "error");
    if (!error) error = out->errors;
    return rd_fail(RADDLE_DEVICE_FAILED, "%s failed: %.*s", clang, (int)strcspn(error, "\n"), error);
}
