/* The files in v1/ never change. Each index was trained on rows 0 to 299 of the formula below, took the first 80 with
 * ids from 2^40, lost the first 10, and was given the settings below. Its digest is of what it then found. */
#include "base/half.h"
#include "io/scratch.h"
#include "search/indexes/subject.h"

enum { COLUMNS = 16, ADDED = 80, REMOVED = 10, ROWS = ADDED - REMOVED };

#define KINDS(KIND)                                                                                                    \
    KIND(sq8, "SQ8", 0x271edf2e)                                                                                       \
    KIND(sq4, "SQ4", 0x1d17efb1)                                                                                       \
    KIND(sqfp16, "SQfp16", 0xbb142b26)                                                                                 \
    KIND(sqbf16, "SQbf16", 0x6cf12960)                                                                                 \
    KIND(pq, "PQ4", 0xd7ddaae1)                                                                                        \
    KIND(pq_fast, "PQ8x4fs", 0xaa33a3a7)                                                                               \
    KIND(rabitq, "RaBitQ4", 0x64a99786)                                                                                \
    KIND(ivf_flat, "IVF4,Flat", 0xbb142b26)                                                                            \
    KIND(ivf_sq6, "IVF4,SQ6", 0x391a4484)                                                                              \
    KIND(ivf_pq, "IDMap,IVF4,PQ8x6", 0xf5dfca7f)                                                                       \
    KIND(ivf_pq_fast_refined, "OPQ8,IVF4,PQ8x4fs,RFlat", 0xbb142b26)                                                   \
    KIND(ivf_rabitq, "IVF4,RaBitQ,Refine(SQ8)", 0x271edf2e)                                                            \
    KIND(ivf_graph, "IVF24_HNSW4,SQ8", 0x84d252b5)                                                                     \
    KIND(graph, "HNSW4", 0xbb142b26)                                                                                   \
    KIND(graph_sq8, "HNSW4,SQ8", 0xe95e5ad9)                                                                           \
    KIND(transforms, "L2norm,PCAR12,Pad16,RR,Flat", 0xe583f2da)                                                        \
    KIND(binary_flat, "BFlat", 0x7f651a10)                                                                             \
    KIND(binary_ivf, "BIVF4", 0x7f651a10)

/* The files are part of the program, which can then run anywhere. */
#define EMBED(name, factory, digest)                                                                                   \
    __asm__(".pushsection .rodata\nv1_" #name ": .incbin \"" V1_FOLDER "/" #name ".raddle\"\nv1_" #name                \
            "_end:\n.popsection");                                                                                     \
    extern const char v1_##name[] __attribute__((visibility("hidden"))),                                               \
        v1_##name##_end[] __attribute__((visibility("hidden")));
KINDS(EMBED)

#define ENTRY(name, factory, digest) {v1_##name, v1_##name##_end, factory, digest},
static const struct {
    const char *data, *end, *factory;
    uint32_t digest;
} files[] = {KINDS(ENTRY)};

static float floats[ADDED][COLUMNS], distances[ADDED * ROWS];
static uint8_t bytes[ADDED][COLUMNS];
static int64_t ids[ADDED * ROWS];

static void make_rows(void) {
    for (int row = 0; row < ADDED; row++)
        for (int j = 0; j < COLUMNS; j++) {
            const int value = (row * row + 7) * (j * j + 3) % 1009;
            floats[row][j] = (float)(value - 500) / 16, bytes[row][j] = (uint8_t)value;
        }
}

static void ask(const raddle_index *index, const raddle_array *queries, int64_t k,
                const raddle_search_settings *settings) {
    const raddle_array found = raddle_host_array(ids, RADDLE_I64, ADDED, k),
                       apart = raddle_host_array(distances, RADDLE_F32, ADDED, k);
    OK(raddle_index_search(index, queries, k, &found, &apart,
                           &(raddle_search_options){.size = sizeof(raddle_search_options), .settings = settings}));
}

static uint32_t digest_of(const raddle_index *index, const raddle_array *queries) {
    uint32_t digest = 0;
    ask(index, queries, ROWS, &thorough);
    for (int at = 0; at < ADDED * ROWS; at++)
        digest = (digest * 31 + (uint32_t)ids[at]) * 31 + rd_float_to_bits(distances[at]);
    return digest;
}

/* A search for one neighbour with the stored settings relies on the stored bounds and links. */
static void expect_pruned_search(const raddle_index *index, const raddle_array *queries) {
    int64_t best[ADDED], same = 0;
    ask(index, queries, ROWS, &thorough);
    for (int64_t query = 0; query < ADDED; query++) best[query] = ids[query * ROWS];
    ask(index, queries, 1, NULL);
    for (int query = 0; query < ADDED; query++) same += ids[query] == best[query];
    assert_in_range(same, ADDED * 8 / 10, ADDED);
}

CHECK(every_file_of_version_1_opens_whole) {
    make_rows();
    for (int file = 0; file < RD_COUNT(files); file++) {
        raddle_index *index;
        raddle_index_info info = {.size = sizeof info};
        put(PATH, files[file].data, (int64_t)((uintptr_t)files[file].end - (uintptr_t)files[file].data));
        OK(raddle_index_open(tested_device, PATH, NULL, &index));
        OK(raddle_index_describe(index, &info));
        assert_string_equal(info.factory, files[file].factory);
        assert_int_equal(info.count, ROWS);
        assert_int_equal(info.probes, info.lists ? 2 : 0);
        assert_int_equal(info.breadth, strstr(info.factory, "HNSW") ? 8 : 0);
        assert_true(info.refine_factor == (strstr(info.factory, "RFlat") || strstr(info.factory, "Refine") ? 3 : 0));
        const raddle_array rows = info.metric == RADDLE_HAMMING ? raddle_host_array(bytes, RADDLE_U8, ADDED, COLUMNS)
                                                                : raddle_host_array(floats, RADDLE_F32, ADDED, COLUMNS);
        if (digest_of(index, &rows) != files[file].digest) fail_msg("%s gives other results", info.factory);
        expect_pruned_search(index, &rows);

        int64_t removed;
        const raddle_id_set again = id_range(ADDED, ADDED);
        OK(raddle_index_add(index, &rows, NULL, NULL));
        OK(raddle_index_remove(index, &again, &removed, NULL));
        assert_int_equal(removed, ADDED);
        assert_int_equal(digest_of(index, &rows), files[file].digest);
        raddle_index_free(index);
    }
}

int main(int count, char **arguments) {
    (void)count;
    const check checks[] = {ONCE(every_file_of_version_1_opens_whole)};
    return run_checks(checks, RD_COUNT(checks), arguments);
}
