/* Graphs from tables of nearest neighbours. */
#include <string.h>
#include <strings.h>

#include "files.h"
#include "graph/graph_file.h"

typedef struct {
    int64_t from, to;
    float weight;
} arc;

cli_outcome cli_graph_of_neighbours(raddle_device *device, const raddle_array *ids, const raddle_array *distances,
                                    const raddle_graph_options *options, raddle_graph **out) {
    *out = NULL;
    arc *arcs = cli_allocate(ids->rows, ids->columns, sizeof *arcs, "the arcs");
    if (!arcs) return CLI_FAILED;
    int64_t count = 0;
    for (int64_t at = 0; at < ids->rows * ids->columns; at++) {
        const int64_t id = ((const int64_t *)ids->data)[at];
        if (id != RADDLE_NO_ID)
            arcs[count++] = (arc){at / ids->columns, id, distances ? ((const float *)distances->data)[at] : 1};
    }
    const raddle_array from = {sizeof from, RADDLE_I64, &arcs->from, count, 1, .row_bytes = sizeof *arcs};
    const raddle_array to = {sizeof to, RADDLE_I64, &arcs->to, count, 1, .row_bytes = sizeof *arcs};
    const raddle_array weights = {sizeof weights, RADDLE_F32, &arcs->weight, count, 1, .row_bytes = sizeof *arcs};
    const raddle_status status =
        raddle_graph_from_arcs(device, ids->rows, &from, &to, distances ? &weights : NULL, options, out);
    free(arcs);
    return status == RADDLE_INVALID ? cli_fail("these neighbours make no graph: %s", raddle_last_error())
                                    : cli_library(status);
}

bool cli_is_neighbour_table(const char *path, const char *format) {
    if (format) return strcasecmp(format, "neighbours") == 0 || strcasecmp(format, "neighbors") == 0;
    static const char *const endings[] = {".npy",  "vecs",  ".fbin", ".f16bin", ".u8bin", ".i8bin",
                                          ".ibin", ".hdf5", ".h5",   ".idx",    "-ubyte"};
    const char *name = strrchr(path, '/') ? strrchr(path, '/') : path;
    for (int i = 0; i < CLI_COUNT(endings); i++) {
        const char *at = strcasestr(name, endings[i]), *rest = at ? at + strlen(endings[i]) : NULL;
        if (rest && (!*rest || cli_is_compression_ending(rest))) return true;
    }
    return false;
}

cli_outcome cli_read_neighbour_table(raddle_device *device, const char *path, const raddle_graph_options *options,
                                     raddle_graph **out) {
    cli_ids table;
    cli_outcome outcome = cli_ids_read(path, &table);
    const raddle_array ids = raddle_host_array(table.ids, RADDLE_I64, table.rows, table.columns);
    if (outcome == CLI_OK) outcome = cli_graph_of_neighbours(device, &ids, NULL, options, out);
    if (outcome == CLI_OK) cli_note("%s: row i lists the neighbours of vertex i, from 0", path);
    free(table.ids);
    return outcome;
}
