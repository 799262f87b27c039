/* graph_walk.cl for a processor that hides memory's latency only if it is told what comes next. A thread takes turns at
 * several walks (Kocberber, Falsafi and Grot, "Asynchronous memory access chaining", 2015): while it measures the rows
 * of one, it fetches those of the next, and the links of a third are on their way. */
#include <string.h>

#include "search/graph/simd/graph_products.h"

RD_VERSION(1)

enum { LINE_BYTES = 64 };

typedef struct {
    rd_graph_shape shape;
    rd_probes probes;
    rd_walk_plan plan;
    const u8 *probe_records, *records;
    const u32 *list, *links, *starts, *allowed;
    rd_atomic *tickets;
    i64 *candidates;
} walk_job;

typedef struct {
    probe from;
    u32 number; /* of the probe, or RD_NO_ROW when there are no more */
    u64 *beam;  /* with room for one entry more */
    u32 width, ties, length;
    u32 next; /* the entries before this one have been followed */
    u32 *seen;
    const u32 *offered;
    int left;           /* of those */
    int count, fetched; /* of the rows */
    u32 rows[RD_PIECE + ROWS_AT_ONCE];
} walker;

RD_FUNCTION void fetch(const void *start, int bytes) {
    for (int at = 0; at < bytes; at += LINE_BYTES) __builtin_prefetch((const char *)start + at);
    __builtin_prefetch((const char *)start + bytes - 1);
}

RD_FUNCTION void fetch_rows(const walk_job *job, walker *walk, int end) {
    for (end = rd_least(end, walk->count); walk->fetched < end; walk->fetched++)
        fetch(record_of(job->shape, job->records, walk->rows[walk->fetched]), job->shape.record_bytes);
}

RD_FUNCTION void gather_unseen(const walk_job *job, walker *walk) {
    const int offered = rd_least(walk->left, RD_PIECE);
    const u32 rows = job->shape.rows, seen_log2 = job->plan.seen_log2, *links = walk->offered;
    u32 *seen = walk->seen;
    int count = 0;
    for (int i = 0; i < offered && links[i] != RD_NO_ROW; i++) {
        const u32 row = links[i], slot = slot_of(row, seen_log2);
        walk->rows[count] = row;
        count += (seen[slot] != row) & (row < rows);
        seen[slot] = row;
    }
    walk->offered += offered, walk->left -= offered;
    walk->count = count, walk->fetched = 0;
}

RD_FUNCTION u32 place_of(const walker *walk, u64 entry) {
    const u64 *low = walk->beam;
    for (u32 span = walk->length + 1; span > 1; span -= span / 2) low += low[span / 2 - 1] < entry ? span / 2 : 0;
    return (u32)(low - walk->beam);
}

RD_FUNCTION int is_refused(const walker *walk, u64 entry, u32 place) {
    const u64 *beam = walk->beam;
    const int ties_next = place < walk->length && keys_tie(beam[place], entry);
    if (!ties_next && !(place > 0 && keys_tie(beam[place - 1], entry))) return 0;
    if (ties_next && row_of(beam[place]) == row_of(entry)) return 1;
    const u64 last = (u64)place_of(walk, entry >> KEY_SHIFT << KEY_SHIFT) + walk->ties - 1;
    return last < walk->length && keys_tie(beam[last], entry);
}

RD_FUNCTION void insert(walker *walk, u64 entry) {
    const u32 place = place_of(walk, entry);
    if (is_refused(walk, entry, place)) return;
    memmove(walk->beam + place + 1, walk->beam + place, (walk->length - place) * sizeof entry);
    walk->beam[place] = entry;
    walk->length += walk->length < walk->width;
    walk->next = place < walk->next ? place : walk->next;
}

/* Measures a walk's rows into its beam, and meanwhile fetches the rows of `other`. */
static void take_in_rows(const walk_job *job, walker *walk, walker *other) {
    const rd_graph_shape shape = job->shape;
    const probe from = walk->from;
    const int count = walk->count;
    const u64 limit = walk->length == walk->width ? walk->beam[walk->width - 1] : NO_ENTRY;
    u64 admitted[RD_PIECE + ROWS_AT_ONCE];
    int admitted_count = 0;
    fetch_rows(job, walk, count);
    FOR_ROWS(r) walk->rows[count + r] = walk->rows[0];
    for (int i = 0; i < count; i += ROWS_AT_ONCE) {
        const u8 *codes[ROWS_AT_ONCE];
        i32 products[ROWS_AT_ONCE];
        fetch_rows(job, other, i + ROWS_AT_ONCE);
        FOR_ROWS(r) codes[r] = record_of(shape, job->records, walk->rows[i + r]);
        multiply(shape, from, codes, products);
        FOR_ROWS(r) {
            const u32 key = key_from(from, terms_at(codes[r] + shape.code_bytes), products[r]);
            admitted[admitted_count] = entry_of(key, walk->rows[i + r]);
            admitted_count += (admitted[admitted_count] < limit) & (i + r < count);
        }
    }
    for (int i = 0; i < admitted_count; i++) {
        fetch_rows(job, other, other->fetched + 2);
        insert(walk, admitted[i]);
    }
    fetch_rows(job, other, other->count);
    walk->count = 0;
}

static void scan_rows(const walk_job *job, walker *walk) {
    walk->length = 0, walk->width = job->plan.candidates, walk->ties = RD_NO_ROW;
    for (u32 row = 0; row < job->shape.rows;) {
        for (walk->fetched = 0; row < job->shape.rows && walk->count < RD_PIECE; row++) {
            walk->rows[walk->count] = row;
            walk->count += !job->plan.has_filter || is_allowed(job->allowed, row);
        }
        take_in_rows(job, walk, walk);
    }
}

/* Writes the beam's first allowed rows, then padding, and gives the number of rows. */
static u32 propose(const walk_job *job, const walker *walk) {
    i64 *candidates = job->candidates + ((i64)job->plan.first_written + walk->number) * job->plan.candidates;
    u32 found = 0;
    for (u32 i = 0; i < walk->length && found < job->plan.candidates; i++) {
        candidates[found] = row_of(walk->beam[i]);
        found += !job->plan.has_filter || is_allowed(job->allowed, row_of(walk->beam[i]));
    }
    for (u32 i = found; i < job->plan.candidates; i++) candidates[i] = -1;
    return found;
}

static void start(const walk_job *job, walker *walk) {
    walk->number = rd_atomic_add(job->tickets, 1, RD_RELAXED, RD_DEVICE);
    walk->left = walk->count = 0;
    if (walk->number >= job->probes.count) {
        walk->number = RD_NO_ROW;
        return;
    }
    walk->from = probe_of(job->shape, job->probes, job->probe_records, job->list, walk->number);
    walk->width = job->plan.width, walk->ties = job->plan.ties, walk->length = walk->next = 0;
    if (!is_finite(walk->from) || job->plan.only_scans) return;
    walk->offered = job->starts + (i64)walk->number * RD_STARTS, walk->left = RD_STARTS;
    memset(walk->seen, 0xff, sizeof(u32) << job->plan.seen_log2);
}

/* Chooses the next links to follow, or ends the walk and starts another. */
RD_FUNCTION void advance(const walk_job *job, walker *walk) {
    if (walk->left > 0) return;
    while (walk->next < walk->length && walk->beam[walk->next] & FOLLOWED) walk->next++;
    if (walk->next < walk->length) {
        walk->beam[walk->next] |= FOLLOWED;
        walk->offered = job->links + (i64)row_of(walk->beam[walk->next]) * job->shape.degree;
        walk->left = job->shape.degree;
        rd_prefetch(walk->offered, walk->left * (int)sizeof(u32));
        return;
    }
    if (propose(job, walk) < job->plan.least && is_finite(walk->from)) {
        scan_rows(job, walk);
        propose(job, walk);
    }
    start(job, walk);
}

RD_KERNEL(1)
void walk(rd_graph_shape shape, rd_probes probes, rd_walk_plan plan, const u8 *probe_records, const u32 *list,
          const u8 *records, const u32 *links, const u32 *starts, const u32 *allowed, u64 *scratch,
          i64 *candidates) { /* NOLINT(readability-non-const-parameter): written through the job */
    rd_atomic *tickets = (rd_atomic *)scratch;
    const walk_job job = {shape, probes, plan,    probe_records, records,   list,
                          links, starts, allowed, tickets,       candidates};
    const i64 words = plan.width + 1 + ((i64)1 << plan.seen_log2) / 2;
    /* With few probes, each thread takes one at a time, so that none is left idle. */
    const int interleaved = probes.count >= RD_INTERLEAVED * rd_group_count() ? RD_INTERLEAVED : 1;
    walker walks[RD_INTERLEAVED];
    int live = 0;
    for (int i = 0; i < RD_INTERLEAVED; i++) {
        u64 *room = scratch + RD_TICKET_BYTES / sizeof *scratch + (rd_group_id() * RD_INTERLEAVED + i) * words;
        walks[i] = (walker){.number = RD_NO_ROW, .beam = room, .seen = (u32 *)(room + plan.width + 1)};
        if (i < interleaved) start(&job, walks + i);
        live += walks[i].number != RD_NO_ROW;
    }
    if (walks->left > 0) gather_unseen(&job, walks);
    for (walker *now = walks, *next; live; now = next) {
        next = now + 1 == walks + RD_INTERLEAVED ? walks : now + 1;
        if (next->left > 0) gather_unseen(&job, next);
        if (now->number == RD_NO_ROW) continue;
        take_in_rows(&job, now, next);
        advance(&job, now);
        live -= now->number == RD_NO_ROW;
    }
}
