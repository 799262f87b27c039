/* The checker, on listings that need no compiler: written from the rules and then damaged, or written by hand. */
#include "base/memory.h"
#include "ordering/machines.h"

static raddle_status read_listing(const rd_machine *machine, const char *body, rd_kernel_code *code) {
    char *text = rd_format("\nprobe:\n%s\ns_endpgm\n.amdhsa_tg_split %d\n.amdhsa_workgroup_processor_mode %d\n"
                           ".end_amdhsa_kernel\n",
                           body, machine->mode == RD_TGSPLIT_MODE, machine->mode == RD_WGP_MODE);
    const char *listing = text;
    const raddle_status status = rd_read_kernel(machine, &listing, "probe", code);
    free(text);
    return status;
}

static rd_finding check(const rd_machine *machine, const rd_probe *probe, const char *body) {
    rd_kernel_code code;
    rd_finding finding;
    OK(read_listing(machine, body, &code));
    OK(rd_check_probe(machine, probe, &code, &finding));
    free(code.list);
    return finding;
}

static void write_from_rules(const rd_machine *machine, const rd_probe *probe, char *body, size_t size) {
    *body = '\0';
    for (const rd_probe_step *step = probe->steps; step < probe->steps + probe->count; step++) {
        const rd_sequence sequence = rd_sequence_of(machine, &step->it);
        const char *width = step->bytes == 1 ? "_b8" : step->bytes == 2 ? "_b16" : "";
        for (const rd_rule_step *it = sequence.steps; it < sequence.steps + sequence.count; it++)
            (void)snprintf(body + strlen(body), size - strlen(body), "%s%s\n", it->code, width);
    }
}

static int damages;

/* Blanks each instruction, counter and cache bit in turn. The bit that asks for the old value orders nothing. */
static void expect_each_word_to_matter(const rd_machine *machine, const rd_probe *probe, char *body) {
    for (char *word = body, *line = body; *word; word += strcspn(word, " \n") + 1) {
        if (word == body || word[-1] == '\n') line = word;
        const size_t length = strcspn(word, word == line ? "\n" : " \n");
        const bool is_update = memmem(line, strcspn(line, "\n"), "<op>", 4);
        if (!strncmp(line, "s_wait_bvh", 10) || !strncmp(line, "s_wait_sample", 13)) continue;
        if (is_update && (!strncmp(word, "glc", 3) || !strncmp(word, "sc0", 3) || !strncmp(word, "th:", 3))) continue;
        if (word != line && (!strncmp(word, "0x0", 3) || !strncmp(word, "null", 4))) continue;
        char *damaged = rd_format("%.*s%s", (int)(word - body), body, word + length);
        if (!*check(machine, probe, damaged).problem)
            fail_msg("%s, %s: passes without \"%.*s\":\n%s", machine->target, probe->name, (int)length, word, body);
        free(damaged);
        damages++;
    }
}

static void damage_every_combination(const rd_machine *machine) {
    for (rd_subject subject = 0; subject < RD_SUBJECTS; subject++) {
        rd_probes probes;
        OK(rd_make_probes(machine, subject, &probes));
        for (const rd_probe *probe = probes.list; probe < probes.list + probes.count; probe++) {
            char body[2048];
            if (!is_combination(probe)) continue;
            write_from_rules(machine, probe, body, sizeof body);
            const rd_finding finding = check(machine, probe, body);
            if (*finding.problem) fail_msg("%s, %s: %s\n%s", machine->target, probe->name, finding.problem, body);
            expect_each_word_to_matter(machine, probe, body);
        }
        free(probes.list);
    }
}

TEST(the_rules_pass_and_fail_without_any_one_instruction_counter_or_bit) {
    for_each_machine(damage_every_combination);
    print_message("%d damaged listings failed\n", damages);
    assert_true(damages > 20000);
}

/* A plain store and then the operation; or the operation and then a plain load. */
static void expect(const char *words, const char *body, const char *problem) {
    rd_machine machine;
    rd_atomic_case it;
    rd_probe probe = {.subject = RD_DIALECT_ATOMICS};
    OK(rd_read_case(words, &machine, &it));
    if (it.deed == RD_STORE) rd_probe_plain(&probe, RD_STORE, RD_GLOBAL_MEMORY, RD_BYTES_BEFORE);
    rd_probe_atomic(&probe, it, (rd_probe_detail){0});
    if (it.deed != RD_STORE) rd_probe_plain(&probe, RD_LOAD, RD_GLOBAL_MEMORY, RD_BYTES_AFTER);
    const rd_finding finding = check(&machine, &probe, body);
    if (*problem ? !strstr(finding.problem, problem) : *finding.problem)
        fail_msg("\"%s\" for\n%s", finding.problem, body);
    if (*problem) assert_non_null(strstr(finding.lines, "_"));
}

#define DATA "global_store_byte v0, v1, off\n"
#define FLAG "global_store_dword v0, v1, off sc1\n"
#define BACK "buffer_wbl2 sc1\n"
#define WAIT "s_waitcnt vmcnt(0)\n"
#define POLL "global_load_dword v0, v1, off glc dlc\n"
#define READ "global_load_ushort v0, v1, off\n"
#define BOTH_CACHES "buffer_gl1_inv\nbuffer_gl0_inv\n"

TEST(steps_count_only_in_their_order) {
    const char *release = "gfx942 store release agent", *acquire = "gfx1030 load acquire agent";
    expect(release, DATA BACK WAIT FLAG, "");
    expect(release, DATA "buffer_wbl2 sc0 sc1\n" WAIT FLAG, "");
    expect(release, DATA "buffer_wbl2 sc0\n" WAIT FLAG, "no buffer_wbl2 sc1");
    expect(release, DATA WAIT BACK FLAG, "for the write-back");
    expect(release, BACK DATA WAIT FLAG, "no buffer_wbl2 sc1");
    expect(release, DATA BACK "; " WAIT FLAG, "no s_waitcnt");
    expect(release, BACK WAIT FLAG DATA, "no longer comes before");
    expect(acquire, POLL WAIT BOTH_CACHES READ, "");
    expect(acquire, POLL BOTH_CACHES WAIT READ, "no buffer_gl1_inv");
    expect(acquire, POLL WAIT "buffer_gl0_inv\nbuffer_gl1_inv\n" READ, "no buffer_gl0_inv");
    expect(acquire, "s_load_dword s0, s[0:1], 0x0\n" WAIT BOTH_CACHES READ, "is missing");
}

TEST(every_path_is_followed) {
    const char *release = "gfx942 store release agent", *acquire = "gfx1030 load acquire agent";
    expect(release, DATA BACK "s_cbranch_scc1 .L1\n" WAIT ".L1:\n" FLAG, "no s_waitcnt");
    expect(release, DATA BACK "s_cbranch_scc1 .L1\n" WAIT "s_branch .L2\n.L1:\n" WAIT ".L2:\n" FLAG, "");
    expect(release, DATA BACK "s_cbranch_execz .L1\n" WAIT FLAG ".L1:\n", "");
    expect(release, BACK WAIT ".L1:\n" FLAG DATA "s_cbranch_scc1 .L1\n", "no buffer_wbl2");
    expect(acquire, ".L1:\n" POLL WAIT "s_cbranch_vccnz .L1\n" BOTH_CACHES READ, "");
    expect(acquire, ".L1:\n" POLL WAIT "s_cbranch_vccz .L2\n" BOTH_CACHES "s_branch .L1\n.L2:\n" READ, "no buffer_gl1");
}

TEST(a_wait_may_leave_as_many_as_came_later_on_its_counter) {
    const char *acquire = "gfx1030 load acquire agent";
    expect(acquire, POLL "global_load_ubyte v2\ns_waitcnt vmcnt(1)\n" BOTH_CACHES READ, "");
    expect(acquire, POLL "global_load_ubyte v2\ns_waitcnt vmcnt(2)\n" BOTH_CACHES READ, "no s_waitcnt");
    expect(acquire, POLL DATA "s_waitcnt vmcnt(1)\n" BOTH_CACHES READ, "no s_waitcnt");
    expect(acquire, POLL "flat_load_ubyte v2\ns_waitcnt vmcnt(1)\n" BOTH_CACHES READ, "no s_waitcnt");
    const char *newer = "gfx1200 cu store release workgroup";
    expect(newer, "global_store_b8 v0\ns_wait_storecnt_dscnt 0x1\nglobal_store_b32 v0\n", "");
    expect(newer, "global_store_b8 v0\ns_wait_storecnt_dscnt 0x100\nglobal_store_b32 v0\n", "no s_wait_storecnt");
    expect(newer, "global_store_b8 v0\ns_wait_loadcnt_dscnt 0x0\nglobal_store_b32 v0\n", "no s_wait_storecnt");
}

TEST(what_cannot_be_seen_is_an_error) {
    static const char *const cases[][2] = {{"s_swappc_b64 s[30:31], s[4:5]", "cannot see into"},
                                           {"s_setpc_b64 s[4:5]", "cannot see into"},
                                           {"s_branch .Lelsewhere", "cannot follow"},
                                           {".amdhsa_tg_split 1", "compiled for tgsplit mode"}};
    const rd_machine machine = machine_of("gfx942", RD_CU_MODE);
    rd_kernel_code code;
    for (int i = 0; i < RD_COUNT(cases); i++) {
        FAILS(read_listing(&machine, cases[i][0], &code), RADDLE_UNAVAILABLE, cases[i][1]);
        free(code.list);
    }
    const char *empty = "";
    FAILS(rd_read_kernel(&machine, &empty, "probe", &code), RADDLE_UNAVAILABLE, "lacks the kernel");
    const char *bare[] = {"\nprobe:\n.end_amdhsa_kernel\n", "\nprobe:x\n.end_amdhsa_kernel\n"};
    for (int i = 0; i < RD_COUNT(bare); i++) {
        FAILS(rd_read_kernel(&machine, &bare[i], "probe", &code), RADDLE_UNAVAILABLE, "has no code");
        free(code.list);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_rules_pass_and_fail_without_any_one_instruction_counter_or_bit),
        cmocka_unit_test(steps_count_only_in_their_order), cmocka_unit_test(every_path_is_followed),
        cmocka_unit_test(a_wait_may_leave_as_many_as_came_later_on_its_counter),
        cmocka_unit_test(what_cannot_be_seen_is_an_error)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
