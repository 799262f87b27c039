/* Parsing the body of a text file on all threads. Each takes a piece of whole lines, not knowing how many lines or
 * records came before. A piece that fails, or passes the header's count, is parsed again by the caller's thread once
 * those are known, and that gives the message. */
#ifndef RD_GRAPH_FORMATS_PIECES_H
#define RD_GRAPH_FORMATS_PIECES_H

#include "graph/formats/cursor.h"
#include "graph/formats/dictionary.h"
#include "graph/formats/format.h"

typedef struct {
    rd_cursor cursor;
    int64_t records; /* counts on from those before, or from 0 */
    rd_arcs arcs;    /* empty, with room for an arc every two bytes */
    rd_keys keys;    /* with a dictionary, these stand for the arcs' ends */
    uint32_t flags;  /* the format's own */
} rd_piece;

typedef struct {
    raddle_status (*parse)(const void *format, rd_piece *piece);
    const void *format;
    int64_t most_records;
    bool starts_are_records; /* arcs come with `from` counted from the piece's first record */
    bool has_quotes;         /* within which a line does not end */
    uint32_t stop_flags;     /* a piece with one of these ends the work, and is no failure */
    rd_dictionary *dictionary;

    int64_t records;
    uint32_t flags; /* of all pieces */
} rd_body;

/* Adds the rest of the input to the reader's arcs. */
raddle_status rd_parse_body(rd_graph_reader *reader, rd_body *body);

/* Moves the input past empty lines and those that begin with one of `comments`, and gives the next line without
 * passing it. At the file's end that is empty. */
raddle_status rd_find_line(rd_graph_reader *reader, const char *comments, rd_cursor *line);
void rd_pass_line(rd_graph_reader *reader, rd_cursor *line);

/* For a body that has ended with `found` of the header's `promised` things. */
raddle_status rd_cut_short(const rd_graph_reader *reader, int64_t found, int64_t promised, const char *what);

#endif
