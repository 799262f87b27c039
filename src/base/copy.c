/* Large copies on the thread pool. */
#include <string.h>
#if defined(__x86_64__)
#include <emmintrin.h>
#endif

#include "base/pool.h"
#include "base/sizes.h"

#define PIECE_BYTES (128 * RD_KIB)

typedef struct {
    char *to;
    const char *from;
    int64_t bytes;
    bool past_caches;
} copy_job;

static void copy_piece(void *context, int64_t task) {
    const copy_job *job = context;
    int64_t at = task * PIECE_BYTES;
    const int64_t end = rd_min(at + PIECE_BYTES, job->bytes);
#if defined(__x86_64__)
    for (; job->past_caches && at + 16 <= end; at += 16)
        _mm_stream_si128((__m128i *)(job->to + at), _mm_loadu_si128((const __m128i *)(job->from + at)));
    _mm_sfence();
#endif
    memcpy(job->to + at, job->from + at, (size_t)(end - at));
}

void rd_pool_copy(rd_pool *pool, void *to, const void *from, int64_t bytes) {
    rd_pool_run(pool, rd_divide_up(bytes, PIECE_BYTES), copy_piece, &(copy_job){to, from, bytes, false});
}

void rd_pool_stream(rd_pool *pool, void *to, const void *from, int64_t bytes) {
    rd_pool_run(pool, rd_divide_up(bytes, PIECE_BYTES), copy_piece, &(copy_job){to, from, bytes, true});
}
