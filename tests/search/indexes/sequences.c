/* For each kind of index, a seeded sequence of additions, removals, saves and searches agrees with the model. */
#include "search/indexes/model.h"
#include "support/random.h"

enum { STEPS = 14, MOST_ADDED = 400, SET_ROOM = 256 };

/* Each takes a number that the counter never reaches, far from 0 on either side. */
static void add_some(model *mirror, uint64_t *seed) {
    const int64_t count = 1 + random_below(seed, random_below(seed, 3) ? MOST_ADDED : 3);
    float *rows = ordinary_rows(mirror->it.kind, random_bits(seed), count, DIM);
    if (count > 2) memcpy(rows, rows + DIM, DIM * sizeof(float)); /* a tie */
    int64_t ids[MOST_ADDED];
    for (int64_t i = 0; i < count; i++)
        ids[i] = ((INT64_C(1) << 32) + mirror->ever_added + count - i) * (i % 3 ? 1 : -INT32_MAX / 2);
    model_add(mirror, rows, random_below(seed, 2) ? ids : NULL, count);
    free(rows);
}

static raddle_id_set some_ids(const model *mirror, uint64_t *seed, int64_t room[SET_ROOM]) {
    raddle_id_set set = id_list(room, random_below(seed, random_below(seed, 2) ? SET_ROOM : 5));
    for (int64_t i = 0; i < SET_ROOM; i++)
        room[i] = mirror->count && i % 8 != 7 ? mirror->ids[random_below(seed, mirror->count)] : -2 - i;
    set.kind = (raddle_id_set_kind)random_below(seed, 3);
    if (set.kind != RADDLE_ID_LIST) set.first = room[0];
    if (set.kind == RADDLE_ID_RANGE) set.data = NULL;
    for (int64_t i = 0; set.kind == RADDLE_ID_BITMAP && i < SET_ROOM; i++) room[i] = (int64_t)random_bits(seed);
    set.complement = random_below(seed, 5) == 0;
    return set;
}

static void search_some(const model *mirror, uint64_t *seed) {
    int64_t room[SET_ROOM];
    const int64_t count = random_below(seed, 8) ? 1 + random_below(seed, 3) : 35;
    const int64_t k = 1 + random_below(seed, random_below(seed, 3) ? 4 : 70);
    const raddle_id_set filter = some_ids(mirror, seed, room);
    float *queries = ordinary_rows(mirror->it.kind, random_bits(seed), count, DIM);
    expect_searches(mirror, queries, count, k, random_below(seed, 2) ? &filter : NULL);
    free(queries);
}

/* RADDLE_TEST_SEED picks other sequences. */
static uint64_t seed_of(const kind *of) {
    const char *chosen = getenv("RADDLE_TEST_SEED");
    uint64_t seed = (chosen ? strtoull(chosen, NULL, 10) << 8 : 0) + of->metric;
    for (const char *letter = of->factory; *letter; letter++) seed = rd_mix(seed + (uint8_t)*letter);
    return seed;
}

CHECK(agrees_with_the_model) {
    uint64_t seed = seed_of(of);
    float *training = ordinary_rows(of, seed, TRAINING_ROWS, DIM);
    model mirror = create_model(of, DIM, training, TRAINING_ROWS);
    /* Every third step is each of these in some order, so that no sequence lacks one. */
    for (int step = 0, turn = 0; step < STEPS; step++) {
        int64_t room[SET_ROOM];
        if (step % 3 == 0) turn = (int)random_below(&seed, 3);
        if ((step + turn) % 3 == 0 || random_below(&seed, 3) == 0) add_some(&mirror, &seed);
        if ((step + turn) % 3 == 1) model_remove(&mirror, some_ids(&mirror, &seed, room));
        if ((step + turn) % 3 == 2 && random_below(&seed, 3)) reopen(&mirror.it, tested_device);
        expect_contents(&mirror);
        search_some(&mirror, &seed);
    }
    free_model(&mirror);
    free(training);
}

int main(int count, char **arguments) {
    (void)count;
    const check checks[] = {FOR_ALL_KINDS(agrees_with_the_model)};
    return run_checks(checks, RD_COUNT(checks), arguments);
}
