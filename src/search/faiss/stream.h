/* The fields of which Faiss's files are made. They are little-endian and have no alignment. */
#ifndef RD_SEARCH_FAISS_STREAM_H
#define RD_SEARCH_FAISS_STREAM_H

#include <string.h>

#include <raddle/search.h>

#include "base/progress.h"
#include "io/file.h"
#include "io/output.h"

enum { RD_FAISS_INNER_PRODUCT = 0, RD_FAISS_L2 = 1, RD_FAISS_TAG_BYTES = 4 };

/* Fit to print. */
typedef struct {
    char text[RD_FAISS_TAG_BYTES + 1];
} rd_faiss_tag;

static inline bool rd_tag_is(rd_faiss_tag tag, const char *text) { return strcmp(tag.text, text) == 0; }
static inline bool rd_tag_is_among(rd_faiss_tag tag, const char *tags) { return strstr(tags, tag.text); }

/* The indexes that are read. */
#define RD_ID_MAP_TAGS "IxMp IxM2 IBMp IBM2 "
#define RD_WRAPPER_TAGS "IxRF IxPT "
#define RD_LISTS_TAGS "IwFl IwSq IwPQ IwPf IBwF "
#define RD_GRAPH_TAGS "IHNf IHNs IHNp IH00 IHNc IHc2 IBHf "
#define RD_FLAT_TAGS "IxF2 IxFI IxFl IBxF "
#define RD_CODED_TAGS "IxSQ IxPq IPfs "

/* How the record of every index begins. */
typedef struct {
    rd_faiss_tag tag;
    int32_t dim;
    int64_t count;
    bool is_trained;
    raddle_metric metric;
} rd_faiss_header;

/* Past the end of the file every number reads as 0, and every failure is reported as a cut. */
typedef struct {
    const char *path;
    const rd_bytes *file;
    int64_t at;
    bool is_cut;
} rd_faiss_input;

/* Elements where they lie in the file. */
typedef struct {
    const uint8_t *data;
    int64_t count;
} rd_faiss_array;

#define RD_ANY_COUNT (-1)

#define rd_faiss_fail(in, status, format, ...)                                                                         \
    ((in)->is_cut ? rd_fail(RADDLE_BAD_FILE, "%s: this Faiss index is cut off: it ends after %" PRId64 " bytes",       \
                            (in)->path, (in)->file->size)                                                              \
                  : rd_fail(status, "%s: " format, (in)->path, __VA_ARGS__))
#define rd_faiss_damaged(in, ...) rd_faiss_fail(in, RADDLE_BAD_FILE, "this Faiss index is damaged: " __VA_ARGS__)
#define rd_faiss_refuse(in, ...) rd_faiss_fail(in, RADDLE_UNAVAILABLE, "Raddle cannot read a Faiss index " __VA_ARGS__)

/* Refuses the record that `tag` begins. `role` says what was expected there. */
raddle_status rd_faiss_refuse_tag(const rd_faiss_input *in, const char *role, rd_faiss_tag tag);

void rd_take_bytes(rd_faiss_input *in, void *to, int64_t bytes);
uint8_t rd_take_u8(rd_faiss_input *in);
int32_t rd_take_i32(rd_faiss_input *in);
int64_t rd_take_i64(rd_faiss_input *in);
float rd_take_f32(rd_faiss_input *in);
rd_faiss_tag rd_take_tag(rd_faiss_input *in);
raddle_status rd_take_header(rd_faiss_input *in, const char *role, rd_faiss_header *out);

/* The header of a record inside another, which has `count` vectors (or RD_ANY_COUNT) of `dim` components. */
raddle_status rd_take_inner_header(rd_faiss_input *in, const char *role, int32_t dim, int64_t count,
                                   rd_faiss_header *out);

/* Fails unless `count` elements of `size` bytes fit in the rest of the file. `what` names them in the plural. */
raddle_status rd_faiss_check_room(const rd_faiss_input *in, const char *what, int64_t count, int64_t size);

/* Elements whose count is known, and those that follow their count, which must be `count` unless that is any. */
raddle_status rd_take_elements(rd_faiss_input *in, const char *what, int64_t count, int64_t size, rd_faiss_array *out);
raddle_status rd_take_array(rd_faiss_input *in, const char *what, int64_t count, int64_t size, rd_faiss_array *out);

raddle_status rd_faiss_check_finite(const rd_faiss_input *in, const char *what, const float *values, int64_t count);

/* Allocates a copy of the first `count` floats, which must be there and be finite. */
raddle_status rd_faiss_copy_floats(const rd_faiss_input *in, const char *what, rd_faiss_array from, int64_t count,
                                   float **out);

static inline int32_t rd_i32_at(rd_faiss_array array, int64_t i) {
    int32_t value;
    memcpy(&value, array.data + i * (int64_t)sizeof value, sizeof value);
    return value;
}

static inline int64_t rd_i64_at(rd_faiss_array array, int64_t i) {
    int64_t value;
    memcpy(&value, array.data + i * (int64_t)sizeof value, sizeof value);
    return value;
}

/* The first failure is kept in `status`, and nothing is written after it. */
typedef struct {
    rd_output *file;
    raddle_status status;
    rd_progress progress;
    int64_t written, expected;
} rd_faiss_output;

void rd_put_bytes(rd_faiss_output *out, const void *data, int64_t bytes);
void rd_put_u8(rd_faiss_output *out, uint8_t value);
void rd_put_i32(rd_faiss_output *out, int32_t value);
void rd_put_i64(rd_faiss_output *out, int64_t value);
void rd_put_f32(rd_faiss_output *out, float value);
void rd_put_tag(rd_faiss_output *out, const char *tag);

/* The count and the elements. NULL is an empty array. */
void rd_put_array(rd_faiss_output *out, const void *data, int64_t count, int64_t size);

/* The header's own tag is not used. */
void rd_put_header(rd_faiss_output *out, const char *tag, const rd_faiss_header *header);

#endif
