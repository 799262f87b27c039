/* All that an index holds, in plain arrays on the host: the form in which it passes to and from other file formats. */
#ifndef RD_SEARCH_CONTENTS_H
#define RD_SEARCH_CONTENTS_H

#include "search/recipe.h"

typedef struct {
    float *parameters; /* see rd_codec_parameter_count */
    /* For each row, rd_code_bytes: a whole vector in the codec's storage type, or its fields, packed from the lowest
     * bit of the first byte up. */
    uint8_t *codes;
    float *factors, *centre; /* of RaBitQ: each row's scale and correction, and what rows without lists start from */
} rd_coded_rows;

static inline int64_t rd_code_bytes(const rd_codec_spec *codec) {
    if (codec->kind == RD_WHOLE) return codec->dim * raddle_type_bytes(codec->storage);
    return ((int64_t)codec->fields * codec->bits + 7) / 8;
}

/* Each array is NULL where the recipe has no use for it, or the index is not trained. Rows are in the same order in
 * all. Binary vectors and their centroids are 0 or 1 in each component, and their codec has no parameters. */
typedef struct {
    rd_recipe recipe; /* whose codec's by_residual may differ from what its name implies */
    raddle_search_settings settings;
    bool is_trained;
    int64_t count;
    int64_t *ids;
    const int64_t *mapped_ids; /* for Faiss, and not its own: what the ids, which are then places, stand for */
    float *matrices[RD_MOST_TRANSFORMS], *biases[RD_MOST_TRANSFORMS];
    float *centroids;
    uint32_t *centroid_links; /* if NULL, the graph is built */
    uint32_t *lists;          /* each row's */
    rd_coded_rows body, refiner;
    uint32_t *links; /* 2M for each row, with 0xffffffff for none */
} rd_contents;

void rd_contents_free(rd_contents *contents);

#endif
