/* libraddle_mpi against one process that has all the vectors. */
#include <ftw.h>
#include <stdlib.h>
#include <unistd.h>

#include <raddle/mpi.h>

#include "base/sizes.h"
#include "support/harness.h"
#include "support/random.h"

enum { DIM = 8, ROWS = 600, QUERIES = 7, MOST_K = ROWS + 5 };

static int rank, ranks;
static float values[ROWS * DIM];
static char folder[64] = "/tmp/raddle-mpi-XXXXXX";

#define ALL_OK(call)                                                                                                   \
    do {                                                                                                               \
        if ((call) != RADDLE_OK) fail_msg("%s: %s", #call, raddle_mpi_last_error());                                   \
    } while (0)
#define ALL_FAIL(call, status, words)                                                                                  \
    do {                                                                                                               \
        assert_int_equal(call, status);                                                                                \
        if (!strstr(raddle_mpi_last_error(), words)) fail_msg("\"%s\" lacks \"%s\"", raddle_mpi_last_error(), words);  \
    } while (0)

/* Shares are uneven, and the second of three or more is empty. */
static int64_t start_of(int64_t member) {
    if (ranks > 2 && member == 2) member = 1;
    return ROWS * member * member / ranks / ranks;
}

static raddle_array rows_from(int64_t first, int64_t end) {
    return raddle_host_array(values + first * DIM, RADDLE_F32, end - first, DIM);
}
static raddle_array own_rows(void) { return rows_from(start_of(rank), start_of(rank + 1)); }

/* Few different values make many ties, and some distances overflow. */
static void make_tied_vectors(void) {
    uint64_t seed = 1;
    for (int i = 0; i < ROWS * DIM; i++) values[i] = (float)random_below(&seed, 3) - 1;
    values[(int64_t)DIM * 20] = values[(int64_t)DIM * 590] = 3e30F;
    values[(int64_t)DIM * 300] = NAN;
}

static raddle_index_options kind_of(raddle_metric metric, const char *factory) {
    return (raddle_index_options){sizeof(raddle_index_options), DIM, metric, .factory = factory};
}

typedef struct {
    int64_t ids[QUERIES * MOST_K];
    float distances[QUERIES * MOST_K];
} results;

#define RESULTS(to, k)                                                                                                 \
    &(raddle_array){sizeof(raddle_array), RADDLE_I64, (to).ids, QUERIES, k, 0, 0, 0}, &(raddle_array) {                \
        sizeof(raddle_array), RADDLE_F32, (to).distances, QUERIES, k, 0, 0, 0                                          \
    }

static void expect_same_range(const raddle_index *whole, const raddle_mpi_index *shards, float radius) {
    const raddle_array queries = rows_from(0, QUERIES);
    raddle_matches *expected;
    raddle_mpi_matches *found;
    OK(raddle_index_search_range(whole, &queries, radius, NULL, &expected));
    ALL_OK(raddle_mpi_index_search_range(shards, &queries, radius, NULL, &found));
    assert_memory_equal(found->offsets, raddle_matches_offsets(expected), (QUERIES + 1) * sizeof(int64_t));
    assert_true(found->offsets[QUERIES] > QUERIES);
    assert_memory_equal(found->ids, raddle_matches_ids(expected), found->offsets[QUERIES] * sizeof(int64_t));
    assert_memory_equal(found->distances, raddle_matches_distances(expected), found->offsets[QUERIES] * sizeof(float));
    raddle_matches_free(expected);
    raddle_mpi_matches_free(found);
}

static void expect_same_answers(const raddle_index *whole, const raddle_mpi_index *shards, raddle_metric metric) {
    static results expected, found;
    static const int64_t ks[] = {1, 10, MOST_K};
    const raddle_array queries = rows_from(0, QUERIES);
    const raddle_id_set few = {sizeof few, RADDLE_ID_LIST, (const int64_t[]){599, 3, 20, 310, -7}, .count = 5};
    for (int i = 0; i < 2 * RD_COUNT(ks); i++) {
        const raddle_search_options options = {sizeof options, .filter = i % 2 ? &few : NULL};
        OK(raddle_index_search(whole, &queries, ks[i / 2], RESULTS(expected, ks[i / 2]), &options));
        ALL_OK(raddle_mpi_index_search(shards, &queries, ks[i / 2], RESULTS(found, ks[i / 2]), &options));
        assert_memory_equal(&found, &expected, sizeof found);
    }
    expect_same_range(whole, shards, metric == RADDLE_L2 ? 5 : 0.5F);
}

TEST(exact_search_is_that_of_one_process) {
    int64_t ids[ROWS];
    for (int row = 0; row < ROWS; row++)
        ids[row] = row % 2 ? 400 - row / 3 : -2 - row; /* falling, shared and negative */
    make_tied_vectors();
    for (int i = 0; i < 6; i++) {
        const raddle_index_options kind = kind_of(i / 2, NULL);
        const raddle_array all = rows_from(0, ROWS), own = own_rows(),
                           all_ids = raddle_host_array(ids, RADDLE_I64, ROWS, 1),
                           own_ids = raddle_host_array(ids + start_of(rank), RADDLE_I64, own.rows, 1);
        raddle_index *whole;
        raddle_mpi_index *shards;
        OK(raddle_index_build(device, &kind, &all, i % 2 ? &all_ids : NULL, NULL, &whole));
        ALL_OK(raddle_mpi_index_build(MPI_COMM_WORLD, device, &kind, &own, i % 2 ? &own_ids : NULL, NULL, &shards));
        expect_same_answers(whole, shards, kind.metric);
        raddle_mpi_index_free(shards);
        raddle_index_free(whole);
    }
}

static MPI_Comm first_ranks(int count) {
    MPI_Comm some;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_Comm_split(MPI_COMM_WORLD, rank < count ? 0 : MPI_UNDEFINED, rank, &some);
    return some;
}

/* Each save replaces the last, and is made by an index that was itself opened from another number of shards. */
TEST(any_number_of_ranks_opens_any_number_of_shards) {
    make_tied_vectors();
    const raddle_index_options kind = kind_of(RADDLE_L2, NULL);
    const raddle_array all = rows_from(0, ROWS);
    raddle_index *whole;
    OK(raddle_index_build(device, &kind, &all, NULL, NULL, &whole));
    for (int count = 1; count <= ranks; count++)
        for (int openers = 0; openers <= ranks; openers++) {
            MPI_Comm some = first_ranks(openers ? openers : count);
            if (some == MPI_COMM_NULL) continue;
            const raddle_array own =
                rows_from((int64_t)ROWS * rank / count, (int64_t)ROWS * rd_min(rank + 1, count) / count);
            raddle_mpi_index *shards;
            ALL_OK(openers ? raddle_mpi_index_open(some, device, "base", NULL, &shards)
                           : raddle_mpi_index_build(some, device, &kind, &own, NULL, NULL, &shards));
            raddle_index_info info = {.size = sizeof info};
            ALL_OK(raddle_mpi_index_describe(shards, &info));
            assert_int_equal(info.count, ROWS);
            expect_same_answers(whole, shards, RADDLE_L2);
            ALL_OK(raddle_mpi_index_save(shards, "base/", NULL));
            raddle_mpi_index_free(shards);
            MPI_Comm_free(&some);
        }
    raddle_index_free(whole);
}

static int stop_if_last(void *context, double done) {
    (void)context, (void)done;
    return rank == ranks - 1;
}

/* The news of another rank's failure comes meanwhile, and ends the work. */
static int wait_a_moment(void *calls, double done) {
    (void)done;
    assert_true(++*(int *)calls < 4);
    return usleep(200000);
}

TEST(one_rank_fails_for_all) {
    static results found;
    uint64_t seed = 1;
    fill_normal(&seed, values, RD_COUNT(values));
    const bool is_last = rank == ranks - 1;
    const raddle_array own = rows_from(0, 100), queries = rows_from(0, QUERIES);
    raddle_mpi_index *shards;
    int calls = 0;
    const raddle_index_options kind = kind_of(RADDLE_L2, is_last ? "Nonsense" : "IVF4,PQ2x4"),
                               flat = kind_of(RADDLE_L2, NULL);
    const raddle_build_options slowly = {sizeof slowly, .progress = wait_a_moment, .progress_context = &calls};
    ALL_FAIL(raddle_mpi_index_build(MPI_COMM_WORLD, device, &kind, &own, NULL, &slowly, &shards), RADDLE_UNAVAILABLE,
             "Nonsense");
    assert_null(shards);

    ALL_OK(raddle_mpi_index_build(MPI_COMM_WORLD, device, &flat, &own, NULL, NULL, &shards));
    ALL_FAIL(raddle_mpi_index_search(shards, &queries, is_last ? 0 : 2, RESULTS(found, 2), NULL), RADDLE_INVALID,
             "k is 0");
    raddle_array crowded = raddle_host_array(found.ids, RADDLE_I64, QUERIES, 2);
    crowded.row_bytes = sizeof(int64_t);
    ALL_FAIL(raddle_mpi_index_search(shards, &queries, 2, &crowded, NULL, NULL), RADDLE_INVALID, "overlap");
    if (ranks > 1)
        ALL_FAIL(raddle_mpi_index_search(shards, &queries, 1 + rank, NULL, NULL, NULL), RADDLE_INVALID, "differ in k");
    const raddle_index_save_options stopped = {sizeof stopped, .progress = stop_if_last};
    ALL_FAIL(raddle_mpi_index_save(shards, "stopped", &stopped), RADDLE_CANCELLED, "cancelled");
    assert_int_equal(access("stopped", F_OK), -1);
    ALL_FAIL(raddle_mpi_index_save(shards, ".", NULL), RADDLE_INVALID, "no folder of shards");
    ALL_OK(raddle_mpi_index_search(shards, &queries, 2, RESULTS(found, 2), NULL));
    assert_true(found.ids[2] == 1 && found.distances[2] == 0);
    raddle_mpi_index_free(shards);

    if (is_last) values[DIM] = NAN;
    char blamed[32];
    (void)snprintf(blamed, sizeof blamed, "vector %d ", 100 * (ranks - 1) + 1);
    for (int64_t k = 2; k <= 100; k += 98)
        ALL_FAIL(raddle_mpi_kmeans(MPI_COMM_WORLD, device, &own, k, NULL, NULL, NULL), RADDLE_INVALID, blamed);
}

typedef struct {
    float centroids[ROWS * DIM];
    int64_t labels[ROWS];
    double objective;
} clusters;

static void cluster_both_ways(int64_t k, bool is_spherical, clusters *alone, clusters *together) {
    const raddle_array all = rows_from(0, ROWS), own = own_rows();
    raddle_array centroids = raddle_host_array(alone->centroids, RADDLE_F32, k, DIM),
                 labels = raddle_host_array(alone->labels, RADDLE_I64, ROWS, 1);
    raddle_kmeans_options options = {sizeof options, .seed = 3, .spherical = is_spherical,
                                     .objective = &alone->objective};
    OK(raddle_kmeans(device, &all, k, &centroids, &labels, &options));
    memset(together, 0, sizeof *together);
    centroids.data = together->centroids, options.objective = &together->objective;
    labels = raddle_host_array(together->labels + start_of(rank), RADDLE_I64, own.rows, 1);
    ALL_OK(raddle_mpi_kmeans(MPI_COMM_WORLD, device, &own, k, &centroids, &labels, &options));
    MPI_Allreduce(MPI_IN_PLACE, together->labels, ROWS, MPI_INT64_T, MPI_SUM, MPI_COMM_WORLD);
}

TEST(kmeans_is_that_of_one_process_but_for_rounding) {
    static clusters alone, together;
    uint64_t seed = 2;
    fill_normal(&seed, values, RD_COUNT(values));
    for (int is_spherical = 0; is_spherical < 2; is_spherical++) {
        cluster_both_ways(9, is_spherical, &alone, &together);
        assert_memory_equal(together.labels, alone.labels, sizeof alone.labels);
        assert_true(fabs(together.objective / alone.objective - 1) < 1e-6);
        for (int i = 0; i < 9 * DIM; i++) assert_true(fabsf(together.centroids[i] - alone.centroids[i]) < 1e-5F);
    }
}

/* The first ranks have too few vectors to fill them all. */
TEST(no_cluster_stays_empty) {
    static clusters alone, together;
    for (int i = 0; i < ROWS * DIM; i++) values[i] = (float)(i / DIM % 7);
    for (int64_t k = 7; k <= ROWS; k += ROWS - 7) {
        cluster_both_ways(k, false, &alone, &together);
        int64_t sizes[ROWS] = {0};
        for (int64_t row = 0; row < ROWS; row++) {
            sizes[together.labels[row]]++;
            assert_memory_equal(together.centroids + together.labels[row] * DIM, values + row * DIM,
                                DIM * sizeof(float));
        }
        for (int64_t cluster = 0; cluster < k; cluster++) assert_true(sizes[cluster] > 0);
    }
}

static int remove_one(const char *path, const struct stat *about, int kind, struct FTW *walk) {
    (void)about, (void)kind;
    assert_true(walk->level != 1 || !strcmp(path + walk->base, "base")); /* nothing else was left behind */
    return remove(path);
}

int main(int count, char **arguments) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(exact_search_is_that_of_one_process),
        cmocka_unit_test(any_number_of_ranks_opens_any_number_of_shards), cmocka_unit_test(one_rank_fails_for_all),
        cmocka_unit_test(kmeans_is_that_of_one_process_but_for_rounding), cmocka_unit_test(no_cluster_stays_empty)};
    ALL_FAIL(raddle_mpi_device_open(MPI_COMM_WORLD, NULL, NULL, &device), RADDLE_INVALID, "MPI_Init");
    MPI_Init(&count, &arguments);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    MPI_Comm_size(MPI_COMM_WORLD, &ranks);
    if (rank == 0) assert_non_null(mkdtemp(folder));
    MPI_Bcast(folder, sizeof folder, MPI_CHAR, 0, MPI_COMM_WORLD);
    assert_int_equal(chdir(folder), 0);
    ALL_OK(raddle_mpi_device_open(MPI_COMM_WORLD, NULL, NULL, &device));
    const int failures = cmocka_run_group_tests(tests, NULL, NULL);
    const raddle_index_options kind = kind_of(RADDLE_L2, NULL);
    const raddle_array none = rows_from(0, 0);
    raddle_mpi_index *late;
    ALL_OK(raddle_mpi_index_build(MPI_COMM_WORLD, device, &kind, &none, NULL, NULL, &late));
    raddle_device_close(device);
    MPI_Finalize();
    raddle_mpi_index_free(late);
    return failures || (rank == 0 && nftw(folder, remove_one, 8, FTW_DEPTH | FTW_PHYS));
}
