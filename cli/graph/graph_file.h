/* Graph files, as commands open, describe and write them. */
#ifndef CLI_GRAPH_GRAPH_FILE_H
#define CLI_GRAPH_GRAPH_FILE_H

#include "command.h"

/* How to read one. A command that has these also has --header. */
extern const cli_option cli_graph_options[];

/* Whether the file, or an option that only graphs have, says that it is a graph. */
bool cli_means_graph(const cli_call *call, const char *path);

/* Whether the ending is one under which a graph can be written. It tries the name, so it is for outputs. */
bool cli_names_graph(const char *path);

/* Also says what was dropped. A matrix needs --columns, unless `takes_matrix`. */
cli_outcome cli_graph_open(const cli_call *call, raddle_device *device, const char *path, bool takes_matrix,
                           raddle_graph **out);

/* Its size, for the summary and for JSON. */
void cli_graph_summarise(const raddle_graph *graph);

cli_outcome cli_graph_check_output(const char *path);
cli_outcome cli_graph_write(const raddle_graph *graph, const char *path);

/* A table with a row of neighbours for each vertex, as knn-graph writes it. `distances`, if not NULL, are weights. */
cli_outcome cli_graph_of_neighbours(raddle_device *device, const raddle_array *ids, const raddle_array *distances,
                                    const raddle_graph_options *options, raddle_graph **out);

/* The same from a file. `format` is what --format says, or NULL. */
bool cli_is_neighbour_table(const char *path, const char *format);
cli_outcome cli_read_neighbour_table(raddle_device *device, const char *path, const raddle_graph_options *options,
                                     raddle_graph **out);

/* What `raddle convert` and `raddle info` do with a graph. */
cli_outcome cli_graph_convert(const cli_call *call, const char *from, const char *to);
cli_outcome cli_graph_info(const cli_call *call, const char *path, bool is_verified);

#endif
