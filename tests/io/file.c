/* Mapping, and replacing a file whole or not at all. */
#include <signal.h>
#include <sys/resource.h>
#include <sys/stat.h>

#include "io/output.h"
#include "io/scratch.h"

static void assert_holds(const char *name, const char *text) {
    rd_bytes bytes;
    OK(rd_file_read(name, &bytes));
    assert_string_equal(bytes.data, text);
    rd_bytes_release(&bytes);
}

static raddle_status replace(const char *name, const char *text, raddle_status ending) {
    rd_output *output;
    OK(rd_output_open(name, &output));
    OK(rd_output_write(output, text, (int64_t)strlen(text)));
    return rd_output_close(output, ending);
}

TEST(regular_files_are_mapped_and_pipes_are_read) {
    rd_bytes bytes;
    OK(rd_file_map(PUT("a", "abc"), &bytes));
    assert_true(bytes.mapped && bytes.size == 3);
    rd_bytes_release(&bytes);

    int ends[2];
    char name[32];
    assert_true(pipe(ends) == 0 && write(ends[1], "piped", 5) == 5 && close(ends[1]) == 0);
    (void)snprintf(name, sizeof name, "/dev/fd/%d", ends[0]);
    OK(rd_file_map(name, &bytes));
    assert_true(!bytes.mapped && bytes.size == 5);
    assert_memory_equal(bytes.data, "piped", 5);
    rd_bytes_release(&bytes);
    assert_int_equal(close(ends[0]), 0);

    FAILS(rd_file_map("absent", &bytes), RADDLE_IO_FAILED, "absent: cannot open: No such file");
    FAILS(rd_file_map(".", &bytes), RADDLE_IO_FAILED, "Is a directory");
}

TEST(pieces_of_any_size_arrive_in_order) {
    enum { BYTES = 3 << 20 };
    static char data[BYTES];
    for (int i = 0; i < BYTES; i++) data[i] = (char)(i % 251);
    rd_output *output;
    OK(rd_output_open("pieces", &output));
    for (int64_t done = 0, piece = 0; done < BYTES; done += piece) {
        piece = rd_min(done + 1, BYTES - done);
        OK(rd_output_write(output, data + done, piece));
    }
    OK(rd_output_close(output, RADDLE_OK));
    rd_bytes bytes;
    OK(rd_file_map("pieces", &bytes));
    assert_int_equal(bytes.size, BYTES);
    assert_memory_equal(bytes.data, data, BYTES);
    rd_bytes_release(&bytes);
}

TEST(a_failure_leaves_the_old_file) {
    assert_int_equal(replace(PUT("kept", "old"), "new", RADDLE_CANCELLED), RADDLE_CANCELLED);
    assert_holds("kept", "old");

    struct rlimit usual;
    assert_true(getrlimit(RLIMIT_FSIZE, &usual) == 0 && signal(SIGXFSZ, SIG_IGN) != SIG_ERR);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){4, usual.rlim_max}), 0);
    const raddle_status status = replace("kept", "more than the disk takes", RADDLE_OK);
    assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
    FAILS(status, RADDLE_IO_FAILED, "cannot write: File too large");
    assert_holds("kept", "old");
    assert_int_equal(sweep_files("kept", false), 1);
}

TEST(replacing_keeps_links_and_permissions) {
    assert_true(chmod(PUT("target", "old"), 0600) == 0 && symlink("target", "link") == 0);
    OK(replace("link", "new", RADDLE_OK));
    assert_holds("target", "new");
    struct stat about;
    assert_true(stat("target", &about) == 0 && (about.st_mode & 0777) == 0600);
}

TEST(checking_changes_nothing) {
    OK(rd_output_check("future"));
    assert_int_equal(sweep_files("future", false), 0);
    OK(rd_output_check(PUT("present", "old")));
    assert_holds("present", "old");
    FAILS(rd_output_check("no/folder"), RADDLE_IO_FAILED, "no/folder: cannot write");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(regular_files_are_mapped_and_pipes_are_read),
        cmocka_unit_test(pieces_of_any_size_arrive_in_order), cmocka_unit_test(a_failure_leaves_the_old_file),
        cmocka_unit_test(replacing_keeps_links_and_permissions), cmocka_unit_test(checking_changes_nothing)};
    RUN_IN_SCRATCH(tests);
}
