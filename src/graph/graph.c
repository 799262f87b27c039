/* A graph's life, and its exchange with the caller's arrays. */
#include "base/array.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "graph/build.h"
#include "graph/columns.h"
#include "graph/device_build.h"

raddle_status rd_read_graph_options(const raddle_graph_options *given, raddle_graph_options *out) {
    RD_TRY(rd_read_sized(out, sizeof *out, given, "raddle_graph_options"));
    if ((unsigned)out->kind > RADDLE_MATRIX) return rd_fail(RADDLE_INVALID, "%d is no kind of graph", (int)out->kind);
    if (out->reserved) return rd_fail(RADDLE_INVALID, "raddle_graph_options: reserved must be 0");
    if ((unsigned)out->header > RADDLE_HEADER_NO)
        return rd_fail(RADDLE_INVALID, "header is %d; it must be a raddle_file_header", (int)out->header);
    if (out->columns && out->kind != RADDLE_MATRIX)
        return rd_fail(RADDLE_INVALID, "columns is %" PRId64 ", but the kind is not RADDLE_MATRIX", out->columns);
    return rd_check_vertices(out->columns);
}

raddle_status rd_start_graph(raddle_device *device, raddle_graph **out) {
    if (!device) return rd_fail(RADDLE_INVALID, "a graph's device is NULL");
    *out = rd_allocate(1, sizeof **out);
    if (!*out) return RADDLE_NO_MEMORY;
    (*out)->device = rd_device_retain(device);
    (*out)->info.format = "";
    (*out)->info.layout = (*out)->layout;
    return RADDLE_OK;
}

raddle_status rd_finish_graph(raddle_graph *graph, raddle_status status, raddle_graph **out) {
    if (status == RADDLE_OK) status = rd_views_create(&graph->views);
    if (status != RADDLE_OK) {
        raddle_graph_free(graph);
        return status;
    }
    graph->info.kind = graph->kind;
    graph->info.is_weighted = graph->forward.weight_bytes > 0;
    graph->info.vertices = graph->forward.vertices;
    graph->info.arcs = graph->forward.arcs;
    graph->info.columns = graph->columns;
    graph->info.has_names = graph->labels.names != NULL;
    *out = graph;
    return RADDLE_OK;
}

raddle_status rd_check_arcs(const raddle_graph *graph, const rd_csr *csr) {
    if (graph->is_checked) return RADDLE_OK;
    rd_pool *pool = rd_device_pool(graph->device);
    const bool is_backward = csr != &graph->forward;
    RD_TRY(rd_csr_check(pool, &graph->forward));
    if (is_backward) RD_TRY(rd_csr_check(pool, csr));
    const bool is_paired = is_backward ? rd_csr_are_opposite(pool, &graph->forward, csr)
                                       : graph->kind == RADDLE_DIRECTED || rd_csr_is_symmetric(pool, csr);
    return is_paired ? RADDLE_OK : rd_fail(RADDLE_BAD_FILE, "the graph's file is damaged: an arc has lost its reverse");
}

void rd_free_rows(raddle_graph *graph) {
    rd_buffer_free(graph->device, &graph->placed.offsets);
    rd_buffer_free(graph->device, &graph->placed.neighbours);
    rd_buffer_free(graph->device, &graph->placed.weights);
    rd_csr_free(&graph->forward);
}

void raddle_graph_free(raddle_graph *graph) {
    if (!graph) return;
    rd_views_free(graph->device, graph->views);
    rd_free_rows(graph);
    rd_csr_free(&graph->backward);
    rd_labels_free(&graph->labels);
    rd_bytes_release(&graph->file);
    raddle_device_close(graph->device);
    free(graph);
}

const raddle_graph_info *raddle_graph_describe(const raddle_graph *graph) { return graph ? &graph->info : NULL; }

/* What the host holds while it builds. */
typedef struct {
    rd_listing listing;
    void *copies[3]; /* of columns that are in buffers */
} host_work;

static void free_copies(host_work *work) {
    for (int i = 0; i < RD_COUNT(work->copies); i++) free(work->copies[i]), work->copies[i] = NULL;
}

static raddle_status fetch(const raddle_graph *graph, const raddle_array *given, const char *what, raddle_array *out,
                           void **copy) {
    RD_TRY(rd_array_read_on(graph->device, given, what, out));
    return rd_bring_to_host(out, copy);
}

static raddle_status list_arcs(const raddle_graph *graph, const rd_given_arcs *given, int64_t limit, host_work *work) {
    rd_pool *pool = rd_device_pool(graph->device);
    rd_arcs *arcs = &work->listing.arcs;
    const char *what = given->has_offsets ? "neighbours" : "arcs' ends";
    raddle_array starts, ends, weights;
    RD_TRY(fetch(graph, given->ends, what, &ends, &work->copies[0]));
    if (given->weights) RD_TRY(fetch(graph, given->weights, "weights", &weights, &work->copies[1]));
    RD_TRY(rd_arcs_of_ends(pool, &ends, what, given->weights ? &weights : NULL, limit, arcs));
    RD_TRY(fetch(graph, given->starts, given->has_offsets ? "offsets" : "arcs' starts", &starts, &work->copies[2]));
    return given->has_offsets ? rd_arcs_add_offsets(&starts, arcs)
                              : rd_arcs_add_starts(pool, &starts, given->rows, arcs);
}

static raddle_status build_from_arrays(raddle_graph *graph, const rd_given_arcs *given,
                                       const raddle_graph_options *given_options, host_work *work) {
    raddle_graph_options options;
    RD_TRY(rd_read_graph_options(given_options, &options));
    RD_TRY(rd_check_vertices(given->rows));
    rd_progress progress = rd_progress_of(options.progress, options.progress_context);
    RD_TRY(rd_build_on_device(graph, given, &options, &progress));
    if (graph->forward.offsets) return RADDLE_OK;
    rd_listing *listing = &work->listing;
    listing->rows = given->rows;
    listing->columns = options.kind == RADDLE_MATRIX ? options.columns : given->rows;
    const bool finds_columns = options.kind == RADDLE_MATRIX && !options.columns;
    RD_TRY(list_arcs(graph, given, finds_columns ? RD_MOST_VERTICES : listing->columns, work));
    free_copies(work);
    for (int64_t i = 0; finds_columns && i < listing->arcs.count; i++)
        listing->columns = rd_max(listing->columns, (int64_t)listing->arcs.to[i] + 1);
    return rd_build_graph(graph, listing, &options, &progress);
}

static raddle_status from_arrays(raddle_device *device, const rd_given_arcs *given, const raddle_graph_options *options,
                                 raddle_graph **out) {
    raddle_graph *graph;
    RD_TRY(rd_start_graph(device, &graph));
    host_work work = {0};
    const raddle_status status = build_from_arrays(graph, given, options, &work);
    free_copies(&work);
    rd_listing_free(&work.listing);
    return rd_finish_graph(graph, status, out);
}

raddle_status raddle_graph_from_csr(raddle_device *device, const raddle_array *offsets, const raddle_array *neighbours,
                                    const raddle_array *weights, const raddle_graph_options *options,
                                    raddle_graph **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    raddle_array column;
    RD_TRY(rd_array_read_anywhere(offsets, "offsets", &column));
    if (column.rows == 0) return rd_fail(RADDLE_INVALID, "there are no offsets; n vertices have n + 1");
    return from_arrays(device, &(rd_given_arcs){column.rows - 1, true, offsets, neighbours, weights}, options, out);
}

raddle_status raddle_graph_from_arcs(raddle_device *device, int64_t vertices, const raddle_array *from,
                                     const raddle_array *to, const raddle_array *weights,
                                     const raddle_graph_options *options, raddle_graph **out) {
    RD_REQUIRE_POINTER(out);
    *out = NULL;
    return from_arrays(device, &(rd_given_arcs){vertices, false, from, to, weights}, options, out);
}

static raddle_status copy_out(const void *data, raddle_type type, int64_t rows, const raddle_array *given,
                              const char *what) {
    if (!given) return RADDLE_OK;
    raddle_array to;
    RD_TRY(rd_array_read_shaped(given, what, rows, 1, &to));
    if (rd_array_is_packed(&to)) to = rd_packed_array(to.data, to.type, 1, rows); /* one long row converts faster */
    const raddle_array from = rd_packed_array(data, type, to.rows, to.columns);
    return rd_array_convert(&from, &to, 0);
}

raddle_status raddle_graph_to_csr(const raddle_graph *graph, const raddle_array *offsets,
                                  const raddle_array *neighbours, const raddle_array *weights) {
    RD_REQUIRE_POINTER(graph);
    const rd_csr *csr = &graph->forward;
    if (weights && !csr->weight_bytes) return rd_fail(RADDLE_INVALID, "the graph has no weights");
    RD_TRY(rd_check_arcs(graph, &graph->forward));
    RD_TRY(copy_out(csr->offsets, csr->offset_bytes == 8 ? RADDLE_I64 : RADDLE_I32, csr->vertices + 1, offsets,
                    "offsets"));
    RD_TRY(copy_out(csr->neighbours, RADDLE_I32, csr->arcs, neighbours, "neighbours"));
    return copy_out(csr->weights, csr->weight_bytes == 8 ? RADDLE_F64 : RADDLE_F32, csr->arcs, weights, "weights");
}
