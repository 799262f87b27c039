/* Factory strings, and Faiss's files. */
#include "fuzz/target.h"
#include "search/recipe.h"
#include "support/random.h"

enum { DIM = 8, ROWS = 40, QUERIES = 3, K = 5 };

static const char *const kinds[] = {"Flat",
                                    "IDMap2,Flat",
                                    "SQ8",
                                    "SQ4",
                                    "SQfp16",
                                    "PQ4x3",
                                    "PQ4x4fs",
                                    "RaBitQ2",
                                    "IVF3,Flat",
                                    "IVF3,SQ6",
                                    "IVF2,PQ2x4",
                                    "IVF2,PQ4x4fsr,RFlat",
                                    "IVF2,RaBitQ",
                                    "IVF4_HNSW4,Flat",
                                    "HNSW4",
                                    "HNSW4_SQ8",
                                    "L2norm,PCAR4,SQ8,Refine(SQbf16)",
                                    "OPQ2_4,Pad6,RR,IVF2,Flat"};
static const char *const binary_kinds[] = {"BFlat", "BIVF2"};

raddle_array some_vectors(raddle_metric metric, int64_t rows, int64_t dim) {
    static float values[QUERIES * RADDLE_MAX_DIM];
    uint64_t state = 1;
    fill_normal(&state, values, rows * dim);
    return metric == RADDLE_HAMMING ? raddle_host_array(values, RADDLE_U8, rows, dim / 8)
                                    : raddle_host_array(values, RADDLE_F32, rows, dim);
}

static raddle_index_options options_for(raddle_metric metric, const char *factory) {
    return (raddle_index_options){sizeof(raddle_index_options), metric == RADDLE_HAMMING ? 8 * DIM : DIM, metric,
                                  .factory = factory};
}

static raddle_status build(const raddle_index_options *options, raddle_index **out) {
    const raddle_array vectors = some_vectors(options->metric, ROWS, options->dim);
    return raddle_index_build(fuzz_device, options, &vectors, NULL, NULL, out);
}

static void seed_index(raddle_index_options options, raddle_index_format format) {
    raddle_index *index;
    OK(build(&options, &index));
    const raddle_index_save_options how = {sizeof how, .format = format};
    if (raddle_index_save(index, "seed", &how) == RADDLE_OK) seed_file(0, "seed");
    else assert_int_equal(format, RADDLE_FAISS_FORMAT);
    raddle_index_free(index);
}

void seed_indexes(raddle_index_format format) {
    for (int i = 0; i < RD_COUNT(kinds); i++) seed_index(options_for(i % 3, kinds[i]), format);
    for (int i = 0; i < RD_COUNT(binary_kinds); i++) seed_index(options_for(RADDLE_HAMMING, binary_kinds[i]), format);
}

static void search(const raddle_index *index, const raddle_array *queries, const raddle_id_set *filter) {
    int64_t ids[QUERIES * K];
    float distances[QUERIES * K];
    const raddle_array found = raddle_host_array(ids, RADDLE_I64, QUERIES, K),
                       measured = raddle_host_array(distances, RADDLE_F32, QUERIES, K);
    const raddle_search_options options = {sizeof options, .filter = filter};
    if (succeeds(raddle_index_search(index, queries, K, &found, &measured, &options)))
        for (int i = 0; i < QUERIES * K; i++) assert_false(isnan(distances[i]));
    raddle_matches *matches;
    if (succeeds(raddle_index_search_range(index, queries, 4, &options, &matches))) raddle_matches_free(matches);
}

void exercise_index(raddle_index *index) {
    static float rebuilt[RADDLE_MAX_DIM];
    raddle_index_info info = {.size = sizeof info};
    OK(raddle_index_describe(index, &info));
    const raddle_array queries = some_vectors(info.metric, QUERIES, info.dim);
    const raddle_id_set some = {sizeof some, RADDLE_ID_RANGE, .first = 2, .count = 20};
    int64_t id = 0, count;
    const raddle_array first = raddle_host_array(&id, RADDLE_I64, 1, 1),
                       vector = raddle_host_array(rebuilt, queries.type, 1, queries.columns);
    search(index, &queries, NULL);
    search(index, &queries, &some);
    (void)succeeds(raddle_index_ids(index, &first, &count));
    (void)succeeds(raddle_index_reconstruct(index, &first, &vector, NULL));
    for (raddle_index_format format = RADDLE_OWN_FORMAT; format <= RADDLE_FAISS_FORMAT; format++)
        (void)succeeds(raddle_index_save(
            index, "/dev/null", &(raddle_index_save_options){sizeof(raddle_index_save_options), .format = format}));
    (void)succeeds(raddle_index_add(index, &queries, NULL, NULL));
    (void)succeeds(raddle_index_remove(index, &some, NULL, NULL));
    search(index, &queries, NULL);
    raddle_index_free(index);
}

static void make_faiss_seeds(void) { seed_indexes(RADDLE_FAISS_FORMAT); }

static bool run_faiss(uint8_t choice, const char *data, int64_t bytes) {
    (void)choice;
    raddle_index *index;
    if (!succeeds(raddle_index_open(fuzz_device, written("index", data, bytes), NULL, &index))) return false;
    exercise_index(index);
    return true;
}

const fuzz_target fuzz_faiss = {"faiss", make_faiss_seeds, run_faiss};

static void make_factory_seeds(void) {
    for (int i = 0; i < RD_COUNT(kinds); i++) seed_text(i % 3, kinds[i]);
    for (int i = 0; i < RD_COUNT(binary_kinds); i++) seed_text(RADDLE_HAMMING, binary_kinds[i]);
}

/* Training for thousands of dimensions is slow and no fault. */
static bool is_small(const rd_recipe *recipe) {
    int learnt = 0;
    for (int i = 0; i < recipe->transform_count; i++) {
        if (recipe->transforms[i].dim_out > 72) return false;
        learnt += recipe->transforms[i].kind == RD_OPQ;
    }
    return learnt < 2;
}

static bool run_factory(uint8_t choice, const char *data, int64_t bytes) {
    char *factory = strndup(data, (size_t)bytes);
    raddle_index_options options = options_for(choice % 4, factory);
    rd_recipe recipe, again;
    const bool is_read = succeeds(rd_recipe_read(&options, &recipe));
    free(factory);
    if (!is_read) return false;
    options.factory = recipe.name; /* which is what a file keeps */
    OK(rd_recipe_read(&options, &again));
    assert_string_equal(recipe.name, again.name);
    assert_true(rd_recipes_store_alike(&recipe, &again));
    raddle_index *index;
    if (!is_small(&recipe) || !succeeds(build(&options, &index))) return false;
    exercise_index(index);
    return true;
}

const fuzz_target fuzz_factory = {"factory", make_factory_seeds, run_factory};
