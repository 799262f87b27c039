/* What the audit compiles: each combination with accesses in flight on every counter, and then the contexts in which
 * compilers delete, merge or move waits. */
#include <stdio.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "ordering/probe.h"
#include "ordering/words.h"

enum { MOST_PROBES = 512 };

static const rd_probe_detail usual = {0}, listed = {.is_listed_only = true};

static void add_atomic(rd_probe *probe, rd_deed deed, int order, int scope, rd_probe_detail detail) {
    rd_probe_atomic(probe, (rd_atomic_case){.deed = deed, order, scope}, detail);
}

static void write_data(rd_probe *probe) { rd_probe_plain(probe, RD_STORE, RD_GLOBAL_MEMORY, RD_BYTES_BEFORE); }

static void keep_busy(rd_probe *probe) {
    write_data(probe);
    rd_probe_plain(probe, RD_LOAD, RD_GLOBAL_MEMORY, RD_BYTES_BEFORE);
    rd_probe_plain(probe, RD_STORE, RD_LOCAL_MEMORY, RD_BYTES_BEFORE);
}

static void read_data(rd_probe *probe) {
    rd_probe_plain(probe, RD_LOAD, RD_GLOBAL_MEMORY, RD_BYTES_AFTER);
    rd_probe_plain(probe, RD_LOAD, RD_LOCAL_MEMORY, RD_BYTES_AFTER);
}

/* A fence has no access of its own: it orders relaxed atomics. */
static void surround_fence(rd_probe *probe, rd_atomic_case it, rd_probe_detail detail) {
    if (rd_releases(it.order)) keep_busy(probe);
    if (rd_acquires(it.order)) {
        rd_probe_atomic(probe, (rd_atomic_case){RD_READ_MODIFY_WRITE, RD_RELAXED, it.scope, .returns_nothing = true},
                        detail);
        add_atomic(probe, RD_LOAD, RD_RELAXED, it.scope, detail);
        if (probe->has_local_memory)
            rd_probe_atomic(probe, (rd_atomic_case){RD_LOAD, RD_RELAXED, it.scope, .memory = RD_LOCAL_MEMORY}, detail);
    }
    rd_probe_atomic(probe, it, detail);
    if (rd_releases(it.order)) add_atomic(probe, RD_STORE, RD_RELAXED, it.scope, detail);
    if (rd_acquires(it.order)) read_data(probe);
}

void rd_probe_combination(rd_probe *probe, rd_atomic_case it, rd_probe_detail detail) {
    const bool is_fence = it.deed == RD_FENCE;
    (void)snprintf(probe->name, sizeof probe->name, "%s %s %s%s%s%s%s%s%s",
                   detail.function ? detail.function : rd_deed_names[it.deed], rd_order_and_scope_names[it.order],
                   rd_order_and_scope_names[it.scope], is_fence ? "" : " ", is_fence ? "" : rd_memory_names[it.memory],
                   it.returns_nothing ? " no-return" : "", detail.bytes == 8 ? ", 64 bits" : "",
                   detail.is_float ? ", of floats" : "", detail.is_uniform ? ", at one address" : "");
    if (is_fence) {
        surround_fence(probe, it, detail);
        return;
    }
    if (rd_releases(it.order)) keep_busy(probe);
    rd_probe_atomic(probe, it, detail);
    if (rd_acquires(it.order) && it.deed != RD_STORE) read_data(probe);
}

/* Using the load empties the counter, after which a compiler may think that the write-back needs no wait. */
static void pass_on(rd_probe *probe, int scope) {
    write_data(probe);
    add_atomic(probe, RD_LOAD, RD_RELAXED, scope, usual);
    rd_probe_write(probe, "    if (v[1])\n    ");
    add_atomic(probe, RD_STORE, RD_RELEASE, scope, (rd_probe_detail){.value = "v[1]"});
}

static void release_twice(rd_probe *probe, int scope) {
    write_data(probe);
    add_atomic(probe, RD_FENCE, RD_RELEASE, scope - 1, usual);
    add_atomic(probe, RD_STORE, RD_RELEASE, scope, usual);
}

static void release_after_volatile(rd_probe *probe, int scope) {
    write_data(probe);
    rd_probe_write(probe, "    ((volatile __global ulong *)memory)[lane + 4096] = n;\n");
    add_atomic(probe, RD_STORE, RD_RELEASE, scope, usual);
}

static void release_after_loop(rd_probe *probe, int scope) {
    rd_probe_write(probe, "#pragma nounroll\n    for (uint i = lane; i < n; i += 256, memory += n)\n    ");
    write_data(probe);
    add_atomic(probe, RD_FENCE, RD_RELEASE, scope, usual);
    add_atomic(probe, RD_STORE, RD_RELAXED, scope, usual);
}

static void spin(rd_probe *probe, rd_deed deed, int order, int scope, rd_probe_detail detail) {
    rd_probe_write(probe, "    do\n    ");
    add_atomic(probe, deed, order, scope, detail);
    rd_probe_write(probe, "    while (v[0]);\n");
}

static void poll_acquiring(rd_probe *probe, int scope) {
    spin(probe, RD_LOAD, RD_ACQUIRE, scope, usual);
    read_data(probe);
}

static void poll_then_fence(rd_probe *probe, int scope) {
    spin(probe, RD_LOAD, RD_RELAXED, scope, usual);
    add_atomic(probe, RD_FENCE, RD_ACQUIRE, scope, usual);
    read_data(probe);
}

static void lock_and_unlock(rd_probe *probe, int scope) {
    spin(probe, RD_READ_MODIFY_WRITE, RD_ACQUIRE, scope, (rd_probe_detail){.function = "compare_swap"});
    read_data(probe);
    write_data(probe);
    add_atomic(probe, RD_STORE, RD_RELEASE, scope, usual);
}

static void buffer_store(rd_probe *probe, int scope) {
    add_atomic(probe, RD_STORE, RD_SEQ_CST, scope, usual);
    add_atomic(probe, RD_LOAD, RD_SEQ_CST, scope, usual);
}

static void buffer_store_with_fence(rd_probe *probe, int scope) {
    add_atomic(probe, RD_STORE, RD_RELAXED, scope, usual);
    add_atomic(probe, RD_FENCE, RD_SEQ_CST, scope, usual);
    add_atomic(probe, RD_LOAD, RD_RELAXED, scope, usual);
}

static void acquire_for_group(rd_probe *probe, int scope) {
    keep_busy(probe);
    rd_probe_write(probe, "    if (lane == 0)\n    ");
    add_atomic(probe, RD_LOAD, RD_ACQUIRE, scope, usual);
    rd_probe_barrier(probe);
    read_data(probe);
}

static const struct {
    const char *name;
    void (*build)(rd_probe *probe, int scope);
} contexts[] = {{"plain store; relaxed load; if nonzero, release store", pass_on},
                {"plain store; release fence of the scope below; release store", release_twice},
                {"plain store; volatile store; release store", release_after_volatile},
                {"loop of plain stores; release fence; relaxed store", release_after_loop},
                {"loop of acquire loads; plain loads", poll_acquiring},
                {"loop of relaxed loads; acquire fence; plain loads", poll_then_fence},
                {"lock by compare-and-swap; plain accesses; release store", lock_and_unlock},
                {"seq_cst store; seq_cst load", buffer_store},
                {"relaxed store; seq_cst fence; relaxed load", buffer_store_with_fence},
                {"plain accesses; acquire load in one thread; barrier; plain loads", acquire_for_group}};

typedef struct {
    const rd_machine *machine;
    rd_subject subject;
    rd_probes *probes;
} maker;

static rd_probe *start(const maker *m) {
    rd_probe *probe = &m->probes->list[m->probes->count++];
    probe->subject = m->subject;
    probe->has_local_memory = m->machine->mode != RD_TGSPLIT_MODE;
    return probe;
}

static void add_combination(const maker *m, rd_atomic_case it, rd_probe_detail detail) {
    if (rd_objection_to(m->machine, &it) || (it.deed == RD_FENCE && it.memory != RD_GLOBAL_MEMORY)) return;
    if (m->subject == RD_DIALECT_ATOMICS && (it.memory == RD_GENERIC_MEMORY || detail.is_float)) return;
    rd_probe_combination(start(m), it, detail);
}

/* Every other function, width and kind of address, at the order that needs the most. */
static void add_variations(const maker *m, int scope, rd_memory memory) {
    static const char *const functions[] = {"exchange", "compare_swap", "min", "max", "and", "or", "add"};
    const rd_atomic_case update = {RD_READ_MODIFY_WRITE, RD_SEQ_CST, scope, .memory = memory};
    for (int i = 0; i < RD_COUNT(functions); i++)
        for (int bytes = 4; bytes <= 8; bytes += 4)
            add_combination(m, update, (rd_probe_detail){functions[i], .bytes = bytes});
    for (rd_deed deed = RD_LOAD; deed <= RD_STORE; deed++)
        add_combination(m, (rd_atomic_case){deed, RD_SEQ_CST, scope, .memory = memory}, (rd_probe_detail){.bytes = 8});
    add_combination(m, update, (rd_probe_detail){.is_float = true});
    add_combination(m, update, (rd_probe_detail){.is_uniform = true});
}

/* The calls hold the barriers and atomics that are listed here. */
static void add_idiom(const maker *m, const char *call, rd_deed deed, int order) {
    if (m->subject != RD_DIALECT_ATOMICS || (deed != RD_STORE && m->machine->mode == RD_TGSPLIT_MODE)) return;
    rd_probe *probe = start(m);
    (void)snprintf(probe->name, sizeof probe->name, "%s", call);
    keep_busy(probe);
    rd_probe list = *probe;
    if (deed != RD_LOAD) rd_probe_barrier(&list);
    add_atomic(&list, deed, order, RD_DEVICE, listed);
    if (deed != RD_STORE) rd_probe_barrier(&list);
    for (; probe->count < list.count; probe->count++) probe->steps[probe->count] = list.steps[probe->count];
    rd_probe_write(probe, "    if (%s((__global rd_atomic *)memory - 1, %s\n", call,
                   deed == RD_STORE ? "n), 0) return;" : "(__local u32 *)shared - 1) == 0) return;");
    if (deed != RD_STORE) read_data(probe);
}

raddle_status rd_make_probes(const rd_machine *machine, rd_subject subject, rd_probes *out) {
    *out = (rd_probes){0, rd_allocate(MOST_PROBES, sizeof *out->list)};
    if (!out->list) return RADDLE_NO_MEMORY;
    const maker m = {machine, subject, out};
    for (int scope = RD_SUB_GROUP; scope <= RD_SYSTEM; scope++)
        for (rd_memory memory = 0; memory < RD_MEMORIES; memory++)
            for (int order = RD_RELAXED; order <= RD_SEQ_CST; order++) {
                for (rd_deed deed = RD_LOAD; deed <= RD_FENCE; deed++)
                    add_combination(&m, (rd_atomic_case){deed, order, scope, .memory = memory}, usual);
                add_combination(&m, (rd_atomic_case){RD_READ_MODIFY_WRITE, order, scope, memory, false, true}, usual);
            }
    add_variations(&m, RD_DEVICE, RD_GLOBAL_MEMORY);
    add_variations(&m, RD_GROUP, RD_LOCAL_MEMORY);
    for (int i = 0; i < RD_COUNT(contexts); i++)
        for (int scope = RD_GROUP; scope <= RD_SYSTEM; scope++) {
            rd_probe *probe = start(&m);
            (void)snprintf(probe->name, sizeof probe->name, "%s (%s)", contexts[i].name,
                           rd_order_and_scope_names[scope]);
            contexts[i].build(probe, scope);
        }
    add_idiom(&m, "rd_publish", RD_STORE, RD_RELEASE);
    add_idiom(&m, "rd_published", RD_LOAD, RD_ACQUIRE);
    add_idiom(&m, "rd_is_last_group", RD_READ_MODIFY_WRITE, RD_ACQ_REL);
    return RADDLE_OK;
}
