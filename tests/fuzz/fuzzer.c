/* libFuzzer's entry points: `fuzzer --TARGET OPTIONS... CORPUS`, in a folder that it may write to. The seeds go into
 * that folder's "seeds", which must exist. */
#include <sanitizer/asan_interface.h>
#include <unistd.h>

#include "fuzz/target.h"
#include "io/file.h"

static const fuzz_target *target;

void seed(int choice, const void *data, int64_t bytes) {
    static int count;
    char name[32], *input = malloc((size_t)bytes + 1);
    assert_non_null(input);
    *input = (char)choice;
    memcpy(input + 1, data, (size_t)bytes);
    (void)snprintf(name, sizeof name, "seeds/%d", count++);
    written(name, input, bytes + 1);
    free(input);
}

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    static const fuzz_target *const targets[] = FUZZ_TARGETS;
    for (int i = 0; i < RD_COUNT(targets) && *count > 1; i++)
        if (!strncmp((*arguments)[1], "--", 2) && !strcmp((*arguments)[1] + 2, targets[i]->name)) target = targets[i];
    if (!target) fail_msg("%s", "the first argument must name a target, as --graphs does");
    OK(raddle_device_open("cpu", &(raddle_device_options){sizeof(raddle_device_options), .threads = 1}, &fuzz_device));
    target->make_seeds();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    if (size > 0) (void)target->run(*data, (const char *)data + 1, (int64_t)size - 1);
    return 0;
}

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t most);

/* Binary formats give their sizes, so most changes should leave everything else where it is. */
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t most, unsigned random) {
    enum { WINDOW = 32 };
    if (size <= WINDOW || random % 2) return LLVMFuzzerMutate(data, size, most);
    (void)LLVMFuzzerMutate(data + random / 2 % (size - WINDOW + 1), WINDOW, WINDOW);
    return size;
}

/* The sanitizer would not see a read past the end of a mapped file, within its last page. */
static size_t slack_of(const rd_bytes *bytes) {
    return bytes->mapped ? (size_t)(rd_round_up(bytes->size, sysconf(_SC_PAGESIZE)) - bytes->size) : 0;
}

raddle_status __real_rd_file_map(const char *path, rd_bytes *out);
raddle_status __wrap_rd_file_map(const char *path, rd_bytes *out) {
    const raddle_status status = __real_rd_file_map(path, out);
    if (slack_of(out)) ASAN_POISON_MEMORY_REGION(out->data + out->size, slack_of(out));
    return status;
}

void __real_rd_bytes_release(rd_bytes *bytes);
void __wrap_rd_bytes_release(rd_bytes *bytes) {
    if (slack_of(bytes)) ASAN_UNPOISON_MEMORY_REGION(bytes->data + bytes->size, slack_of(bytes));
    __real_rd_bytes_release(bytes);
}

/* A short file may rightly describe something large, such as a graph with no arcs. A small machine refuses it. */
int64_t __wrap_rd_host_memory_bytes(void) { return 16 * RD_MIB; }
