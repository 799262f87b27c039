/* Product quantisation (Jégou, Douze and Schmid, "Product quantization for nearest neighbor search", 2011): learning a
 * codebook, and encoding with it. A codebook on the host is [fields][2^bits][dim / fields]. */
#ifndef RD_SEARCH_PRODUCT_H
#define RD_SEARCH_PRODUCT_H

#include "base/progress.h"
#include "device/device.h"
#include "search/recipe.h"

/* Rows past this many would not improve the codebook. */
int64_t rd_product_sample_size(const rd_codec_spec *codec);

/* `sample` is finite f32 rows on the host, in random order. Fewer than 2^bits are an error. */
raddle_status rd_product_train(rd_queue *queue, const rd_codec_spec *codec, const raddle_array *sample, uint64_t seed,
                               const rd_progress *progress, float *codebook);

/* Makes what rd_product_encode needs of a codebook. Free it even if this fails. */
raddle_status rd_product_prepare(rd_queue *queue, const rd_codec_spec *codec, const float *codebook, rd_buffer *out);

/* Queues the encoding of `count` f32 rows, padded to RD_LANES, as rows of `codec->fields` u16. Any input, NaN too,
 * gives codes below 2^bits. It uses the last of a stage's scratch slots, so neither buffer may be that one. */
raddle_status rd_product_encode(rd_queue *queue, const rd_codec_spec *codec, const rd_buffer *prepared,
                                const rd_buffer *vectors, int64_t count, const rd_buffer *fields);

#endif
