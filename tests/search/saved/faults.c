/* Damaged files, and saves that fail, are cancelled or are killed. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "search/saved/common.h"

/* Enough rows that opening does not read them. */
enum { LARGE_DIM = 64, LARGE_ROWS = 20000 };

static raddle_status refusal(void) {
    raddle_index *index = (raddle_index *)&index;
    const raddle_status status = raddle_index_open(device, PATH, NULL, &index);
    assert_null(index);
    return status;
}

static image small_file(void) {
    const collection base = random_collection(RADDLE_COSINE, 2, 3, 3);
    save_and_free(index_of(device, NULL, &base));
    release(&base);
    return read_image();
}

static void overwrite(const void *data, int64_t offset, int64_t bytes) {
    const int descriptor = open(PATH, O_WRONLY);
    assert_int_equal(pwrite(descriptor, data, (size_t)bytes, offset), bytes);
    assert_int_equal(close(descriptor), 0);
}

TEST(every_truncation_is_refused) {
    const image file = small_file();
    overwrite("", file.size, 1);
    FAILS(refusal(), RADDLE_BAD_FILE, "should end after");
    for (int64_t size = file.size - 1; size >= 0; size--) {
        assert_int_equal(truncate(PATH, size), 0);
        FAILS(refusal(), RADDLE_BAD_FILE, size ? "cut off" : "empty");
        FAILS(raddle_saved_file_verify(PATH, NULL), RADDLE_BAD_FILE, size ? "cut off" : "empty");
    }
    free(file.data);
}

static char flipped(char byte, int64_t bit) { return (char)((uint8_t)byte ^ 1U << bit); }

TEST(a_flipped_bit_in_any_byte_is_noticed) {
    const image file = small_file();
    for (int64_t at = 0; at < file.size; at++) {
        overwrite(&(char){flipped(file.data[at], (at + at / 8) % 8)}, at, 1);
        FAILS(raddle_saved_file_verify(PATH, NULL), RADDLE_BAD_FILE, at < 8 ? "not a Raddle file" : "damaged");
        FAILS(refusal(), RADDLE_BAD_FILE, PATH);
        overwrite(file.data + at, at, 1);
    }
    raddle_index_free(opened(device, NULL));
    free(file.data);
}

static void use_and_free(raddle_index *index) {
    const raddle_index_info info = info_of(index);
    const float query[LARGE_DIM] = {1, 2};
    assert_in_range(info.dim, 1, LARGE_DIM);
    const raddle_array one = raddle_host_array(query, RADDLE_F32, 1, info.dim);
    raddle_matches *matches;
    OK(raddle_index_search(index, &one, 2, NULL, NULL, NULL));
    OK(raddle_index_search_range(index, &one, 0, NULL, &matches));
    assert_in_range(raddle_matches_offsets(matches)[1], 0, info.count);
    raddle_matches_free(matches);
    OK(raddle_index_add(index, &one, NULL, NULL));
    raddle_index_free(index);
}

/* Bytes that are 0 in the bulk of the file are spare places, and a few stand for all. */
TEST(a_flipped_bit_with_checksums_to_match_is_refused_or_safe) {
    const image file = small_file();
    const int64_t table = (char *)file.table - file.data, bulk = file.table[SAVED_IDS].offset;
    char *sound = memcpy(zeroed(file.size, 1), file.data, (size_t)file.size);
    int refused = 0, used = 0;
    for (int64_t at = 0; at < file.size; at++) {
        if (at >= bulk && at < table && !sound[at] && at % 64 != 7) continue;
        memcpy(file.data, sound, (size_t)file.size);
        file.data[at] = flipped(sound[at], at % 8);
        reseal(&file, at < table);
        overwrite(file.data, 0, file.size);
        raddle_index *index;
        const raddle_status status = raddle_index_open(device, PATH, NULL, &index);
        if (status == RADDLE_OK) use_and_free(index), used++;
        else refused++, assert_true(status == RADDLE_BAD_FILE || status == RADDLE_UNAVAILABLE);
    }
    assert_true(refused > 100 && used > 100);
    free(sound), free(file.data);
}

static raddle_status refusal_of_shape(saved_shape shape) {
    const image file = small_file();
    *(saved_shape *)section_in(&file, SAVED_SHAPE) = shape;
    put_resealed(&file);
    free(file.data);
    return refusal();
}

TEST(a_shape_that_the_file_cannot_hold_is_refused) {
    const int64_t most = RD_MAX_ROWS;
    FAILS(refusal_of_shape((saved_shape){2, 2, 0, most, most}), RADDLE_BAD_FILE, "\"ids\" has the wrong");
    FAILS(refusal_of_shape((saved_shape){33, 2, 0, 3, 3}), RADDLE_BAD_FILE, "\"vectors\" has the wrong");
    FAILS(refusal_of_shape((saved_shape){2, 2, 0, -3, 3}), RADDLE_BAD_FILE, "no index has -3 vectors");
    FAILS(refusal_of_shape((saved_shape){0, 2, 0, 3, 3}), RADDLE_BAD_FILE, "of 0 dimensions");
    FAILS(refusal_of_shape((saved_shape){2, 2, 0, 3, INT64_MAX}), RADDLE_BAD_FILE, "after adding 9223");
    FAILS(refusal_of_shape((saved_shape){2, 4, 0, 3, 3}), RADDLE_UNAVAILABLE, "metric 4");
}

TEST(a_large_file_opens_safely_whatever_its_bulk_holds) {
    const collection base = random_collection(RADDLE_COSINE, LARGE_DIM, LARGE_ROWS, LARGE_ROWS);
    save_and_free(index_of(device, NULL, &base));
    const image file = read_image();
    uint64_t seed = 1;
    for (int section = SAVED_SECTIONS - 1; section >= 0; section--) {
        const rd_section *entry = &file.table[section];
        char *data = section_in(&file, (saved_section)section);
        char *noise = zeroed(entry->bytes, 1);
        for (int64_t at = 0; at < entry->bytes; at++) noise[at] = (char)random_bits(&seed);
        overwrite(noise, entry->offset, entry->bytes);
        FAILS(raddle_saved_file_verify(PATH, NULL), RADDLE_BAD_FILE, entry->name);
        if (entry->rows == 1) FAILS(refusal(), RADDLE_BAD_FILE, entry->name);
        else use_and_free(opened(device, NULL));
        overwrite(data, entry->offset, entry->bytes);
        free(noise);
    }
    free(file.data);
    release(&base);
}

static void expect_the_file_and_no_other(const image *old) {
    const image now = read_image();
    assert_int_equal(now.size, old->size);
    assert_memory_equal(now.data, old->data, (size_t)old->size);
    assert_int_equal(sweep_files(PATH, false), 1);
    free(now.data);
}

typedef struct {
    int reports_left;
    double done;
} countdown;

static int count_down(void *context, double done) {
    countdown *stop = context;
    assert_true(done >= stop->done && done <= 1);
    stop->done = done;
    return stop->reports_left-- == 0;
}

TEST(a_failed_or_cancelled_save_leaves_the_old_file) {
    const collection base = random_collection(RADDLE_L2, 9, 1000, 1000);
    raddle_index *index = index_of(device, NULL, &base);
    countdown stop = {INT32_MAX, 0};
    const raddle_index_save_options counting = {
        .size = sizeof counting, .progress = count_down, .progress_context = &stop};
    OK(raddle_index_save(index, PATH, &counting));
    const int reports = INT32_MAX - stop.reports_left;
    assert_true(reports > 1 && stop.done == 1);
    const image whole = read_image(), old = small_file();

    for (int report = 0; report < reports; report++) {
        stop = (countdown){report, 0};
        FAILS(raddle_index_save(index, PATH, &counting), RADDLE_CANCELLED, "cancelled");
        expect_the_file_and_no_other(&old);
    }
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    for (int64_t room = whole.size - 1; room >= 0; room -= whole.size / 9) {
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)room, usual.rlim_max}), 0);
        const raddle_status status = raddle_index_save(index, PATH, NULL);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        FAILS(status, RADDLE_IO_FAILED, PATH ": cannot write");
        expect_the_file_and_no_other(&old);
    }
    const raddle_index_save_options trial = {.size = sizeof trial, .check_only = 1};
    OK(raddle_index_save(index, PATH, &trial));
    FAILS(raddle_index_save(index, "nowhere/" PATH, &trial), RADDLE_IO_FAILED, "cannot write");
    FAILS(raddle_index_save(index, "nowhere/" PATH, NULL), RADDLE_IO_FAILED, "cannot write");
    FAILS(raddle_index_save(index, PATH ".zst", NULL), RADDLE_INVALID, "cannot be written as zstd");
    expect_the_file_and_no_other(&old);
    expect_and_free(index, &base);
    free(whole.data), free(old.data);
    release(&base);
}

static int die_at(void *threshold, double done) { return done >= *(double *)threshold ? raise(SIGKILL) : 0; }

/* The child saves from the CPU, since a GPU does not survive a fork. */
TEST(a_killed_save_leaves_the_old_file) {
    SKIP_IF_FORK_IS_WATCHED();
    const collection base = random_collection(RADDLE_L2, 9, 1000, 1000);
    const image old = small_file();
    raddle_device *cpu;
    OK(raddle_device_open("cpu", NULL, &cpu));
    raddle_index *index = index_of(cpu, NULL, &base);
    for (int halves = 0; halves <= 2; halves++) {
        const raddle_index_save_options dying = {
            .size = sizeof dying, .progress = die_at, .progress_context = &(double){halves / 2.0}};
        const pid_t child = fork();
        if (child == 0) _exit((int)raddle_index_save(index, PATH, &dying));
        int outcome = 0;
        assert_int_equal(waitpid(child, &outcome, 0), child);
        assert_true(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGKILL);
        assert_int_equal(sweep_files(".part", true), 1);
        expect_the_file_and_no_other(&old);
    }
    raddle_index_free(index);
    raddle_device_close(cpu);
    free(old.data);
    release(&base);
}

TEST(opening_and_verifying_can_be_cancelled) {
    const collection base = random_collection(RADDLE_L2, 9, 1000, 1000);
    save_and_free(index_of(device, "plain", &base));
    countdown stop = {0, 0};
    const raddle_verify_options verifying = {sizeof verifying, 0, count_down, &stop};
    FAILS(raddle_saved_file_verify(PATH, &verifying), RADDLE_CANCELLED, "cancelled");
    const raddle_index_open_options opening = {sizeof opening, 0, count_down, &stop, NULL};
    raddle_index *index = NULL;
    int reports = 0;
    for (; !index; reports++) {
        stop = (countdown){reports, 0};
        const raddle_status status = raddle_index_open(device, PATH, &opening, &index);
        assert_int_equal(status, stop.reports_left < 0 ? RADDLE_CANCELLED : RADDLE_OK);
    }
    assert_true(reports > 2 && stop.done == 1);
    expect_and_free(index, &base);
    release(&base);
}

TEST(bad_arguments_are_named) {
    free(small_file().data);
    raddle_index *index;
    const raddle_index_options other_kind = {.size = sizeof other_kind, .dim = 4, .factory = "LSH"};
    const raddle_index_open_options other_variant = {.size = sizeof other_variant, .variant = "magic"};
    FAILS(raddle_index_create(device, &other_kind, &index), RADDLE_UNAVAILABLE, "no index \"LSH\"");
    FAILS(raddle_index_open(device, PATH, &other_variant, &index), RADDLE_UNAVAILABLE, "variant \"magic\"");
    FAILS(raddle_index_open(device, "absent", NULL, &index), RADDLE_IO_FAILED, "absent: cannot open");
    FAILS(raddle_index_open(device, NULL, NULL, &index), RADDLE_INVALID, "path is NULL");
    FAILS(raddle_index_save(NULL, PATH, NULL), RADDLE_INVALID, "index is NULL");
}

int run_fault_tests(raddle_device *on) {
    device = on;
    const struct CMUnitTest tests[] = {cmocka_unit_test(every_truncation_is_refused),
                                       cmocka_unit_test(a_flipped_bit_in_any_byte_is_noticed),
                                       cmocka_unit_test(a_flipped_bit_with_checksums_to_match_is_refused_or_safe),
                                       cmocka_unit_test(a_shape_that_the_file_cannot_hold_is_refused),
                                       cmocka_unit_test(a_large_file_opens_safely_whatever_its_bulk_holds),
                                       cmocka_unit_test(a_failed_or_cancelled_save_leaves_the_old_file),
                                       cmocka_unit_test(a_killed_save_leaves_the_old_file),
                                       cmocka_unit_test(opening_and_verifying_can_be_cancelled),
                                       cmocka_unit_test(bad_arguments_are_named)};
    RUN_IN_SCRATCH(tests);
}
