/* Faiss's files do not hold a factory string. This spells one, and reads it back as the recipe, so that the two agree
 * and every limit of a recipe is checked. */
#include <stdarg.h>
#include <stdio.h>

#include "search/faiss/records.h"

__attribute__((format(printf, 2, 3))) static void append(rd_recipe *draft, const char *format, ...) {
    const size_t length = strlen(draft->name);
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(draft->name + length, sizeof draft->name - length, format, arguments);
    va_end(arguments);
}

static void spell_transform(rd_recipe *draft, const rd_transform_spec *spec) {
    const int dim = spec->dim_out, parts = draft->codec.fields;
    if (spec->kind == RD_NORMALISE) append(draft, "L2norm");
    else if (spec->kind == RD_PAD) append(draft, "Pad%d", dim);
    else if (spec->kind == RD_PCA) append(draft, "PCA%s%s%d", spec->whitens ? "W" : "", spec->rotates ? "R" : "", dim);
    else if (spec->kind == RD_ROTATE || draft->codec.kind != RD_PRODUCT || dim % parts) append(draft, "RR%d", dim);
    else if (dim == spec->dim_in) append(draft, "OPQ%d", parts);
    else append(draft, "OPQ%d_%d", parts, dim);
    append(draft, ",");
}

static void spell_codec(rd_recipe *draft, const rd_codec_spec *codec) {
    if (rd_faiss_is_flat(codec)) append(draft, "Flat");
    else if (codec->kind == RD_WHOLE) append(draft, "SQ%s", codec->storage == RADDLE_F16 ? "fp16" : "bf16");
    else if (codec->kind == RD_SCALAR) append(draft, "SQ%d", (int)codec->bits);
    else if (codec->is_fast_scan) append(draft, "PQ%dx4fs%s", (int)codec->fields, codec->by_residual ? "r" : "");
    else if (codec->bits == 8) append(draft, "PQ%d", (int)codec->fields);
    else append(draft, "PQ%dx%d", (int)codec->fields, (int)codec->bits);
}

static void spell_body(rd_recipe *draft) {
    const bool is_binary = draft->metric == RADDLE_HAMMING;
    if (is_binary) append(draft, "B");
    if (draft->lists) append(draft, "IVF%" PRId64, draft->lists);
    if (draft->list_links) append(draft, "_HNSW%d", (int)draft->list_links);
    if (draft->links) append(draft, "HNSW%d", (int)draft->links);
    if ((is_binary && draft->lists) || (draft->links && rd_faiss_is_flat(&draft->codec))) return;
    if (draft->lists || draft->links) append(draft, ",");
    spell_codec(draft, &draft->codec);
}

raddle_status rd_faiss_name(const rd_faiss_input *in, const char *id_map, rd_recipe *recipe) {
    rd_recipe draft = *recipe;
    if (id_map) append(&draft, "%s,", id_map);
    for (int i = draft.metric == RADDLE_COSINE; i < draft.transform_count; i++)
        spell_transform(&draft, &draft.transforms[i]);
    spell_body(&draft);
    if (draft.has_refiner && rd_faiss_is_flat(&draft.refiner)) append(&draft, ",RFlat");
    else if (draft.has_refiner) append(&draft, ",Refine("), spell_codec(&draft, &draft.refiner), append(&draft, ")");
    const raddle_index_options options = {.dim = (uint32_t)draft.dim, .metric = draft.metric, .factory = draft.name};
    if (rd_recipe_read(&options, recipe) != RADDLE_OK)
        return rd_faiss_refuse(in, "of this kind: %s", raddle_last_error());
    recipe->codec.by_residual = draft.codec.by_residual;
    return RADDLE_OK;
}
