#include "search/pipeline/centroids.h"

#include "base/array.h"
#include "search/ids.h"
#include "search/queries.h"
#include "search/saved.h"
#include "search/scan.h"

rd_lists rd_rows_of_store(const rd_store *store) {
    const rd_codec_spec whole = {RD_WHOLE, store->dim, store->dim, 8, (raddle_type)store->space.storage, false, false};
    rd_lists rows;
    rd_lists_init(&rows, store->device, &whole, (raddle_metric)store->space.metric, 0, false);
    rows.whole = store->arrays[RD_VECTORS];
    rows.shape.rows = (u32)store->count;
    return rows;
}

static raddle_status make_list(rd_centroids *centroids, rd_queue *queue) {
    const rd_store *store = &centroids->store;
    const rd_lists rows = rd_rows_of_store(store);
    rd_lists *list = &centroids->list;
    if (raddle_device_describe(store->device)->is_gpu || centroids->graph.degree) return RADDLE_OK;
    rd_lists_init(list, store->device, &rows.spec, (raddle_metric)store->space.metric, 0, true);
    RD_TRY(rd_lists_set(list, queue, NULL, NULL, NULL));
    return rd_lists_hold(list, queue, &rows.whole, store->count);
}

raddle_status rd_centroids_set(rd_centroids *centroids, rd_queue *queue, const float *vectors, int64_t count,
                               const uint32_t *links) {
    const raddle_array array = rd_packed_array(vectors, RADDLE_F32, count, centroids->store.dim);
    RD_TRY(rd_store_add(&centroids->store, queue, &array, NULL, 0, &(raddle_change_options){0}));
    if (!centroids->graph.degree) return make_list(centroids, queue);
    const rd_lists rows = rd_rows_of_store(&centroids->store);
    const rd_row_source source = {rd_lists_read, &rows};
    return links ? rd_graph_adopt(&centroids->graph, queue, &source, count, links)
                 : rd_graph_add(&centroids->graph, queue, &source, count, &(rd_progress){0});
}

void rd_centroids_free(rd_centroids *centroids) {
    rd_graph_free(&centroids->graph);
    rd_lists_free(&centroids->list);
    rd_store_free(&centroids->store);
}

raddle_status rd_centroids_search(const rd_centroids *centroids, rd_queue *queue, const rd_ranking *ranking,
                                  int64_t breadth, int candidates) {
    const rd_store *store = &centroids->store;
    const rd_walk walk = {ranking->queries, ranking->count, ranking->k, rd_max(breadth, ranking->k), NULL, 0};
    if (centroids->list.device)
        return rd_lists_scan_within(&centroids->list, queue, ranking, &(rd_probing){.probes = 1}, INT64_MAX);
    if (!centroids->graph.degree || 2 * walk.breadth >= store->count) {
        const rd_resident_search search = {ranking->queries, ranking->count, ranking->k, ranking->ids,
                                           ranking->distances};
        return rd_scan_resident(store, queue, &search);
    }
    const rd_lists rows = rd_rows_of_store(store);
    const int64_t count = rd_graph_candidates(&centroids->graph, &walk);
    RD_TRY(rd_queue_reserve_slot(queue, candidates, ranking->count * count * (int64_t)sizeof(int64_t)));
    RD_TRY(rd_graph_walk(&centroids->graph, queue, &walk, &queue->scratch[candidates]));
    return rd_lists_rank(&rows, queue, ranking, &queue->scratch[candidates], count, count);
}

raddle_array rd_host_rows(const rd_store *like, const rd_buffer *padded, int64_t count) {
    return rd_packed_array(rd_buffer_memory(padded), RADDLE_F32, count, like->space.depth);
}

raddle_status rd_centroids_copy(const rd_centroids *centroids, raddle_device *device, rd_store *out) {
    const rd_store *own = &centroids->store;
    const raddle_array rows = rd_host_rows(own, &own->arrays[RD_VECTORS], own->count);
    const raddle_index_options options = {.dim = (uint32_t)own->dim, .metric = (raddle_metric)own->space.metric};
    RD_TRY(rd_store_init(out, device, &options));
    rd_queue *queue;
    RD_TRY(rd_queue_take(device, &queue));
    return rd_queue_return(queue, rd_store_add(out, queue, &rows, NULL, 0, &(raddle_change_options){0}));
}

raddle_status rd_centroids_search_on(const rd_centroids *centroids, raddle_device *device, rd_queue *queue,
                                     const rd_ranking *ranking) {
    const raddle_array queries = rd_host_rows(&centroids->store, ranking->queries, ranking->count),
                       ids = rd_packed_array(rd_buffer_memory(ranking->ids), RADDLE_I64, ranking->count, ranking->k),
                       distances = rd_packed_array(rd_buffer_memory(ranking->distances), RADDLE_F32, ranking->count,
                                                   ranking->k);
    RD_TRY(rd_queue_finish(queue));
    rd_store copy;
    raddle_status status = rd_centroids_copy(centroids, device, &copy);
    if (status == RADDLE_OK)
        status = rd_search_nearest(&copy, &queries, ranking->k, &ids, &distances, &(raddle_search_options){0});
    rd_store_free(&copy);
    return status;
}

raddle_status rd_centroids_save(const rd_centroids *centroids, rd_saver *saver) {
    RD_TRY(rd_store_save(&centroids->store, saver, "centroids"));
    return centroids->graph.degree ? rd_graph_save(&centroids->graph, saver, "centroids.graph") : RADDLE_OK;
}

raddle_status rd_centroids_load(rd_centroids *centroids, const rd_loader *loader, int64_t count) {
    rd_store *store = &centroids->store;
    rd_loader quiet = *loader;
    quiet.progress = (rd_progress){0};
    RD_TRY(rd_store_resize(store, loader->queue, RD_IDS, count));
    RD_TRY(rd_write_ids(loader->queue, &store->arrays[RD_IDS], 0, count, NULL, 0));
    RD_TRY(rd_store_load(store, &quiet, "centroids", count));
    return centroids->graph.degree ? rd_graph_load(&centroids->graph, &quiet, "centroids.graph", count)
                                   : make_list(centroids, loader->queue);
}
