#include "graph/formats/pieces.h"

#include "base/memory.h"
#include "base/sizes.h"

enum { PIECE_BYTES = 1 << 17, PIECES_PER_THREAD = 4, MOST_PIECES = 256 };

typedef struct {
    rd_piece piece;
    const char *first, *end;
    raddle_status status;
    int64_t first_arc, first_record;
    char padding[128]; /* neighbours are written by other threads */
} slot;

typedef struct {
    rd_graph_reader *reader;
    rd_body *body;
    slot *slots;
    int count, most;
} window;

/* The start of the first line after `at`; NULL if the window does not show it. */
static const char *after_line(const rd_input *input, const char *at) {
    rd_cursor cursor = {.at = at, .end = input->end};
    rd_next_line(&cursor);
    return cursor.at < input->end || input->is_last ? cursor.at : NULL;
}

static bool has_odd_quotes(const char *at, const char *end) {
    unsigned char count = 0;
    for (; at < end; at++) count += *at == '"';
    return count % 2;
}

/* A quote that is not closed within a piece's length is taken for an ordinary character. */
static const char *end_of_piece(const rd_input *input, const char *first, bool has_quotes) {
    const char *end = after_line(input, first + rd_min(PIECE_BYTES, input->end - first));
    if (!end || !has_quotes || !has_odd_quotes(first, end)) return end;
    for (const char *at = end, *next; at - end < PIECE_BYTES && at < input->end; at = next) {
        next = after_line(input, at);
        if (!next || has_odd_quotes(at, next)) return next;
    }
    return end;
}

static raddle_status cut_pieces(window *job) {
    rd_input *input = &job->reader->input;
    job->count = 0;
    for (int64_t bytes = (int64_t)(job->most + 1) * PIECE_BYTES; job->count == 0; bytes *= 2) {
        RD_TRY(rd_input_fill(input, bytes));
        if (input->at == input->end) break;
        for (const char *end; job->count < job->most && input->at < input->end; input->at = end) {
            end = end_of_piece(input, input->at, job->body->has_quotes);
            if (!end) break;
            job->slots[job->count].first = input->at;
            job->slots[job->count++].end = end;
        }
    }
    return RADDLE_OK;
}

static raddle_status parse(const window *job, slot *own, int64_t line, int64_t records) {
    rd_piece *piece = &own->piece;
    piece->cursor = (rd_cursor){own->first, own->end, line, job->reader->path};
    piece->records = records;
    piece->arcs.count = piece->keys.count = piece->keys.bytes = piece->flags = 0;
    piece->arcs.is_weighted = job->reader->listing.arcs.is_weighted;
    RD_TRY(rd_arcs_reserve(&piece->arcs, (own->end - own->first) / 2 + 1));
    RD_TRY(job->body->parse(job->body->format, piece));
    piece->cursor.line -= line;
    piece->records -= records;
    return RADDLE_OK;
}

static void parse_blindly(void *context, int64_t number) {
    const window *job = context;
    job->slots[number].status = parse(job, &job->slots[number], 0, 0);
}

static void gather(void *context, int64_t number) {
    const window *job = context;
    const slot *own = &job->slots[number];
    const rd_arcs part = own->piece.arcs, all = job->reader->listing.arcs;
    const uint32_t base = job->body->starts_are_records ? (uint32_t)own->first_record : 0;
    if (job->body->dictionary)
        for (int64_t i = 0; i < part.count; i++) {
            part.from[i] = own->piece.keys.items[2 * i].number;
            part.to[i] = own->piece.keys.items[2 * i + 1].number;
        }
    for (int64_t i = 0; i < part.count; i++) all.from[own->first_arc + i] = part.from[i] + base;
    memcpy(all.to + own->first_arc, part.to, (size_t)part.count * sizeof *part.to);
    if (all.is_weighted) memcpy(all.weights + own->first_arc, part.weights, (size_t)part.count * sizeof *part.weights);
}

static raddle_status parse_window(window *job) {
    rd_graph_reader *reader = job->reader;
    rd_body *body = job->body;
    rd_keys *keys[MOST_PIECES];
    int64_t arcs = reader->listing.arcs.count;
    rd_pool_run(reader->pool, job->count, parse_blindly, job);
    for (int i = 0; i < job->count; i++) {
        slot *own = &job->slots[i];
        if (own->status != RADDLE_OK || own->piece.records > body->most_records - body->records) {
            rd_arcs_free(&own->piece.arcs);
            RD_TRY(parse(job, own, reader->line, body->records));
        }
        own->first_arc = arcs;
        own->first_record = body->records;
        keys[i] = &own->piece.keys;
        arcs += own->piece.arcs.count;
        reader->line += own->piece.cursor.line;
        body->records += own->piece.records;
        body->flags |= own->piece.flags;
        if (body->flags & body->stop_flags) return RADDLE_OK;
    }
    if (body->dictionary) RD_TRY(rd_dictionary_number(reader->pool, body->dictionary, keys, job->count));
    RD_TRY(rd_arcs_reserve(&reader->listing.arcs, arcs));
    rd_pool_run(reader->pool, job->count, gather, job);
    reader->listing.arcs.count = arcs;
    return RADDLE_OK;
}

static raddle_status parse_windows(window *job) {
    do {
        RD_TRY(rd_progress_report(&job->reader->progress, 0.7 * rd_input_share(&job->reader->input)));
        RD_TRY(cut_pieces(job));
        RD_TRY(parse_window(job));
    } while (job->count > 0 && !(job->body->flags & job->body->stop_flags));
    return RADDLE_OK;
}

raddle_status rd_parse_body(rd_graph_reader *reader, rd_body *body) {
    window job = {reader, body,
                  .most = (int)rd_min((int64_t)PIECES_PER_THREAD * rd_pool_threads(reader->pool), MOST_PIECES)};
    job.slots = rd_allocate(job.most, sizeof *job.slots);
    if (!job.slots) return RADDLE_NO_MEMORY;
    const raddle_status status = parse_windows(&job);
    for (int i = 0; i < job.most; i++) {
        rd_arcs_free(&job.slots[i].piece.arcs);
        rd_keys_free(&job.slots[i].piece.keys);
    }
    free(job.slots);
    return status;
}

void rd_pass_line(rd_graph_reader *reader, rd_cursor *line) {
    rd_next_line(line);
    reader->input.at = line->at;
    reader->line = line->line;
}

raddle_status rd_find_line(rd_graph_reader *reader, const char *comments, rd_cursor *line) {
    rd_input *input = &reader->input;
    for (;; rd_pass_line(reader, line)) {
        const char *end;
        while (!(end = after_line(input, input->at)))
            RD_TRY(rd_input_fill(input, 2 * (input->end - input->at) + PIECE_BYTES));
        *line = (rd_cursor){input->at, end, reader->line, reader->path};
        if (line->at == end) return RADDLE_OK;
        const char first = rd_peek(line);
        if (first != '\n' && (!first || !strchr(comments, first))) return RADDLE_OK;
    }
}

raddle_status rd_cut_short(const rd_graph_reader *reader, int64_t found, int64_t promised, const char *what) {
    return rd_fail(RADDLE_BAD_FILE,
                   "%s:%" PRId64 ": the file is cut short: it has %" PRId64 " of the %" PRId64
                   " %s that its header promises",
                   reader->path, reader->line - 1, found, promised, what);
}
