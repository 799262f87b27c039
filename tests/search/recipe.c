/* Factory strings. */
#include "search/recipe.h"
#include "base/sizes.h"
#include "support/harness.h"

enum { DIM = 32 };

static raddle_status parse(const char *factory, raddle_metric metric, uint32_t dim, rd_recipe *out) {
    return rd_recipe_read(&(raddle_index_options){.dim = dim, .metric = metric, .factory = factory}, out);
}

static rd_recipe recipe_of(const char *factory, raddle_metric metric) {
    rd_recipe recipe;
    OK(parse(factory, metric, DIM, &recipe));
    return recipe;
}

TEST(each_codec_has_its_shape) {
    static const struct {
        const char *factory;
        rd_codec_spec codec;
    } cases[] = {
        {"Flat", {RD_WHOLE, DIM, DIM, 8, RADDLE_F32, false, false}},
        {"SQfp16", {RD_WHOLE, DIM, DIM, 8, RADDLE_F16, false, false}},
        {"IVF4,SQbf16", {RD_WHOLE, DIM, DIM, 8, RADDLE_BF16, false, false}},
        {"SQ4", {RD_SCALAR, DIM, DIM, 4, RADDLE_F32, false, false}},
        {"HNSW8_SQ6", {RD_SCALAR, DIM, DIM, 6, RADDLE_F32, false, false}},
        {"IVF4,SQ8", {RD_SCALAR, DIM, DIM, 8, RADDLE_F32, true, false}},
        {"PQ8", {RD_PRODUCT, DIM, 8, 8, RADDLE_F32, false, false}},
        {"IVF4,PQ4x10np", {RD_PRODUCT, DIM, 4, 10, RADDLE_F32, true, false}},
        {"IVF4,PQ16x4fs", {RD_PRODUCT, DIM, 16, 4, RADDLE_F32, false, true}},
        {"IVF4,PQ16x4fsr_64", {RD_PRODUCT, DIM, 16, 4, RADDLE_F32, true, true}},
        {"PCA16,PQ4", {RD_PRODUCT, 16, 4, 8, RADDLE_F32, false, false}},
        {"IVF4,RaBitQ", {RD_RABITQ, DIM, DIM, 1, RADDLE_F32, true, false}},
        {"RaBitQfs4", {RD_RABITQ, DIM, DIM, 4, RADDLE_F32, false, false}},
    };
    for (int i = 0; i < RD_COUNT(cases); i++) {
        const rd_recipe recipe = recipe_of(cases[i].factory, RADDLE_L2);
        const rd_codec_spec *got = &recipe.codec, *want = &cases[i].codec;
        assert_string_equal(recipe.name, cases[i].factory);
        if (got->kind != want->kind || got->dim != want->dim || got->fields != want->fields ||
            got->bits != want->bits || got->storage != want->storage || got->by_residual != want->by_residual ||
            got->is_fast_scan != want->is_fast_scan)
            fail_msg("%s has another codec", cases[i].factory);
    }
}

TEST(lists_graphs_refiners_and_id_maps) {
    static const struct {
        const char *factory;
        int64_t lists;
        int32_t list_links, links;
        bool has_refiner, has_id_map;
    } cases[] = {
        {"IVF100,Flat", 100, 0, 0, false, false},
        {"IVF4k_HNSW,Flat", 4096, 32, 0, false, false},
        {"IDMap2,IVF2M_HNSW8,SQ8,RFlat", 2 << 20, 8, 0, true, true},
        {"HNSW", 0, 0, 32, false, false},
        {"HNSW16,RFlat", 0, 0, 16, true, false},
        {"HNSW16,IDMap", 0, 0, 16, false, true},
        {"HNSW16,PQ8,Refine(SQ8),IDMap2", 0, 0, 16, true, true},
    };
    for (int i = 0; i < RD_COUNT(cases); i++) {
        const rd_recipe recipe = recipe_of(cases[i].factory, RADDLE_L2);
        assert_string_equal(recipe.name, cases[i].factory);
        assert_int_equal(recipe.lists, cases[i].lists);
        assert_int_equal(recipe.list_links, cases[i].list_links);
        assert_int_equal(recipe.links, cases[i].links);
        assert_int_equal(recipe.has_refiner, cases[i].has_refiner);
        assert_int_equal(recipe.id_map != 0, cases[i].has_id_map);
    }
}

TEST(transforms_pass_their_dimension_on) {
    const rd_recipe recipe = recipe_of("L2norm,Pad40,RR48,PCAWR24,OPQ4_12,Pad4,PQ6,Refine(SQ4)", RADDLE_L2);
    const rd_transform_kind kinds[] = {RD_NORMALISE, RD_PAD, RD_ROTATE, RD_PCA, RD_OPQ, RD_PAD};
    const int32_t dims[] = {DIM, DIM, 40, 48, 24, 12, 12};
    assert_int_equal(recipe.transform_count, RD_COUNT(kinds));
    for (int i = 0; i < RD_COUNT(kinds); i++) {
        assert_int_equal(recipe.transforms[i].kind, kinds[i]);
        assert_int_equal(recipe.transforms[i].dim_in, dims[i]);
        assert_int_equal(recipe.transforms[i].dim_out, dims[i + 1]);
    }
    assert_true(recipe.transforms[3].whitens && recipe.transforms[3].rotates);
    assert_int_equal(recipe.transforms[4].parts, 4);
    assert_int_equal(recipe.codec.dim, 12);
    assert_int_equal(recipe.refiner.dim, DIM);
}

TEST(cosines_and_rabitq_add_unnamed_transforms) {
    const rd_recipe both = recipe_of("IVF4,RaBitQ", RADDLE_COSINE);
    assert_string_equal(both.name, "IVF4,RaBitQ");
    assert_int_equal(both.transform_count, 2);
    assert_int_equal(both.transforms[0].kind, RD_NORMALISE);
    assert_int_equal(both.transforms[1].kind, RD_ROTATE);
    assert_int_equal(recipe_of("PCAR16,RaBitQ", RADDLE_L2).transform_count, 1);
    assert_int_equal(recipe_of("PCA16,RaBitQ", RADDLE_L2).transform_count, 2);
}

TEST(cosines_of_whitened_vectors_need_them_scaled_again) {
    rd_recipe recipe;
    FAILS(parse("PCAW8,RR,SQ8", RADDLE_COSINE, DIM, &recipe), RADDLE_INVALID, "put L2norm after PCAW");
    OK(parse("PCAW8,L2norm,SQ8", RADDLE_COSINE, DIM, &recipe));
    OK(parse("PCAW8,SQ8,RFlat", RADDLE_COSINE, DIM, &recipe));
}

static bool is_flat(const char *factory, raddle_metric metric) {
    const rd_recipe recipe = recipe_of(factory, metric);
    return rd_recipe_is_flat(&recipe);
}

TEST(only_whole_untransformed_vectors_make_the_exact_index) {
    assert_true(is_flat(NULL, RADDLE_L2) && is_flat("IDMap2,Flat", RADDLE_COSINE));
    const char *const others[] = {"SQfp16", "SQ8", "L2norm,Flat", "IVF2,Flat", "HNSW", "Flat,RFlat"};
    for (int i = 0; i < RD_COUNT(others); i++) assert_false(is_flat(others[i], RADDLE_L2));
}

TEST(binary_indexes_are_named_with_or_without_their_b) {
    assert_int_equal(recipe_of("BFlat", RADDLE_HAMMING).codec.bits, 1);
    assert_int_equal(recipe_of("Flat", RADDLE_HAMMING).codec.bits, 1);
    assert_int_equal(recipe_of("IVF8,Flat", RADDLE_HAMMING).lists, 8);
    assert_int_equal(recipe_of("IDMap,BIVF8_BHNSW4", RADDLE_HAMMING).list_links, 4);
    rd_recipe recipe;
    FAILS(parse("BIVF8", RADDLE_L2, DIM, &recipe), RADDLE_INVALID, "metric is Hamming");
    FAILS(parse("IVF8,PQ4", RADDLE_HAMMING, DIM, &recipe), RADDLE_UNAVAILABLE, "should be Flat");
    FAILS(parse("HNSW", RADDLE_HAMMING, DIM, &recipe), RADDLE_UNAVAILABLE, "Flat or IVF");
    FAILS(parse("BFlat", RADDLE_HAMMING, 12, &recipe), RADDLE_INVALID, "multiple of 8");
}

TEST(letter_case_and_spaces_do_not_matter) {
    static const char *const spellings[][2] = {
        {"idmap2,opq8_16,ivf1K_hnsw8,pq8X4FSR,rflat", "IDMap2,OPQ8_16,IVF1k_HNSW8,PQ8x4fsr,RFlat"},
        {" IVF 16 ,\tPQ 8 x 6 , Refine ( SQ fp16 ) , ID Map\r\n", "IVF16,PQ8x6,Refine(SQfp16),IDMap"},
        {"L2 NORM, hnsw 16, r flat", "L2norm,HNSW16,RFlat"},
    };
    for (int i = 0; i < RD_COUNT(spellings); i++) {
        const rd_recipe recipe = recipe_of(spellings[i][0], RADDLE_L2);
        assert_string_equal(recipe.name, spellings[i][1]);
    }
}

TEST(a_wrong_string_is_refused_with_the_cause) {
    static const struct {
        const char *factory;
        raddle_status status;
        const char *words;
    } cases[] = {
        {"", RADDLE_INVALID, "ends where a codec"},
        {"IVF16", RADDLE_INVALID, "ends where a comma and a codec"},
        {"PCA8", RADDLE_INVALID, "ends where a comma and an index"},
        {"Flat,", RADDLE_INVALID, "ends where RFlat"},
        {"Flat,RFlat,", RADDLE_INVALID, "ends where IDMap"},
        {"PQ8,Refine(SQ8", RADDLE_INVALID, "closing bracket"},
        {"NSG32", RADDLE_UNAVAILABLE, "\"NSG32\" should be a codec"},
        {"IVF1 6,Flat", RADDLE_UNAVAILABLE, "\"6,Flat\" should be a comma"},
        {"SQ8_direct", RADDLE_UNAVAILABLE, "\"_direct\" should be nothing"},
        {"IVF,Flat", RADDLE_INVALID, "number of lists must be from 1 to 16777216"},
        {"IVF99999999999999999999M,Flat", RADDLE_INVALID, "number of lists"},
        {"PQ5", RADDLE_INVALID, "must divide the dimension, 32"},
        {"PQ0", RADDLE_INVALID, "must divide"},
        {"PCA20,PQ8", RADDLE_INVALID, "must divide the dimension, 20"},
        {"PQ8x0", RADDLE_INVALID, "from 1 to 16"},
        {"PQ8x56", RADDLE_INVALID, "from 1 to 16"},
        {"PQ8x8fs", RADDLE_INVALID, "takes 4 bits"},
        {"SQ5", RADDLE_INVALID, "SQ4, SQ6, SQ8"},
        {"RaBitQ9", RADDLE_INVALID, "from 1 to 8"},
        {"PQ8,Refine(RaBitQ)", RADDLE_INVALID, "cannot refine"},
        {"HNSW1", RADDLE_INVALID, "from 2 to 128"},
        {"PCA33,Flat", RADDLE_INVALID, "from 1 to 32"},
        {"OPQ8_,PQ8", RADDLE_INVALID, "OPQ's dimension"},
        {"Pad,Flat", RADDLE_INVALID, "transform's dimension"},
        {"Pad65536,RR,Flat", RADDLE_INVALID, "too large a matrix"},
        {"Pad65536,PQ8x16", RADDLE_INVALID, "codebook would be too large"},
        {"RR,RR,RR,RR,RR,RR,RR,RR,RR,Flat", RADDLE_INVALID, "too many transforms"},
    };
    rd_recipe recipe;
    for (int i = 0; i < RD_COUNT(cases); i++)
        FAILS(parse(cases[i].factory, RADDLE_L2, DIM, &recipe), cases[i].status, cases[i].words);
}

TEST(the_longest_string_fits) {
    char factory[RD_LONGEST_FACTORY + 2];
    rd_recipe recipe;
    (void)snprintf(factory, sizeof factory, "PQ%0*d", RD_LONGEST_FACTORY - 2, 8);
    OK(parse(factory, RADDLE_L2, DIM, &recipe));
    assert_string_equal(recipe.name, factory);
    (void)snprintf(factory, sizeof factory, "PQ%0*d", RD_LONGEST_FACTORY - 1, 8);
    FAILS(parse(factory, RADDLE_L2, DIM, &recipe), RADDLE_INVALID, "at most 255");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(each_codec_has_its_shape),
        cmocka_unit_test(lists_graphs_refiners_and_id_maps),
        cmocka_unit_test(transforms_pass_their_dimension_on),
        cmocka_unit_test(cosines_and_rabitq_add_unnamed_transforms),
        cmocka_unit_test(cosines_of_whitened_vectors_need_them_scaled_again),
        cmocka_unit_test(only_whole_untransformed_vectors_make_the_exact_index),
        cmocka_unit_test(binary_indexes_are_named_with_or_without_their_b),
        cmocka_unit_test(letter_case_and_spaces_do_not_matter),
        cmocka_unit_test(a_wrong_string_is_refused_with_the_cause),
        cmocka_unit_test(the_longest_string_fits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL) != 0;
}
