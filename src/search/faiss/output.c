/* Putting fields into a file. */
#include "base/sizes.h"
#include "search/faiss/stream.h"

enum { BYTES_A_REPORT = 4 << 20, UNUSED_HEADER_FIELD = 1 << 20 };

void rd_put_bytes(rd_faiss_output *out, const void *data, int64_t bytes) {
    if (out->status != RADDLE_OK) return;
    out->status = rd_output_write(out->file, data, bytes);
    const int64_t reports = out->written / BYTES_A_REPORT;
    out->written += bytes;
    if (out->status == RADDLE_OK && out->written / BYTES_A_REPORT > reports)
        out->status =
            rd_progress_report(&out->progress, (double)out->written / (double)rd_max(out->expected, out->written));
}

void rd_put_u8(rd_faiss_output *out, uint8_t value) { rd_put_bytes(out, &value, sizeof value); }
void rd_put_i32(rd_faiss_output *out, int32_t value) { rd_put_bytes(out, &value, sizeof value); }
void rd_put_i64(rd_faiss_output *out, int64_t value) { rd_put_bytes(out, &value, sizeof value); }
void rd_put_f32(rd_faiss_output *out, float value) { rd_put_bytes(out, &value, sizeof value); }
void rd_put_tag(rd_faiss_output *out, const char *tag) { rd_put_bytes(out, tag, RD_FAISS_TAG_BYTES); }

void rd_put_array(rd_faiss_output *out, const void *data, int64_t count, int64_t size) {
    rd_put_i64(out, data ? count : 0);
    if (data) rd_put_bytes(out, data, count * size);
}

void rd_put_header(rd_faiss_output *out, const char *tag, const rd_faiss_header *header) {
    const bool is_binary = header->metric == RADDLE_HAMMING;
    rd_put_tag(out, tag);
    rd_put_i32(out, header->dim);
    if (is_binary) rd_put_i32(out, header->dim / 8);
    rd_put_i64(out, header->count);
    if (!is_binary) rd_put_i64(out, UNUSED_HEADER_FIELD), rd_put_i64(out, UNUSED_HEADER_FIELD);
    rd_put_u8(out, header->is_trained);
    rd_put_i32(out, is_binary || header->metric == RADDLE_L2 ? RD_FAISS_L2 : RD_FAISS_INNER_PRODUCT);
}
