/* Prints a portable kernel file as an OpenCL driver gets it, so that a strict compiler can check it. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"
#include "device/backend.h"
#include "search/variants.h"

extern const char rd_opencl_dialect[];
extern const rd_source rd_filter_portable_source;

int main(int argc, char **argv) {
    const rd_source *const sources[] = {&rd_encode_source, &rd_refine_source, &rd_rows_source,
                                        &rd_filter_portable_source};
    for (int i = 0; i < RD_COUNT(sources) && argc == 2; i++) {
        rd_tunables defaults;
        if (strcmp(sources[i]->name, argv[1]) != 0 || rd_tunables_read(sources[i], &defaults) != RADDLE_OK) continue;
        char *defines = rd_tunables_define(&defaults, ""),
             *text = rd_program_text(rd_opencl_dialect, defines, sources[i]);
        const int written = fputs(text, stdout);
        free(text);
        free(defines);
        return written < 0;
    }
    return 1;
}
