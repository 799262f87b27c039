/* What the readers and writers of graph files share. docs/graphs.md describes the formats. */
#ifndef RD_GRAPH_FORMATS_FORMAT_H
#define RD_GRAPH_FORMATS_FORMAT_H

#include "graph/build.h"
#include "io/input.h"
#include "io/output.h"

/* A reader gets `input` if its format is text, and otherwise `bytes`. It fills in `listing`, and calls rd_build_read.
 */
typedef struct {
    const char *path;
    raddle_graph_options options;
    rd_progress progress;
    rd_pool *pool;
    rd_bytes bytes;
    rd_input input;
    int64_t line; /* where the input's window begins */
    rd_listing listing;
    raddle_graph *graph;
} rd_graph_reader;

/* Closes the file, and makes the graph of the listing. */
raddle_status rd_build_read(rd_graph_reader *reader);

#define rd_bad_graph(reader, format, ...) rd_fail(RADDLE_BAD_FILE, "%s: " format, (reader)->path, __VA_ARGS__)

typedef struct {
    const char *path;
    const raddle_graph *graph;
    rd_progress progress;
    rd_pool *pool;
    rd_output *output;
    bool drops_weights; /* the writer's answer */
} rd_graph_writer;

typedef struct {
    const char *name;
    const char *endings[8];
    bool is_text;
    raddle_status (*read)(rd_graph_reader *reader);
    raddle_status (*write)(rd_graph_writer *writer);
    bool opens_own_output;
    int first_id; /* or RD_KEEPS_LABELS */
} rd_graph_format;

enum { RD_KEEPS_LABELS = -1 };

extern const rd_graph_format rd_container_format, rd_metis_format, rd_dimacs_format, rd_matrix_market_format,
    rd_edge_list_format, rd_ecl_format, rd_gap_format, rd_pannotia_format;

/* By the name's ending; NULL if none has it. */
const rd_graph_format *rd_format_of_graph_name(const char *path);

#define RD_GRAPH_ENDINGS ".raddle, .graph, .gr, .col, .mtx, .txt, .csv, .tsv, .egr, .sg, .wsg or row_mmap.bin"

/* Whether the text between these begins as such a file does. */
bool rd_begins_matrix_market(const char *at, const char *end);
bool rd_begins_dimacs(const char *at, const char *end);
bool rd_begins_edge_list(const char *at, const char *end);

/* For writers: whether there are weights, and all are whole numbers from `least` to `most`. */
bool rd_has_whole_weights(const rd_csr *csr, double least, double most);
bool rd_has_reverses(const raddle_graph *graph);

#endif
