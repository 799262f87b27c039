/* Tracks whose answers are known, and results that must not depend on how they were reached. */
#include <math.h>

#include "made.h"
#include "track/batch.h"

enum { TRACKS = 24, LAYERS = 8, EVENTS = 12 };

/* Perfect tracks from two vertices. Every fourth flies backward; the others bend at z = 1780 and cross the UT. */
typedef struct {
    float x[TRACKS * LAYERS], y[TRACKS * LAYERS], z[TRACKS * LAYERS];
    float ut_x[4 * TRACKS], ut_z[4 * TRACKS], y_begin[4 * TRACKS], y_end[4 * TRACKS], weight[4 * TRACKS];
    uint32_t ut_id[4 * TRACKS];
    raddle_track_event event;
} fan;

static double origin_of(int track) { return track % 2 ? 160 : 150; }
static double tx_of(int track) { return 0.06 * cos(2 * M_PI * track / TRACKS); }
static double ty_of(int track) { return 0.06 * sin(2 * M_PI * track / TRACKS); }
static double qop_of(int track) { return (track % 3 ? 1 : -1) / (4000.0 + 500 * track); }

static void make_fan(fan *to) {
    static const double forward[LAYERS] = {262.5, 312.5, 387.5, 487.5, 587.5, 637.5, 687.5, 737.5},
                        ut_z[] = {2327.5, 2372.5, 2597.5, 2642.5};
    int strips = 0;
    for (int track = 0; track < TRACKS; track++) {
        const double tx = tx_of(track), ty = ty_of(track), origin = origin_of(track);
        for (int layer = 0; layer < LAYERS; layer++) {
            const double z = track % 4 ? forward[layer] : 112.5 - 25 * layer;
            const int hit = track * LAYERS + layer;
            to->x[hit] = (float)(tx * (z - origin)), to->y[hit] = (float)(ty * (z - origin)), to->z[hit] = (float)z;
        }
        const double bend = 299.79 * (0.1 - 0.8 * ty * ty) * qop_of(track);
        for (int layer = 0; layer < 4 && track % 4; layer++, strips++) {
            const double z = ut_z[layer], y = ty * (z - origin),
                         tilt = layer == 1   ? 0.08748867
                                : layer == 2 ? -0.08748867
                                             : 0;
            to->ut_x[strips] = (float)(tx * (z - origin) + bend * (z - 1780) - tilt * y), to->ut_z[strips] = (float)z;
            to->y_begin[strips] = (float)y + 30, to->y_end[strips] = (float)y - 30; /* either end may come first */
            to->weight[strips] = 330, to->ut_id[strips] = (uint32_t)(1000 + 4 * track + layer);
        }
    }
    to->event = (raddle_track_event){
        sizeof to->event, .velo_hits = {(int64_t)TRACKS * LAYERS, to->x, to->y, to->z, NULL, NULL},
        .ut_hits = {strips, to->ut_x, to->ut_z, to->y_begin, to->y_end, to->weight, to->ut_id, NULL}};
}

static raddle_track_batch *run_fan(raddle_track_options options) {
    static fan made;
    make_fan(&made);
    raddle_track_batch *batch = batch_on(device, NULL, options);
    OK(raddle_track_batch_add(batch, &made.event, NULL));
    OK(raddle_track_batch_start(batch));
    return batch;
}

TEST(perfect_tracks_have_their_hits_states_vertices_and_momenta) {
    raddle_track_batch *batch = run_fan((raddle_track_options){0});
    const raddle_track_result got = result_of(batch, 0);
    assert_int_equal(got.velo_track_count, TRACKS);
    for (const raddle_velo_track *track = got.velo_tracks; track < got.velo_tracks + TRACKS; track++) {
        const uint32_t *hits = got.track_hits + track->first_hit;
        const int number = (int)hits[0] / LAYERS;
        assert_int_equal(track->hit_count, LAYERS);
        assert_int_equal(track->is_backward, number % 4 == 0);
        for (int at = 0; at < LAYERS; at++)
            assert_int_equal(hits[at], number * LAYERS + (number % 4 ? LAYERS - 1 - at : at));
        assert_float_equal(track->tx, tx_of(number), 1e-6);
        assert_float_equal(track->ty, ty_of(number), 1e-6);
        assert_float_equal(track->z, origin_of(number), 1e-3);
        assert_int_equal(track->vertex, number % 2);
        assert_true(hypotf(track->x, track->y) < 1e-4 && track->chi2 < 1e-3);
    }
    assert_int_equal(got.vertex_count, 2);
    for (int at = 0; at < 2; at++) {
        assert_float_equal(got.vertices[at].z, origin_of(at), 1e-2);
        assert_float_equal(got.vertices[at].tracks, TRACKS / 2.0, 0.2);
    }
    assert_int_equal(got.ut_track_count, TRACKS * 3 / 4);
    for (const raddle_ut_track *track = got.ut_tracks; track < got.ut_tracks + got.ut_track_count; track++) {
        const int number = (int)got.track_hits[got.velo_tracks[track->velo_track].first_hit] / LAYERS;
        assert_int_equal(track->hit_count, 4);
        for (int at = 0; at < 4; at++) assert_int_equal(track->hits[at], 1000 + 4 * number + at);
        assert_float_equal(track->qop / qop_of(number), 1, 0.02);
        const double bend = 299.79 * (0.1 - 0.8 * ty_of(number) * ty_of(number)) * qop_of(number),
                     way = 2484.6 - origin_of(number);
        assert_float_equal(track->tx, tx_of(number) + bend, 1e-5);
        assert_float_equal(track->x, tx_of(number) * way + bend * (2484.6 - 1780), 0.01);
        assert_float_equal(track->y, ty_of(number) * way, 0.02);
    }
    raddle_track_batch_free(batch);
}

static void assert_counts(raddle_track_options options, int velo_tracks, int vertices, int ut_hits, int ut_tracks) {
    raddle_track_batch *batch = run_fan(options);
    const raddle_track_result got = result_of(batch, 0);
    assert_int_equal(got.velo_hits.count, TRACKS * LAYERS);
    assert_int_equal(got.velo_track_count, velo_tracks);
    assert_int_equal(got.vertex_count, vertices);
    assert_int_equal(got.ut_hits.count, ut_hits);
    assert_int_equal(got.ut_track_count, ut_tracks);
    if (velo_tracks) assert_int_equal(got.velo_tracks->z != 0, options.last_stage != RADDLE_STAGE_VELO_TRACKS);
    raddle_track_batch_free(batch);
}

TEST(the_chain_stops_where_it_is_told) {
    assert_counts((raddle_track_options){.last_stage = RADDLE_STAGE_VELO_HITS}, 0, 0, 0, 0);
    assert_counts((raddle_track_options){.last_stage = RADDLE_STAGE_VELO_TRACKS}, TRACKS, 0, 0, 0);
    assert_counts((raddle_track_options){.last_stage = RADDLE_STAGE_VELO_FITS}, TRACKS, 0, 0, 0);
    assert_counts((raddle_track_options){.last_stage = RADDLE_STAGE_VERTICES}, TRACKS, 2, 0, 0);
    assert_counts((raddle_track_options){.last_stage = RADDLE_STAGE_UT_HITS}, TRACKS, 2, 72, 0);
}

TEST(cuts_take_away_what_they_name) {
    assert_counts((raddle_track_options){.least_p = 10250}, TRACKS, 2, 72, 9);
    assert_counts((raddle_track_options){.cuts = RADDLE_TIGHT_CUTS}, TRACKS, 2, 72, 16); /* pt is 310 at 5.2 GeV */
    assert_counts((raddle_track_options){.cuts = RADDLE_TIGHT_CUTS, .least_pt = -1}, TRACKS, 2, 72, 18);
    assert_counts((raddle_track_options){.least_search_p = 1e6F}, TRACKS, 2, 72, 0);
    assert_counts((raddle_track_options){.least_vertex_tracks = 13}, TRACKS, 0, 72, 18);
}

/* The same filter in double precision, from a vague start, as textbooks have it. */
TEST(fits_agree_with_plain_ones) {
    raddle_track_batch *batch = batch_on(device, NULL, (raddle_track_options){0});
    add_simulated(batch, 1, 5);
    OK(raddle_track_batch_start(batch));
    const raddle_track_result got = result_of(batch, 0);
    assert_true(got.velo_track_count > 50);
    for (const raddle_velo_track *track = got.velo_tracks; track < got.velo_tracks + got.velo_track_count; track++) {
        const double variance = 1 / 6400.0, q = 1e-8 + 7e-6 * (track->tx * track->tx + track->ty * track->ty),
                     n = track->hit_count;
        double x = 0, t = 0, z = 0, a = 1e3, b = 0, c = 1e1, sums[8] = {0};
        for (int at = 0; at < track->hit_count; at++) {
            const uint32_t id =
                got.track_hits[track->first_hit + (track->is_backward ? track->hit_count - 1 - at : at)];
            int64_t hit = 0;
            while (got.velo_hits.id[hit] != id) hit++;
            const double u = got.velo_hits.x[hit], v = got.velo_hits.y[hit], w = got.velo_hits.z[hit],
                         d = at ? w - z : 0;
            x += d * t, z = w, a += 2 * d * b + d * d * c, b += d * c;
            const double s = a + variance, r = u - x;
            x += r * a / s, t += r * b / s, c += q - b * b / s, b *= variance / s, a *= variance / s;
            const double terms[8] = {u, v, w, u * u + v * v, w * w, u * w, v * w};
            for (int term = 0; term < 8; term++) sums[term] += terms[term];
        }
        const double d = track->z - z, uw = sums[5] - sums[0] * sums[2] / n, vw = sums[6] - sums[1] * sums[2] / n;
        const double chi2 = 6400 * (sums[3] - (sums[0] * sums[0] + sums[1] * sums[1]) / n -
                                    (uw * uw + vw * vw) / (sums[4] - sums[2] * sums[2] / n));
        assert_float_equal(track->chi2, chi2, 0.02 + 1e-3 * chi2);
        assert_float_equal(track->tx, t, 2e-5);
        assert_float_equal(track->x, x + d * t, 2e-3);
        assert_float_equal(track->covariance[0] / (a + 2 * d * b + d * d * (c + 2 * q)), 1, 0.05);
    }
    raddle_track_batch_free(batch);
}

TEST(results_depend_on_neither_batch_nor_threads_nor_old_memory) {
    raddle_track_batch *whole = batch_on(device, NULL, (raddle_track_options){0});
    add_simulated(whole, EVENTS, 7);
    OK(raddle_track_batch_start(whole));
    uint64_t hashes[EVENTS];
    for (int event = 0; event < EVENTS; event++) hashes[event] = hash_of(result_of(whole, event));
    OK(rd_fill(whole->queue, &whole->work, 0, 0xff, whole->work_bytes));
    OK(raddle_track_batch_start(whole));
    OK(raddle_track_batch_start(whole));
    for (int event = 0; event < EVENTS; event++) assert_int_equal(hash_of(result_of(whole, event)), hashes[event]);

    raddle_device *other;
    raddle_track_reader *events;
    OK(raddle_device_open(NULL, &(raddle_device_options){sizeof(raddle_device_options), .threads = 1}, &other));
    raddle_track_batch *single = batch_on(other, NULL, (raddle_track_options){0});
    raddle_device_close(other);
    OK(raddle_track_reader_simulate(EVENTS, 7, &events));
    for (int event = 0; event < EVENTS; event++) {
        raddle_track_record record = {.size = sizeof record};
        OK(raddle_track_reader_next(events, &record));
        raddle_track_batch_clear(single);
        OK(raddle_track_batch_add(single, record.event, NULL));
        const raddle_track_result first = result_of(whole, event);
        OK(raddle_track_batch_add(
            single,
            &(raddle_track_event){sizeof(raddle_track_event), .velo_hits = first.velo_hits, .ut_hits = first.ut_hits},
            NULL));
        OK(raddle_track_batch_start(single));
        assert_int_equal(hash_of(result_of(single, 0)), hashes[event]);
        assert_int_equal(hash_of(result_of(single, 1)), hashes[event]); /* from its own decoded hits */
    }
    raddle_track_reader_close(events);
    raddle_track_batch_free(single);
    raddle_track_batch_free(whole);
}

TEST(tracks_are_those_of_the_cpu) {
    if (!strcmp(raddle_device_describe(device)->name, "cpu")) skip();
    raddle_device *cpu;
    OK(raddle_device_open("cpu", NULL, &cpu));
    raddle_track_batch *batches[] = {batch_on(device, NULL, (raddle_track_options){0}),
                                     batch_on(cpu, NULL, (raddle_track_options){0})};
    for (int at = 0; at < 2; at++) {
        add_simulated(batches[at], 100, 9);
        OK(raddle_track_batch_start(batches[at]));
    }
    agreement sums = {0};
    for (int event = 0; event < 100; event++) {
        const raddle_track_result ours = result_of(batches[0], event), theirs = result_of(batches[1], event);
        compare_tracks(ours, theirs, &sums);
        assert_int_equal(ours.vertex_count, theirs.vertex_count);
        for (int64_t at = 0; at < ours.vertex_count; at++)
            assert_float_equal(ours.vertices[at].z, theirs.vertices[at].z, 0.05);
    }
    assert_true(sums.all > 50000 && 1000 * sums.shared >= 999 * sums.all);
    raddle_track_batch_free(batches[0]), raddle_track_batch_free(batches[1]);
    raddle_device_close(cpu);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(perfect_tracks_have_their_hits_states_vertices_and_momenta),
                                       cmocka_unit_test(the_chain_stops_where_it_is_told),
                                       cmocka_unit_test(cuts_take_away_what_they_name),
                                       cmocka_unit_test(fits_agree_with_plain_ones),
                                       cmocka_unit_test(results_depend_on_neither_batch_nor_threads_nor_old_memory),
                                       cmocka_unit_test(tracks_are_those_of_the_cpu)};
    RUN_ON_DEVICE(tests);
}
