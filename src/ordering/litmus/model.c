/* Tries every choice of the write that each read sees, and of the order of the writes to each place, against the axioms
 * of RC11 (Lahav and others, "Repairing sequential consistency in C/C++11", 2017), whose names the relations have.
 * Like the standard, and unlike RC11, it allows load buffering. The scope covers all threads, so it plays no part. */
#include "ordering/litmus/model.h"

#include <string.h>

enum { MOST_EVENTS = RD_LITMUS_PLACES + 3 * RD_LITMUS_ROLES, NOWHERE = -1 };

typedef u32 set; /* of events */

typedef struct {
    set from[MOST_EVENTS];
} relation;

#define FOR_EVENTS(e) for (int e = 0; (e) < MOST_EVENTS; (e)++) /* NOLINT(bugprone-macro-parentheses) */

static bool has(set events, int e) { return events >> e & 1; }

static relation only(set events) {
    relation r;
    FOR_EVENTS(e) r.from[e] = events & 1U << e;
    return r;
}

static relation either(relation a, relation b) {
    FOR_EVENTS(e) a.from[e] |= b.from[e];
    return a;
}

static relation both(relation a, relation b) {
    FOR_EVENTS(e) a.from[e] &= b.from[e];
    return a;
}

static relation except(relation a, relation b) {
    FOR_EVENTS(e) a.from[e] &= ~b.from[e];
    return a;
}

static relation then(relation a, relation b) {
    relation r = {{0}};
    FOR_EVENTS(e) FOR_EVENTS(via) r.from[e] |= has(a.from[e], via) ? b.from[via] : 0;
    return r;
}

static relation then3(relation a, relation b, relation c) { return then(then(a, b), c); }
static relation maybe(relation a) { return either(a, only(~0U)); }

static relation repeated(relation a) {
    FOR_EVENTS(via) FOR_EVENTS(e) a.from[e] |= has(a.from[e], via) ? a.from[via] : 0;
    return a;
}

static bool is_irreflexive(relation a) {
    FOR_EVENTS(e) if (has(a.from[e], e)) return false;
    return true;
}

/* The first events are the writes of 0 to each place. */
typedef struct {
    int count;
    rd_litmus_step steps[MOST_EVENTS];
    set reads, writes, fences, releases, acquires, seq_cst;
    relation po, same_place;
    int source[MOST_EVENTS], rank[MOST_EVENTS]; /* the choices: what a read sees, and a write's turn */
} execution;

static void add_event(execution *x, int role_start, rd_litmus_step step, bool releases, bool acquires, bool seq_cst) {
    const int e = x->count++;
    const set bit = 1U << e;
    x->steps[e] = step;
    if (step.kind == RD_LOAD_STEP || step.kind == RD_ADD_STEP) x->reads |= bit;
    if (step.kind > RD_LOAD_STEP) x->writes |= bit;
    if (step.kind == RD_NO_STEP) x->fences |= bit;
    if (releases || seq_cst) x->releases |= bit & (x->writes | x->fences);
    if (acquires || seq_cst) x->acquires |= bit & (x->reads | x->fences);
    if (seq_cst) x->seq_cst |= bit;
    for (int other = 0; other < e; other++) {
        if (other >= role_start) x->po.from[other] |= bit;
        if (step.place == NOWHERE || step.place != x->steps[other].place) continue;
        x->same_place.from[other] |= bit;
        x->same_place.from[e] |= 1U << other;
    }
}

static bool is_consistent(const execution *x) {
    relation rf = {{0}}, mo = {{0}}, rb = {{0}};
    FOR_EVENTS(e) FOR_EVENTS(later) {
        if (has(x->writes, e) && has(x->writes & x->same_place.from[e], later) && x->rank[e] < x->rank[later])
            mo.from[e] |= 1U << later;
    }
    FOR_EVENTS(e) {
        if (!has(x->reads, e)) continue;
        rf.from[x->source[e]] |= 1U << e;
        rb.from[e] = mo.from[x->source[e]] & ~(1U << e);
    }
    const relation fence = only(x->fences), po = x->po, eco = repeated(either(rf, either(mo, rb)));
    const relation rs = maybe(repeated(then(rf, only(x->writes))));
    const relation sw = then3(then(only(x->releases), maybe(then(fence, po))), then(rs, rf),
                              then(maybe(then(po, fence)), only(x->acquires)));
    const relation hb = repeated(either(po, sw));
    if (!is_irreflexive(eco) || !is_irreflexive(then(hb, maybe(eco)))) return false; /* atomicity, and coherence */

    const relation sc = only(x->seq_cst), sc_fence = only(x->seq_cst & x->fences), apart = except(po, x->same_place);
    const relation scb = either(either(po, then3(apart, hb, apart)), either(both(hb, x->same_place), either(mo, rb)));
    const relation psc_base = then3(either(sc, then(sc_fence, hb)), scb, either(sc, then(hb, sc_fence)));
    const relation psc_fences = then3(sc_fence, either(hb, then3(hb, eco, hb)), sc_fence);
    return is_irreflexive(repeated(either(psc_base, psc_fences)));
}

static int outcome_of(const execution *x) {
    int written[MOST_EVENTS] = {0}, outcome = 0;
    for (int pass = 0; pass < x->count; pass++) /* each carries the values one link further */
        for (int e = 0; e < x->count; e++) {
            const int kind = x->steps[e].kind;
            int read = e;
            while (kind == RD_STORE_SUM_STEP && !has(x->reads, read)) read--;
            written[e] = x->steps[e].value + (kind >= RD_ADD_STEP ? written[x->source[read]] : 0);
        }
    for (int e = 0; e < x->count; e++) {
        const set rivals = x->writes & x->same_place.from[e];
        if (has(x->reads, e)) outcome |= written[x->source[e]] << 2 * x->steps[e].into;
        if (has(x->writes, e) && x->rank[e] == __builtin_popcount(rivals))
            outcome |= written[e] << 2 * (RD_LITMUS_REGISTERS + x->steps[e].place);
    }
    return outcome;
}

static bool is_well_formed(const execution *x) {
    for (int e = RD_LITMUS_PLACES; e < x->count; e++) {
        const set rivals = x->writes & x->same_place.from[e];
        FOR_EVENTS(other) if (has(x->writes, e) && has(rivals, other) && x->rank[other] == x->rank[e]) return false;
    }
    return true;
}

/* Counts through the choices as an odometer does. False once it is back at the start. */
static bool choose_next(execution *x) {
    for (int e = RD_LITMUS_PLACES; e < x->count; e++) {
        const set rivals = x->writes & x->same_place.from[e];
        if (has(x->reads, e)) {
            const set later = rivals & ~1U << x->source[e];
            x->source[e] = later ? __builtin_ctz(later) : x->steps[e].place;
            if (later) return true;
        }
        if (has(x->writes, e)) {
            x->rank[e] = x->rank[e] % __builtin_popcount(rivals) + 1;
            if (x->rank[e] > 1) return true;
        }
    }
    return false;
}

void rd_model_outcomes(const rd_litmus_program *program, bool allowed[RD_OUTCOMES]) {
    execution x = {0};
    for (int place = 0; place < RD_LITMUS_PLACES; place++)
        add_event(&x, x.count, (rd_litmus_step){RD_STORE_STEP, place, 0, 0}, false, false, false);
    for (const rd_litmus_role *role = program->roles; role < program->roles + program->role_count; role++) {
        const int start = x.count, strength = role->strength;
        const bool is_ordered = strength == RD_RELEASE_ACQUIRE, is_seq_cst = strength == RD_ALL_SEQ_CST;
        add_event(&x, start, role->first, is_ordered, is_ordered, is_seq_cst);
        if (role->second.kind == RD_NO_STEP) continue;
        if (strength >= RD_RELEASE_FENCE)
            add_event(&x, start, (rd_litmus_step){RD_NO_STEP, NOWHERE, 0, 0}, strength == RD_RELEASE_FENCE,
                      strength == RD_ACQUIRE_FENCE, strength == RD_SEQ_CST_FENCE);
        add_event(&x, start, role->second, is_ordered, is_ordered, is_seq_cst);
    }
    for (int e = RD_LITMUS_PLACES; e < x.count; e++) {
        x.source[e] = x.steps[e].place;
        x.rank[e] = 1;
    }
    memset(allowed, 0, RD_OUTCOMES * sizeof *allowed);
    do
        if (is_well_formed(&x) && is_consistent(&x)) allowed[outcome_of(&x)] = true;
    while (choose_next(&x));
}
