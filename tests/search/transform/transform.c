/* Transforms: applying and undoing them against plain loops, and what each kind promises of its matrix. */
#include "search/transform/transform.h"

#include "search/product/on_queue.h"

static rd_transform_spec spec_of(rd_transform_kind kind, int64_t dim_in, int64_t dim_out) {
    return (rd_transform_spec){.kind = kind, .dim_in = (int32_t)dim_in, .dim_out = (int32_t)dim_out, .parts = 4};
}

static raddle_status try_training(raddle_device *on, rd_transform_spec spec, const float *rows, int64_t count,
                                  bool may_centre, const rd_progress *progress, rd_transform *out) {
    rd_queue *queue = queue_on(on);
    const raddle_array sample = raddle_host_array(rows, RADDLE_F32, count, spec.dim_in);
    const raddle_status status =
        rd_queue_return(queue, rd_transform_train(queue, &spec, rows ? &sample : NULL, may_centre, 1, progress, out));
    if (status != RADDLE_OK) rd_transform_free(on, out);
    return status;
}

static rd_transform train(rd_transform_spec spec, const float *rows, int64_t count, bool may_centre) {
    rd_transform transform;
    OK(try_training(device, spec, rows, count, may_centre, &unwatched, &transform));
    return transform;
}

static rd_transform given(int64_t dim_in, int64_t dim_out, const float *matrix, const float *bias) {
    const rd_transform_spec spec = spec_of(RD_PCA, dim_in, dim_out);
    rd_queue *queue = queue_on(device);
    rd_transform transform;
    OK(rd_queue_return(queue, rd_transform_set(queue, &spec, matrix, bias, &transform)));
    return transform;
}

/* Gives packed rows, after checking that the padding was written as zeros. */
static float *apply(const rd_transform *transform, const float *rows, int64_t count) {
    const int64_t dim = transform->spec.dim_out, pitch = rd_round_up(dim, RD_LANES);
    rd_queue *queue = queue_on(device);
    rd_buffer from = upload_padded(queue, rows, count, transform->spec.dim_in), to;
    float *images = floats(count * pitch);
    OK(rd_buffer_create(device, count * pitch, sizeof(float), &to));
    OK(rd_fill(queue, &to, 0, 0xff, to.bytes));
    OK(rd_transform_apply(transform, queue, &from, count, &to));
    OK(rd_queue_return(queue, rd_download(queue, images, &to, 0, to.bytes)));
    for (int64_t i = 0; i < count; i++) {
        for (int64_t j = dim; j < pitch; j++) assert_true(images[i * pitch + j] == 0);
        memmove(images + i * dim, images + i * pitch, (size_t)dim * sizeof(float));
    }
    rd_buffer_free(device, &from);
    rd_buffer_free(device, &to);
    return images;
}

static double dot(const float *a, const float *b, int64_t count, int64_t step) {
    double sum = 0;
    for (int64_t j = 0; j < count; j++) sum += (double)a[j * step] * b[j * step];
    return sum;
}

static void assert_near(double value, double expected, double tolerance) {
    if (!(fabs(value - expected) <= tolerance)) fail_msg("%.9g is not within %g of %.9g", value, tolerance, expected);
}

/* Its rows, or its columns if they are fewer. */
static void assert_orthonormal(const rd_transform *transform) {
    const int64_t in = transform->spec.dim_in, out = transform->spec.dim_out, apart = out <= in ? in : 1;
    for (int64_t i = 0; i < rd_min(in, out); i++)
        for (int64_t j = 0; j <= i; j++)
            assert_near(
                dot(transform->matrix + i * apart, transform->matrix + j * apart, rd_max(in, out), out <= in ? 1 : in),
                i == j, 5e-6);
}

TEST(a_map_is_one_chain_of_fma_in_any_batch) {
    static const int64_t shapes[][3] = {{1, 1, 1},     {5, 3, 2},       {33, 65, 3}, {70, 31, 97},
                                        {3, 64, 2500}, {130, 200, 700}, {900, 20, 1}};
    for (int s = 0; s < RD_COUNT(shapes); s++) {
        const int64_t in = shapes[s][0], out = shapes[s][1], count = shapes[s][2];
        float *matrix = normal_rows(1, out, in), *bias = normal_rows(2, 1, out), *rows = normal_rows(3, count, in);
        if (count > 1) rows[2 * in - 1] = NAN;
        rd_transform map = given(in, out, matrix, bias);
        float *images = apply(&map, rows, count);
        for (int64_t at = 0; at < count * out; at++) {
            float sum = 0;
            for (int64_t j = 0; j < in; j++) sum = fmaf(rows[at / out * in + j], matrix[at % out * in + j], sum);
            assert_true(at / out == 1 ? isnan(images[at]) : images[at] == sum + bias[at % out]);
        }
        rd_transform_free(device, &map);
        free(images);
        free(rows);
        free(bias);
        free(matrix);
    }
}

TEST(rows_of_any_size_are_scaled_to_length_one) {
    const float scales[] = {1, 0, 1e-30F, 5e37F, NAN, INFINITY, 255};
    const int64_t dim = 45, count = 300;
    float *rows = normal_rows(4, count, dim);
    for (int64_t i = 0; i < count * dim; i++) rows[i] *= scales[i / dim % RD_COUNT(scales)];
    rd_transform scaling = train(spec_of(RD_NORMALISE, dim, dim), NULL, 0, false);
    float *images = apply(&scaling, rows, count);
    for (int64_t i = 0; i < count * dim; i++) {
        const float *row = rows + i / dim * dim;
        const double length = sqrt(dot(row, row, dim, 1));
        if (isfinite(length)) assert_near(images[i], length ? rows[i] / length : 0, 3e-7);
        else assert_true(isnan(images[i]));
    }
    rd_transform_free(device, &scaling);
    free(images);
    free(rows);
}

TEST(rotations_and_padding_are_orthonormal) {
    static const int64_t shapes[][2] = {{1, 1}, {2, 2}, {100, 100}, {50, 17}, {17, 50}};
    for (int s = 0; s < RD_COUNT(shapes); s++) {
        const int64_t in = shapes[s][0], out = shapes[s][1];
        rd_transform rotation = train(spec_of(RD_ROTATE, in, out), NULL, 0, true);
        rd_transform padding = train(spec_of(RD_PAD, in, out), NULL, 0, true);
        assert_orthonormal(&rotation);
        assert_orthonormal(&padding);
        for (int64_t j = 0; j < rd_min(in, out); j++) assert_true(padding.matrix[j * in + j] == 1);
        rd_transform_free(device, &rotation);
        rd_transform_free(device, &padding);
    }
}

/* The entries of a uniformly drawn rotation are nearly normal, and its trace is a standard normal number. */
TEST(a_random_rotation_favours_no_direction) {
    const int64_t dim = 200;
    rd_transform rotation = train(spec_of(RD_ROTATE, dim, dim), NULL, 0, false);
    double trace = 0, fourth_powers = 0;
    for (int64_t i = 0; i < dim; i++) trace += rotation.matrix[i * dim + i];
    for (int64_t i = 0; i < dim * dim; i++) fourth_powers += pow(rotation.matrix[i], 4);
    assert_near(trace, 0, 4);
    assert_near(fourth_powers, 3, 0.15);
    rd_transform_free(device, &rotation);
}

/* Images are uncorrelated, centred, and of falling variance; whitened ones have variance 1. */
static void check_components(rd_transform_spec spec, const float *rows, int64_t count, double tolerance) {
    const int64_t out = spec.dim_out;
    rd_transform pca = train(spec, rows, count, true);
    float *images = apply(&pca, rows, count);
    const double largest = dot(images, images, count, out) / (double)count;
    double before = largest;
    for (int64_t i = 0; i < out; i++) {
        double sum = 0;
        for (int64_t row = 0; row < count; row++) sum += images[row * out + i];
        assert_near(sum / (double)count, 0, 10 * tolerance * sqrt(largest));
        for (int64_t j = 0; j < i; j++)
            assert_near(dot(images + i, images + j, count, out) / (double)count, 0, tolerance * largest);
        const double variance = dot(images + i, images + i, count, out) / (double)count;
        if (spec.whitens) assert_near(variance, 1, tolerance);
        else assert_true(variance < before || i == 0);
        before = variance;
    }
    if (!spec.whitens) assert_orthonormal(&pca);
    rd_transform_free(device, &pca);
    free(images);
}

TEST(principal_components_are_uncorrelated_at_any_scale) {
    const int64_t dim = 70, count = 3500;
    const float moves[][2] = {{1, 0}, {1e-25F, 0}, {1e25F, 0}, {1, 1000}};
    for (int move = 0; move < RD_COUNT(moves); move++) {
        float *rows = correlated_rows(5, count, dim, 0.9F);
        for (int64_t i = 0; i < count * dim; i++) rows[i] = rows[i] * moves[move][0] + moves[move][1];
        rd_transform_spec spec = spec_of(RD_PCA, dim, 20);
        check_components(spec, rows, count, 1e-5);
        spec.whitens = true;
        check_components(spec, rows, count, 1e-4);
        spec.rotates = true;
        check_components(spec, rows, count, 1e-4);
        free(rows);
    }
}

TEST(the_leading_components_are_kept_and_products_keep_the_origin) {
    const int64_t dim = 9, count = 500;
    float *rows = normal_rows(6, count, dim);
    for (int64_t i = 0; i < count; i++) rows[i * dim + 6] *= 30, rows[i * dim + 2] += 500;
    for (int may_centre = 0; may_centre < 2; may_centre++) {
        rd_transform pca = train(spec_of(RD_PCA, dim, 1), rows, count, may_centre);
        assert_near(fabsf(pca.matrix[may_centre ? 6 : 2]), 1, 1e-3);
        assert_int_equal(pca.bias[0] != 0, may_centre);
        rd_transform_free(device, &pca);
    }
    free(rows);
}

TEST(whitening_does_not_magnify_what_the_sample_lacks) {
    const int64_t dim = 12, count = 5;
    float *rows = normal_rows(7, count, dim);
    rd_transform_spec spec = spec_of(RD_PCA, dim, dim);
    spec.whitens = true;
    rd_transform pca = train(spec, rows, count, true);
    for (int64_t i = 0; i < dim * dim; i++) assert_near(pca.matrix[i], 0, 3);
    rd_transform_free(device, &pca);
    free(rows);
}

/* For normal data the error of a part's quantiser goes with the root, by its width, of its covariance's determinant. */
static double expected_error(const float *rows, int64_t count, int64_t dim) {
    double error = 0;
    for (const float *x = rows; x < rows + dim; x += 2)
        error += sqrt(dot(x, x, count, dim) * dot(x + 1, x + 1, count, dim) - pow(dot(x, x + 1, count, dim), 2));
    return error;
}

TEST(opq_is_a_rotation_after_which_parts_are_easier_to_quantise) {
    const int64_t dim = 8, count = 3300;
    float *rows = correlated_rows(8, count, dim, 0.5F);
    for (int64_t out = 4; out <= 12; out += 4) {
        rd_transform opq = train(spec_of(RD_OPQ, dim, out), rows, count, true);
        assert_orthonormal(&opq);
        float *images = apply(&opq, rows, count);
        if (out == dim) assert_true(expected_error(images, count, dim) < 0.2 * expected_error(rows, count, dim));
        rd_transform_free(device, &opq);
        free(images);
    }
    memset(rows, 0, (size_t)(count * dim) * sizeof(float));
    rd_transform opq = train(spec_of(RD_OPQ, dim, dim), rows, 2, true);
    assert_orthonormal(&opq);
    rd_transform_free(device, &opq);
    free(rows);
}

TEST(every_device_and_thread_count_learns_the_same_bits) {
    const int64_t dim = 20, count = 400;
    float *rows = correlated_rows(9, count, dim, 0.8F);
    raddle_device *cpu = cpu_with_threads(3);
    for (rd_transform_kind kind = RD_PCA; kind <= RD_ROTATE; kind++) {
        rd_transform here = train(spec_of(kind, dim, 12), rows, count, true), there;
        OK(try_training(cpu, here.spec, rows, count, true, &unwatched, &there));
        assert_memory_equal(here.matrix, there.matrix, (size_t)dim * 12 * sizeof(float));
        assert_memory_equal(here.bias, there.bias, 12 * sizeof(float));
        rd_transform_free(device, &here);
        rd_transform_free(cpu, &there);
    }
    raddle_device_close(cpu);
    free(rows);
}

/* What comes back has the same image, and is the row itself where the map loses nothing. */
static void check_undoing(rd_transform map, bool loses_nothing) {
    const int64_t count = 10, in = map.spec.dim_in;
    float *rows = normal_rows(10, count, in), *images = apply(&map, rows, count), *back = floats(count * in);
    OK(rd_transform_undo(&map, images, count, back));
    float *again = apply(&map, back, count);
    for (int64_t i = 0; i < count * map.spec.dim_out; i++) assert_near(again[i], images[i], 1e-4);
    for (int64_t i = 0; loses_nothing && i < count * in; i++) assert_near(back[i], rows[i], 1e-4);
    assert_true(dot(back, back, count * in, 1) <= dot(rows, rows, count * in, 1) * (loses_nothing ? 1.0001 : 0.9));
    rd_transform_free(device, &map);
    free(again);
    free(back);
    free(images);
    free(rows);
}

TEST(undoing_gives_the_shortest_vector_with_that_image) {
    float *matrix = normal_rows(11, 30, 12), *bias = normal_rows(12, 1, 30);
    check_undoing(train(spec_of(RD_ROTATE, 30, 30), NULL, 0, false), true);
    check_undoing(train(spec_of(RD_ROTATE, 30, 12), NULL, 0, false), false);
    check_undoing(train(spec_of(RD_PAD, 12, 30), NULL, 0, false), true);
    check_undoing(given(12, 30, matrix, bias), true);
    check_undoing(given(30, 12, matrix, bias), false);
    memcpy(matrix + 30, matrix, 30 * sizeof(float));
    check_undoing(given(30, 12, matrix, NULL), false);
    matrix[0] = NAN;
    rd_transform damaged = given(30, 12, matrix, NULL);
    FAILS(rd_transform_undo(&damaged, bias, 1, matrix), RADDLE_INVALID, "cannot be undone: a matrix holds NaN");
    rd_transform_free(device, &damaged);
    free(bias);
    free(matrix);
}

TEST(bad_samples_are_refused_and_training_can_be_stopped) {
    const int64_t dim = 8, count = 100;
    rd_transform out;
    for (rd_transform_kind kind = RD_PCA; kind <= RD_OPQ; kind++) {
        const rd_transform_spec spec = spec_of(kind, dim, dim);
        float *rows = normal_rows(13, count, dim);
        FAILS(try_training(device, spec, rows, 1, true, &unwatched, &out), RADDLE_INVALID, "at least 2");
        FAILS(try_training(device, spec_of(kind, RADDLE_MAX_DIM, 4), rows, 0, true, &unwatched, &out), RADDLE_NO_MEMORY,
              "MiB of memory");
        for (int tenths = 0; tenths < 9; tenths += 4) {
            watcher seen = {0, tenths / 10.0};
            const rd_progress progress = rd_progress_of(watch, &seen);
            assert_int_equal(try_training(device, spec, rows, count, true, &progress, &out), RADDLE_CANCELLED);
        }
        rows[count * dim - 1] = INFINITY;
        FAILS(try_training(device, spec, rows, count, true, &unwatched, &out), RADDLE_INVALID, "NaN or infinity");
        free(rows);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_map_is_one_chain_of_fma_in_any_batch),
                                       cmocka_unit_test(rows_of_any_size_are_scaled_to_length_one),
                                       cmocka_unit_test(rotations_and_padding_are_orthonormal),
                                       cmocka_unit_test(a_random_rotation_favours_no_direction),
                                       cmocka_unit_test(principal_components_are_uncorrelated_at_any_scale),
                                       cmocka_unit_test(the_leading_components_are_kept_and_products_keep_the_origin),
                                       cmocka_unit_test(whitening_does_not_magnify_what_the_sample_lacks),
                                       cmocka_unit_test(opq_is_a_rotation_after_which_parts_are_easier_to_quantise),
                                       cmocka_unit_test(every_device_and_thread_count_learns_the_same_bits),
                                       cmocka_unit_test(undoing_gives_the_shortest_vector_with_that_image),
                                       cmocka_unit_test(bad_samples_are_refused_and_training_can_be_stopped)};
    RUN_ON_DEVICE(tests);
}
