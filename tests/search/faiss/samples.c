/* Files that Faiss 1.10 wrote, with the neighbours that it found in them. */
#include <math.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "support/harness.h"

enum { QUERIES = 100, K = 10, RESULTS = QUERIES * K };

typedef struct {
    const char *name, *factory;
    int least_shared; /* of Faiss's results; fast scan rounds its tables there */
} sample;

static const sample samples[] = {
    {"flat_l2", "Flat", RESULTS},
    {"flat_ip", "Flat", RESULTS},
    {"flat_empty", "Flat", RESULTS},
    {"idmap_flat", "IDMap,Flat", RESULTS},
    {"idmap2_flat", "IDMap2,Flat", RESULTS},
    {"ivf16_flat", "IVF16,Flat", RESULTS},
    {"ivf16_flat_ip", "IVF16,Flat", RESULTS},
    {"ivf16_flat_sparse", "IVF16,Flat", RESULTS},
    {"ivf16_sq8", "IVF16,SQ8", RESULTS},
    {"ivf16_pq8", "IVF16,PQ8", RESULTS},
    {"ivf16_pq8_ip", "IVF16,PQ8", RESULTS},
    {"ivf16_pq8_rflat", "IVF16,PQ8,RFlat", RESULTS},
    {"ivf16_pq8x4fs", "IVF16,PQ8x4fs", 960},
    {"ivf16_pq8x4fsr", "IVF16,PQ8x4fsr", 975},
    {"opq8_ivf16_pq8", "OPQ8,IVF16,PQ8", RESULTS},
    {"sq8", "SQ8", RESULTS},
    {"sq4", "SQ4", RESULTS},
    {"sqfp16", "SQfp16", RESULTS},
    {"pq8", "PQ8", RESULTS},
    {"pq8x6", "PQ8x6", RESULTS},
    {"hnsw16", "HNSW16", RESULTS},
    {"l2norm_flat_ip", "Flat", RESULTS},
    {"pca16_flat", "PCA16,Flat", RESULTS},
};

static void read_results(const char *name, const char *ending, const raddle_array *to) {
    char *path = rd_format(SAMPLES "/results/%s.%s", name, ending);
    raddle_vector_file *file;
    OK(raddle_vector_file_open(path, NULL, &file));
    OK(raddle_array_convert(raddle_vector_file_describe(file)->vectors, to));
    raddle_vector_file_close(file);
    free(path);
}

static void search(const sample *which, const raddle_array *ids, const raddle_array *distances) {
    char *path = rd_format(SAMPLES "/%s.faiss", which->name);
    raddle_index *index;
    raddle_vector_file *queries;
    raddle_index_info info = {.size = sizeof info};
    OK(raddle_index_open(device, path, NULL, &index));
    OK(raddle_index_describe(index, &info));
    assert_string_equal(info.factory, which->factory);
    OK(raddle_vector_file_open(SAMPLES "/query.fvecs", NULL, &queries));
    OK(raddle_index_search(index, raddle_vector_file_describe(queries)->vectors, K, ids, distances, NULL));
    raddle_vector_file_close(queries);
    raddle_index_free(index);
    free(path);
}

static void gives_the_results_of_faiss(void **state) {
    const sample *which = *state;
    int64_t ids[2][RESULTS];
    float distances[2][RESULTS];
    raddle_array id_rows[2], distance_rows[2];
    enum { OURS, THEIRS };
    for (int side = OURS; side <= THEIRS; side++) {
        id_rows[side] = raddle_host_array(ids[side], RADDLE_I64, QUERIES, K);
        distance_rows[side] = raddle_host_array(distances[side], RADDLE_F32, QUERIES, K);
    }
    search(which, &id_rows[OURS], &distance_rows[OURS]);
    read_results(which->name, "ivecs", &id_rows[THEIRS]);
    read_results(which->name, "fvecs", &distance_rows[THEIRS]);
    const float tolerance = which->least_shared == RESULTS ? 2e-5F : 0.06F;
    int shared = 0;
    for (int i = 0; i < RESULTS; i++) {
        const float ours = distances[OURS][i], theirs = distances[THEIRS][i];
        if (ids[THEIRS][i] == RADDLE_NO_ID ? !isinf(ours) : !(fabsf(ours - theirs) <= tolerance * fabsf(theirs)))
            fail_msg("query %d, rank %d: %.9g where Faiss has %.9g", i / K, i % K, ours, theirs);
        bool is_shared = false;
        for (int j = i / K * K; j < (i / K + 1) * K; j++) is_shared |= ids[OURS][j] == ids[THEIRS][i];
        shared += is_shared;
    }
    assert_in_range(shared, which->least_shared, RESULTS);
}

int main(void) {
    if (access(SAMPLES "/query.fvecs", R_OK) != 0) {
        puts("skipped: the sample indexes are not in " SAMPLES);
        return SKIPPED;
    }
    struct CMUnitTest tests[RD_COUNT(samples)];
    for (int i = 0; i < RD_COUNT(samples); i++)
        tests[i] = (struct CMUnitTest){
            .name = samples[i].name, .test_func = gives_the_results_of_faiss, .initial_state = (void *)&samples[i]};
    RUN_ON_DEVICE(tests);
}
