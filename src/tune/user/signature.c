#include "tune/user/signature.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

static const struct {
    const char *name;
    int bytes;
} types[] = {{"float", 4}, {"double", 8}, {"i8", 1},  {"u8", 1},  {"u16", 2},      {"i32", 4},
             {"u32", 4},   {"int", 4},    {"i64", 8}, {"u64", 8}, {"rd_atomic", 4}};
enum { REAL_TYPES = 2 };

static bool is_word(const char *at, const char *word) {
    return rd_name_length(at) == strlen(word) && !strncmp(at, word, strlen(word));
}

/* Gives the end of the parameter. */
static const char *read_parameter(const char *at, rd_parameter *out) {
    bool is_compound = false; /* as "long int" is */
    for (; *at && *at != ',' && *at != ')'; at += rd_max((int64_t)rd_name_length(at), 1)) {
        out->is_buffer |= *at == '*';
        out->is_constant |= is_word(at, "const") && !out->is_buffer;
        is_compound |= is_word(at, "long") || is_word(at, "short");
        for (int i = 0; i < RD_COUNT(types); i++)
            if (is_word(at, types[i].name) && !is_compound)
                out->type = types[i].name, out->bytes = types[i].bytes, out->is_real = i < REAL_TYPES;
        if (rd_name_length(at)) (void)snprintf(out->name, sizeof out->name, "%.*s", (int)rd_name_length(at), at);
    }
    return at;
}

static raddle_status read_parameters(const rd_user_file *file, const char *at, rd_signature *out) {
    at = rd_skip_blanks(at);
    if (is_word(at, "void")) at = *rd_skip_blanks(at + 4) == ')' ? ")" : at;
    while (*at && *at != ')') {
        if (out->count == RD_MAX_ARGUMENTS)
            return rd_fail_at(file, at, "a kernel may have %d parameters", RD_MAX_ARGUMENTS);
        at = read_parameter(at, &out->parameters[out->count++]);
        at += *at == ',';
    }
    return RADDLE_OK;
}

raddle_status rd_signature_read(const rd_user_file *file, const char *name, size_t length, rd_signature *out) {
    *out = (rd_signature){0};
    if (length >= sizeof out->name)
        return rd_fail(RADDLE_INVALID, "a kernel's name may have %zu characters", sizeof out->name - 1);
    memcpy(out->name, name, length);
    for (const char *at = strstr(file->code, "RD_KERNEL"); at; at = strstr(at, "RD_KERNEL")) {
        at = rd_skip_blanks(rd_skip_parentheses(rd_skip_blanks(at + rd_name_length(at))));
        if (!is_word(at, "void")) continue;
        at = rd_skip_blanks(at + strlen("void"));
        if (is_word(at, out->name) && *rd_skip_blanks(at + length) == '(')
            return read_parameters(file, rd_skip_blanks(at + length) + 1, out);
    }
    return rd_fail(RADDLE_BAD_FILE, "%s: it has no RD_KERNEL(threads) void %s(...)", file->path, out->name);
}
