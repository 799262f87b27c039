/* Files that are cut off, damaged or forged, and saves that meet a full disk or a kill. */
#include <fcntl.h>
#include <signal.h>
#include <sys/resource.h>
#include <sys/wait.h>

#include "io/container.h"
#include "io/scratch.h"
#include "search/indexes/subject.h"
#include "support/random.h"

enum { HELD = 150 };

static subject small_subject(raddle_device *on, const kind *of) {
    float *rows = ordinary_rows(of, 1, TRAINING_ROWS, DIM);
    const subject it = create_subject(on, of, DIM);
    OK(try_train(&it, rows, TRAINING_ROWS, NULL));
    OK(try_add(&it, rows, NULL, HELD, NULL));
    free(rows);
    return it;
}

typedef struct {
    uint8_t *data;
    int64_t size;
    rd_section *table;
    int64_t sections;
} image;

static image read_image(void) {
    rd_bytes bytes;
    OK(rd_file_read(PATH, &bytes));
    uint8_t *data = (uint8_t *)bytes.data;
    const int64_t sections = ((const rd_container_header *)data)->section_count;
    return (image){data, bytes.size, (rd_section *)(data + bytes.size - rd_container_table_bytes(sections)), sections};
}

static image small_file(const kind *of) {
    const subject it = small_subject(tested_device, of);
    OK(raddle_index_save(it.index, PATH, NULL));
    raddle_index_free(it.index);
    return read_image();
}

static raddle_status refusal(void) {
    raddle_index *index = (raddle_index *)&index;
    const raddle_status status = raddle_index_open(tested_device, PATH, NULL, &index);
    assert_null(index);
    return status;
}

CHECK(damage_is_refused_with_its_cause) {
    const image file = small_file(of);
    OK(raddle_saved_file_verify(PATH, NULL));
    for (const rd_section *section = file.table; section < file.table + file.sections; section++) {
        put(PATH, file.data, section->offset + section->bytes / 2);
        FAILS(refusal(), RADDLE_BAD_FILE, "cut off");
        if (!section->bytes) continue;
        file.data[section->offset + section->bytes - 1] ^= 1;
        put(PATH, file.data, file.size);
        FAILS(refusal(), RADDLE_BAD_FILE, section->name);
        FAILS(raddle_saved_file_verify(PATH, NULL), RADDLE_BAD_FILE, section->name);
        file.data[section->offset + section->bytes - 1] ^= 1;
    }
    free(file.data);
}

/* A device that has strayed fails, if the process lives; anything else may be said of a forged file. */
static void expect_safe(const char *section, raddle_status status) {
    if (status == RADDLE_DEVICE_FAILED || status == RADDLE_NO_MEMORY)
        fail_msg("with \"%s\" forged: %s", section, raddle_last_error());
}

static void use_every_call(const subject *it, const char *section) {
    enum { FEW = 3 };
    const raddle_id_set some = id_range(10, HELD / 2);
    float *rows = ordinary_rows(it->kind, 2, FEW, DIM), held[FEW * DIM];
    const raddle_array queries = array_of(it, rows, FEW);
    const raddle_search_options options[] = {{sizeof options[0], .settings = &thorough},
                                             {sizeof options[0], .settings = &modest, .filter = &some}};
    raddle_matches *matches = NULL;
    expect_safe(section, raddle_index_search(it->index, &queries, 1, NULL, NULL, NULL));
    expect_safe(section, raddle_index_search(it->index, &queries, 20, NULL, NULL, &options[0]));
    expect_safe(section, raddle_index_search_range(it->index, &queries, 1e4F, &options[1], &matches));
    expect_safe(section, try_reconstruct(it, (int64_t[]){0, 7, HELD - 1}, FEW, held));
    expect_safe(section, raddle_index_remove(it->index, &some, NULL, NULL));
    expect_safe(section, try_add(it, rows, NULL, FEW, NULL));
    expect_safe(section, raddle_index_search(it->index, &queries, 2, NULL, NULL, NULL));
    raddle_matches_free(matches);
    free(queries.data);
    free(rows);
}

/* Gives whether it opened. */
static bool try_forgery(const kind *of, const image *file, rd_section *section) {
    if (section->offset + section->bytes <= file->size)
        section->checksum = rd_checksum_of(file->data + section->offset, section->bytes);
    *(uint64_t *)(file->table + file->sections) =
        rd_checksum_of(file->table, file->sections * (int64_t)sizeof(rd_section));
    put(PATH, file->data, file->size);
    subject it = {of, DIM, NULL};
    const raddle_status status = raddle_index_open(tested_device, PATH, NULL, &it.index);
    if (status == RADDLE_OK) use_every_call(&it, section->name);
    else if (status != RADDLE_BAD_FILE && status != RADDLE_UNAVAILABLE)
        fail_msg("with \"%s\" forged, status %d: %s", section->name, status, raddle_last_error());
    raddle_index_free(it.index);
    return status == RADDLE_OK;
}

enum { NOISE, ALL_SET, NEAR_MISSES, SCATTERED, SHORTENED, FORGERIES };

static void forge(int how, uint8_t *data, rd_section *section, uint64_t *seed) {
    const int64_t words = section->bytes / 4;
    uint32_t *word = (uint32_t *)data;
    if (how == ALL_SET) memset(data, 0xff, (size_t)section->bytes);
    if (how == SHORTENED) section->bytes -= section->bytes / section->rows, section->rows--;
    for (int64_t i = 0; i < words; i++) {
        if (how == NOISE) word[i] = (uint32_t)random_bits(seed);
        if (how == NEAR_MISSES) word[i] = (uint32_t)random_below(seed, INT64_C(2) * HELD);
        if (how == SCATTERED && random_below(seed, rd_min(words, 16)) == 0) word[i] ^= 1U << random_below(seed, 32);
    }
}

/* Matching checksums stand for the bulk of a large file, which opening does not read. */
CHECK(a_forged_section_is_refused_or_safe) {
    const image file = small_file(of);
    uint8_t *sound = memcpy(zeroed(file.size, 1), file.data, (size_t)file.size);
    const char *chosen = getenv("RADDLE_TEST_SEED");
    uint64_t seed = chosen ? strtoull(chosen, NULL, 10) : 0;
    int opened = 0, refused = 0;
    for (rd_section *section = file.table; section < file.table + file.sections; section++)
        for (int how = 0; how < FORGERIES && section->bytes; how++) {
            forge(how, file.data + section->offset, section, &seed);
            if (try_forgery(of, &file, section)) opened++;
            else refused++;
            memcpy(file.data, sound, (size_t)file.size);
        }
    assert_true(opened > 0 && refused > 0);
    free(sound), free(file.data);
}

/* Counts, settings and shapes are small sections of i64, where one wrong value among right ones gets furthest. */
CHECK(a_forged_count_is_refused_or_safe) {
    const image file = small_file(of);
    int refused = 0;
    for (rd_section *section = file.table; section < file.table + file.sections; section++) {
        const rd_section sound = *section;
        int64_t *values = (int64_t *)(file.data + section->offset);
        for (int64_t i = 0; section->type == RADDLE_I64 && section->rows == 1 && i < section->columns; i++) {
            const int64_t right = values[i], wrong[] = {-1, 0, right + 1, right - 1, INT32_MAX, INT64_MAX};
            for (int w = 0; w < RD_COUNT(wrong); w++) {
                values[i] = wrong[w];
                refused += !try_forgery(of, &file, section);
            }
            values[i] = right;
        }
        *section = sound;
    }
    assert_true(refused > 10);
    free(file.data);
}

static void expect_the_file_and_no_other(const image *old) {
    const image now = read_image();
    assert_int_equal(now.size, old->size);
    assert_memory_equal(now.data, old->data, (size_t)old->size);
    assert_int_equal(sweep_files(PATH, false), 1);
    free(now.data);
}

CHECK(a_full_disk_leaves_the_old_file) {
    const image old = small_file(of);
    const subject it = small_subject(tested_device, of);
    assert_int_equal(remove_ids(&it, id_range(0, 1)), 1);
    OK(raddle_index_save(it.index, "other", NULL)); /* which also compiles what saving needs, while there is room */
    struct rlimit usual;
    assert_int_equal(getrlimit(RLIMIT_FSIZE, &usual), 0);
    for (int64_t room = old.size * 2 / 3; room >= 0; room -= old.size / 7) {
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &(struct rlimit){(rlim_t)room, usual.rlim_max}), 0);
        const raddle_status status = raddle_index_save(it.index, PATH, NULL);
        assert_int_equal(setrlimit(RLIMIT_FSIZE, &usual), 0);
        FAILS(status, RADDLE_IO_FAILED, PATH ": cannot write");
        expect_the_file_and_no_other(&old);
    }
    assert_int_equal(remove_ids(&it, id_range(0, HELD)), HELD - 1);
    raddle_index_free(it.index);
    free(old.data);
}

static int die_at(void *threshold, double done) { return done >= *(double *)threshold ? raise(SIGKILL) : 0; }

/* The child saves from the CPU, since a GPU does not survive a fork. */
CHECK(a_killed_save_leaves_the_old_file) {
    const image old = small_file(of);
    raddle_device *cpu;
    OK(raddle_device_open("cpu", NULL, &cpu));
    const subject it = small_subject(cpu, of);
    assert_int_equal(remove_ids(&it, id_range(0, 1)), 1);
    for (int halves = 0; halves <= 2; halves++) {
        const raddle_index_save_options dying = {sizeof dying, .progress = die_at,
                                                 .progress_context = &(double){halves / 2.0}};
        const pid_t child = fork();
        if (child == 0) _exit((int)raddle_index_save(it.index, PATH, &dying));
        int outcome = 0;
        assert_int_equal(waitpid(child, &outcome, 0), child);
        assert_true(WIFSIGNALED(outcome) && WTERMSIG(outcome) == SIGKILL);
        assert_in_range(sweep_files(".part", true), halves > 0, 1);
        expect_the_file_and_no_other(&old);
    }
    raddle_index_free(it.index);
    raddle_device_close(cpu);
    free(old.data);
}

CHECK(changing_an_opened_index_leaves_its_file_alone) {
    const image old = small_file(of);
    for (int removes = 0; removes < 2; removes++) {
        subject it = {of, DIM, NULL};
        float *rows = ordinary_rows(of, 2, 2, DIM);
        OK(raddle_index_open(tested_device, PATH, NULL, &it.index));
        assert_int_equal(info_of(&it).mapped_bytes > 0, !strcmp(raddle_device_describe(tested_device)->name, "cpu"));
        if (removes) assert_int_equal(remove_ids(&it, id_range(3, 2)), 2);
        else OK(try_add(&it, rows, NULL, 2, NULL));
        assert_int_equal(info_of(&it).mapped_bytes, 0);
        expect_the_file_and_no_other(&old);
        raddle_index_free(it.index);
        free(rows);
    }
    free(old.data);
}

int main(int count, char **arguments) {
    (void)count;
    const check checks[] = {FOR_KINDS(damage_is_refused_with_its_cause, CORE, 0),
                            FOR_ALL_KINDS(a_forged_section_is_refused_or_safe),
                            FOR_KINDS(a_forged_count_is_refused_or_safe, CORE, 0),
                            FOR_KINDS(a_full_disk_leaves_the_old_file, CORE, 0),
                            FOR_KINDS(a_killed_save_leaves_the_old_file, CORE, 0),
                            FOR_KINDS(changing_an_opened_index_leaves_its_file_alone, 0, 0)};
    return run_checks(checks, RD_COUNT(checks), arguments);
}
