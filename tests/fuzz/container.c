/* Saved indexes and graphs. Their checksums are made to fit, since a large file's bulk is not checked on opening. */
#include "io/container.h"
#include "fuzz/target.h"

static void make_seeds(void) {
    static const char *const lists[] = {"1 2\n2 3\n3 1\n", "# undirected\n5 70 1.5\n70 900 2\n",
                                        "from,to\nab,c\nc,d\n"};
    seed_indexes(RADDLE_OWN_FORMAT);
    for (int i = 0; i <= RD_COUNT(lists); i++) {
        const char *list = lists[i % RD_COUNT(lists)];
        const raddle_graph_options options = {sizeof options,
                                              .kind = i < RD_COUNT(lists) ? RADDLE_AS_GIVEN : RADDLE_MATRIX};
        raddle_graph *graph;
        OK(raddle_graph_open(fuzz_device, written("seed.el", list, (int64_t)strlen(list)), &options, &graph));
        OK(raddle_graph_save(graph, "seed.raddle", NULL));
        raddle_graph_free(graph);
        seed_file(0, "seed.raddle");
    }
}

static void seal(char *file, int64_t bytes) {
    rd_container_header header;
    if (bytes < (int64_t)sizeof header) return;
    memcpy(&header, file, sizeof header);
    header.file_bytes = bytes;
    header.checksum = rd_checksum_of(&header, offsetof(rd_container_header, checksum));
    memcpy(file, &header, sizeof header);
    const int64_t table = bytes - rd_container_table_bytes(header.section_count),
                  end = bytes - (int64_t)sizeof(uint64_t);
    if (table < (int64_t)sizeof header) return;
    int64_t gap = sizeof header;
    for (int64_t at = table; at < end; at += sizeof(rd_section)) {
        rd_section section;
        memcpy(&section, file + at, sizeof section);
        if (section.offset < gap || section.bytes < 0 || section.bytes > table - section.offset) continue;
        memset(file + gap, 0, (size_t)(section.offset - gap));
        gap = section.offset + section.bytes;
        section.checksum = rd_checksum_of(file + section.offset, section.bytes);
        memcpy(file + at, &section, sizeof section);
    }
    const uint64_t checksum = rd_checksum_of(file + table, end - table);
    memcpy(file + end, &checksum, sizeof checksum);
}

static bool run(uint8_t choice, const char *data, int64_t bytes) {
    char *file = malloc((size_t)bytes + 1);
    assert_non_null(file);
    memcpy(file, data, (size_t)bytes);
    if (choice != UINT8_MAX) seal(file, bytes);
    const char *path = written("saved.raddle", file, bytes);
    free(file);
    (void)succeeds(raddle_saved_file_verify(path, NULL));
    raddle_index *index;
    raddle_graph *graph;
    if (succeeds(raddle_index_open(fuzz_device, path, NULL, &index))) exercise_index(index);
    else if (succeeds(raddle_graph_open(fuzz_device, path, NULL, &graph))) exercise_graph(graph);
    else return false;
    return true;
}

const fuzz_target fuzz_container = {"container", make_seeds, run};
