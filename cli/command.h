/* What a command is, and how it reads its arguments. A command is one file, and one line of the table in main.c. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "outcome.h"

enum { CLI_MAX_OPTIONS = 48, CLI_MAX_GROUPS = 12, CLI_MAX_LIST = 32 };

/* A list of these ends with one that has no name. */
typedef struct {
    const char *name;  /* without the dashes */
    char letter;       /* 0 if it has no short form */
    const char *value; /* what the help calls it; NULL for a switch. One that ends with "..." may be given again. */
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
    int repeat_count;
    const char *repeats[CLI_MAX_LIST]; /* every value of the command's one option that may be given again */
};

extern const cli_command cli_devices, cli_search, cli_convert, cli_info, cli_bench, cli_kmeans, cli_knn_graph,
    cli_graph, cli_track, cli_build, cli_tune;

extern const cli_command cli_ordering;

/* A whole program of these commands, which end with NULL. */
cli_outcome cli_dispatch(const cli_command *const *commands, int count, char **arguments);

/* Parses the arguments, of which the first is the command's name, and runs the command or prints its help. */
cli_outcome cli_run(const cli_command *command, int count, char **arguments);

/* The option's text: empty for a switch that was given, NULL for any option that was not. */
const char *cli_value(const cli_call *call, const char *name);

/* These leave `out` as it is if the option was not given. A list is one with commas, and `choices` ends with NULL. */
cli_outcome cli_integer(const cli_call *call, const char *name, int64_t least, int64_t most, int64_t *out);
cli_outcome cli_real(const cli_call *call, const char *name, double *out);
cli_outcome cli_bytes(const cli_call *call, const char *name, int64_t *out); /* such as 500MB or 1.5GiB */
cli_outcome cli_choice(const cli_call *call, const char *name, const char *const *choices, int *out);

typedef struct {
    int count;
    int64_t items[CLI_MAX_LIST];
} cli_list;
cli_outcome cli_integer_list(const cli_call *call, const char *name, int64_t least, int64_t most, cli_list *out);

typedef struct {
    int count;
    double items[CLI_MAX_LIST];
} cli_reals;

/* Numbers from `least` to `most`, of which there may be `most_count`. */
cli_outcome cli_real_list(const cli_call *call, const char *name, double least, double most, int most_count,
                          cli_reals *out);

/* Fails if any of the options was given. `reason` follows its name in the message. */
cli_outcome cli_forbid(const cli_call *call, const cli_option *options, const char *reason);

/* Fails if both were given. */
cli_outcome cli_exclusive(const cli_call *call, const char *first, const char *second);

#define CLI_MEMORY_OPTION                                                                                              \
    { "memory", 0, "SIZE", "the most that the device may hold, such as 500MB or 2GiB; the rest stays on the host" }

/* The device that --device, --threads and any --memory ask for. */
cli_outcome cli_open_device(const cli_call *call, raddle_device **out);

#endif
