/* Assertions on what a vector file gives. */
#ifndef TESTS_SEARCH_FORMATS_EXPECT_H
#define TESTS_SEARCH_FORMATS_EXPECT_H

#include "io/scratch.h"

/* Such as "f32 a:1 2|b:3 4": the type, then each row's label, if any, and values. Valid until the next call. */
static inline const char *shown(const char *name, raddle_vector_file_options options) {
    static char text[4096];
    options.size = sizeof options;
    raddle_vector_file *file;
    if (raddle_vector_file_open(name, &options, &file) != RADDLE_OK) {
        assert_null(file);
        return raddle_last_error();
    }
    const raddle_vector_file_info *info = raddle_vector_file_describe(file);
    const int64_t rows = info->vectors->rows, columns = info->vectors->columns;
    double values[128];
    assert_true(rows * columns <= RD_COUNT(values));
    const raddle_array wide = raddle_host_array(values, RADDLE_F64, rows, columns);
    OK(raddle_array_convert(info->vectors, &wide));
    char *at = text + sprintf(text, "%s ", raddle_type_name(info->vectors->type));
    for (int64_t row = 0; row < rows; row++) {
        at += sprintf(at, "%s%s%s", row ? "|" : "", info->labels ? info->labels[row] : "", info->labels ? ":" : "");
        for (int64_t j = 0; j < columns; j++) at += sprintf(at, "%s%.17g", j ? " " : "", values[row * columns + j]);
    }
    raddle_vector_file_close(file);
    return text;
}

#define NO_OPTIONS ((raddle_vector_file_options){0})
#define PART(name) ((raddle_vector_file_options){.part = RADDLE_PART_##name})
#define GIVES(name, expected) assert_string_equal(shown(name, NO_OPTIONS), expected)
#define GIVES_WITH(name, options, expected) assert_string_equal(shown(name, options), expected)

static inline raddle_status try_open(const char *name) {
    raddle_vector_file *file;
    const raddle_status status = raddle_vector_file_open(name, NULL, &file);
    raddle_vector_file_close(file);
    return status;
}

#define REFUSED(name, words) FAILS(try_open(name), RADDLE_BAD_FILE, words)

/* Whether the file's vectors lie within a mapping of it. */
static inline bool is_mapped(const char *name) {
    raddle_vector_file *file;
    OK(raddle_vector_file_open(name, NULL, &file));
    const uintptr_t data = (uintptr_t)raddle_vector_file_describe(file)->vectors->data;
    FILE *maps = fopen("/proc/self/maps", "r");
    assert_non_null(maps);
    bool found = false;
    for (char line[4400], *end; !found && fgets(line, sizeof line, maps);)
        found = data >= strtoull(line, &end, 16) && data < strtoull(end + 1, NULL, 16) && strstr(line, name);
    assert_int_equal(fclose(maps), 0);
    raddle_vector_file_close(file);
    return found;
}

#endif
