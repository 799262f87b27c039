#include "search/lists/stream.h"

#include <math.h>
#include <stdlib.h>

/* Longer pieces only lengthen the first copy and the last scan, which overlap with nothing. */
#define PIECE_BYTES (48 * RD_MIB)
#define MOST_SHARE_BYTES (112 * RD_MIB)

/* How many times faster the host scans a byte of codes for one query than it sends a byte. */
#define PRODUCT_SCAN_RATE 0.5
#define NIBBLE_SCAN_RATE 4.0
#define INTEGER_SCAN_RATE 12.0

enum {
    QUERIES_SLOT = RD_LIST_SCAN_SLOTS,
    NEAREST_SLOT,
    APART_SLOT,
    MEASURED_SLOT,
    TABLES_SLOT,
    CENTROIDS_SLOT,
    IDS_SLOT, /* those before it are uploaded */
    KEYS_SLOT
};

bool rd_always_streams_lists;

void rd_list_stream_free(rd_list_stream *stream) {
    for (int i = 0; i < RD_COUNT(stream->stages) && stream->scanner; i++)
        rd_piece_free(stream->scanner, &stream->stages[i]);
}

static int64_t centroid_bytes(const rd_lists *lists) {
    return lists->shape.by_residual ? (int64_t)lists->shape.lists * lists->shape.depth * (int64_t)sizeof(float) : 0;
}

/* What each of the two pieces may take, and so may the queries, and the scan's scratch. Other calls keep half the room.
 */
static int64_t share_of_room(const rd_list_stream *stream, const rd_lists *lists) {
    const int64_t spare = rd_device_room(stream->scanner) - lists->tables.bytes - centroid_bytes(lists);
    return rd_clamp(spare / 8, 0, MOST_SHARE_BYTES);
}

/* Gives the sum of those that grow with the queries. */
static int64_t size_slots(const rd_lists *lists, int64_t count, int64_t k, int64_t probes, int64_t *bytes) {
    const int64_t listed = lists->shape.lists ? count * probes : 0;
    bytes[TABLES_SLOT] = lists->tables.bytes, bytes[CENTROIDS_SLOT] = centroid_bytes(lists);
    bytes[QUERIES_SLOT] = count * lists->shape.depth * (int64_t)sizeof(float);
    bytes[NEAREST_SLOT] = listed * (int64_t)sizeof(int64_t), bytes[APART_SLOT] = listed * (int64_t)sizeof(float);
    bytes[IDS_SLOT] = count * k * (int64_t)sizeof(int64_t), bytes[KEYS_SLOT] = count * k * (int64_t)sizeof(float);
    bytes[MEASURED_SLOT] = count * (int64_t)sizeof(u32);
    return bytes[QUERIES_SLOT] + bytes[NEAREST_SLOT] + bytes[APART_SLOT] + bytes[IDS_SLOT] + bytes[KEYS_SLOT] +
           bytes[MEASURED_SLOT];
}

static int64_t blocks_within(const rd_lists *lists, int64_t bytes) {
    return (bytes - rd_piece_array_bytes(lists, RD_PIECE_EXTENTS, 0)) / rd_piece_block_bytes(lists);
}

static bool pays(const rd_list_stream *stream, const rd_lists *lists, int64_t count, int64_t probes) {
    if (!raddle_device_describe(stream->scanner)->is_gpu) return false;
    const double readers = (double)count * (double)probes / (double)lists->arena.list_count;
    const double rate = lists->spec.kind != RD_PRODUCT ? INTEGER_SCAN_RATE
                        : lists->shape.field_bits == 4 ? NIBBLE_SCAN_RATE
                                                       : PRODUCT_SCAN_RATE;
    const double sent = (double)rd_piece_block_bytes(lists);
    return readers >= fmax(2, rate * sent / (double)rd_block_bytes(&lists->shape));
}

int64_t rd_list_stream_pass(const rd_list_stream *stream, const rd_lists *lists, int64_t count, int64_t k,
                            int64_t probes) {
    if (!stream || !rd_device_is_ours(stream->scanner)) return 0;
    int64_t bytes[RD_SCRATCH_SLOTS];
    const int64_t share = share_of_room(stream, lists), most = share / size_slots(lists, 1, k, probes, bytes);
    if (most < 1 || blocks_within(lists, share) < 1) return 0;
    const int64_t pass = rd_divide_up(count, rd_divide_up(count, most));
    return rd_always_streams_lists || pays(stream, lists, pass, probes) ? pass : 0;
}

typedef struct {
    rd_list_stream *stream;
    const rd_lists *lists;
    const rd_ranking *ranking;
    const rd_probing *probing;
    rd_queue *scanning, *sending; /* the second has the two pieces in its scratch */
    rd_cutter cutter;
    int64_t share, piece_blocks;
} pass;

static const rd_buffer *arrays_of(const pass *job, int64_t piece) {
    return &job->sending->scratch[piece % 2 * RD_PIECE_ARRAYS];
}

static raddle_status take_memory(pass *job) {
    const rd_lists *lists = job->lists;
    job->share = share_of_room(job->stream, lists);
    job->piece_blocks = rd_max(rd_min(blocks_within(lists, rd_min(job->share, PIECE_BYTES)), job->cutter.blocks), 1);
    int64_t for_scanning[RD_SCRATCH_SLOTS] = {0}, for_sending[RD_SCRATCH_SLOTS] = {0};
    (void)size_slots(lists, job->ranking->count, job->ranking->k, job->probing->probes, for_scanning);
    for (int slot = 0; slot < 2 * RD_PIECE_ARRAYS; slot++)
        for_sending[slot] = rd_piece_array_bytes(lists, slot % RD_PIECE_ARRAYS, job->piece_blocks);
    RD_TRY(rd_queue_take_as_left(job->stream->scanner, &job->scanning));
    RD_TRY(rd_queue_take_as_left(job->stream->scanner, &job->sending));
    RD_TRY(rd_queue_reserve(job->sending, for_sending, 2 * job->share));
    RD_TRY(rd_queue_reserve(job->scanning, for_scanning,
                            2 * job->share + for_scanning[TABLES_SLOT] + for_scanning[CENTROIDS_SLOT]));
    const rd_buffer *const sources[] = {job->ranking->queries,  job->probing->nearest, job->probing->distances,
                                        job->ranking->measured, &lists->tables,        &lists->centroids};
    for (int slot = QUERIES_SLOT; slot < IDS_SLOT; slot++)
        if (for_scanning[slot])
            RD_TRY(rd_upload(job->scanning, &job->scanning->scratch[slot], 0,
                             rd_buffer_memory(sources[slot - QUERIES_SLOT]), for_scanning[slot]));
    return RADDLE_OK;
}

static raddle_status cut(pass *job, int64_t number) {
    return rd_cut_piece(&job->cutter, job->stream->scanner, job->piece_blocks, &job->stream->stages[number % 2]);
}

static raddle_status send(const pass *job, int64_t number) {
    const rd_piece *piece = &job->stream->stages[number % 2];
    for (int array = 0; array < RD_PIECE_ARRAYS; array++)
        RD_TRY(rd_send(job->sending, &arrays_of(job, number)[array], &piece->arrays[array],
                       rd_piece_array_bytes(job->lists, array, piece->blocks)));
    return RADDLE_OK;
}

/* Lists that own nothing. */
static rd_lists lists_of(const pass *job, int64_t number) {
    const rd_piece *piece = &job->stream->stages[number % 2];
    const rd_buffer *arrays = arrays_of(job, number), *scratch = job->scanning->scratch;
    rd_lists lists = {job->stream->scanner,
                      job->lists->spec,
                      job->lists->shape,
                      .centroids = scratch[CENTROIDS_SLOT],
                      .tables = scratch[TABLES_SLOT],
                      .whole = arrays[RD_PIECE_WHOLE],
                      .arena = {job->lists->arena.list_count, .blocks = arrays[RD_PIECE_BLOCKS],
                                .extents = arrays[RD_PIECE_EXTENTS], .owners = arrays[RD_PIECE_OWNERS]},
                      .is_piece = true};
    lists.shape.rows = lists.shape.slots = (u32)(piece->blocks * RD_BLOCK_SLOTS);
    for (int i = 0; i < RD_LENGTH_CLASSES; i++) lists.arena.classes[i] = piece->classes[i];
    return lists;
}

static raddle_status scan(const pass *job, int64_t number, bool is_last) {
    const rd_lists lists = lists_of(job, number);
    const rd_buffer *scratch = job->scanning->scratch;
    rd_ranking ranking = *job->ranking;
    ranking.queries = &scratch[QUERIES_SLOT], ranking.row_ids = &arrays_of(job, number)[RD_PIECE_IDS];
    ranking.ids = &scratch[IDS_SLOT], ranking.distances = &scratch[KEYS_SLOT];
    ranking.measured = &scratch[MEASURED_SLOT];
    ranking.resumes = number > 0, ranking.pauses = !is_last;
    const rd_probing probing = {job->probing->probes, &scratch[NEAREST_SLOT], &scratch[APART_SLOT], NULL};
    return rd_lists_scan_within(&lists, job->scanning, &ranking, &probing, job->share);
}

/* One piece is cut while the one before it is sent, and the one before that is scanned. */
static raddle_status run(pass *job, const rd_progress *progress) {
    RD_TRY(rd_cutter_start(&job->cutter, job->lists, job->ranking, job->probing));
    RD_TRY(take_memory(job));
    const int64_t pieces = rd_max(rd_divide_up(job->cutter.blocks, job->piece_blocks), 1);
    RD_TRY(cut(job, 0));
    RD_TRY(send(job, 0));
    for (int64_t number = 0; number < pieces; number++) {
        const bool is_last = number + 1 == pieces;
        RD_TRY(rd_progress_report(progress, (double)number / (double)pieces));
        if (!is_last) RD_TRY(cut(job, number + 1));
        RD_TRY(rd_queue_finish(job->sending));
        RD_TRY(rd_queue_finish(job->scanning));
        if (!is_last) RD_TRY(send(job, number + 1));
        RD_TRY(scan(job, number, is_last));
    }
    const rd_ranking *ranking = job->ranking;
    const rd_buffer *scratch = job->scanning->scratch;
    const int64_t entries = ranking->count * ranking->k;
    RD_TRY(rd_download(job->scanning, rd_buffer_memory(ranking->ids), &scratch[IDS_SLOT], 0,
                       entries * (int64_t)sizeof(int64_t)));
    RD_TRY(rd_download(job->scanning, rd_buffer_memory(ranking->distances), &scratch[KEYS_SLOT], 0,
                       entries * (int64_t)sizeof(float)));
    return rd_download(job->scanning, rd_buffer_memory(ranking->measured), &scratch[MEASURED_SLOT], 0,
                       ranking->count * (int64_t)sizeof(u32));
}

raddle_status rd_lists_stream(rd_list_stream *stream, const rd_lists *lists, rd_queue *queue, const rd_ranking *ranking,
                              const rd_probing *probing, const rd_progress *progress) {
    pass job = {stream, lists, ranking, .probing = probing};
    RD_TRY(rd_queue_finish(queue));
    RD_TRY(rd_lock_for_turn(stream->turn));
    raddle_status status = run(&job, progress);
    status = rd_queue_return(job.sending, status);
    status = rd_unlock(stream->turn, rd_queue_return(job.scanning, status));
    free(job.cutter.is_probed);
    return status;
}
