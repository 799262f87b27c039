#include "search/footprint.h"

#include <math.h>

#include "base/sizes.h"
#include "search/pipeline/pipeline.h"
#include "search/product/product.h"

/* The scratch memory of linking and of learning transforms, which does not shrink with the device. */
#define PIECES_BYTES 40e6

enum { OTHER_ROW_BYTES = 32, UNUSED_SLOTS_A_LIST = 32, LINKING_ROW_BYTES = 4096 };

static double code_bytes(const rd_codec_spec *codec) {
    if (codec->kind == RD_WHOLE) return (double)(codec->dim * raddle_type_bytes(codec->storage));
    return codec->fields * codec->bits / 8.0;
}

/* Matrices and codebooks. */
static double fixed_bytes(const rd_recipe *recipe) {
    int64_t floats = rd_codec_parameter_count(&recipe->codec);
    for (int i = 0; i < recipe->transform_count; i++) {
        const rd_transform_spec *transform = &recipe->transforms[i];
        if (transform->kind != RD_NORMALISE && transform->kind != RD_PAD)
            floats += (int64_t)transform->dim_in * transform->dim_out;
    }
    return (double)floats * sizeof(float);
}

static double link_bytes(const rd_recipe *recipe) { return 2.0 * recipe->links * sizeof(uint32_t); }

double rd_least_bytes(const rd_recipe *recipe, int64_t rows) {
    double row = code_bytes(&recipe->codec);
    if (!rd_recipe_is_flat(recipe)) row += sizeof(int64_t) + 2 * sizeof(uint32_t); /* its id, and where it lies */
    if (recipe->links) row += link_bytes(recipe) + recipe->codec.dim;
    if (recipe->has_refiner) row += code_bytes(&recipe->refiner);
    return fixed_bytes(recipe) + (double)(recipe->lists * recipe->codec.dim) * sizeof(float) + (double)rows * row;
}

static double slot_bytes(const rd_codec_spec *codec) {
    rd_lists lists;
    rd_lists_init(&lists, NULL, codec, RADDLE_L2, 0, true);
    return (double)rd_block_bytes(&lists.shape) / RD_BLOCK_SLOTS;
}

/* A row as it is held, with its padding. */
static double held_bytes(const rd_codec_spec *codec) {
    if (codec->kind != RD_WHOLE) return slot_bytes(codec);
    return (double)(rd_round_up(codec->dim, RD_LANES) * raddle_type_bytes(codec->storage));
}

static double centroids_bytes(const rd_recipe *recipe) {
    return 2.0 * (double)(recipe->lists * rd_round_up(recipe->codec.dim, RD_LANES)) * sizeof(float);
}

/* Whole vectors get 8-bit codes too, and other codes are staged before they are placed. A graph has codes of its own,
 * and a draft of its links. */
static double adding_bytes(const rd_recipe *recipe, int64_t rows) {
    const rd_codec_spec *codec = &recipe->codec, *refiner = &recipe->refiner;
    const double depth = (double)rd_round_up(codec->dim, RD_LANES);
    const double slot = slot_bytes(codec);
    double row = held_bytes(codec) + slot + OTHER_ROW_BYTES;
    if (recipe->links) row += 2 * link_bytes(recipe) + (codec->kind == RD_WHOLE ? 0 : depth);
    if (recipe->has_refiner) row += held_bytes(refiner) * (refiner->kind == RD_WHOLE ? 1 : 2);
    return fixed_bytes(recipe) + centroids_bytes(recipe) + (double)recipe->lists * UNUSED_SLOTS_A_LIST * slot +
           (double)rows * row;
}

/* Codebooks learn from a sample that is all on the device. k-means is not counted, since it streams. */
static double sample_bytes(const rd_recipe *recipe, int64_t rows) {
    int64_t sample = recipe->codec.kind == RD_PRODUCT ? rd_product_sample_size(&recipe->codec) : 0;
    if (recipe->has_refiner && recipe->refiner.kind == RD_PRODUCT)
        sample = rd_max(sample, rd_product_sample_size(&recipe->refiner));
    for (int i = 0; i < recipe->transform_count; i++)
        sample = rd_max(sample, rd_transform_sample_size(&recipe->transforms[i]));
    return 1.5 * (double)rd_min(sample, rows) * (double)rd_widest_depth(recipe) * sizeof(float);
}

static double pieces_bytes(const rd_recipe *recipe, int64_t rows) {
    const bool works_in_pieces = recipe->links || recipe->list_links || recipe->transform_count;
    const double row = 3.0 * (double)rd_widest_depth(recipe) * sizeof(float) + (recipe->links ? LINKING_ROW_BYTES : 0);
    return works_in_pieces ? fmin(PIECES_BYTES, (double)rows * row) : 0;
}

double rd_building_bytes(const rd_recipe *recipe, int64_t rows) {
    return fmax(adding_bytes(recipe, rows), sample_bytes(recipe, rows)) + pieces_bytes(recipe, rows);
}

double rd_training_bytes(const rd_recipe *recipe, int64_t rows) {
    return fmax(adding_bytes(recipe, 0), sample_bytes(recipe, rows)) +
           pieces_bytes(recipe, rd_min(rows, rd_pipeline_sample_size(recipe)));
}

double rd_growth_bytes(const rd_recipe *recipe, int64_t rows) {
    return adding_bytes(recipe, rows) - fixed_bytes(recipe) - centroids_bytes(recipe) +
           (recipe->links ? pieces_bytes(recipe, rows) : 0);
}

double rd_largest_array_bytes(const rd_recipe *recipe, int64_t rows) {
    const double graph = recipe->links ? fmax(link_bytes(recipe), recipe->codec.dim) : 0;
    const double refiner = recipe->has_refiner ? held_bytes(&recipe->refiner) : 0;
    return (double)rows * fmax(fmax(held_bytes(&recipe->codec), slot_bytes(&recipe->codec)), fmax(graph, refiner));
}
