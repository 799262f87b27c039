/* Files of other releases. flat-v1.raddle never changes: it was saved with the portable variant after adding rows 0 to
 * 299 of the formula below, for cosines, and removing the first 20. */
#include "search/saved/common.h"

enum { DIM = 5, EVER_ADDED = 300, REMOVED = 20, ROWS = EVER_ADDED - REMOVED };

/* The file is part of the program, which can then run anywhere. */
__asm__(".pushsection .rodata\nflat_v1: .incbin \"" FLAT_V1 "\"\nflat_v1_end:\n.popsection");
extern const char flat_v1[] __attribute__((visibility("hidden"))), flat_v1_end[] __attribute__((visibility("hidden")));

static float vectors[ROWS + 1][DIM];
static int64_t ids[ROWS + 1];

static collection put_flat_v1(void) {
    for (int row = REMOVED; row <= EVER_ADDED; row++) {
        ids[row - REMOVED] = LARGE_ID + row;
        for (int j = 0; j < DIM; j++) vectors[row - REMOVED][j] = (float)((row * row + 7) * (j + 3) % 1009 - 500) / 16;
    }
    put(PATH, flat_v1, (int64_t)((uintptr_t)flat_v1_end - (uintptr_t)flat_v1));
    return (collection){RADDLE_COSINE, DIM, ROWS, vectors[0], ids};
}

TEST(a_file_of_version_1_opens) {
    const char *variant;
    FOR_VARIANTS(variant) {
        collection base = put_flat_v1();
        OK(raddle_saved_file_verify(PATH, NULL));
        raddle_index *index = opened(device, variant);
        assert_true(nearest_agree(index, &base, base.vectors, ROWS, 4, NULL));
        const raddle_array next = raddle_host_array(vectors[ROWS], RADDLE_F32, 1, DIM);
        OK(raddle_index_add(index, &next, NULL, NULL));
        ids[base.count++] = EVER_ADDED;
        assert_true(nearest_agree(index, &base, vectors[ROWS], 1, ROWS + 2, NULL));
        raddle_index_free(index);
    }
}

/* With terms that would drop every row, if they were used. */
TEST(codes_that_do_not_fit_are_rebuilt) {
    enum { VERSION, DENORMALS, LAYOUT, MISSING, RESHAPED, CHANGES };
    const collection base = put_flat_v1();
    for (int change = 0; change < CHANGES; change++) {
        save_and_free(index_of(device, NULL, &base));
        const image file = read_image();
        float *terms = section_in(&file, SAVED_TERMS);
        for (int64_t i = 0; i < file.table[SAVED_TERMS].bytes / 4; i++)
            terms[i] = i / RD_TILE_ROWS % RD_ROW_TERMS == RD_TERM_BIAS ? -1e20F : 0;
        rd_saved_encoding *encoding = section_in(&file, SAVED_ENCODING);
        encoding->version += change == VERSION;
        encoding->flushes_denormals ^= change == DENORMALS;
        encoding->layout[4] ^= change == LAYOUT;
        file.table[SAVED_CENTRE].name[0] = change == MISSING ? 'x' : 's';
        file.table[SAVED_FRAME].type = change == RESHAPED ? RADDLE_I32 : RADDLE_F32;
        put_resealed(&file);
        raddle_index *index = opened(device, NULL);
        assert_true(range_agrees(index, &base, base.vectors, 3, 0.5F, NULL));
        expect_and_free(index, &base);
        free(file.data);
    }
}

TEST(what_a_later_release_needs_is_named) {
    raddle_index *index;
    put_flat_v1();
    const image file = read_image();
    file.table[SAVED_TERMS].name[0] = 'x';
    file.table[SAVED_TERMS].flags = 0;
    put_resealed(&file);
    FAILS(raddle_index_open(device, PATH, NULL, &index), RADDLE_UNAVAILABLE, "its section \"xcan.terms\"");
    memcpy(section_in(&file, SAVED_FACTORY), (char[]){'Z', 'Q', '1', '6'}, 4);
    put_resealed(&file);
    FAILS(raddle_index_open(device, PATH, NULL, &index), RADDLE_UNAVAILABLE, "an index \"ZQ16\"");
    free(file.data);
}

/* Saved codes are trusted by their version. If this fails, raise RD_ENCODING_VERSION and then renew both numbers. */
TEST(the_encoding_changes_only_with_its_version) {
    collection base = put_flat_v1();
    raddle_device *cpu;
    OK(raddle_device_open("cpu", NULL, &cpu));
    rd_checksum sum = rd_checksum_start();
    for (base.metric = RADDLE_L2; base.metric <= RADDLE_COSINE; base.metric++) {
        save_and_free(index_of(cpu, "portable", &base));
        const image file = read_image();
        for (int section = SAVED_FRAME; section < SAVED_SECTIONS; section++)
            rd_checksum_add(&sum, &file.table[section].checksum, sizeof(uint64_t));
        free(file.data);
    }
    raddle_device_close(cpu);
    assert_int_equal(RD_ENCODING_VERSION, 1);
    assert_int_equal(rd_checksum_value(&sum), 0x6443c7bb2b78ac3d);
}

int run_lasting_tests(raddle_device *on) {
    device = on;
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_file_of_version_1_opens),
                                       cmocka_unit_test(codes_that_do_not_fit_are_rebuilt),
                                       cmocka_unit_test(what_a_later_release_needs_is_named),
                                       cmocka_unit_test(the_encoding_changes_only_with_its_version)};
    RUN_IN_SCRATCH(tests);
}
