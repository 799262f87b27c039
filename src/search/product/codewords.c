#include "search/product/codewords.h"

#include <float.h>
#include <math.h>

#include "base/error.h"
#include "base/sizes.h"

/* Leaves room for rows a million times larger than any codeword, and for differences 2^100 times smaller. */
enum { TARGET_EXPONENT = 36 };

float rd_codeword_unit(float largest) {
    if (!isnormal(largest)) return largest < FLT_MIN ? 0x1p126F : 1;
    return ldexpf(1, (int)rd_min(TARGET_EXPONENT - ilogbf(largest), 126));
}

void rd_block_codewords(const float *words, int64_t count, int64_t width, float unit, float *blocks) {
    for (int64_t word = 0; word < rd_round_up(count, RD_WORD_BLOCK); word++) {
        const float *from = words + (word < count ? word : 0) * width;
        float *to = blocks + rd_round_down(word, RD_WORD_BLOCK) * width + word % RD_WORD_BLOCK;
        for (int64_t j = 0; j < width; j++) to[j * RD_WORD_BLOCK] = from[j] * unit;
    }
}

raddle_status rd_find_codewords(rd_queue *queue, rd_coding coding, const rd_buffer *panels, const rd_buffer *blocks,
                                const rd_buffer *codes) {
    const rd_kernel *nearest;
    RD_TRY(rd_kernel_get(queue->device, &rd_nearest_codewords_source, "nearest_codewords", NULL, &nearest));
    const int64_t tiles = rd_divide_up(coding.end - coding.first, (int64_t)RD_CODED_PANELS * RD_PANEL) * coding.fields;
    return rd_launch(queue, nearest, rd_min(tiles, INT32_MAX), RD_VALUE(coding), RD_BUFFER(*panels), RD_BUFFER(*blocks),
                     RD_BUFFER(*codes));
}
