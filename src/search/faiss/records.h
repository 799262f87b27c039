/* The kinds of record in Faiss's files. Each is read and written in one source file, so its layout is in one place.
 *
 * A reader comes after the record's header, and fills its part of an rd_contents, whose recipe is then a draft with
 * no name. What it allocates is the caller's to free, even if it fails. A record inside another, such as a coarse
 * quantiser, passes through an rd_contents of its own. */
#ifndef RD_SEARCH_FAISS_RECORDS_H
#define RD_SEARCH_FAISS_RECORDS_H

#include "search/contents.h"
#include "search/faiss/stream.h"

#define RD_FAISS_NO_LINK UINT32_MAX

/* The order in which rows are written: Faiss knows a vector by its place. NULL arrays keep the contents' order. */
typedef struct {
    int64_t *rows;   /* at each place */
    int64_t *places; /* of each row */
} rd_faiss_order;

static inline int64_t rd_row_at(const rd_faiss_order *order, int64_t place) {
    return order->rows ? order->rows[place] : place;
}

static inline int64_t rd_place_of(const rd_faiss_order *order, int64_t row) {
    return order->places ? order->places[row] : row;
}

static inline rd_faiss_header rd_faiss_header_of(const rd_contents *contents, int32_t dim) {
    return (rd_faiss_header){
        .dim = dim, .count = contents->count, .is_trained = contents->is_trained, .metric = contents->recipe.metric};
}

static inline rd_codec_spec rd_faiss_flat_codec(int32_t dim, raddle_metric metric) {
    const bool is_binary = metric == RADDLE_HAMMING;
    return (rd_codec_spec){
        .kind = is_binary ? RD_SCALAR : RD_WHOLE, .dim = dim, .fields = dim, .bits = is_binary ? 1 : 8};
}

static inline bool rd_faiss_is_flat(const rd_codec_spec *codec) {
    return codec->kind == RD_WHOLE ? codec->storage == RADDLE_F32 : codec->kind == RD_SCALAR && codec->bits == 1;
}

/* codecs.c: the two kinds of quantiser, and indexes that are one array of codes. */
raddle_status rd_faiss_read_scalar(rd_faiss_input *in, const rd_faiss_header *header, rd_contents *out);
raddle_status rd_faiss_read_product(rd_faiss_input *in, const rd_faiss_header *header, rd_contents *out);
raddle_status rd_faiss_read_codes(rd_faiss_input *in, const char *role, const rd_faiss_header *header,
                                  rd_contents *out);
void rd_faiss_write_scalar(rd_faiss_output *out, const rd_contents *contents);
void rd_faiss_write_product(rd_faiss_output *out, const rd_contents *contents);
void rd_faiss_write_code(rd_faiss_output *out, const rd_contents *contents, int64_t row);
void rd_faiss_write_codes(rd_faiss_output *out, const rd_contents *contents, const rd_faiss_order *order);

/* blocks.c: fast scan's layout, in which the 4-bit fields of `block_rows` rows are interleaved. */
enum { RD_FAISS_BLOCK_ROWS = 32 };
raddle_status rd_faiss_check_blocks(const rd_faiss_input *in, const rd_codec_spec *codec, int64_t block_rows,
                                    int64_t even_fields);
int64_t rd_faiss_block_bytes(const rd_codec_spec *codec, int64_t block_rows);
raddle_status rd_faiss_take_blocks(rd_faiss_input *in, const rd_codec_spec *codec, int64_t block_rows, int64_t count,
                                   uint8_t *codes);
/* Writes the codes of `count` rows: those listed, or the first if `rows` is NULL. */
void rd_faiss_write_blocks(rd_faiss_output *out, const rd_contents *contents, const int64_t *rows, int64_t count);

/* decode.c: the vector for which a row's code stands, less its centroid if it is a residual. */
void rd_faiss_decode(const rd_contents *contents, int64_t row, float *vector);

/* graphs.c: an array of codes, with or without HNSW around it. Linking a graph reports to `progress`. */
raddle_status rd_faiss_read_rows(rd_faiss_input *in, const char *role, const rd_faiss_header *header, rd_contents *out);
void rd_faiss_write_rows(rd_faiss_output *out, raddle_device *device, const rd_contents *contents,
                         const rd_faiss_order *order, const rd_progress *progress);

/* levels.c: gives each of the first `count` of `rows` up to `degree` links, to others by their place in `rows`, such
 * that a greedy walk from the first finds its way. The rows are in random order. */
raddle_status rd_faiss_link_level(raddle_device *device, const rd_contents *contents, const int64_t *rows,
                                  int64_t count, int32_t degree, const rd_progress *progress, uint32_t *links);

/* lists.c: IVF. `ids` is what the lists call each row; NULL for its number. */
raddle_status rd_faiss_read_lists(rd_faiss_input *in, const rd_faiss_header *header, rd_contents *out);
void rd_faiss_write_lists(rd_faiss_output *out, raddle_device *device, const rd_contents *contents, const int64_t *ids,
                          const rd_progress *progress);

/* transforms.c: what follows the header of IxPT. Reading appends to the recipe's transforms, and moves `dim` on. */
raddle_status rd_faiss_read_transforms(rd_faiss_input *in, int32_t *dim, rd_contents *out);
void rd_faiss_write_transforms(rd_faiss_output *out, const rd_contents *contents, int count);

/* name.c: turns a draft into the recipe that its factory string gives. `id_map` is "IDMap", "IDMap2" or NULL. */
raddle_status rd_faiss_name(const rd_faiss_input *in, const char *id_map, rd_recipe *recipe);

#endif
