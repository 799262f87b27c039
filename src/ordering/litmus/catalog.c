#include "ordering/litmus/catalog.h"

#include <stdio.h>
#include <string.h>

#define RELAXED                                                                                                        \
    "relaxed", { RD_ALL_RELAXED, RD_ALL_RELAXED }
#define RELEASE_ACQUIRE                                                                                                \
    "release, acquire", { RD_RELEASE_ACQUIRE, RD_RELEASE_ACQUIRE }
#define SEQ_CST                                                                                                        \
    "seq_cst", { RD_ALL_SEQ_CST, RD_ALL_SEQ_CST }

/* Each has the weakest orders that forbid its outcome. */
const rd_litmus_test rd_litmus_tests[] = {
    {"MP", "x=1; y=1 | a=y; b=x", "a=1 b=0", RELEASE_ACQUIRE, NULL},
    {"SB", "x=1; a=y | y=1; b=x", "a=0 b=0", SEQ_CST, NULL},
    {"LB", "a=x; y=1 | b=y; x=1", "a=1 b=1", RELEASE_ACQUIRE, NULL},
    {"S", "x=2; y=1 | a=y; x=1", "a=1 x=2", RELEASE_ACQUIRE, NULL},
    {"R", "x=1; y=1 | y=2; a=x", "a=0 y=2", SEQ_CST, NULL},
    {"2+2W", "x=1; y=2 | y=1; x=2", "x=1 y=1", SEQ_CST, NULL},
    {"WRC", "x=1 | a=x; y=1 | b=y; c=x", "a=1 b=1 c=0", RELEASE_ACQUIRE, NULL},
    {"IRIW", "x=1 | y=1 | a=x; b=y | c=y; d=x", "a=1 b=0 c=1 d=0", SEQ_CST, NULL},
    {"CoRR", "x=1 | a=x; b=x", "a=1 b=0", RELAXED, "x=1 | b=x; a=x"},
    {"CoWW", "x=1; x=2", "x=1", RELAXED, "x=2; x=1"},
    {"Atomicity", "a=add(x,1) | b=add(x,1)", "a=0 b=0", RELAXED, "a=x; x=a+1 | b=x; x=b+1"},
    {"MP+fences",
     "x=1; y=1 | a=y; b=x",
     "a=1 b=0",
     "release, acquire fences",
     {RD_RELEASE_FENCE, RD_ACQUIRE_FENCE},
     NULL},
    {"SB+fences", "x=1; a=y | y=1; b=x", "a=0 b=0", "seq_cst fences", {RD_SEQ_CST_FENCE, RD_SEQ_CST_FENCE}, NULL}};

static const char field_names[] = "abcdxy";

/* One of x=1, x=a+1, a=x and a=add(x,1). */
static rd_litmus_step step_at(const char *text) {
    if (text[0] >= 'x' && text[2] >= 'a') return (rd_litmus_step){RD_STORE_SUM_STEP, text[0] - 'x', text[4] - '0', 0};
    if (text[0] >= 'x') return (rd_litmus_step){RD_STORE_STEP, text[0] - 'x', text[2] - '0', 0};
    if (text[2] >= 'x') return (rd_litmus_step){RD_LOAD_STEP, text[2] - 'x', 0, text[0] - 'a'};
    return (rd_litmus_step){RD_ADD_STEP, text[6] - 'x', text[8] - '0', text[0] - 'a'};
}

rd_litmus_program rd_litmus_read(const char *text, int first_strength, int other_strength) {
    rd_litmus_program program = {0};
    for (; *text; text += strcspn(text, "|"), text += strspn(text, "| ")) {
        rd_litmus_role *role = &program.roles[program.role_count];
        role->strength = program.role_count++ ? other_strength : first_strength;
        role->first = step_at(text);
        const char *end = text + strcspn(text, ";|");
        if (*end == ';') role->second = step_at(end + 2);
    }
    return program;
}

static int field_of(int outcome, int number) { return outcome >> 2 * number & 3; }

bool rd_outcome_matches(int outcome, const char *text) {
    for (const char *equals = strchr(text, '='); equals; equals = strchr(equals + 1, '='))
        if (field_of(outcome, (int)(strchr(field_names, equals[-1]) - field_names)) != equals[1] - '0') return false;
    return true;
}

void rd_outcome_text(const rd_litmus_program *program, int outcome, char *text, size_t size) {
    int writes[RD_OUTCOME_FIELDS] = {0};
    for (int i = 0; i < 2 * program->role_count; i++) {
        const rd_litmus_step *step = i % 2 ? &program->roles[i / 2].second : &program->roles[i / 2].first;
        if (step->kind == RD_LOAD_STEP || step->kind == RD_ADD_STEP) writes[step->into] = 2;
        if (step->kind > RD_LOAD_STEP) writes[RD_LITMUS_REGISTERS + step->place]++;
    }
    *text = '\0';
    for (int field = 0; field < RD_OUTCOME_FIELDS; field++) {
        const bool is_lost = field >= RD_LITMUS_REGISTERS && writes[field] == 1 && field_of(outcome, field) != 1;
        const size_t used = strlen(text);
        if (writes[field] > 1 || is_lost)
            (void)snprintf(text + used, size - used, "%s%c=%d", used ? " " : "", field_names[field],
                           field_of(outcome, field));
    }
}
