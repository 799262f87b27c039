#include "tune/clblast.h"

#include <jansson.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { MOST_SHARED = 3, LONGEST_NAME = 255, LONGEST_NOTE = 8192 };

#define SKIPPED " is skipped: "
#define GAPS " \t\r\n;#" /* to a heading, all of these end a word */

/* The families whose parameters mean what a kernel of ours means by its own. */
typedef struct {
    const char *name, *kernel;
    const char *parameters[MOST_SHARED][2]; /* theirs and ours */
} family;

static const family families[] = {{"xger", "ger", {{"WGS1", "WIDTH"}, {"WGS2", "HEIGHT"}, {"WPT", "WORK"}}}};

static const char *const precisions[][2] = {
    {"16", "f16"}, {"32", "f32"}, {"64", "f64"}, {"3232", "c32"}, {"6464", "c64"}};

/* Parts of the drivers' names for their makers, and the words that `raddle devices` prints for them. */
static const char *const vendors[][2] = {
    {"nvidia", "nvidia"}, {"amd", "amd"}, {"advanced micro", "amd"}, {"intel", "intel"}, {"arm", "arm"}};

static const char *text_of(const json_t *object, const char *key) {
    const char *text = json_string_value(json_object_get(object, key));
    return text ? text : "";
}

static bool is_blank(const char *name) { return !name[strspn(name, GAPS)]; }

static void write_condition(FILE *to, const char *start, const char *name) {
    if (is_blank(name)) return;
    (void)fputs(start, to);
    name += strspn(name, GAPS);
    for (int i = 0; name[i] && i < LONGEST_NAME; i++) (void)fputc(strchr(GAPS, name[i]) ? ' ' : name[i], to);
}

static void write_heading(FILE *to, const json_t *root) {
    const char *vendor = text_of(root, "device_vendor"), *given = text_of(root, "clblast_device_architecture");
    for (int i = 0; i < CLI_COUNT(vendors); i++)
        if (strcasestr(vendor, vendors[i][0])) vendor = vendors[i][1];
    write_condition(to, "[opencl model ", text_of(root, "device"));
    const char *dot = strchr(given, '.');
    char architecture[64] = "";
    if (!strncmp(given, "SM", 2) && dot)
        (void)snprintf(architecture, sizeof architecture, "sm_%.*s%s", (int)(dot - given - 2), given + 2, dot + 1);
    /* Ours is known only where the driver names the device by it. */
    if (!strncmp(text_of(root, "device"), "gfx", 3))
        (void)snprintf(architecture, sizeof architecture, "%.*s", (int)strcspn(text_of(root, "device"), ": "),
                       text_of(root, "device"));
    write_condition(to, "; architecture ", architecture);
    write_condition(to, "; vendor ", vendor);
    (void)fprintf(to, "; type %s]\n", strcasecmp(text_of(root, "device_type"), "GPU") ? "cpu" : "gpu");
}

/* NaN for what is none, even in quotes. */
static double number_of(const json_t *object, const char *key) {
    const json_t *value = json_object_get(object, key);
    if (json_is_number(value)) return json_number_value(value);
    char *end;
    const double number = strtod(text_of(object, key), &end);
    return *end || !*text_of(object, key) ? NAN : number;
}

static double parameter_of(const json_t *result, const char *name) {
    return number_of(json_object_get(result, "parameters"), name);
}

/* The library refuses what is unfit, and `explain` then says why. */
static void write_result(FILE *to, const family *shared, const char *precision, const json_t *result) {
    (void)fprintf(to, "%s any %s any", shared->kernel, precision);
    for (int i = 0; i < MOST_SHARED; i++)
        (void)fprintf(to, " %s=%.17g", shared->parameters[i][1], parameter_of(result, shared->parameters[i][0]));
    (void)fprintf(to, " : %.9g ms\n", number_of(result, "time"));
}

/* Its text has a heading, and then result N on line N + 1. */
typedef struct {
    const char *path;
    const json_t *results;
    const family *shared;
    const raddle_tune_options *caller;
    char *text;
} translation;

#define APPEND(note, ...) ((void)snprintf((note) + strlen(note), LONGEST_NOTE - strlen(note), __VA_ARGS__))

static void append_in_their_names(char *note, const family *shared, const char *text) {
    while (*text) {
        int i = 0;
        while (i < MOST_SHARED && strncmp(text, shared->parameters[i][1], strlen(shared->parameters[i][1])) != 0) i++;
        if (i < MOST_SHARED) APPEND(note, "%s", shared->parameters[i][0]);
        else APPEND(note, "%c", *text);
        text += i < MOST_SHARED ? strlen(shared->parameters[i][1]) : 1;
    }
}

static void explain(char *note, const family *shared, const json_t *result, const char *librarys_reason) {
    const char *unfit = NULL, *gap = " (";
    for (int i = 0; i < MOST_SHARED; i++) {
        const double value = parameter_of(result, shared->parameters[i][0]);
        if (!isnan(value)) APPEND(note, "%s%s=%.15g", gap, shared->parameters[i][0], value), gap = ", ";
        if (!unfit && !(fabs(value) <= INT32_MAX && value == (int32_t)value)) unfit = shared->parameters[i][0];
    }
    const double time = number_of(result, "time");
    APPEND(note, "%s" SKIPPED, *gap == ',' ? ")" : "");
    if (unfit) APPEND(note, "its \"parameters\" need a whole number for \"%s\"", unfit);
    else if (!(time > 0 && isfinite(time))) APPEND(note, "it needs a \"time\" above 0");
    else append_in_their_names(note, shared, librarys_reason);
}

/* The library's note is "PATH: line N is skipped: REASON", of a text that the user has never seen. */
static void reword(void *context, const char *librarys) {
    const translation *it = context;
    const char *after_path = librarys + strnlen(librarys, strlen(it->path)), *reason = strstr(after_path, SKIPPED);
    const long line = reason ? strtol(after_path + strlen(": line "), NULL, 10) : 0;
    char note[LONGEST_NOTE] = "";
    if (!reason) {
        APPEND(note, "%s", librarys);
    } else if (line == 1) {
        APPEND(note, "%s: the name of its \"device\" or \"device_vendor\" cannot be read", it->path);
    } else {
        APPEND(note, "%s: result %ld", it->path, line - 1);
        explain(note, it->shared, json_array_get(it->results, (size_t)line - 2), reason + strlen(SKIPPED));
    }
    it->caller->note(it->caller->context, note);
}

static cli_outcome translate(const json_t *root, translation *out) {
    const char *path = out->path;
    const json_t *results = json_object_get(root, "results");
    const char *name = text_of(root, "kernel_family"), *precision = NULL;
    if (!json_is_array(results) || !*name || is_blank(text_of(root, "device")))
        return cli_fail("%s: it lacks the \"kernel_family\", \"device\" or \"results\" of CLBlast's tuners", path);
    const family *shared = NULL;
    for (int i = 0; i < CLI_COUNT(families); i++)
        if (!strcasecmp(name, families[i].name)) shared = &families[i];
    if (!shared)
        return cli_fail("%s: no kernel of Raddle's has the parameters of CLBlast's %s, only of its xger", path, name);
    for (int i = 0; i < CLI_COUNT(precisions); i++)
        if (!strcmp(text_of(root, "precision"), precisions[i][0])) precision = precisions[i][1];
    if (!precision)
        return cli_fail("%s: its \"precision\" is not one of \"16\", \"32\", \"64\", \"3232\" and \"6464\"", path);
    out->results = results, out->shared = shared;
    size_t size;
    FILE *to = open_memstream(&out->text, &size);
    if (!to) return cli_fail("out of memory");
    write_heading(to, root);
    for (size_t i = 0; i < json_array_size(results); i++)
        write_result(to, shared, precision, json_array_get(results, i));
    return fclose(to) ? cli_fail("out of memory") : CLI_OK;
}

cli_outcome cli_import_clblast(const char *path, const char *json, int64_t *imported,
                               const raddle_tune_options *options) {
    json_error_t error;
    json_t *root = json_loads(json, 0, &error);
    translation it = {.path = path, .caller = options};
    const raddle_tune_options rewording = {.size = sizeof rewording, .note = reword, .context = &it};
    cli_outcome outcome = root ? translate(root, &it) : cli_fail("%s: line %d: %s", path, error.line, error.text);
    if (outcome == CLI_OK) outcome = cli_library(raddle_tuning_import(it.text, path, imported, &rewording));
    free(it.text);
    json_decref(root);
    return outcome;
}
