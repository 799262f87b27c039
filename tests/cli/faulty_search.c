/* Linked into a copy of the program, to show that its checks can fail. It spoils the last result of every search but a
 * plain one, in the way that $FAULT names. */
#include <math.h>
#include <stdlib.h>
#include <string.h>

#include <raddle/raddle.h>

__typeof__(raddle_index_search) __real_raddle_index_search, __wrap_raddle_index_search;

raddle_status __wrap_raddle_index_search(const raddle_index *index, const raddle_array *queries, int64_t k,
                                         const raddle_array *ids, const raddle_array *distances,
                                         const raddle_search_options *options) {
    raddle_index_info info = {.size = sizeof info};
    const raddle_status status = __real_raddle_index_search(index, queries, k, ids, distances, options);
    const char *fault = getenv("FAULT");
    if (status != RADDLE_OK || !fault || raddle_index_describe(index, &info) != RADDLE_OK ||
        strcmp(info.variant, "plain") == 0)
        return status;
    int64_t *id = (int64_t *)ids->data + queries->rows * k - 1;
    float *distance = (float *)distances->data + queries->rows * k - 1;
    if (strcmp(fault, "id") == 0) *id ^= 1;
    if (strcmp(fault, "distance") == 0) *distance = nextafterf(*distance, INFINITY);
    if (strcmp(fault, "padding") == 0) *id = RADDLE_NO_ID;
    return status;
}
