#include "search/choose/candidates.h"

#include <inttypes.h>
#include <math.h>
#include <stdio.h>

#include "base/sizes.h"

enum {
    LEAST_ROWS_A_LIST = 32,
    UNUSED_ROWS_A_LIST = 16,
    WIDEST_PART = 8,
    LEAST_ROWS_FOR_CODEBOOKS = 512,
    MOST_DIM_TO_ROTATE = 4096,
    MOST_DIM_FOR_OPQ = 1024
};

#define LISTS_SHARE 0.1 /* of the memory: the most that centroids and the unused ends of lists take */

#define spell(out, ...) (snprintf((out)->text, sizeof(out)->text, __VA_ARGS__) > 0)

static bool refined(int dim, int rung, int64_t lists, rd_factory *out) {
    static const char *const refiners[] = {"RFlat", "Refine(SQfp16)"};
    if (rung >= RD_COUNT(refiners)) return false;
    return spell(out, "IVF%" PRId64 ",PQ%dx4fs,%s", lists, dim % 2 ? dim : dim / 2, refiners[rung]);
}

static bool scalars(const rd_terms *terms, int rung, int64_t lists, rd_factory *out) {
    if (rung == 0) return spell(out, "IVF%" PRId64 ",SQ8", lists);
    if (terms->is_for_faiss || terms->dim > MOST_DIM_TO_ROTATE)
        return rung < 3 && spell(out, "IVF%" PRId64 ",SQ%d", lists, 8 - 2 * rung);
    return rung < 8 && spell(out, "IVF%" PRId64 ",RaBitQ%d", lists, 8 - rung);
}

/* Ever fewer parts, of 2 components or more. OPQ pads the vectors to a whole number of parts, or shortens them. */
static bool products(int dim, int rung, int64_t lists, rd_factory *out) {
    static const int counts[] = {1024, 768, 512, 384, 256, 192, 128, 96, 64, 48, 32, 24, 16, 12, 8, 4};
    int first = 0;
    while (first < RD_COUNT(counts) && 2 * counts[first] > dim) first++;
    if (first + rung >= RD_COUNT(counts)) return false;
    const int parts = counts[first + rung], padded = (int)rd_round_up(dim, parts);
    const int kept = (int)rd_min(padded, (int64_t)WIDEST_PART * parts);
    if (dim <= MOST_DIM_FOR_OPQ) return spell(out, "OPQ%d_%d,IVF%" PRId64 ",PQ%d", parts, kept, lists, parts);
    if (padded == dim) return spell(out, "IVF%" PRId64 ",PQ%d", lists, parts);
    return dim <= MOST_DIM_TO_ROTATE && spell(out, "Pad%d,IVF%" PRId64 ",PQ%d", padded, lists, parts);
}

static bool graphs(int rung, rd_factory *out) {
    static const char *const codecs[] = {"", ",SQfp16", ",SQ8"};
    return rung < RD_COUNT(codecs) && spell(out, "HNSW16%s", codecs[rung]);
}

bool rd_candidate(const rd_terms *terms, rd_family family, int rung, int64_t lists, rd_factory *out) {
    const int dim = terms->dim;
    if (family == RD_LISTS_OF_WHOLE) return rung == 0 && spell(out, "IVF%" PRId64 ",Flat", lists);
    if (terms->metric == RADDLE_HAMMING) return false;
    if (family == RD_GRAPH) return graphs(rung, out);
    if (family == RD_LISTS_OF_SCALARS) return scalars(terms, rung, lists, out);
    if (terms->training_rows < LEAST_ROWS_FOR_CODEBOOKS) return false;
    return family == RD_LISTS_REFINED ? refined(dim, rung, lists, out) : products(dim, rung, lists, out);
}

/* Centroids are f32 for binary vectors too, and the scan keeps a byte for each component. */
double rd_centroid_bytes(int64_t dim) { return (double)dim * (sizeof(float) + 1); }

/* A GPU finds the nearest centroids almost for nothing, so it gets more of them. */
int64_t rd_candidate_lists(const raddle_index_options *options, bool is_gpu, int64_t rows, int64_t training_rows,
                           int64_t memory_bytes) {
    const double centroid = rd_centroid_bytes(options->dim);
    const double row = fmin((double)memory_bytes / (double)rows, centroid);
    const double affordable = LISTS_SHARE * (double)memory_bytes / (centroid + UNUSED_ROWS_A_LIST * row);
    const double most = fmin(affordable, (double)training_rows / LEAST_ROWS_A_LIST);
    const double power = fmin(round(log2((is_gpu ? 4 : 2) * sqrt((double)rows))), floor(log2(most)));
    return power > 0 ? (int64_t)fmin(exp2(power), RD_MOST_LISTS) : 1;
}
