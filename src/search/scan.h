/* An exact scan of a store, for batches of queries. It runs in rounds that grow geometrically: a filter marks the rows
 * that might beat each query's cutoff, and refine measures them and tightens the cutoff. The host only queues. */
#ifndef RD_SEARCH_SCAN_H
#define RD_SEARCH_SCAN_H

#include "search/assign.h"
#include "search/stream.h"

/* A scan's scratch buffers, on each of its queues. */
enum {
    RD_SCAN_RAW_QUERIES,
    RD_SCAN_QUERIES,
    RD_SCAN_QUERY_CODES,
    RD_SCAN_QUERY_TERMS,
    RD_SCAN_STATES,
    RD_SCAN_BITS,
    RD_SCAN_KEYS,
    RD_SCAN_IDS,
    RD_SCAN_OWNERS,
    RD_SCAN_POOLED,
    RD_SCAN_MEMBERS,
    RD_SCAN_ALLOWED,
    RD_SCAN_SLOTS
};

_Static_assert((int)RD_SCAN_SLOTS <= (int)RD_STREAM_CENTRE, "slots");

enum { RD_SCAN_QUEUES = 2 };

/* One batch that is already on the device, where its results stay. k is at most the store's count. */
typedef struct {
    const rd_buffer *queries; /* f32, padded */
    int64_t count, k;
    const rd_buffer *ids, *distances;
} rd_resident_search;

/* Queues it, with only a stage's scratch slots. */
raddle_status rd_scan_resident(const rd_store *store, rd_queue *queue, const rd_resident_search *search);

typedef struct {
    const rd_store *store;           /* or the piece of it that is on the device, */
    rd_stream stream;                /* if it has spilt */
    const raddle_array *queries;     /* on the host, */
    const rd_assignment *assignment; /* or on the device */
    const rd_resident_search *resident;
    int64_t query_count;
    bool starts_with_cutoffs;
    const raddle_search_options *options; /* with its filter checked */
    rd_sink sink;
    const rd_kernel *encode, *filter, *refine;
    int64_t batch;      /* queries */
    int64_t most_tiles; /* in a round */
    double growth;      /* of the rows seen, in a round */
    int queue_count;
    rd_queue *queues[RD_SCAN_QUEUES];
    int64_t measured;
    double unreported; /* work queued since progress was last reported */
} rd_scan;

/* Plans a scan of a store that is not empty, for the `k` nearest or, if `k` is 0, into a pool. It takes the queues and
 * all scratch memory. rd_scan_close must follow, even after a failure. */
raddle_status rd_scan_open(rd_scan *scan, const rd_store *store, const raddle_array *queries, int64_t k,
                           const raddle_search_options *options);
raddle_status rd_scan_open_to_assign(rd_scan *scan, const rd_store *store, const rd_assignment *assignment,
                                     const raddle_search_options *options);
raddle_status rd_scan_close(rd_scan *scan, raddle_status status);

/* The same on the caller's queue, which leaves nothing to close. */
raddle_status rd_scan_plan_resident(rd_scan *scan, const rd_store *store, rd_queue *queue,
                                    const rd_resident_search *search, const raddle_search_options *options);

typedef struct {
    rd_queue *queue;          /* which changes with each piece of a stream */
    const rd_buffer *scratch; /* which does not */
    int64_t first_query;
    rd_round round;
    int64_t pieces_left, rows_before;
} rd_batch;

/* Uploads, if need be, and encodes the batch of queries that starts at `first_query`. */
raddle_status rd_batch_start(const rd_scan *scan, rd_queue *queue, int64_t first_query, uint32_t cutoff_key,
                             rd_batch *out);

bool rd_batch_has_rounds_left(const rd_batch *batch);

/* Moves to the next round, and queues its filter. */
raddle_status rd_batch_filter(rd_scan *scan, rd_batch *batch);

/* Uploads the next piece of a stream early, for a caller that is about to wait for the device. */
raddle_status rd_batch_fetch_ahead(rd_scan *scan, const rd_batch *batch);

/* Queues refine for the round, or for a part of its places. */
raddle_status rd_batch_refine(const rd_scan *scan, const rd_batch *batch, const rd_round *part);

/* Counts the batch's distances, if the caller asked for that. */
raddle_status rd_batch_end(rd_scan *scan, const rd_batch *batch);

#endif
