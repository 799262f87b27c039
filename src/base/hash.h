/* A 64-bit checksum, for noticing damage and naming cache entries. It is no defence against forgery. */
#ifndef RD_BASE_HASH_H
#define RD_BASE_HASH_H

#include <stdint.h>
#include <string.h>

/* A bijection in which every input bit moves about half of the output bits. */
static inline uint64_t rd_mix(uint64_t x) {
    x = (x ^ (x >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    x = (x ^ (x >> 27)) * UINT64_C(0x94d049bb133111eb);
    return x ^ (x >> 31);
}

/* Pass one call's result as the next one's `seed` to hash several pieces. */
static inline uint64_t rd_hash(uint64_t seed, const void *data, int64_t bytes) {
    uint64_t hash = rd_mix(seed + UINT64_C(0x9e3779b97f4a7c15)) ^ (uint64_t)bytes;
    for (int64_t at = 0; at < bytes; at += 8) {
        uint64_t word = 0;
        memcpy(&word, (const char *)data + at, (size_t)(bytes - at < 8 ? bytes - at : 8));
        hash = rd_mix(hash) ^ word;
    }
    return rd_mix(hash);
}

#endif
