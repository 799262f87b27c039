/* Compiles every kernel with NVRTC, which needs no GPU: for old and new cards, and with each value of each parameter.
 */
#include "base/sizes.h"
#include "blas/vectors.h"
#include "search/pipeline/pipeline.h"
#include "search/variants.h"
#include "support/nvrtc.h"

/* The constant is a filter's depth, or a code's bits. */
static void compile_with(int capability, const rd_source *source, const rd_tunables *values, int constant) {
    char constants[64];
    (void)snprintf(constants, sizeof constants, "#define DEPTH %d\n#define BITS %d", constant, constant);
    compile_with_constants(capability, source, values, constants);
}

static void compile(int capability, const rd_source *source, int constant) {
    rd_tunables defaults;
    OK(rd_tunables_read(source, &defaults));
    compile_with(capability, source, &defaults, constant);
}

/* The last card is newer than any NVRTC, and so gets PTX. */
TEST(every_kernel_compiles_for_each_card_that_would_run_it) {
    static const int cards[] = {75, 80, 90, 990};
    for (int card = 0; card < RD_COUNT(cards); card++) {
        const uint32_t abilities = (cards[card] >= 80 ? RD_CAN_MMA : 0) | (cards[card] == 90 ? RD_CAN_WGMMA : 0);
        for (int i = 0; rd_search_sources[i]; i++) compile(cards[card], rd_search_sources[i], 0);
        for (const rd_variant *variant = rd_variants; variant->filter; variant++)
            if (!(variant->needs & ~abilities)) compile(cards[card], variant->filter, 800);
    }
}

TEST(tensor_core_filters_compile_at_any_depth_and_with_any_value) {
    static const int depths[] = {32, 128, 160, 65536};
    for (const rd_variant *variant = rd_variants; variant->needs_depth; variant++) {
        rd_tunables defaults;
        OK(rd_tunables_read(variant->filter, &defaults));
        for (int i = 0; i < RD_COUNT(depths); i++) compile(90, variant->filter, depths[i]);
        for (int i = 0; i < defaults.count; i++)
            for (int choice = 1; defaults.list[i].is_compiled && choice < defaults.list[i].choice_count; choice++) {
                rd_tunables changed = defaults;
                changed.list[i].value = changed.list[i].choices[choice];
                compile_with(90, variant->filter, &changed, 768);
            }
    }
}

TEST(the_kernels_of_a_pipeline_compile) {
    for (int i = 0; rd_pipeline_sources[i]; i++) compile(75, rd_pipeline_sources[i], 0);
    for (int bits = 1; bits <= 8; bits++) compile(bits % 2 ? 80 : 90, &rd_minima_mma_source, bits);
}

TEST(levels_1_and_2_of_the_blas_compile) {
    static const raddle_type types[] = {RADDLE_F32, RADDLE_C64, RADDLE_F16, RADDLE_F64, RADDLE_C32, RADDLE_BF16};
    for (int i = 0; rd_vector_sources[i]; i++) {
        compile(75, &rd_vector_sources[i][types[i % RD_COUNT(types)]], 0);
        compile(990, &rd_vector_sources[i][types[(i + 1) % RD_COUNT(types)]], 0);
    }
}

static raddle_status compile_statement(const char *statement, rd_bytes *ptx) {
    rd_cuda_target target;
    char text[256];
    (void)snprintf(text, sizeof text, "RD_KERNEL(32) void probe(rd_atomic *flag, u32 *data) { %s; }", statement);
    char *whole = rd_program_text(rd_cuda_dialect, "", &(rd_source){.text = text});
    OK(rd_cuda_choose_target(ANY_DRIVER, 990, &target));
    const raddle_status status = rd_cuda_compile(&target, whole, ptx);
    free(whole);
    return status;
}

TEST(a_release_covers_what_its_operand_wrote) {
    rd_bytes ptx;
    OK(compile_statement("rd_atomic_store(flag, *data = 7, RD_RELEASE, RD_DEVICE)", &ptx));
    const char *data = strstr(ptx.data, "st.global"), *fence = strstr(ptx.data, "fence.acq_rel.gpu"),
               *flag = strstr(ptx.data, "st.volatile");
    assert_true(data && fence && flag && data < fence && fence < flag);
    rd_bytes_release(&ptx);
}

TEST(atomics_without_a_meaning_do_not_compile) {
    static const char *const statements[] = {
        "rd_atomic_load(flag, RD_RELEASE, RD_DEVICE)", "rd_atomic_store(flag, 1, RD_ACQUIRE, RD_GROUP)",
        "rd_atomic_add(flag, 1, RD_DEVICE, RD_RELAXED)", "rd_fence(RD_RELAXED, RD_GROUP)"};
    rd_bytes ptx;
    for (int i = 0; i < RD_COUNT(statements); i++)
        FAILS(compile_statement(statements[i], &ptx), RADDLE_DEVICE_FAILED, "array");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_kernel_compiles_for_each_card_that_would_run_it),
                                       cmocka_unit_test(tensor_core_filters_compile_at_any_depth_and_with_any_value),
                                       cmocka_unit_test(the_kernels_of_a_pipeline_compile),
                                       cmocka_unit_test(levels_1_and_2_of_the_blas_compile),
                                       cmocka_unit_test(a_release_covers_what_its_operand_wrote),
                                       cmocka_unit_test(atomics_without_a_meaning_do_not_compile)};
    RUN_WITH_NVRTC(tests);
}
