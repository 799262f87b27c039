#include <signal.h>
#include <stdio.h>
#include <string.h>

#include "command.h"
#include "report.h"
#include "team.h"

static void print_commands(const cli_command *const *commands, FILE *to) {
    (void)fprintf(to, "Nearest-neighbour search on any CPU or GPU.\n\nUsage: %s COMMAND [ARGUMENTS] [OPTIONS]\n\n",
                  cli_program);
    for (int i = 0; commands[i]; i++) (void)fprintf(to, "  %-9s %s\n", commands[i]->name, commands[i]->summary);
    (void)fprintf(to, "\n`%s COMMAND --help` lists a command's options. `%s --version` prints the version.\n",
                  cli_program, cli_program);
}

static cli_outcome dispatch(const cli_command *const *commands, int count, char **arguments) {
    if (count < 2) {
        print_commands(commands, stderr);
        return CLI_USAGE;
    }
    const char *word = arguments[1];
    for (int i = 0; commands[i]; i++)
        if (strcmp(word, commands[i]->name) == 0) return cli_run(commands[i], count - 1, arguments + 1);
    if (strcmp(word, "--version") == 0) printf("raddle %s\n", raddle_version());
    else if (strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0) print_commands(commands, stdout);
    else if (*word == '-') return cli_misuse("the command comes first, before %s; see `%s --help`", word, cli_program);
    else return cli_misuse("unknown command \"%s\"; see `%s --help`", word, cli_program);
    return CLI_OK;
}

cli_outcome cli_dispatch(const cli_command *const *commands, int count, char **arguments) {
    (void)signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error, after which the partial file is removed */
    const cli_outcome outcome = dispatch(commands, count, arguments);
    return outcome == CLI_OK ? cli_flush_rows() : outcome;
}
