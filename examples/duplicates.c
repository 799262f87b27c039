/* Finds groups of near-duplicate vectors: those that a chain of short steps joins. Range search finds the steps, and
 * the groups are the components of their graph. It prints a line of row numbers for each group of two or more.
 *
 *     cc duplicates.c $(pkg-config --cflags --libs raddle) -o duplicates
 *     ./duplicates embeddings.npy 0.1 */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#include <raddle/raddle.h>

/* The matches of a range search are in CSR form already. Each vector matches itself, and the graph drops that. */
static raddle_status connect(raddle_device *device, const raddle_array *vectors, float step, raddle_graph **graph) {
    const raddle_index_options kind = {.size = sizeof kind, .dim = (uint32_t)vectors->columns, .metric = RADDLE_L2};
    raddle_index *index = NULL;
    raddle_matches *matches = NULL;
    raddle_status status = raddle_index_create(device, &kind, &index);
    if (status == RADDLE_OK) status = raddle_index_add(index, vectors, NULL, NULL);
    if (status == RADDLE_OK) status = raddle_index_search_range(index, vectors, step * step, NULL, &matches);
    if (status == RADDLE_OK) {
        const int64_t *starts = raddle_matches_offsets(matches);
        const raddle_array offsets = raddle_host_array(starts, RADDLE_I64, vectors->rows + 1, 1);
        const raddle_array ids = raddle_host_array(raddle_matches_ids(matches), RADDLE_I64, starts[vectors->rows], 1);
        const raddle_graph_options undirected = {.size = sizeof undirected, .kind = RADDLE_UNDIRECTED};
        status = raddle_graph_from_csr(device, &offsets, &ids, NULL, &undirected, graph);
    }
    raddle_matches_free(matches);
    raddle_index_free(index);
    return status;
}

/* A group is named by its lowest member. `next` is zeroed room, to chain each group's members in rising order. */
static void print_groups(const int64_t *groups, int64_t *next, int64_t rows) {
    for (int64_t row = rows - 1; row >= 0; row--)
        if (groups[row] != row) {
            next[row] = next[groups[row]];
            next[groups[row]] = row;
        }
    for (int64_t row = 0; row < rows; row++) {
        if (groups[row] != row || !next[row]) continue;
        printf("%" PRId64, row);
        for (int64_t member = next[row]; member; member = next[member]) printf(" %" PRId64, member);
        printf("\n");
    }
}

static int report(void) {
    (void)fprintf(stderr, "duplicates: %s\n", raddle_last_error());
    return 1;
}

static int find_groups(raddle_device *device, const raddle_array *vectors, float step) {
    int64_t *groups = calloc(2 * (size_t)vectors->rows + 1, sizeof *groups);
    if (!groups) {
        perror("duplicates");
        return 1;
    }
    const raddle_array values = raddle_host_array(groups, RADDLE_I64, vectors->rows, 1);
    const raddle_graph_task task = {.size = sizeof task, .algorithm = RADDLE_COMPONENTS};
    raddle_graph *graph = NULL;
    raddle_status status = connect(device, vectors, step, &graph);
    if (status == RADDLE_OK) status = raddle_graph_run(graph, &task, &values, NULL, NULL);
    if (status == RADDLE_OK) print_groups(groups, groups + vectors->rows, vectors->rows);
    else report();
    raddle_graph_free(graph);
    free(groups);
    return status != RADDLE_OK;
}

int main(int count, char **arguments) {
    const float step = count == 3 ? strtof(arguments[2], NULL) : 0;
    if (!(step > 0)) {
        (void)fprintf(stderr, "Usage: duplicates VECTORS DISTANCE\n");
        return 2;
    }
    raddle_device *device = NULL;
    raddle_vector_file *file = NULL;
    raddle_status status = raddle_device_open(NULL, NULL, &device);
    if (status == RADDLE_OK) status = raddle_vector_file_open(arguments[1], NULL, &file);
    const int failed =
        status == RADDLE_OK ? find_groups(device, raddle_vector_file_describe(file)->vectors, step) : report();
    raddle_vector_file_close(file);
    raddle_device_close(device);
    return failed;
}
