#include "device/requirements.h"

#include <string.h>

enum { DEEPEST_MACRO = 8, MOST_EXPANSIONS = 256 /* macros that each name the next many times would take years */ };

static bool starts_with(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

static int find_macro(const rd_requirements *all, const char *name, size_t length) {
    for (int i = 0; i < all->macro_count; i++)
        if (all->macros[i].length == length && !strncmp(all->macros[i].name, name, length)) return i;
    return -1;
}

static void note_macro(rd_requirements *all, const char *name, bool is_conditional) {
    const size_t length = rd_name_length(name);
    const int earlier = find_macro(all, name, length);
    if (earlier >= 0) all->macros[earlier].is_plain = false;
    if (earlier >= 0 || all->macro_count == RD_MAX_MACROS) return;
    all->macros[all->macro_count].name = name;
    all->macros[all->macro_count].length = length;
    all->macros[all->macro_count++].is_plain = !is_conditional && name[length] == ' ';
}

/* "#ifndef NAME", and then "#define NAME" with nothing after it. */
static bool is_include_guard(const char *line) {
    if (!starts_with(line, "#ifndef ")) return false;
    const char *name = line + strlen("#ifndef ");
    const size_t length = rd_name_length(name);
    if (!starts_with(name + length, "\n#define ")) return false;
    const char *defined = name + length + strlen("\n#define ");
    return !strncmp(name, defined, length) && defined[length] == '\n';
}

void rd_requirements_read(const char *text, rd_requirements *out) {
    out->count = out->macro_count = 0;
    int conditionals = 0;
    for (const char *line = text; *line; line += strcspn(line, "\n"), line += *line == '\n') {
        if (starts_with(line, "#if")) conditionals += conditionals || !is_include_guard(line);
        else if (starts_with(line, "#endif")) conditionals -= conditionals > 0;
        else if (starts_with(line, "#define ")) note_macro(out, line + strlen("#define "), conditionals > 0);
        else if (starts_with(line, "RD_REQUIRE(") && !conditionals && out->count < RD_MAX_REQUIREMENTS)
            out->conditions[out->count++] = line + strlen("RD_REQUIRE(");
    }
}

typedef struct {
    const rd_requirements *requirements;
    const rd_tunables *values;
    int depth, *expansions;
} scope;

/* A macro is pasted as text, so it has a value of its own only if it is one word or in parentheses. */
static const char *operand_of(const char *body, char copy[256]) {
    body += strspn(body, " ");
    size_t length = rd_name_length(body) + strspn(body, "0123456789");
    for (int open = 0; *body == '(' && body[length] && (open || !length); length++)
        open += (body[length] == '(') - (body[length] == ')');
    const char *rest = body + length + strspn(body + length, " \t\r");
    const bool is_all = *rest == '\n' || !*rest || starts_with(rest, "/*") || starts_with(rest, "//");
    if (!is_all || length > 255) length = 0;
    memcpy(copy, body, length);
    copy[length] = '\0';
    return copy;
}

static rd_integer value_in_scope(void *context, const char *name, size_t length) {
    const scope *outer = context;
    const int parameter = rd_tunables_find(outer->values, name, length);
    if (parameter >= 0 && !strncmp(outer->values->list[parameter].name, name, length))
        return (rd_integer){true, outer->values->list[parameter].value};
    const int macro = find_macro(outer->requirements, name, length);
    if (macro < 0 || !outer->requirements->macros[macro].is_plain || outer->depth == DEEPEST_MACRO ||
        *outer->expansions == MOST_EXPANSIONS)
        return (rd_integer){false, 0};
    ++*outer->expansions;
    char copy[256];
    const char *body = operand_of(outer->requirements->macros[macro].name + length, copy);
    return rd_evaluate(&body, value_in_scope,
                       &(scope){outer->requirements, outer->values, outer->depth + 1, outer->expansions});
}

rd_integer rd_value_of_name(const rd_requirements *requirements, const rd_tunables *values, const char *name,
                            size_t length) {
    return value_in_scope(&(scope){requirements, values, 0, &(int){0}}, name, length);
}

const char *rd_broken_requirement(const rd_requirements *requirements, const rd_tunables *values) {
    for (int i = 0; i < requirements->count; i++) {
        const char *end = requirements->conditions[i];
        const rd_integer holds = rd_evaluate(&end, value_in_scope, &(scope){requirements, values, 0, &(int){0}});
        if (holds.is_known && !holds.value && *end == ')') return requirements->conditions[i];
    }
    return NULL;
}
