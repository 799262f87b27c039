/* The tests of the program compare with the compressors' own programs; these are about damage. */
#include "io/compression.h"
#include "io/output.h"
#include "io/scratch.h"
#include "support/random.h"

static const char *const names[] = {[RD_GZIP] = "a.gz", [RD_XZ] = "a.XZ", [RD_ZSTD] = "a.zst", [RD_BZIP2] = "a.bz2"};

#define FOR_COMPRESSIONS(kind) for (rd_compression kind = RD_GZIP; (kind) <= RD_BZIP2; (kind)++)

static rd_bytes compressed(rd_compression kind, const void *data, int64_t size) {
    rd_output *output;
    OK(rd_output_open(names[kind], &output));
    OK(rd_output_write(output, data, size));
    OK(rd_output_close(output, RADDLE_OK));
    rd_bytes bytes;
    OK(rd_file_read(names[kind], &bytes));
    assert_int_equal(rd_compression_of_content(&bytes), kind);
    return bytes;
}

/* A success must give exactly the expected bytes. */
static raddle_status expand(rd_compression kind, const void *packed, int64_t size, const void *expected,
                            int64_t expected_size) {
    rd_bytes bytes;
    OK(rd_file_read(put("packed", packed, size), &bytes));
    const raddle_status status = rd_decompress("packed", kind, &bytes);
    if (bytes.size != (status == RADDLE_OK ? expected_size : size))
        fail_msg("%d bytes of %s gave %d", (int)size, rd_compression_name(kind), (int)bytes.size);
    if (status == RADDLE_OK && bytes.size > 0) assert_memory_equal(bytes.data, expected, bytes.size);
    rd_bytes_release(&bytes);
    return status;
}

static char content[(2 << 20) + 3];

TEST(names_are_read_in_any_case) {
    FOR_COMPRESSIONS(kind) assert_int_equal(rd_compression_of_name(names[kind]), kind);
    assert_int_equal(rd_compression_of_name("gz"), RD_UNCOMPRESSED);
    assert_true(rd_name_ends_with("A.Csv.GZ", ".csv") && rd_name_ends_with(".csv", ".csv"));
    assert_false(rd_name_ends_with("a.csv.old", ".csv") || rd_name_ends_with(".gz", ".csv"));
}

TEST(content_comes_back) {
    const int64_t sizes[] = {0, 1, 1 << 20, sizeof content};
    FOR_COMPRESSIONS(kind) for (int i = 0; i < RD_COUNT(sizes); i++) {
        rd_bytes packed = compressed(kind, content, sizes[i]);
        OK(expand(kind, packed.data, packed.size, content, sizes[i]));
        rd_bytes_release(&packed);
    }
}

TEST(only_one_layer_is_expanded) {
    FOR_COMPRESSIONS(kind) {
        rd_bytes inner = compressed(kind, content, 100), outer = compressed(kind, inner.data, inner.size);
        OK(expand(kind, outer.data, outer.size, inner.data, inner.size));
        rd_bytes_release(&inner);
        rd_bytes_release(&outer);
    }
}

TEST(a_cut_anywhere_is_an_error) {
    FOR_COMPRESSIONS(kind) {
        rd_bytes packed = compressed(kind, content, 400);
        for (int64_t size = 2; size < packed.size; size++)
            FAILS(expand(kind, packed.data, size, content, 400), RADDLE_BAD_FILE, "cut short or damaged");
        rd_bytes_release(&packed);
    }
}

TEST(a_changed_bit_never_changes_the_content) {
    FOR_COMPRESSIONS(kind) {
        if (kind == RD_ZSTD) continue; /* libarchive writes it without a checksum */
        rd_bytes packed = compressed(kind, content, 400);
        int64_t refused = 0;
        for (char *byte = (char *)packed.data; byte < packed.data + packed.size; byte++) {
            *byte ^= 4;
            refused += expand(kind, packed.data, packed.size, content, 400) != RADDLE_OK;
            *byte ^= 4;
        }
        assert_true(refused > packed.size / 2);
        rd_bytes_release(&packed);
    }
}

int main(void) {
    uint64_t seed = 1;
    for (int i = 0; i < RD_COUNT(content); i++) content[i] = (char)('a' + (i < 4096 ? random_below(&seed, 16) : i % 7));
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_are_read_in_any_case), cmocka_unit_test(content_comes_back),
        cmocka_unit_test(only_one_layer_is_expanded), cmocka_unit_test(a_cut_anywhere_is_an_error),
        cmocka_unit_test(a_changed_bit_never_changes_the_content)};
    RUN_IN_SCRATCH(tests);
}
