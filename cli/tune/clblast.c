#include "tune/clblast.h"

#include <jansson.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

enum { MOST_SHARED = 3 };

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

static void write_condition(FILE *to, const char *start, const char *name) {
    if (!name[strspn(name, " ")]) return;
    (void)fputs(start, to);
    for (; *name; name++) (void)fputc(strchr(";#\r\n", *name) ? ' ' : *name, to);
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

/* What is no number becomes a word, which the library refuses with the number of its line. */
static void write_number(FILE *to, const json_t *value) {
    const char *text = json_string_value(value);
    if (json_is_number(value)) (void)fprintf(to, "%.9g", json_number_value(value));
    else (void)fputs(text && *text && !text[strspn(text, "0123456789.eE+-")] ? text : "missing", to);
}

static void write_result(FILE *to, const family *shared, const char *precision, const json_t *result) {
    (void)fprintf(to, "%s any %s any", shared->kernel, precision);
    for (int i = 0; i < MOST_SHARED && shared->parameters[i][0]; i++) {
        const json_t *value = json_object_get(json_object_get(result, "parameters"), shared->parameters[i][0]);
        (void)fprintf(to, " %s=", shared->parameters[i][1]);
        write_number(to, value);
    }
    (void)fputs(" : ", to);
    write_number(to, json_object_get(result, "time"));
    (void)fputs(" ms\n", to);
}

static cli_outcome translate(const char *path, const json_t *root, char **out) {
    const json_t *results = json_object_get(root, "results");
    const char *name = text_of(root, "kernel_family"), *precision = NULL;
    if (!json_is_array(results) || !*name || !*text_of(root, "device"))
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
    size_t size;
    FILE *to = open_memstream(out, &size);
    if (!to) return cli_fail("out of memory");
    write_heading(to, root);
    for (size_t i = 0; i < json_array_size(results); i++)
        write_result(to, shared, precision, json_array_get(results, i));
    return fclose(to) ? cli_fail("out of memory") : CLI_OK;
}

cli_outcome cli_translate_clblast(const char *path, const char *json, char **out) {
    *out = NULL;
    json_error_t error;
    json_t *root = json_loads(json, 0, &error);
    const cli_outcome outcome =
        root ? translate(path, root, out) : cli_fail("%s: line %d: %s", path, error.line, error.text);
    json_decref(root);
    return outcome;
}
