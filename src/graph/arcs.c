#include "graph/arcs.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"

enum { LEAST_CAPACITY = 1024 };

/* A column that cannot grow is freed, so that all that are left have one capacity. */
static void *grow(void *column, int64_t old_bytes, int64_t bytes) {
    void *grown = column ? rd_pages_resize(column, old_bytes, bytes) : rd_pages_allocate(bytes);
    if (column && !grown) rd_pages_free(column, old_bytes);
    return grown;
}

raddle_status rd_arcs_reserve(rd_arcs *arcs, int64_t count) {
    const int64_t old = arcs->capacity, capacity = rd_max(rd_max(count, old + old / 2), LEAST_CAPACITY);
    if (old > 0 && count <= old) return RADDLE_OK;
    if (count > INT64_MAX / 16) return rd_fail(RADDLE_NO_MEMORY, "no memory can hold %" PRId64 " arcs", count);
    arcs->from = grow(arcs->from, 4 * old, 4 * capacity);
    arcs->to = grow(arcs->to, 4 * old, 4 * capacity);
    if (arcs->is_weighted) arcs->weights = grow(arcs->weights, 8 * old, 8 * capacity);
    arcs->capacity = capacity;
    return arcs->from && arcs->to && (arcs->weights || !arcs->is_weighted) ? RADDLE_OK : RADDLE_NO_MEMORY;
}

void rd_arcs_free_tails(rd_arcs *arcs) {
    if (arcs->from) rd_pages_free(arcs->from, 4 * arcs->capacity);
    arcs->from = NULL;
}

void rd_arcs_drop_weights(rd_arcs *arcs) {
    if (arcs->weights) rd_pages_free(arcs->weights, 8 * arcs->capacity);
    arcs->weights = NULL;
    arcs->is_weighted = false;
}

void rd_arcs_free(rd_arcs *arcs) {
    rd_arcs_free_tails(arcs);
    if (arcs->to) rd_pages_free(arcs->to, 4 * arcs->capacity);
    rd_arcs_drop_weights(arcs);
    *arcs = (rd_arcs){0};
}

raddle_status rd_arcs_mirror(rd_arcs *arcs, double sign) {
    const int64_t listed = arcs->count;
    RD_TRY(rd_arcs_reserve(arcs, 2 * listed));
    for (int64_t i = 0; i < listed; i++) {
        if (arcs->from[i] == arcs->to[i]) continue;
        arcs->from[arcs->count] = arcs->to[i];
        arcs->to[arcs->count] = arcs->from[i];
        if (arcs->is_weighted) arcs->weights[arcs->count] = arcs->weights[i] == 0 ? 0 : sign * arcs->weights[i];
        arcs->count++;
    }
    return RADDLE_OK;
}

raddle_status rd_arcs_of_csr(const rd_csr *csr, rd_arcs *out) {
    *out = (rd_arcs){.count = csr->arcs, .is_weighted = csr->weight_bytes > 0};
    RD_TRY(rd_arcs_reserve(out, csr->arcs));
    for (int64_t v = 0; v < csr->vertices; v++)
        RD_FOR_ARCS (arc, csr, v) {
            out->from[arc] = (uint32_t)v;
            out->to[arc] = csr->neighbours[arc];
            if (out->is_weighted) out->weights[arc] = rd_weight(csr, arc);
        }
    return RADDLE_OK;
}
