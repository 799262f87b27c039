/* Rows that leave a graph. Those that had links to them pick again, by walks that may still pass through them. All of
 * that is done under the old numbers; rows move last. */
#include "base/memory.h"
#include "search/graph/codes.h"
#include "search/graph/draft.h"
#include "search/graph/linker.h"
#include "search/graph/tree.h"

enum { BEREFT_FOR_EACH_REMOVED = 16 };

typedef struct {
    rd_graph *graph, draft;
    rd_queue *queue;
    const rd_row_source *source;
    const rd_removal *removal;
    const rd_progress *progress;
    bool is_brief, has_moved;
    rd_shuffle survivors;
    u32 *words; /* on the host, one for each row */
    rd_buffer staying, places, flags;
    const rd_kernel *find_bereft, *drop_links, *renumber, *move_rows;
} remover;

static raddle_status upload_words(const remover *job, int64_t count, rd_buffer *to) {
    RD_TRY(rd_buffer_create(job->graph->device, count, sizeof(u32), to));
    return rd_upload(job->queue, to, 0, job->words, to->bytes);
}

static raddle_status describe_removal(remover *job) {
    const rd_removal *removal = job->removal;
    const int64_t marks = rd_divide_up(removal->before, 32), tail = removal->before - removal->after;
    for (int64_t i = 0; i < marks; i++) job->words[i] = ~removal->marks[i];
    RD_TRY(upload_words(job, marks, &job->staying));
    for (int64_t i = 0; i < tail; i++) job->words[i] = RD_NO_ROW;
    for (int64_t i = 0; i < removal->moves; i++) job->words[removal->sources[i] - removal->after] = removal->targets[i];
    RD_TRY(upload_words(job, tail, &job->places));
    for (int64_t row = 0, kept = 0; row < removal->before; row++)
        if (!rd_is_removed(removal, row)) job->words[kept++] = (u32)row;
    job->survivors = rd_shuffle_of(job->words, 0, removal->after, job->graph->seed);
    return RADDLE_OK;
}

static raddle_status prepare(remover *job) {
    rd_graph *graph = job->graph, *draft = &job->draft;
    const int64_t records = graph->count * rd_graph_shape_of(graph).record_bytes,
                  links = graph->count * rd_link_bytes(graph);
    RD_TRY(rd_progress_report(job->progress, 0));
    RD_TRY(rd_kernel_get(graph->device, &rd_graph_renumber_source, "find_bereft", NULL, &job->find_bereft));
    RD_TRY(rd_kernel_get(graph->device, &rd_graph_renumber_source, "drop_links", NULL, &job->drop_links));
    RD_TRY(rd_kernel_get(graph->device, &rd_graph_renumber_source, "renumber", NULL, &job->renumber));
    RD_TRY(rd_kernel_get(graph->device, &rd_graph_renumber_source, "move_rows", NULL, &job->move_rows));
    RD_TRY(describe_removal(job));
    draft->framed -= 2 * (job->removal->before - job->removal->after);
    RD_TRY(rd_frame_is_stale(draft, job->survivors.count)
               ? rd_graph_reframe(draft, job->queue, job->source, &job->survivors, &job->has_moved)
               : rd_draft_share(draft, graph, job->queue, RD_GRAPH_RECORDS, records, records));
    job->is_brief &= !job->has_moved;
    RD_TRY(job->is_brief ? rd_draft_share(draft, graph, job->queue, RD_GRAPH_LINKS, links, links)
                         : rd_draft_copy(draft, graph, job->queue, RD_GRAPH_LINKS, links, links));
    return rd_draft_copy_tree(draft, graph, job->queue);
}

static raddle_status relink(remover *job, rd_linker *linker, int64_t count) {
    const rd_graph_shape shape = rd_graph_shape_of(&job->draft);
    RD_TRY(rd_linker_pick(linker, count, RD_THOROUGH, job->progress));
    rd_linker_will_write(linker);
    RD_TRY(rd_launch(job->queue, job->drop_links, rd_groups_for(job->drop_links, count), RD_VALUE(shape),
                     RD_VALUE(count), RD_BUFFER(linker->list), RD_BUFFER(job->staying),
                     RD_BUFFER(job->draft.arrays[RD_GRAPH_LINKS])));
    return rd_linker_connect(linker, false);
}

static raddle_status repair_flagged(remover *job, u8 *flags) {
    rd_graph *draft = &job->draft;
    const rd_graph_shape shape = rd_graph_shape_of(draft);
    draft->changes += job->removal->before - job->removal->after;
    if (rd_tree_is_stale(draft, job->survivors.count))
        RD_TRY(rd_tree_grow(draft, job->queue, 0, &job->survivors, job->survivors.count));
    RD_TRY(rd_buffer_create(draft->device, draft->count, 1, &job->flags));
    RD_TRY(rd_launch(job->queue, job->find_bereft, rd_groups_for(job->find_bereft, draft->count), RD_VALUE(shape),
                     RD_BUFFER(job->staying), RD_BUFFER(draft->arrays[RD_GRAPH_LINKS]), RD_BUFFER(job->flags)));
    RD_TRY(rd_download(job->queue, flags, &job->flags, 0, draft->count));
    int64_t count = 0;
    for (int64_t row = 0; row < draft->count; row++) count += flags[row];
    rd_linker linker;
    const raddle_status opened = rd_linker_open(&linker, draft, job->queue, count, &job->staying, job->is_brief);
    for (int64_t row = 0, listed = 0; opened == RADDLE_OK && row < draft->count; row++)
        if (flags[row]) linker.rows[listed++] = (u32)row;
    return rd_linker_close(&linker, opened == RADDLE_OK ? relink(job, &linker, count) : opened);
}

static raddle_status repair(remover *job) {
    u8 *flags = rd_allocate(job->draft.count, 1);
    const raddle_status status = flags ? repair_flagged(job, flags) : RADDLE_NO_MEMORY;
    free(flags);
    return status;
}

static raddle_status rebuild(remover *job) {
    rd_graph *draft = &job->draft;
    draft->levels = 0;
    RD_TRY(rd_fill(job->queue, &draft->arrays[RD_GRAPH_LINKS], 0, 0xff, draft->count * rd_link_bytes(draft)));
    rd_linker linker;
    raddle_status status = rd_linker_open(&linker, draft, job->queue, job->survivors.count, NULL, false);
    if (status == RADDLE_OK) status = rd_linker_add(&linker, 0, &job->survivors, job->progress);
    return rd_linker_close(&linker, status);
}

static raddle_status renumber(const remover *job, int array, int64_t count) {
    const u32 before = (u32)job->removal->before, after = (u32)job->removal->after;
    return rd_launch(job->queue, job->renumber, rd_groups_for(job->renumber, count), RD_VALUE(count), RD_VALUE(before),
                     RD_VALUE(after), RD_BUFFER(job->places), RD_BUFFER(job->draft.arrays[array]));
}

static raddle_status move_rows(const remover *job, int array, i32 words) {
    const u32 before = (u32)job->removal->before, after = (u32)job->removal->after;
    return rd_launch(job->queue, job->move_rows, rd_groups_for(job->move_rows, (int64_t)(before - after) * words),
                     RD_VALUE(words), RD_VALUE(before), RD_VALUE(after), RD_BUFFER(job->places),
                     RD_BUFFER(job->draft.arrays[array]));
}

static raddle_status close_holes(remover *job) {
    rd_graph *draft = &job->draft;
    draft->count = job->removal->after;
    RD_TRY(move_rows(job, RD_GRAPH_LINKS, draft->degree));
    RD_TRY(renumber(job, RD_GRAPH_LINKS, draft->count * draft->degree));
    RD_TRY(renumber(job, RD_GRAPH_TREE, rd_tree_nodes(draft->levels)));
    return move_rows(job, RD_GRAPH_RECORDS, rd_graph_shape_of(draft).record_bytes / (i32)sizeof(u32));
}

static raddle_status remove_rows(remover *job) {
    RD_TRY(prepare(job));
    RD_TRY(job->has_moved || job->removal->after * 3 < job->removal->before * 2 ? rebuild(job) : repair(job));
    return RD_OVERWRITE(job->queue, close_holes(job));
}

/* If there is no memory for the smaller copy, the larger one stays. */
static void trim(rd_queue *queue, rd_buffer *array, int64_t used) {
    if (array->bytes > 2 * used) (void)rd_buffer_resize(queue, array, used, used);
}

raddle_status rd_graph_remove(rd_graph *graph, rd_queue *queue, const rd_row_source *source, const rd_removal *removal,
                              const rd_progress *progress) {
    if (removal->after == removal->before) return RADDLE_OK;
    if (removal->after == 0) {
        RD_TRY(rd_queue_finish(queue));
        rd_graph_free(graph);
        return RADDLE_OK;
    }
    remover job = {.graph = graph,
                   .draft = *graph,
                   .queue = queue,
                   .source = source,
                   .removal = removal,
                   .progress = progress,
                   .is_brief = rd_is_brief(graph, (removal->before - removal->after) * BEREFT_FOR_EACH_REMOVED),
                   .words = rd_allocate(removal->before, sizeof(u32))};
    const raddle_status status =
        rd_draft_end(&job.draft, graph, queue, job.words ? remove_rows(&job) : RADDLE_NO_MEMORY);
    rd_buffer_free(graph->device, &job.staying);
    rd_buffer_free(graph->device, &job.places);
    rd_buffer_free(graph->device, &job.flags);
    free(job.words);
    RD_TRY(status);
    trim(queue, &graph->arrays[RD_GRAPH_RECORDS], graph->count * rd_graph_shape_of(graph).record_bytes);
    trim(queue, &graph->arrays[RD_GRAPH_LINKS], graph->count * rd_link_bytes(graph));
    return RADDLE_OK;
}
