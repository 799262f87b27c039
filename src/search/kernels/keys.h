/* Distances as unsigned keys that sort best first. It works on bits, so the host's floating-point mode is no matter. */
#ifndef RD_SEARCH_KEYS_H
#define RD_SEARCH_KEYS_H

#include "search/kernels/shapes.h"

#ifdef RD_FUNCTION
#define RD_KEY_FUNCTION RD_FUNCTION
#else
#define RD_KEY_FUNCTION static inline
#endif

#define RD_SIGN_BIT 0x80000000U

/* Both zeros give one key, which reads back as +0. */
RD_KEY_FUNCTION u32 rd_key_of(u32 distance_bits, int metric) {
    const u32 magnitude = distance_bits & ~RD_SIGN_BIT;
    const int is_negative = distance_bits != magnitude;
    return is_negative == (metric == RD_L2) ? RD_SIGN_BIT - magnitude : RD_SIGN_BIT + magnitude;
}

RD_KEY_FUNCTION u32 rd_distance_bits_of(u32 key, int metric) {
    const u32 magnitude = key < RD_SIGN_BIT ? RD_SIGN_BIT - key : key - RD_SIGN_BIT;
    return magnitude && (key < RD_SIGN_BIT) == (metric == RD_L2) ? magnitude | RD_SIGN_BIT : magnitude;
}

/* The key of the worst distance, which padding also has. */
#define RD_WORST_KEY 0xff800000U

#endif
