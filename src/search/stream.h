/* Brings a spilt store onto its scanner a piece at a time. Pieces take turns on two queues, each with room for one. */
#ifndef RD_SEARCH_STREAM_H
#define RD_SEARCH_STREAM_H

#include "search/store.h"

/* Scratch slots, after a scan's own. The piece's arrays come in their order; only the first queue has those that
 * encoding fills. */
enum { RD_STREAM_CENTRE = 12, RD_STREAM_RAW, RD_STREAM_ARRAYS };

/* All zeros is no stream, and may be closed. */
typedef struct {
    const rd_store *whole;
    rd_store piece;  /* which owns nothing */
    rd_buffer marks; /* on the host, if there is a filter */
    int64_t piece_rows, pieces;
    int64_t fetched; /* the piece that is uploaded and not yet shown, or -1 */
} rd_stream;

/* rd_stream_close must follow even after a failure. `filter` may be NULL. */
raddle_status rd_stream_open(rd_stream *stream, const rd_store *whole, const raddle_id_set *filter);
void rd_stream_close(rd_stream *stream);

/* Cuts the store into pieces that suit `budget`, and says what each of the two queues needs. */
void rd_stream_fit(rd_stream *stream, int64_t budget, int64_t *first_bytes, int64_t *second_bytes);

/* Uploads the centre, once the first queue has its memory. */
raddle_status rd_stream_start(rd_stream *stream, rd_queue *first);

/* Uploads a piece on a queue that is idle, unless that has been done. */
raddle_status rd_stream_fetch(rd_stream *stream, rd_queue *queue, int64_t number);

/* Makes that the stream's `piece`, and queues its encoding into the first queue's `scratch`, and its marks. */
raddle_status rd_stream_show(rd_stream *stream, rd_queue *queue, const rd_buffer *scratch, const rd_buffer *marks);

#endif
