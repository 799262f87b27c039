/* Taking fields from a file, none of which is trusted. */
#include <math.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/faiss/stream.h"

enum { MOST_VECTORS = INT32_MAX };

void rd_take_bytes(rd_faiss_input *in, void *to, int64_t bytes) {
    in->is_cut |= bytes > in->file->size - in->at;
    if (in->is_cut) {
        memset(to, 0, (size_t)bytes);
        return;
    }
    memcpy(to, in->file->data + in->at, (size_t)bytes);
    in->at += bytes;
}

uint8_t rd_take_u8(rd_faiss_input *in) {
    uint8_t value;
    rd_take_bytes(in, &value, sizeof value);
    return value;
}

int32_t rd_take_i32(rd_faiss_input *in) {
    int32_t value;
    rd_take_bytes(in, &value, sizeof value);
    return value;
}

int64_t rd_take_i64(rd_faiss_input *in) {
    int64_t value;
    rd_take_bytes(in, &value, sizeof value);
    return value;
}

float rd_take_f32(rd_faiss_input *in) {
    float value;
    rd_take_bytes(in, &value, sizeof value);
    return value;
}

static raddle_status refuse_metric(const rd_faiss_input *in, int32_t metric) {
    static const char *const names[] = {[2] = "L1",        [3] = "Linf",          [4] = "Lp",
                                        [20] = "Canberra", [21] = "BrayCurtis",   [22] = "JensenShannon",
                                        [23] = "Jaccard",  [24] = "NaNEuclidean", [25] = "Gower"};
    const char *name = metric >= 0 && metric < RD_COUNT(names) && names[metric] ? names[metric] : "unknown";
    return rd_faiss_refuse(in, "whose metric is %d (%s); it takes L2 and the inner product", (int)metric, name);
}

/* Other records may begin differently, so their tags are refused before any field is read. */
raddle_status rd_take_header(rd_faiss_input *in, const char *role, rd_faiss_header *out) {
    out->tag = rd_take_tag(in);
    if (!rd_tag_is_among(out->tag,
                         RD_ID_MAP_TAGS RD_WRAPPER_TAGS RD_LISTS_TAGS RD_GRAPH_TAGS RD_FLAT_TAGS RD_CODED_TAGS))
        return rd_faiss_refuse_tag(in, role, out->tag);
    const bool is_binary = out->tag.text[1] == 'B';
    out->dim = rd_take_i32(in);
    const int64_t binary_bytes = is_binary ? rd_take_i32(in) : 0;
    out->count = rd_take_i64(in);
    if (!is_binary) (void)rd_take_i64(in), (void)rd_take_i64(in);
    out->is_trained = rd_take_u8(in);
    const int32_t metric = rd_take_i32(in);
    out->metric = is_binary ? RADDLE_HAMMING : metric == RD_FAISS_L2 ? RADDLE_L2 : RADDLE_INNER_PRODUCT;
    if (in->is_cut || out->dim < 1 || out->count < 0 || (is_binary && 8 * binary_bytes != out->dim))
        return rd_faiss_damaged(in, "record \"%s\" has %" PRId64 " vectors of dimension %d", out->tag.text, out->count,
                                (int)out->dim);
    if (out->dim > RADDLE_MAX_DIM || out->count > MOST_VECTORS)
        return rd_faiss_refuse(in, "of %" PRId64 " vectors of dimension %d; the limits are %d and %d", out->count,
                               (int)out->dim, MOST_VECTORS, RADDLE_MAX_DIM);
    return is_binary || metric == RD_FAISS_L2 || metric == RD_FAISS_INNER_PRODUCT ? RADDLE_OK
                                                                                  : refuse_metric(in, metric);
}

raddle_status rd_take_inner_header(rd_faiss_input *in, const char *role, int32_t dim, int64_t count,
                                   rd_faiss_header *out) {
    RD_TRY(rd_take_header(in, role, out));
    if (out->dim != dim) return rd_faiss_damaged(in, "its %s has dimension %d, not %d", role, (int)out->dim, (int)dim);
    if (count == RD_ANY_COUNT || out->count == count) return RADDLE_OK;
    return rd_faiss_damaged(in, "its %s has %" PRId64 " vectors, not %" PRId64, role, out->count, count);
}

raddle_status rd_faiss_check_room(const rd_faiss_input *in, const char *what, int64_t count, int64_t size) {
    const int64_t left = in->file->size - in->at;
    int64_t bytes;
    if (!in->is_cut && rd_multiply(count, size, &bytes) && bytes <= left) return RADDLE_OK;
    return rd_faiss_fail(in, RADDLE_BAD_FILE,
                         "this Faiss index is cut off or damaged: %" PRIu64 " %s do not fit in its last %" PRId64
                         " bytes",
                         (uint64_t)count, what, left);
}

raddle_status rd_take_elements(rd_faiss_input *in, const char *what, int64_t count, int64_t size, rd_faiss_array *out) {
    RD_TRY(rd_faiss_check_room(in, what, count, size));
    *out = (rd_faiss_array){(const uint8_t *)in->file->data + in->at, count};
    in->at += count * size;
    return RADDLE_OK;
}

raddle_status rd_take_array(rd_faiss_input *in, const char *what, int64_t count, int64_t size, rd_faiss_array *out) {
    const int64_t stated = rd_take_i64(in);
    if (count == RD_ANY_COUNT || stated == count) return rd_take_elements(in, what, stated, size, out);
    return rd_faiss_damaged(in, "it has %" PRIu64 " %s where %" PRId64 " belong", (uint64_t)stated, what, count);
}

raddle_status rd_faiss_check_finite(const rd_faiss_input *in, const char *what, const float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!isfinite(values[i])) return rd_faiss_damaged(in, "one of its %s is %f", what, values[i]);
    return RADDLE_OK;
}

raddle_status rd_faiss_copy_floats(const rd_faiss_input *in, const char *what, rd_faiss_array from, int64_t count,
                                   float **out) {
    if (from.count < count)
        return rd_faiss_damaged(in, "it has %" PRId64 " %s where %" PRId64 " belong", from.count, what, count);
    *out = rd_allocate(count, sizeof **out);
    if (!*out) return RADDLE_NO_MEMORY;
    memcpy(*out, from.data, (size_t)count * sizeof **out);
    return rd_faiss_check_finite(in, what, *out, count);
}
