/* One index among many threads, and one index or its file on two devices. */
#include <math.h>
#include <pthread.h>
#include <stdatomic.h>

#include "search/indexes/subject.h"

enum { ROWS = TRAINING_ROWS, EXTRA = 200, QUERIES = 8, K = 5, SEARCHERS = 4, CHANGES = 6 };

typedef struct {
    const subject *it;
    const float *queries;
    const raddle_search_settings *settings;
    results without, with; /* the extra rows */
    atomic_int searches, wrong, is_over;
} crowd;

/* cmocka's assertions belong to the main thread. */
static void *keep_searching(void *context) {
    crowd *all = context;
    const raddle_search_options options = {.size = sizeof options, .settings = all->settings};
    while (!all->is_over) {
        results found;
        const raddle_status status = try_search(all->it, all->queries, QUERIES, K, &options, &found);
        all->wrong += status != RADDLE_OK || !(begins(all->without, found) || begins(all->with, found));
        all->searches++;
        release(found);
    }
    return NULL;
}

/* The queries are extra rows, so each query's results show whether those are there. */
static void search_in_a_crowd(const kind *of, bool is_changing) {
    float *rows = ordinary_rows(of, 1, ROWS, DIM), *extra = ordinary_rows(of, 2, EXTRA, DIM);
    int64_t ids[EXTRA];
    for (int64_t i = 0; i < EXTRA; i++) ids[i] = ROWS + i;
    subject it = subject_holding(tested_device, of, DIM, rows, ROWS);
    crowd all = {.it = &it, .queries = extra, .settings = is_changing ? &thorough : &modest};
    all.without = search(&it, extra, QUERIES, K, all.settings, NULL);
    OK(try_add(&it, extra, ids, EXTRA, NULL));
    all.with = search(&it, extra, QUERIES, K, all.settings, NULL);
    assert_false(begins(all.with, all.without));
    reopen(&it, tested_device);

    pthread_t threads[SEARCHERS];
    const raddle_id_set extras = id_range(ROWS, EXTRA);
    for (int i = 0; i < SEARCHERS; i++) assert_int_equal(pthread_create(&threads[i], NULL, keep_searching, &all), 0);
    for (int change = 0; change < CHANGES; change++) {
        for (const int seen = all.searches; all.searches < seen + SEARCHERS;) (void)sched_yield();
        raddle_status status = RADDLE_OK;
        if (!is_changing)
            status = change ? try_reconstruct(&it, ids, EXTRA, rows) : raddle_index_save(it.index, PATH, NULL);
        else if (change % 2) status = try_add(&it, extra, ids, EXTRA, NULL);
        else status = raddle_index_remove(it.index, &extras, NULL, NULL);
        all.wrong += status != RADDLE_OK;
    }
    all.is_over = 1;
    for (int i = 0; i < SEARCHERS; i++) assert_int_equal(pthread_join(threads[i], NULL), 0);
    assert_int_equal(all.wrong, 0);
    release(all.without), release(all.with);
    raddle_index_free(it.index);
    free(rows), free(extra);
}

CHECK(threads_find_what_one_finds) { search_in_a_crowd(of, false); }

CHECK(searches_see_a_change_whole_or_not_at_all) { search_in_a_crowd(of, true); }

/* RaBitQ's encoder divides and takes roots, which devices round differently. */
static void expect_alike(const subject *here, const subject *there) {
    enum { MANY = 40 };
    const float slack = strstr(here->kind->factory, "RaBitQ") ? 1e-4F : 0;
    float *queries = ordinary_rows(here->kind, 3, MANY, DIM);
    for (int i = 0; i < 2; i++) {
        const raddle_search_settings *settings = i ? &modest : &thorough;
        const results expected = search(there, queries, MANY, K, settings, NULL);
        const results found = search(here, queries, MANY, K, settings, NULL);
        int64_t differing = 0;
        for (int64_t at = 0; at < (int64_t)MANY * K; at++)
            differing += found.ids[at] != expected.ids[at] ||
                         fabsf(found.distances[at] - expected.distances[at]) > slack * fabsf(expected.distances[at]);
        assert_in_range(differing, 0, slack > 0 ? MANY * K / 20 : 0);
        release(expected), release(found);
    }
    free(queries);
}

static void change(const subject *it) {
    float *extra = ordinary_rows(it->kind, 2, EXTRA, DIM);
    assert_int_equal(remove_ids(it, id_range(100, EXTRA)), EXTRA);
    OK(try_add(it, extra, NULL, EXTRA, NULL));
    free(extra);
}

/* The other device is a CPU with one thread. Each builds an index, and then serves and changes the other's. */
CHECK(devices_build_alike_and_serve_each_others_files) {
    raddle_device *cpu;
    OK(raddle_device_open("cpu", &(raddle_device_options){.size = sizeof(raddle_device_options), .threads = 1}, &cpu));
    float *rows = ordinary_rows(of, 1, ROWS, DIM);
    subject first = subject_holding(tested_device, of, DIM, rows, ROWS),
            second = subject_holding(cpu, of, DIM, rows, ROWS);
    expect_alike(&first, &second);
    const results firsts = search(&first, rows, QUERIES, K, &modest, NULL),
                  seconds = search(&second, rows, QUERIES, K, &modest, NULL);
    reopen(&first, cpu);
    reopen(&second, tested_device);
    expect_same(search(&first, rows, QUERIES, K, &modest, NULL), firsts);
    expect_same(search(&second, rows, QUERIES, K, &modest, NULL), seconds);
    change(&first);
    change(&second);
    expect_alike(&first, &second);
    release(firsts), release(seconds);
    raddle_index_free(first.index);
    raddle_index_free(second.index);
    raddle_device_close(cpu);
    free(rows);
}

int main(int count, char **arguments) {
    (void)count;
    const check checks[] = {FOR_KINDS(threads_find_what_one_finds, CORE, 0),
                            FOR_KINDS(searches_see_a_change_whole_or_not_at_all, CORE, 0),
                            FOR_ALL_KINDS(devices_build_alike_and_serve_each_others_files)};
    return run_checks(checks, RD_COUNT(checks), arguments);
}
