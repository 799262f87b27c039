#include "ordering/words.h"

#include <string.h>
#include <strings.h>

#include "base/error.h"
#include "base/sizes.h"

const char *const rd_mode_names[] = {"cu", "wgp", "tgsplit"};
const char *const rd_deed_names[] = {"load", "store", "rmw", "fence", "barrier"};
const char *const rd_memory_names[] = {"global", "local", "generic"};
const char *const rd_order_and_scope_names[] = {"relaxed",   "acquire",   "release", "acq_rel", "seq_cst",
                                                "wavefront", "workgroup", "agent",   "system"};
const char *const rd_dialect_words[] = {"RD_RELAXED",   "RD_ACQUIRE", "RD_RELEASE", "RD_ACQ_REL", "RD_SEQ_CST",
                                        "RD_SUB_GROUP", "RD_GROUP",   "RD_DEVICE",  "RD_SYSTEM"};

static const struct {
    rd_generation generation;
    const char *families;
    const char *processors[16]; /* the first stands for the families */
} targets[] = {
    {RD_GFX6, "gfx6", {"gfx600", "gfx601", "gfx602"}},
    {RD_GFX7, "gfx7", {"gfx700", "gfx701", "gfx702", "gfx703", "gfx704", "gfx705"}},
    {RD_GFX7, "gfx8", {"gfx803", "gfx801", "gfx802", "gfx805", "gfx810"}},
    {RD_GFX9, "gfx9 gfx6-9 gfx6-gfx9", {"gfx900", "gfx902", "gfx904", "gfx906", "gfx908", "gfx909", "gfx90c"}},
    {RD_GFX90A, "", {"gfx90a"}},
    {RD_GFX942, "", {"gfx942", "gfx950"}},
    {RD_GFX10,
     "gfx10 gfx10-11 gfx10-gfx11",
     {"gfx1030", "gfx1010", "gfx1011", "gfx1012", "gfx1013", "gfx1031", "gfx1032", "gfx1033", "gfx1034", "gfx1035",
      "gfx1036"}},
    {RD_GFX11, "gfx11", {"gfx1100", "gfx1101", "gfx1102", "gfx1103", "gfx1150", "gfx1151", "gfx1152", "gfx1153"}},
    {RD_GFX12, "gfx12", {"gfx1200", "gfx1201"}}};

typedef enum { DEED, ORDER, SCOPE, MEMORY, MODE, ONE_AS, NO_RETURN, TARGET, PARTS } part;

/* One thread needs what one wave does, and a cluster is an agent on all these targets. */
static const struct {
    part part;
    int value;
    const char *words;
} vocabulary[] = {{DEED, RD_LOAD, "load"},
                  {DEED, RD_STORE, "store"},
                  {DEED, RD_READ_MODIFY_WRITE,
                   "rmw atomicrmw read-modify-write exchange compare-swap cmpxchg cas add min max and or"},
                  {DEED, RD_FENCE, "fence"},
                  {ORDER, RD_RELAXED, "relaxed monotonic"},
                  {ORDER, RD_ACQUIRE, "acquire"},
                  {ORDER, RD_RELEASE, "release"},
                  {ORDER, RD_ACQ_REL, "acq-rel"},
                  {ORDER, RD_SEQ_CST, "seq-cst"},
                  {SCOPE, RD_SUB_GROUP, "wavefront wave sub-group subgroup singlethread work-item"},
                  {SCOPE, RD_GROUP, "workgroup work-group group cta"},
                  {SCOPE, RD_DEVICE, "agent device gpu cluster"},
                  {SCOPE, RD_SYSTEM, "system sys all-svm-devices all-devices"},
                  {MEMORY, RD_GLOBAL_MEMORY, "global"},
                  {MEMORY, RD_LOCAL_MEMORY, "local shared lds"},
                  {MEMORY, RD_GENERIC_MEMORY, "generic flat"},
                  {MODE, RD_CU_MODE, "cu cumode"},
                  {MODE, RD_WGP_MODE, "wgp"},
                  {MODE, RD_TGSPLIT_MODE, "tgsplit"},
                  {ONE_AS, 1, "one-as"},
                  {NO_RETURN, 1, "no-return"}};

static const char *const choices[PARTS] = {[DEED] = "an operation: load, store, rmw or fence",
                                           [ORDER] = "an order: relaxed, acquire, release, acq_rel or seq_cst",
                                           [SCOPE] = "a scope: wavefront, workgroup, agent or system",
                                           [MEMORY] = "a memory: global, local or generic",
                                           [MODE] = "a mode: cu, wgp or tgsplit",
                                           [TARGET] = "a target, such as gfx942"};

/* Whether a list with spaces holds the word, in which '_' stands for '-'. */
static bool is_among(const char *word, size_t length, const char *list) {
    char plain[32];
    if (length >= sizeof plain) return false;
    for (size_t i = 0; i < length; i++) plain[i] = (char)(word[i] == '_' ? '-' : word[i]);
    for (; *list; list += strcspn(list, " "), list += *list == ' ')
        if (strcspn(list, " ") == length && strncasecmp(plain, list, length) == 0) return true;
    return false;
}

static int entry_of(const char *word, size_t length) {
    int entry = RD_COUNT(vocabulary) - 1;
    while (entry >= 0 && !is_among(word, length, vocabulary[entry].words)) entry--;
    return entry;
}

raddle_status rd_machine_named(const char *name, size_t length, rd_machine *out) {
    const char *features = memchr(name, ':', length); /* as in gfx90a:xnack-, which change no rule */
    if (features) length = (size_t)(features - name);
    for (int i = 0; i < RD_COUNT(targets); i++)
        for (const char *const *processor = targets[i].processors; *processor; processor++)
            if (is_among(name, length, *processor) || is_among(name, length, targets[i].families)) {
                const rd_generation generation = targets[i].generation;
                *out = (rd_machine){*processor, generation, generation >= RD_GFX10 ? RD_WGP_MODE : RD_CU_MODE};
                return RADDLE_OK;
            }
    return rd_fail(RADDLE_INVALID,
                   "unknown target \"%.*s\": there are rules for gfx600 to gfx90c, gfx90a, gfx942, gfx950, and gfx1010 "
                   "to gfx1201",
                   (int)length, name);
}

raddle_status rd_mode_named(const char *name, rd_mode *out) {
    const int entry = entry_of(name, strlen(name));
    if (entry < 0 || vocabulary[entry].part != MODE)
        return rd_fail(RADDLE_INVALID, "\"%s\" is not %s", name, choices[MODE]);
    *out = (rd_mode)vocabulary[entry].value;
    return RADDLE_OK;
}

bool rd_has_mode(rd_generation generation, rd_mode mode) {
    if (mode == RD_TGSPLIT_MODE) return generation == RD_GFX90A || generation == RD_GFX942;
    return mode == RD_CU_MODE || generation >= RD_GFX10;
}

raddle_status rd_read_case(const char *words, rd_machine *machine, rd_atomic_case *it) {
    bool is_given[PARTS] = {false};
    int values[PARTS] = {0};
    for (const char *word = words; *(word += strspn(word, RD_WORD_GAPS)); word += strcspn(word, RD_WORD_GAPS)) {
        const size_t length = strcspn(word, RD_WORD_GAPS);
        const int entry = entry_of(word, length);
        const part which = entry < 0 ? TARGET : vocabulary[entry].part;
        if (entry < 0 && is_given[TARGET] && strncasecmp(word, "gfx", 3) != 0)
            return rd_fail(RADDLE_INVALID, "unknown word \"%.*s\"; give %s; %s; %s; and %s", (int)length, word,
                           choices[DEED], choices[ORDER], choices[SCOPE], choices[MEMORY]);
        if (entry < 0) RD_TRY(rd_machine_named(word, length, machine));
        if (is_given[which] && choices[which])
            return rd_fail(RADDLE_INVALID, "\"%.*s\" is one too many for %s", (int)length, word, choices[which]);
        is_given[which] = true;
        if (entry >= 0) values[which] = vocabulary[entry].value;
    }
    static const part needed[] = {TARGET, DEED, ORDER, SCOPE};
    for (int i = 0; i < RD_COUNT(needed); i++)
        if (!is_given[needed[i]]) return rd_fail(RADDLE_INVALID, "give %s", choices[needed[i]]);
    if (is_given[MODE]) machine->mode = (rd_mode)values[MODE];
    if (!rd_has_mode(machine->generation, machine->mode))
        return rd_fail(RADDLE_INVALID, "%s has no %s mode", machine->target, rd_mode_names[machine->mode]);
    *it = (rd_atomic_case){(rd_deed)values[DEED],     values[ORDER],    values[SCOPE],
                           (rd_memory)values[MEMORY], is_given[ONE_AS], is_given[NO_RETURN]};
    if (it->order == RD_SEQ_CST) it->is_one_as = false; /* it joins the memories even in OpenCL */
    if (it->returns_nothing && it->deed != RD_READ_MODIFY_WRITE)
        return rd_fail(RADDLE_INVALID, "no-return is for a read-modify-write");
    const char *objection = rd_objection_to(machine, it);
    return objection ? rd_fail(RADDLE_INVALID, "%s", objection) : RADDLE_OK;
}
