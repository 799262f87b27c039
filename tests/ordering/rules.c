/* What `explain` says, against sequences that were read from the tables of LLVM 22's AMDGPUUsage. */
#include "base/sizes.h"
#include "support/harness.h"

typedef struct {
    const char *language; /* NULL for the machine code */
    char code[512];
} gathered;

static void gather(void *context, const raddle_ordering_step *step) {
    gathered *it = context;
    const size_t used = strlen(it->code);
    assert_true(strlen(step->reason) > 10);
    if (it->language ? !strcmp(it->language, step->language) : step->number)
        (void)snprintf(it->code + used, sizeof it->code - used, "%s%s", used ? "; " : "", step->code);
}

static void expect(const char *words, const char *language, const char *code) {
    gathered it = {language, ""};
    OK(raddle_ordering_explain(words, gather, &it));
    if (strcmp(it.code, code) != 0) fail_msg("%s gives \"%s\", not \"%s\"", words, it.code, code);
}

#define BOTH "s_waitcnt vmcnt(0) lgkmcnt(0); "
#define VM "s_waitcnt vmcnt(0); "
#define VS "s_waitcnt_vscnt null, 0x0; "
#define FOUR "s_wait_bvhcnt 0x0; s_wait_samplecnt 0x0; s_wait_storecnt 0x0; s_wait_loadcnt 0x0; "

TEST(machine_code) {
    static const char *const cases[][2] = {
        {"gfx6 load acquire agent", "buffer_load_dword glc; " VM "buffer_wbinvl1"},
        {"gfx700 load relaxed system", "flat_load_dword glc"},
        {"gfx900 load acquire workgroup global", "global_load_dword"},
        {"gfx900 load acquire workgroup generic", "flat_load_dword; s_waitcnt lgkmcnt(0)"},
        {"gfx900 store release workgroup global", "s_waitcnt lgkmcnt(0); global_store_dword"},
        {"gfx900 store release workgroup global one-as", "global_store_dword"},
        {"gfx90a:sramecc+:xnack- store seq_cst workgroup one-as", "s_waitcnt lgkmcnt(0); global_store_dword"},
        {"gfx900 store release system local", "ds_write_b32"},
        {"gfx900 rmw acq_rel agent generic", BOTH "flat_atomic_<op> glc; " BOTH "buffer_wbinvl1_vol"},
        {"gfx900 fence seq_cst wavefront", ""},
        {"gfx90a store release agent", BOTH "global_store_dword"},
        {"gfx90a fence acq_rel system", "buffer_wbl2; " BOTH "buffer_invl2; buffer_wbinvl1_vol"},
        {"gfx90a tgsplit load seq_cst workgroup", VM "global_load_dword glc; " VM "buffer_wbinvl1_vol"},
        {"gfx942 load acquire agent global", "global_load_dword sc1; " VM "buffer_inv sc1"},
        {"gfx942 load acquire workgroup", "global_load_dword sc0"},
        {"gfx942 load seq_cst system", BOTH "global_load_dword sc0 sc1; " VM "buffer_inv sc0 sc1"},
        {"gfx942 store seq_cst agent", "buffer_wbl2 sc1; " BOTH "global_store_dword sc1"},
        {"gfx942 rmw release system no-return", "buffer_wbl2 sc0 sc1; " BOTH "global_atomic_<op> sc1"},
        {"gfx942 tgsplit fence acquire workgroup", VM "buffer_inv sc0"},
        {"gfx1030 load acquire agent", "global_load_dword glc dlc; " VM "buffer_gl1_inv; buffer_gl0_inv"},
        {"gfx1030 load acquire workgroup local", "ds_read_b32; s_waitcnt lgkmcnt(0); buffer_gl0_inv"},
        {"gfx1030 store release workgroup local", VM VS "ds_write_b32"},
        {"gfx1030 store release workgroup local one-as", "ds_write_b32"},
        {"gfx1030 cu store release workgroup", BOTH VS "global_store_dword"},
        {"gfx1030 cu fence acquire workgroup", "s_waitcnt lgkmcnt(0)"},
        {"gfx1100 load relaxed agent", "global_load_b32 glc"},
        {"gfx1100 rmw acquire workgroup no-return", "global_atomic_<op>; " VS "buffer_gl0_inv"},
        {"gfx1200 store release agent one-as", FOUR "global_store_b32 scope:SCOPE_DEV"},
        {"gfx1200 fence release system", "global_wb scope:SCOPE_SYS; " FOUR "s_wait_dscnt 0x0"},
        {"gfx1200 fence acquire workgroup",
         "s_wait_storecnt 0x0; s_wait_loadcnt 0x0; s_wait_dscnt 0x0; global_inv scope:SCOPE_SE"},
        {"gfx1200 cu load acquire workgroup generic", "flat_load_b32; s_wait_dscnt 0x0"},
        {"Device, ACQUIRE  GFX942\tLoad", "global_load_dword sc1; " VM "buffer_inv sc1"},
        {"gfx942 store monotonic cluster flat", "flat_store_dword sc1"}};
    for (int i = 0; i < RD_COUNT(cases); i++) expect(cases[i][0], NULL, cases[i][1]);
}

TEST(other_languages) {
    expect("gfx942 load acquire agent global", "PTX", "ld.acquire.gpu.global.u32");
    expect("gfx942 store seq_cst sub-group shared", "PTX", "fence.sc.cta; st.release.cta.shared.u32");
    expect("gfx942 fence acquire system", "PTX", "fence.acq_rel.sys");
    expect("gfx1100 MIN relaxed group local", "PTX", "atom.relaxed.cta.shared.min.u32");
    expect("gfx942 cas release system", "C11",
           "atomic_compare_exchange_strong_explicit(p, &expected, v, memory_order_release, memory_order_relaxed)");
    expect("gfx942 rmw acq_rel group", "dialect", "rd_atomic_add(p, v, RD_ACQ_REL, RD_GROUP)");
    expect("gfx942 load acquire agent", "OpenCL C",
           "atomic_load_explicit(p, memory_order_acquire, memory_scope_device)");
    expect("gfx942 fence release agent", "C11", "atomic_thread_fence(memory_order_release)");
}

TEST(refusals) {
    static const char *const cases[][2] = {{"gfx1250 load acquire agent", "unknown target \"gfx1250\""},
                                           {"sm_90 load acquire agent", "unknown target \"sm_90\""},
                                           {"load acquire agent", "give a target"},
                                           {"gfx942 load agent", "give an order"},
                                           {"gfx942 load aquire agent", "unknown word \"aquire\""},
                                           {"gfx942 load store relaxed agent", "\"store\" is one too many"},
                                           {"gfx942 load release agent", "cannot release"},
                                           {"gfx942 store acq_rel agent", "cannot acquire"},
                                           {"gfx942 fence relaxed agent", "orders nothing"},
                                           {"gfx942 wgp load relaxed agent", "no wgp mode"},
                                           {"gfx942 tgsplit load relaxed agent local", "no local memory"},
                                           {"gfx600 load relaxed agent generic", "no generic"}};
    gathered it = {0};
    for (int i = 0; i < RD_COUNT(cases); i++)
        FAILS(raddle_ordering_explain(cases[i][0], gather, &it), RADDLE_INVALID, cases[i][1]);
    assert_string_equal(it.code, "");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(machine_code), cmocka_unit_test(other_languages),
                                       cmocka_unit_test(refusals)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
