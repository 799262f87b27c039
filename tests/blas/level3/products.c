/* Products of matrices against the reference: every variant, structure and layout, and both sides of each switch. */
#include <math.h>
#include <stdlib.h>

#include "blas/level3/groups.h"
#include "blas/level3/variants.h"
#include "support/random.h"

enum { MOST_MEMBERS = 5 };

typedef struct {
    const char *name;
    uint64_t a, b, c; /* flags; the test picks a triangle's side, and which inputs are conjugate */
    bool is_in_place, adds_mirror;
} form;

enum { TRIANGLE = RADDLE_LOWER };

static const form general = {.name = "gemm"};

static const form structured[] = {
    {"symm", .a = TRIANGLE | RADDLE_SYMMETRIC},
    {"hemm on the right", .b = TRIANGLE | RADDLE_HERMITIAN},
    {"trmm", .a = TRIANGLE, .is_in_place = true},
    {"trmm on the right", .b = TRIANGLE | RADDLE_UNIT_DIAGONAL, .is_in_place = true},
    {"herk", .c = TRIANGLE | RADDLE_HERMITIAN},
    {"syr2k", .c = TRIANGLE | RADDLE_SYMMETRIC, .adds_mirror = true},
    {"her2k", .c = TRIANGLE | RADDLE_HERMITIAN, .adds_mirror = true},
    {"packed input", .a = TRIANGLE | RADDLE_HERMITIAN | RADDLE_PACKED},
    {"banded input", .b = RADDLE_BANDED},
    {"packed result", .c = TRIANGLE | RADDLE_HERMITIAN | RADDLE_PACKED},
};

typedef struct {
    int64_t rows, columns, depth;
} sizes;

typedef struct {
    int64_t count;
    bool has_members; /* offsets and factors of their own */
} batch;

static uint64_t seed = 3;
static const char *variant_name = "chosen";

static bool toss(void) { return random_below(&seed, 2); }

/* Half of the operands are aligned for the widest loads. */
static subject make_operand(raddle_type type, int64_t rows, int64_t columns, uint64_t flags, batch all) {
    shape it = {type, rows, columns, flags, .by_rows = toss(), .batch = all.count, .is_shuffled = all.has_members};
    if (flags & TRIANGLE && toss()) it.flags ^= RADDLE_LOWER | RADDLE_UPPER;
    if (flags & RADDLE_BANDED) it.below = 3, it.above = 20;
    if (toss()) it.gap = -(it.by_rows ? columns : rows) & 7;
    else it.gap = 1, it.offset = 1;
    return make_subject(it);
}

static uint64_t maybe_conjugate(raddle_type type) { return is_complex_type(type) && toss() ? RADDLE_CONJUGATE : 0; }

static void check_batch(raddle_type type, const form *kind, sizes size, batch all) {
    if (kind->a & TRIANGLE) size.depth = size.rows;
    if (kind->b & TRIANGLE) size.depth = size.columns;
    if (kind->c) size.columns = size.rows;
    /* A mirror image is added to a result that has been rounded, which the reference's is not. */
    const bool is_wide = raddle_type_bytes(type) == 2 && !kind->is_in_place && (kind->adds_mirror || toss());
    subject c = make_operand(is_wide ? RADDLE_F32 : type, size.rows, size.columns, kind->c, all), a = c, b = c;
    const bool replaces_a = kind->is_in_place && kind->b, replaces_b = kind->is_in_place && kind->a;
    if (!replaces_a) a = make_operand(type, size.rows, size.depth, kind->a | maybe_conjugate(type), all);
    if (!replaces_b) b = make_operand(type, size.depth, size.columns, kind->b | maybe_conjugate(type), all);

    raddle_scalar alphas[MOST_MEMBERS], betas[MOST_MEMBERS];
    const int turn = (int)random_below(&seed, 3);
    const bool overwrites = toss();
    for (int member = 0; member < MOST_MEMBERS; member++) {
        const int which = turn + (all.has_members ? member : 0);
        alphas[member] = some_factor(type, which);
        betas[member] = overwrites ? (raddle_scalar){0, 0} : some_factor(kind->c ? RADDLE_F32 : type, which + 1);
    }
    if (all.has_members) alphas[1] = (raddle_scalar){0, 0};
    if (overwrites && !kind->is_in_place) store_values(&c, true);
    const raddle_blas_options options = {sizeof options, kind->adds_mirror ? RADDLE_ADD_MIRROR : 0, all.count,
                                         all.has_members ? alphas : NULL, all.has_members ? betas : NULL};
    OK(raddle_blas_multiply(queue, alphas[0], &a.view, &b.view, betas[0], &c.view, &options));
    multiply_values(alphas, &a, &b, betas, &c, kind->adds_mirror);

    char what[128];
    (void)snprintf(what, sizeof what, "%s, variant %s, depth %ld", kind->name, variant_name, size.depth);
    expect_values(&c, what);
    if (!replaces_a) free_subject(&a);
    if (!replaces_b) free_subject(&b);
    free_subject(&c);
}

static void check(raddle_type type, const form *kind, sizes size) { check_batch(type, kind, size, (batch){1, false}); }

/* Where few types are tested, the larger tiles get floats alone. */
static bool is_tested(const rd_gemm_variant *variant, raddle_type type) {
    const rd_operand operand = rd_general_operand((rd_buffer){0}, type, 256, 256, 256);
    if (!rd_gemm_can_run(device, variant, &(rd_gemm){operand, operand, operand, .batch = 1})) return false;
    int count;
    const raddle_type *types = tested_types(&count);
    if (count == 2 && strcmp(variant->name, "small") != 0) return type == RADDLE_F32;
    while (count > 0 && types[count - 1] != type) count--;
    return count > 0;
}

/* RADDLE_TEST_ONLY=wgmma:f16, or just a variant, lets several processes share a GPU's many compilations. */
static bool is_selected(const rd_gemm_variant *variant, raddle_type type) {
    const char *only = getenv("RADDLE_TEST_ONLY");
    char name[64];
    (void)snprintf(name, sizeof name, "%s:%s", variant->name, raddle_type_name(type));
    return !only || !strcmp(only, name) || !strcmp(only, variant->name);
}

static void with_each_variant(void (*test)(raddle_type)) {
    int tested = 0;
    for (const rd_gemm_variant *const *variant = rd_gemm_variants; *variant; variant++) {
        static const raddle_type types[] = {RADDLE_F32, RADDLE_F64, RADDLE_C32, RADDLE_C64, RADDLE_F16, RADDLE_BF16};
        rd_gemm_force(*variant);
        variant_name = (*variant)->name;
        for (int at = 0; at < RD_COUNT(types); at++)
            if (is_tested(*variant, types[at]) && is_selected(*variant, types[at])) test(types[at]), tested++;
    }
    assert_true(tested >= (getenv("RADDLE_TEST_ONLY") ? 1 : 4));
}

static int stop_forcing(void **state) {
    (void)state;
    rd_gemm_force(NULL);
    variant_name = "chosen";
    return 0;
}

static void check_general(raddle_type type) {
    static const sizes all[] = {{2, 3, 2},      {48, 47, 48},   {49, 48, 17},   {128, 128, 32},
                                {139, 131, 41}, {131, 150, 35}, {410, 20, 270}, {14, 530, 270},
                                {21, 19, 511},  {33, 18, 512},  {40, 39, 4200}};
    for (int at = 0; at < RD_COUNT(all); at++) check(type, &general, all[at]);
    for (int turn = 0; turn < 24; turn++) check(type, &general, (sizes){2 + turn, 49 - 2 * turn, 2 + turn % 19});
}

TEST(every_variant_multiplies_general_matrices) { with_each_variant(check_general); }

/* Each has a triangle that is longer than any tile and, where it is an input, than a block of the CPU's depth. */
static void check_structured(raddle_type type) {
    for (const form *kind = structured; kind < structured + RD_COUNT(structured); kind++) {
        check(type, kind, kind->a ? (sizes){275, 21, 275} : kind->b ? (sizes){19, 275, 290} : (sizes){150, 150, 70});
        for (int turn = 0; turn < 4; turn++) check(type, kind, (sizes){2 + 11 * turn, 37 - 9 * turn, 9 + turn});
        if (kind->c) check(type, kind, (sizes){20, 20, 600});
    }
}

TEST(every_variant_knows_each_structure) { with_each_variant(check_structured); }

static void check_batches(raddle_type type) {
    for (int has_members = 0; has_members < 2; has_members++) {
        check_batch(type, &general, (sizes){70, 37, 50}, (batch){MOST_MEMBERS, has_members});
        check_batch(type, &general, (sizes){9, 8, 530}, (batch){2, has_members});
        check_batch(type, &general, (sizes){7, 1, 6}, (batch){3, has_members});
        for (int at = 0; at < RD_COUNT(structured); at++)
            check_batch(type, &structured[at], (sizes){11, 13, 9}, (batch){3, has_members});
    }
}

TEST(every_variant_takes_batches) { with_each_variant(check_batches); }

TEST(products_are_right_on_both_sides_of_each_size_class) {
    static const sizes all[] = {{32, 4700, 5}, {33, 4700, 5},  {384, 383, 9},   {384, 384, 9},
                                {63, 300, 2},  {64, 25601, 2}, {1280, 1279, 3}, {1281, 1280, 3}};
    for (int at = 0; at < RD_COUNT(all); at++) check(RADDLE_F32, &general, all[at]);
}

/* A fault here is in how pieces and blocks meet, so one type shows it. */
TEST(threads_share_large_triangles) {
    for (int at = 0; at < 6; at++) check(RADDLE_F32, &structured[at], (sizes){330, 300, 100});
}

TEST(a_member_whose_alpha_is_0_reads_no_input) {
    double complex a[8], c[8];
    for (int at = 0; at < 8; at++) a[at] = at < 4 ? NAN : 1, c[at] = at;
    raddle_matrix inputs = raddle_host_matrix(a, RADDLE_C64, 2, 2), results = raddle_host_matrix(c, RADDLE_C64, 2, 2);
    inputs.batch_step = results.batch_step = 4;
    const raddle_scalar alphas[] = {{0, 0}, {1, 0}};
    const raddle_blas_options options = {sizeof options, 0, 2, alphas, NULL};
    OK(raddle_blas_multiply(queue, alphas[1], &inputs, &inputs, (raddle_scalar){2, 0}, &results, &options));
    for (int at = 0; at < 8; at++) assert_true(c[at] == 2 * at + (at < 4 ? 0 : 2));
}

/* Padding is zeros, whose products with an infinity must not reach any other result. */
TEST(an_infinity_stays_in_its_row_and_column) {
    for (int64_t side = 7; side < 100; side += 50) {
        float *a = calloc((size_t)(3 * side * side), sizeof *a), *b = a + side * side, *c = b + side * side;
        for (int64_t at = 0; at < 2 * side * side; at++) a[at] = 1;
        a[side * side - 1] = b[0] = INFINITY;
        const raddle_matrix left = raddle_host_matrix(a, RADDLE_F32, side, side);
        const raddle_matrix right = raddle_host_matrix(b, RADDLE_F32, side, side);
        const raddle_matrix result = raddle_host_matrix(c, RADDLE_F32, side, side);
        OK(raddle_blas_multiply(queue, (raddle_scalar){1, 0}, &left, &right, (raddle_scalar){0, 0}, &result, NULL));
        for (int64_t at = 0; at < side * side; at++)
            assert_true(c[at] == (at / side == side - 1 || at % side == 0 ? INFINITY : (float)side));
        free(a);
    }
}

int test_products(raddle_device *on) {
    device = on;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_teardown(every_variant_multiplies_general_matrices, stop_forcing),
        cmocka_unit_test_teardown(every_variant_knows_each_structure, stop_forcing),
        cmocka_unit_test_teardown(every_variant_takes_batches, stop_forcing),
        cmocka_unit_test(products_are_right_on_both_sides_of_each_size_class),
        cmocka_unit_test(threads_share_large_triangles),
        cmocka_unit_test(a_member_whose_alpha_is_0_reads_no_input),
        cmocka_unit_test(an_infinity_stays_in_its_row_and_column)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
