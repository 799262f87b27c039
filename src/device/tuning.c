#include "device/tuning.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#include "io/file.h"

#define BLANKS " \t\r"

enum { LONGEST_LINE = 2048 };

/* How closely a section fits the device. */
typedef enum { OTHER_DEVICE, EVERY_DEVICE, SAME_VENDOR, SAME_ARCHITECTURE, SAME_MODEL } closeness;

char *rd_read_user_tuning(void) {
    char *path = rd_user_path("RADDLE_TUNING", "XDG_CONFIG_HOME", ".config", "raddle/tuning.txt");
    rd_bytes text = {0};
    if (path) (void)rd_file_read(path, &text);
    free(path);
    return (char *)text.data;
}

static bool same(const char *a, const char *b) { return a && strcasecmp(a, b) == 0; }

/* `line` is what follows the "[" of "[cuda architecture sm_90]". */
static closeness read_section(char *line, const rd_tuning_key *key) {
    char *end = strrchr(line, ']'), *rest;
    if (!end) return OTHER_DEVICE;
    while (end > line && strchr(BLANKS, end[-1])) end--;
    *end = '\0';
    const char *backend = strtok_r(line, BLANKS, &rest);
    if (!same(backend, key->backend) && !same(backend, "any")) return OTHER_DEVICE;
    const char *kind = strtok_r(NULL, BLANKS, &rest);
    if (!kind) return EVERY_DEVICE;
    const char *name = rest + strspn(rest, BLANKS);
    if (same(kind, "model") && same(name, key->device->model)) return SAME_MODEL;
    if (same(kind, "architecture") && *name && same(name, key->device->architecture)) return SAME_ARCHITECTURE;
    return same(kind, "vendor") && same(name, key->device->vendor) ? SAME_VENDOR : OTHER_DEVICE;
}

static bool read_whole_number(const char *word, long *value) {
    char *end;
    if (!word) return false;
    *value = strtol(word, &end, 10);
    return end != word && !*end;
}

/* Applies "kernel version precision class NAME=VALUE...". Gives 1 to 4, more for a closer fit; 0 if it is no use. */
static int read_entry(char *line, const rd_tuning_key *key, rd_tunables *tunables) {
    char *rest;
    long number;
    line[strcspn(line, "#")] = '\0';
    if (!same(strtok_r(line, BLANKS, &rest), key->kernel)) return 0;
    if (!read_whole_number(strtok_r(NULL, BLANKS, &rest), &number) || number != tunables->version) return 0;
    const char *precision = strtok_r(NULL, BLANKS, &rest), *size_class = strtok_r(NULL, BLANKS, &rest);
    const bool same_precision = same(precision, key->precision), same_class = same(size_class, key->size_class);
    if (!(same_precision || same(precision, "any")) || !(same_class || same(size_class, "any"))) return 0;
    for (const char *word; (word = strtok_r(NULL, BLANKS, &rest));) {
        const size_t length = strcspn(word, "=");
        if (!word[length] || !read_whole_number(word + length + 1, &number) ||
            !rd_tunables_set(tunables, word, length, number))
            return 0;
    }
    return 1 + 2 * same_precision + same_class;
}

/* Of entries that fit equally the last wins, so a file can be updated by appending to it. */
static bool look_in(const char *text, const rd_tuning_key *key, const rd_tunables *defaults, rd_tunables *best) {
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    closeness section = OTHER_DEVICE;
    int best_merit = 0;
    if (strncmp(text, byte_order_mark, 3) == 0) text += 3;
    for (size_t length; *text; text += length + (text[length] != '\0')) {
        text += strspn(text, BLANKS);
        length = strcspn(text, "\r\n");
        if (length >= LONGEST_LINE) continue;
        if (*text != '[' && (section == OTHER_DEVICE || strncasecmp(text, key->kernel, strlen(key->kernel)) != 0))
            continue;
        char line[LONGEST_LINE];
        (void)snprintf(line, sizeof line, "%.*s", (int)length, text);
        if (*line == '[') {
            section = read_section(line + 1, key);
            continue;
        }
        rd_tunables entry = *defaults;
        const int fit = read_entry(line, key, &entry), merit = 8 * (int)section + fit;
        if (fit && merit >= best_merit) {
            best_merit = merit;
            *best = entry;
        }
    }
    return best_merit > 0;
}

bool rd_look_up_tuning(const char *user, const char *shipped, const rd_tuning_key *key, rd_tunables *tunables) {
    const rd_tunables defaults = *tunables;
    return (user && look_in(user, key, &defaults, tunables)) || (shipped && look_in(shipped, key, &defaults, tunables));
}
