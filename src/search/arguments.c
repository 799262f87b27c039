#include "search/arguments.h"

#include <math.h>

#include "base/array.h"
#include "base/error.h"
#include "search/import.h"

raddle_status rd_read_vectors(const rd_recipe *recipe, const raddle_device *device, const raddle_array *given,
                              const char *what, raddle_array *out) {
    RD_TRY(rd_read_rows(device, given, what, out));
    const bool is_binary = recipe->metric == RADDLE_HAMMING;
    if (is_binary && out->type != RADDLE_U8)
        return rd_fail(RADDLE_INVALID, "the %s are %s; binary vectors must be u8, with 8 bits to a column", what,
                       raddle_type_name(out->type));
    if (out->columns == rd_columns_of(recipe)) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "the dimensions differ: the %s have %" PRId64 " %s and the index has %d", what,
                   out->columns, is_binary ? "bytes" : "components", (int)rd_columns_of(recipe));
}

raddle_status rd_read_ids(const raddle_array *given, int64_t count, raddle_array *out) {
    RD_TRY(rd_array_read_shaped(given, "ids", count, 1, out));
    if (out->type == RADDLE_I64 || out->type == RADDLE_I32) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "the ids are %s; they must be i64 or i32", raddle_type_name(out->type));
}

raddle_status rd_read_centroids(const rd_recipe *recipe, const raddle_array *given, raddle_array *out) {
    if (!recipe->lists) return rd_fail(RADDLE_INVALID, "index \"%s\" has no lists, and so no centroids", recipe->name);
    return rd_array_read_result(given, "centroids", RADDLE_F32, recipe->lists, recipe->codec.dim, out);
}

raddle_status rd_read_settings(const raddle_search_settings *given, raddle_search_settings *out) {
    RD_TRY(rd_read_sized_reserved(out, sizeof *out, given, "raddle_search_settings"));
    if (out->probes < 0) return rd_fail(RADDLE_INVALID, "probes is %" PRId64 "; it must not be negative", out->probes);
    if (out->breadth < 0)
        return rd_fail(RADDLE_INVALID, "breadth is %" PRId64 "; it must not be negative", out->breadth);
    if (out->refine_factor == 0 || (out->refine_factor >= 1 && isfinite(out->refine_factor))) return RADDLE_OK;
    return rd_fail(RADDLE_INVALID, "refine_factor is %g; it must be finite and at least 1", out->refine_factor);
}
