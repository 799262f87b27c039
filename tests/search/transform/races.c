/* A small run of the kernels of transforms and product quantisers, for Oclgrind to watch. */
#include "search/product/on_queue.h"
#include "search/product/product.h"
#include "search/transform/transform.h"

enum { ROWS = 37, DIM = 6 };

TEST(rows_are_scaled_mapped_and_encoded) {
    const rd_codec_spec codec = {.kind = RD_PRODUCT, .dim = DIM, .fields = 2, .bits = 1};
    float *rows = normal_rows(1, ROWS, DIM);
    const raddle_array sample = raddle_host_array(rows, RADDLE_F32, ROWS, DIM);
    rd_queue *queue = queue_on(device);
    rd_buffer from = upload_padded(queue, rows, ROWS, DIM), to = upload_padded(queue, rows, ROWS, DIM), prepared;
    for (rd_transform_kind kind = RD_NORMALISE; kind <= RD_PCA; kind++) {
        const rd_transform_spec spec = {.kind = kind, .dim_in = DIM, .dim_out = DIM};
        rd_transform transform;
        OK(rd_transform_train(queue, &spec, &sample, true, 1, &unwatched, &transform));
        OK(rd_transform_apply(&transform, queue, &from, 1, &to));
        OK(rd_transform_apply(&transform, queue, &from, ROWS, &to));
        OK(rd_queue_finish(queue));
        rd_transform_free(device, &transform);
    }
    uint16_t codes[ROWS][2];
    OK(rd_product_prepare(queue, &codec, rows, &prepared));
    OK(rd_product_encode(queue, &codec, &prepared, &from, ROWS, &to));
    OK(rd_queue_return(queue, rd_download(queue, codes, &to, 0, sizeof codes)));
    assert_int_equal(codes[0][0], 0); /* the first word is the first row's first part */
    rd_buffer_free(device, &from);
    rd_buffer_free(device, &to);
    rd_buffer_free(device, &prepared);
    free(rows);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(rows_are_scaled_mapped_and_encoded)};
    RUN_ON_DEVICE(tests);
}
