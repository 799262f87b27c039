/* Ids, filters, additions and removals against a simple model; types of input; and use from several threads. */
#include <pthread.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#include "base/sizes.h"
#include "support/harness.h"
#include "support/oracle.h"
#include "support/random.h"

enum { DIM = 13, MOST_ROWS = 20000, ID_SPREAD = 1500, QUERIES = 6 };

#define FIRST_ID ((INT64_C(1) << 33) - 700)

static bool contains(const raddle_id_set *set, int64_t id) {
    bool inside = set->kind != RADDLE_ID_LIST && id >= set->first && id < set->first + set->count;
    if (inside && set->kind == RADDLE_ID_BITMAP)
        inside = ((const uint8_t *)set->data)[(id - set->first) / 8] >> (id - set->first) % 8 & 1;
    for (int64_t i = 0; set->kind == RADDLE_ID_LIST && i < set->count; i++)
        inside |= ((const int64_t *)set->data)[i] == id;
    return inside != (set->complement != 0);
}

/* From a small range, so that ids repeat; some are negative. */
static int64_t random_id(uint64_t *seed) {
    return (FIRST_ID + random_below(seed, ID_SPREAD)) * (random_below(seed, 10) ? 1 : -1);
}

static raddle_id_set random_set(uint64_t *seed, int64_t data[ID_SPREAD]) {
    raddle_id_set set = {.size = sizeof set, .data = data, .kind = (raddle_id_set_kind)random_below(seed, 3)};
    set.first = FIRST_ID + random_below(seed, ID_SPREAD);
    set.count = random_below(seed, 8) ? random_below(seed, ID_SPREAD / 2) : 0;
    set.complement = random_below(seed, 4) == 0;
    for (int i = 0; i < ID_SPREAD; i++)
        data[i] = set.kind == RADDLE_ID_LIST ? random_id(seed) : (int64_t)random_bits(seed);
    return set;
}

static void select_rows(const collection *from, const raddle_id_set *set, bool members, collection *to) {
    int64_t kept = 0;
    for (int64_t row = 0; row < from->count; row++)
        if (contains(set, from->ids[row]) == members) {
            memmove(to->vectors + kept * DIM, from->vectors + row * DIM, DIM * sizeof(float));
            to->ids[kept++] = from->ids[row];
        }
    to->count = kept;
}

static collection empty_model(raddle_metric metric) {
    return (collection){metric, DIM, 0, zeroed((int64_t)MOST_ROWS * DIM, sizeof(float)),
                        zeroed(MOST_ROWS, sizeof(int64_t))};
}

static void add_some(raddle_index *index, collection *model, int64_t *ever_added, uint64_t *seed) {
    const int64_t count = random_below(seed, random_below(seed, 2) ? 5 : 900);
    const bool numbered = random_below(seed, 4) == 0;
    for (int64_t i = 0; i < count; i++) model->ids[model->count + i] = numbered ? *ever_added + i : random_id(seed);
    const raddle_array ids = raddle_host_array(model->ids + model->count, RADDLE_I64, count, 1);
    const raddle_array vectors =
        raddle_host_array(fill_normal(seed, model->vectors + model->count * DIM, count * DIM), RADDLE_F32, count, DIM);
    OK(raddle_index_add(index, &vectors, numbered ? NULL : &ids, NULL));
    model->count += count;
    *ever_added += count;
}

static void follow_the_model(const char *variant, raddle_metric metric) {
    collection model = empty_model(metric), allowed = empty_model(metric);
    raddle_index *index = index_of(device, variant, &model);
    uint64_t seed = metric;
    int64_t ever_added = 0, set_data[ID_SPREAD];
    for (int step = 0; step < 20; step++) {
        add_some(index, &model, &ever_added, &seed);
        raddle_id_set set = random_set(&seed, set_data);
        int64_t before = model.count, removed;
        if (step % 2) {
            OK(raddle_index_remove(index, &set, &removed, NULL));
            select_rows(&model, &set, false, &model);
            assert_int_equal(removed, before - model.count);
        }
        raddle_index_info info = {.size = sizeof info};
        OK(raddle_index_describe(index, &info));
        assert_int_equal(info.count, model.count);

        float queries[QUERIES * DIM];
        fill_normal(&seed, queries, RD_COUNT(queries));
        assert_true(nearest_agree(index, &model, queries, QUERIES, 1 + random_below(&seed, 40), NULL));
        set = random_set(&seed, set_data);
        select_rows(&model, &set, true, &allowed);
        const raddle_search_options filtered = {.size = sizeof filtered, .filter = &set};
        assert_true(nearest_agree(index, &allowed, queries, QUERIES, 1 + random_below(&seed, 40), &filtered));
        assert_true(range_agrees(index, &allowed, queries, QUERIES, metric == RADDLE_L2 ? 15 : 0.4F, &filtered));
    }
    raddle_index_free(index);
    free(model.vectors), free(model.ids), free(allowed.vectors), free(allowed.ids);
}

TEST(random_changes_follow_the_model) {
    const char *variant;
    FOR_VARIANTS(variant)
    for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++) follow_the_model(variant, metric);
}

TEST(a_filter_reaches_every_batch) {
    enum { MANY = 12000 };
    collection model = empty_model(RADDLE_L2);
    uint64_t seed = 1;
    fill_normal(&seed, model.vectors, (int64_t)MANY * DIM);
    for (model.count = 0; model.count < 600; model.count++) model.ids[model.count] = model.count;
    raddle_index *index = index_of(device, NULL, &model);
    const raddle_id_set first_rows = {.size = sizeof first_rows, .kind = RADDLE_ID_RANGE, .count = 90};
    const raddle_search_options options = {.size = sizeof options, .filter = &first_rows};
    model.count = first_rows.count;
    assert_true(nearest_agree(index, &model, model.vectors, MANY, 4, &options));
    assert_true(range_agrees(index, &model, model.vectors, MANY, 12, &options));
    raddle_index_free(index);
    free(model.vectors), free(model.ids);
}

/* The rows are strided and start at an odd address, and so are the results. */
static void check_type(raddle_type type, raddle_type storage, raddle_metric metric, int dim) {
    enum { ROWS = 700, K = 7 };
    uint64_t seed = type;
    const collection base = {metric, dim, ROWS, zeroed((int64_t)ROWS * dim, sizeof(float)), NULL};
    const bool is_float = type <= RADDLE_BF16 || type == RADDLE_F64;
    for (int i = 0; i < ROWS * dim; i++)
        base.vectors[i] = is_float ? random_normal(&seed) * (i % 5 ? 1 : 1e-5F)
                                   : (float)(random_below(&seed, 256) - (type == RADDLE_U8 ? 0 : 128));
    char *bytes = zeroed(ROWS, dim * 8 + 4);
    raddle_array typed = raddle_host_array(bytes + 1, type, ROWS, dim);
    typed.row_bytes = dim * raddle_type_bytes(type) + (metric == RADDLE_L2 ? 0 : 3);
    const raddle_array wide = raddle_host_array(base.vectors, RADDLE_F32, ROWS, dim);
    OK(raddle_array_convert(&wide, &typed));
    OK(raddle_array_convert(&typed, &wide));

    const raddle_index_options options = {
        .size = sizeof options, .dim = (uint32_t)dim, .metric = metric, .storage = storage};
    raddle_index *index;
    OK(raddle_index_create(device, &options, &index));
    OK(raddle_index_add(index, &typed, NULL, NULL));
    assert_true(nearest_agree(index, &base, base.vectors, QUERIES, K, NULL));

    int64_t ids[QUERIES][K + 1] = {0};
    raddle_array id_array = raddle_host_array(ids, RADDLE_I64, QUERIES, K);
    id_array.row_bytes = sizeof ids[0];
    typed.rows = QUERIES;
    OK(raddle_index_search(index, &typed, K, &id_array, NULL, NULL));
    neighbour ranked[ROWS];
    for (int64_t query = 0; query < QUERIES; query++) {
        oracle_rank(&base, base.vectors + query * dim, ranked);
        for (int rank = 0; rank <= K; rank++) assert_int_equal(ids[query][rank], rank < K ? ranked[rank].id : 0);
    }
    raddle_index_free(index);
    free(bytes);
    free(base.vectors);
}

TEST(every_type_gives_the_results_of_its_f32_values) {
    for (raddle_type type = RADDLE_F32; type <= RADDLE_I64; type++)
        for (raddle_metric metric = RADDLE_L2; metric <= RADDLE_COSINE; metric++)
            for (int dim = 37; dim <= 64; dim += 27) {
                check_type(type, RADDLE_F32, metric, dim);
                if (type != RADDLE_F32 && type <= RADDLE_I8) check_type(type, type, metric, dim);
            }
}

enum { FLEETING = 8 };

typedef struct {
    raddle_index *index;
    atomic_int searches, torn, stop;
} contest;

/* The fleeting vectors equal the query, and come and go together. */
static void *search_until_stopped(void *argument) {
    contest *shared = argument;
    const float query[DIM] = {0};
    while (!atomic_load(&shared->stop)) {
        float distances[FLEETING];
        const raddle_array asked = raddle_host_array(query, RADDLE_F32, 1, DIM),
                           out = raddle_host_array(distances, RADDLE_F32, 1, FLEETING);
        if (raddle_index_search(shared->index, &asked, FLEETING, NULL, &out, NULL) != RADDLE_OK ||
            (distances[0] == 0) != (distances[FLEETING - 1] == 0))
            atomic_fetch_add(&shared->torn, 1);
        atomic_fetch_add(&shared->searches, 1);
    }
    return NULL;
}

TEST(searches_see_a_change_whole_or_not_at_all) {
    static float vectors[3000 * DIM], zeros[FLEETING * DIM];
    uint64_t seed = 2;
    const collection base = {RADDLE_L2, DIM, 3000, fill_normal(&seed, vectors, RD_COUNT(vectors)), NULL};
    contest shared = {.index = index_of(device, NULL, &base)};
    pthread_t threads[3];
    for (int i = 0; i < RD_COUNT(threads); i++)
        assert_int_equal(pthread_create(&threads[i], NULL, search_until_stopped, &shared), 0);
    const raddle_array fleeting = raddle_host_array(zeros, RADDLE_F32, FLEETING, DIM);
    const raddle_id_set others = {.size = sizeof others, .kind = RADDLE_ID_RANGE, .count = base.count, .complement = 1};
    int failures = 0;
    for (int change = 0; change < 30 || atomic_load(&shared.searches) < 100; change++)
        failures += raddle_index_add(shared.index, &fleeting, NULL, NULL) ||
                    raddle_index_remove(shared.index, &others, NULL, NULL);
    atomic_store(&shared.stop, 1);
    for (int i = 0; i < RD_COUNT(threads); i++) pthread_join(threads[i], NULL);
    assert_int_equal(failures + shared.torn, 0);
    assert_true(nearest_agree(shared.index, &base, vectors, QUERIES, 5, NULL));
    raddle_index_free(shared.index);
}

static bool child_gets_by(const raddle_index *inherited, const collection *base) {
    const raddle_array query = raddle_host_array(base->vectors, RADDLE_F32, 1, DIM);
    const bool as_promised = strcmp(raddle_device_describe(device)->name, "cpu") == 0
                                 ? nearest_agree(inherited, base, base->vectors, 50, 5, NULL)
                                 : raddle_index_search(inherited, &query, 1, NULL, NULL, NULL) == RADDLE_UNAVAILABLE;
    raddle_device *cpu;
    return as_promised &&
           raddle_device_open("cpu", &(raddle_device_options){sizeof(raddle_device_options), .threads = 3}, &cpu) ==
               RADDLE_OK &&
           nearest_agree(index_of(cpu, NULL, base), base, base->vectors, 50, 5, NULL);
}

TEST(a_child_of_fork_can_use_the_cpu) {
    SKIP_IF_FORK_IS_WATCHED();
    static float vectors[2000 * DIM];
    uint64_t seed = 3;
    const collection base = {RADDLE_L2, DIM, 2000, fill_normal(&seed, vectors, RD_COUNT(vectors)), NULL};
    raddle_index *index = index_of(device, NULL, &base);
    assert_true(nearest_agree(index, &base, vectors, 50, 5, NULL));
    const pid_t child = fork();
    if (child == 0) _exit(!child_gets_by(index, &base));
    int outcome = -1;
    assert_int_equal(waitpid(child, &outcome, 0), child);
    assert_int_equal(outcome, 0);
    raddle_index_free(index);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(random_changes_follow_the_model), cmocka_unit_test(a_filter_reaches_every_batch),
        cmocka_unit_test(every_type_gives_the_results_of_its_f32_values),
        cmocka_unit_test(searches_see_a_change_whole_or_not_at_all), cmocka_unit_test(a_child_of_fork_can_use_the_cpu)};
    RUN_ON_DEVICE(tests);
}
