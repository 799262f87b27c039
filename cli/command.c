#include "command.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <math.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "report.h"
#include "team.h"

enum { FIRST_LONG_CODE = 256, MOST_THREADS = 4096 };

static const cli_option common_options[] = {
    {"device", 0, "NAME", "cpu, cuda[:N] or opencl[:N] (default: $RADDLE_DEVICE, else the best GPU, else cpu)"},
    {"threads", 0, "N", "host threads (default: one for each CPU)"},
    {"json", 0, NULL, "print a JSON summary in place of the rows"},
    {"help", 'h', NULL, "print this help"},
    {0}};

static void add_options(cli_call *call, const cli_option *options) {
    for (; options && options->name && call->option_count < CLI_MAX_OPTIONS; options++)
        call->options[call->option_count++] = options;
}

/* An option whose name is its letter has no long form. */
static const char *dashes(const char *name) { return name[1] ? "--" : "-"; }

static void print_help(const cli_call *call) {
    const cli_command *command = call->command;
    printf("%s\n\nUsage: %s %s%s%s [OPTIONS]\n\nOptions:\n", command->summary, cli_program, command->name,
           *command->operands ? " " : "", command->operands);
    for (int i = 0; i < call->option_count; i++) {
        const cli_option *option = call->options[i];
        int width = option->letter && option->name[1] ? printf("  -%c, ", option->letter) : printf("  ");
        width += printf("%s%s %s", dashes(option->name), option->name, option->value ? option->value : "");
        printf("%*s%s\n", (int)cli_max(26 - width, 1), "", option->help);
    }
}

static int code_of(const cli_call *call, int number) {
    return call->options[number]->letter ? call->options[number]->letter : FIRST_LONG_CODE + number;
}

static int number_of(const cli_call *call, int code) {
    for (int i = 0; i < call->option_count; i++)
        if (code_of(call, i) == code) return i;
    return -1;
}

static cli_outcome refuse_option(const cli_call *call, const char *argument) {
    const int known = number_of(call, optopt);
    if (known < 0 && optopt) return cli_misuse("unknown option -%c", optopt);
    if (known < 0) return cli_misuse("unknown option %s", argument);
    const cli_option *option = call->options[known];
    return cli_misuse("%s%s %s", dashes(option->name), option->name,
                      option->value ? "needs a value" : "takes no value");
}

static cli_outcome parse(cli_call *call, int count, char **arguments) {
    struct option long_forms[CLI_MAX_OPTIONS + 1] = {{0}};
    char letters[2 * CLI_MAX_OPTIONS + 2] = ":", *letter = letters + 1;
    for (int i = 0; i < call->option_count; i++) {
        const cli_option *option = call->options[i];
        long_forms[i] =
            (struct option){option->name, option->value ? required_argument : no_argument, NULL, code_of(call, i)};
        if (option->letter) *letter++ = option->letter;
        if (option->letter && option->value) *letter++ = ':';
    }
    for (int code; (code = getopt_long(count, arguments, letters, long_forms, NULL)) != -1;) {
        const int number = number_of(call, code);
        if (number < 0) return refuse_option(call, arguments[optind - 1]);
        const char *name = call->options[number]->name;
        const char *value = call->options[number]->value;
        if (value && strstr(value, "...")) {
            if (call->repeat_count == CLI_MAX_LIST)
                return cli_misuse("--%s is given over %d times", name, CLI_MAX_LIST);
            call->repeats[call->repeat_count++] = optarg;
        } else if (value && call->values[number]) return cli_misuse("%s%s is given twice", dashes(name), name);
        call->values[number] = value ? optarg : "";
    }
    call->operands = arguments + optind;
    call->operand_count = count - optind;
    return CLI_OK;
}

static cli_outcome parse_and_run(cli_call *call, int count, char **arguments) {
    const cli_command *command = call->command;
    CLI_TRY(parse(call, count, arguments));
    if (cli_value(call, "help")) {
        print_help(call);
        return CLI_OK;
    }
    if (call->operand_count < command->least_operands)
        return cli_misuse("%s needs %s", command->name, command->operands);
    if (call->operand_count > command->most_operands)
        return cli_misuse("unexpected argument \"%s\"", call->operands[command->most_operands]);
    int64_t threads;
    CLI_TRY(cli_integer(call, "threads", 1, MOST_THREADS, &threads));
    CLI_TRY(cli_report_begin(cli_value(call, "json") != NULL));
    return cli_report_end(command->run(call));
}

cli_outcome cli_run(const cli_command *command, int count, char **arguments) {
    cli_call call = {.command = command};
    for (int group = 0; group < CLI_MAX_GROUPS; group++) add_options(&call, command->options[group]);
    add_options(&call, common_options);
    const cli_outcome outcome = parse_and_run(&call, count, arguments);
    if (outcome == CLI_USAGE) cli_note("See `%s %s --help`.", cli_program, command->name);
    return outcome;
}

const char *cli_value(const cli_call *call, const char *name) {
    for (int i = 0; i < call->option_count; i++)
        if (strcmp(call->options[i]->name, name) == 0) return call->values[i];
    return NULL;
}

/* Gives the end of the number at `text`, or NULL if there is none in range. */
static const char *read_integer(const char *text, int64_t least, int64_t most, int64_t *out) {
    char *end;
    errno = 0;
    *out = strtoll(text, &end, 10);
    return end == text || errno || *out < least || *out > most ? NULL : end;
}

static cli_outcome refuse_integer(const char *name, const char *text, const char *kind, int64_t least, int64_t most) {
    if (most == INT64_MAX)
        return cli_misuse("%s%s is \"%s\"; it must be %s from %" PRId64 " up", dashes(name), name, text, kind, least);
    return cli_misuse("%s%s is \"%s\"; it must be %s from %" PRId64 " to %" PRId64, dashes(name), name, text, kind,
                      least, most);
}

cli_outcome cli_integer(const cli_call *call, const char *name, int64_t least, int64_t most, int64_t *out) {
    const char *text = cli_value(call, name);
    if (!text) return CLI_OK;
    const char *end = read_integer(text, least, most, out);
    return end && !*end ? CLI_OK : refuse_integer(name, text, "a whole number", least, most);
}

cli_outcome cli_integer_list(const cli_call *call, const char *name, int64_t least, int64_t most, cli_list *out) {
    const char *text = cli_value(call, name), *at = text;
    if (!text) return CLI_OK;
    for (out->count = 0; out->count < CLI_MAX_LIST; at++) {
        at = read_integer(at, least, most, &out->items[out->count++]);
        if (at && !*at) return CLI_OK;
        if (!at || *at != ',') return refuse_integer(name, text, "a list, with commas, of whole numbers", least, most);
    }
    return cli_misuse("%s%s has more than %d values", dashes(name), name, CLI_MAX_LIST);
}

cli_outcome cli_real(const cli_call *call, const char *name, double *out) {
    const char *text = cli_value(call, name);
    if (!text) return CLI_OK;
    char *end;
    *out = strtod(text, &end);
    if (end != text && !*end && !isnan(*out)) return CLI_OK;
    return cli_misuse("%s%s is \"%s\"; it must be a number, such as 0.5", dashes(name), name, text);
}

static cli_outcome refuse_reals(const char *name, const char *text, bool is_list, double least, double most) {
    const char *kind = is_list ? "a list, with commas, of numbers" : "a number";
    if (isinf(most)) return cli_misuse("--%s is \"%s\"; it must be %s from %g up", name, text, kind, least);
    return cli_misuse("--%s is \"%s\"; it must be %s from %g to %g", name, text, kind, least, most);
}

cli_outcome cli_real_list(const cli_call *call, const char *name, double least, double most, int most_count,
                          cli_reals *out) {
    const char *text = cli_value(call, name);
    if (!text) return CLI_OK;
    out->count = 0;
    for (const char *at = text; out->count < most_count;) {
        char *end;
        const double value = out->items[out->count++] = strtod(at, &end);
        if (end == at || !isfinite(value) || value < least || value > most) break;
        if (!*end) return CLI_OK;
        if (*end != ',') break;
        if (out->count == CLI_MAX_LIST) return cli_misuse("--%s has more than %d values", name, CLI_MAX_LIST);
        at = end + 1;
    }
    return refuse_reals(name, text, most_count > 1, least, most);
}

/* The bytes that a unit such as "B", "M", "MB" or "MiB" stands for; 0 if it is none. */
static double unit_bytes(const char *unit) {
    static const char prefixes[] = "KMGT";
    if (!*unit || strcasecmp(unit, "B") == 0) return 1;
    const char *prefix = strchr(prefixes, toupper((unsigned char)*unit));
    if (!prefix) return 0;
    const double power = (double)(prefix - prefixes + 1);
    if (!unit[1] || strcasecmp(unit + 1, "B") == 0) return pow(1000, power);
    return strcasecmp(unit + 1, "i") == 0 || strcasecmp(unit + 1, "iB") == 0 ? pow(1024, power) : 0;
}

cli_outcome cli_bytes(const cli_call *call, const char *name, int64_t *out) {
    const char *text = cli_value(call, name);
    if (!text) return CLI_OK;
    char *unit;
    const double number = strtod(text, &unit), bytes = number * unit_bytes(unit + strspn(unit, " "));
    if (!(bytes >= 1 && bytes < 0x1p63))
        return cli_misuse("--%s is \"%s\"; it must be a size, such as 500MB or 1.5GiB", name, text);
    *out = llround(bytes);
    return CLI_OK;
}

cli_outcome cli_choice(const cli_call *call, const char *name, const char *const *choices, int *out) {
    const char *text = cli_value(call, name);
    if (!text) return CLI_OK;
    char list[512] = "";
    for (int i = 0; choices[i]; i++) {
        if (strcasecmp(text, choices[i]) == 0) {
            *out = i;
            return CLI_OK;
        }
        const char *joint = choices[i + 1] ? ", " : " or ";
        (void)snprintf(list + strlen(list), sizeof list - strlen(list), "%s%s", i == 0 ? "" : joint, choices[i]);
    }
    return cli_misuse("%s%s is \"%s\"; it must be %s", dashes(name), name, text, list);
}

cli_outcome cli_forbid(const cli_call *call, const cli_option *options, const char *reason) {
    for (; options->name; options++)
        if (cli_value(call, options->name)) return cli_misuse("%s%s %s", dashes(options->name), options->name, reason);
    return CLI_OK;
}

cli_outcome cli_exclusive(const cli_call *call, const char *first, const char *second) {
    if (!cli_value(call, first) || !cli_value(call, second)) return CLI_OK;
    return cli_misuse("give %s%s or %s%s, not both", dashes(first), first, dashes(second), second);
}

cli_outcome cli_open_device(const cli_call *call, raddle_device **out) {
    int64_t threads = 0, memory_bytes = 0;
    CLI_TRY(cli_integer(call, "threads", 1, MOST_THREADS, &threads));
    CLI_TRY(cli_bytes(call, "memory", &memory_bytes));
    const raddle_device_options options = {
        .size = sizeof options, .threads = (uint32_t)threads, .memory_bytes = memory_bytes};
    return cli_team_device(cli_value(call, "device"), &options, out);
}
