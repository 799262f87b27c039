/* Reads a factory string into a recipe, spelling it again as it goes. Letter case and spaces do not matter. */
#include "search/recipe.h"

#include <string.h>

#include "base/error.h"
#include "base/sizes.h"

enum { DEFAULT_LINKS = 32, NO_NUMBER = -1 };

typedef struct {
    const char *given, *at;
    rd_recipe *recipe;
    int32_t dim; /* after the transforms so far */
} reader;

#define refuse(in, format, ...) rd_fail(RADDLE_INVALID, "index \"%s\": " format, (in)->given, __VA_ARGS__)

static const char *after_spaces(const char *text) { return text + strspn(text, " \t\r\n"); }
static const char *next(reader *in) { return in->at = after_spaces(in->at); }

/* Not tolower, for which I and i are different letters in a Turkish locale. */
static int lower(char c) { return c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c; }

/* Where the word ends, if it comes next. */
static const char *end_of(const reader *in, const char *word) {
    const char *at = in->at;
    for (; *word; word++, at++)
        if (lower(*(at = after_spaces(at))) != lower(*word)) return NULL;
    return at;
}

/* The name starts as zeros, and is never longer than the string that it came from. */
static void spell(const reader *in, const char *text, size_t length) {
    char *name = in->recipe->name;
    memcpy(name + strlen(name), text, length);
}

static bool take(reader *in, const char *word) {
    const char *end = end_of(in, word);
    if (!end) return false;
    in->at = end;
    spell(in, word, strlen(word));
    return true;
}

/* One that is too large for any use stays so. */
static int64_t take_number(reader *in, int64_t otherwise) {
    const size_t length = strspn(next(in), "0123456789");
    int64_t number = 0;
    for (size_t i = 0; i < length; i++) number = rd_min(10 * number + (in->at[i] - '0'), INT32_MAX);
    spell(in, in->at, length);
    in->at += length;
    return length ? number : otherwise;
}

static raddle_status expected(reader *in, const char *what) {
    if (!*next(in)) return refuse(in, "it ends where %s should follow", what);
    return rd_fail(RADDLE_UNAVAILABLE, "Raddle %s has no index \"%s\": \"%s\" should be %s", raddle_version(),
                   in->given, in->at, what);
}

static raddle_status check_range(const reader *in, const char *what, int64_t value, int64_t least, int64_t most) {
    if (value >= least && value <= most) return RADDLE_OK;
    return refuse(in, "%s must be from %" PRId64 " to %" PRId64, what, least, most);
}

static raddle_status check_parts(const reader *in, int64_t parts, int64_t dim) {
    if (parts >= 1 && dim % parts == 0) return RADDLE_OK;
    return refuse(in, "the number of parts must divide the dimension, %" PRId64, dim);
}

static raddle_status add_transform(reader *in, rd_transform_spec spec) {
    rd_recipe *recipe = in->recipe;
    if (recipe->transform_count == RD_MOST_TRANSFORMS) return refuse(in, "%s", "it has too many transforms");
    if (spec.kind != RD_NORMALISE && (int64_t)in->dim * rd_max(in->dim, spec.dim_out) > RD_LARGEST_MATRIX)
        return refuse(in, "a transform of %d dimensions would need too large a matrix", (int)in->dim);
    spec.dim_in = in->dim;
    in->dim = spec.dim_out;
    recipe->transforms[recipe->transform_count++] = spec;
    return RADDLE_OK;
}

static raddle_status take_transform(reader *in, bool *found) {
    rd_transform_spec spec = {.kind = RD_NORMALISE};
    int64_t dim = in->dim;
    *found = true;
    if (take(in, "PCA")) {
        spec = (rd_transform_spec){.kind = RD_PCA, .whitens = take(in, "W")};
        spec.rotates = take(in, "R");
        RD_TRY(check_range(in, "PCA's dimension", dim = take_number(in, NO_NUMBER), 1, in->dim));
    } else if (take(in, "OPQ")) {
        spec = (rd_transform_spec){.kind = RD_OPQ, .parts = (int32_t)take_number(in, NO_NUMBER)};
        if (take(in, "_")) dim = take_number(in, NO_NUMBER);
        RD_TRY(check_range(in, "OPQ's dimension", dim, 1, RADDLE_MAX_DIM));
        RD_TRY(check_parts(in, spec.parts, dim));
    } else if (take(in, "RR")) {
        spec.kind = RD_ROTATE;
        dim = take_number(in, dim);
    } else if (take(in, "Pad")) {
        spec.kind = RD_PAD;
        const int64_t asked = take_number(in, NO_NUMBER);
        dim = asked == NO_NUMBER ? asked : rd_max(asked, dim);
    } else if (!take(in, "L2norm")) {
        *found = false;
        return RADDLE_OK;
    }
    RD_TRY(check_range(in, "a transform's dimension", dim, 1, RADDLE_MAX_DIM));
    spec.dim_out = (int32_t)dim;
    RD_TRY(add_transform(in, spec));
    return take(in, ",") ? RADDLE_OK : expected(in, "a comma and an index");
}

static raddle_status take_product(reader *in, rd_codec_spec *codec) {
    codec->kind = RD_PRODUCT;
    codec->fields = (int32_t)take_number(in, NO_NUMBER);
    RD_TRY(check_parts(in, codec->fields, codec->dim));
    if (take(in, "x")) codec->bits = (int32_t)take_number(in, NO_NUMBER);
    RD_TRY(check_range(in, "the bits of each part", codec->bits, 1, RD_MOST_PRODUCT_BITS));
    if (rd_codec_parameter_count(codec) > RD_LARGEST_MATRIX) return refuse(in, "%s", "its codebook would be too large");
    if (take(in, "np") || !take(in, "fs")) return RADDLE_OK;
    if (codec->bits != 4) return refuse(in, "%s", "fast scan takes 4 bits, as in PQ16x4fs");
    codec->is_fast_scan = true;
    codec->by_residual &= take(in, "r");
    return take(in, "_") && take_number(in, 0) == 0 ? expected(in, "a block size") : RADDLE_OK;
}

static rd_codec_spec whole(int32_t dim, raddle_type storage) {
    return (rd_codec_spec){.kind = RD_WHOLE, .dim = dim, .fields = dim, .bits = 8, .storage = storage};
}

/* `codec` comes as whole vectors. */
static raddle_status take_codec(reader *in, bool has_lists, rd_codec_spec *codec) {
    if (take(in, "Flat")) return RADDLE_OK;
    codec->storage = take(in, "SQfp16") ? RADDLE_F16 : take(in, "SQbf16") ? RADDLE_BF16 : RADDLE_F32;
    if (codec->storage != RADDLE_F32) return RADDLE_OK;
    codec->by_residual = has_lists;
    if (take(in, "PQ")) return take_product(in, codec);
    if (take(in, "SQ")) {
        codec->kind = RD_SCALAR;
        codec->bits = (int32_t)take_number(in, NO_NUMBER);
        if (codec->bits == 4 || codec->bits == 6 || codec->bits == 8) return RADDLE_OK;
        return refuse(in, "%s", "the scalar quantisers are SQ4, SQ6, SQ8, SQfp16 and SQbf16");
    }
    if (!take(in, "RaBitQ")) return expected(in, "a codec: Flat, SQ8, SQ6, SQ4, SQfp16, SQbf16, PQ or RaBitQ");
    codec->kind = RD_RABITQ;
    (void)take(in, "fs");
    codec->bits = (int32_t)take_number(in, 1);
    return check_range(in, "RaBitQ's bits", codec->bits, 1, 8);
}

static raddle_status take_links(reader *in, int32_t *links) {
    *links = (int32_t)take_number(in, DEFAULT_LINKS);
    return check_range(in, "a graph's M", *links, 2, RD_MOST_LINKS);
}

static raddle_status take_lists(reader *in) {
    rd_recipe *recipe = in->recipe;
    recipe->lists = take_number(in, 0);
    recipe->lists *= take(in, "k") ? RD_KIB : take(in, "M") ? RD_MIB : 1;
    RD_TRY(check_range(in, "the number of lists", recipe->lists, 1, RD_MOST_LISTS));
    return take(in, "_HNSW") || take(in, "_BHNSW") ? take_links(in, &recipe->list_links) : RADDLE_OK;
}

static bool take_id_map(reader *in) {
    if (!take(in, "IDMap")) return false;
    in->recipe->id_map = take(in, "2") ? 2 : 1;
    return true;
}

static raddle_status take_refiner(reader *in) {
    rd_recipe *recipe = in->recipe;
    recipe->refiner = whole(recipe->dim, recipe->metric == RADDLE_COSINE ? RADDLE_F32 : recipe->storage);
    recipe->has_refiner = take(in, "RFlat");
    if (recipe->has_refiner || !take(in, "Refine(")) return RADDLE_OK;
    recipe->has_refiner = true;
    RD_TRY(take_codec(in, false, &recipe->refiner));
    if (recipe->refiner.kind == RD_RABITQ) return refuse(in, "%s", "RaBitQ cannot refine");
    return take(in, ")") ? RADDLE_OK : expected(in, "a closing bracket");
}

static raddle_status take_body(reader *in, bool *has_comma) {
    rd_recipe *recipe = in->recipe;
    recipe->codec = whole(in->dim, recipe->transform_count ? RADDLE_F32 : recipe->storage);
    if (take(in, "IVF")) {
        RD_TRY(take_lists(in));
        if (!take(in, ",")) return expected(in, "a comma and a codec, such as Flat");
    } else if (take(in, "HNSW")) {
        RD_TRY(take_links(in, &recipe->links));
        *has_comma = take(in, ",");
        const bool lacks_codec = end_of(in, "RFlat") || end_of(in, "Refine") || end_of(in, "IDMap");
        if (*has_comma ? lacks_codec : !take(in, "_")) return RADDLE_OK;
    }
    RD_TRY(take_codec(in, recipe->lists > 0, &recipe->codec));
    *has_comma = take(in, ",");
    return RADDLE_OK;
}

static bool ends_rotated(const rd_recipe *recipe) {
    if (recipe->transform_count == 0) return false;
    const rd_transform_spec *last = &recipe->transforms[recipe->transform_count - 1];
    return last->kind == RD_ROTATE || last->kind == RD_OPQ || last->rotates;
}

static bool ends_whitened(const rd_recipe *recipe) {
    bool is_whitened = false;
    for (int i = 0; i < recipe->transform_count; i++)
        is_whitened = recipe->transforms[i].whitens || (is_whitened && recipe->transforms[i].kind != RD_NORMALISE);
    return is_whitened;
}

static raddle_status take_index(reader *in) {
    rd_recipe *recipe = in->recipe;
    if (recipe->metric == RADDLE_COSINE)
        RD_TRY(add_transform(in, (rd_transform_spec){.kind = RD_NORMALISE, .dim_out = in->dim}));
    for (bool found = true; found;) RD_TRY(take_transform(in, &found));
    bool has_comma = false;
    RD_TRY(take_body(in, &has_comma));
    if (has_comma) RD_TRY(take_refiner(in));
    if (has_comma && !recipe->has_refiner && !take_id_map(in)) return expected(in, "RFlat, Refine or IDMap");
    if (recipe->has_refiner && take(in, ",") && !take_id_map(in)) return expected(in, "IDMap");
    if (recipe->metric == RADDLE_COSINE && !recipe->has_refiner && ends_whitened(recipe))
        return refuse(in, "%s", "products of whitened vectors are no cosines; put L2norm after PCAW, or add RFlat");
    if (recipe->codec.kind != RD_RABITQ || ends_rotated(recipe)) return RADDLE_OK;
    return add_transform(in, (rd_transform_spec){.kind = RD_ROTATE, .dim_out = in->dim});
}

static raddle_status take_binary_index(reader *in) {
    in->recipe->codec = (rd_codec_spec){.kind = RD_SCALAR, .dim = in->dim, .fields = in->dim, .bits = 1};
    (void)take(in, "B");
    if (take(in, "Flat")) return RADDLE_OK;
    if (!take(in, "IVF")) return expected(in, "Flat or IVF, the indexes for binary vectors");
    RD_TRY(take_lists(in));
    return take(in, ",") && !take(in, "Flat") ? expected(in, "Flat") : RADDLE_OK;
}

static raddle_status check_options(const raddle_index_options *options) {
    if (options->dim == 0 || options->dim > RADDLE_MAX_DIM)
        return rd_fail(RADDLE_INVALID, "the dimension is %" PRIu32 "; it must be from 1 to %d", options->dim,
                       RADDLE_MAX_DIM);
    if ((unsigned)options->metric > RADDLE_HAMMING)
        return rd_fail(RADDLE_INVALID, "metric %d is unknown", (int)options->metric);
    if ((unsigned)options->storage > RADDLE_I8)
        return rd_fail(RADDLE_INVALID, "storage must be f32, f16, bf16, u8 or i8");
    if (options->metric == RADDLE_HAMMING && options->dim % 8)
        return rd_fail(RADDLE_INVALID, "a binary vector has %" PRIu32 " bits; it needs a multiple of 8", options->dim);
    if (options->factory && strlen(options->factory) > RD_LONGEST_FACTORY)
        return rd_fail(RADDLE_INVALID, "a factory string has at most %d characters", RD_LONGEST_FACTORY);
    return RADDLE_OK;
}

raddle_status rd_recipe_read(const raddle_index_options *options, rd_recipe *out) {
    RD_TRY(check_options(options));
    const bool is_binary = options->metric == RADDLE_HAMMING;
    *out = (rd_recipe){
        .dim = (int32_t)options->dim, .metric = options->metric, .storage = is_binary ? RADDLE_U8 : options->storage};
    const char *text = options->factory ? options->factory : "Flat";
    reader in = {text, text, out, out->dim};
    if (take_id_map(&in) && !take(&in, ",")) return expected(&in, "a comma and an index");
    if (!is_binary && (take(&in, "BFlat") || take(&in, "BIVF")))
        return refuse(&in, "%s", "it is for binary vectors, whose metric is Hamming");
    RD_TRY(is_binary ? take_binary_index(&in) : take_index(&in));
    return *next(&in) ? expected(&in, "nothing") : RADDLE_OK;
}

bool rd_recipe_is_flat(const rd_recipe *recipe) {
    return recipe->transform_count == (recipe->metric == RADDLE_COSINE) && !recipe->lists && !recipe->links &&
           !recipe->has_refiner && recipe->codec.kind == RD_WHOLE && !strstr(recipe->name, "SQ");
}

static bool code_alike(const rd_codec_spec *one, const rd_codec_spec *other) {
    return one->kind == other->kind && one->dim == other->dim && one->fields == other->fields &&
           one->bits == other->bits && one->storage == other->storage && one->by_residual == other->by_residual;
}

bool rd_recipes_store_alike(const rd_recipe *one, const rd_recipe *other) {
    if (one->transform_count != other->transform_count || one->has_refiner != other->has_refiner) return false;
    for (int i = 0; i < one->transform_count; i++) {
        const rd_transform_spec *mine = &one->transforms[i], *theirs = &other->transforms[i];
        if (mine->dim_out != theirs->dim_out || (mine->kind == RD_NORMALISE) != (theirs->kind == RD_NORMALISE))
            return false;
    }
    return one->dim == other->dim && one->metric == other->metric && one->lists == other->lists &&
           code_alike(&one->codec, &other->codec) && (!one->has_refiner || code_alike(&one->refiner, &other->refiner));
}
