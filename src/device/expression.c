/* Precedence climbing. Nesting is bounded, and so is the recursion. */
#include "device/expression.h"

#include <stdlib.h>
#include <string.h>

#include "base/sizes.h"

enum { DEEPEST = 64 };

#define UNKNOWN ((rd_integer){false, 0})

typedef struct {
    const char *at;
    rd_name_fn *value_of;
    void *context;
    int depth;
    bool is_malformed;
} parser;

/* Longer signs come before those that they start with. `code` stands for the sign in a switch. */
static const struct {
    const char *sign;
    char code;
    int binding;
} operators[] = {{"||", 'o', 1}, {"&&", 'a', 2}, {"==", '=', 6}, {"!=", '!', 6}, {"<=", 'l', 7}, {">=", 'g', 7},
                 {"<<", 'L', 8}, {">>", 'R', 8}, {"|", '|', 3},  {"^", '^', 4},  {"&", '&', 5},  {"<", '<', 7},
                 {">", '>', 7},  {"+", '+', 9},  {"-", '-', 9},  {"*", '*', 10}, {"/", '/', 10}, {"%", '%', 10}};

static rd_integer known(int64_t value) { return (rd_integer){true, value}; }

size_t rd_name_length(const char *text) {
    if (*text >= '0' && *text <= '9') return 0;
    return strspn(text, "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_");
}

static bool accept(parser *p, const char *sign) {
    p->at += strspn(p->at, " \t\r\n");
    if (strncmp(p->at, sign, strlen(sign)) != 0) return false;
    p->at += strlen(sign);
    return true;
}

static rd_integer calculate(char code, int64_t a, int64_t b) {
    int64_t result;
    switch (code) {
    case 'o': return known(a || b);
    case 'a': return known(a && b);
    case '=': return known(a == b);
    case '!': return known(a != b);
    case 'l': return known(a <= b);
    case 'g': return known(a >= b);
    case '<': return known(a < b);
    case '>': return known(a > b);
    case '|': return known(a | b);
    case '^': return known(a ^ b);
    case '&': return known(a & b);
    case '+': return __builtin_add_overflow(a, b, &result) ? UNKNOWN : known(result);
    case '-': return __builtin_sub_overflow(a, b, &result) ? UNKNOWN : known(result);
    case '*': return __builtin_mul_overflow(a, b, &result) ? UNKNOWN : known(result);
    case 'L': return b < 0 || b > 62 || !rd_multiply(a, INT64_C(1) << b, &result) ? UNKNOWN : known(result);
    case 'R': return b < 0 || b > 62 ? UNKNOWN : known(a >> b);
    default: return b == 0 || a == INT64_MIN ? UNKNOWN : known(code == '/' ? a / b : a % b);
    }
}

/* One known side can settle && and ||. */
static rd_integer combine(char code, rd_integer a, rd_integer b) {
    if (code == 'a' && ((a.is_known && !a.value) || (b.is_known && !b.value))) return known(0);
    if (code == 'o' && ((a.is_known && a.value) || (b.is_known && b.value))) return known(1);
    return a.is_known && b.is_known ? calculate(code, a.value, b.value) : UNKNOWN;
}

static rd_integer read_name_or_call(parser *p) {
    const char *name = p->at;
    const size_t length = rd_name_length(name);
    p->at += length;
    if (!accept(p, "(")) return p->value_of(p->context, name, length);
    for (int open = 1; open && *p->at; p->at++) open += (*p->at == '(') - (*p->at == ')');
    return UNKNOWN;
}

static rd_integer read_number(parser *p) {
    char *end;
    const long long value = strtoll(p->at, &end, 0);
    p->is_malformed |= end == p->at;
    p->at = end + strspn(end, "uUlL");
    return value == INT64_MAX ? UNKNOWN : known(value);
}

/* NOLINTBEGIN(misc-no-recursion) */
static rd_integer read_conditional(parser *p);

static rd_integer read_operand(parser *p) {
    p->is_malformed |= p->depth == DEEPEST;
    if (p->is_malformed) return UNKNOWN;
    p->depth++;
    rd_integer result;
    if (accept(p, "(int)") || accept(p, "(i64)") || accept(p, "+")) result = read_operand(p);
    else if (accept(p, "-")) result = combine('-', known(0), read_operand(p));
    else if (accept(p, "!")) result = combine('=', known(0), read_operand(p));
    else if (accept(p, "~")) result = combine('^', known(-1), read_operand(p));
    else if (accept(p, "(")) {
        result = read_conditional(p);
        p->is_malformed |= !accept(p, ")");
    } else result = rd_name_length(p->at) ? read_name_or_call(p) : read_number(p);
    p->depth--;
    return result;
}

static rd_integer read_binary(parser *p, int least_binding) {
    for (rd_integer left = read_operand(p);;) {
        int i = 0;
        while (i < RD_COUNT(operators) && !accept(p, operators[i].sign)) i++;
        if (i == RD_COUNT(operators)) return left;
        if (operators[i].binding < least_binding) {
            p->at -= strlen(operators[i].sign);
            return left;
        }
        left = combine(operators[i].code, left, read_binary(p, operators[i].binding + 1));
    }
}

static rd_integer read_conditional(parser *p) {
    const rd_integer condition = read_binary(p, 1);
    if (p->is_malformed || !accept(p, "?")) return condition;
    p->depth++;
    const rd_integer if_so = read_conditional(p);
    p->is_malformed |= !accept(p, ":");
    const rd_integer if_not = read_conditional(p);
    p->depth--;
    if (!condition.is_known) return UNKNOWN;
    return condition.value ? if_so : if_not;
}
/* NOLINTEND(misc-no-recursion) */

rd_integer rd_evaluate(const char **text, rd_name_fn *value_of, void *context) {
    parser p = {.at = *text, .value_of = value_of, .context = context};
    const rd_integer result = read_conditional(&p);
    *text = p.at;
    return p.is_malformed ? UNKNOWN : result;
}
