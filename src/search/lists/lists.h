/* Numbered rows under one codec, in inverted lists or in a single list. docs/inverted-lists.md explains the terms.
 * Nothing here locks, and only a stage's scratch slots are used. */
#ifndef RD_SEARCH_LISTS_H
#define RD_SEARCH_LISTS_H

#include "search/contents.h"
#include "search/lists/arena.h"
#include "search/removal.h"
#include "search/sections.h"

/* All zeros may be freed. */
typedef struct {
    raddle_device *device; /* its owner's reference */
    rd_codec_spec spec;
    rd_list_shape shape;
    bool has_slots;             /* whole vectors that are never scanned need none */
    float *parameters, *centre; /* on the host */
    int64_t until_refit;        /* rows that a single list of whole vectors takes before it fits its centre again */
    rd_buffer centroids;        /* its owner's */
    rd_buffer tables, codewords, whole;
    rd_arena arena;
    bool is_piece; /* of longer ones */
} rd_lists;

/* The arguments that make a kernel's rows_view. */
#define RD_ROWS_VIEW(lists)                                                                                            \
    RD_VALUE((lists)->shape), RD_BUFFER((lists)->whole), RD_BUFFER((lists)->arena.blocks),                             \
        RD_BUFFER((lists)->arena.places), RD_BUFFER((lists)->arena.owners), RD_BUFFER((lists)->centroids),             \
        RD_BUFFER((lists)->tables)

extern const rd_source rd_encode_codes_source, rd_slots_source, rd_probes_source, rd_rank_rows_source, rd_minima_source,
    rd_minima_mma_source, rd_scan_lists_source;

/* `metric` is not the cosine, and `count` is 0 for a single list. */
void rd_lists_init(rd_lists *lists, raddle_device *device, const rd_codec_spec *spec, raddle_metric metric,
                   int64_t count, bool is_scanned);
void rd_lists_free(rd_lists *lists);

/* Gives empty lists what the codec has learnt, which is copied. `centre` is a typical vector; if it is NULL, the middle
 * of the codec's range serves. `centroids` is NULL for a single list. */
raddle_status rd_lists_set(rd_lists *lists, rd_queue *queue, const float *parameters, const float *centre,
                           const rd_buffer *centroids);

/* Adds its device memory to `bytes`, and the part of that which lies in a file to `borrowed`. */
void rd_lists_measure(const rd_lists *lists, int64_t *bytes, int64_t *borrowed);

/* 0 unless the vectors are whole. */
int64_t rd_lists_whole_bytes(const rd_lists *lists);

/* Makes room for `rows` in all, but for their slots. */
raddle_status rd_lists_reserve(rd_lists *lists, rd_queue *queue, int64_t rows);

/* Gives back what room it can of that which removals have left, keeping enough for `rows`. */
void rd_lists_trim(rd_lists *lists, rd_queue *queue, int64_t rows);

/* Rows on their way in. They are staged in pieces, and then placed all at once. */
typedef struct {
    int64_t count;
    rd_buffer staged, sources, targets;
    uint32_t *added; /* to each list */
    bool is_placed;
} rd_addition;

/* rd_addition_end must follow, even after a failure. */
raddle_status rd_addition_begin(rd_lists *lists, rd_queue *queue, int64_t count, rd_addition *out);

/* Queues the staging of `count` padded f32 rows as the addition's rows from `first` on. `nearest` has a u32 list for
 * each. If the codec works on residuals, the vectors are left as those. */
raddle_status rd_stage_vectors(const rd_lists *lists, rd_queue *queue, const rd_addition *addition, int64_t first,
                               int64_t count, const rd_buffer *vectors, const rd_buffer *nearest);

/* Stages all of its rows from their codes. */
raddle_status rd_stage_codes(const rd_lists *lists, rd_queue *queue, const rd_addition *addition,
                             const rd_coded_rows *coded);

/* `nearest` is each row's list, on the host, or NULL for a single list. A row without one goes to the first. */
raddle_status rd_addition_place(rd_lists *lists, rd_queue *queue, rd_addition *addition, const uint32_t *nearest);

/* Takes the rows out again unless `status` is OK, and gives `status`. */
raddle_status rd_addition_end(rd_lists *lists, rd_queue *queue, rd_addition *addition, raddle_status status);

/* Gives slots to `count` whole vectors, for an empty single list that will never change. They stay their owner's. */
raddle_status rd_lists_hold(rd_lists *lists, rd_queue *queue, const rd_buffer *vectors, int64_t count);

/* How the slots close up when rows go. Planning takes all the memory that removal needs. */
typedef struct {
    uint32_t *lost; /* by each list */
    int64_t moved, vacated;
    rd_buffer sources, targets, nobody, vacancies;
} rd_closing;

/* Free `out` even if this fails. */
raddle_status rd_closing_plan(rd_lists *lists, rd_queue *queue, const rd_removal *removal, rd_closing *out);
void rd_closing_free(raddle_device *device, rd_closing *closing);

/* `sources` and `targets` are the removal's, on the device. */
raddle_status rd_lists_remove(rd_lists *lists, rd_queue *queue, const rd_removal *removal, const rd_buffer *sources,
                              const rd_buffer *targets, const rd_closing *closing);

/* Queues the decoding of rows as padded f32: those from `first` on, or the u32 rows in `listed` if it is given. */
raddle_status rd_lists_decode(const rd_lists *lists, rd_queue *queue, int64_t first, int64_t count,
                              const rd_buffer *listed, const rd_buffer *to);

/* The same, as an rd_row_source. */
raddle_status rd_lists_read(const void *lists, rd_queue *queue, int64_t first, int64_t count, const rd_buffer *to);

/* Copies out the parameters and every code, and each row's list if `owners` is given. */
raddle_status rd_lists_copy_out(const rd_lists *lists, rd_queue *queue, rd_coded_rows *out, uint32_t *owners);

/* A batch of queries on the device, with room for its results. */
typedef struct {
    const rd_buffer *queries; /* f32, padded */
    int64_t count, k;
    uint32_t cutoff_key;
    bool is_cosine;
    const rd_buffer *row_ids; /* or NULL, for row numbers */
    const rd_buffer *ids, *distances;
    const rd_buffer *measured; /* a u32 for each query, which is added to */
    bool resumes, pauses;      /* another scan came before with the same lists of results, or is to follow */
} rd_ranking;

/* Queues the ranking of `count` i64 rows for each query, which lie `pitch` after the last query's. */
raddle_status rd_lists_rank(const rd_lists *lists, rd_queue *queue, const rd_ranking *ranking,
                            const rd_buffer *candidates, int64_t count, int64_t pitch);

typedef struct {
    int64_t probes;
    const rd_buffer *nearest, *distances; /* each query's i64 lists, and its distances from their centroids */
    const rd_buffer *allowed;             /* a bit for each row, or NULL */
} rd_probing;

/* The most queries that one scan should take; with no `probes`, that one ranking should. */
raddle_status rd_lists_batch(const rd_lists *lists, int64_t k, int64_t probes, int64_t *out);

/* The scratch slots that a scan uses are those below this. */
enum { RD_LIST_SCAN_SLOTS = 7 };

/* Queues a search of the probed lists, or of the single one. */
raddle_status rd_lists_scan(const rd_lists *lists, rd_queue *queue, const rd_ranking *ranking,
                            const rd_probing *probing);

/* The same for any number of queries, in batches that take about `budget` bytes of scratch at most. */
raddle_status rd_lists_scan_within(const rd_lists *lists, rd_queue *queue, const rd_ranking *ranking,
                                   const rd_probing *probing, int64_t budget);

/* Loading follows rd_lists_init. The owner keeps the file mapped for as long as anything is borrowed. */
raddle_status rd_lists_save(const rd_lists *lists, rd_saver *saver, const char *prefix);
raddle_status rd_lists_load(rd_lists *lists, rd_loader *loader, const char *prefix, int64_t rows,
                            const rd_buffer *centroids);

#endif
