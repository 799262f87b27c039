/* After the Memory Model section of LLVM 22's AMDGPUUsage. Every sequence is some of: write back, drain, access, wait
 * for the access, invalidate. The table says what each of those is. */
#include "ordering/rules.h"

#include <stdio.h>
#include <string.h>

typedef enum { WAVE, GROUP, SPLIT_GROUP, AGENT, SYSTEM, REACHES } reach;
typedef enum { NEVER, TO_RELEASE, ALWAYS } draining; /* of vector memory; LDS is drained from GROUP up */

typedef struct {
    const char *load_bits, *store_bits, *update_bits;
    draining drain;
    const char *write_back, *invalidate[2];
} rule;

/* clang-format off */
#define GFX12(scope) "scope:SCOPE_" scope, "scope:SCOPE_" scope, "scope:SCOPE_" scope
#define L1 "buffer_wbinvl1_vol"
#define L1_THEN_L0 {"buffer_gl1_inv", "buffer_gl0_inv"}
static const rule rules[][REACHES] = {
    /*                              load       store      update  drain   write-back             invalidate */
    [RD_GFX6]   = {[AGENT]       = {"glc",     0,         0,     ALWAYS, 0,                     {"buffer_wbinvl1"}},
                   [SYSTEM]      = {"glc",     0,         0,     ALWAYS, 0,                     {"buffer_wbinvl1"}}},
    [RD_GFX7]   = {[AGENT]       = {"glc",     0,         0,     ALWAYS, 0,                     {L1}},
                   [SYSTEM]      = {"glc",     0,         0,     ALWAYS, 0,                     {L1}}},
    [RD_GFX9]   = {[AGENT]       = {"glc",     0,         0,     ALWAYS, 0,                     {L1}},
                   [SYSTEM]      = {"glc",     0,         0,     ALWAYS, 0,                     {L1}}},
    [RD_GFX90A] = {[SPLIT_GROUP] = {"glc",     0,         0,     ALWAYS, 0,                     {L1}},
                   [AGENT]       = {"glc",     0,         0,     ALWAYS, 0,                     {L1}},
                   [SYSTEM]      = {"glc",     0,         0,     ALWAYS, "buffer_wbl2",         {"buffer_invl2", L1}}},
    [RD_GFX942] = {[GROUP]       = {"sc0",     "sc0",     0,     NEVER,  0,                     {0}},
                   [SPLIT_GROUP] = {"sc0",     "sc0",     0,     ALWAYS, 0,                     {"buffer_inv sc0"}},
                   [AGENT]       = {"sc1",     "sc1",     0,     ALWAYS, "buffer_wbl2 sc1",     {"buffer_inv sc1"}},
                   [SYSTEM]      = {"sc0 sc1", "sc0 sc1", "sc1", ALWAYS, "buffer_wbl2 sc0 sc1", {"buffer_inv sc0 sc1"}}},
    [RD_GFX10]  = {[GROUP]       = {.drain = TO_RELEASE},
                   [SPLIT_GROUP] = {"glc",     0,         0,     ALWAYS, 0,                     {"buffer_gl0_inv"}},
                   [AGENT]       = {"glc dlc", 0,         0,     ALWAYS, 0,                     L1_THEN_L0},
                   [SYSTEM]      = {"glc dlc", 0,         0,     ALWAYS, 0,                     L1_THEN_L0}},
    [RD_GFX11]  = {[GROUP]       = {.drain = TO_RELEASE},
                   [SPLIT_GROUP] = {"glc",     0,         0,     ALWAYS, 0,                     {"buffer_gl0_inv"}},
                   [AGENT]       = {"glc",     0,         0,     ALWAYS, 0,                     L1_THEN_L0},
                   [SYSTEM]      = {"glc",     0,         0,     ALWAYS, 0,                     L1_THEN_L0}},
    [RD_GFX12]  = {[GROUP]       = {.drain = TO_RELEASE},
                   [SPLIT_GROUP] = {GFX12("SE"),  ALWAYS, 0,                           {"global_inv scope:SCOPE_SE"}},
                   [AGENT]       = {GFX12("DEV"), ALWAYS, 0,                           {"global_inv scope:SCOPE_DEV"}},
                   [SYSTEM]      = {GFX12("SYS"), ALWAYS, "global_wb scope:SCOPE_SYS", {"global_inv scope:SCOPE_SYS"}}}};
/* clang-format on */

static const struct {
    const char *code, *reason;
} cache_reasons[] = {
    {"buffer_wbl2 sc1", "Writes back this L2's dirty lines: one device may have several L2s."},
    {"buffer_wbl2", "Writes back L2's dirty lines, which the host and other devices cannot see."},
    {"global_wb", "Pushes earlier writes out to where the host and other devices see them."},
    {"buffer_wbinvl1", "Empties this compute unit's L1, so that later loads see nothing older."},
    {"buffer_invl2", "Drops L2's copies of memory that the host or other devices may have changed."},
    {"buffer_inv sc1", "Empties L1, and drops this L2's copies of memory that belongs to another L2."},
    {"buffer_inv sc0 sc1", "Empties L1, and drops L2's copies of memory that anything outside may have changed."},
    {"buffer_inv", "Empties L1: the group's other waves may run on other compute units."},
    {"buffer_gl1_inv", "Empties the shader array's L1. It comes first, or L0 could fill again with stale data."},
    {"buffer_gl0_inv", "Empties this compute unit's L0, so that later loads see nothing older."},
    {"global_inv", "Empties the caches within the scope, so that later loads see nothing older."}};

static void add(rd_sequence *sequence, rd_step_kind kind, const char *code, const char *reason) {
    rd_rule_step *step = &sequence->steps[sequence->count++];
    *step = (rd_rule_step){.kind = kind, .reason = reason};
    (void)snprintf(step->code, sizeof step->code, "%s", code);
}

static void add_cache_step(rd_sequence *sequence, rd_step_kind kind, const char *code) {
    if (!code) return;
    int i = 0;
    while (strncmp(code, cache_reasons[i].code, strlen(cache_reasons[i].code)) != 0) i++;
    add(sequence, kind, code, cache_reasons[i].reason);
}

enum { LOADS = 1, STORES = 2, LDS = 4, SAMPLES = 8 };

static void add_waits(rd_sequence *sequence, rd_generation generation, int counters, const char *reason) {
    if (generation == RD_GFX12) {
        if (counters & SAMPLES) add(sequence, RD_WAIT, "s_wait_bvhcnt 0x0", reason);
        if (counters & SAMPLES) add(sequence, RD_WAIT, "s_wait_samplecnt 0x0", reason);
        if (counters & STORES) add(sequence, RD_WAIT, "s_wait_storecnt 0x0", reason);
        if (counters & LOADS) add(sequence, RD_WAIT, "s_wait_loadcnt 0x0", reason);
        if (counters & LDS) add(sequence, RD_WAIT, "s_wait_dscnt 0x0", reason);
        return;
    }
    const bool has_vscnt = generation >= RD_GFX10, is_vector = counters & (has_vscnt ? LOADS : LOADS | STORES);
    if (is_vector && counters & LDS) add(sequence, RD_WAIT, "s_waitcnt vmcnt(0) lgkmcnt(0)", reason);
    else if (is_vector) add(sequence, RD_WAIT, "s_waitcnt vmcnt(0)", reason);
    else if (counters & LDS) add(sequence, RD_WAIT, "s_waitcnt lgkmcnt(0)", reason);
    if (has_vscnt && counters & STORES) add(sequence, RD_WAIT, "s_waitcnt_vscnt null, 0x0", reason);
}

static void add_access(rd_sequence *sequence, rd_generation generation, const rd_atomic_case *it, const rule *row) {
    static const char *const verbs[][2] = {{"load", "read"}, {"store", "write"}, {"atomic_<op>", "<op>"}};
    const bool is_update = it->deed == RD_READ_MODIFY_WRITE, returns = is_update && !it->returns_nothing;
    const bool is_renamed = generation >= RD_GFX11;
    char code[sizeof sequence->steps->code];
    if (it->memory == RD_LOCAL_MEMORY) {
        (void)snprintf(code, sizeof code, "ds_%s%s_b32", verbs[it->deed][is_update || !is_renamed],
                       returns ? "_rtn" : "");
        add(sequence, RD_ACCESS, code, "The access. LDS has no cache, and belongs to one group.");
        return;
    }
    const char *bits = is_update ? row->update_bits : it->deed == RD_LOAD ? row->load_bits : row->store_bits;
    const char *returning = generation == RD_GFX12 ? " th:TH_ATOMIC_RETURN" : generation == RD_GFX942 ? " sc0" : " glc";
    const char *path = it->memory == RD_GENERIC_MEMORY || generation == RD_GFX7 ? "flat" : "global";
    const char *width = is_renamed ? "_b32" : "_dword";
    (void)snprintf(code, sizeof code, "%s_%s%s%s%s%s", generation == RD_GFX6 ? "buffer" : path, verbs[it->deed][0],
                   is_update ? "" : width, returns ? returning : "", bits ? " " : "", bits ? bits : "");
    const char *reason = "The access. Whatever cache it meets is shared by the whole scope.";
    if (bits) reason = "The access. Its bits take it past the caches that only part of the scope shares.";
    else if (it->deed == RD_STORE && row->drain == ALWAYS) reason = "The access. Stores write through to L2.";
    else if (is_update && generation < RD_GFX12)
        reason = "The access, which passes the compute unit's cache by itself.";
    if (returns && bits) reason = "The access. Its first bit asks for the old value, and the other names the scope.";
    else if (returns) reason = "The access. Its bit asks for the old value, and says nothing of scope.";
    add(sequence, RD_ACCESS, code, reason);
}

static reach reach_of(const rd_machine *machine, const rd_atomic_case *it) {
    const bool is_local = it->deed != RD_FENCE && it->memory == RD_LOCAL_MEMORY;
    if (it->scope == RD_SUB_GROUP || (is_local && it->is_one_as)) return WAVE;
    if (it->scope == RD_GROUP || is_local) return machine->mode == RD_CU_MODE ? GROUP : SPLIT_GROUP;
    return it->scope == RD_DEVICE ? AGENT : SYSTEM;
}

rd_sequence rd_sequence_of(const rd_machine *machine, const rd_atomic_case *it) {
    const rd_generation generation = machine->generation;
    const reach how_far = reach_of(machine, it);
    const rule *row = &rules[generation][how_far];
    const bool is_fence = it->deed == RD_FENCE, is_local = !is_fence && it->memory == RD_LOCAL_MEMORY;
    const bool acquires = rd_acquires(it->order) && it->deed != RD_STORE;
    const int lds = how_far > WAVE && !it->is_one_as && machine->mode != RD_TGSPLIT_MODE ? LDS : 0;
    rd_sequence sequence = {0};

    if (rd_releases(it->order)) {
        const char *write_back = it->deed == RD_LOAD ? NULL : row->write_back;
        const char *reason = "Earlier accesses complete first, so that whoever acquires this sees them.";
        if (write_back) reason = "The write-back and earlier accesses complete before anything is published.";
        if (it->deed == RD_LOAD) reason = "Earlier accesses complete first: all threads must agree on one order.";
        add_cache_step(&sequence, RD_WRITE_BACK, write_back);
        add_waits(&sequence, generation,
                  (row->drain ? LOADS | STORES | SAMPLES : 0) | (is_local && generation < RD_GFX12 ? 0 : lds), reason);
    } else if (is_fence) {
        add_waits(&sequence, generation, (row->drain == ALWAYS ? LOADS | STORES : 0) | lds,
                  "The earlier atomic that saw the release completes before anything that follows.");
    }
    if (!is_fence) add_access(&sequence, generation, it, row);
    if (!is_fence && acquires) {
        const int own = it->deed == RD_READ_MODIFY_WRITE && it->returns_nothing ? STORES : LOADS;
        add_waits(&sequence, generation,
                  (!is_local && row->invalidate[0] ? own : 0) | (it->memory == RD_GLOBAL_MEMORY ? 0 : lds),
                  "The access completes before anything that follows.");
    }
    for (int i = 0; acquires && i < 2; i++) add_cache_step(&sequence, RD_INVALIDATE, row->invalidate[i]);
    return sequence;
}

const char *rd_objection_to(const rd_machine *machine, const rd_atomic_case *it) {
    if (it->deed == RD_FENCE) return it->order == RD_RELAXED ? "a relaxed fence orders nothing" : NULL;
    if (it->deed == RD_LOAD && (it->order == RD_RELEASE || it->order == RD_ACQ_REL))
        return "a load cannot release: it is relaxed, acquire or seq_cst";
    if (it->deed == RD_STORE && (it->order == RD_ACQUIRE || it->order == RD_ACQ_REL))
        return "a store cannot acquire: it is relaxed, release or seq_cst";
    if (it->memory == RD_LOCAL_MEMORY && machine->mode == RD_TGSPLIT_MODE) return "tgsplit mode has no local memory";
    if (it->memory == RD_GENERIC_MEMORY && machine->generation == RD_GFX6) return "GFX6 has no generic pointers";
    return NULL;
}
