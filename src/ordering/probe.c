#include "ordering/probe.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

#include "base/memory.h"
#include "ordering/words.h"

static const char *const qualifiers[RD_MEMORIES] = {"__global", "__local", "__generic"};
static const char *const bases[RD_MEMORIES] = {"memory", "shared", "address"};

void rd_probe_write(rd_probe *probe, const char *format, ...) {
    const size_t used = strlen(probe->body);
    va_list values;
    va_start(values, format);
    (void)vsnprintf(probe->body + used, sizeof probe->body - used, format, values);
    va_end(values);
}

/* Lists the step, and words its address. */
static int add_step(rd_probe *probe, rd_probe_step step, const char *type, bool is_uniform, char address[96]) {
    const rd_memory memory = step.it.memory;
    (void)snprintf(address, 96, "(%s %s *)(%s + %d%s)", qualifiers[memory], type, bases[memory], 2048 * probe->count,
                   is_uniform ? "" : " + 8 * lane");
    probe->steps[probe->count] = step;
    return probe->count++;
}

void rd_probe_plain(rd_probe *probe, rd_deed deed, rd_memory memory, int bytes) {
    if (memory == RD_LOCAL_MEMORY && !probe->has_local_memory) return;
    char address[96];
    const rd_probe_step step = {{.deed = deed, .scope = RD_SUB_GROUP, .memory = memory}, bytes};
    const int number = add_step(probe, step, bytes == 1 ? "uchar" : "ushort", false, address);
    if (deed == RD_LOAD) rd_probe_write(probe, "    v[%d] = *%s;\n", number, address);
    else rd_probe_write(probe, "    *%s = n;\n", address);
}

static void write_dialect_call(rd_probe *probe, const rd_atomic_case *it, const char *function, const char *operands) {
    rd_probe_write(probe, "rd_%s%s(%s%s, %s);\n", it->deed == RD_FENCE ? "" : "atomic_", function, operands,
                   rd_dialect_words[it->order], rd_dialect_words[it->scope]);
}

static void write_built_in(rd_probe *probe, const rd_atomic_case *it, const char *function, const char *operands) {
    static const char *const scopes[] = {"SUB_GROUP", "WORK_GROUP", "DEVICE", "ALL_SVM_DEVICES"};
    const char *order = rd_dialect_words[it->order] + strlen("RD_"), *scope = scopes[it->scope - RD_SUB_GROUP];
    const bool fetches = it->deed == RD_READ_MODIFY_WRITE && strcmp(function, "exchange") != 0;
    if (it->deed == RD_FENCE)
        rd_probe_write(probe, "__builtin_amdgcn_fence(__ATOMIC_%s, \"%s\");\n", order,
                       it->scope == RD_SYSTEM ? "" : rd_order_and_scope_names[it->scope]);
    else if (!strcmp(function, "compare_swap"))
        rd_probe_write(probe,
                       "!__opencl_atomic_compare_exchange_strong(%s__ATOMIC_%s, __ATOMIC_RELAXED, "
                       "__OPENCL_MEMORY_SCOPE_%s);\n",
                       operands, order, scope);
    else
        rd_probe_write(probe, "__opencl_atomic_%s%s(%s__ATOMIC_%s, __OPENCL_MEMORY_SCOPE_%s);\n",
                       fetches ? "fetch_" : "", function, operands, order, scope);
}

void rd_probe_atomic(rd_probe *probe, rd_atomic_case it, rd_probe_detail detail) {
    const bool is_dialect = probe->subject == RD_DIALECT_ATOMICS, is_wide = detail.bytes == 8;
    const char *function = it.deed == RD_READ_MODIFY_WRITE ? "add" : rd_deed_names[it.deed];
    const char *type = is_wide ? "atomic_ulong" : "atomic_uint", *expected = "";
    if (detail.function) function = detail.function;
    if (!strcmp(function, "compare_swap")) expected = is_dialect ? "0, " : is_wide ? "&(ulong){0}, " : "&(uint){0}, ";
    it.is_one_as = !is_dialect && it.deed != RD_FENCE && it.order != RD_SEQ_CST; /* as clang reads OpenCL C */

    char address[96], operands[160] = "";
    const int number = add_step(probe, (rd_probe_step){it, is_wide ? 8 : 4}, detail.is_float ? "atomic_float" : type,
                                detail.is_uniform, address);
    if (detail.is_listed_only) return;
    if (it.deed == RD_LOAD) (void)snprintf(operands, sizeof operands, "%s, ", address);
    else if (it.deed != RD_FENCE)
        (void)snprintf(operands, sizeof operands, "%s, %s%s, ", address, expected, detail.value ? detail.value : "n");
    rd_probe_write(probe, "    ");
    if (it.deed == RD_LOAD || (it.deed == RD_READ_MODIFY_WRITE && !it.returns_nothing))
        rd_probe_write(probe, "v[%d] = ", number);
    (is_dialect ? write_dialect_call : write_built_in)(probe, &it, function, operands);
}

void rd_probe_barrier(rd_probe *probe) {
    const rd_probe_detail detail = {.is_listed_only = probe->subject == RD_DIALECT_ATOMICS};
    rd_probe_atomic(probe, (rd_atomic_case){.deed = RD_FENCE, RD_RELEASE, RD_GROUP}, detail);
    probe->steps[probe->count++] = (rd_probe_step){.it = {.deed = RD_BARRIER, RD_RELAXED, RD_GROUP}};
    rd_probe_write(probe, "    %s();\n", detail.is_listed_only ? "rd_barrier" : "__builtin_amdgcn_s_barrier");
    rd_probe_atomic(probe, (rd_atomic_case){.deed = RD_FENCE, RD_ACQUIRE, RD_GROUP}, detail);
}

/* Values are used only at the end, so that no wait for a register stands in for one that the model requires. */
char *rd_probes_text(const rd_probe *probes, int count, int first_number) {
    const size_t size = (size_t)count * (sizeof probes->body + 1024) + 1;
    char *text = rd_allocate((int64_t)size, 1);
    for (size_t i = 0, used = 0; text && i < (size_t)count; i++) {
        used += (size_t)snprintf(text + used, size - used,
                                 "__kernel __attribute__((reqd_work_group_size(256, 1, 1)))\n"
                                 "void " RD_PROBE_NAME "(__global uchar *memory, %sulong address, uint n) {\n"
                                 "    const uint lane = __builtin_amdgcn_workitem_id_x();\n"
                                 "    uint v[%d] = {0};\n%s",
                                 first_number + (int)i, probes[i].has_local_memory ? "__local uchar *shared, " : "",
                                 probes[i].count, probes[i].body);
        for (int step = 0; step < probes[i].count; step++) {
            const rd_atomic_case *it = &probes[i].steps[step].it;
            if (it->deed == RD_LOAD || (it->deed == RD_READ_MODIFY_WRITE && !it->returns_nothing))
                used +=
                    (size_t)snprintf(text + used, size - used, "    __asm__ volatile(\"\" ::\"v\"(v[%d]));\n", step);
        }
        used += (size_t)snprintf(text + used, size - used, "}\n");
    }
    return text;
}
