/* Runs cmocka tests in an empty folder of their own, and removes it afterwards. */
#ifndef TESTS_IO_SCRATCH_H
#define TESTS_IO_SCRATCH_H

#include <dirent.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/sizes.h"
#include "io/file.h"
#include "support/harness.h"

static char scratch_folder[] = "scratch-XXXXXX";

static inline int enter_scratch(void **state) {
    (void)state;
    return !mkdtemp(scratch_folder) || chdir(scratch_folder);
}

/* Counts the folder's files whose names hold `part`, and deletes them if asked. */
static int sweep_files(const char *part, bool delete) {
    int count = 0;
    DIR *folder = opendir(".");
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        if (entry->d_name[0] != '.' && strstr(entry->d_name, part)) count += !delete || unlink(entry->d_name) == 0;
    if (folder) (void)closedir(folder);
    return count;
}

static inline int leave_scratch(void **state) {
    (void)state;
    (void)sweep_files("", true);
    return chdir("..") || rmdir(scratch_folder);
}

#define RUN_IN_SCRATCH(tests) return cmocka_run_group_tests(tests, enter_scratch, leave_scratch) != 0

/* Writes a file and gives its name. */
static inline const char *put(const char *name, const void *data, int64_t bytes) {
    (void)unlink(name);
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, (size_t)bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
    return name;
}

#define PUT(name, literal) put(name, literal, sizeof(literal) - 1)

#endif
