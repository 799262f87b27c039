/* Decoding a row on the host. */
#include "search/faiss/records.h"

static int64_t field_of(const uint8_t *code, int64_t field, int32_t bits) {
    const int64_t first = field * bits;
    int64_t window = 0;
    for (int64_t byte = (first + bits - 1) / 8; byte >= first / 8; byte--) window = window << 8 | code[byte];
    return window >> first % 8 & ((1 << bits) - 1);
}

void rd_faiss_decode(const rd_contents *contents, int64_t row, float *vector) {
    const rd_codec_spec *codec = &contents->recipe.codec;
    const uint8_t *code = contents->body.codes + row * rd_code_bytes(codec);
    const float *parameters = contents->body.parameters;
    if (codec->kind == RD_WHOLE) {
        const raddle_array from = raddle_host_array(code, codec->storage, 1, codec->dim);
        const raddle_array to = raddle_host_array(vector, RADDLE_F32, 1, codec->dim);
        (void)raddle_array_convert(&from, &to); /* f32 holds every type of storage */
        return;
    }
    const int64_t width = codec->dim / codec->fields;
    const float steps = (float)((1 << codec->bits) - 1);
    for (int64_t j = 0; j < codec->fields; j++) {
        const int64_t field = field_of(code, j, codec->bits);
        if (codec->kind == RD_PRODUCT)
            memcpy(vector + j * width, parameters + ((j << codec->bits) + field) * width,
                   (size_t)width * sizeof *vector);
        else if (codec->bits == 1) vector[j] = (float)field;
        else vector[j] = parameters[j] + parameters[codec->dim + j] * (((float)field + 0.5F) / steps);
    }
}
