/* What a command is, and how it reads its arguments. A command is one file, and one line of the table in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "outcome.h"

enum { CLI_MAX_OPTIONS = 48, CLI_MAX_GROUPS = 4, CLI_MAX_LIST = 32 };

/* A list of these ends with one that has no name. */
typedef struct {
    const char *name;  /* without the dashes */
    char letter;       /* 0 if it has no short form */
    const char *value; /* what the help calls it; NULL for a switch */
    const char *help;
} cli_option;

typedef struct cli_call cli_call;

typedef struct {
    const char *name, *operands, *summary;
    int least_operands, most_operands;
    const cli_option *options[CLI_MAX_GROUPS]; /* besides those that every command takes */
    cli_outcome (*run)(const cli_call *call);
} cli_command;

struct cli_call {
    const cli_command *command;
    char **operands;
    int operand_count, option_count;
    const cli_option *options[CLI_MAX_OPTIONS];
    const char *values[CLI_MAX_OPTIONS];
};

extern const cli_command cli_devices, cli_search, cli_convert, cli_info, cli_bench, cli_kmeans, cli_knn_graph,
    cli_build;

/* Parses the arguments, of which the first is the command's name, and runs the command or prints its help. */
cli_outcome cli_run(const cli_command *command, int count, char **arguments);

/* The option's text: empty for a switch that was given, NULL for any option that was not. */
const char *cli_value(const cli_call *call, const char *name);

/* These leave `out` as it is if the option was not given. A list is one with commas, and `choices` ends with NULL. */
cli_outcome cli_integer(const cli_call *call, const char *name, int64_t least, int64_t most, int64_t *out);
cli_outcome cli_real(const cli_call *call, const char *name, double *out);
cli_outcome cli_choice(const cli_call *call, const char *name, const char *const *choices, int *out);

typedef struct {
    int count;
    int64_t items[CLI_MAX_LIST];
} cli_list;
cli_outcome cli_integer_list(const cli_call *call, const char *name, int64_t least, int64_t most, cli_list *out);

/* Fails if both were given. */
cli_outcome cli_exclusive(const cli_call *call, const char *first, const char *second);

/* The device that --device and --threads ask for. */
cli_outcome cli_open_device(const cli_call *call, raddle_device **out);

#endif
