#include "tune/user/plan.h"

#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum { DEFAULT_BOUND = 100 };

#define LONGEST_BUFFER (INT64_C(1) << 40)

static bool is_name(const char *at, const char *name, size_t length) {
    return rd_name_length(at) == length && !strncmp(at, name, length);
}

/* Gives what follows "NAME," or NULL. */
static const char *after_name(const char *at) {
    const char *comma = rd_skip_blanks(at + rd_name_length(at));
    return rd_name_length(at) && *comma == ',' ? rd_skip_blanks(comma + 1) : NULL;
}

static rd_integer no_names(void *context, const char *name, size_t length) {
    (void)context, (void)name, (void)length;
    return (rd_integer){false, 0};
}

/* A real number or an integer expression, up to a comma or the closing parenthesis. */
static bool read_number(const char **at, rd_number *out) {
    const char *end = *at;
    const rd_integer whole = rd_evaluate(&end, no_names, NULL);
    *out = (rd_number){(double)whole.value, whole.value, true, 0};
    if (!whole.is_known || (*end != ',' && *end != ')')) {
        const size_t length = strspn(*at, "0123456789.eE+-");
        end = rd_skip_blanks(*at + length + strspn(*at + length, "fF"));
        if (!rd_number_read(*at, (int64_t)length, out)) return false;
    }
    *at = end;
    return *end == ',' || *end == ')';
}

/* Reads "NAME = NUMBER, ...)" as far as the name. Gives 1 if it is there, 0 if not, and -1 for bad syntax. */
static int find_assignment(const char *at, const char *name, size_t length, rd_number *out) {
    for (;; at = rd_skip_blanks(at + 1)) {
        const bool is_it = is_name(at, name, length);
        const char *sign = rd_skip_blanks(at + rd_name_length(at));
        if (!rd_name_length(at) || *sign != '=') return -1;
        at = rd_skip_blanks(sign + 1);
        if (!read_number(&at, out)) return -1;
        if (is_it || *at == ')') return is_it;
    }
}

/* What later sizes leave out is as in the first. */
static bool find_size(const rd_user_plan *plan, const rd_user_sizes *sizes, const char *name, size_t length,
                      rd_number *out) {
    return find_assignment(sizes->assignments, name, length, out) > 0 ||
           find_assignment(plan->sizes[0].assignments, name, length, out) > 0;
}

typedef struct {
    const rd_user_plan *plan;
    const rd_user_sizes *sizes;
    const rd_tunables *values; /* or NULL, where parameters may have no say */
} scope;

static rd_integer value_in_scope(void *context, const char *name, size_t length) {
    static const rd_tunables none;
    const scope *s = context;
    rd_number number;
    if (find_size(s->plan, s->sizes, name, length, &number)) return (rd_integer){number.is_integer, number.integer};
    return rd_value_of_name(&s->plan->space.requirements, s->values ? s->values : &none, name, length);
}

static raddle_status evaluate(scope *s, const char **at, int64_t least, int64_t most, int64_t *out) {
    const char *start = *at;
    const rd_integer result = rd_evaluate(at, value_in_scope, s);
    *out = result.value;
    if (result.is_known && (**at == ',' || **at == ')') && *out >= least && *out <= most) return RADDLE_OK;
    return rd_fail_at(&s->plan->file, start,
                      "at size %s, this must be a whole number from %" PRId64 " to %" PRId64 ", made of the sizes%s",
                      s->sizes->name, least, most, s->values ? " and parameters" : "");
}

raddle_status rd_user_groups(const rd_user_plan *plan, const rd_user_sizes *sizes, const rd_kernel *kernel,
                             int64_t *out) {
    rd_tunables values = plan->space.declared;
    for (int i = 0; kernel && i < values.count; i++)
        values.list[i].value = (int32_t)rd_kernel_parameter(kernel, values.list[i].name, 0);
    return evaluate(&(scope){plan, sizes, &values}, &(const char *){plan->groups}, 1, INT32_MAX, out);
}

static raddle_status read_length(const rd_user_plan *plan, int number, rd_user_sizes *sizes) {
    const char *name = plan->kernel.parameters[number].name, *at;
    int n = 0;
    while ((at = rd_user_declaration(&plan->file, "RD_LENGTH", n)) && !is_name(at, name, strlen(name))) n++;
    if (!at || !(at = after_name(at))) /* NOLINT(bugprone-assignment-in-if-condition) */
        return rd_fail(RADDLE_BAD_FILE, "%s: tuning needs RD_LENGTH(%s, elements)", plan->file.path, name);
    scope s = {plan, sizes, NULL};
    RD_TRY(evaluate(&s, &at, 1, LONGEST_BUFFER, &sizes->lengths[number]));
    sizes->bounds[number] = DEFAULT_BOUND;
    return *at++ == ',' ? evaluate(&s, &at, 1, INT64_MAX, &sizes->bounds[number]) : RADDLE_OK;
}

static raddle_status read_arguments(const rd_user_plan *plan, rd_user_sizes *sizes) {
    rd_number last;
    if (find_assignment(sizes->assignments, "", 0, &last) < 0)
        return rd_fail_at(&plan->file, sizes->assignments, "sizes are written NAME = NUMBER, with commas between");
    for (int i = 0; i < plan->kernel.count; i++) {
        const rd_parameter *parameter = &plan->kernel.parameters[i];
        if (parameter->is_buffer) RD_TRY(read_length(plan, i, sizes));
        else if (!find_size(plan, sizes, parameter->name, strlen(parameter->name), &sizes->values[i]) ||
                 !(parameter->is_real || sizes->values[i].is_integer))
            return rd_fail_at(&plan->file, sizes->assignments, "%s needs a %s", parameter->name,
                              parameter->is_real ? "value" : "whole number as its value");
    }
    return rd_user_groups(plan, sizes, NULL, &(int64_t){0});
}

static raddle_status read_sizes(rd_user_plan *plan, const char *word, int most, int *count) {
    const bool is_timed = count == &plan->timed_count;
    for (const char *at; (at = rd_user_declaration(&plan->file, word, *count)); ++*count) {
        if (*count == most) return rd_fail_at(&plan->file, at, "a file may have %d of %s", most, word);
        rd_user_sizes *sizes = &plan->sizes[plan->timed_count + plan->ragged_count];
        if (is_timed) (void)snprintf(sizes->name, sizeof sizes->name, "%.*s", (int)rd_name_length(at), at);
        else (void)snprintf(sizes->name, sizeof sizes->name, "RD_RAGGED %d", *count + 1);
        sizes->assignments = is_timed ? after_name(at) : at;
        if (!sizes->assignments) return rd_fail_at(&plan->file, at, "RD_SIZE starts with the name of its size class");
        RD_TRY(read_arguments(plan, sizes));
    }
    if (*count) return RADDLE_OK;
    return rd_fail(RADDLE_BAD_FILE, "%s: tuning needs %s(%sNAME = NUMBER, ...)", plan->file.path, word,
                   is_timed ? "size_class, " : "");
}

static raddle_status read_kernel(const rd_user_file *file, const char *word, const char *second, rd_signature *out,
                                 const char **rest) {
    const char *at = rd_user_declaration(file, word, 0), *again = rd_user_declaration(file, word, 1);
    *rest = at ? after_name(at) : NULL;
    if (!*rest) return rd_fail(RADDLE_BAD_FILE, "%s: tuning needs %s(kernel, %s)", file->path, word, second);
    if (again) return rd_fail_at(file, again, "a file may have one %s", word);
    return rd_signature_read(file, at, rd_name_length(at), out);
}

static raddle_status check_signatures(const rd_user_plan *plan) {
    const rd_signature *kernel = &plan->kernel, *reference = &plan->reference;
    bool are_alike = kernel->count == reference->count && strcmp(kernel->name, reference->name) != 0, writes = false;
    for (int i = 0; i < kernel->count; i++) {
        const rd_parameter *a = &kernel->parameters[i], *b = &reference->parameters[i];
        if (!a->bytes)
            return rd_fail(RADDLE_BAD_FILE, "%s: the tuner cannot make up %s, which is of no plain type of the dialect",
                           plan->file.path, a->name);
        are_alike &= a->is_buffer == b->is_buffer && a->is_real == b->is_real && a->bytes == b->bytes;
        writes |= a->is_buffer && !a->is_constant;
    }
    if (!writes) return rd_fail(RADDLE_BAD_FILE, "%s: %s writes no buffer to check", plan->file.path, kernel->name);
    if (are_alike) return RADDLE_OK;
    return rd_fail(RADDLE_BAD_FILE, "%s: the reference must be another kernel with the parameters of %s",
                   plan->file.path, kernel->name);
}

raddle_status rd_user_plan_read(const char *path, rd_user_plan *out) {
    RD_TRY(rd_user_file_read(path, NULL, &out->file));
    RD_TRY(rd_space_read(&out->file.source, true, &out->space));
    const char *at;
    RD_TRY(read_kernel(&out->file, "RD_LAUNCH", "groups", &out->kernel, &out->groups));
    RD_TRY(read_kernel(&out->file, "RD_REFERENCE", "tolerance", &out->reference, &at));
    rd_number tolerance;
    if (!read_number(&at, &tolerance) || tolerance.value < 0 || tolerance.value >= 1)
        return rd_fail_at(&out->file, at, "the tolerance must be a number from 0 to below 1, such as 1e-5");
    out->tolerance = tolerance.value;
    RD_TRY(check_signatures(out));
    RD_TRY(read_sizes(out, "RD_SIZE", RD_MAX_USER_SIZES, &out->timed_count));
    return read_sizes(out, "RD_RAGGED", RD_RAGGED_PROBLEMS, &out->ragged_count);
}
