/* Compilers delete, merge and move waits, so text cannot be matched. Instead, for each two accesses that the probe
 * orders, every path from the one to the other must do the rule's steps in turn. A wait is done once the earlier
 * access, and the write-back if there was one, can no longer be outstanding on its counters. */
#include "ordering/paths.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "ordering/words.h"

enum { OLDEST = 16 };

/* The steps that must come between two accesses. */
typedef struct {
    const rd_probe_step *from, *to;
    int count;
    rd_step_kind kinds[RD_COUNT(((rd_sequence *)NULL)->steps)];
    rd_instruction steps[RD_COUNT(((rd_sequence *)NULL)->steps)];
} duty;

/* What is known on reaching an instruction. */
typedef struct {
    int at, done;
    int access, write_back; /* bits: the counters on which each may be outstanding */
    int younger;            /* later accesses that complete after it, so that a wait may leave as many */
} state;

typedef struct {
    state state;
    int parent;
} visit;

typedef struct {
    const rd_machine *machine;
    const rd_kernel_code *code;
    rd_finding *finding;
    visit *visits;
    int count, room;
} checker;

static bool is_barrier(const rd_probe_step *step) { return step->it.deed == RD_BARRIER; }
static bool is_local(const rd_probe_step *step) { return step->it.memory == RD_LOCAL_MEMORY; }

static bool matches(const rd_probe_step *step, const rd_instruction *it, bool as_earlier) {
    if (is_barrier(step)) return it->kind == RD_IS_BARRIER && (as_earlier ? it->leaves : it->arrives);
    return it->kind == RD_IS_ACCESS && it->deed == step->it.deed && it->bytes == step->bytes &&
           it->is_lds == is_local(step);
}

static void describe(const rd_probe_step *step, char text[48]) {
    const char *order = rd_is_plain(step) ? "plain" : rd_order_and_scope_names[step->it.order];
    if (is_barrier(step)) (void)snprintf(text, 48, "the barrier");
    else
        (void)snprintf(text, 48, "the %s %s %s", order, rd_memory_names[step->it.memory], rd_deed_names[step->it.deed]);
}

static void add_line(rd_finding *finding, const rd_instruction *it) {
    const size_t used = strlen(finding->lines);
    (void)snprintf(finding->lines + used, sizeof finding->lines - used, "%s%s", used ? "\n" : "", it->text);
}

static void list_all(const checker *c) {
    for (int at = 0; at < c->code->count; at++) add_line(c->finding, &c->code->list[at]);
}

static int counters_of(const rd_instruction *wait) {
    int counters = 0;
    for (int counter = 0; counter < RD_COUNTERS; counter++) counters |= (wait->counts[counter] != INT_MAX) << counter;
    return counters;
}

static rd_counter counter_of(const checker *c, const rd_instruction *it) {
    return it->is_lds ? RD_LDS_COUNTER : rd_vector_counter(c->machine->generation, it);
}

static state past_waits(const duty *d, state s) {
    while (s.done < d->count && d->kinds[s.done] == RD_WAIT &&
           !(counters_of(&d->steps[s.done]) & (s.access | s.write_back)))
        s.done++;
    return s;
}

/* Flat accesses may complete out of order, so for them, and for write-backs, only a count of 0 proves anything. */
static state after(const checker *c, const duty *d, const rd_instruction *first, state s) {
    const rd_instruction *it = &c->code->list[s.at];
    if (it->kind == RD_IS_WAIT) {
        for (int counter = 0; counter < RD_COUNTERS; counter++) {
            if (it->counts[counter] <= s.younger) s.access &= ~(1 << counter);
            if (it->counts[counter] == 0) s.write_back &= ~(1 << counter);
        }
    } else if (it->kind == RD_IS_ACCESS) {
        if (!it->is_flat && !first->is_flat && s.access == 1 << counter_of(c, it) && s.younger < OLDEST) s.younger++;
    } else if (it->kind == RD_IS_CACHE_STEP && s.done < d->count) {
        const rd_instruction *needed = &d->steps[s.done];
        if (strcmp(it->mnemonic, needed->mnemonic) != 0 || it->reach < needed->reach) return s;
        if (d->kinds[s.done++] == RD_WRITE_BACK) s.write_back = 1 << counter_of(c, it);
    }
    return past_waits(d, s);
}

static raddle_status go_to(checker *c, int at, state s, int parent) {
    s.at = at;
    if (at == c->code->count) return RADDLE_OK;
    for (int i = 0; c->code->list[at].kind == RD_IS_LABEL && i < c->count; i++)
        if (!memcmp(&c->visits[i].state, &s, sizeof s)) return RADDLE_OK;
    if (c->count == c->room) {
        visit *grown = rd_reallocate(c->visits, c->room = 2 * c->room + 64, sizeof *grown);
        if (!grown) return RADDLE_NO_MEMORY;
        c->visits = grown;
    }
    c->visits[c->count++] = (visit){s, parent};
    return RADDLE_OK;
}

static void report_path(checker *c, const duty *d, int last) {
    const state s = c->visits[last].state;
    char from[48], to[48];
    describe(d->from, from);
    describe(d->to, to);
    const char *turn = "";
    if (s.done && d->kinds[s.done - 1] == RD_INVALIDATE) turn = ", after the first invalidation,";
    if (d->kinds[s.done] == RD_WAIT && counters_of(&d->steps[s.done]) & s.write_back) turn = " for the write-back";
    (void)snprintf(c->finding->problem, sizeof c->finding->problem, "no %s%s between %s and %s", d->steps[s.done].text,
                   turn, from, to);
    int next = -1; /* turns the chain of parents round */
    for (int at = last, parent; at >= 0; next = at, at = parent) {
        parent = c->visits[at].parent;
        c->visits[at].parent = next;
    }
    for (; next >= 0; next = c->visits[next].parent) add_line(c->finding, &c->code->list[c->visits[next].state.at]);
}

/* Follows every path from one instruction. */
static raddle_status follow(checker *c, const duty *d, int start, bool *has_arrived) {
    const rd_instruction *first = &c->code->list[start];
    state s = {0};
    if (!is_barrier(d->from)) s.access = 1 << counter_of(c, first);
    if (d->from->it.memory == RD_GENERIC_MEMORY) s.access |= 1 << RD_LDS_COUNTER;
    c->count = 0;
    raddle_status status = go_to(c, start, past_waits(d, s), -1);
    for (int i = 0; i < c->count && status == RADDLE_OK; i++) {
        s = c->visits[i].state;
        const rd_instruction *it = &c->code->list[s.at];
        if (i && matches(d->to, it, false)) {
            *has_arrived = true;
            if (s.done == d->count) continue;
            report_path(c, d, i);
            break;
        }
        if (it->kind == RD_IS_END || (i && s.at == start)) continue;
        if (i) s = after(c, d, first, s);
        if (it->kind == RD_IS_JUMP || it->kind == RD_IS_BRANCH) status = go_to(c, it->target, s, i);
        if (it->kind != RD_IS_JUMP && status == RADDLE_OK) status = go_to(c, s.at + 1, s, i);
    }
    return status;
}

/* The steps of `rule` before or after its access. A barrier stands for the other waves' loads and stores. */
static void assign(const checker *c, const rd_atomic_case *rule, bool is_after_access, duty *d) {
    const rd_sequence sequence = rd_sequence_of(c->machine, rule);
    const bool has_written = d->from->it.deed != RD_LOAD && !is_local(d->from);
    const bool will_read = d->to->it.deed != RD_STORE && !is_local(d->to);
    bool has_passed_access = false;
    d->count = 0;
    for (const rd_rule_step *step = sequence.steps; step < sequence.steps + sequence.count; step++) {
        has_passed_access |= step->kind == RD_ACCESS;
        if (step->kind == RD_ACCESS || has_passed_access != is_after_access) continue;
        if ((step->kind == RD_WRITE_BACK && !has_written) || (step->kind == RD_INVALIDATE && !will_read)) continue;
        const rd_instruction it = rd_instruction_of(c->machine->generation, step->code);
        if (it.kind == RD_IS_OTHER) continue; /* a wait for samples, of which a probe has none */
        d->kinds[d->count] = step->kind;
        d->steps[d->count++] = it;
    }
}

static raddle_status check_order(checker *c, duty *d, rd_atomic_case rule, bool is_after_access) {
    if (*c->finding->problem || (rule.is_one_as && is_local(d->from) != is_local(d->to))) return RADDLE_OK;
    bool has_arrived = false;
    for (int at = 0; at < c->code->count && !*c->finding->problem; at++) {
        if (!matches(d->from, &c->code->list[at], true)) continue;
        if (is_after_access) rule.returns_nothing = !c->code->list[at].returns;
        assign(c, &rule, is_after_access, d);
        const raddle_status status = follow(c, d, at, &has_arrived);
        if (status != RADDLE_OK) return status;
    }
    if (has_arrived) return RADDLE_OK;
    char from[48], to[48];
    describe(d->from, from);
    describe(d->to, to);
    (void)snprintf(c->finding->problem, sizeof c->finding->problem, "%s no longer comes before %s", from, to);
    list_all(c);
    return RADDLE_OK;
}

/* A release fence orders what precedes it with later atomic writes, and an acquire fence orders earlier atomic reads
 * with what follows. A seq_cst fence does both for any atomic. */
static raddle_status check_pair(checker *c, const rd_probe_step *from, const rd_probe_step *to) {
    duty d = {.from = from, .to = to};
    raddle_status status = RADDLE_OK;
    if (rd_releases(to->it.order)) status = check_order(c, &d, to->it, false);
    if (!status && rd_acquires(from->it.order) && from->it.deed != RD_STORE)
        status = check_order(c, &d, from->it, true);
    for (const rd_probe_step *between = from + 1; between < to && !status; between++) {
        rd_atomic_case fence = between->it;
        const int order = fence.order;
        if (fence.deed != RD_FENCE) continue;
        fence.order = RD_RELEASE;
        if (rd_releases(order) && !rd_is_plain(to) && (to->it.deed != RD_LOAD || order == RD_SEQ_CST))
            status = check_order(c, &d, fence, false);
        fence.order = RD_ACQUIRE;
        if (!status && rd_acquires(order) && !rd_is_plain(from) && (from->it.deed != RD_STORE || order == RD_SEQ_CST))
            status = check_order(c, &d, fence, false);
    }
    return status;
}

/* The access is there, with the bits of its scope. */
static void check_access(const checker *c, const rd_probe_step *step) {
    rd_atomic_case relaxed = step->it;
    relaxed.order = RD_RELAXED;
    relaxed.returns_nothing = true;
    const rd_sequence alone = is_barrier(step) ? (rd_sequence){0} : rd_sequence_of(c->machine, &relaxed);
    const rd_instruction needed = rd_instruction_of(c->machine->generation, alone.steps->code);
    char name[48];
    describe(step, name);
    int halves = 0;
    for (const rd_instruction *it = c->code->list; it < c->code->list + c->code->count; it++) {
        const int matched = matches(step, it, false) | matches(step, it, true) << 1;
        halves |= matched;
        if (!matched || it->reach >= needed.reach) continue;
        (void)snprintf(c->finding->problem, sizeof c->finding->problem, "%s lacks the bits of %s", name, needed.text);
        add_line(c->finding, it);
        return;
    }
    if (halves == 3) return;
    (void)snprintf(c->finding->problem, sizeof c->finding->problem, "%s is missing", name);
    list_all(c);
}

raddle_status rd_check_probe(const rd_machine *machine, const rd_probe *probe, const rd_kernel_code *code,
                             rd_finding *out) {
    *out->problem = *out->lines = '\0';
    checker c = {.machine = machine, .code = code, .finding = out};
    const rd_probe_step *const end = probe->steps + probe->count;
    raddle_status status = RADDLE_OK;
    for (const rd_probe_step *step = probe->steps; step < end && !*out->problem; step++)
        if (step->it.deed != RD_FENCE) check_access(&c, step);
    for (const rd_probe_step *from = probe->steps; from < end; from++)
        for (const rd_probe_step *to = from + 1; to < end && status == RADDLE_OK; to++)
            if (from->it.deed != RD_FENCE && to->it.deed != RD_FENCE) status = check_pair(&c, from, to);
    free(c.visits);
    return status;
}
