#include "command.h"

static const cli_command *const commands[] = {&cli_search,   &cli_build,   &cli_kmeans,  &cli_knn_graph, &cli_graph,
                                              &cli_track,    &cli_bench,   &cli_convert, &cli_info,      &cli_tune,
                                              &cli_ordering, &cli_devices, NULL};

int main(int count, char **arguments) { return (int)cli_dispatch(commands, count, arguments); }
