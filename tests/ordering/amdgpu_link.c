/* Compiles and links every portable kernel file of the library for AMD's GPUs, which needs none. */
#include <stdatomic.h>

#include "base/memory.h"
#include "device/backend.h"
#include "ordering/clang.h"
#include "ordering/machines.h"

#define PLAIN_KERNEL_FILE(name) extern const rd_source rd_##name##_source;
#define TYPED_KERNEL_FILE(name) extern const rd_source rd_##name##_sources[RD_TYPE_COUNT];
#include "kernel_files.h"
#undef PLAIN_KERNEL_FILE
#undef TYPED_KERNEL_FILE

#define PLAIN_KERNEL_FILE(name) {#name, &rd_##name##_source, 1},
#define TYPED_KERNEL_FILE(name) {#name, rd_##name##_sources, RD_TYPE_COUNT},
static const struct {
    const char *name;
    const rd_source *sources;
    int count;
} files[] = {
#include "kernel_files.h"
};

extern const char rd_opencl_dialect[];

static const char cuda_only[] =
    " filter_mma filter_wgmma minima_mma gemm_repack gemm_fma gemm_split gemm_dmma gemm_mma "
    "gemm_wgmma ";

static const struct {
    const char *target;
    int wave;
} builds[] = {{"gfx90a", 64},  {"gfx942", 64},  {"gfx1030", 32}, {"gfx1030", 64},
              {"gfx1100", 32}, {"gfx1100", 64}, {"gfx1200", 32}, {"gfx1200", 64}};

static const char *clang;
static atomic_int linked, failed;

static raddle_status compile_and_link(const rd_source *source, int build) {
    rd_tunables defaults;
    rd_machine machine;
    rd_subprocess run = {0};
    raddle_status status = rd_machine_named(builds[build].target, strlen(builds[build].target), &machine);
    if (status == RADDLE_OK) status = rd_tunables_read(source, &defaults);
    if (status != RADDLE_OK) return status;
    char *defines = rd_tunables_define(&defaults, ""), *text = rd_program_text(rd_opencl_dialect, defines, source);
    char *whole = rd_format("%s\n%s", rd_opencl_stand_in, text);
    const char *const options[] = {"-O1", builds[build].wave == 64 ? "-mwavefrontsize64" : NULL, NULL};
    status = rd_clang_compile(clang, &machine, options, whole, &run);
    if (status == RADDLE_OK && strncmp(run.output, "\177ELF", 4) != 0) status = RADDLE_BAD_FILE;
    rd_subprocess_release(&run);
    free(whole);
    free(text);
    free(defines);
    return status;
}

/* A file's element types take turns, so that each is built for some target. */
static void link_one(void *unused, int64_t task) {
    (void)unused;
    const int file = (int)task / RD_COUNT(builds), build = (int)task % RD_COUNT(builds);
    const rd_source *types[RD_TYPE_COUNT];
    int count = 0;
    char word[64];
    (void)snprintf(word, sizeof word, " %s ", files[file].name);
    for (int i = 0; i < files[file].count; i++)
        if (files[file].sources[i].name) types[count++] = &files[file].sources[i];
    if (!count || strstr(cuda_only, word)) return;
    const rd_source *source = types[(file + build) % count];
    if (compile_and_link(source, build) == RADDLE_OK) {
        linked++;
        return;
    }
    failed++;
    printf("%s %s for %s, waves of %d: %s\n", source->name, source->preamble, builds[build].target, builds[build].wave,
           raddle_last_error());
}

TEST(every_portable_kernel_links) {
    rd_pool *pool;
    OK(rd_pool_create(0, &pool));
    rd_pool_run(pool, (int64_t)RD_COUNT(files) * RD_COUNT(builds), link_one, NULL);
    rd_pool_free(pool);
    print_message("%d files linked in each of %d builds\n", linked / RD_COUNT(builds), RD_COUNT(builds));
    assert_int_equal(failed, 0);
    assert_true(linked >= 40 * RD_COUNT(builds));
}

TEST(a_call_that_nothing_defines_does_not) {
    const rd_source source = {"lacking", .text = "RD_KERNEL(64) void k(RD_GLOBAL float *x) { *x = erf(*x); }"};
    FAILS(compile_and_link(&source, 0), RADDLE_DEVICE_FAILED, "undefined");
}

int main(int count, char **arguments) {
    clang = arguments[count - 1];
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_portable_kernel_links),
                                       cmocka_unit_test(a_call_that_nothing_defines_does_not)};
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
