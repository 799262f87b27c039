/* Values that have tripped other libraries: offsets, extreme scales, raw pixels, NaN and thousands of copies. */
#include <math.h>

#include "search/indexes/model.h"

enum { ROWS = TRAINING_ROWS, QUERIES = 30, K = 10 };

typedef struct {
    double loss, recall;
} quality;

/* The queries follow the rows. */
static quality quality_on(const kind *of, int64_t dim, const float *rows) {
    const float *queries = rows + ROWS * dim;
    model mirror = create_model(of, dim, rows, ROWS);
    model_add(&mirror, rows, NULL, ROWS);
    expect_searches(&mirror, queries, dim == DIM || is_sparing ? 2 : QUERIES, 3, NULL);
    const quality found = {loss_of(&mirror),
                           recall_of(&mirror, queries, search(&mirror.it, queries, QUERIES, K, &modest, NULL))};
    free_model(&mirror);
    return found;
}

static void expect_usual_quality(const kind *of, float scale, float offset) {
    float *rows = ordinary_rows(of, 1, ROWS + QUERIES, DIM);
    for (int64_t i = 0; i < (int64_t)(ROWS + QUERIES) * DIM; i++) rows[i] = rows[i] * scale + offset;
    const quality found = quality_on(of, DIM, rows);
    const bool forgets_offset = offset != 0 && of->traits & PROJECTS;
    if (!((found.loss <= of->loss || forgets_offset) && found.recall >= of->recall))
        fail_msg("at scale %g and offset %g, the loss is %.3g and the recall %.3f", scale, offset, found.loss,
                 found.recall);
    free(rows);
}

CHECK(ordinary_rows_are_kept_and_found) { expect_usual_quality(of, 1, 0); }

CHECK(scale_does_not_matter) {
    expect_usual_quality(of, 1e15F, 0);
    expect_usual_quality(of, 1e-17F, 0);
}

/* A product, unlike a distance, is another question after a shift. */
CHECK(a_large_offset_does_not_matter) { expect_usual_quality(of, 1, 1e6F); }

/* Sums of their squared differences pass any 16-bit table, integer or floating. */
CHECK(raw_pixels_are_found_as_well_as_scaled_ones) {
    enum { PIXELS = 784 };
    static const char *const factories[] = {"IVF8,SQ4", "IVF8,PQ392x4fs", "IVF8,PQ28",
                                            "PQ49x6",   "IVF8,RaBitQ2",   "HNSW8"};
    for (int i = 0; i < (is_sparing ? 2 : RD_COUNT(factories)); i++) {
        const kind bytes = {factories[i], RADDLE_L2, ESTIMATES, .storage = RADDLE_U8},
                   floats = {factories[i], RADDLE_L2, ESTIMATES, .storage = RADDLE_F32};
        float *rows = ordinary_rows(&bytes, 2, ROWS + QUERIES, PIXELS);
        const int64_t values = (int64_t)(ROWS + QUERIES) * PIXELS;
        for (int64_t at = 0; at < values; at++) rows[at] = fminf(fmaxf(floorf(8 * rows[at]), 0), 255);
        const quality raw = quality_on(&bytes, PIXELS, rows);
        for (int64_t at = 0; at < values; at++) rows[at] /= 256;
        const quality scaled = quality_on(&floats, PIXELS, rows);
        if (!(raw.recall > 0.7 && raw.recall > scaled.recall - 0.02))
            fail_msg("%s: recall is %.3f, and %.3f once scaled", factories[i], raw.recall, scaled.recall);
        free(rows);
    }
}

/* `training` has as many vectors as `rows`. */
static void expect_literally(raddle_metric metric, const float *training, const float *rows, int64_t count,
                             const float *query, results expected) {
    static const char *const factories[] = {"IVF1,Flat",      "IVF2,Flat",   "HNSW32",
                                            "IVF2,SQ4,RFlat", "PQ2x1,RFlat", "RaBitQ,RFlat"};
    float queries[2 * 20];
    for (int i = 0; i < RD_COUNT(queries); i++) queries[i] = query[i % 2];
    for (int i = 0; i < RD_COUNT(factories); i++) {
        const kind asked = {factories[i], metric, .traits = 0};
        const subject it = create_subject(tested_device, &asked, 2);
        OK(try_train(&it, training, count, NULL));
        OK(try_add(&it, rows, NULL, count, NULL));
        for (int64_t batch = 1; batch <= 20; batch += 19) {
            const results found = search(&it, queries, batch, expected.k, &modest, NULL);
            if (!begins(found, expected))
                fail_msg("%s finds %d at %g, then %d at %g", factories[i], (int)found.ids[0], found.distances[0],
                         (int)found.ids[1], found.distances[1]);
            release(found);
        }
        raddle_index_free(it.index);
    }
}

CHECK(three_vectors_at_a_large_offset_are_told_apart) {
    const float rows[] = {1000090, 1000120, 1000006, 1000008, 1000000, 1000000};
    expect_literally(RADDLE_L2, rows, rows, 3, rows + 4,
                     (results){1, 3, (int64_t[]){2, 1, 0}, (float[]){0, 100, 22500}});
}

CHECK(negative_products_come_before_padding) {
    const float rows[] = {-1, 0, -2, 0};
    expect_literally(RADDLE_INNER_PRODUCT, rows, rows, 2, (float[]){1, 0},
                     (results){1, 3, (int64_t[]){0, 1, -1}, (float[]){-1, -2, -INFINITY}});
}

CHECK(a_vector_whose_square_overflows_finds_itself) {
    const float rows[] = {3e19F, 0, 1, 0};
    expect_literally(RADDLE_L2, (float[]){5, 1, 1, 0}, rows, 2, rows,
                     (results){1, 2, (int64_t[]){0, 1}, (float[]){0, INFINITY}});
}

CHECK(rows_with_a_few_large_columns_find_themselves) {
    float *rows = ordinary_rows(of, 3, ROWS, DIM);
    for (int64_t i = 0; i < (int64_t)ROWS * DIM; i += DIM / 2) rows[i] *= 1e4F;
    const subject it = subject_holding(tested_device, of, DIM, rows, ROWS);
    const results found = search(&it, rows, ROWS, 1, of->traits & GRAPH ? &modest : &thorough, NULL);
    int64_t missed = 0;
    for (int64_t row = 0; row < ROWS; row++) missed += found.ids[row] != row || found.distances[row] != 0;
    assert_int_equal(missed, 0);
    release(found);
    raddle_index_free(it.index);
    free(rows);
}

CHECK(nan_is_never_found_and_finds_nothing) {
    enum { ODD = 40 };
    float *rows = ordinary_rows(of, 4, ROWS, DIM), *odd = ordinary_rows(of, 5, ODD, DIM);
    const subject it = subject_holding(tested_device, of, DIM, rows, ROWS);
    const results before = search(&it, odd, ODD, K, &thorough, NULL);
    float *queries = memcpy(zeroed(ODD, DIM * sizeof(float)), odd, (size_t)ODD * DIM * sizeof(float));
    for (int64_t row = 0; row < ODD; row++) odd[row * DIM + row % DIM] = NAN;
    OK(try_add(&it, odd, NULL, ODD, NULL));
    expect_same(search(&it, queries, ODD, K, &thorough, NULL), before);
    const results all = search(&it, queries, 1, ROWS + ODD, &thorough, NULL);
    assert_int_equal(found_for(all, 0), ROWS);

    const results clean = search(&it, queries, ODD, K, &modest, NULL);
    queries[7 * DIM + 3] = NAN;
    for (int64_t at = INT64_C(7) * K; at < INT64_C(8) * K; at++)
        clean.ids[at] = RADDLE_NO_ID, clean.distances[at] = sign_of(of) * INFINITY;
    expect_same(search(&it, queries, ODD, K, &modest, NULL), clean);
    raddle_matches *matches = search_range(&it, odd, 1, sign_of(of) * INFINITY, &thorough, NULL);
    assert_int_equal(raddle_matches_offsets(matches)[1], 0);
    assert_int_equal(remove_ids(&it, id_range(ROWS, ODD)), ODD);
    raddle_matches_free(matches);
    release(before), release(all), release(clean);
    raddle_index_free(it.index);
    free(rows), free(odd), free(queries);
}

/* Codecs may clamp these, so only the other rows' results are known. */
CHECK(huge_and_zero_vectors_leave_the_others_alone) {
    const float values[] = {0, 3e19F, -3e38F, INFINITY, 1e-42F};
    const int64_t count = RD_COUNT(values);
    float *rows = ordinary_rows(of, 6, ROWS, DIM), *odd = zeroed(count * DIM, sizeof(float));
    for (int64_t i = 0; i < count * DIM; i++) odd[i] = values[i / DIM];
    for (int64_t i = DIM; i < 3 * (int64_t)DIM && strstr(of->factory, "fp16"); i++)
        odd[i] = 65504; /* more is refused */
    const subject it = subject_holding(tested_device, of, DIM, rows, ROWS);
    const results before = search(&it, rows, QUERIES, K, &thorough, NULL);
    const raddle_id_set ordinary = id_range(0, ROWS);
    OK(try_add(&it, odd, NULL, count, NULL));
    expect_same(search(&it, rows, QUERIES, K, &thorough, &ordinary), before);
    const results found = search(&it, odd, count, K, &modest, NULL);
    assert_int_equal(found_for(found, 0), K);
    release(before), release(found);
    raddle_index_free(it.index);
    free(rows), free(odd);
}

/* A scan that prunes by rounded distances has its margins tried by rows and queries unlike those that it learnt from.
 */
CHECK(rows_and_queries_of_other_sizes_are_ranked_rightly) {
    const float scales[] = {1, 0, 1e-6F, 0.1F, 30, 1e3F, -1, 1e9F};
    const int64_t count = RD_COUNT(scales);
    float *rows = ordinary_rows(of, 12, ROWS, DIM), *queries = ordinary_rows(of, 13, count, DIM);
    model mirror = create_model(of, DIM, rows, ROWS);
    for (int64_t at = 0; at < count * DIM; at++) queries[at] *= scales[at / DIM];
    for (int64_t at = 0; at < (int64_t)ROWS * DIM / 10; at++) rows[at] *= scales[at / DIM % count];
    model_add(&mirror, rows, NULL, ROWS);
    expect_searches(&mirror, queries, count, 2, NULL);
    free_model(&mirror);
    free(rows), free(queries);
}

CHECK(training_refuses_what_is_not_finite) {
    float *rows = ordinary_rows(of, 7, ROWS, DIM);
    const subject it = create_subject(tested_device, of, DIM);
    for (int i = 0; i < 2; i++) {
        rows[ROWS * DIM - 1] = i ? NAN : -INFINITY;
        FAILS(try_train(&it, rows, ROWS, NULL), RADDLE_INVALID, "vector 999 (from 0) holds NaN or infinity");
    }
    assert_false(info_of(&it).is_trained);
    raddle_index_free(it.index);
    free(rows);
}

CHECK(thousands_of_copies_trap_no_search) {
    enum { COPIES = 3000, ALL = ROWS + COPIES };
    float *rows = ordinary_rows(of, 8, ALL, DIM), *queries = ordinary_rows(of, 9, QUERIES, DIM);
    for (int64_t row = 1; row < ALL; row++)
        if (row % 4) memcpy(rows + row * DIM, rows, DIM * sizeof(float));
    model mirror = create_model(of, DIM, rows, ALL);
    model_add(&mirror, rows, NULL, ALL);
    expect_searches(&mirror, rows, 1, 100, NULL);
    const results copies = search(&mirror.it, rows, 1, 100, &modest, NULL);
    assert_true(found_for(copies, 0) == 100 && copies.distances[99] <= copies.distances[0] + (of->loss > 0) * 1e3);
    const double recall = recall_of(&mirror, queries, search(&mirror.it, queries, QUERIES, K, &modest, NULL));
    if (recall < of->recall - 0.05) fail_msg("the recall is %.3f", recall);
    release(copies);
    free_model(&mirror);
    free(rows), free(queries);
}

CHECK(copies_alone_can_be_learnt_and_found) {
    float *rows = ordinary_rows(of, 10, ROWS, DIM), *query = ordinary_rows(of, 11, 1, DIM);
    for (int64_t at = DIM; at < (int64_t)ROWS * DIM; at++) rows[at] = rows[at - DIM];
    model mirror = create_model(of, DIM, rows, ROWS);
    model_add(&mirror, rows, NULL, 300);
    expect_searches(&mirror, query, 1, 3, NULL);
    const results found = search(&mirror.it, rows, 1, K, NULL, NULL);
    assert_int_equal(found_for(found, 0), K);
    release(found);
    free_model(&mirror);
    free(rows), free(query);
}

int main(int count, char **arguments) {
    (void)count;
    const check checks[] = {FOR_KINDS(ordinary_rows_are_kept_and_found, 0, 0),
                            FOR_KINDS(scale_does_not_matter, 0, BINARY | NARROW),
                            FOR_KINDS(a_large_offset_does_not_matter, 0, BINARY | NARROW | UNIT | PRODUCTS),
                            ONCE(raw_pixels_are_found_as_well_as_scaled_ones),
                            ONCE(three_vectors_at_a_large_offset_are_told_apart),
                            ONCE(negative_products_come_before_padding),
                            ONCE(a_vector_whose_square_overflows_finds_itself),
                            FOR_KINDS(rows_with_a_few_large_columns_find_themselves, EXACT, BINARY | NARROW | PRODUCTS),
                            FOR_KINDS(nan_is_never_found_and_finds_nothing, 0, BINARY | BYTES),
                            FOR_KINDS(huge_and_zero_vectors_leave_the_others_alone, 0, BINARY | BYTES),
                            FOR_KINDS(rows_and_queries_of_other_sizes_are_ranked_rightly, 0, BINARY | NARROW),
                            FOR_KINDS(training_refuses_what_is_not_finite, 0, BINARY | BYTES | UNTAUGHT),
                            FOR_KINDS(thousands_of_copies_trap_no_search, CORE, 0),
                            FOR_KINDS(copies_alone_can_be_learnt_and_found, 0, 0)};
    return run_checks(checks, RD_COUNT(checks), arguments);
}
