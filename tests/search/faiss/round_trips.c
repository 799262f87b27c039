/* What is written is read back unchanged. The tests that need Faiss itself are in Python. */
#include "search/faiss/made_up.h"

static rd_contents read_back(const rd_contents *contents) {
    rd_bytes file = file_of(contents);
    rd_contents back;
    assert_true(rd_is_faiss_file(&file));
    OK(rd_faiss_read(PATH, &file, &back));
    rd_bytes_release(&file);
    return back;
}

static void assert_same_array(const void *made, const void *back, int64_t count, int64_t size) {
    if (!made) return;
    assert_non_null(back);
    assert_memory_equal(made, back, (size_t)(count * size));
}

static void assert_same_training(const rd_contents *made, const rd_contents *back) {
    const rd_recipe *recipe = &made->recipe;
    assert_string_equal(back->recipe.name, recipe->name);
    assert_int_equal(back->recipe.metric, recipe->metric);
    assert_int_equal(back->recipe.codec.by_residual, recipe->codec.by_residual);
    assert_int_equal(back->settings.probes, recipe->lists ? made->settings.probes : 0);
    assert_int_equal(back->settings.breadth, recipe->links || recipe->list_links ? made->settings.breadth : 0);
    assert_true(back->settings.refine_factor == (recipe->has_refiner ? made->settings.refine_factor : 0));
    for (int i = 0; i < recipe->transform_count; i++) {
        const int64_t dim_in = recipe->transforms[i].dim_in, dim_out = recipe->transforms[i].dim_out;
        assert_same_array(made->matrices[i], back->matrices[i], dim_in * dim_out, sizeof(float));
        assert_same_array(made->biases[i], back->biases[i], dim_out, sizeof(float));
    }
    assert_same_array(made->centroids, back->centroids, recipe->lists * recipe->codec.dim, sizeof(float));
    for (int64_t i = 0; i < recipe->lists * 2 * recipe->list_links; i++)
        if (made->centroid_links[i] != UINT32_MAX) assert_int_equal(back->centroid_links[i], made->centroid_links[i]);
    assert_same_array(made->body.parameters, back->body.parameters, rd_codec_parameter_count(&recipe->codec),
                      sizeof(float));
    assert_same_array(made->refiner.parameters, back->refiner.parameters, rd_codec_parameter_count(&recipe->refiner),
                      sizeof(float));
}

static int64_t linked_id(const rd_contents *contents, int64_t row, int64_t i) {
    const uint32_t link = contents->links[row * 2 * contents->recipe.links + i];
    return link == UINT32_MAX ? RADDLE_NO_ID : contents->ids[link];
}

/* They may come back in another order, and with more links. */
static void assert_same_rows(const rd_contents *made, const rd_contents *back) {
    const int64_t bytes = rd_code_bytes(&made->recipe.codec), refiner_bytes = rd_code_bytes(&made->recipe.refiner);
    assert_int_equal(back->count, made->count);
    for (int64_t row = 0; row < made->count; row++) {
        int64_t same = 0;
        while (same + 1 < back->count && back->ids[same] != made->ids[row]) same++;
        assert_int_equal(back->ids[same], made->ids[row]);
        assert_memory_equal(back->body.codes + same * bytes, made->body.codes + row * bytes, (size_t)bytes);
        if (made->lists) assert_int_equal(back->lists[same], made->lists[row]);
        if (made->recipe.has_refiner)
            assert_memory_equal(back->refiner.codes + same * refiner_bytes, made->refiner.codes + row * refiner_bytes,
                                (size_t)refiner_bytes);
        for (int i = 0; i < 2 * made->recipe.links && linked_id(made, row, i) != RADDLE_NO_ID; i++)
            assert_int_equal(linked_id(back, same, i), linked_id(made, row, i));
    }
}

TEST(every_kind_comes_back_full_or_empty) {
    for (int i = 0; i < RD_COUNT(kinds); i++)
        for (int64_t count = 0; count <= ROWS; count += ROWS) {
            rd_contents made = made_up(kinds[i], count), back = read_back(&made);
            assert_true(back.is_trained);
            assert_same_training(&made, &back);
            assert_same_rows(&made, &back);
            rd_contents_free(&made), rd_contents_free(&back);
        }
}

TEST(ids_that_are_not_places_get_an_id_map_unless_lists_hold_them) {
    for (int i = 0; i < RD_COUNT(kinds); i++) {
        rd_contents made = made_up(kinds[i], ROWS);
        made.ids[3] = i % 2 ? ROWS : -2;
        rd_contents back = read_back(&made);
        assert_int_equal(back.recipe.id_map != 0, made.recipe.id_map || !made.lists || made.recipe.has_refiner);
        assert_same_rows(&made, &back);
        rd_contents_free(&made), rd_contents_free(&back);
    }
}

TEST(a_shared_id_is_kept) {
    rd_contents made = made_up(kinds[0], ROWS);
    made.ids[3] = made.ids[4];
    rd_contents back = read_back(&made);
    assert_same_array(made.ids, back.ids, ROWS, sizeof *made.ids);
    rd_contents_free(&made), rd_contents_free(&back);
}

TEST(a_graph_without_a_single_link_is_joined_up) {
    enum { DEGREE = 72 }; /* so that no row is ever full */
    rd_contents made = made_up((kind){"HNSW36", RADDLE_L2}, ROWS);
    memset(made.links, 0xff, sizeof *made.links * ROWS * DEGREE);
    rd_contents back = read_back(&made);
    bool is_reached[ROWS] = {true};
    for (int round = 0; round < ROWS; round++)
        for (int i = 0; i < ROWS * DEGREE; i++)
            if (is_reached[i / DEGREE] && back.links[i] != UINT32_MAX) is_reached[back.links[i]] = true;
    for (int row = 0; row < ROWS; row++) assert_true(is_reached[row]);
    rd_contents_free(&made), rd_contents_free(&back);
}

TEST(an_untrained_index_keeps_its_name) {
    const char *const factories[] = {"SQ8",         "PQ2x4fs,RFlat", "PCAW4,Flat", "IVF4_HNSW2,PQ2",
                                     "IVF4,SQfp16", "HNSW2,SQ4"};
    for (int i = 0; i < RD_COUNT(factories); i++) {
        rd_contents made = {0};
        OK(rd_recipe_read(&(raddle_index_options){.dim = DIM, .factory = factories[i]}, &made.recipe));
        rd_contents back = read_back(&made);
        assert_false(back.is_trained);
        assert_string_equal(back.recipe.name, factories[i]);
        rd_contents_free(&back);
    }
}

static int cancel(void *context, double done) { return done >= *(const double *)context; }

TEST(a_refused_or_cancelled_save_leaves_the_old_file) {
    rd_contents graph = made_up((kind){"HNSW2", RADDLE_L2}, ROWS), bare = {0};
    PUT(PATH, "old");
    for (int step = 0; step <= 2; step++) {
        const rd_progress progress = rd_progress_of(cancel, &(double){step / 2.0});
        assert_int_equal(rd_faiss_write(device, PATH, &graph, &progress), RADDLE_CANCELLED);
    }
    OK(rd_recipe_read(&(raddle_index_options){.dim = DIM, .factory = "IVF4,RaBitQ"}, &bare.recipe));
    FAILS(rd_faiss_write(device, PATH, &bare, &(rd_progress){0}), RADDLE_UNAVAILABLE, "RaBitQ codes are not Raddle's");
    OK(rd_recipe_read(&(raddle_index_options){.dim = DIM, .factory = "OPQ2,PQ2"}, &bare.recipe));
    FAILS(rd_faiss_write(device, PATH, &bare, &(rd_progress){0}), RADDLE_INVALID, "cannot train OPQ");
    rd_bytes old;
    OK(rd_file_read(PATH, &old));
    assert_string_equal(old.data, "old");
    assert_int_equal(sweep_files("", false), 1);
    rd_bytes_release(&old);
    rd_contents_free(&graph);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_kind_comes_back_full_or_empty),
        cmocka_unit_test(ids_that_are_not_places_get_an_id_map_unless_lists_hold_them),
        cmocka_unit_test(a_shared_id_is_kept),
        cmocka_unit_test(a_graph_without_a_single_link_is_joined_up),
        cmocka_unit_test(an_untrained_index_keeps_its_name),
        cmocka_unit_test(a_refused_or_cancelled_save_leaves_the_old_file),
    };
    RUN_IN_SCRATCH_WITH_CPU(tests);
}
