/* Builds whichever index finds 95% of the true neighbours soonest, saves it, and searches the saved file.
 *
 *     cc approximate.c $(pkg-config --cflags --libs raddle) -o approximate
 *     ./approximate base.npy queries.npy base.raddle */
#include <inttypes.h>
#include <stdio.h>

#include <raddle/raddle.h>

enum { K = 3 };

static raddle_status build(raddle_device *device, const raddle_array *vectors, const char *path) {
    const raddle_index_options kind = {.size = sizeof kind, .dim = (uint32_t)vectors->columns, .factory = "Auto"};
    const raddle_build_options aims = {.size = sizeof aims, .recall = 0.95, .k = K};
    raddle_index *index = NULL;
    raddle_status status = raddle_index_build(device, &kind, vectors, NULL, &aims, &index);
    if (status == RADDLE_OK) status = raddle_index_save(index, path, NULL);
    raddle_index_free(index);
    return status;
}

/* The file holds the settings that were chosen, so a search needs none. */
static raddle_status search(raddle_device *device, const char *path, const raddle_array *queries) {
    int64_t ids[K];
    const raddle_array id_array = raddle_host_array(ids, RADDLE_I64, 1, K);
    const raddle_array first_query =
        raddle_host_array(queries->data, queries->type, queries->rows > 0, queries->columns);
    raddle_index *index = NULL;
    raddle_index_info info = {.size = sizeof info};
    raddle_status status = raddle_index_open(device, path, NULL, &index);
    if (status == RADDLE_OK) status = raddle_index_describe(index, &info);
    if (status == RADDLE_OK) status = raddle_index_search(index, &first_query, K, &id_array, NULL, NULL);
    if (status == RADDLE_OK)
        printf("%s finds %" PRId64 ", %" PRId64 " and %" PRId64 " for the first query\n", info.factory, ids[0], ids[1],
               ids[2]);
    raddle_index_free(index);
    return status;
}

int main(int count, char **arguments) {
    if (count != 4) {
        (void)fputs("Usage: approximate BASE QUERIES INDEX\n", stderr);
        return 2;
    }
    raddle_device *device = NULL;
    raddle_vector_file *base = NULL, *queries = NULL;
    raddle_status status = raddle_device_open(NULL, NULL, &device);
    if (status == RADDLE_OK) status = raddle_vector_file_open(arguments[1], NULL, &base);
    if (status == RADDLE_OK) status = raddle_vector_file_open(arguments[2], NULL, &queries);
    if (status == RADDLE_OK) status = build(device, raddle_vector_file_describe(base)->vectors, arguments[3]);
    if (status == RADDLE_OK) status = search(device, arguments[3], raddle_vector_file_describe(queries)->vectors);
    if (status != RADDLE_OK) (void)fprintf(stderr, "approximate: %s\n", raddle_last_error());

    raddle_vector_file_close(queries);
    raddle_vector_file_close(base);
    raddle_device_close(device);
    return status != RADDLE_OK;
}
