/* The checksum and the container, apart from what any family keeps in it. */
#include "io/container.h"
#include "io/scratch.h"

#define NAME "graph.raddle"

TEST(checksums_are_those_of_xxh64) {
    static const struct {
        int bytes;
        uint64_t value; /* as libxxhash 0.8.1 gives it */
    } known[] = {{0, 0xef46db3751d8e999},  {1, 0xe934a84adb052768},  {3, 0xe5c7bb4533bc65dd},
                 {4, 0xffced8604453cc1e},  {8, 0x884a173614b81b8d},  {15, 0xa948f5f0f6abac2d},
                 {31, 0xc346d2b59b4d8ee1}, {32, 0xcbf59c5116ff32b4}, {33, 0x0c535d1acafb8ead},
                 {63, 0xe26aa9e2a95f8e4f}, {64, 0xf7c67301db6713f0}, {1000, 0xf306f04aa88b54d3}};
    uint8_t data[1000];
    for (int i = 0; i < RD_COUNT(data); i++) data[i] = (uint8_t)(i % 251);
    for (int i = 0; i < RD_COUNT(known); i++) {
        assert_int_equal(rd_checksum_of(data, known[i].bytes), known[i].value);
        for (int piece = 1; piece < 100; piece++) {
            rd_checksum sum = rd_checksum_start();
            for (int at = 0; at < known[i].bytes; at += piece)
                rd_checksum_add(&sum, data + at, rd_min(piece, known[i].bytes - at));
            assert_int_equal(rd_checksum_value(&sum), known[i].value);
        }
    }
}

static const struct {
    int64_t offsets[4];
    int32_t targets[4];
} arcs = {{0, 3, 3, 4}, {0, 1, 2, 0}};

enum { OFFSETS, NOTHING, TARGETS, SECTIONS };

static const rd_section graph[SECTIONS] = {
    {.name = "arcs.offsets", .type = RADDLE_I64, .rows = 4, .columns = 1},
    {.name = "nothing", .type = RADDLE_F32, .flags = RD_SECTION_OPTIONAL, .columns = 7},
    {.name = "arcs.targets", .type = RADDLE_I32, .rows = 4, .columns = 1}};

static raddle_status write_graph(int64_t bytes, int64_t piece) {
    char data[sizeof arcs + 1] = "";
    memcpy(data, &arcs, sizeof arcs);
    rd_container_writer writer;
    raddle_status status = rd_container_start(&writer, NAME, "graph", graph, SECTIONS);
    for (int64_t at = 0; at < bytes && status == RADDLE_OK; at += piece)
        status = rd_container_write(&writer, data + at, rd_min(piece, bytes - at));
    return rd_container_finish(&writer, status);
}

/* Reads as a release would that knows the two required sections. */
static raddle_status read_sections(rd_container *file) {
    const rd_section *offsets, *targets;
    RD_TRY(rd_container_open(NAME, "graph", file));
    RD_TRY(rd_container_find(file, &graph[OFFSETS], &offsets));
    RD_TRY(rd_container_find(file, &graph[TARGETS], &targets));
    assert_int_equal((uintptr_t)rd_section_data(file, targets) % RD_SECTION_ALIGNMENT, 0);
    assert_memory_equal(rd_section_data(file, offsets), arcs.offsets, sizeof arcs.offsets);
    assert_memory_equal(rd_section_data(file, targets), arcs.targets, sizeof arcs.targets);
    return rd_container_check_understood(file);
}

static raddle_status read_graph(void) {
    rd_container file;
    const raddle_status status = read_sections(&file);
    rd_container_close(&file);
    return status;
}

TEST(sections_come_back_however_they_were_written) {
    for (int64_t piece = 1; piece <= (int64_t)sizeof arcs; piece += 11) {
        OK(write_graph(sizeof arcs, piece));
        OK(read_graph());
        OK(raddle_saved_file_verify(NAME, NULL));
    }
}

TEST(too_much_or_too_little_leaves_no_file) {
    (void)sweep_files(NAME, true);
    FAILS(write_graph(sizeof arcs - 1, 100), RADDLE_INVALID, "\"arcs.targets\" was left unfinished");
    FAILS(write_graph(sizeof arcs + 1, 100), RADDLE_INVALID, "more was written");
    assert_int_equal(sweep_files(NAME, false), 0);
}

typedef struct {
    rd_container_header header;
    char padding[RD_SECTION_ALIGNMENT - sizeof(rd_container_header)], sections[2][RD_SECTION_ALIGNMENT];
    rd_section table[SECTIONS];
    uint64_t checksum;
} image;

static image sound_image(void) {
    image file;
    rd_bytes bytes;
    OK(write_graph(sizeof arcs, sizeof arcs));
    OK(rd_file_read(NAME, &bytes));
    assert_int_equal(bytes.size, sizeof file);
    memcpy(&file, bytes.data, sizeof file);
    rd_bytes_release(&bytes);
    return file;
}

TEST(every_byte_is_verified_padding_too) {
    image file = sound_image();
    for (uint8_t *byte = (uint8_t *)&file; byte < (uint8_t *)(&file + 1); byte++) {
        *byte ^= 1;
        FAILS(raddle_saved_file_verify(put(NAME, &file, sizeof file), NULL), RADDLE_BAD_FILE, NAME);
        *byte ^= 1;
    }
}

static raddle_status read_forged(image *file) {
    file->header.checksum = rd_checksum_of(&file->header, offsetof(rd_container_header, checksum));
    file->checksum = rd_checksum_of(file->table, sizeof file->table);
    put(NAME, file, sizeof *file);
    return read_graph();
}

/* Reads a file that has this change, and checksums that agree with it. */
#define READ_WITH(change) (file = sound_image(), (change), read_forged(&file))

TEST(later_releases_can_add_to_the_format) {
    image file;
    OK(READ_WITH(file.table[NOTHING].type = 99));
    OK(READ_WITH(file.table[NOTHING].flags |= 4));
    FAILS(READ_WITH(file.table[NOTHING].flags = 0), RADDLE_UNAVAILABLE, "to read its section \"nothing\"");
    FAILS(READ_WITH(file.table[TARGETS].flags = 4), RADDLE_UNAVAILABLE, "to read its section \"arcs.targets\"");
    FAILS(READ_WITH(file.header.version = 2), RADDLE_UNAVAILABLE, "version 2");
    FAILS(READ_WITH(file.header.kind[0] = 'G'), RADDLE_BAD_FILE, "its kind is \"Graph\", not \"graph\"");
}

TEST(an_impossible_table_is_refused) {
    image file;
    FAILS(READ_WITH(file.header.section_count = UINT32_MAX), RADDLE_BAD_FILE, "cannot have 4294967295 sections");
    FAILS(READ_WITH(file.header.section_count = 7), RADDLE_BAD_FILE, "cannot have 7 sections");
    FAILS(READ_WITH(file.header.file_bytes = -1), RADDLE_BAD_FILE, "should end after -1");
    FAILS(READ_WITH(file.table[TARGETS].bytes = INT64_MAX), RADDLE_BAD_FILE, "cannot have 9223372036854775807 bytes");
    FAILS(READ_WITH(file.table[TARGETS].bytes = -1), RADDLE_BAD_FILE, "cannot have -1 bytes");
    FAILS(READ_WITH(file.table[TARGETS].offset = INT64_MAX - 127), RADDLE_BAD_FILE, "at offset 9223372036854775680");
    FAILS(READ_WITH(file.table[TARGETS].offset = 128), RADDLE_BAD_FILE, "at offset 128");
    FAILS(READ_WITH(file.table[TARGETS].offset = 260), RADDLE_BAD_FILE, "at offset 260");
    FAILS(READ_WITH(file.table[TARGETS].rows = 5), RADDLE_BAD_FILE, "wrong type or size");
    FAILS(READ_WITH(file.table[TARGETS].name[0] = 'b'), RADDLE_BAD_FILE, "no section \"arcs.targets\"");
    FAILS(READ_WITH(file.table[TARGETS].name[0] = '\033'), RADDLE_BAD_FILE, "section 2 has no name");
    FAILS(READ_WITH(memset(file.table[NOTHING].name, 'x', sizeof graph->name)), RADDLE_BAD_FILE, "1 has no name");
    FAILS(READ_WITH(memcpy(file.table[NOTHING].name, graph->name, sizeof graph->name)), RADDLE_BAD_FILE,
          "two sections");
}

TEST(other_files_are_told_apart) {
    FAILS(raddle_saved_file_verify(PUT("a", "1,2\n"), NULL), RADDLE_BAD_FILE, "a: it is not a Raddle file");
    FAILS(raddle_saved_file_verify(PUT("b", "\x28\xb5\x2f\xfd........"), NULL), RADDLE_BAD_FILE, "it is zstd data");
    FAILS(raddle_saved_file_verify("absent", NULL), RADDLE_IO_FAILED, "absent: cannot open");
    FAILS(raddle_saved_file_verify(".", NULL), RADDLE_IO_FAILED, "directory");
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(checksums_are_those_of_xxh64),
                                       cmocka_unit_test(sections_come_back_however_they_were_written),
                                       cmocka_unit_test(too_much_or_too_little_leaves_no_file),
                                       cmocka_unit_test(every_byte_is_verified_padding_too),
                                       cmocka_unit_test(later_releases_can_add_to_the_format),
                                       cmocka_unit_test(an_impossible_table_is_refused),
                                       cmocka_unit_test(other_files_are_told_apart)};
    RUN_IN_SCRATCH(tests);
}
