/* Small indexes with random contents, and the files that they make. */
#ifndef TESTS_SEARCH_FAISS_MADE_UP_H
#define TESTS_SEARCH_FAISS_MADE_UP_H

#include "base/memory.h"
#include "io/scratch.h"
#include "search/faiss/faiss.h"
#include "support/random.h"

#define PATH "index.faiss"

enum { DIM = 8, ROWS = 37 }; /* more than one block of fast scan, and more than one level of a graph */

typedef struct {
    const char *factory;
    raddle_metric metric;
} kind;

/* Between them they have every record that is written. */
static const kind kinds[] = {
    {"Flat", RADDLE_L2},
    {"IDMap2,SQfp16", RADDLE_INNER_PRODUCT},
    {"Pad9,SQ6", RADDLE_L2},
    {"PQ2x3,Refine(SQ4)", RADDLE_COSINE},
    {"PQ1x4fs", RADDLE_L2},
    {"IDMap,PCAWR4,IVF3,Flat,RFlat", RADDLE_L2},
    {"IVF20_HNSW2,SQ8", RADDLE_INNER_PRODUCT},
    {"PCA2,IVF90,SQbf16", RADDLE_L2}, /* most lists are empty */
    {"OPQ2_4,L2norm,IVF2,PQ2x5", RADDLE_COSINE},
    {"RR6,IVF2,PQ3x4fsr", RADDLE_L2},
    {"HNSW2", RADDLE_L2},
    {"L2norm,HNSW3,SQ4", RADDLE_L2},
    {"IDMap,HNSW2,PQ2x2", RADDLE_L2},
    {"IDMap2,BFlat", RADDLE_HAMMING},
    {"BIVF5_HNSW2", RADDLE_HAMMING},
};

static inline void *zeroed(int64_t count, int64_t size) {
    void *memory = rd_allocate(count, size);
    if (!memory) abort();
    return memory;
}

static inline float *random_floats(uint64_t *seed, int64_t count) {
    return count ? fill_normal(seed, zeroed(count, sizeof(float)), count) : NULL;
}

static inline rd_coded_rows random_rows(uint64_t *seed, const rd_recipe *recipe, const rd_codec_spec *codec,
                                        int64_t count) {
    const int64_t bytes = rd_code_bytes(codec);
    const rd_coded_rows rows = {
        random_floats(seed, recipe->metric == RADDLE_HAMMING ? 0 : rd_codec_parameter_count(codec)),
        zeroed(count, bytes), NULL, NULL};
    for (int64_t row = 0; row < count; row++) {
        uint8_t *code = rows.codes + row * bytes;
        if (codec->kind == RD_WHOLE) {
            float *values = random_floats(seed, codec->dim);
            const raddle_array from = raddle_host_array(values, RADDLE_F32, 1, codec->dim);
            const raddle_array to = raddle_host_array(code, codec->storage, 1, codec->dim);
            OK(raddle_array_convert(&from, &to));
            free(values);
        } else
            for (int bit = 0; bit < codec->fields * codec->bits; bit++)
                code[bit / 8] |= (uint8_t)(random_below(seed, 2) << bit % 8);
    }
    return rows;
}

/* Each row leads to the next few. */
static inline uint32_t *ring(int64_t count, int64_t degree) {
    uint32_t *links = degree ? zeroed(count * degree, sizeof *links) : NULL;
    for (int64_t row = 0; row < count; row++)
        for (int64_t i = 0; i < degree; i++)
            links[row * degree + i] = i <= row % degree ? (uint32_t)((row + 1 + i) % count) : UINT32_MAX;
    return links;
}

/* The ids run down to 0, or with an id map down to 2^40. */
static inline rd_contents made_up(kind which, int64_t count) {
    uint64_t seed = 1;
    rd_contents made = {.settings = {.probes = 2, .breadth = 21, .refine_factor = 2.5},
                        .is_trained = true,
                        .count = count,
                        .ids = zeroed(count, sizeof(int64_t))};
    const rd_recipe *recipe = &made.recipe;
    const raddle_index_options options = {.dim = DIM, .metric = which.metric, .factory = which.factory};
    OK(rd_recipe_read(&options, &made.recipe));
    for (int64_t row = 0; row < count; row++) made.ids[row] = ((int64_t)recipe->id_map << 40) + count - 1 - row;
    for (int i = 0; i < recipe->transform_count; i++) {
        const rd_transform_spec *spec = &recipe->transforms[i];
        if (spec->kind == RD_NORMALISE || spec->kind == RD_PAD) continue;
        made.matrices[i] = random_floats(&seed, (int64_t)spec->dim_in * spec->dim_out);
        made.biases[i] = random_floats(&seed, spec->dim_out);
    }
    made.centroids = random_floats(&seed, recipe->lists * recipe->codec.dim);
    for (int64_t i = 0; made.centroids && which.metric == RADDLE_HAMMING && i < recipe->lists * DIM; i++)
        made.centroids[i] = (float)(made.centroids[i] > 0);
    made.lists = recipe->lists ? zeroed(count, sizeof *made.lists) : NULL;
    for (int64_t row = 0; made.lists && row < count; row++)
        made.lists[row] = (uint32_t)random_below(&seed, recipe->lists);
    made.centroid_links = ring(recipe->lists, 2 * (int64_t)recipe->list_links);
    made.links = ring(count, 2 * (int64_t)recipe->links);
    made.body = random_rows(&seed, recipe, &recipe->codec, count);
    if (recipe->has_refiner) made.refiner = random_rows(&seed, recipe, &recipe->refiner, count);
    return made;
}

/* On the heap with no byte to spare, so that a sanitizer sees any read past the end. */
static inline rd_bytes copy_of(const char *data, int64_t size) {
    return (rd_bytes){.data = memcpy(zeroed(size, 1), data, (size_t)size), .size = size};
}

static inline rd_bytes file_of(const rd_contents *contents) {
    rd_bytes mapped;
    OK(rd_faiss_write(device, PATH, contents, &(rd_progress){0}));
    OK(rd_file_map(PATH, &mapped));
    const rd_bytes file = copy_of(mapped.data, mapped.size);
    rd_bytes_release(&mapped);
    return file;
}

static inline int enter_scratch_with_cpu(void **state) {
    return raddle_device_open("cpu", NULL, &device) != RADDLE_OK || enter_scratch(state);
}

static inline int leave_scratch_with_cpu(void **state) {
    raddle_device_close(device);
    return leave_scratch(state);
}

#define RUN_IN_SCRATCH_WITH_CPU(tests)                                                                                 \
    return cmocka_run_group_tests(tests, enter_scratch_with_cpu, leave_scratch_with_cpu) != 0

#endif
