/* Writes each portable kernel file as an OpenCL driver gets it, to NAME.strict.cl, for a strict compiler to check. */
#include <stdio.h>

#include "base/memory.h"
#include "device/backend.h"
#include "graph/algorithms/run.h"
#include "search/graph/parts.h"
#include "search/pipeline/pipeline.h"
#include "search/variants.h"

extern const char rd_opencl_dialect[];
extern const rd_source rd_filter_portable_source;

static bool print(const rd_source *source) {
    rd_tunables defaults;
    if (rd_tunables_read(source, &defaults) != RADDLE_OK) return false;
    char *defines = rd_tunables_define(&defaults, ""), *text = rd_program_text(rd_opencl_dialect, defines, source);
    char *path = rd_format("%s.strict.cl", source->name);
    FILE *file = fopen(path, "w");
    bool written = file && fputs(text, file) >= 0;
    written &= file && fclose(file) == 0;
    free(path);
    free(text);
    free(defines);
    return written;
}

int main(void) {
    bool written = print(&rd_filter_portable_source);
    for (int i = 0; rd_search_sources[i]; i++) written &= print(rd_search_sources[i]);
    for (int i = 0; rd_graph_sources[i]; i++) written &= print(rd_graph_sources[i]);
    for (int i = 0; rd_pipeline_sources[i]; i++) written &= print(rd_pipeline_sources[i]);
    for (int i = 0; rd_algorithm_sources[i]; i++) written &= print(rd_algorithm_sources[i]);
    return !written;
}
