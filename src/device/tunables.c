#include "device/tunables.h"

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/memory.h"
#include "device/expression.h"

#define BLANKS " \t\n"

static const char *after(const char *text, const char *prefix) {
    return strncmp(text, prefix, strlen(prefix)) == 0 ? text + strlen(prefix) : NULL;
}

static bool read_number(const char **text, int32_t *out) {
    char *end;
    const long value = strtol(*text, &end, 10);
    if (end == *text || value < INT32_MIN || value > INT32_MAX) return false;
    *text = end + strspn(end, BLANKS);
    *out = (int32_t)value;
    return true;
}

/* A value that is repeated, as the default often is, counts once. */
static bool add_choice(rd_tunable *tunable, int32_t value) {
    for (int choice = 0; choice < tunable->choice_count; choice++)
        if (tunable->choices[choice] == value) return true;
    if (tunable->choice_count == RD_MAX_CHOICES) return false;
    tunable->choices[tunable->choice_count++] = value;
    return true;
}

static bool read_declaration(const char *text, bool is_compiled, rd_tunables *tunables) {
    text += strspn(text, BLANKS);
    const size_t length = strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_");
    if (length == 0 || length != rd_name_length(text) || length >= RD_TUNABLE_NAME_BYTES ||
        tunables->count == RD_MAX_TUNABLES || rd_tunables_find(tunables, text, length) >= 0)
        return false;
    rd_tunable *tunable = &tunables->list[tunables->count++];
    memcpy(tunable->name, text, length);
    tunable->is_compiled = is_compiled;
    for (text += length + strspn(text + length, BLANKS); *text == ',';) {
        int32_t value;
        text++;
        if (!read_number(&text, &value) || !add_choice(tunable, value)) return false;
    }
    tunable->value = tunable->choices[0];
    return *text == ')' && tunable->choice_count > 0;
}

raddle_status rd_tunables_read(const rd_source *source, rd_tunables *out) {
    memset(out, 0, sizeof *out);
    out->version = 1;
    for (const char *line = source->text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        const char *version = after(line, "RD_VERSION("), *tune = after(line, "RD_TUNE(");
        const char *setting = after(line, "RD_SETTING(");
        if (version && !(read_number(&version, &out->version) && out->version >= 0 && *version == ')'))
            return rd_fail(RADDLE_INVALID, "%s: cannot read \"%.*s\": a version is a whole number from 0", source->name,
                           (int)strcspn(line, "\n"), line);
        if ((tune && !read_declaration(tune, true, out)) || (setting && !read_declaration(setting, false, out)))
            return rd_fail(RADDLE_INVALID,
                           "%s: cannot read \"%.*s\": a file may declare %d parameters, each with a name of its own in "
                           "capitals and 1 to %d whole numbers",
                           source->name, (int)strcspn(line, "\n"), line, RD_MAX_TUNABLES, RD_MAX_CHOICES);
    }
    return RADDLE_OK;
}

void rd_tunables_erase(char *text) {
    for (char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        if (!after(line, "RD_VERSION(") && !after(line, "RD_TUNE(") && !after(line, "RD_SETTING(")) continue;
        const char *close = line + strcspn(line, ")");
        for (char *at = line; *at && at <= close; at++)
            if (*at != '\n') *at = ' ';
    }
}

int rd_tunables_find(const rd_tunables *tunables, const char *name, size_t length) {
    for (int at = 0; at < tunables->count; at++)
        if (strlen(tunables->list[at].name) == length && strncasecmp(tunables->list[at].name, name, length) == 0)
            return at;
    return -1;
}

bool rd_tunables_set(rd_tunables *tunables, const char *name, size_t length, long value) {
    const int at = rd_tunables_find(tunables, name, length);
    for (int choice = 0; at >= 0 && choice < tunables->list[at].choice_count; choice++)
        if (tunables->list[at].choices[choice] == value) {
            tunables->list[at].value = (int32_t)value;
            return true;
        }
    return false;
}

void rd_tunables_reset_compiled(rd_tunables *tunables) {
    for (int at = 0; at < tunables->count; at++)
        if (tunables->list[at].is_compiled) tunables->list[at].value = tunables->list[at].choices[0];
}

char *rd_tunables_define(const rd_tunables *tunables, const char *constants) {
    char lines[RD_MAX_TUNABLES * (RD_TUNABLE_NAME_BYTES + sizeof "#define  -2147483648\n")] = "";
    size_t used = 0;
    for (const rd_tunable *tunable = tunables->list; tunable < tunables->list + tunables->count; tunable++)
        if (tunable->is_compiled)
            used += (size_t)snprintf(lines + used, sizeof lines - used, "#define %s %d\n", tunable->name,
                                     (int)tunable->value);
    return rd_format("%s\n%s", constants, lines);
}
