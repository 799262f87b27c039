/* Writes each portable kernel file as an OpenCL driver gets it, to NAME.strict.cl, for a strict compiler to check. */
#include <stdio.h>

#include "base/memory.h"
#include "blas/vectors.h"
#include "device/backend.h"
#include "graph/algorithms/run.h"
#include "search/graph/parts.h"
#include "search/pipeline/pipeline.h"
#include "search/variants.h"

extern const char rd_opencl_dialect[];
extern const rd_source rd_filter_portable_source;

static bool print_as(const rd_source *source, const char *type) {
    rd_tunables defaults;
    if (rd_tunables_read(source, &defaults) != RADDLE_OK) return false;
    char *defines = rd_tunables_define(&defaults, ""), *text = rd_program_text(rd_opencl_dialect, defines, source);
    char *path = rd_format("%s%s.strict.cl", source->name, type);
    FILE *file = fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;
    written &= file && fclose(file) == 0;
    free(path);
    free(text);
    free(defines);
    return written;
}

static bool print(const rd_source *source) { return print_as(source, ""); }

static bool print_types(const rd_source sources[RD_TYPE_COUNT]) {
    return print_as(&sources[RADDLE_F16], ".f16") && print_as(&sources[RADDLE_C64], ".c64");
}

int main(void) {
    bool written = print(&rd_filter_portable_source);
    for (int i = 0; rd_search_sources[i]; i++) written &= print(rd_search_sources[i]);
    for (int i = 0; rd_graph_sources[i]; i++) written &= print(rd_graph_sources[i]);
    for (int i = 0; rd_pipeline_sources[i]; i++) written &= print(rd_pipeline_sources[i]);
    for (int i = 0; rd_algorithm_sources[i]; i++) written &= print(rd_algorithm_sources[i]);
    for (int i = 0; rd_vector_sources[i]; i++) written &= print_types(rd_vector_sources[i]);
    return !written;
}
