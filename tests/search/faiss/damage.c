/* Files that are cut off, damaged, or of a kind that is refused. `make sanitize` watches the same reads. */
#include "search/faiss/made_up.h"

/* Where fields lie, from the start of a record. */
enum { DIM_AT = 4, COUNT_AT = 8, TRAINED_AT = 32, METRIC_AT = 33, AFTER_HEADER = 37 };

enum { STRIDE = 3 }; /* which meets each byte of a float in turn */

static rd_bytes sound_file(kind which) {
    rd_contents contents = made_up(which, ROWS);
    const rd_bytes file = file_of(&contents);
    rd_contents_free(&contents);
    return file;
}

/* Releases the file. */
static raddle_status read_once(rd_bytes file) {
    rd_contents contents;
    const raddle_status status = rd_faiss_read(PATH, &file, &contents);
    rd_contents_free(&contents);
    rd_bytes_release(&file);
    return status;
}

TEST(every_cut_is_refused_as_one) {
    for (int i = 0; i < RD_COUNT(kinds); i++) {
        rd_bytes file = sound_file(kinds[i]);
        for (int64_t size = 0; size < file.size; size++)
            FAILS(read_once(copy_of(file.data, size)), RADDLE_BAD_FILE, PATH ": this Faiss index is cut off");
        const rd_bytes longer = {.data = zeroed(file.size + 3, 1), .size = file.size + 3};
        memcpy((char *)longer.data, file.data, (size_t)file.size);
        FAILS(read_once(longer), RADDLE_BAD_FILE, "3 bytes follow its end");
        rd_bytes_release(&file);
    }
}

static void assert_below(const uint32_t *numbers, int64_t count, int64_t end, bool may_be_none) {
    for (int64_t i = 0; i < count; i++) assert_true(numbers[i] < end || (may_be_none && numbers[i] == UINT32_MAX));
}

static void assert_finite(const float *values, int64_t count) {
    for (int64_t i = 0; i < count; i++) assert_true(isfinite(values[i]));
}

/* What an index relies on. */
static void assert_sound(const rd_contents *contents) {
    const rd_recipe *recipe = &contents->recipe;
    assert_true(contents->is_trained);
    if (recipe->codec.is_fast_scan) assert_in_range(contents->count, 33, 64); /* its last block has spare places */
    else assert_int_equal(contents->count, ROWS);
    if (recipe->lists) assert_below(contents->lists, contents->count, recipe->lists, false);
    assert_below(contents->links, contents->count * 2 * recipe->links, contents->count, true);
    assert_below(contents->centroid_links, recipe->lists * 2 * recipe->list_links, recipe->lists, true);
    assert_finite(contents->centroids, recipe->lists * recipe->codec.dim);
    if (recipe->metric != RADDLE_HAMMING)
        assert_finite(contents->body.parameters, rd_codec_parameter_count(&recipe->codec));
    assert_finite(contents->refiner.parameters, rd_codec_parameter_count(&recipe->refiner));
    for (int i = 0; i < recipe->transform_count; i++)
        if (recipe->transforms[i].kind != RD_NORMALISE)
            assert_finite(contents->matrices[i], (int64_t)recipe->transforms[i].dim_in * recipe->transforms[i].dim_out);
}

/* The format has no checksum, so a changed code or centroid cannot be noticed. */
TEST(any_changed_byte_is_refused_or_harmless) {
    static const uint8_t changes[] = {0x01, 0x04, 0x40, 0x80, 0xff};
    for (int i = 0; i < RD_COUNT(kinds); i++) {
        rd_bytes file = sound_file(kinds[i]);
        uint8_t *bytes = (uint8_t *)file.data;
        for (int64_t at = 0; at < file.size; at++)
            for (int change = 0; change < RD_COUNT(changes); change++) {
                rd_contents contents;
                bytes[at] ^= changes[change];
                const raddle_status status = rd_faiss_read(PATH, &file, &contents);
                bytes[at] ^= changes[change];
                if (status == RADDLE_OK) assert_sound(&contents);
                else FAILS(status, status == RADDLE_BAD_FILE ? RADDLE_BAD_FILE : RADDLE_UNAVAILABLE, PATH ": ");
                rd_contents_free(&contents);
            }
        rd_bytes_release(&file);
    }
}

static bool is_usable(const rd_bytes *file) {
    raddle_index *index;
    if (raddle_index_open(device, put(PATH, file->data, file->size), NULL, &index) != RADDLE_OK) return false;
    raddle_index_info info = {.size = sizeof info};
    OK(raddle_index_describe(index, &info));
    const float zeros[DIM] = {0};
    int64_t id;
    const bool is_binary = info.metric == RADDLE_HAMMING;
    const raddle_array query = raddle_host_array(zeros, is_binary ? RADDLE_U8 : RADDLE_F32, 1, is_binary ? 1 : DIM);
    const raddle_array found = raddle_host_array(&id, RADDLE_I64, 1, 1);
    OK(raddle_index_search(index, &query, 1, &found, NULL, NULL));
    raddle_index_free(index);
    return true;
}

/* 0x7f as the high byte of a float makes it huge, infinite or NaN. */
TEST(a_changed_file_that_opens_can_be_searched) {
    for (int i = 0; i < RD_COUNT(kinds); i++) {
        rd_bytes file = sound_file(kinds[i]);
        char *bytes = (char *)file.data;
        int used = 0;
        for (int64_t at = 0; at < file.size; at += STRIDE) {
            const char sound = bytes[at];
            bytes[at] = 0x7f;
            used += is_usable(&file);
            bytes[at] = sound;
        }
        assert_true(used > 0);
        rd_bytes_release(&file);
    }
}

/* Reads a sound file with `bytes` replaced at `offset` from the first `tag`, or from the end if that is NULL. */
static raddle_status read_with(const char *factory, const char *tag, int64_t offset, const void *value, size_t bytes) {
    const rd_bytes file = sound_file((kind){factory, RADDLE_L2});
    char *from = tag ? memmem(file.data, (size_t)file.size, tag, 4) : (char *)file.data + file.size;
    if (!from) abort();
    memcpy(from + offset, value, bytes);
    return read_once(file);
}

#define READ_WITH(factory, tag, offset, type, value) read_with(factory, tag, offset, &(type){value}, sizeof(type))
#define DAMAGED(call, words) FAILS(call, RADDLE_BAD_FILE, words)
#define REFUSED(call, words) FAILS(call, RADDLE_UNAVAILABLE, words)

TEST(damage_is_named) {
    enum { LAST_LINK = -24, ENTRY = -20, FIRST_SIZE = 32 };
    DAMAGED(READ_WITH("Flat", "IxF2", DIM_AT, int32_t, 0), "vectors of dimension 0");
    DAMAGED(READ_WITH("Flat", "IxF2", COUNT_AT, int64_t, INT32_MAX), "2147483647 vectors do not fit");
    DAMAGED(READ_WITH("Flat", "IxF2", AFTER_HEADER, int64_t, 7), "7 components where 296 belong");
    DAMAGED(READ_WITH("SQ8", "IxSQ", TRAINED_AT, uint8_t, 0), "holds 37 vectors but is not trained");
    DAMAGED(READ_WITH("PQ2x2", "IxPq", AFTER_HEADER + 8, int64_t, 3), "dimension 8 and 3 parts");
    DAMAGED(READ_WITH("PQ2x2", "IxPq", AFTER_HEADER + 32, float, NAN), "codebook values is nan");
    DAMAGED(READ_WITH("IVF3,Flat", "IxF2", COUNT_AT, int64_t, 2), "coarse quantiser has 2 vectors, not 3");
    DAMAGED(READ_WITH("IVF3,Flat", "IxF2", AFTER_HEADER + 8, float, INFINITY), "centroids is inf");
    DAMAGED(READ_WITH("IVF3,Flat", "IxF2", 1, uint8_t, 0), "\"I?F2\" stands where its coarse quantiser's tag");
    DAMAGED(READ_WITH("IVF3,Flat", "ilar", FIRST_SIZE, int64_t, INT64_MAX), "codes do not fit");
    DAMAGED(READ_WITH("IVF3,Flat", "IwFl", COUNT_AT, int64_t, ROWS - 1), "lists hold more than its 36 vectors");
    DAMAGED(READ_WITH("IVF90,Flat", "ilar", FIRST_SIZE, int64_t, 90), "list number 90");
    DAMAGED(READ_WITH("IDMap,IVF3,Flat", NULL, -8L * (ROWS + 2), int64_t, ROWS), "id map has no entry 37");
    DAMAGED(READ_WITH("HNSW2", "IxF2", LAST_LINK, int32_t, ROWS), "a link leads to vector 37 of 37");
    DAMAGED(READ_WITH("HNSW2", "IxF2", ENTRY, int32_t, ROWS), "entered at vector 37 of 37");
    DAMAGED(READ_WITH("SQ8,RFlat", NULL, -4, float, NAN), "k_factor is nan");
    DAMAGED(READ_WITH("Pad9,Flat", "RmDT", 12, int32_t, DIM), "takes component 8 of 8");
    DAMAGED(READ_WITH("PCA4,Flat", "IxF2", DIM_AT, int32_t, 5), "inner index has dimension 5, not 4");
}

TEST(a_refused_tag_is_named_wherever_it_stands) {
    REFUSED(read_with("Flat", "IxF2", 0, "INSf", 4), "body has the tag \"INSf\" (NSG)");
    REFUSED(read_with("Flat", "IxF2", 0, "Inew\xff\xff\xff\xff", 8), "body has the tag \"Inew\"");
    REFUSED(read_with("IVF3,Flat", "IwFl", 0, "IvFl", 4), "\"IvFl\" (an old layout");
    REFUSED(read_with("IVF3,Flat", "IxF2", 0, "Imiq", 4), "coarse quantiser has the tag \"Imiq\"");
    REFUSED(read_with("IVF3,Flat", "ilar", 0, "ilod", 4), "set of lists has the tag \"ilod\"");
    REFUSED(read_with("PCA4,Flat", "Pcam", 0, "PCAm", 4), "transform has the tag \"PCAm\"");
    REFUSED(read_with("SQ8,RFlat", "IxF2", 0, "IHNf", 4), "refiner has the tag \"IHNf\"");
    REFUSED(read_with("HNSW2", "IxF2", 0, "null", 4), "storage has the tag \"null\"");
}

TEST(a_refused_value_is_named) {
    REFUSED(READ_WITH("Flat", "IxF2", METRIC_AT, int32_t, 2), "metric is 2 (L1)");
    REFUSED(READ_WITH("Flat", "IxF2", DIM_AT, int32_t, RADDLE_MAX_DIM + 1), "dimension 65537; the limits");
    REFUSED(READ_WITH("SQ8", "IxSQ", AFTER_HEADER, int32_t, 9), "scalar quantiser has type 9");
    REFUSED(READ_WITH("PQ2x2", "IxPq", AFTER_HEADER + 16, int64_t, 56), "56 bits a part");
    REFUSED(READ_WITH("IVF3,Flat", "IxF2", METRIC_AT, int32_t, 0), "another metric than its lists");
    REFUSED(READ_WITH("IDMap,Flat", NULL, -8, int64_t, RADDLE_NO_ID), "has the id -1");
    REFUSED(READ_WITH("L2norm,Flat", "VNrm", 4, float, 1), "L1 norm");
}

TEST(other_files_are_not_taken_for_faiss) {
    static const char *const others[] = {"Iris,5.1,3.5", "I\0\0\0\0\0\0\0", "\x93NUMPY\1\0", "IDs a b c"};
    for (int i = 0; i < RD_COUNT(others); i++) assert_false(rd_is_faiss_file(&(rd_bytes){others[i], 8, false}));
    assert_false(rd_is_faiss_file(&(rd_bytes){0}));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_cut_is_refused_as_one),
        cmocka_unit_test(any_changed_byte_is_refused_or_harmless),
        cmocka_unit_test(a_changed_file_that_opens_can_be_searched),
        cmocka_unit_test(damage_is_named),
        cmocka_unit_test(a_refused_tag_is_named_wherever_it_stands),
        cmocka_unit_test(a_refused_value_is_named),
        cmocka_unit_test(other_files_are_not_taken_for_faiss),
    };
    RUN_IN_SCRATCH_WITH_CPU(tests);
}
