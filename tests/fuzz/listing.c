/* AMDGPU assembly. What is read is audited, as the code of one of the probes. */
#include "base/hash.h"
#include "base/memory.h"
#include "fuzz/target.h"
#include "ordering/machines.h"

enum { MOST_MACHINES = 32 };
static rd_machine machines[MOST_MACHINES];
static rd_probes probes[MOST_MACHINES];
static int count;

static void add_machine(const rd_machine *machine) {
    machines[count] = *machine;
    OK(rd_make_probes(machine, RD_COMPILER_ATOMICS, &probes[count++]));
}

/* The second byte chooses the probe. */
static const rd_probe *probe_of(int machine, char choice) {
    return &probes[machine].list[rd_mix((uint8_t)choice) % (uint64_t)probes[machine].count];
}

static void make_seeds(void) {
    for_each_machine(add_machine);
    for (int i = 0; i < 4 * count; i++) {
        const rd_machine *machine = &machines[i % count];
        const rd_probe *probe = probe_of(i % count, (char)(i + 1));
        char *text;
        size_t bytes;
        FILE *file = open_memstream(&text, &bytes);
        (void)fprintf(file, "%c\nprobe:\n.LBB0:\ns_cbranch_execz .LBB1 ; a comment\n", i + 1);
        for (const rd_probe_step *step = probe->steps; step < probe->steps + probe->count; step++) {
            if (step->it.deed == RD_BARRIER) continue;
            const rd_sequence sequence = rd_sequence_of(machine, &step->it);
            for (const rd_rule_step *it = sequence.steps; it < sequence.steps + sequence.count; it++)
                (void)fprintf(file, "\t%s%s\n", it->code, step->bytes == 1 ? "_b8" : step->bytes == 2 ? "_b16" : "");
        }
        (void)fprintf(file,
                      "s_barrier\ns_cbranch_scc1 .LBB0\n.LBB1:\ns_endpgm\n.amdhsa_tg_split %d\n"
                      ".amdhsa_workgroup_processor_mode %d\n.end_amdhsa_kernel\n",
                      machine->mode == RD_TGSPLIT_MODE, machine->mode == RD_WGP_MODE);
        assert_int_equal(fclose(file), 0);
        seed_text(i % count, text);
        free(text);
    }
}

static bool run(uint8_t choice, const char *data, int64_t bytes) {
    char *text = strndup(data, (size_t)bytes);
    const char *listing = text;
    const rd_machine *machine = &machines[choice % count];
    rd_kernel_code code;
    rd_finding finding;
    const bool is_read = succeeds(rd_read_kernel(machine, &listing, "probe", &code));
    if (is_read) (void)succeeds(rd_check_probe(machine, probe_of(choice % count, *text), &code, &finding));
    free(code.list);
    free(text);
    return is_read;
}

const fuzz_target fuzz_listing = {"listing", make_seeds, run};
