/* Reads a file: the records that wrap an index from the outside in, its body, and then what each wrapper keeps after
 * its inside. */
#include <math.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/faiss/faiss.h"
#include "search/faiss/records.h"

enum { MOST_WRAPPERS = 16 };

typedef struct {
    rd_faiss_header header;
    int transforms_outside;
} wrapper;

typedef struct {
    rd_faiss_input in;
    wrapper wrappers[MOST_WRAPPERS];
    int depth;
    const char *id_map;
    bool refines_unit_vectors;
} reader;

/* Leaves the body's header in `header`. A wrapper's count and flags may be stale, so those of the body are used. */
static raddle_status enter_wrappers(reader *job, rd_faiss_header *header, rd_contents *out) {
    rd_faiss_input *in = &job->in;
    RD_TRY(rd_take_header(in, "body", header));
    out->recipe.dim = header->dim;
    while (rd_tag_is_among(header->tag, RD_ID_MAP_TAGS RD_WRAPPER_TAGS)) {
        if (job->depth == MOST_WRAPPERS) return rd_faiss_refuse(in, "inside more than %d others", MOST_WRAPPERS);
        job->wrappers[job->depth++] = (wrapper){*header, out->recipe.transform_count};
        int32_t dim = header->dim;
        const bool is_binary = header->metric == RADDLE_HAMMING;
        if (rd_tag_is(header->tag, "IxPT")) RD_TRY(rd_faiss_read_transforms(in, &dim, out));
        RD_TRY(rd_take_inner_header(in, "inner index", dim, RD_ANY_COUNT, header));
        if (is_binary != (header->metric == RADDLE_HAMMING))
            return rd_faiss_damaged(in, "%s", "it mixes binary vectors with others");
    }
    return RADDLE_OK;
}

static raddle_status read_body(rd_faiss_input *in, const rd_faiss_header *header, rd_contents *out) {
    if (rd_tag_is_among(header->tag, RD_LISTS_TAGS)) return rd_faiss_read_lists(in, header, out);
    if (rd_tag_is(header->tag, "IBHf")) return rd_faiss_refuse_tag(in, "body", header->tag);
    RD_TRY(rd_faiss_read_rows(in, "body", header, out));
    if ((out->recipe.metric == RADDLE_HAMMING) != (header->metric == RADDLE_HAMMING))
        return rd_faiss_damaged(in, "%s", "it mixes binary vectors with others");
    out->ids = rd_allocate(out->count, sizeof *out->ids);
    if (!out->ids) return RADDLE_NO_MEMORY;
    for (int64_t row = 0; row < out->count; row++) out->ids[row] = row;
    return RADDLE_OK;
}

/* A wrapper finds its own entry for a row by the id that the index inside gives it. */
static raddle_status check_places(const rd_faiss_input *in, const char *role, const rd_contents *contents) {
    for (int64_t row = 0; row < contents->count; row++)
        if (contents->ids[row] < 0 || contents->ids[row] >= contents->count)
            return rd_faiss_damaged(in, "its %s has no entry %" PRId64, role, contents->ids[row]);
    return RADDLE_OK;
}

static raddle_status read_id_map(reader *job, const wrapper *map, rd_contents *out) {
    rd_faiss_array ids;
    RD_TRY(rd_take_array(&job->in, "ids", out->count, sizeof(int64_t), &ids));
    RD_TRY(check_places(&job->in, "id map", out));
    for (int64_t row = 0; row < out->count; row++) out->ids[row] = rd_i64_at(ids, out->ids[row]);
    job->id_map = map->header.tag.text[3] == '2' ? "IDMap2" : "IDMap";
    return RADDLE_OK;
}

static bool could_be_cosine(const rd_recipe *recipe) {
    return recipe->metric == RADDLE_INNER_PRODUCT && recipe->transform_count > 0 &&
           recipe->transforms[0].kind == RD_NORMALISE;
}

/* Whether a transform is taken for a rotation or projection: it has no bias, and the sum of squares that they have. */
static bool lengthens_nothing(const rd_transform_spec *spec, const float *matrix, const float *bias) {
    if (spec->whitens || !matrix) return !spec->whitens;
    double squares = 0;
    for (int64_t j = 0; j < spec->dim_out; j++)
        if (bias[j] != 0) return false;
    for (int64_t i = 0; i < (int64_t)spec->dim_in * spec->dim_out; i++) squares += (double)matrix[i] * matrix[i];
    return fabs(squares / (double)rd_min(spec->dim_in, spec->dim_out) - 1) < 1e-3;
}

/* Cosines are reported within -1 and 1, which must not cut off products of longer vectors. */
static bool gives_cosines(const reader *job, const rd_contents *contents) {
    const rd_recipe *recipe = &contents->recipe;
    if (recipe->has_refiner) return job->refines_unit_vectors;
    if (!could_be_cosine(recipe)) return false;
    for (int i = recipe->transform_count - 1; recipe->transforms[i].kind != RD_NORMALISE; i--)
        if (!lengthens_nothing(&recipe->transforms[i], contents->matrices[i], contents->biases[i])) return false;
    return true;
}

/* Our refiner sees vectors as they come, or at length 1 for cosines. */
static raddle_status check_refiner(reader *job, const wrapper *around, const rd_recipe *refiner,
                                   const rd_recipe *body) {
    const int transforms = around->transforms_outside + refiner->transform_count;
    if (body->has_refiner) return rd_faiss_refuse(&job->in, "%s", "that refines twice");
    if (refiner->metric != body->metric) return rd_faiss_refuse(&job->in, "%s", "whose refiner has another metric");
    job->refines_unit_vectors =
        transforms == 1 && could_be_cosine(body) && (around->transforms_outside || could_be_cosine(refiner));
    if (transforms == 0 || job->refines_unit_vectors) return RADDLE_OK;
    return rd_faiss_refuse(&job->in, "%s", "that refines on transformed vectors");
}

static raddle_status read_refiner_into(reader *job, const wrapper *around, rd_contents *refiner, rd_contents *out) {
    rd_faiss_input *in = &job->in;
    rd_faiss_header header;
    int32_t dim = around->header.dim;
    RD_TRY(rd_take_inner_header(in, "refiner", dim, out->count, &header));
    if (rd_tag_is(header.tag, "IxPT")) {
        RD_TRY(rd_faiss_read_transforms(in, &dim, refiner));
        RD_TRY(rd_take_inner_header(in, "refiner", dim, out->count, &header));
    }
    RD_TRY(rd_faiss_read_codes(in, "refiner", &header, refiner));
    RD_TRY(check_refiner(job, around, &refiner->recipe, &out->recipe));
    RD_TRY(check_places(in, "refiner", out));
    const float factor = rd_take_f32(in);
    if (!(factor >= 1 && factor <= (float)INT32_MAX)) return rd_faiss_damaged(in, "its k_factor is %g", factor);
    out->settings.refine_factor = factor;
    out->is_trained &= refiner->is_trained;
    out->recipe.has_refiner = true;
    out->recipe.refiner = refiner->recipe.codec;
    out->refiner.parameters = refiner->body.parameters, refiner->body.parameters = NULL;
    const int64_t bytes = rd_code_bytes(&out->recipe.refiner);
    out->refiner.codes = rd_allocate(out->count, bytes);
    if (!out->refiner.codes) return RADDLE_NO_MEMORY;
    for (int64_t row = 0; row < out->count; row++)
        memcpy(out->refiner.codes + row * bytes, refiner->body.codes + out->ids[row] * bytes, (size_t)bytes);
    return RADDLE_OK;
}

static raddle_status leave_wrapper(reader *job, const wrapper *around, rd_contents *out) {
    if (rd_tag_is_among(around->header.tag, RD_ID_MAP_TAGS)) return read_id_map(job, around, out);
    if (!rd_tag_is(around->header.tag, "IxRF")) return RADDLE_OK;
    rd_contents refiner = {.is_trained = true};
    const raddle_status status = read_refiner_into(job, around, &refiner, out);
    rd_contents_free(&refiner);
    return status;
}

static raddle_status check_whole(const rd_faiss_input *in, const rd_contents *contents) {
    if (in->is_cut || in->at != in->file->size)
        return rd_faiss_damaged(in, "%" PRId64 " bytes follow its end", in->file->size - in->at);
    if (!contents->is_trained && contents->count)
        return rd_faiss_damaged(in, "it holds %" PRId64 " vectors but is not trained", contents->count);
    for (int64_t row = 0; row < contents->count; row++)
        if (contents->ids[row] == RADDLE_NO_ID)
            return rd_faiss_refuse(in, "in which a vector has the id %d, which marks a missing result", RADDLE_NO_ID);
    return RADDLE_OK;
}

/* Training learns every part again, so those that were ready are of no use. */
static void keep_only_recipe(rd_contents *contents) {
    const rd_contents bare = {.recipe = contents->recipe, .settings = contents->settings};
    rd_contents_free(contents);
    *contents = bare;
}

raddle_status rd_faiss_read(const char *path, const rd_bytes *file, rd_contents *out) {
    *out = (rd_contents){.settings = {.size = sizeof out->settings}, .is_trained = true};
    reader job = {.in = {.path = path, .file = file}};
    rd_faiss_header body;
    RD_TRY(enter_wrappers(&job, &body, out));
    RD_TRY(read_body(&job.in, &body, out));
    while (job.depth > 0) RD_TRY(leave_wrapper(&job, &job.wrappers[--job.depth], out));
    RD_TRY(check_whole(&job.in, out));
    if (gives_cosines(&job, out)) out->recipe.metric = RADDLE_COSINE;
    if (!out->is_trained) keep_only_recipe(out);
    return rd_faiss_name(&job.in, job.id_map, &out->recipe);
}
