/* Scans lists that lie on the host with another device, a piece at a time. Only lists that are probed are sent, and
 * each query's best rows stay on the device from one piece to the next. */
#ifndef RD_SEARCH_LISTS_STREAM_H
#define RD_SEARCH_LISTS_STREAM_H

#include "base/lock.h"
#include "base/progress.h"
#include "search/lists/pieces.h"

/* What an index keeps between such scans. */
typedef struct {
    raddle_device *scanner; /* its owner's reference */
    rd_lock *turn;          /* which a scan holds */
    rd_piece stages[2];
} rd_list_stream;

void rd_list_stream_free(rd_list_stream *stream);

/* Otherwise lists are streamed only where that should be faster than the host's own scan. Tests set it. */
extern bool rd_always_streams_lists;

/* How many of `count` queries one pass can take; 0 if the host had better scan. `stream` may be NULL. */
int64_t rd_list_stream_pass(const rd_list_stream *stream, const rd_lists *lists, int64_t count, int64_t k,
                            int64_t probes);

/* rd_lists_scan for the host's `queue`. */
raddle_status rd_lists_stream(rd_list_stream *stream, const rd_lists *lists, rd_queue *queue, const rd_ranking *ranking,
                              const rd_probing *probing, const rd_progress *progress);

#endif
