#include "search/graph/draft.h"

#include "search/graph/tree.h"

raddle_status rd_draft_share(rd_graph *draft, rd_graph *graph, rd_queue *queue, int array, int64_t bytes,
                             int64_t kept) {
    rd_buffer *shared = &graph->arrays[array];
    if (shared->is_borrowed || shared->bytes < bytes)
        RD_TRY(rd_buffer_resize(queue, shared, bytes > kept ? rd_max(bytes, kept + kept / 8) : bytes, kept));
    draft->arrays[array] = *shared;
    return RADDLE_OK;
}

raddle_status rd_draft_copy(rd_graph *draft, const rd_graph *graph, rd_queue *queue, int array, int64_t bytes,
                            int64_t kept) {
    RD_TRY(rd_buffer_create(graph->device, bytes, 1, &draft->arrays[array]));
    return rd_copy(queue, &draft->arrays[array], 0, &graph->arrays[array], 0, kept);
}

raddle_status rd_draft_copy_tree(rd_graph *draft, const rd_graph *graph, rd_queue *queue) {
    const int64_t held = rd_tree_nodes(graph->levels), most = rd_tree_nodes(rd_tree_levels(draft->count));
    return rd_draft_copy(draft, graph, queue, RD_GRAPH_TREE, rd_max(held, most) * (int64_t)sizeof(u32),
                         held * (int64_t)sizeof(u32));
}

raddle_status rd_draft_end(rd_graph *draft, rd_graph *graph, rd_queue *queue, raddle_status status) {
    status = rd_queue_settle(queue, status);
    rd_graph *dropped = status == RADDLE_OK ? graph : draft;
    for (int array = 0; array < RD_GRAPH_ARRAYS; array++)
        if (draft->arrays[array].handle != graph->arrays[array].handle)
            rd_buffer_free(graph->device, &dropped->arrays[array]);
    if (status == RADDLE_OK) *graph = *draft;
    return status;
}
