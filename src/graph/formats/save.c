#include <math.h>

#include "base/float_mode.h"
#include "device/device.h"
#include "graph/formats/format.h"
#include "io/container.h"

bool rd_has_whole_weights(const rd_csr *csr, double least, double most) {
    for (int64_t arc = 0; arc < csr->arcs && csr->weight_bytes; arc++) {
        const double weight = rd_weight(csr, arc);
        if (weight < least || weight > most || weight != trunc(weight)) return false;
    }
    return csr->weight_bytes > 0;
}

bool rd_has_reverses(const raddle_graph *graph) {
    return graph->kind != RADDLE_DIRECTED || rd_csr_is_symmetric(rd_device_pool(graph->device), &graph->forward);
}

static raddle_status write_graph(const rd_graph_format *format, rd_graph_writer *writer) {
    if (format->opens_own_output) return format->write(writer);
    RD_TRY(rd_output_open(writer->path, &writer->output));
    return rd_output_close(writer->output, format->write(writer));
}

static const char *left_out(const rd_graph_format *format, const rd_graph_writer *writer) {
    const rd_labels *labels = &writer->graph->labels;
    /* Counting from 1 in place of 0, or the reverse, is each format's own convention and no loss. */
    const bool has_labels = labels->ids || labels->names || (labels->first_id != 0 && labels->first_id != 1);
    if (!has_labels || format->first_id == RD_KEEPS_LABELS) return writer->drops_weights ? "the weights" : NULL;
    if (labels->names) return writer->drops_weights ? "the weights and the vertices' names" : "the vertices' names";
    return writer->drops_weights ? "the weights and the vertices' ids" : "the vertices' ids";
}

raddle_status raddle_graph_save(const raddle_graph *graph, const char *path, const raddle_graph_save_options *given) {
    RD_REQUIRE_POINTER(path);
    raddle_graph_save_options options;
    RD_TRY(rd_read_sized(&options, sizeof options, given, "raddle_graph_save_options"));
    if (options.left_out) *options.left_out = NULL;
    const rd_graph_format *format = rd_format_of_graph_name(path);
    if (!format)
        return rd_fail(RADDLE_INVALID, "%s: the name must say the format, by ending with " RD_GRAPH_ENDINGS, path);
    if (options.check_only)
        return format == &rd_container_format ? rd_container_check_path(path) : rd_output_check(path);
    RD_REQUIRE_POINTER(graph);
    if (graph->kind == RADDLE_MATRIX && format != &rd_container_format && format != &rd_matrix_market_format)
        return rd_fail(RADDLE_INVALID, "%s: only .raddle and .mtx files can hold a matrix", path);
    RD_TRY(rd_check_arcs(graph, &graph->forward));
    rd_graph_writer writer = {path, graph, rd_progress_of(options.progress, options.progress_context),
                              .pool = rd_device_pool(graph->device)};
    const uint64_t mode = rd_float_mode_enter();
    const raddle_status status = write_graph(format, &writer);
    rd_float_mode_leave(mode);
    if (status == RADDLE_OK && options.left_out) *options.left_out = left_out(format, &writer);
    return status;
}
