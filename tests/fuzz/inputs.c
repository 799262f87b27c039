/* What the fuzzer and the test of its seeds share. */
#include <unistd.h>

#include "base/error.h"
#include "fuzz/target.h"
#include "io/file.h"

raddle_device *fuzz_device;

const char *written(const char *name, const void *data, int64_t bytes) {
    (void)unlink(name);
    FILE *file = fopen(name, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, (size_t)bytes, file), bytes);
    assert_int_equal(fclose(file), 0);
    return name;
}

void seed_text(int choice, const char *text) { seed(choice, text, (int64_t)strlen(text)); }

void seed_file(int choice, const char *path) {
    rd_bytes bytes;
    OK(rd_file_read(path, &bytes));
    seed(choice, bytes.data, bytes.size);
    rd_bytes_release(&bytes);
}

bool succeeds(raddle_status status) {
    if (status == RADDLE_OK) rd_set_error("%s", "");
    else assert_true(*raddle_last_error());
    return status == RADDLE_OK;
}
