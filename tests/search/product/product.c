/* Product quantisers: codes against a plain search, and codebooks against Faiss's and on awkward samples. */
#include "search/product/product.h"

#include "search/product/on_queue.h"

static rd_codec_spec quantiser(int32_t dim, int32_t fields, int32_t bits) {
    return (rd_codec_spec){.kind = RD_PRODUCT, .dim = dim, .fields = fields, .bits = bits};
}

static raddle_status try_training(raddle_device *on, const rd_codec_spec *codec, const float *rows, int64_t count,
                                  const rd_progress *progress, float *codebook) {
    rd_queue *queue = queue_on(on);
    const raddle_array sample = raddle_host_array(rows, RADDLE_F32, count, codec->dim);
    return rd_queue_return(queue, rd_product_train(queue, codec, &sample, 1, progress, codebook));
}

static float *train(raddle_device *on, const rd_codec_spec *codec, const float *rows, int64_t count) {
    float *codebook = floats(rd_codec_parameter_count(codec));
    OK(try_training(on, codec, rows, count, &unwatched, codebook));
    return codebook;
}

static uint16_t *encode(const rd_codec_spec *codec, const float *codebook, const float *rows, int64_t count) {
    rd_queue *queue = queue_on(device);
    rd_buffer vectors = upload_padded(queue, rows, count, codec->dim), prepared, fields;
    uint16_t *codes = rd_allocate(count * codec->fields, sizeof *codes);
    OK(rd_buffer_create(device, count * codec->fields, sizeof *codes, &fields));
    OK(rd_product_prepare(queue, codec, codebook, &prepared));
    OK(rd_product_encode(queue, codec, &prepared, &vectors, count, &fields));
    OK(rd_queue_return(queue, rd_download(queue, codes, &fields, 0, fields.bytes)));
    rd_buffer_free(device, &vectors);
    rd_buffer_free(device, &prepared);
    rd_buffer_free(device, &fields);
    return codes;
}

/* `part` counts the parts of all rows. */
static double distance_to(const rd_codec_spec *codec, const float *codebook, int64_t word, const float *rows,
                          int64_t part) {
    const int64_t width = codec->dim / codec->fields;
    const float *values = codebook + ((part % codec->fields << codec->bits) + word) * width;
    double sum = 0;
    for (int64_t j = 0; j < width; j++) {
        const double difference = (double)rows[part * width + j] - values[j];
        sum += difference * difference;
    }
    return sum;
}

static double mean_error(const rd_codec_spec *codec, const float *codebook, const float *rows, int64_t count) {
    uint16_t *codes = encode(codec, codebook, rows, count);
    double sum = 0;
    for (int64_t part = 0; part < count * codec->fields; part++)
        sum += distance_to(codec, codebook, codes[part], rows, part);
    free(codes);
    return sum / (double)count;
}

static void check_codes(rd_codec_spec codec, int64_t count, float scale, float offset) {
    float *codebook = normal_rows(1, INT64_C(1) << codec.bits, codec.dim), *rows = normal_rows(2, count, codec.dim);
    for (int64_t i = 0; i < rd_codec_parameter_count(&codec); i++) codebook[i] = codebook[i] * scale + offset;
    for (int64_t i = 0; i < count * codec.dim; i++) rows[i] = rows[i] * scale + offset;
    uint16_t *codes = encode(&codec, codebook, rows, count);
    for (int64_t part = 0; part < count * codec.fields; part++) {
        assert_in_range(codes[part], 0, (1 << codec.bits) - 1);
        const double found = distance_to(&codec, codebook, codes[part], rows, part);
        for (int64_t word = 0; word < INT64_C(1) << codec.bits; word++)
            if (distance_to(&codec, codebook, word, rows, part) < found * (1 - 1e-5))
                fail_msg("PQ%dx%d: part %d has code %d, but %d is nearer", codec.fields, codec.bits, (int)part,
                         codes[part], (int)word);
    }
    free(codes);
    free(rows);
    free(codebook);
}

TEST(codes_name_the_nearest_words_at_any_shape) {
    check_codes(quantiser(1, 1, 1), 1, 1, 0);
    check_codes(quantiser(7, 7, 3), 65, 1, 0);
    check_codes(quantiser(34, 17, 4), 513, 1, 0);
    check_codes(quantiser(32, 8, 8), 600, 1, 0);
    check_codes(quantiser(147, 3, 6), 127, 1, 0);
    check_codes(quantiser(6, 2, 16), 9, 1, 0);
    check_codes(quantiser(4096, 64, 1), 1100, 1, 0); /* in several batches */
}

TEST(codes_name_the_nearest_words_at_any_scale) {
    check_codes(quantiser(12, 3, 5), 100, 1e-30F, 0);
    check_codes(quantiser(12, 3, 5), 100, 5e37F, 0);
    check_codes(quantiser(12, 3, 5), 100, 10, 1e6F);
}

TEST(ties_and_rows_that_are_not_finite_get_the_lowest_code) {
    const rd_codec_spec codec = quantiser(1, 1, 3);
    const float codebook[] = {9, 5, 3, 5, 1, 3, 1, 9}, rows[] = {5, 2, 1, NAN, INFINITY, -INFINITY};
    uint16_t *codes = encode(&codec, codebook, rows, RD_COUNT(rows));
    assert_memory_equal(codes, ((uint16_t[]){1, 2, 4, 0, 0, 0}), RD_COUNT(rows) * sizeof *codes);
    free(codes);
}

/* Half of the values are 0, and the rest whole numbers with a long tail, as in pictures' descriptors. */
static float *sparse_rows(uint64_t seed, int64_t rows, int64_t dim) {
    float *values = correlated_rows(seed, rows, dim, 0.9F);
    for (int64_t i = 0; i < rows * dim; i++) values[i] = values[i] > 0 ? floorf(4 * values[i] * values[i]) : 0;
    return values;
}

/* Faiss's errors are those of ProductQuantizer in faiss-cpu 1.16.1 with its defaults, on the same rows. */
TEST(unseen_rows_are_coded_about_as_well_as_by_faiss) {
    const int64_t dim = 16, learnt = 20000, unseen = 10000;
    float *sets[] = {normal_rows(1, learnt + unseen, dim), correlated_rows(2, learnt + unseen, dim, 0.7F),
                     sparse_rows(3, learnt + unseen, dim)};
    static const struct {
        int32_t fields, bits;
        double faiss[3];
    } cases[] = {{4, 8, {1.5419, 0.96402, 321.78}}, {8, 4, {1.6453, 2.7004, 576.55}}, {1, 6, {10.914, 4.6194, 2441.7}}};
    for (int set = 0; set < RD_COUNT(sets); set++) {
        for (int i = 0; i < RD_COUNT(cases); i++) {
            const rd_codec_spec codec = quantiser((int32_t)dim, cases[i].fields, cases[i].bits);
            float *codebook = train(device, &codec, sets[set], learnt);
            const double error = mean_error(&codec, codebook, sets[set] + learnt * dim, unseen);
            print_message("set %d, PQ%dx%d: %.5g against Faiss's %.5g\n", set, codec.fields, codec.bits, error,
                          cases[i].faiss[set]);
            assert_true(error < 1.02 * cases[i].faiss[set]);
            free(codebook);
        }
        free(sets[set]);
    }
}

TEST(every_device_and_thread_count_learns_the_same_bits) {
    const rd_codec_spec codec = quantiser(15, 5, 6);
    float *rows = sparse_rows(4, 3000, codec.dim), *here = train(device, &codec, rows, 3000);
    for (int threads = 1; threads <= 3; threads += 2) {
        raddle_device *cpu = cpu_with_threads(threads);
        float *there = train(cpu, &codec, rows, 3000);
        assert_memory_equal(here, there, (size_t)rd_codec_parameter_count(&codec) * sizeof(float));
        free(there);
        raddle_device_close(cpu);
    }
    free(here);
    free(rows);
}

TEST(a_sample_of_few_values_is_coded_exactly) {
    const rd_codec_spec codec = quantiser(6, 2, 6);
    const int64_t kinds[] = {1, 2, 63, 64}, count = 1000;
    for (int k = 0; k < RD_COUNT(kinds); k++) {
        float *rows = normal_rows(5, count, codec.dim);
        for (int64_t i = kinds[k] * codec.dim; i < count * codec.dim; i++) rows[i] = rows[i % (kinds[k] * codec.dim)];
        for (int64_t size = 64; size <= count; size += count - 64) {
            float *codebook = train(device, &codec, rows, size);
            assert_true(mean_error(&codec, codebook, rows, size) == 0);
            free(codebook);
        }
        free(rows);
    }
}

TEST(copies_of_one_row_leave_no_word_unused) {
    const rd_codec_spec codec = quantiser(4, 1, 7);
    const int64_t count = 5000;
    float *rows = normal_rows(6, count, codec.dim);
    for (int64_t i = 0; i < count * codec.dim; i++) rows[i] = i / codec.dim % 25 == 24 ? rows[i] : 3;
    float *codebook = train(device, &codec, rows, count);
    uint16_t *codes = encode(&codec, codebook, rows, count);
    bool is_used[128] = {0};
    for (int64_t i = 0; i < count; i++) is_used[codes[i]] = true;
    for (int word = 0; word < RD_COUNT(is_used); word++) assert_true(is_used[word]);
    free(codes);
    free(codebook);
    free(rows);
}

TEST(scale_and_offset_do_not_change_the_error) {
    const rd_codec_spec codec = quantiser(8, 2, 5);
    const int64_t count = 4000;
    const float moves[][2] = {{1, 0}, {1e-30F, 0}, {8e37F, 0}, {1, 1e5F}};
    double plain = 0;
    for (int move = 0; move < RD_COUNT(moves); move++) {
        float *rows = normal_rows(7, count, codec.dim);
        for (int64_t i = 0; i < count * codec.dim; i++) rows[i] = rows[i] * moves[move][0] + moves[move][1];
        float *codebook = train(device, &codec, rows, count);
        const double error = mean_error(&codec, codebook, rows, count) / moves[move][0] / moves[move][0];
        if (move == 0) plain = error;
        assert_true(fabs(error / plain - 1) < 0.02);
        free(codebook);
        free(rows);
    }
}

TEST(bad_samples_are_refused_and_training_can_be_stopped) {
    const rd_codec_spec codec = quantiser(4, 2, 8);
    float *rows = normal_rows(8, 300, codec.dim), codebook[4 << 8];
    FAILS(try_training(device, &codec, rows, 255, &unwatched, codebook), RADDLE_INVALID, "at least 256");
    for (int tenths = 0; tenths < 10; tenths += 3) {
        watcher seen = {0, tenths / 10.0};
        const rd_progress progress = rd_progress_of(watch, &seen);
        assert_int_equal(try_training(device, &codec, rows, 300, &progress, codebook), RADDLE_CANCELLED);
    }
    rows[1199] = NAN;
    FAILS(try_training(device, &codec, rows, 300, &unwatched, codebook), RADDLE_INVALID, "NaN or infinity");
    rows[1199] = -INFINITY;
    FAILS(try_training(device, &codec, rows, 300, &unwatched, codebook), RADDLE_INVALID, "NaN or infinity");
    free(rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(codes_name_the_nearest_words_at_any_shape),
                                       cmocka_unit_test(codes_name_the_nearest_words_at_any_scale),
                                       cmocka_unit_test(ties_and_rows_that_are_not_finite_get_the_lowest_code),
                                       cmocka_unit_test(unseen_rows_are_coded_about_as_well_as_by_faiss),
                                       cmocka_unit_test(every_device_and_thread_count_learns_the_same_bits),
                                       cmocka_unit_test(a_sample_of_few_values_is_coded_exactly),
                                       cmocka_unit_test(copies_of_one_row_leave_no_word_unused),
                                       cmocka_unit_test(scale_and_offset_do_not_change_the_error),
                                       cmocka_unit_test(bad_samples_are_refused_and_training_can_be_stopped)};
    RUN_ON_DEVICE(tests);
}
