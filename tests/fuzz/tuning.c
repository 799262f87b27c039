/* Tuning results. Whatever values they choose, answers stay the same. */
#include <unistd.h>

#include "device/tuning.h"
#include "fuzz/target.h"

enum { DIM = 20, ROWS = 300, QUERIES = 5, K = 3 };

/* One shipped entry for each kernel, made a choice for every device. */
static void make_seeds(void) {
    seed_text(
        0,
        "[cpu model X; architecture avx2; vendor amd; type cpu]\n# note\nger_cpu 1 f32 large TILE_KIB=256 : 1.5 ms\r\n"
        "ger_cpu 1 any any TILE_KIB=256 : failed, it hung\nfilter any any deep VARIANT=portable\n");
    char last[RD_TUNING_NAME_BYTES] = "", text[2 * RD_TUNING_LINE_BYTES];
    for (rd_tuning_reader reader = {.at = rd_shipped_tuning}; rd_tuning_next(&reader);) {
        const rd_tuning_entry *entry = &reader.entry;
        if (strcmp(reader.section.backend, "cpu") != 0 || strcmp(entry->kernel, last) <= 0 ||
            strstr(entry->kernel, "avx"))
            continue;
        (void)snprintf(last, sizeof last, "%s", entry->kernel);
        (void)snprintf(text, sizeof text, "[any]\n%s any any any %s\n", entry->kernel, entry->values);
        seed_text(0, text);
    }
}

static void search(raddle_device *on, int64_t *ids) {
    const raddle_array base = some_vectors(RADDLE_L2, ROWS, DIM),
                       queries = raddle_host_array(base.data, RADDLE_F32, QUERIES, DIM),
                       found = raddle_host_array(ids, RADDLE_I64, QUERIES, K);
    raddle_index *index;
    OK(raddle_index_build(on, &(raddle_index_options){sizeof(raddle_index_options), .dim = DIM}, &base, NULL, NULL,
                          &index));
    OK(raddle_index_search(index, &queries, K, &found, NULL, NULL));
    raddle_index_free(index);
}

static void read_note(void *length, const char *text) { *(size_t *)length += strlen(text); }
static void read_result(void *length, const raddle_tuned *result) { read_note(length, result->origin); }

static bool run(uint8_t choice, const char *data, int64_t bytes) {
    static int64_t expected[QUERIES * K] = {RADDLE_NO_ID};
    int64_t ids[QUERIES * K];
    if (*expected == RADDLE_NO_ID) search(fuzz_device, expected);
    assert_int_equal(setenv("RADDLE_TUNING", "./tuning.txt", 1), 0);
    written("tuning.txt", data, choice % 2 ? bytes : 0);
    size_t length = 0;
    const raddle_tune_options options = {sizeof options, .report = read_result, .note = read_note, .context = &length,
                                         .names = (const char *const[]){"filter", NULL}};
    char *text = strndup(data, (size_t)bytes);
    const bool is_imported = choice % 2 || succeeds(raddle_tuning_import(text, "input", NULL, &options));
    free(text);
    if (is_imported) {
        raddle_device *tuned;
        OK(raddle_device_open("cpu", &(raddle_device_options){sizeof(raddle_device_options), .threads = 1}, &tuned));
        search(tuned, ids);
        assert_memory_equal(ids, expected, sizeof ids);
        OK(raddle_tuning_show(tuned, &options));
        (void)succeeds(raddle_tuning_export("/dev/null", choice % 3, &options));
        raddle_device_close(tuned);
    }
    assert_int_equal(setenv("RADDLE_TUNING", "", 1), 0);
    return is_imported;
}

const fuzz_target fuzz_tuning = {"tuning", make_seeds, run};
