/* graph_walk.cl for a processor that hides memory's latency only if it is told what comes next. A thread takes turns at
 * several walks (Kocberber, Falsafi and Grot, "Asynchronous memory access chaining", 2015): while it measures the rows
 * of one, it fetches those of the next, and the links of a third are on their way. */
#include "search/graph/simd/graph_beam.h"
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
    beam kept;
    seen_table seen;
    const u32 *offered;
    int left;           /* of those */
    int count, fetched; /* of the rows */
    u32 rows[RD_PIECE + ROWS_AT_ONCE];
} walker;

/* A record's first line was asked for when its row was gathered, which keeps memory busy during that work too. */
RD_FUNCTION void fetch_rows(const walk_job *job, walker *walk, int more) {
    const int end = rd_least(walk->fetched + more, walk->count), terms = job->shape.code_bytes;
    for (int i = walk->fetched; i < end; i++) {
        const u8 *record = record_of(job->shape, job->records, walk->rows[i]);
        for (int at = LINE_BYTES; at < terms; at += LINE_BYTES) __builtin_prefetch(record + at);
        __builtin_prefetch(record + terms);
    }
    walk->fetched = end;
}

RD_FUNCTION void gather_unseen(const walk_job *job, walker *walk) {
    const int offered = rd_least(walk->left, RD_PIECE);
    int count = 0;
    const rd_graph_shape shape = job->shape;
    const u8 *records = job->records;
    const u32 *links = walk->offered;
    const seen_table seen = walk->seen;
    for (int i = 0; i < offered; i++) {
        const u32 row = links[i];
        if (row >= shape.rows) continue;
        const int is_fresh = is_new(seen, row);
        walk->rows[count] = row, count += is_fresh;
        __builtin_prefetch(record_of(shape, records, row & (u32)-is_fresh)); /* row 0 stands in, to save a branch */
    }
    walk->offered += offered, walk->left -= offered;
    walk->count = count, walk->fetched = 0;
}

typedef float four_floats __attribute__((vector_size(16)));
typedef i32 four_words __attribute__((vector_size(16)));

/* key_from, for four rows at once. */
RD_FUNCTION four_words keys_from(probe from, const u8 *const *codes, int code_bytes, four_words code_products) {
    four_floats terms[ROWS_AT_ONCE];
    FOR_ROWS(r) terms[r] = *(const four_floats *)(codes[r] + code_bytes);
#define COLUMN(term)                                                                                                   \
    { terms[0][term], terms[1][term], terms[2][term], terms[3][term] }
    const four_floats scale = COLUMN(0), square = COLUMN(1), bias = COLUMN(2), weight = COLUMN(3);
    const four_floats product = from.terms.scale * scale * __builtin_convertvector(code_products, four_floats);
    four_floats estimate = from.terms.bias * bias - product;
    if (from.is_row) {
        const four_floats distance = from.terms.square + square - 2 * product;
        estimate = (four_floats)((four_words)distance & (distance > 0)) * (from.terms.weight * weight);
    }
    const four_words is_finite_row = square < RD_INFINITY;
    const four_words bits = ((four_words)estimate & is_finite_row) | ((four_words)square & ~is_finite_row);
    return bits ^ (bits >> 31 | INT32_MIN);
}

/* Measures a walk's rows into its beam, and meanwhile fetches the rows of `other`. */
static void take_in_rows(const walk_job *job, walker *walk, walker *other) {
    const rd_graph_shape shape = job->shape;
    const probe from = walk->from;
    const int count = walk->count;
    const u64 limit = walk->kept.length == walk->kept.width ? walk->kept.entries[walk->kept.width - 1] : NO_ENTRY;
    four_words keys[RD_PIECE / ROWS_AT_ONCE];
    fetch_rows(job, walk, count);
    FOR_ROWS(r) walk->rows[count + r] = walk->rows[0];
    for (int i = 0; i < count; i += ROWS_AT_ONCE) {
        const u8 *codes[ROWS_AT_ONCE];
        four_words products;
        fetch_rows(job, other, ROWS_AT_ONCE);
        FOR_ROWS(r) codes[r] = record_of(shape, job->records, walk->rows[i + r]);
        multiply(shape, from, codes, (i32 *)&products);
        keys[i / ROWS_AT_ONCE] = keys_from(from, codes, shape.code_bytes, products);
    }
    u64 admitted[RD_PIECE];
    int admitted_count = 0;
    for (int i = 0; i < count; i++) {
        admitted[admitted_count] = entry_of(((const u32 *)keys)[i], walk->rows[i]);
        admitted_count += admitted[admitted_count] < limit;
    }
    for (int i = 0; i < admitted_count; i++) {
        fetch_rows(job, other, 2);
        insert(&walk->kept, admitted[i]);
    }
    fetch_rows(job, other, other->count);
    walk->count = 0;
}

static void scan_rows(const walk_job *job, walker *walk) {
    walk->kept.length = 0, walk->kept.width = job->plan.candidates, walk->kept.ties = RD_NO_ROW;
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
    for (u32 i = 0; i < walk->kept.length && found < job->plan.candidates; i++) {
        candidates[found] = row_of(walk->kept.entries[i]);
        found += !job->plan.has_filter || is_allowed(job->allowed, row_of(walk->kept.entries[i]));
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
    if (job->plan.is_ordered) walk->number = job->list[walk->number];
    walk->from = probe_of(job->shape, job->probes, job->probe_records, job->list, walk->number);
    walk->kept.width = job->plan.width, walk->kept.ties = job->plan.ties, walk->kept.length = walk->kept.next = 0;
    if (!is_finite(walk->from) || job->plan.only_scans) return;
    walk->offered = job->starts + (i64)walk->number * RD_STARTS, walk->left = RD_STARTS;
    memset(walk->seen.buckets, 0, sizeof(u64) << job->plan.seen_log2);
}

/* Chooses the next links to follow, or ends the walk and starts another. */
RD_FUNCTION void advance(const walk_job *job, walker *walk) {
    if (walk->left > 0) return;
    while (walk->kept.next < walk->kept.length && walk->kept.entries[walk->kept.next] & FOLLOWED) walk->kept.next++;
    if (walk->kept.next < walk->kept.length) {
        walk->kept.entries[walk->kept.next] |= FOLLOWED;
        walk->offered = job->links + (i64)row_of(walk->kept.entries[walk->kept.next]) * job->shape.degree;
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
          const u8 *records, const u32 *links, const u32 *starts, const u32 *allowed, u64 *scratch, i64 *candidates) {
    rd_atomic *tickets = (rd_atomic *)scratch;
    const walk_job job = {shape, probes, plan,    probe_records, records,   list,
                          links, starts, allowed, tickets,       candidates};
    const i64 words = RD_INTERLEAVED_WORDS(plan);
    /* With few probes, each thread takes one at a time, so that none is left idle. */
    const int interleaved = probes.count >= RD_INTERLEAVED * rd_group_count() ? RD_INTERLEAVED : 1;
    walker walks[RD_INTERLEAVED];
    int live = 0;
    for (int i = 0; i < RD_INTERLEAVED; i++) {
        u64 *room = scratch + RD_TICKET_BYTES / sizeof *scratch + (rd_group_id() * RD_INTERLEAVED + i) * words;
        memset(room, 0, RD_BEAM_GUARD * sizeof *room);
        walks[i] = (walker){.number = RD_NO_ROW,
                            .kept.entries = room + RD_BEAM_GUARD,
                            .seen = {room + RD_BEAM_GUARD + plan.width + 1, (1U << plan.seen_log2) - 1}};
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
