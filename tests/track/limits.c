/* Events that are empty, damaged, absurd or very busy, and calls that are wrong. */
#include <math.h>
#include <stdlib.h>

#include "made.h"
#include "support/random.h"

enum { MOST = 65535 };

static float xs[MOST], ys[MOST], zs[MOST], ones[MOST];

static raddle_track_event hits_event(int64_t count) {
    return (raddle_track_event){sizeof(raddle_track_event), .velo_hits = {count, xs, ys, zs, NULL, NULL}};
}

static void refuses_banks(raddle_track_batch *batch, bool is_velo, rd_pile banks, const char *words) {
    raddle_track_event event = {sizeof event, .velo_banks = banks.data, .velo_bytes = banks.bytes};
    if (!is_velo) event = (raddle_track_event){sizeof event, .ut_banks = banks.data, .ut_bytes = banks.bytes};
    FAILS(raddle_track_batch_add(batch, &event, NULL), RADDLE_BAD_FILE, words);
    free(banks.data);
}

static rd_pile changed(rd_pile banks, int field, uint32_t value) {
    ((uint32_t *)banks.data)[field] = value;
    return banks;
}

TEST(a_damaged_event_is_named_and_left_out) {
    raddle_track_batch *batch = batch_on(device, NULL, (raddle_track_options){0});
    const uint32_t twice[] = {0x101, 0x201, 0x102};
    add_simulated(batch, 1, 1);
    refuses_banks(batch, true, one_bank(208, twice, 1, 4), "source 208");
    refuses_banks(batch, true, one_bank(0, twice, 3, 4), "occurs twice");
    refuses_banks(batch, true, one_bank(7, &(uint32_t){384 << 14 | 1}, 1, 4), "sensor 7 has a superpixel beyond");
    refuses_banks(batch, true, changed(one_bank(0, twice, 2, 4), 0, 1000), "list of banks");
    refuses_banks(batch, true, changed(one_bank(0, twice, 2, 4), 1, 12), "impossible offsets");
    refuses_banks(batch, true, changed(one_bank(0, twice, 2, 4), 2, 20), "should have 20 bytes");
    refuses_banks(batch, true, changed(one_bank(0, twice, 2, 4), 4, 3), "too short");
    refuses_banks(batch, false, one_bank(0, &(uint16_t){6 << 11}, 1, 2), "slot 6");
    refuses_banks(batch, false, one_bank(200, &(uint16_t){0}, 1, 2), "board 200");
    raddle_track_event event = hits_event(2);
    ys[1] = NAN;
    FAILS(raddle_track_batch_add(batch, &event, NULL), RADDLE_BAD_FILE, "VELO hit 1 has y = nan");
    ys[1] = 0, zs[1] = 6;
    FAILS(raddle_track_batch_add(batch, &event, NULL), RADDLE_BAD_FILE, "z = 6 mm, where the detector has no plane");
    event.velo_hits.module = (const uint8_t[]){0, 52};
    FAILS(raddle_track_batch_add(batch, &event, NULL), RADDLE_BAD_FILE, "plane 52");
    OK(raddle_track_batch_add(batch, &(raddle_track_event){.size = sizeof event}, NULL));
    add_simulated(batch, 1, 1);
    OK(raddle_track_batch_start(batch));
    assert_true(result_of(batch, 0).ut_track_count > 0);
    assert_int_equal(result_of(batch, 1).velo_hits.count + result_of(batch, 1).vertex_count, 0);
    assert_int_equal(hash_of(result_of(batch, 2)), hash_of(result_of(batch, 0)));
    raddle_track_batch_free(batch);
}

static void assert_sound(raddle_track_batch *batch, int64_t event) {
    raddle_track_result got = {.size = sizeof got};
    if (raddle_track_batch_result(batch, event, &got) != RADDLE_OK) {
        FAILS(raddle_track_batch_result(batch, event, &got), RADDLE_TOO_BUSY, "too busy");
        return;
    }
    for (int64_t at = 0; at < got.velo_track_count; at++) assert_in_range(got.velo_tracks[at].hit_count, 3, 26);
    for (int64_t at = 0; at < got.ut_track_count; at++)
        assert_true(got.ut_tracks[at].velo_track < got.velo_track_count && isfinite(got.ut_tracks[at].qop));
    for (int64_t at = 1; at < got.vertex_count; at++) assert_true(got.vertices[at].z > got.vertices[at - 1].z);
}

TEST(flipped_bits_are_refused_or_processed) {
    raddle_track_batch *batch = batch_on(device, NULL, (raddle_track_options){0});
    raddle_track_reader *events;
    raddle_track_record record = {.size = sizeof record};
    OK(raddle_track_reader_simulate(1, 2, &events));
    OK(raddle_track_reader_next(events, &record));
    uint64_t seed = 1;
    int added = 0;
    for (int trial = 0; trial < 200; trial++) {
        char *byte = trial % 2 ? (char *)record.event->velo_banks + random_below(&seed, record.event->velo_bytes)
                               : (char *)record.event->ut_banks + random_below(&seed, record.event->ut_bytes);
        const char was = *byte;
        *byte = (char)random_bits(&seed);
        added += raddle_track_batch_add(batch, record.event, NULL) == RADDLE_OK;
        *byte = was;
    }
    assert_in_range(added, 20, 180);
    OK(raddle_track_batch_start(batch));
    for (int event = 0; event < added; event++) assert_sound(batch, event);
    raddle_track_reader_close(events);
    raddle_track_batch_free(batch);
}

TEST(absurd_hits_do_no_harm) {
    static const float values[] = {0, 1e-30F, -1e-3F, 1, -7, 25, 2400, 1e6F, -1e6F};
    static uint8_t modules[MOST], layers[MOST];
    raddle_track_batch *batch = batch_on(
        device, NULL, (raddle_track_options){.most_scatter = 1e20F, .least_search_p = -1, .most_ut_chi2 = 1e20F});
    uint64_t seed = 3;
    for (int event = 0; event < 40; event++) {
        for (int hit = 0; hit < 300; hit++) {
            xs[hit] = values[random_below(&seed, 1 + event % 9)], ys[hit] = values[random_below(&seed, 1 + event / 5)];
            zs[hit] = values[random_below(&seed, 1 + event % 7)], modules[hit] = (uint8_t)random_below(&seed, 52),
            layers[hit] = (uint8_t)(hit % 4), ones[hit] = 1;
        }
        OK(raddle_track_batch_add(
            batch,
            &(raddle_track_event){sizeof(raddle_track_event), .velo_hits = {300, xs, ys, zs, NULL, modules},
                                  .ut_hits = {60 + 6 * event, xs, zs, ys, xs, ones, NULL, layers}},
            NULL));
    }
    OK(raddle_track_batch_start(batch));
    for (int event = 0; event < 40; event++) assert_sound(batch, event);
    raddle_track_batch_free(batch);
}

/* Straight tracks from one point, over the 14 evenly spaced layers. */
static int64_t spray(int tracks) {
    uint64_t seed = 4;
    for (int hit = 0; hit < 14 * tracks; hit++) {
        static double angle, slope;
        if (hit % 14 == 0)
            angle = 1e-6 * (double)random_below(&seed, 6283185),
            slope = 0.05 + 1e-7 * (double)random_below(&seed, 700000);
        zs[hit] = (float)(-62.5 + 25 * (hit % 14));
        xs[hit] = (float)(slope * cos(angle) * (zs[hit] + 200)),
        ys[hit] = (float)(slope * sin(angle) * (zs[hit] + 200));
    }
    return 14 * (int64_t)tracks;
}

TEST(a_very_busy_event_is_processed_or_reported) {
    raddle_track_batch *batch = batch_on(device, NULL, (raddle_track_options){0});
    raddle_track_event event = hits_event(spray(4600));
    OK(raddle_track_batch_add(batch, &event, NULL));
    event = hits_event(MOST);
    FAILS(raddle_track_batch_add(batch, &event, NULL), RADDLE_TOO_BUSY, "65535 VELO hits, and the limit is 65534");
    for (int hit = 0; hit < 129; hit++) xs[hit] = 10, ys[hit] = 0.1F, zs[hit] = 0, ones[hit] = 1;
    event = hits_event(129);
    OK(raddle_track_batch_add(batch, &event, NULL));
    OK(raddle_track_batch_add(
        batch,
        &(raddle_track_event){sizeof event, .ut_hits = {129, xs, zs, ys, xs, ones, NULL, (const uint8_t[129]){0}}},
        NULL));
    event = hits_event(128);
    OK(raddle_track_batch_add(batch, &event, NULL));
    OK(raddle_track_batch_start(batch));
    const raddle_track_result busy = result_of(batch, 0);
    assert_in_range(busy.velo_track_count, 4590, 4700);
    assert_int_equal(busy.vertex_count, 1);
    assert_float_equal(busy.vertices->z, -200, 0.05);
    raddle_track_result none = {.size = sizeof none};
    FAILS(raddle_track_batch_result(batch, 1, &none), RADDLE_TOO_BUSY, "more than 128 hits at one angle");
    FAILS(raddle_track_batch_result(batch, 2, &none), RADDLE_TOO_BUSY, "more than 128 hits within 4 mm");
    assert_int_equal(result_of(batch, 3).velo_hits.count, 128);
    raddle_track_batch_free(batch);
}

TEST(too_many_clusters_or_candidates_are_reported) {
    enum { WORDS = 384 * 64 };
    static uint32_t banks[2 + 2 + 2 * (2 + WORDS)] = {2, 0, 4 * (2 + WORDS), 8 * (2 + WORDS)};
    for (uint32_t sensor = 0, *at = banks + 4; sensor < 2; sensor++) {
        *at++ = sensor, *at++ = WORDS;
        for (uint32_t word = 0; word < WORDS; word++) *at++ = word << 8 | 5; /* two lone pixels */
    }
    raddle_track_batch *batch = batch_on(device, NULL, (raddle_track_options){0});
    OK(raddle_track_batch_add(
        batch, &(raddle_track_event){sizeof(raddle_track_event), .velo_banks = banks, .velo_bytes = sizeof banks},
        NULL));
    static float strip_x[70], strip_z[70], low[70], high[70];
    raddle_track_event event = hits_event(spray(1));
    for (int hit = 0; hit < 70; hit++) {
        strip_x[hit] = xs[0] / (zs[0] + 200) * 2527.5F + 0.1F * (float)hit, strip_z[hit] = 2327.5F;
        low[hit] = -700, high[hit] = 700, ones[hit] = 1;
    }
    event.ut_hits = (raddle_ut_hits){70, strip_x, strip_z, low, high, ones, NULL, NULL};
    OK(raddle_track_batch_add(batch, &event, NULL));
    OK(raddle_track_batch_start(batch));
    raddle_track_result none = {.size = sizeof none};
    FAILS(raddle_track_batch_result(batch, 0, &none), RADDLE_TOO_BUSY, "more than 65534 VELO hits");
    assert_int_equal(result_of(batch, 1).narrowed_tracks, 1);
    raddle_track_batch_free(batch);
}

/* Each track has its four hits, and a crowd of others in the outer layers, on the side to which it does not bend. They
 * overfill first the pool of candidates and then that of pairs. */
TEST(crowded_tracks_are_matched_in_smaller_lots) {
    enum { TRACKS = 60, EACH = 84, STRIPS = EACH * TRACKS };
    static const float layer_z[] = {2327.5F, 2372.5F, 2597.5F, 2642.5F}, tilts[] = {0, 0.08748867F, -0.08748867F, 0};
    static float strip_x[STRIPS], strip_z[STRIPS], low[STRIPS], high[STRIPS];
    for (int track = 0; track < TRACKS; track++) {
        const float tx = 0.1F * cosf(0.1F * (float)track), ty = 0.1F * sinf(0.1F * (float)track);
        for (int hit = 14 * track; hit < 14 * (track + 1); hit++)
            zs[hit] = -62.5F + 25 * (float)(hit % 14), xs[hit] = tx * (zs[hit] + 200), ys[hit] = ty * (zs[hit] + 200);
        for (int at = 0; at < EACH; at++) {
            const int strip = EACH * track + at, layer = at < 4 ? at : at % 2 * 3;
            const float z = layer_z[layer], y = ty * (z + 200), bend = at < 4 ? 0.003F : -0.007F - 0.00007F * (float)at;
            strip_x[strip] = tx * (z + 200) + bend * (z - 1780) - tilts[layer] * y, strip_z[strip] = z;
            low[strip] = y - 0.1F, high[strip] = y + 0.1F, ones[strip] = 330;
        }
    }
    raddle_track_event event = hits_event(14 * (int64_t)TRACKS);
    event.ut_hits = (raddle_ut_hits){STRIPS, strip_x, strip_z, low, high, ones, NULL, NULL};
    raddle_track_batch *batch = batch_on(device, NULL, (raddle_track_options){0});
    OK(raddle_track_batch_add(batch, &event, NULL));
    OK(raddle_track_batch_start(batch));
    const raddle_track_result got = result_of(batch, 0);
    assert_int_equal(got.ut_track_count, TRACKS);
    for (const raddle_ut_track *track = got.ut_tracks; track < got.ut_tracks + TRACKS; track++)
        for (uint32_t at = 0; at < 4; at++)
            assert_int_equal(track->hits[at],
                             got.track_hits[got.velo_tracks[track->velo_track].first_hit] / 14 * EACH + at);
    raddle_track_batch_free(batch);
}

TEST(wrong_calls_are_named) {
    raddle_detector *detector;
    raddle_track_batch *batch;
    raddle_track_result result = {.size = sizeof result};
    FAILS(raddle_detector_open(device, "/no/such/folder", NULL, &detector), RADDLE_IO_FAILED, "velo_geometry.bin");
    OK(raddle_detector_open(device, NULL, NULL, &detector));
#define OPTIONS(...) (&(raddle_track_options){sizeof(raddle_track_options), __VA_ARGS__})
    FAILS(raddle_track_batch_create(detector, OPTIONS(.last_stage = 7), &batch), RADDLE_INVALID, "no stage 7");
    FAILS(raddle_track_batch_create(detector, OPTIONS(.cuts = 2), &batch), RADDLE_INVALID, "no set of cuts 2");
    FAILS(raddle_track_batch_create(detector, OPTIONS(.most_scatter = -1), &batch), RADDLE_INVALID, "most_scatter");
    FAILS(raddle_track_batch_create(detector, OPTIONS(.least_p = NAN), &batch), RADDLE_INVALID, "least_p");
    OK(raddle_track_batch_create(detector, NULL, &batch));
    raddle_detector_close(detector);
    raddle_track_event event = hits_event(1);
    event.velo_banks = xs;
    FAILS(raddle_track_batch_add(batch, &event, NULL), RADDLE_INVALID, "both VELO banks and hits");
    FAILS(raddle_track_batch_add(batch, &(raddle_track_event){sizeof event, .ut_bytes = 8}, NULL), RADDLE_INVALID,
          "NULL");
    FAILS(raddle_track_batch_add(batch, &(raddle_track_event){sizeof event, .ut_hits.count = 1}, NULL), RADDLE_INVALID,
          "no x_at_y0");
    FAILS(raddle_track_batch_result(batch, 0, &result), RADDLE_INVALID, "not been started");
    OK(raddle_track_batch_start(batch));
    FAILS(raddle_track_batch_result(batch, 0, &result), RADDLE_INVALID, "no event 0 in a batch of 0");
    FAILS(raddle_track_batch_add(batch, &(raddle_track_event){.size = sizeof event}, NULL), RADDLE_INVALID,
          "clear it first");
    raddle_track_batch_clear(batch);
    add_simulated(batch, 1, 0);
    OK(raddle_track_batch_start(batch));
    assert_true(result_of(batch, 0).velo_hits.count > 0 && !result_of(batch, 0).velo_hits.x);
    OK(raddle_track_batch_start(batch));
    raddle_track_batch_free(batch);
}

int main(void) {
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_damaged_event_is_named_and_left_out),
                                       cmocka_unit_test(flipped_bits_are_refused_or_processed),
                                       cmocka_unit_test(absurd_hits_do_no_harm),
                                       cmocka_unit_test(a_very_busy_event_is_processed_or_reported),
                                       cmocka_unit_test(too_many_clusters_or_candidates_are_reported),
                                       cmocka_unit_test(crowded_tracks_are_matched_in_smaller_lots),
                                       cmocka_unit_test(wrong_calls_are_named)};
    RUN_ON_DEVICE(tests);
}
