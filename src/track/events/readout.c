/* Turns simulated signals into raw banks, and into the ids of each particle's hits. Clusters are found here by flood
 * fill over pixels, which shares nothing with the kernel. */
#include <stdlib.h>
#include <string.h>

#include "base/error.h"
#include "base/memory.h"
#include "base/sizes.h"
#include "track/events/simulation.h"
#include "track/simple_detector.h"

typedef struct {
    rd_signal *at;
    int64_t count;
} signals;

static int by_channel(const void *one, const void *other) {
    const rd_signal *a = one, *b = other;
    return a->channel != b->channel ? (a->channel > b->channel) - (a->channel < b->channel)
                                    : (a->particle > b->particle) - (a->particle < b->particle);
}

static int by_particle(const void *one, const void *other) {
    const rd_signal *a = one, *b = other;
    return a->particle != b->particle ? (a->particle > b->particle) - (a->particle < b->particle) : by_channel(a, b);
}

/* There is always noise, so the pile is never empty. */
static signals sorted(const rd_pile *pile, int (*order)(const void *, const void *)) {
    const signals all = {(rd_signal *)pile->data, pile->bytes / (int64_t)sizeof(rd_signal)};
    qsort(all.at, (size_t)all.count, sizeof *all.at, order);
    return all;
}

static int column_of(uint32_t pixel) { return (int)(pixel >> 8 & 0x3ffff); } /* with its sensor above it */
static int row_of(uint32_t pixel) { return (int)(pixel & 255); }

/* Replaces the pixel of each signal, which ascend, by the id of its cluster. */
static raddle_status name_clusters(signals pixels) {
    int64_t *members = rd_allocate(pixels.count, sizeof *members);
    uint32_t *ids = members ? rd_allocate(pixels.count, sizeof *ids) : NULL;
    for (int64_t start = 0; ids && start < pixels.count; start++) {
        if (ids[start]) continue;
        int64_t found = 1;
        uint32_t size = 0, columns = 0, rows = 0;
        members[0] = start, ids[start] = 1;
        for (int64_t done = 0; done < found; done++) {
            const int64_t at = members[done];
            const uint32_t pixel = pixels.at[at].channel;
            if (at == 0 || pixels.at[at - 1].channel != pixel)
                size++, columns += (uint32_t)column_of(pixel) & 1023, rows += (uint32_t)row_of(pixel);
            for (int64_t other = start;
                 other < pixels.count && column_of(pixels.at[other].channel) <= column_of(pixel) + 1; other++) {
                const uint32_t near = pixels.at[other].channel;
                if (!ids[other] && column_of(near) >= column_of(pixel) - 1 && abs(row_of(near) - row_of(pixel)) <= 1)
                    members[found++] = other, ids[other] = 1;
            }
        }
        /* NOLINTNEXTLINE(clang-analyzer-core.DivideZero): a cluster has the pixel that started it */
        const uint32_t id = (pixels.at[start].channel & ~0x3ffffU) | columns / size << 8 | rows / size;
        for (int64_t member = 0; member < found; member++) ids[members[member]] = id;
    }
    for (int64_t at = 0; ids && at < pixels.count; at++) pixels.at[at].channel = ids[at];
    const raddle_status status = ids ? RADDLE_OK : RADDLE_NO_MEMORY;
    free(members), free(ids);
    return status;
}

/* Makes a container of words that ascend by source, which is in their upper halves. */
static raddle_status make_banks(raddle_track_reader *events, const uint64_t *words, int64_t count, int word_bytes,
                                rd_pile *out) {
    rd_pile *bytes = events->piles + RD_PILE_SCRATCH;
    bytes->bytes = 0;
    char *to = rd_pile_add(bytes, count, 4 + word_bytes);
    if (!to) return RADDLE_NO_MEMORY;
    rd_bank banks[RD_UT_BOARDS];
    int64_t bank_count = 0;
    for (int64_t first = 0, end = 0; first < count; first = end) {
        while (end < count && words[end] >> 32 == words[first] >> 32) end++;
        banks[bank_count++] = (rd_bank){(uint32_t)(words[first] >> 32), to, 4 + (end - first) * word_bytes};
        to = mempcpy(to, &(uint32_t){(uint32_t)(end - first)}, 4);
        for (int64_t at = first; at < end; at++) to = mempcpy(to, words + at, (size_t)word_bytes);
    }
    return rd_make_container(banks, bank_count, out);
}

static int by_word(const void *one, const void *other) {
    const uint64_t a = *(const uint64_t *)one, b = *(const uint64_t *)other;
    return (a > b) - (a < b);
}

static raddle_status make_velo_banks(raddle_track_reader *events, signals pixels, uint64_t *words) {
    for (int64_t at = 0; at < pixels.count; at++) {
        const uint32_t pixel = pixels.at[at].channel, column = pixel >> 8 & 1023, row = pixel & 255;
        words[at] =
            (uint64_t)(pixel >> 18 & 255) << 32 | column / 2 << 14 | row / 4 << 8 | 1U << (column % 2 * 4 + row % 4);
    }
    qsort(words, (size_t)pixels.count, sizeof *words, by_word);
    int64_t count = 0;
    for (int64_t at = 0; at < pixels.count; at++) {
        if (count && words[count - 1] >> 8 == words[at] >> 8) words[count - 1] |= words[at];
        else words[count++] = words[at];
    }
    return make_banks(events, words, count, 4, events->piles + RD_PILE_VELO);
}

/* Also replaces each signal's channel by its id. Particles that fire one strip make one hit. */
static raddle_status make_ut_banks(raddle_track_reader *events, signals strips, uint64_t *words) {
    int64_t count = 0;
    for (int64_t at = 0; at < strips.count; at++) {
        const uint32_t sector = strips.at[at].channel >> 11, quarters = strips.at[at].channel & 2047;
        const uint64_t word = (uint64_t)(sector / RD_UT_SLOTS) << 32 | sector % RD_UT_SLOTS << 11 | quarters;
        if (!count || words[count - 1] >> 2 != word >> 2) words[count++] = word;
        strips.at[at].channel = events->simulated->sectors[sector].first_id + quarters / 4;
    }
    return make_banks(events, words, count, 2, events->piles + RD_PILE_UT);
}

/* Adds the ids of a particle's signals, which are next in the list, each once. */
static raddle_status add_ids(raddle_track_reader *events, signals *left, int32_t particle, uint32_t *count) {
    for (uint32_t last = 0; left->count && left->at->particle <= particle; left->at++, left->count--) {
        if (left->at->particle < particle || left->at->channel == last) continue;
        last = left->at->channel;
        RD_TRY(rd_pile_append(events->piles + RD_PILE_IDS, &last, sizeof last));
        ++*count;
    }
    return RADDLE_OK;
}

raddle_status rd_read_out(raddle_track_reader *events, rd_collisions *collisions) {
    signals pixels = sorted(&collisions->pixels, by_channel), strips = sorted(&collisions->strips, by_channel);
    rd_pile *piles = events->piles;
    uint64_t *words = rd_pile_add(piles + RD_PILE_PIECES, rd_max(pixels.count, strips.count), sizeof *words);
    if (!words) return RADDLE_NO_MEMORY;
    RD_TRY(make_velo_banks(events, pixels, words));
    RD_TRY(make_ut_banks(events, strips, words));
    events->event.velo_banks = piles[RD_PILE_VELO].data, events->event.velo_bytes = piles[RD_PILE_VELO].bytes;
    events->event.ut_banks = piles[RD_PILE_UT].data, events->event.ut_bytes = piles[RD_PILE_UT].bytes;

    RD_TRY(name_clusters(pixels));
    pixels = sorted(&collisions->pixels, by_particle), strips = sorted(&collisions->strips, by_particle);
    raddle_particle *particles = (raddle_particle *)collisions->particles.data;
    for (int32_t number = 0; number < collisions->particles.bytes / (int64_t)sizeof *particles; number++) {
        RD_TRY(add_ids(events, &pixels, number, &particles[number].velo_hit_count));
        RD_TRY(add_ids(events, &strips, number, &particles[number].ut_hit_count));
        RD_TRY(rd_add_particle(events, particles + number));
    }
    return RADDLE_OK;
}
