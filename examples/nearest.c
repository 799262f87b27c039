/* Finds the named colours nearest to two others, on the best device there is.
 *
 *     cc nearest.c $(pkg-config --cflags --libs raddle) -o nearest */
#include <stdio.h>

#include <raddle/raddle.h>

enum { DIM = 3, COLOURS = 6, QUERIES = 2, K = 2 };

static const char *const names[COLOURS] = {"black", "white", "red", "green", "blue", "yellow"};
static const float colours[COLOURS][DIM] = {{0, 0, 0},   {255, 255, 255}, {255, 0, 0},
                                            {0, 255, 0}, {0, 0, 255},     {255, 255, 0}};
static const float queries[QUERIES][DIM] = {{255, 165, 0}, {0, 0, 128}};

int main(void) {
    int64_t ids[QUERIES][K];
    float distances[QUERIES][K];
    const raddle_array base_array = raddle_host_array(colours, RADDLE_F32, COLOURS, DIM);
    const raddle_array query_array = raddle_host_array(queries, RADDLE_F32, QUERIES, DIM);
    const raddle_array id_array = raddle_host_array(ids, RADDLE_I64, QUERIES, K);
    const raddle_array distance_array = raddle_host_array(distances, RADDLE_F32, QUERIES, K);
    const raddle_index_options options = {.size = sizeof options, .dim = DIM, .metric = RADDLE_L2};

    raddle_device *device = NULL;
    raddle_index *index = NULL;
    raddle_status status = raddle_device_open(NULL, NULL, &device);
    if (status == RADDLE_OK) status = raddle_index_create(device, &options, &index);
    if (status == RADDLE_OK) status = raddle_index_add(index, &base_array, NULL, NULL);
    if (status == RADDLE_OK) status = raddle_index_search(index, &query_array, K, &id_array, &distance_array, NULL);

    if (status != RADDLE_OK) (void)fprintf(stderr, "nearest: %s\n", raddle_last_error());
    else
        for (int q = 0; q < QUERIES; q++)
            for (int i = 0; i < K; i++) printf("query %d: %s at %g\n", q, names[ids[q][i]], distances[q][i]);

    raddle_index_free(index);
    raddle_device_close(device);
    return status != RADDLE_OK;
}
