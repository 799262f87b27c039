/* The transforms in front of an index. All but scaling to length 1 are read as a matrix and a bias. */
#include "base/memory.h"
#include "base/sizes.h"
#include "search/faiss/records.h"

typedef struct {
    rd_faiss_tag tag;
    rd_transform_spec spec;
    bool has_bias, is_trained;
    rd_faiss_array matrix, bias, mean, sources;
} stored_transform;

static raddle_status take_linear(rd_faiss_input *in, stored_transform *stored) {
    stored->has_bias = rd_take_u8(in);
    RD_TRY(rd_take_array(in, "entries of a matrix", RD_ANY_COUNT, sizeof(float), &stored->matrix));
    return rd_take_array(in, "entries of a bias", RD_ANY_COUNT, sizeof(float), &stored->bias);
}

static raddle_status take_pca(rd_faiss_input *in, stored_transform *stored) {
    stored->spec.kind = RD_PCA;
    stored->spec.whitens = rd_take_f32(in) != 0;
    (void)rd_take_f32(in); /* what is added to the eigenvalues */
    stored->spec.rotates = rd_take_u8(in);
    (void)rd_take_i32(in);
    rd_faiss_array learnt; /* the mean, eigenvalues and axes, from which the matrix was made */
    for (int i = 0; i < 3; i++) RD_TRY(rd_take_array(in, "values of a PCA", RD_ANY_COUNT, sizeof(float), &learnt));
    return take_linear(in, stored);
}

/* A matrix of unknown origin is called OPQ for now, and what is neither learnt nor padding a rotation. */
static raddle_status take_own_fields(rd_faiss_input *in, stored_transform *stored) {
    const rd_faiss_tag tag = stored->tag;
    stored->spec.kind = rd_tag_is(tag, "LTra") ? RD_OPQ : RD_ROTATE;
    if (rd_tag_is(tag, "LTra") || rd_tag_is(tag, "rrot")) return take_linear(in, stored);
    if (rd_tag_is(tag, "Pcam")) return take_pca(in, stored);
    if (rd_tag_is(tag, "VCnt"))
        return rd_take_array(in, "entries of a mean", RD_ANY_COUNT, sizeof(float), &stored->mean);
    if (rd_tag_is(tag, "RmDT"))
        return rd_take_array(in, "remapped components", RD_ANY_COUNT, sizeof(int32_t), &stored->sources);
    if (!rd_tag_is(tag, "VNrm")) return rd_faiss_refuse_tag(in, "transform", tag);
    stored->spec.kind = RD_NORMALISE;
    const float norm = rd_take_f32(in);
    return norm == 2 ? RADDLE_OK : rd_faiss_refuse(in, "that scales vectors by their L%g norm", norm);
}

static raddle_status check_dimensions(const rd_faiss_input *in, const stored_transform *stored, int32_t dim) {
    const rd_transform_spec *spec = &stored->spec;
    const bool keeps_dim = spec->kind == RD_NORMALISE || stored->mean.data;
    if (spec->dim_in != dim || spec->dim_out < 1 || (keeps_dim && spec->dim_out != dim) ||
        (stored->sources.data && stored->sources.count != spec->dim_out))
        return rd_faiss_damaged(in, "transform \"%s\" maps %d dimensions to %d, for vectors of %d", stored->tag.text,
                                (int)spec->dim_in, (int)spec->dim_out, (int)dim);
    if (spec->kind == RD_NORMALISE || dim * rd_max(dim, spec->dim_out) <= RD_LARGEST_MATRIX) return RADDLE_OK;
    return rd_faiss_refuse(in, "with a transform from %d dimensions to %d, whose matrix is too large", (int)dim,
                           (int)spec->dim_out);
}

static raddle_status make_remapping(const rd_faiss_input *in, stored_transform *stored, float *matrix) {
    rd_transform_spec *spec = &stored->spec;
    bool pads = spec->dim_out >= spec->dim_in;
    for (int64_t j = 0; j < spec->dim_out; j++) {
        const int32_t source = rd_i32_at(stored->sources, j);
        if (source >= spec->dim_in)
            return rd_faiss_damaged(in, "a transform takes component %d of %d", (int)source, (int)spec->dim_in);
        if (source >= 0) matrix[j * spec->dim_in + source] = 1;
        pads &= j < spec->dim_in ? source == j : source < 0;
    }
    if (pads) spec->kind = RD_PAD;
    return RADDLE_OK;
}

static raddle_status make_matrix(const rd_faiss_input *in, stored_transform *stored, float **matrix, float **bias) {
    const int64_t dim_in = stored->spec.dim_in, dim_out = stored->spec.dim_out;
    if (stored->mean.data) RD_TRY(rd_faiss_copy_floats(in, "entries of a mean", stored->mean, dim_out, bias));
    else if (stored->has_bias) RD_TRY(rd_faiss_copy_floats(in, "entries of a bias", stored->bias, dim_out, bias));
    else *bias = rd_allocate(dim_out, sizeof **bias);
    if (!*bias) return RADDLE_NO_MEMORY;
    if (stored->matrix.data)
        return rd_faiss_copy_floats(in, "entries of a matrix", stored->matrix, dim_in * dim_out, matrix);
    *matrix = rd_allocate(dim_in * dim_out, sizeof **matrix);
    if (!*matrix) return RADDLE_NO_MEMORY;
    if (stored->sources.data) return make_remapping(in, stored, *matrix);
    for (int64_t j = 0; j < dim_out; j++) (*matrix)[j * dim_in + j] = 1, (*bias)[j] = -(*bias)[j];
    return RADDLE_OK;
}

static raddle_status read_transform(rd_faiss_input *in, int32_t *dim, rd_contents *out) {
    const int number = out->recipe.transform_count;
    if (number == RD_MOST_TRANSFORMS) return rd_faiss_refuse(in, "with more than %d transforms", RD_MOST_TRANSFORMS);
    stored_transform stored = {.tag = rd_take_tag(in)};
    RD_TRY(take_own_fields(in, &stored));
    stored.spec.dim_in = rd_take_i32(in);
    stored.spec.dim_out = rd_take_i32(in);
    stored.is_trained = rd_take_u8(in);
    RD_TRY(check_dimensions(in, &stored, *dim));
    if (stored.is_trained && stored.spec.kind != RD_NORMALISE)
        RD_TRY(make_matrix(in, &stored, &out->matrices[number], &out->biases[number]));
    out->is_trained &= stored.is_trained;
    out->recipe.transforms[out->recipe.transform_count++] = stored.spec;
    *dim = stored.spec.dim_out;
    return RADDLE_OK;
}

raddle_status rd_faiss_read_transforms(rd_faiss_input *in, int32_t *dim, rd_contents *out) {
    const int32_t count = rd_take_i32(in);
    if (count < 0) return rd_faiss_damaged(in, "it has %d transforms", (int)count);
    for (int32_t i = 0; i < count; i++) RD_TRY(read_transform(in, dim, out));
    return RADDLE_OK;
}

static void write_linear(rd_faiss_output *out, const rd_transform_spec *spec, const float *matrix, const float *bias) {
    bool has_bias = false;
    for (int32_t j = 0; bias && j < spec->dim_out; j++) has_bias |= bias[j] != 0;
    rd_put_u8(out, has_bias || (!matrix && spec->kind == RD_PCA)); /* Faiss's PCA centres only if this is set */
    rd_put_array(out, matrix, (int64_t)spec->dim_in * spec->dim_out, sizeof *matrix);
    rd_put_array(out, has_bias ? bias : NULL, spec->dim_out, sizeof *bias);
}

static void write_transform(rd_faiss_output *out, const rd_transform_spec *spec, const float *matrix,
                            const float *bias) {
    static const char *const tags[] = {
        [RD_NORMALISE] = "VNrm", [RD_PCA] = "Pcam", [RD_OPQ] = "LTra", [RD_ROTATE] = "rrot", [RD_PAD] = "RmDT"};
    const bool is_linear = spec->kind != RD_NORMALISE && spec->kind != RD_PAD;
    rd_put_tag(out, tags[spec->kind]);
    if (spec->kind == RD_NORMALISE) rd_put_f32(out, 2);
    if (spec->kind == RD_PAD) {
        rd_put_i64(out, spec->dim_out);
        for (int32_t j = 0; j < spec->dim_out; j++) rd_put_i32(out, j < spec->dim_in ? j : -1);
    }
    if (spec->kind == RD_PCA) {
        rd_put_f32(out, spec->whitens ? -0.5F : 0), rd_put_f32(out, 0);
        rd_put_u8(out, spec->rotates), rd_put_i32(out, 0);
        for (int i = 0; i < 3; i++) rd_put_i64(out, 0);
    }
    if (is_linear) write_linear(out, spec, matrix, bias);
    rd_put_i32(out, spec->dim_in);
    rd_put_i32(out, spec->dim_out);
    rd_put_u8(out, !is_linear || matrix);
}

void rd_faiss_write_transforms(rd_faiss_output *out, const rd_contents *contents, int count) {
    rd_put_i32(out, count);
    for (int i = 0; i < count; i++)
        write_transform(out, &contents->recipe.transforms[i], contents->matrices[i], contents->biases[i]);
}
