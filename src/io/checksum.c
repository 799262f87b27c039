/* The algorithm is Yann Collet's. */
#include "io/checksum.h"

#include <string.h>

#include "base/sizes.h"

#define P1 UINT64_C(0x9e3779b185ebca87)
#define P2 UINT64_C(0xc2b2ae3d27d4eb4f)
#define P3 UINT64_C(0x165667b19e3779f9)
#define P4 UINT64_C(0x85ebca77c2b2ae63)
#define P5 UINT64_C(0x27d4eb2f165667c5)

static uint64_t rotate(uint64_t x, int bits) { return x << bits | x >> (64 - bits); }
static uint64_t step(uint64_t lane, uint64_t word) { return rotate(lane + word * P2, 31) * P1; }

static uint64_t word_at(const char *at, size_t bytes) {
    uint64_t word = 0;
    memcpy(&word, at, bytes);
    return word;
}

static void take_stripes(rd_checksum *sum, const char *at, int64_t stripes) {
    uint64_t a = sum->lanes[0], b = sum->lanes[1], c = sum->lanes[2], d = sum->lanes[3];
    for (; stripes > 0; stripes--, at += RD_CHECKSUM_STRIPE) {
        a = step(a, word_at(at, 8));
        b = step(b, word_at(at + 8, 8));
        c = step(c, word_at(at + 16, 8));
        d = step(d, word_at(at + 24, 8));
    }
    sum->lanes[0] = a, sum->lanes[1] = b, sum->lanes[2] = c, sum->lanes[3] = d;
}

rd_checksum rd_checksum_start(void) { return (rd_checksum){.lanes = {P1 + P2, P2, 0, 0 - P1}}; }

void rd_checksum_add(rd_checksum *sum, const void *data, int64_t bytes) {
    for (const char *at = data; bytes > 0;) {
        const int64_t held = sum->bytes % RD_CHECKSUM_STRIPE;
        int64_t taken = held ? 0 : rd_round_down(bytes, RD_CHECKSUM_STRIPE);
        if (taken) {
            take_stripes(sum, at, taken / RD_CHECKSUM_STRIPE);
        } else {
            taken = rd_min(bytes, RD_CHECKSUM_STRIPE - held);
            memcpy(sum->unfinished + held, at, (size_t)taken);
            take_stripes(sum, sum->unfinished, (held + taken) / RD_CHECKSUM_STRIPE);
        }
        at += taken, bytes -= taken, sum->bytes += taken;
    }
}

uint64_t rd_checksum_value(const rd_checksum *sum) {
    const uint64_t *lanes = sum->lanes;
    uint64_t h = P5;
    if (sum->bytes >= RD_CHECKSUM_STRIPE) {
        h = rotate(lanes[0], 1) + rotate(lanes[1], 7) + rotate(lanes[2], 12) + rotate(lanes[3], 18);
        for (int lane = 0; lane < RD_CHECKSUM_LANES; lane++) h = (h ^ step(0, lanes[lane])) * P1 + P4;
    }
    h += (uint64_t)sum->bytes;
    const char *at = sum->unfinished, *end = at + sum->bytes % RD_CHECKSUM_STRIPE;
    for (; end - at >= 8; at += 8) h = rotate(h ^ step(0, word_at(at, 8)), 27) * P1 + P4;
    for (; end - at >= 4; at += 4) h = rotate(h ^ word_at(at, 4) * P1, 23) * P2 + P3;
    for (; at < end; at++) h = rotate(h ^ word_at(at, 1) * P5, 11) * P1;
    h = (h ^ h >> 33) * P2;
    h = (h ^ h >> 29) * P3;
    return h ^ h >> 32;
}

uint64_t rd_checksum_of(const void *data, int64_t bytes) {
    rd_checksum sum = rd_checksum_start();
    rd_checksum_add(&sum, data, bytes);
    return rd_checksum_value(&sum);
}
