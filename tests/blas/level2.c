/* Products with a vector, updates of rank 1 and 2, and solutions, for every structure. */
#include "blas/groups.h"

/* Each call takes the next mixture of steps, memories, conjugates and factors. Their periods share no divisor. */
static int turn;

static subject make_vector(raddle_type type, int64_t count, bool is_row, bool is_input) {
    static const int64_t steps[] = {1, 1, 2, 1, -1, 1, -3};
    turn++;
    return make_subject((shape){type, is_row ? 1 : count, is_row ? count : 1,
                                is_input && turn % 5 < 2 ? RADDLE_CONJUGATE : 0, .step = steps[turn % 7],
                                .offset = turn % 11 == 0, .on_host = turn % 13 < 3});
}

static raddle_scalar next_beta(raddle_type type) {
    static int count;
    count++;
    if (count % 3 == 0) return zero;
    return count % 3 == 1 ? one : some_factor(type, 1);
}

static void check_product(subject *a, subject *b, subject *c, uint32_t flags, const char *what) {
    const raddle_scalar alpha = some_factor(a->shape.type, turn), beta = next_beta(a->shape.type);
    const raddle_blas_options options = {sizeof options, .flags = flags};
    store_values(c, number_of(beta) == 0 && c != a && c != b);
    OK(raddle_blas_multiply(queue, alpha, &a->view, &b->view, beta, &c->view, &options));
    multiply_values(&alpha, a, b, &beta, c, flags & RADDLE_ADD_MIRROR);
    expect_values(c, what);
}

/* From the right and from the left, which goes the other way through the same memory. */
static void check_with_vectors(shape wanted) {
    subject a = make_subject(wanted);
    const bool is_triangular =
        (wanted.flags & (RADDLE_LOWER | RADDLE_UPPER)) && !(wanted.flags & (RADDLE_SYMMETRIC | RADDLE_HERMITIAN));
    for (int from_left = 0; from_left < 2; from_left++) {
        const bool is_wide = raddle_type_bytes(wanted.type) == 2 && turn % 3 == 0;
        subject x = make_vector(wanted.type, from_left ? wanted.rows : wanted.columns, from_left, !is_triangular);
        subject y =
            make_vector(is_wide ? RADDLE_F32 : wanted.type, from_left ? wanted.columns : wanted.rows, from_left, false);
        check_product(from_left ? &x : &a, from_left ? &a : &x, &y, 0, "a product with a vector");
        if (is_triangular) check_product(from_left ? &x : &a, from_left ? &a : &x, &x, 0, "a product in place");
        free_subject(&x);
        free_subject(&y);
    }
    free_subject(&a);
}

/* Sizes lie on each side of a bundle of columns, a tile, and the splitting of terms among groups and threads. */
TEST(general_and_banded_matrices_multiply_vectors) {
    static const shape shapes[] = {{.rows = 2, .columns = 3},
                                   {.rows = 9, .columns = 1, .gap = 2},
                                   {.rows = 64, .columns = 16, .flags = RADDLE_CONJUGATE},
                                   {.rows = 37, .columns = 45, .by_rows = true, .gap = 2, .on_host = true},
                                   {.rows = 531, .columns = 259, .gap = 5, .flags = RADDLE_CONJUGATE},
                                   {.rows = 130, .columns = 203, .offset = 1},
                                   {.rows = 3, .columns = 45001, .by_rows = true, .gap = 7},
                                   {.rows = 8211, .columns = 9, .gap = 5},
                                   {.rows = 1, .columns = 9, .flags = RADDLE_BANDED, .above = 3},
                                   {.rows = 40, .columns = 40, .flags = RADDLE_BANDED, .by_rows = true},
                                   {.rows = 90, .columns = 31, .flags = RADDLE_BANDED, .below = 1, .on_host = true},
                                   {.rows = 20, .columns = 30, .flags = RADDLE_BANDED, .below = 50, .above = 3},
                                   {.rows = 301, .columns = 400, .flags = RADDLE_BANDED, .below = 70, .above = 58}};
    FOR_TYPES(type) for (int at = 0; at < RD_COUNT(shapes); at++) {
        shape wanted = shapes[at];
        wanted.type = type;
        check_with_vectors(wanted);
    }
}

enum { FULL, BANDED, PACKED, STORAGES, TRIANGLES = 4 * STORAGES };

/* Each storage of each triangle, in each order. */
static shape triangle_of(raddle_type type, int64_t size, int kind, uint64_t flags) {
    static const uint64_t storages[] = {0, RADDLE_BANDED, RADDLE_PACKED};
    const bool is_lower = kind & 1;
    const int64_t reach = size > 20 ? size / 2 + 5 : 2;
    turn++;
    return (shape){type,
                   size,
                   size,
                   flags | storages[kind / 4] | (is_lower ? RADDLE_LOWER : RADDLE_UPPER),
                   is_lower ? reach : 0,
                   is_lower ? 0 : reach,
                   .by_rows = kind & 2,
                   .gap = kind / 4 == PACKED ? 0 : (8 - (kind / 4 == BANDED ? reach : size) % 8) + (turn % 5 == 0),
                   .on_host = turn % 7 == 0};
}

TEST(symmetric_hermitian_and_triangular_matrices_multiply_vectors) {
    static const uint64_t meanings[] = {RADDLE_SYMMETRIC, RADDLE_HERMITIAN, 0, RADDLE_UNIT_DIAGONAL};
    FOR_TYPES(type) for (int kind = 0; kind < TRIANGLES; kind++) {
        for (int at = 0; at < RD_COUNT(meanings); at++) {
            check_with_vectors(triangle_of(type, 1 + kind % 5, kind, meanings[at]));
            check_with_vectors(triangle_of(type, 75, kind, meanings[at] | (turn % 3 ? 0 : RADDLE_CONJUGATE)));
        }
        if (kind % 5 == 0) check_with_vectors(triangle_of(type, 403, kind, meanings[1 + kind % 3]));
    }
}

static void check_update(shape wanted, uint32_t flags) {
    subject x = make_vector(wanted.type, wanted.rows, false, true);
    subject y = make_vector(wanted.type, wanted.columns, true, true), c = make_subject(wanted);
    check_product(&x, &y, &c, flags, "an update");
    free_subject(&x);
    free_subject(&y);
    free_subject(&c);
}

TEST(general_matrices_take_updates) {
    static const shape shapes[] = {{.rows = 1, .columns = 1},
                                   {.rows = 15, .columns = 3, .gap = 1, .on_host = true},
                                   {.rows = 1, .columns = 50, .gap = 4},
                                   {.rows = 50, .columns = 1, .step = -2},
                                   {.rows = 33, .columns = 64, .by_rows = true},
                                   {.rows = 1100, .columns = 7, .offset = 1, .gap = 1},
                                   {.rows = 17001, .columns = 2, .gap = 7},
                                   {.rows = 2100, .columns = 65, .gap = 4}};
    FOR_TYPES(type) for (int at = 0; at < RD_COUNT(shapes); at++) {
        shape wanted = shapes[at];
        wanted.type = type;
        for (int again = 0; again < (wanted.rows < 2000 ? 3 : 1); again++) check_update(wanted, 0);
    }
}

TEST(triangles_take_updates_with_and_without_the_mirror_image) {
    FOR_TYPES(type) for (int kind = 0; kind < TRIANGLES; kind++) {
        for (int way = 0; way < 4 && kind / 4 != BANDED; way++) {
            const uint64_t meaning = way & 1 ? RADDLE_HERMITIAN : RADDLE_SYMMETRIC;
            const int64_t size = kind == 1 && way == 3 ? 530 : 43;
            check_update(triangle_of(type, 1 + way, kind, meaning), way & 2 ? RADDLE_ADD_MIRROR : 0);
            check_update(triangle_of(type, size, kind, meaning), way & 2 ? RADDLE_ADD_MIRROR : 0);
        }
    }
}

TEST(batches_of_products_with_vectors_are_right) {
    enum { BATCH = 3 };
    static const int64_t sizes[][3] = {{20, 1, 30}, {1, 1, 30}, {20, 30, 1}, {520, 1, 510}};
    FOR_TYPES(type) for (int at = 0; at < RD_COUNT(sizes); at++) {
        const int64_t m = sizes[at][0], n = sizes[at][1], k = sizes[at][2];
        if (m > 100 && type != RADDLE_C64) continue;
        subject a = make_subject((shape){type, m, k, .batch = BATCH, .is_shuffled = at % 2});
        subject b = make_subject((shape){type, k, n, .step = 2, .batch = BATCH, .on_host = true});
        subject c = make_subject((shape){type, m, n, .gap = 1, .batch = BATCH, .on_host = at == 2});
        const raddle_scalar alphas[BATCH] = {some_factor(type, 0), zero, one}, betas[BATCH] = {one, {2, 0}, zero};
        const raddle_blas_options options = {sizeof options, 0, BATCH, alphas, betas};
        OK(raddle_blas_multiply(queue, zero, &a.view, &b.view, zero, &c.view, &options));
        multiply_values(alphas, &a, &b, betas, &c, false);
        expect_values(&c, "a batch");
        free_subject(&a);
        free_subject(&b);
        free_subject(&c);
    }
}

/* The right-hand side is made from the solution, and division by the diagonal is exact, so every step is. */
static void check_solution(shape wanted) {
    static const raddle_scalar half = {0.5, 0};
    const number diagonals[] = {1, -2, 1 + I, 2 * I};
    subject a = make_subject(wanted), x = make_vector(wanted.type, wanted.rows, false, false);
    subject b = make_subject(x.shape);
    for (int64_t i = 0; i < wanted.rows && !(wanted.flags & RADDLE_UNIT_DIAGONAL); i++)
        *value_at(&a, 0, i, i) = diagonals[i % (is_complex_type(wanted.type) ? 4 : 2)];
    store_values(&a, false);
    const bool is_scaled = turn % 2;
    multiply_values(is_scaled ? &half : &one, &a, &x, &zero, &b, false);
    store_values(&b, false);
    OK(raddle_blas_solve(queue, (raddle_scalar){is_scaled ? 2 : 1, 0}, &a.view, &b.view, NULL));
    memcpy(b.values, x.values, (size_t)wanted.rows * sizeof(number));
    expect_values(&b, "a solution");
    free_subject(&a);
    free_subject(&x);
    free_subject(&b);
}

TEST(triangles_of_every_kind_are_solved) {
    static const int64_t sizes[] = {1, 16, 17, 64, 139};
    FOR_TYPES(type) for (int kind = 0; kind < TRIANGLES; kind++) for (int at = 0; at < RD_COUNT(sizes); at++) {
        shape wanted = triangle_of(type, sizes[at], kind,
                                   (turn % 3 ? 0 : RADDLE_UNIT_DIAGONAL) | (turn % 5 < 2 ? RADDLE_CONJUGATE : 0));
        check_solution(wanted);
        wanted.below = wanted.below > 0;
        wanted.above = wanted.above > 0;
        if (kind / 4 == BANDED) check_solution(wanted);
    }
}

int test_level2(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(general_and_banded_matrices_multiply_vectors),
                                       cmocka_unit_test(symmetric_hermitian_and_triangular_matrices_multiply_vectors),
                                       cmocka_unit_test(general_matrices_take_updates),
                                       cmocka_unit_test(triangles_take_updates_with_and_without_the_mirror_image),
                                       cmocka_unit_test(batches_of_products_with_vectors_are_right),
                                       cmocka_unit_test(triangles_of_every_kind_are_solved)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
