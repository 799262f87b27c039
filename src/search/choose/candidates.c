#include "search/choose/candidates.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/sizes.h"

enum { LEAST_ROWS_A_LIST = 32, LEAST_ROWS_FOR_CODEBOOKS = 512, MOST_DIM_TO_ROTATE = 4096, MOST_DIM_FOR_OPQ = 1024 };

#define spell(out, ...) (snprintf((out)->text, sizeof(out)->text, __VA_ARGS__) > 0)

static bool refined(int dim, int rung, int64_t lists, rd_factory *out) {
    static const char *const refiners[] = {"RFlat", "Refine(SQfp16)", "Refine(SQ8)"};
    if (rung >= RD_COUNT(refiners)) return false;
    return spell(out, "IVF%" PRId64 ",PQ%dx4fs,%s", lists, dim % 2 ? dim : dim / 2, refiners[rung]);
}

static bool scalars(int dim, int rung, int64_t lists, rd_factory *out) {
    if (rung == 0) return spell(out, "IVF%" PRId64 ",SQ8", lists);
    if (dim > MOST_DIM_TO_ROTATE) return rung == 1 && spell(out, "IVF%" PRId64 ",SQ4", lists);
    return rung < 8 && spell(out, "IVF%" PRId64 ",RaBitQ%d", lists, 8 - rung);
}

/* Parts of ever more components. OPQ also pads the vectors to a whole number of parts. */
static bool products(int dim, int rung, int64_t lists, rd_factory *out) {
    int width = 2;
    while (rung-- > 0) width += (int)rd_max(width / 3, 1);
    if (width > dim) return false;
    const int parts = (int)rd_divide_up(dim, width), padded = parts * width;
    if (dim <= MOST_DIM_FOR_OPQ) return spell(out, "OPQ%d_%d,IVF%" PRId64 ",PQ%d", parts, padded, lists, parts);
    if (padded == dim) return spell(out, "IVF%" PRId64 ",PQ%d", lists, parts);
    return padded <= MOST_DIM_TO_ROTATE && spell(out, "Pad%d,IVF%" PRId64 ",PQ%d", padded, lists, parts);
}

bool rd_candidate(const raddle_index_options *options, rd_family family, int rung, int64_t rows, int64_t lists,
                  rd_factory *out) {
    const int dim = (int)options->dim;
    if (family == RD_LISTS_OF_WHOLE) return rung == 0 && spell(out, "IVF%" PRId64 ",Flat", lists);
    if (options->metric == RADDLE_HAMMING) return false;
    if (family == RD_GRAPH_OF_WHOLE) return rung == 0 && spell(out, "HNSW16");
    if (family == RD_LISTS_OF_SCALARS) return scalars(dim, rung, lists, out);
    if (rows < LEAST_ROWS_FOR_CODEBOOKS) return false;
    return family == RD_LISTS_REFINED ? refined(dim, rung, lists, out) : products(dim, rung, lists, out);
}

static double centroid_bytes(raddle_metric metric, int64_t dim) {
    return (double)dim * (metric == RADDLE_HAMMING ? 0.125 : sizeof(float));
}

/* A GPU finds the nearest centroids almost for nothing, so it gets more of them. They take a tenth of the memory at
 * most. */
int64_t rd_candidate_lists(const raddle_index_options *options, bool is_gpu, int64_t rows, int64_t training_rows,
                           int64_t memory_bytes) {
    const double affordable = (double)memory_bytes / 10 / centroid_bytes(options->metric, options->dim);
    const double most = fmin(affordable, (double)training_rows / LEAST_ROWS_A_LIST);
    const double power = fmin(round(log2((is_gpu ? 4 : 2) * sqrt((double)rows))), floor(log2(most)));
    return power > 0 ? (int64_t)fmin(exp2(power), RD_MOST_LISTS) : 1;
}

static double code_bytes(const rd_codec_spec *codec) {
    if (codec->kind == RD_WHOLE) return (double)(codec->dim * raddle_type_bytes(codec->storage));
    return codec->fields * codec->bits / 8.0;
}

double rd_fixed_bytes(const rd_recipe *recipe) {
    int64_t floats = rd_codec_parameter_count(&recipe->codec);
    for (int i = 0; i < recipe->transform_count; i++) {
        const rd_transform_spec *transform = &recipe->transforms[i];
        if (transform->kind != RD_NORMALISE && transform->kind != RD_PAD)
            floats += (int64_t)transform->dim_in * transform->dim_out;
    }
    return (double)floats * sizeof(float);
}

double rd_least_bytes(const rd_recipe *recipe, int64_t rows) {
    double row = code_bytes(&recipe->codec) + 2.0 * recipe->links * sizeof(uint32_t);
    if (recipe->has_refiner) row += code_bytes(&recipe->refiner);
    const double centroids = (double)recipe->lists * centroid_bytes(recipe->metric, recipe->codec.dim);
    return rd_fixed_bytes(recipe) + centroids + (double)rows * row;
}
