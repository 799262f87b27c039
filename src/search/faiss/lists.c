/* IVF: the coarse quantiser, the codec and the inverted lists. */
#include <math.h>

#include "base/memory.h"
#include "base/sizes.h"
#include "search/faiss/records.h"

enum { NO_DIRECT_MAP, DIRECT_MAP_ARRAY, DIRECT_MAP_HASH };

/* L2 and the inner product put such centroids in the same order. */
static bool have_one_length(const float *centroids, int64_t count, int64_t dim) {
    double least = INFINITY, most = 0;
    for (int64_t i = 0; i < count; i++) {
        double square = 0;
        for (int64_t j = i * dim; j < (i + 1) * dim; j++) square += (double)centroids[j] * centroids[j];
        least = fmin(least, square), most = fmax(most, square);
    }
    return most - least <= 1e-5 * most;
}

static raddle_status read_centroids(rd_faiss_input *in, const rd_faiss_header *header, rd_contents *coarse,
                                    rd_contents *out) {
    const char *role = "coarse quantiser";
    const int64_t lists = out->recipe.lists, dim = header->dim;
    rd_faiss_header inner;
    RD_TRY(rd_take_inner_header(in, role, header->dim, header->is_trained ? lists : RD_ANY_COUNT, &inner));
    RD_TRY(rd_faiss_read_rows(in, role, &inner, coarse));
    if (coarse->recipe.codec.kind == RD_PRODUCT) return rd_faiss_refuse_tag(in, role, inner.tag);
    out->recipe.list_links = coarse->recipe.links;
    out->settings.breadth = coarse->settings.breadth;
    if (!header->is_trained) return RADDLE_OK;
    if (!coarse->is_trained) return rd_faiss_damaged(in, "its %s is not trained", role);
    out->centroid_links = coarse->links, coarse->links = NULL;
    out->centroids = rd_allocate(lists * dim, sizeof *out->centroids);
    if (!out->centroids) return RADDLE_NO_MEMORY;
    for (int64_t list = 0; list < lists; list++) rd_faiss_decode(coarse, list, out->centroids + list * dim);
    RD_TRY(rd_faiss_check_finite(in, "centroids", out->centroids, lists * dim));
    const raddle_metric metric = coarse->recipe.metric;
    if (metric == header->metric) return RADDLE_OK;
    if (metric != RADDLE_HAMMING && header->metric != RADDLE_HAMMING && have_one_length(out->centroids, lists, dim))
        return RADDLE_OK;
    return rd_faiss_refuse(in, "whose %s has another metric than its lists", role);
}

static raddle_status skip_direct_map(rd_faiss_input *in) {
    const uint8_t kind = rd_take_u8(in);
    if (kind > DIRECT_MAP_HASH) return rd_faiss_damaged(in, "its direct map is of kind %d", kind);
    rd_faiss_array entries;
    RD_TRY(rd_take_array(in, "entries of the direct map", RD_ANY_COUNT, sizeof(int64_t), &entries));
    if (kind != DIRECT_MAP_HASH) return RADDLE_OK;
    return rd_take_array(in, "entries of the direct map", RD_ANY_COUNT, 2 * sizeof(int64_t), &entries);
}

static raddle_status read_codec(rd_faiss_input *in, const rd_faiss_header *header, int64_t *block_rows,
                                rd_contents *out) {
    rd_codec_spec *codec = &out->recipe.codec;
    *codec = rd_faiss_flat_codec(header->dim, header->metric);
    if (rd_tag_is(header->tag, "IwFl") || rd_tag_is(header->tag, "IBwF")) return RADDLE_OK;
    if (rd_tag_is(header->tag, "IwSq")) {
        RD_TRY(rd_faiss_read_scalar(in, header, out));
        (void)rd_take_i64(in); /* the size of a code, which the lists repeat */
        codec->by_residual = rd_take_u8(in);
        return RADDLE_OK;
    }
    const bool by_residual = rd_take_u8(in), is_fast_scan = rd_tag_is(header->tag, "IwPf");
    int64_t even_fields = 0;
    (void)rd_take_i64(in);
    if (is_fast_scan) {
        *block_rows = rd_take_i32(in);
        even_fields = rd_take_i64(in);
        (void)rd_take_i32(in), (void)rd_take_i64(in); /* which of Faiss's routines to use, and its batch */
    }
    RD_TRY(rd_faiss_read_product(in, header, out));
    codec->by_residual = by_residual, codec->is_fast_scan = is_fast_scan;
    return is_fast_scan ? rd_faiss_check_blocks(in, codec, *block_rows, even_fields) : RADDLE_OK;
}

/* Gives the next rows to a list. */
static raddle_status assign_rows(const rd_faiss_input *in, int64_t list, rd_faiss_array ids, int64_t *filled,
                                 rd_contents *out) {
    if (ids.count > out->count - *filled)
        return rd_faiss_damaged(in, "its lists hold more than its %" PRId64 " vectors", out->count);
    for (int64_t i = 0; i < ids.count; i++, ++*filled)
        out->ids[*filled] = rd_i64_at(ids, i), out->lists[*filled] = (uint32_t)list;
    return RADDLE_OK;
}

static raddle_status read_array_lists(rd_faiss_input *in, int64_t *filled, rd_contents *out) {
    const int64_t code_bytes = rd_code_bytes(&out->recipe.codec), stated = rd_take_i64(in);
    if (stated != code_bytes)
        return rd_faiss_damaged(in, "its lists have codes of %" PRId64 " bytes, not %" PRId64, stated, code_bytes);
    const rd_faiss_tag form = rd_take_tag(in);
    const bool is_sparse = rd_tag_is(form, "sprs"); /* pairs of a list and its size */
    if (!is_sparse && !rd_tag_is(form, "full")) return rd_faiss_refuse_tag(in, "table of lists", form);
    rd_faiss_array sizes, codes, ids;
    RD_TRY(rd_take_array(in, "sizes of lists", is_sparse ? RD_ANY_COUNT : out->recipe.lists, sizeof(int64_t), &sizes));
    for (int64_t i = is_sparse, previous = -1; i < sizes.count; i += 1 + is_sparse) {
        const int64_t list = is_sparse ? rd_i64_at(sizes, i - 1) : i, first = *filled;
        if (list <= previous || list >= out->recipe.lists)
            return rd_faiss_damaged(in, "list number %" PRId64 " is out of order or range", list);
        previous = list;
        RD_TRY(rd_take_elements(in, "codes", rd_i64_at(sizes, i), code_bytes, &codes));
        RD_TRY(rd_take_elements(in, "ids", codes.count, sizeof(int64_t), &ids));
        RD_TRY(assign_rows(in, list, ids, filled, out));
        memcpy(out->body.codes + first * code_bytes, codes.data, (size_t)(codes.count * code_bytes));
    }
    return RADDLE_OK;
}

static raddle_status read_block_lists(rd_faiss_input *in, int64_t block_rows, int64_t *filled, rd_contents *out) {
    const rd_codec_spec *codec = &out->recipe.codec;
    (void)rd_take_i64(in);
    const int64_t rows = rd_take_i64(in), bytes = rd_take_i64(in);
    if (rows != block_rows || bytes != rd_faiss_block_bytes(codec, block_rows))
        return rd_faiss_damaged(in, "its lists have blocks of %" PRId64 " vectors in %" PRId64 " bytes", rows, bytes);
    for (int64_t list = 0; list < out->recipe.lists; list++) {
        uint8_t *codes = out->body.codes + *filled * rd_code_bytes(codec);
        rd_faiss_array ids;
        RD_TRY(rd_take_array(in, "ids", RD_ANY_COUNT, sizeof(int64_t), &ids));
        RD_TRY(assign_rows(in, list, ids, filled, out));
        RD_TRY(rd_faiss_take_blocks(in, codec, block_rows, ids.count, codes));
    }
    return RADDLE_OK;
}

/* `block_rows` is 0 without fast scan. */
static raddle_status read_members(rd_faiss_input *in, int64_t block_rows, rd_contents *out) {
    const rd_faiss_tag tag = rd_take_tag(in);
    const bool is_absent = rd_tag_is(tag, "il00") && out->count == 0;
    if (!is_absent && !rd_tag_is(tag, block_rows ? "ilbl" : "ilar"))
        return rd_faiss_refuse_tag(in, "set of lists", tag);
    const int64_t code_bytes = rd_code_bytes(&out->recipe.codec);
    RD_TRY(rd_faiss_check_room(in, "vectors", out->count, code_bytes + (int64_t)sizeof(int64_t)));
    out->ids = rd_allocate(out->count, sizeof *out->ids);
    out->lists = rd_allocate(out->count, sizeof *out->lists);
    out->body.codes = rd_allocate(out->count, code_bytes);
    if (!out->ids || !out->lists || !out->body.codes) return RADDLE_NO_MEMORY;
    if (is_absent) return RADDLE_OK;
    const int64_t lists = rd_take_i64(in);
    if (lists != out->recipe.lists)
        return rd_faiss_damaged(in, "it has %" PRId64 " lists where %" PRId64 " belong", lists, out->recipe.lists);
    int64_t filled = 0;
    RD_TRY(block_rows ? read_block_lists(in, block_rows, &filled, out) : read_array_lists(in, &filled, out));
    if (filled == out->count) return RADDLE_OK;
    return rd_faiss_damaged(in, "its lists hold %" PRId64 " of its %" PRId64 " vectors", filled, out->count);
}

/* Our whole vectors are never residuals, and the sum of one and its centroid needs more than 16 bits. */
static raddle_status add_centroids(rd_contents *out) {
    const int64_t dim = out->recipe.codec.dim;
    out->recipe.codec.by_residual = false;
    if (out->count == 0) return RADDLE_OK;
    float *vectors = rd_allocate(out->count * dim, sizeof *vectors);
    if (!vectors) return RADDLE_NO_MEMORY;
    for (int64_t row = 0; out->centroids && row < out->count; row++) {
        rd_faiss_decode(out, row, vectors + row * dim);
        for (int64_t j = 0; j < dim; j++) vectors[row * dim + j] += out->centroids[out->lists[row] * dim + j];
    }
    free(out->body.codes);
    out->body.codes = (uint8_t *)vectors;
    out->recipe.codec = rd_faiss_flat_codec((int32_t)dim, out->recipe.metric);
    return RADDLE_OK;
}

raddle_status rd_faiss_read_lists(rd_faiss_input *in, const rd_faiss_header *header, rd_contents *out) {
    const int64_t lists = rd_take_i64(in), probes = rd_take_i64(in);
    if (lists < 1 || lists > RD_MOST_LISTS)
        return rd_faiss_refuse(in, "with %" PRIu64 " lists; it takes 1 to %d", (uint64_t)lists, RD_MOST_LISTS);
    out->count = header->count;
    out->is_trained &= header->is_trained;
    out->recipe.metric = header->metric;
    out->recipe.lists = lists;
    out->settings.probes = probes < 0 ? lists : rd_clamp(probes, 1, lists);
    rd_contents coarse = {.is_trained = true};
    const raddle_status status = read_centroids(in, header, &coarse, out);
    rd_contents_free(&coarse);
    RD_TRY(status);
    RD_TRY(skip_direct_map(in));
    int64_t block_rows = 0;
    RD_TRY(read_codec(in, header, &block_rows, out));
    RD_TRY(read_members(in, block_rows, out));
    return out->recipe.codec.kind == RD_WHOLE && out->recipe.codec.by_residual ? add_centroids(out) : RADDLE_OK;
}

static void write_centroids(rd_faiss_output *out, raddle_device *device, const rd_contents *contents,
                            const rd_progress *progress) {
    const rd_recipe *recipe = &contents->recipe;
    rd_contents coarse = {.recipe = {.metric = recipe->metric,
                                     .links = recipe->list_links,
                                     .codec = rd_faiss_flat_codec(recipe->codec.dim, recipe->metric)},
                          .settings = contents->settings,
                          .is_trained = true,
                          .count = contents->is_trained ? recipe->lists : 0,
                          .body.codes = (uint8_t *)contents->centroids,
                          .links = contents->centroid_links};
    uint8_t *bits = NULL;
    if (recipe->metric == RADDLE_HAMMING) {
        coarse.body.codes = bits = rd_allocate(coarse.count, recipe->dim / 8);
        if (!bits) {
            out->status = RADDLE_NO_MEMORY;
            return;
        }
        for (int64_t i = 0; i < coarse.count * recipe->dim; i++)
            bits[i / 8] |= (uint8_t)((contents->centroids[i] > 0.5F) << i % 8);
    }
    rd_faiss_write_rows(out, device, &coarse, &(rd_faiss_order){0}, progress);
    free(bits);
}

static void write_codec(rd_faiss_output *out, const rd_contents *contents) {
    const rd_codec_spec *codec = &contents->recipe.codec;
    if (rd_faiss_is_flat(codec)) return;
    if (codec->kind != RD_PRODUCT) {
        rd_faiss_write_scalar(out, contents);
        rd_put_i64(out, rd_code_bytes(codec));
        rd_put_u8(out, codec->by_residual);
        return;
    }
    rd_put_u8(out, codec->by_residual);
    rd_put_i64(out, rd_code_bytes(codec));
    if (codec->is_fast_scan) {
        rd_put_i32(out, RD_FAISS_BLOCK_ROWS);
        rd_put_i64(out, rd_round_up(codec->fields, 2));
        rd_put_i32(out, 0), rd_put_i64(out, 0); /* Faiss chooses the routine and the batch */
    }
    rd_faiss_write_product(out, contents);
}

/* List l has rows[starts[l]] up to rows[starts[l + 1]]. */
typedef struct {
    int64_t *starts, *rows;
    const int64_t *ids;
} members;

static int64_t size_of(const members *all, int64_t list) { return all->starts[list + 1] - all->starts[list]; }

static void write_ids(rd_faiss_output *out, const members *all, int64_t list) {
    for (int64_t i = all->starts[list]; i < all->starts[list + 1]; i++)
        rd_put_i64(out, all->ids ? all->ids[all->rows[i]] : all->rows[i]);
}

static void write_array_lists(rd_faiss_output *out, const rd_contents *contents, const members *all) {
    const int64_t lists = contents->recipe.lists;
    int64_t used = 0;
    for (int64_t list = 0; list < lists; list++) used += size_of(all, list) > 0;
    const bool is_sparse = used <= lists / 2;
    rd_put_i64(out, rd_code_bytes(&contents->recipe.codec));
    rd_put_tag(out, is_sparse ? "sprs" : "full");
    rd_put_i64(out, is_sparse ? 2 * used : lists);
    for (int64_t list = 0; list < lists; list++) {
        if (is_sparse && size_of(all, list) == 0) continue;
        if (is_sparse) rd_put_i64(out, list);
        rd_put_i64(out, size_of(all, list));
    }
    for (int64_t list = 0; list < lists; list++) {
        for (int64_t i = all->starts[list]; i < all->starts[list + 1]; i++)
            rd_faiss_write_code(out, contents, all->rows[i]);
        write_ids(out, all, list);
    }
}

static void write_block_lists(rd_faiss_output *out, const rd_contents *contents, const members *all) {
    rd_put_i64(out, -1); /* a code has no size of its own */
    rd_put_i64(out, RD_FAISS_BLOCK_ROWS);
    rd_put_i64(out, rd_faiss_block_bytes(&contents->recipe.codec, RD_FAISS_BLOCK_ROWS));
    for (int64_t list = 0; list < contents->recipe.lists; list++) {
        rd_put_i64(out, size_of(all, list));
        write_ids(out, all, list);
        rd_faiss_write_blocks(out, contents, all->rows + all->starts[list], size_of(all, list));
    }
}

static void write_members(rd_faiss_output *out, const rd_contents *contents, const int64_t *ids) {
    const int64_t lists = contents->recipe.lists;
    const bool has_blocks = contents->recipe.codec.is_fast_scan;
    const members all = {rd_allocate(lists + 2, sizeof(int64_t)), rd_allocate(contents->count, sizeof(int64_t)), ids};
    if (all.starts && all.rows) {
        for (int64_t row = 0; row < contents->count; row++) all.starts[contents->lists[row] + 2]++;
        for (int64_t list = 0; list < lists; list++) all.starts[list + 2] += all.starts[list + 1];
        for (int64_t row = 0; row < contents->count; row++) all.rows[all.starts[contents->lists[row] + 1]++] = row;
        rd_put_tag(out, has_blocks ? "ilbl" : "ilar");
        rd_put_i64(out, lists);
        (has_blocks ? write_block_lists : write_array_lists)(out, contents, &all);
    } else out->status = RADDLE_NO_MEMORY;
    free(all.starts);
    free(all.rows);
}

static const char *tag_of(const rd_recipe *recipe) {
    if (rd_faiss_is_flat(&recipe->codec)) return recipe->metric == RADDLE_HAMMING ? "IBwF" : "IwFl";
    return recipe->codec.kind != RD_PRODUCT ? "IwSq" : recipe->codec.is_fast_scan ? "IwPf" : "IwPQ";
}

void rd_faiss_write_lists(rd_faiss_output *out, raddle_device *device, const rd_contents *contents, const int64_t *ids,
                          const rd_progress *progress) {
    const rd_faiss_header header = rd_faiss_header_of(contents, contents->recipe.codec.dim);
    rd_put_header(out, tag_of(&contents->recipe), &header);
    rd_put_i64(out, contents->recipe.lists);
    rd_put_i64(out, rd_clamp(contents->settings.probes, 1, contents->recipe.lists));
    write_centroids(out, device, contents, progress);
    rd_put_u8(out, NO_DIRECT_MAP), rd_put_i64(out, 0);
    write_codec(out, contents);
    write_members(out, contents, ids);
}
