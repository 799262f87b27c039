#include "search/indexes/model.h"

#include <inttypes.h>
#include <math.h>

model create_model(const kind *of, int64_t dim, const float *training, int64_t rows) {
    const model mirror = {.it = create_subject(tested_device, of, dim)};
    OK(try_train(&mirror.it, training, rows, NULL));
    return mirror;
}

void free_model(const model *mirror) {
    raddle_index_free(mirror->it.index);
    free(mirror->ids), free(mirror->given), free(mirror->held);
}

static double length_of(const float *row, int64_t dim) {
    double square = 0;
    for (int64_t j = 0; j < dim; j++) square += (double)row[j] * row[j];
    return sqrt(square);
}

/* As the index sees them. */
static float *seen_rows(const subject *it, const float *rows, int64_t count) {
    float *seen = zeroed(count * it->dim, sizeof(float));
    for (int64_t at = 0; at < count * it->dim; at += it->dim) {
        const double length = it->kind->traits & UNIT ? length_of(rows + at, it->dim) : 1;
        for (int64_t j = at; j < at + it->dim; j++) seen[j] = length ? (float)(rows[j] / length) : 0;
    }
    return seen;
}

static void copy_row(const model *to, int64_t row, const model *from, int64_t source) {
    const int64_t dim = to->it.dim;
    to->ids[row] = from->ids[source];
    memmove(to->given + row * dim, from->given + source * dim, (size_t)dim * sizeof(float));
    memmove(to->held + row * dim, from->held + source * dim, (size_t)dim * sizeof(float));
}

static int by_id(const void *a, const void *b) {
    return (*(const int64_t *)a > *(const int64_t *)b) - (*(const int64_t *)a < *(const int64_t *)b);
}

static int64_t row_of(const model *mirror, int64_t id) {
    const int64_t *place = mirror->count ? bsearch(&id, mirror->ids, (size_t)mirror->count, sizeof id, by_id) : NULL;
    if (!place) fail_msg("id %" PRId64 " is not in the index", id);
    return place - mirror->ids;
}

static model with_room(subject it, int64_t count) {
    return (model){it,
                   count,
                   0,
                   zeroed(count, sizeof(int64_t)),
                   zeroed(count * it.dim, sizeof(float)),
                   zeroed(count * it.dim, sizeof(float))};
}

void model_add(model *mirror, const float *rows, const int64_t *ids, int64_t count) {
    OK(try_add(&mirror->it, rows, ids, count, NULL));
    model fresh = with_room(mirror->it, count), all = with_room(mirror->it, mirror->count + count);
    for (int64_t i = 0; i < count; i++) all.ids[i] = fresh.ids[i] = ids ? ids[i] : mirror->ever_added + i;
    free(fresh.given);
    fresh.given = seen_rows(&mirror->it, rows, count);
    OK(try_reconstruct(&mirror->it, fresh.ids, count, fresh.held));
    if (mirror->it.kind->traits & EXACT)
        assert_memory_equal(fresh.held, fresh.given, (size_t)(count * mirror->it.dim) * sizeof(float));

    for (int64_t i = 0; i < mirror->count; i++) all.ids[count + i] = mirror->ids[i];
    qsort(all.ids, (size_t)all.count, sizeof *all.ids, by_id);
    for (int64_t i = 0; i < mirror->count; i++) copy_row(&all, row_of(&all, mirror->ids[i]), mirror, i);
    for (int64_t i = 0; i < count; i++) copy_row(&all, row_of(&all, fresh.ids[i]), &fresh, i);
    all.ever_added = mirror->ever_added + count;
    fresh.it.index = mirror->it.index = NULL;
    free_model(&fresh);
    free_model(mirror);
    *mirror = all;
}

bool set_has(const raddle_id_set *set, int64_t id) {
    if (!set) return true;
    const uint64_t place = (uint64_t)id - (uint64_t)set->first;
    bool has = set->kind != RADDLE_ID_LIST && place < (uint64_t)set->count;
    if (has && set->kind == RADDLE_ID_BITMAP) has = ((const uint8_t *)set->data)[place / 8] >> place % 8 & 1;
    for (int64_t i = 0; set->kind == RADDLE_ID_LIST && i < set->count; i++)
        has |= ((const int64_t *)set->data)[i] == id;
    return has != (set->complement != 0);
}

void model_remove(model *mirror, raddle_id_set ids) {
    int64_t kept = 0;
    for (int64_t row = 0; row < mirror->count; row++)
        if (!set_has(&ids, mirror->ids[row])) copy_row(mirror, kept++, mirror, row);
    assert_int_equal(remove_ids(&mirror->it, ids), mirror->count - kept);
    mirror->count = kept;
}

void expect_contents(const model *mirror) {
    assert_int_equal(info_of(&mirror->it).count, mirror->count);
    if (!mirror->count) return;
    float *rows = zeroed(mirror->count * mirror->it.dim, sizeof(float));
    OK(try_reconstruct(&mirror->it, mirror->ids, mirror->count, rows));
    assert_memory_equal(rows, mirror->held, (size_t)(mirror->count * mirror->it.dim) * sizeof(float));
    free(rows);
}

/* Of rows as the index sees them. */
static float distance_between(const subject *it, const float *query, const float *row) {
    const float distance =
        oracle_distance(sign_of(it->kind) > 0 ? RADDLE_L2 : RADDLE_INNER_PRODUCT, (int)it->dim, query, row);
    return it->kind->metric == RADDLE_COSINE ? fmaxf(fminf(distance, 1), -1) : distance;
}

/* Transforms round each component by a share of the whole vector's length. */
static double tolerance_of(const subject *it, const float *query, const float *row, double distance) {
    if (it->kind->traits & EXACT) return 0;
    const double lengths = length_of(query, it->dim) + length_of(row, it->dim), moved = 4e-6 * lengths;
    return sign_of(it->kind) > 0 ? moved * (2 * sqrt(distance) + moved) : moved * lengths;
}

static void expect_each_row_once(const model *mirror, const float *query, const int64_t *ids, const float *distances) {
    bool *is_met = zeroed(mirror->count, sizeof(bool));
    for (int64_t rank = 0; rank < mirror->count; rank++) {
        const int64_t row = row_of(mirror, ids[rank]);
        if (is_met[row]) fail_msg("id %" PRId64 " is found twice", ids[rank]);
        is_met[row] = true;
        if (mirror->it.kind->traits & ESTIMATES) continue;
        const float *held = mirror->held + row * mirror->it.dim, expected = distance_between(&mirror->it, query, held);
        if (distances[rank] != expected &&
            !(fabsf(distances[rank] - expected) <= tolerance_of(&mirror->it, query, held, expected)))
            fail_msg("id %" PRId64 " is found at %.9g, and lies at %.9g", ids[rank], distances[rank], expected);
    }
    free(is_met);
}

/* One query's results. */
typedef struct {
    const int64_t *ids;
    const float *distances;
    int64_t count;
} ranking;

static ranking ranking_of(results found, int64_t query) {
    return (ranking){found.ids + query * found.k, found.distances + query * found.k, found_for(found, query)};
}

static void keep_allowed(const kind *of, results all, const raddle_id_set *filter) {
    for (int64_t start = 0; start < all.count * all.k; start += all.k) {
        int64_t kept = start;
        for (int64_t at = start; at < start + all.k; at++)
            if (set_has(filter, all.ids[at])) all.ids[kept] = all.ids[at], all.distances[kept++] = all.distances[at];
        for (; kept < start + all.k; kept++) all.ids[kept] = RADDLE_NO_ID, all.distances[kept] = sign_of(of) * INFINITY;
    }
}

static void expect_among(const char *what, ranking some, ranking all) {
    for (int64_t rank = 0, at = 0; rank < some.count; rank++, at++) {
        while (at < all.count && (all.ids[at] != some.ids[rank] || all.distances[at] != some.distances[rank])) at++;
        if (at == all.count)
            fail_msg("%s: rank %" PRId64 ", id %" PRId64 " at %.9g, is not among the right %" PRId64, what, rank,
                     some.ids[rank], some.distances[rank], all.count);
    }
}

static void expect_whole(const char *what, ranking some, ranking all) {
    if (some.count != all.count) fail_msg("%s: %" PRId64 " results, not %" PRId64, what, some.count, all.count);
    expect_among(what, some, all);
}

static void expect_ranges(const subject *it, const float *queries, results all, float radius,
                          const raddle_search_settings *settings, const raddle_id_set *filter) {
    raddle_matches *matches = search_range(it, queries, all.count, radius, settings, filter);
    const int64_t *offsets = raddle_matches_offsets(matches);
    for (int64_t query = 0; query < all.count; query++) {
        ranking within = ranking_of(all, query), found = {.count = offsets[query + 1] - offsets[query]};
        while (within.count && sign_of(it->kind) * within.distances[within.count - 1] >= sign_of(it->kind) * radius)
            within.count--;
        if (found.count)
            found.ids = raddle_matches_ids(matches) + offsets[query],
            found.distances = raddle_matches_distances(matches) + offsets[query];
        if (settings == &thorough) expect_whole("a thorough range search", found, within);
        else expect_among("a modest range search", found, within);
    }
    raddle_matches_free(matches);
}

void expect_searches(const model *mirror, const float *queries, int64_t count, int64_t k, const raddle_id_set *filter) {
    const subject *it = &mirror->it;
    float *seen = seen_rows(it, queries, count);
    const results all = search(it, queries, count, mirror->count + 1, &thorough, NULL);
    for (int64_t query = 0; query < count; query++) {
        assert_int_equal(found_for(all, query), mirror->count);
        expect_each_row_once(mirror, seen + query * it->dim, all.ids + query * all.k, all.distances + query * all.k);
    }
    keep_allowed(it->kind, all, filter);
    const results best = search(it, queries, count, k, &thorough, filter),
                  good = search(it, queries, count, k, &modest, filter);
    for (int64_t query = 0; query < count; query++) {
        ranking allowed = ranking_of(all, query);
        expect_among("a modest search", ranking_of(good, query), allowed);
        allowed.count = rd_min(allowed.count, k);
        expect_whole("a thorough search", ranking_of(best, query), allowed);
    }
    const float radius = all.distances[rd_min(k, mirror->count)];
    expect_ranges(it, queries, all, radius, &thorough, filter);
    expect_ranges(it, queries, all, radius, &modest, filter);
    release(all), release(best), release(good);
    free(seen);
}

double loss_of(const model *mirror) {
    const int64_t dim = mirror->it.dim, values = mirror->count * dim;
    double missed = 0, variance = 0;
    for (int64_t j = 0; j < dim; j++) {
        double mean = 0;
        for (int64_t at = j; at < values; at += dim) mean += mirror->given[at] / (double)mirror->count;
        for (int64_t at = j; at < values; at += dim) {
            missed += pow((double)mirror->given[at] - mirror->held[at], 2);
            variance += pow(mirror->given[at] - mean, 2);
        }
    }
    return missed / variance;
}

double recall_of(const model *mirror, const float *queries, results found) {
    const subject *it = &mirror->it;
    float *seen = seen_rows(it, queries, found.count), *distances = zeroed(mirror->count, sizeof(float));
    int64_t right = 0;
    for (int64_t query = 0; query < found.count; query++) {
        for (int64_t row = 0; row < mirror->count; row++)
            distances[row] =
                sign_of(it->kind) * distance_between(it, seen + query * it->dim, mirror->given + row * it->dim);
        const ranking given = ranking_of(found, query);
        for (int64_t rank = 0; rank < given.count; rank++) {
            const float distance = distances[row_of(mirror, given.ids[rank])];
            int64_t nearer = 0;
            for (int64_t row = 0; row < mirror->count; row++) nearer += distances[row] < distance;
            right += nearer < found.k;
        }
    }
    free(seen), free(distances);
    release(found);
    return (double)right / (double)(found.count * found.k);
}
