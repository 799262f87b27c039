#include "search/results.h"

#include <string.h>

#include <raddle/search.h>

#include "base/array.h"
#include "base/error.h"
#include "base/memory.h"
#include "search/kernels/keys.h"

static char *cell(const raddle_array *array, int64_t row, int64_t column) {
    return (char *)array->data + row * array->row_bytes + column * raddle_type_bytes(array->type);
}

void rd_results_set(const rd_results *out, int64_t query, int64_t found, const int64_t *ids, const float *distances) {
    const int64_t no_id = RADDLE_NO_ID;
    const uint32_t worst = rd_distance_bits_of(RD_WORST_KEY, out->metric);
    if (ids && out->ids) memcpy(cell(out->ids, query, 0), ids, (size_t)found * sizeof *ids);
    if (ids && out->distances) memcpy(cell(out->distances, query, 0), distances, (size_t)found * sizeof *distances);
    for (int64_t rank = found; rank < out->k && (out->ids || out->distances); rank++) {
        if (out->ids) memcpy(cell(out->ids, query, rank), &no_id, sizeof no_id);
        if (out->distances) memcpy(cell(out->distances, query, rank), &worst, sizeof worst);
    }
}

static raddle_status download(rd_queue *queue, const rd_buffer *lists, const raddle_array *all, int64_t first_query,
                              int64_t queries, int64_t length) {
    if (!all) return RADDLE_OK;
    raddle_array target = rd_array_rows(all, first_query, queries);
    target.columns = length;
    const int64_t bytes = queries * length * raddle_type_bytes(target.type);
    if (rd_array_is_packed(&target)) return rd_download(queue, target.data, lists, 0, bytes);
    const raddle_array packed = raddle_host_array(rd_allocate_aligned(bytes), target.type, queries, length);
    raddle_status status = packed.data ? rd_download(queue, packed.data, lists, 0, bytes) : RADDLE_NO_MEMORY;
    if (status == RADDLE_OK) status = raddle_array_convert(&packed, &target);
    free(packed.data);
    return status;
}

raddle_status rd_results_download(const rd_results *out, rd_queue *queue, int64_t first_query, int64_t queries,
                                  int64_t length, const rd_buffer *ids, const rd_buffer *distances) {
    RD_TRY(download(queue, ids, out->ids, first_query, queries, length));
    return download(queue, distances, out->distances, first_query, queries, length);
}
