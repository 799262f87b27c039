/* What a factory string asks for. docs/indexes.md has the grammar. */
#ifndef RD_SEARCH_RECIPE_H
#define RD_SEARCH_RECIPE_H

#include <stdbool.h>

#include <raddle/search.h>

enum { RD_MOST_TRANSFORMS = 8, RD_LONGEST_FACTORY = 255, RD_MOST_LISTS = 1 << 24, RD_MOST_LINKS = 128 };
enum { RD_MOST_PRODUCT_BITS = 16, RD_LARGEST_MATRIX = 1 << 28 };

typedef enum { RD_NORMALISE, RD_PCA, RD_OPQ, RD_ROTATE, RD_PAD } rd_transform_kind;

typedef struct {
    rd_transform_kind kind;
    int32_t dim_in, dim_out;
    int32_t parts;         /* of the product quantiser that OPQ prepares for */
    bool whitens, rotates; /* after PCA */
} rd_transform_spec;

typedef enum { RD_WHOLE, RD_SCALAR, RD_RABITQ, RD_PRODUCT } rd_codec_kind;

/* A code is `fields` numbers of `bits` bits: one for each component, or for each part of a product quantiser. */
typedef struct {
    rd_codec_kind kind;
    int32_t dim, fields, bits;
    raddle_type storage; /* of whole vectors */
    bool by_residual;    /* a code stands for a vector less its list's centroid */
    bool is_fast_scan;   /* which only a file for Faiss tells apart */
} rd_codec_spec;

typedef struct {
    char name[RD_LONGEST_FACTORY + 1]; /* the factory string, in its usual spelling */
    int32_t dim;
    raddle_metric metric;
    raddle_type storage;
    int id_map; /* 1 for IDMap, 2 for IDMap2. Every index takes ids: only a file for Faiss tells these apart. */
    /* Cosines put an unnamed RD_NORMALISE first, and RaBitQ an unnamed RD_ROTATE last unless a rotation is there. */
    int transform_count;
    rd_transform_spec transforms[RD_MOST_TRANSFORMS];
    int64_t lists;       /* 0 without IVF */
    int32_t list_links;  /* M of a graph over the centroids, or 0. A row of a graph has 2M links. */
    int32_t links;       /* M of a graph over the vectors, or 0 */
    rd_codec_spec codec; /* binary vectors are RD_SCALAR with one bit */
    bool has_refiner;
    rd_codec_spec refiner; /* which sees vectors before any named transform */
} rd_recipe;

/* Checks the options' dim, metric, storage and factory string, and that they suit each other. */
raddle_status rd_recipe_read(const raddle_index_options *options, rd_recipe *out);

/* Whether, trained alike, they would give a vector the same codes and the same list. */
bool rd_recipes_store_alike(const rd_recipe *one, const rd_recipe *other);

/* True for the exact index, which is a store and no pipeline. */
bool rd_recipe_is_flat(const rd_recipe *recipe);

/* Floats that a codec learns. RD_SCALAR: `dim` minima, then `dim` spans; component j decodes to
 * minimum[j] + span[j] (code + 0.5) / (2^bits - 1). RD_PRODUCT: codewords, as [fields][2^bits][dim / fields]. */
static inline int64_t rd_codec_parameter_count(const rd_codec_spec *codec) {
    if (codec->kind == RD_PRODUCT) return (int64_t)codec->dim << codec->bits;
    return codec->kind == RD_SCALAR ? 2 * (int64_t)codec->dim : 0;
}

#endif
