/* Scalar and product quantisers, and the indexes that are one array of codes. */
#include "base/memory.h"
#include "base/sizes.h"
#include "search/faiss/records.h"

/* Faiss's types of scalar quantiser, by their numbers. */
enum { SQ8, SQ4, SQ8_UNIFORM, SQ4_UNIFORM, SQ_FP16, SQ8_DIRECT, SQ6, SQ_BF16, SQ8_DIRECT_SIGNED, SCALAR_TYPES };

enum { SIGN_BIT = 0x80, SIGNS_A_PIECE = 256 };

/* The minimum with which codes decode to whole numbers: a code stands for the middle of its step. */
static float least_of_bytes(bool is_signed) { return is_signed ? -128.5F : -0.5F; }

static raddle_status spread_range(int32_t dim, float minimum, float span, float **parameters) {
    *parameters = rd_allocate(2 * (int64_t)dim, sizeof **parameters);
    if (!*parameters) return RADDLE_NO_MEMORY;
    for (int32_t j = 0; j < dim; j++) (*parameters)[j] = minimum, (*parameters)[dim + j] = span;
    return RADDLE_OK;
}

static raddle_status read_ranges(const rd_faiss_input *in, int32_t type, int32_t dim, rd_faiss_array ranges,
                                 float **parameters) {
    if (type == SQ8_DIRECT || type == SQ8_DIRECT_SIGNED)
        return spread_range(dim, least_of_bytes(type == SQ8_DIRECT_SIGNED), UINT8_MAX, parameters);
    if (type != SQ8_UNIFORM && type != SQ4_UNIFORM)
        return rd_faiss_copy_floats(in, "minima and spans", ranges, 2 * (int64_t)dim, parameters);
    float *shared = NULL;
    raddle_status status = rd_faiss_copy_floats(in, "minima and spans", ranges, 2, &shared);
    if (status == RADDLE_OK) status = spread_range(dim, shared[0], shared[1], parameters);
    free(shared);
    return status;
}

raddle_status rd_faiss_read_scalar(rd_faiss_input *in, const rd_faiss_header *header, rd_contents *out) {
    const int32_t type = rd_take_i32(in);
    if (type < 0 || type >= SCALAR_TYPES)
        return rd_faiss_refuse(in, "whose scalar quantiser has type %d; it takes types 0 to %d", (int)type,
                               SCALAR_TYPES - 1);
    (void)rd_take_i32(in), (void)rd_take_f32(in); /* how the ranges were learnt */
    const int64_t dim = rd_take_i64(in), code_bytes = rd_take_i64(in);
    rd_codec_spec *codec = &out->recipe.codec;
    *codec = rd_faiss_flat_codec(header->dim, RADDLE_L2);
    if (type == SQ_FP16 || type == SQ_BF16) codec->storage = type == SQ_FP16 ? RADDLE_F16 : RADDLE_BF16;
    else codec->kind = RD_SCALAR, codec->bits = type == SQ4 || type == SQ4_UNIFORM ? 4 : type == SQ6 ? 6 : 8;
    if (dim != header->dim || code_bytes != rd_code_bytes(codec))
        return rd_faiss_damaged(in, "its scalar quantiser has dimension %" PRId64 " and codes of %" PRId64 " bytes",
                                dim, code_bytes);
    rd_faiss_array ranges;
    RD_TRY(rd_take_array(in, "minima and spans", RD_ANY_COUNT, sizeof(float), &ranges));
    if (codec->kind == RD_WHOLE || !header->is_trained) return RADDLE_OK;
    return read_ranges(in, type, header->dim, ranges, &out->body.parameters);
}

/* Faiss's direct types would cut queries to bytes too, so bytes are written as steps of 1. */
static int32_t scalar_type(const rd_codec_spec *codec) {
    static const int32_t of_whole[] = {
        [RADDLE_F16] = SQ_FP16, [RADDLE_BF16] = SQ_BF16, [RADDLE_U8] = SQ8_UNIFORM, [RADDLE_I8] = SQ8_UNIFORM};
    if (codec->kind == RD_WHOLE) return of_whole[codec->storage];
    return codec->bits == 4 ? SQ4 : codec->bits == 6 ? SQ6 : SQ8;
}

void rd_faiss_write_scalar(rd_faiss_output *out, const rd_contents *contents) {
    const rd_codec_spec *codec = &contents->recipe.codec;
    rd_put_i32(out, scalar_type(codec));
    rd_put_i32(out, 0), rd_put_f32(out, 0); /* ranges run from the least value to the greatest */
    rd_put_i64(out, codec->dim);
    rd_put_i64(out, rd_code_bytes(codec));
    const float range[] = {least_of_bytes(codec->storage == RADDLE_I8), UINT8_MAX};
    if (scalar_type(codec) == SQ8_UNIFORM) rd_put_array(out, range, RD_COUNT(range), sizeof *range);
    else rd_put_array(out, contents->body.parameters, rd_codec_parameter_count(codec), sizeof(float));
}

raddle_status rd_faiss_read_product(rd_faiss_input *in, const rd_faiss_header *header, rd_contents *out) {
    const int64_t dim = rd_take_i64(in), parts = rd_take_i64(in), bits = rd_take_i64(in);
    if (dim != header->dim || parts < 1 || dim % parts)
        return rd_faiss_damaged(in, "its product quantiser has dimension %" PRId64 " and %" PRId64 " parts", dim,
                                parts);
    if (bits < 1 || bits > RD_MOST_PRODUCT_BITS)
        return rd_faiss_refuse(in, "whose product quantiser has %" PRId64 " bits a part; it takes 1 to %d", bits,
                               RD_MOST_PRODUCT_BITS);
    rd_codec_spec *codec = &out->recipe.codec;
    *codec = (rd_codec_spec){.kind = RD_PRODUCT, .dim = header->dim, .fields = (int32_t)parts, .bits = (int32_t)bits};
    rd_faiss_array codebook;
    RD_TRY(rd_take_array(in, "codebook values", rd_codec_parameter_count(codec), sizeof(float), &codebook));
    return rd_faiss_copy_floats(in, "codebook values", codebook, codebook.count, &out->body.parameters);
}

void rd_faiss_write_product(rd_faiss_output *out, const rd_contents *contents) {
    const rd_codec_spec *codec = &contents->recipe.codec;
    const int64_t count = rd_codec_parameter_count(codec);
    rd_put_i64(out, codec->dim);
    rd_put_i64(out, codec->fields);
    rd_put_i64(out, codec->bits);
    rd_put_i64(out, count);
    if (contents->body.parameters) rd_put_bytes(out, contents->body.parameters, count * (int64_t)sizeof(float));
    else
        for (int64_t i = 0; i < count; i++) rd_put_f32(out, 0);
}

static raddle_status allocate_codes(const rd_faiss_input *in, rd_contents *out) {
    const int64_t code_bytes = rd_code_bytes(&out->recipe.codec);
    RD_TRY(rd_faiss_check_room(in, "vectors", out->count, code_bytes));
    out->body.codes = rd_allocate(out->count, code_bytes);
    return out->body.codes ? RADDLE_OK : RADDLE_NO_MEMORY;
}

/* The size of what the array of codes counts. */
static int64_t element_bytes(const rd_codec_spec *codec) {
    return codec->kind == RD_WHOLE && codec->storage == RADDLE_F32 ? (int64_t)sizeof(float) : 1;
}

static raddle_status read_array_of_codes(rd_faiss_input *in, rd_contents *out) {
    const int64_t bytes = out->count * rd_code_bytes(&out->recipe.codec), size = element_bytes(&out->recipe.codec);
    rd_faiss_array codes;
    RD_TRY(allocate_codes(in, out));
    RD_TRY(rd_take_array(in, size == 1 ? "bytes of codes" : "components", bytes / size, size, &codes));
    memcpy(out->body.codes, codes.data, (size_t)bytes);
    return RADDLE_OK;
}

static raddle_status read_search_type(rd_faiss_input *in) {
    const int32_t type = rd_take_i32(in);
    (void)rd_take_u8(in), (void)rd_take_i32(in); /* settings of the other types */
    if (type == 0) return RADDLE_OK;
    return rd_faiss_refuse(in, "that compares codes with codes (search_type is %d); set that to 0 first", (int)type);
}

static raddle_status read_fast_scan(rd_faiss_input *in, rd_contents *out) {
    (void)rd_take_i32(in); /* which of Faiss's routines to use */
    const int32_t block_rows = rd_take_i32(in);
    (void)rd_take_i32(in), (void)rd_take_i64(in); /* queries in a batch, and the count in whole blocks */
    out->recipe.codec.is_fast_scan = true;
    RD_TRY(rd_faiss_check_blocks(in, &out->recipe.codec, block_rows, rd_take_i64(in)));
    RD_TRY(allocate_codes(in, out));
    return rd_faiss_take_blocks(in, &out->recipe.codec, block_rows, out->count, out->body.codes);
}

raddle_status rd_faiss_read_codes(rd_faiss_input *in, const char *role, const rd_faiss_header *header,
                                  rd_contents *out) {
    const rd_faiss_tag tag = header->tag;
    out->count = header->count;
    out->recipe.metric = header->metric;
    out->is_trained &= header->is_trained;
    if (rd_tag_is_among(tag, RD_FLAT_TAGS)) {
        out->recipe.codec = rd_faiss_flat_codec(header->dim, header->metric);
        return read_array_of_codes(in, out);
    }
    if (rd_tag_is(tag, "IxSQ")) {
        RD_TRY(rd_faiss_read_scalar(in, header, out));
        return read_array_of_codes(in, out);
    }
    if (!rd_tag_is_among(tag, RD_CODED_TAGS)) return rd_faiss_refuse_tag(in, role, tag);
    RD_TRY(rd_faiss_read_product(in, header, out));
    if (rd_tag_is(tag, "IPfs")) return read_fast_scan(in, out);
    RD_TRY(read_array_of_codes(in, out));
    return read_search_type(in);
}

void rd_faiss_write_code(rd_faiss_output *out, const rd_contents *contents, int64_t row) {
    const rd_codec_spec *codec = &contents->recipe.codec;
    const int64_t bytes = rd_code_bytes(codec);
    const uint8_t *code = contents->body.codes + row * bytes;
    if (codec->kind != RD_WHOLE || codec->storage != RADDLE_I8) {
        rd_put_bytes(out, code, bytes);
        return;
    }
    for (int64_t first = 0; first < bytes; first += SIGNS_A_PIECE) { /* a code is the value plus 128 */
        uint8_t piece[SIGNS_A_PIECE];
        const int64_t length = rd_min(SIGNS_A_PIECE, bytes - first);
        for (int64_t j = 0; j < length; j++) piece[j] = code[first + j] ^ SIGN_BIT;
        rd_put_bytes(out, piece, length);
    }
}

static void write_array_of_codes(rd_faiss_output *out, const rd_contents *contents, const rd_faiss_order *order) {
    const rd_codec_spec *codec = &contents->recipe.codec;
    rd_put_i64(out, contents->count * rd_code_bytes(codec) / element_bytes(codec));
    for (int64_t place = 0; place < contents->count; place++)
        rd_faiss_write_code(out, contents, rd_row_at(order, place));
}

static void write_fast_scan(rd_faiss_output *out, const rd_contents *contents, const rd_faiss_order *order) {
    rd_put_i32(out, 0); /* Faiss chooses the routine */
    rd_put_i32(out, RD_FAISS_BLOCK_ROWS);
    rd_put_i32(out, 0); /* and the batch */
    rd_put_i64(out, rd_round_up(contents->count, RD_FAISS_BLOCK_ROWS));
    rd_put_i64(out, rd_round_up(contents->recipe.codec.fields, 2));
    rd_faiss_write_blocks(out, contents, order->rows, contents->count);
}

void rd_faiss_write_codes(rd_faiss_output *out, const rd_contents *contents, const rd_faiss_order *order) {
    const rd_codec_spec *codec = &contents->recipe.codec;
    rd_faiss_header header = rd_faiss_header_of(contents, codec->dim);
    if (rd_faiss_is_flat(codec)) {
        header.is_trained = true;
        rd_put_header(out,
                      header.metric == RADDLE_HAMMING ? "IBxF"
                      : header.metric == RADDLE_L2    ? "IxF2"
                                                      : "IxFI",
                      &header);
        write_array_of_codes(out, contents, order);
    } else if (codec->kind != RD_PRODUCT) {
        rd_put_header(out, "IxSQ", &header);
        rd_faiss_write_scalar(out, contents);
        write_array_of_codes(out, contents, order);
    } else if (codec->is_fast_scan) {
        rd_put_header(out, "IPfs", &header);
        rd_faiss_write_product(out, contents);
        write_fast_scan(out, contents, order);
    } else {
        rd_put_header(out, "IxPq", &header);
        rd_faiss_write_product(out, contents);
        write_array_of_codes(out, contents, order);
        rd_put_i32(out, 0), rd_put_u8(out, false);        /* search by tables */
        rd_put_i32(out, codec->fields * codec->bits + 1); /* a Hamming filter that passes everything */
    }
}
