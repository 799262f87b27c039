#include "graph/algorithms/view.h"

#include <math.h>
#include <stdatomic.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "graph/algorithms/order.h"

struct rd_views {
    rd_view *_Atomic made[RD_DIRECTIONS];
};

raddle_status rd_views_create(rd_views **out) {
    *out = rd_allocate(1, sizeof **out);
    return *out ? RADDLE_OK : RADDLE_NO_MEMORY;
}

static void free_view(raddle_device *device, rd_view *view) {
    if (!view) return;
    rd_buffer *const buffers[] = {&view->offsets, &view->neighbours, &view->weights, &view->heavy};
    for (int i = 0; i < RD_COUNT(buffers); i++) rd_buffer_free(device, buffers[i]);
    rd_csr_free(&view->csr);
    free(view);
}

void rd_views_free(raddle_device *device, rd_views *views) {
    for (int i = 0; views && i < RD_DIRECTIONS; i++) free_view(device, views->made[i]);
    free(views);
}

static rd_weight_facts facts_of(const rd_csr *csr) {
    rd_weight_facts facts = {1, 1, 1, true};
    if (!csr->weight_bytes || !csr->arcs) return facts;
    facts = (rd_weight_facts){INFINITY, 0, 0, true};
    for (int64_t arc = 0; arc < csr->arcs; arc++) {
        const double weight = rd_weight(csr, arc), size = fabs(weight);
        if (weight < facts.least) facts.least = weight;
        if (size > facts.largest_size) facts.largest_size = size;
        facts.mean += weight;
        facts.are_whole &= size <= 0x1p53 && (double)(int64_t)size == size;
    }
    facts.mean /= (double)csr->arcs;
    return facts;
}

static void survey(rd_view *view) {
    const rd_csr *csr = &view->csr;
    view->shape = (rd_arcs_shape){(u32)csr->vertices, 0, 0, csr->offset_bytes, csr->weight_bytes};
    double squares = 0;
    for (int64_t vertex = 0, highest = 0; vertex < csr->vertices; vertex++) {
        const int64_t degree = rd_degree(csr, vertex);
        squares += (double)(degree * degree);
        view->shape.heavy += degree > RD_LIGHT_DEGREE, view->shape.huge += degree > RD_HUGE_DEGREE;
        if (degree > highest) highest = degree, view->hub = (uint32_t)vertex;
    }
    view->typical_degree = csr->arcs ? squares / (double)csr->arcs : 1;
    view->facts = facts_of(csr);
}

static raddle_status copy_to_device(rd_queue *queue, const void *data, int64_t bytes, rd_buffer *out) {
    RD_TRY(rd_buffer_create(queue->device, bytes, 1, out));
    return rd_upload(queue, out, 0, data, bytes);
}

static raddle_status place(rd_queue *queue, const void *data, int64_t bytes, rd_buffer *out) {
    if (rd_device_can(queue->device, RD_CAN_BORROW) && (uintptr_t)data % 128 == 0)
        return rd_buffer_borrow(queue->device, data, bytes, out);
    return copy_to_device(queue, data, bytes, out);
}

static raddle_status place_rows(const raddle_graph *graph, rd_queue *queue, rd_view *view) {
    const rd_csr *csr = &view->csr;
    const rd_placed_rows *placed = &graph->placed;
    if (placed->offsets.handle && csr->offsets == graph->forward.offsets) {
        view->offsets = placed->offsets, view->neighbours = placed->neighbours, view->weights = placed->weights;
        view->offsets.is_borrowed = view->neighbours.is_borrowed = view->weights.is_borrowed = true;
        return RADDLE_OK;
    }
    RD_TRY(place(queue, csr->offsets, (csr->vertices + 1) * csr->offset_bytes, &view->offsets));
    RD_TRY(place(queue, csr->neighbours, csr->arcs * (int64_t)sizeof(u32), &view->neighbours));
    return place(queue, csr->weights, csr->arcs * csr->weight_bytes, &view->weights);
}

static raddle_status furnish(const raddle_graph *graph, rd_queue *queue, rd_view *view) {
    const rd_csr *csr = &view->csr;
    survey(view);
    RD_TRY(place_rows(graph, queue, view));
    uint32_t *heavy;
    RD_TRY(rd_order_by_degree(csr, csr->vertices, RD_LIGHT_DEGREE + 1, &heavy));
    const raddle_status status = copy_to_device(queue, heavy, view->shape.heavy * (int64_t)sizeof *heavy, &view->heavy);
    free(heavy);
    return status;
}

static raddle_status lend(const raddle_graph *graph, const rd_csr *csr, rd_csr *out) {
    *out = *csr;
    out->is_borrowed = true;
    return rd_check_arcs(graph, csr);
}

static raddle_status find_arcs(const raddle_graph *graph, rd_direction direction, rd_csr *out) {
    rd_pool *pool = rd_device_pool(graph->device);
    if (direction == RD_OUTWARD) return lend(graph, &graph->forward, out);
    if (direction == RD_INWARD && graph->backward.offsets) return lend(graph, &graph->backward, out);
    rd_csr forward, backward = {0};
    RD_TRY(lend(graph, &graph->forward, &forward));
    if (direction == RD_INWARD) return rd_csr_transpose(pool, &forward, out);
    forward.weight_bytes = 0;
    raddle_status status = graph->backward.offsets ? lend(graph, &graph->backward, &backward)
                                                   : rd_csr_transpose(pool, &forward, &backward);
    if (status == RADDLE_OK) status = rd_csr_union(pool, &forward, &backward, out);
    rd_csr_free(&backward);
    return status;
}

/* Two threads may both make a view. That wastes a little, and neither waits for the other. */
raddle_status rd_view_get(raddle_graph *graph, rd_queue *queue, rd_direction direction, const rd_view **out) {
    if (graph->kind != RADDLE_DIRECTED) direction = RD_OUTWARD;
    rd_view *known = atomic_load(&graph->views->made[direction]);
    if (!known) {
        rd_view *view = rd_allocate(1, sizeof *view);
        if (!view) return RADDLE_NO_MEMORY;
        raddle_status status = find_arcs(graph, direction, &view->csr);
        if (status == RADDLE_OK) status = furnish(graph, queue, view);
        status = rd_queue_settle(queue, status);
        if (status == RADDLE_OK && atomic_compare_exchange_strong(&graph->views->made[direction], &known, view))
            known = view;
        else free_view(graph->device, view);
        RD_TRY(status);
    }
    *out = known;
    return RADDLE_OK;
}

bool rd_has_inward_arcs(const raddle_graph *graph) {
    return graph->kind != RADDLE_DIRECTED || graph->backward.offsets || atomic_load(&graph->views->made[RD_INWARD]);
}
