#include <raddle/ordering.h>

#include <stdio.h>
#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/sizes.h"
#include "ordering/words.h"

enum { CODE_BYTES = 200 };

/* Each writes the code, and gives a remark on it. */
typedef struct {
    const char *word, *operands, *dialect, *ptx, *ptx_operation, *c;
} spelling;

typedef const char *spelling_fn(const rd_atomic_case *it, const spelling *deed, char code[CODE_BYTES]);

/* How each language names a deed. After the four deeds come the other read-modify-writes; add stands for any. */
static const spelling spellings[] = {
    [RD_LOAD] = {"", "p, ", "rd_atomic_load", "ld", ".u32", "atomic_load_explicit"},
    [RD_STORE] = {"", "p, v, ", "rd_atomic_store", "st", ".u32", "atomic_store_explicit"},
    [RD_READ_MODIFY_WRITE] = {"add", "p, v, ", "rd_atomic_add", "atom", ".add.u32", "atomic_fetch_add_explicit"},
    [RD_FENCE] = {"", "", "rd_fence", "", "", "atomic_thread_fence"},
    {"exchange", "p, v, ", "rd_atomic_exchange", "atom", ".exch.b32", "atomic_exchange_explicit"},
    {"min", "p, v, ", "rd_atomic_min", "atom", ".min.u32", "atomic_fetch_min_explicit"},
    {"max", "p, v, ", "rd_atomic_max", "atom", ".max.u32", "atomic_fetch_max_explicit"},
    {"and", "p, v, ", "rd_atomic_and", "atom", ".and.b32", "atomic_fetch_and_explicit"},
    {"or", "p, v, ", "rd_atomic_or", "atom", ".or.b32", "atomic_fetch_or_explicit"},
#define SWAP(word)                                                                                                     \
    {                                                                                                                  \
        word, "p, expected, v, ", "rd_atomic_compare_swap", "atom", ".cas.b32",                                        \
            "atomic_compare_exchange_strong_explicit"                                                                  \
    }
    SWAP("compare-swap"),
    SWAP("cmpxchg"),
    SWAP("cas")};

static const spelling *spelling_of(const char *words, rd_deed deed) {
    for (const char *word = words; *(word += strspn(word, RD_WORD_GAPS)); word += strcspn(word, RD_WORD_GAPS))
        for (const spelling *at = spellings; at < spellings + RD_COUNT(spellings); at++)
            if (strlen(at->word) == strcspn(word, RD_WORD_GAPS) && strncasecmp(word, at->word, strlen(at->word)) == 0)
                return at;
    return spellings + deed;
}

static bool is_swap(const spelling *deed) { return strcmp(deed->ptx_operation, ".cas.b32") == 0; }
static const char *c_operands(const spelling *deed) { return is_swap(deed) ? "p, &expected, v, " : deed->operands; }
static const char *order_on_failure(const spelling *deed) { return is_swap(deed) ? ", memory_order_relaxed" : ""; }

static const char *in_dialect(const rd_atomic_case *it, const spelling *deed, char code[CODE_BYTES]) {
    (void)snprintf(code, CODE_BYTES, "%s(%s%s, %s)", deed->dialect, deed->operands, rd_dialect_words[it->order],
                   rd_dialect_words[it->scope]);
    return "Orders global and shared memory together.";
}

static const char *in_ptx(const rd_atomic_case *it, const spelling *deed, char code[CODE_BYTES]) {
    static const char *const scopes[] = {"cta", "cta", "gpu", "sys"}, *const memories[] = {".global", ".shared", ""};
    static const int after_fence[] = {RD_ACQUIRE, RD_RELEASE, RD_ACQ_REL};
    const char *scope = scopes[it->scope - RD_SUB_GROUP];
    const bool is_seq_cst = it->order == RD_SEQ_CST;
    int used = 0;
    if (is_seq_cst || it->deed == RD_FENCE)
        used = snprintf(code, CODE_BYTES, "fence.%s.%s%s", is_seq_cst ? "sc" : "acq_rel", scope,
                        it->deed == RD_FENCE ? "" : "; ");
    if (it->deed != RD_FENCE)
        (void)snprintf(code + used, (size_t)(CODE_BYTES - used), "%s.%s.%s%s%s", deed->ptx,
                       rd_order_and_scope_names[is_seq_cst ? after_fence[it->deed] : it->order], scope,
                       memories[it->memory], deed->ptx_operation);
    return it->scope == RD_SUB_GROUP ? "For sm_70 and later. There is no scope below the block."
                                     : "For sm_70 and later.";
}

static const char *in_opencl(const rd_atomic_case *it, const spelling *deed, char code[CODE_BYTES]) {
    static const char *const scopes[] = {"sub_group", "work_group", "device", "all_svm_devices"};
    const char *fenced = it->is_one_as ? "CLK_GLOBAL_MEM_FENCE, " : "CLK_GLOBAL_MEM_FENCE | CLK_LOCAL_MEM_FENCE, ";
    const bool is_fence = it->deed == RD_FENCE;
    (void)snprintf(code, CODE_BYTES, "%s(%smemory_order_%s%s, memory_scope_%s)",
                   is_fence ? "atomic_work_item_fence" : deed->c, is_fence ? fenced : c_operands(deed),
                   rd_order_and_scope_names[it->order], order_on_failure(deed), scopes[it->scope - RD_SUB_GROUP]);
    return is_fence || it->order == RD_RELAXED || it->order == RD_SEQ_CST
               ? "For 2.0 and later."
               : "For 2.0 and later. It orders only the memory that p is in (one-as).";
}

static const char *in_c11(const rd_atomic_case *it, const spelling *deed, char code[CODE_BYTES]) {
    (void)snprintf(code, CODE_BYTES, "%s(%smemory_order_%s%s)", deed->c, c_operands(deed),
                   rd_order_and_scope_names[it->order], order_on_failure(deed));
    return strstr(deed->c, "fetch_m") ? "C11 lacks it: loop on a compare-and-swap of this order."
                                      : "Every scope is the system.";
}

raddle_status raddle_ordering_explain(const char *words,
                                      void (*report)(void *context, const raddle_ordering_step *step), void *context) {
    static const struct {
        const char *name;
        spelling_fn *spell;
    } languages[] = {{"dialect", in_dialect}, {"PTX", in_ptx}, {"OpenCL C", in_opencl}, {"C11", in_c11}};
    RD_REQUIRE_POINTER(words);
    RD_REQUIRE_POINTER(report);
    rd_machine machine;
    rd_atomic_case it;
    RD_TRY(rd_read_case(words, &machine, &it));
    if (it.deed == RD_FENCE && it.is_one_as && it.memory != RD_GLOBAL_MEMORY)
        return rd_fail(RADDLE_INVALID, "the rules for a one-as fence are for global memory");
    const rd_sequence sequence = rd_sequence_of(&machine, &it);
    raddle_ordering_step step = {sizeof step, 1, machine.target, "",
                                 "No instruction: the compiler only has to keep the accesses in order."};
    if (!sequence.count) report(context, &step);
    for (int i = 0; i < sequence.count; i++, step.number++) {
        step.code = sequence.steps[i].code;
        step.reason = sequence.steps[i].reason;
        report(context, &step);
    }
    for (int i = 0; i < RD_COUNT(languages); i++) {
        char code[CODE_BYTES];
        report(context, &(raddle_ordering_step){sizeof step, 0, languages[i].name, code,
                                                languages[i].spell(&it, spelling_of(words, it.deed), code)});
    }
    return RADDLE_OK;
}
