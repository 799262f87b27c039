/* Rows that join a graph, with links that it finds or that it is given. */
#include "search/graph/codes.h"
#include "search/graph/draft.h"
#include "search/graph/linker.h"
#include "search/graph/tree.h"

/* `settled` is the rows whose links are still good. */
static raddle_status write_records(rd_graph *draft, rd_graph *graph, rd_queue *queue, const rd_row_source *source,
                                   int64_t *settled) {
    *settled = graph->count;
    if (!rd_frame_is_stale(graph, draft->count)) {
        const int64_t bytes = rd_graph_shape_of(graph).record_bytes;
        RD_TRY(rd_draft_share(draft, graph, queue, RD_GRAPH_RECORDS, draft->count * bytes, graph->count * bytes));
        return rd_graph_encode_rows(draft, queue, source, graph->count);
    }
    const rd_shuffle all = rd_shuffle_of(NULL, 0, draft->count, graph->seed);
    bool has_moved;
    RD_TRY(rd_graph_reframe(draft, queue, source, &all, &has_moved));
    if (has_moved) *settled = draft->levels = 0;
    return RADDLE_OK;
}

static raddle_status add_rows(rd_graph *draft, rd_graph *graph, rd_queue *queue, const rd_row_source *source,
                              const rd_progress *progress) {
    int64_t settled;
    RD_TRY(rd_progress_report(progress, 0));
    RD_TRY(write_records(draft, graph, queue, source, &settled));
    const rd_shuffle rows = rd_shuffle_of(NULL, settled, draft->count - settled, graph->seed);
    const int64_t bytes = draft->count * rd_link_bytes(graph), kept = settled * rd_link_bytes(graph);
    const bool is_brief = rd_is_brief(graph, rows.count);
    RD_TRY(is_brief ? rd_draft_share(draft, graph, queue, RD_GRAPH_LINKS, bytes, kept)
                    : rd_draft_copy(draft, graph, queue, RD_GRAPH_LINKS, bytes, kept));
    RD_TRY(rd_fill(queue, &draft->arrays[RD_GRAPH_LINKS], kept, 0xff, bytes - kept));
    const bool is_stale = rd_tree_is_stale(draft, settled);
    if (is_stale || !is_brief) RD_TRY(rd_draft_copy_tree(draft, graph, queue));
    if (is_stale) RD_TRY(rd_tree_grow(draft, queue, settled, NULL, 0));
    rd_linker linker;
    raddle_status status = rd_linker_open(&linker, draft, queue, rows.count, NULL, is_brief);
    if (status == RADDLE_OK) status = rd_linker_add(&linker, settled, &rows, progress);
    return rd_linker_close(&linker, status);
}

raddle_status rd_graph_add(rd_graph *graph, rd_queue *queue, const rd_row_source *source, int64_t count,
                           const rd_progress *progress) {
    if (count <= graph->count) return RADDLE_OK;
    rd_graph draft = *graph;
    draft.count = count;
    return rd_draft_end(&draft, graph, queue, add_rows(&draft, graph, queue, source, progress));
}

static raddle_status adopt_rows(rd_graph *draft, rd_graph *graph, rd_queue *queue, const rd_row_source *source,
                                const uint32_t *links) {
    const int64_t bytes = draft->count * rd_link_bytes(graph);
    int64_t settled;
    RD_TRY(write_records(draft, graph, queue, source, &settled));
    RD_TRY(rd_draft_copy(draft, graph, queue, RD_GRAPH_LINKS, bytes, 0));
    RD_TRY(rd_upload(queue, &draft->arrays[RD_GRAPH_LINKS], 0, links, bytes));
    RD_TRY(rd_draft_copy_tree(draft, graph, queue));
    return rd_tree_grow(draft, queue, draft->count, NULL, 0);
}

raddle_status rd_graph_adopt(rd_graph *graph, rd_queue *queue, const rd_row_source *source, int64_t count,
                             const uint32_t *links) {
    if (count == 0) return RADDLE_OK;
    rd_graph draft = *graph;
    draft.count = count;
    return rd_draft_end(&draft, graph, queue, adopt_rows(&draft, graph, queue, source, links));
}
