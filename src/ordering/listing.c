#include "ordering/listing.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "ordering/words.h"

static bool starts(const char *text, const char *prefix) { return strncmp(text, prefix, strlen(prefix)) == 0; }

/* `pieces` has bars between them. */
static bool holds_any(const char *text, const char *pieces) {
    for (; *pieces; pieces += strcspn(pieces, "|"), pieces += *pieces == '|')
        if (memmem(text, strlen(text), pieces, strcspn(pieces, "|"))) return true;
    return false;
}

static int number_after(const char *text, const char *word) {
    const char *at = strstr(text, word);
    return at ? (int)strtol(at + strlen(word), NULL, 0) : INT_MAX;
}

static void read_wait(rd_instruction *it) {
    const char *text = it->text;
    int *counts = it->counts;
    const int loads_and_lds = number_after(text, "s_wait_loadcnt_dscnt ");
    const int stores_and_lds = number_after(text, "s_wait_storecnt_dscnt ");
    counts[RD_LOAD_COUNTER] = (int)rd_min(number_after(text, "vmcnt("), number_after(text, "s_wait_loadcnt "));
    counts[RD_STORE_COUNTER] = (int)rd_min(number_after(text, "vscnt null,"), number_after(text, "s_wait_storecnt "));
    counts[RD_LDS_COUNTER] = (int)rd_min(number_after(text, "lgkmcnt("), number_after(text, "s_wait_dscnt "));
    if (loads_and_lds != INT_MAX) counts[RD_LOAD_COUNTER] = loads_and_lds >> 8;
    if (stores_and_lds != INT_MAX) counts[RD_STORE_COUNTER] = stores_and_lds >> 8;
    if (rd_min(loads_and_lds, stores_and_lds) != INT_MAX)
        counts[RD_LDS_COUNTER] = (int)rd_min(loads_and_lds, stores_and_lds) & 0xff;
    for (int counter = 0; counter < RD_COUNTERS; counter++)
        if (counts[counter] != INT_MAX) it->kind = RD_IS_WAIT;
}

/* On a read-modify-write, glc and sc0 ask for the old value instead. */
static void read_bits(rd_generation generation, rd_instruction *it) {
    const char *text = it->text;
    const bool is_update = it->kind == RD_IS_ACCESS && it->deed == RD_READ_MODIFY_WRITE;
    const bool low_bit = holds_any(text, " glc| sc0");
    it->returns = is_update && (low_bit || holds_any(text, "_rtn|TH_ATOMIC_RETURN"));
    if (generation == RD_GFX12)
        it->reach = strstr(text, "SCOPE_SYS") ? 3 : 2 * holds_any(text, "SCOPE_DEV") + holds_any(text, "SCOPE_SE");
    else if (generation == RD_GFX942) it->reach = 2 * holds_any(text, " sc1") + (low_bit && !is_update);
    else if (low_bit && !is_update) it->reach = 1 + holds_any(text, " dlc");
}

static void read_access(rd_instruction *it) {
    const char *name = it->mnemonic;
    it->kind = RD_IS_ACCESS;
    it->is_lds = starts(name, "ds_");
    it->is_flat = starts(name, "flat_");
    it->deed = RD_READ_MODIFY_WRITE;
    if (holds_any(name, "_load|_read")) it->deed = RD_LOAD;
    else if (holds_any(name, "_store_|_write")) it->deed = RD_STORE;
    it->bytes = 4;
    if (holds_any(name, "byte|8")) it->bytes = 1;
    else if (holds_any(name, "short|16")) it->bytes = 2;
    else if (holds_any(name, "x2|64")) it->bytes = 8;
}

rd_instruction rd_instruction_of(rd_generation generation, const char *line) {
    rd_instruction it = {.kind = RD_IS_OTHER};
    line += strspn(line, " \t");
    size_t length = strcspn(line, ";\n");
    while (length && strchr(" \t\r", line[length - 1])) length--;
    (void)snprintf(it.text, sizeof it.text, "%.*s", (int)length, line);
    (void)snprintf(it.mnemonic, sizeof it.mnemonic, "%.*s", (int)strcspn(it.text, " \t"), it.text);
    const char *name = it.mnemonic;
    if (length && line[length - 1] == ':') {
        it.kind = RD_IS_LABEL;
    } else if (starts(name, "s_wait")) {
        read_wait(&it);
    } else if (starts(name, "s_barrier")) {
        it.kind = RD_IS_BARRIER;
        it.arrives = !strstr(name, "_wait");
        it.leaves = !strstr(name, "_signal");
    } else if (starts(name, "s_")) {
        if (starts(name, "s_branch")) it.kind = RD_IS_JUMP;
        if (starts(name, "s_cbranch")) it.kind = RD_IS_BRANCH;
        if (starts(name, "s_endpgm")) it.kind = RD_IS_END;
        if (holds_any(name, "s_swappc|s_setpc|s_call")) it.kind = RD_IS_CALL;
    } else if (starts(name, "global_") || starts(name, "flat_") || starts(name, "buffer_") || starts(name, "ds_")) {
        if (holds_any(name, "_inv|_wb")) it.kind = RD_IS_CACHE_STEP;
        else if (!holds_any(name, "permute|swizzle|ds_nop")) read_access(&it);
        read_bits(generation, &it);
    }
    return it;
}

rd_counter rd_vector_counter(rd_generation generation, const rd_instruction *instruction) {
    const bool brings_data =
        instruction->kind == RD_IS_ACCESS && (instruction->deed == RD_LOAD || instruction->returns);
    return generation < RD_GFX10 || brings_data ? RD_LOAD_COUNTER : RD_STORE_COUNTER;
}

static raddle_status link_branches(const char *name, rd_kernel_code *code) {
    for (rd_instruction *it = code->list; it < code->list + code->count; it++) {
        if (it->kind == RD_IS_CALL)
            return rd_fail(RADDLE_UNAVAILABLE, "%s makes a call (%s), which the audit cannot see into", name, it->text);
        if (it->kind != RD_IS_JUMP && it->kind != RD_IS_BRANCH) continue;
        char label[sizeof it->text + 1];
        const char *operand = it->text + strlen(it->mnemonic);
        (void)snprintf(label, sizeof label, "%s:", operand + strspn(operand, " \t"));
        while (it->target < code->count && strcmp(code->list[it->target].text, label) != 0) it->target++;
        if (it->target == code->count)
            return rd_fail(RADDLE_UNAVAILABLE, "%s leaves its own code (%s), which the audit cannot follow", name,
                           it->text);
    }
    return RADDLE_OK;
}

raddle_status rd_read_kernel(const rd_machine *machine, const char **listing, const char *name, rd_kernel_code *out) {
    *out = (rd_kernel_code){0};
    char label[64];
    (void)snprintf(label, sizeof label, "\n%s:", name);
    const char *line = strstr(*listing, label), *end = line ? strstr(line, ".end_amdhsa_kernel") : NULL;
    if (!end) return rd_fail(RADDLE_UNAVAILABLE, "the compiler's output lacks the kernel %s", name);
    *listing = end;
    rd_mode mode = RD_CU_MODE;
    bool has_code = false;
    for (int room = 0; line && line < end; line = strchr(line + 1, '\n')) {
        const rd_instruction it = rd_instruction_of(machine->generation, line + 1);
        if (!strcmp(it.text, ".amdhsa_tg_split 1")) mode = RD_TGSPLIT_MODE;
        if (!strcmp(it.text, ".amdhsa_workgroup_processor_mode 1")) mode = RD_WGP_MODE;
        if (it.kind == RD_IS_OTHER) continue;
        if (out->count == room) {
            rd_instruction *grown = rd_reallocate(out->list, room = 2 * room + 32, sizeof it);
            if (!grown) return RADDLE_NO_MEMORY;
            out->list = grown;
        }
        out->list[out->count++] = it;
        has_code |= it.kind != RD_IS_LABEL;
    }
    if (mode != machine->mode)
        return rd_fail(RADDLE_UNAVAILABLE, "%s was compiled for %s mode, not %s", name, rd_mode_names[mode],
                       rd_mode_names[machine->mode]);
    if (!has_code) return rd_fail(RADDLE_UNAVAILABLE, "%s has no code", name);
    return link_branches(name, out);
}
