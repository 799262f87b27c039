#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "report.h"

static const cli_command *const commands[] = {&cli_search, &cli_build, &cli_kmeans,   &cli_knn_graph,
                                              &cli_graph,  &cli_track, &cli_bench,    &cli_convert,
                                              &cli_info,   &cli_tune,  &cli_ordering, &cli_devices};

static void print_commands(FILE *to) {
    (void)fputs("Nearest-neighbour search on any CPU or GPU.\n\nUsage: raddle COMMAND [ARGUMENTS] [OPTIONS]\n\n", to);
    for (int i = 0; i < CLI_COUNT(commands); i++)
        (void)fprintf(to, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    (void)fputs("\n`raddle COMMAND --help` lists a command's options. `raddle --version` prints the version.\n", to);
}

static cli_outcome dispatch(int count, char **arguments) {
    if (count < 2) {
        print_commands(stderr);
        return CLI_USAGE;
    }
    const char *word = arguments[1];
    for (int i = 0; i < CLI_COUNT(commands); i++)
        if (strcmp(word, commands[i]->name) == 0) return cli_run(commands[i], count - 1, arguments + 1);
    if (strcmp(word, "--version") == 0) printf("raddle %s\n", raddle_version());
    else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) print_commands(stdout);
    else if (*word == '-') return cli_misuse("the command comes first, before %s; see `raddle --help`", word);
    else return cli_misuse("unknown command \"%s\"; see `raddle --help`", word);
    return CLI_OK;
}

int main(int count, char **arguments) {
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error, after which the partial file is removed */
    const cli_outcome outcome = dispatch(count, arguments);
    return (int)(outcome == CLI_OK ? cli_flush_rows() : outcome);
}
