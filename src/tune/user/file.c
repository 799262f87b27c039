#include "tune/user/file.h"

#include <ctype.h>
#include <string.h>

#include "base/error.h"
#include "base/hash.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "io/byte_order_mark.h"
#include "io/file.h"
#include "tune/collection.h"

enum { LONGEST_STEM = 64 };

/* The first few are for the tuner alone. */
static const char *const declarations[] = {"RD_LAUNCH",  "RD_REFERENCE",     "RD_LENGTH",  "RD_SIZE",
                                           "RD_RAGGED",  "RD_TUNE",          "RD_SETTING", "RD_VERSION",
                                           "RD_REQUIRE", "RD_DYNAMIC_SHARED"};
enum { TUNERS_DECLARATIONS = 5 };

static void blank(char *from, const char *end) {
    for (; from < end; from++)
        if (*from != '\n') *from = ' ';
}

static void unify_line_ends(char *text) {
    const char *from = text + rd_byte_order_mark_bytes(text, INT64_MAX);
    for (; *from; from++)
        if (*from != '\r') *text++ = *from;
        else if (from[1] != '\n') *text++ = '\n';
    *text = '\0';
}

static void blank_comments(char *at) {
    while (*at) {
        char *end = at + 1;
        if (*at == '"' || *at == '\'') {
            while (*end && *end != *at && *end != '\n') end += 1 + (*end == '\\' && end[1]);
            end += *end == *at;
        } else if (!strncmp(at, "//", 2)) blank(at, end = at + strcspn(at, "\n"));
        else if (!strncmp(at, "/*", 2) && strstr(at + 2, "*/")) blank(at, end = strstr(at + 2, "*/") + 2);
        at = end;
    }
}

const char *rd_skip_parentheses(const char *open) {
    int depth = 0;
    do depth += (*open == '(') - (*open == ')');
    while (*open && *++open && depth > 0);
    return open;
}

/* Brings each declaration to the form that the library's own have: "WORD(" at the start of a line, and no semicolon. */
static void tidy_declarations(char *code) {
    for (char *line = code; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        const char *word = line + strspn(line, " \t");
        const size_t length = rd_name_length(word);
        char *open = (char *)word + length + strspn(word + length, " \t");
        for (int i = 0; i < RD_COUNT(declarations) && *open == '('; i++) {
            if (strlen(declarations[i]) != length || strncmp(word, declarations[i], length) != 0) continue;
            char *end = (char *)rd_skip_parentheses(open), *inside = open + 1 + strspn(open + 1, " \t");
            if (*end == ';') *end = ' ';
            memmove(line, declarations[i], length);
            line[length] = '(';
            memmove(line + length + 1, inside, (size_t)(end - inside));
            memset(line + length + 1 + (end - inside), ' ', (size_t)(inside - line) - length - 1);
            break;
        }
    }
}

static const char *find_declaration(const char *code, const char *word, int number) {
    for (const char *at = strstr(code, word); at; at = strstr(at + 1, word))
        if ((at == code || at[-1] == '\n') && at[strlen(word)] == '(' && number-- == 0) return at + strlen(word) + 1;
    return NULL;
}

const char *rd_user_declaration(const rd_user_file *file, const char *word, int number) {
    return find_declaration(file->code, word, number);
}

/* Without RD_VERSION, any change but to comments and spacing makes another version. */
static char *text_for_compiler(const char *code) {
    uint64_t hash = 0;
    for (const char *at = code; *at; at++)
        if (!isspace((unsigned char)*at)) hash = rd_mix(hash + (unsigned char)*at);
    char *text = find_declaration(code, "RD_VERSION", 0) ? rd_format("%s\n", code)
                                                         : rd_format("%s\nRD_VERSION(%d)\n", code, (int)(hash >> 33));
    for (int i = 0; i < TUNERS_DECLARATIONS && text; i++)
        for (const char *inside; (inside = find_declaration(text, declarations[i], 0));)
            blank((char *)inside - 1 - strlen(declarations[i]), rd_skip_parentheses(inside - 1));
    return text;
}

static char *name_for(const char *path) {
    const char *slash = strrchr(path, '/'), *stem = slash ? slash + 1 : path, *dot = strrchr(stem, '.');
    const int64_t length = dot && dot != stem ? dot - stem : (int64_t)strlen(stem);
    char *name = rd_format(RD_USER_PREFIX "%.*s", (int)rd_min(length, LONGEST_STEM), stem);
    for (char *at = name ? name + strlen(RD_USER_PREFIX) : NULL; at && *at; at++)
        if (!isalnum((unsigned char)*at)) *at = '_';
    return name;
}

/* So that the compiler's messages name the user's file and its lines. */
static char *line_directive(const char *path) {
    char *directive = rd_format("#line 1 \"%s\"", path);
    for (char *at = directive ? strchr(directive, '"') + 1 : NULL; at && at[1]; at++)
        if (strchr("\"\\\n", *at)) *at = '_';
    return directive;
}

static raddle_status read_code(const char *path, char **out) {
    rd_bytes bytes;
    RD_TRY(rd_file_read(path, &bytes));
    *out = (char *)bytes.data;
    if ((int64_t)strlen(*out) == bytes.size) return RADDLE_OK;
    return rd_fail(RADDLE_BAD_FILE, "%s: it holds zero bytes, as UTF-16 does; save it as UTF-8", path);
}

raddle_status rd_user_file_read(const char *path, const char *text, rd_user_file *out) {
    *out = (rd_user_file){.path = rd_format("%s", path), .code = text ? rd_format("%s", text) : NULL};
    if (!text) RD_TRY(read_code(path, &out->code));
    if (!out->path || !out->code) return RADDLE_NO_MEMORY;
    unify_line_ends(out->code);
    blank_comments(out->code);
    tidy_declarations(out->code);
    out->source =
        (rd_source){.name = name_for(path), .text = text_for_compiler(out->code), .preamble = line_directive(path)};
    return out->source.name && out->source.text && out->source.preamble ? RADDLE_OK : RADDLE_NO_MEMORY;
}

void rd_user_file_free(rd_user_file *file) {
    free(file->path);
    free(file->code);
    free((char *)file->source.name);
    free((char *)file->source.text);
    free((char *)file->source.preamble);
}

void rd_user_file_blame(const rd_user_file *file, const char *at) {
    int line = 1;
    for (const char *c = file->code; c < at; c++) line += *c == '\n';
    rd_set_error("%s: line %d: %s", file->path, line, raddle_last_error());
}
